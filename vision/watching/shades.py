"""Why a place is lighter or darker than the empty felt: the lamps, a shadow, or a plain sleeve."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask
from vision.watching.felt_network import ARM, FELT

_BLACK = np.array([16, 128, 128])
_EVEN, _PRINT = 5, 25  # grey levels between neighbours
_OTHER_SHADE, _PART_ARM = 0.08, 0.15
_LEAST_PATCH, _SHADOW_REACH = 20, 21  # samples
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def light_of(now: Image, empty: Image, known: Mask) -> float:
    """How many times brighter most of the table is than in the picture of its empty felt."""
    places = known[::8, ::8]
    lit, usual = (np.maximum(colours[::8, ::8, 0][places] - _BLACK[0], 1) for colours in (now, empty))
    return float(np.median(lit / usual)) if lit.size else 1


def in_light(planes: Image, light: float) -> Image:
    """Luma alone, or all three planes."""
    black = _BLACK[: np.atleast_3d(planes).shape[2]]
    return cv2.transform(planes, np.column_stack([np.eye(len(black)) * light, black * (1 - light)]))


def shadow(luma: Image, expected: Image) -> Mask:
    """Where most of the neighbourhood is darker than it should be."""
    darker = cv2.subtract(expected, luma) > cv2.convertScaleAbs(expected, alpha=_OTHER_SHADE / 2)
    return cv2.dilate(cv2.medianBlur(darker.view(np.uint8), _SHADOW_REACH), _NEIGHBOURS).view(bool)


def sleeves(luma: Image, expected: Image, wagered: Mask, covers: Floats) -> Mask:
    """An even patch of another shade is a sleeve if it hides print, or if part of it is plainly an arm.

    The middle of a wide, plain sleeve looks to the network like a shadow. But a shadow lets print show,
    and is parted from its arm by the arm's edge. Where chips are `wagered`, what seems to be hidden print
    may be chips that have gone.
    """
    shaded = cv2.absdiff(luma, expected) > cv2.convertScaleAbs(expected, alpha=_OTHER_SHADE)
    if np.count_nonzero(shaded & (covers[FELT] > 0.5)) < _LEAST_PATCH:
        return np.zeros_like(shaded)
    _, labels = cv2.connectedComponents((_contrast(luma) < _EVEN).view(np.uint8), connectivity=4)
    printed = (_contrast(expected) > _PRINT) & ~wagered
    sizes, inside = np.bincount(labels.ravel()), labels[shaded]
    shade, arm, hidden_print = (
        np.bincount(inside, weights, len(sizes)) for weights in (None, covers[ARM][shaded], printed[shaded])
    )
    is_sleeve = (shade > 0.7 * sizes) & ((arm > _PART_ARM * sizes) | (hidden_print > _LEAST_PATCH))
    is_sleeve[0] = False  # whatever is uneven
    return is_sleeve.take(np.asarray(labels, np.intp)) if is_sleeve.any() else np.zeros_like(shaded)


def _contrast(luma: Image) -> Image:
    return cv2.morphologyEx(luma, cv2.MORPH_GRADIENT, _NEIGHBOURS)
