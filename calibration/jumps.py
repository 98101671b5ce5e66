"""Whether one picture can have followed another, when nothing was moving.

A hand that starts to move changes one place, and goes on changing it. After lost time, a card or an arm has
come or gone with nothing moving near it, or much has changed in places far apart.
"""

import cv2
import numpy as np

from calibration.thumbnail import Array

# In card widths, and their squares.
_THINNEST = 0.5  # a clock's digits and an edge that shimmers are thinner
_NEAR = 1.0
_CHIPS, _A_CARD, _MORE_THAN_A_CARD = 0.7, 1.0, 1.8
_MORE_THAN_A_HAND = 5.0


def differs(one: Array, other: Array) -> Array:
    """A mask of what differs by more than noise, in any light."""
    limit = cv2.convertScaleAbs(cv2.max(one, other), alpha=0.13, beta=6)
    return cv2.compare(cv2.absdiff(one, other), limit, cv2.CMP_GT)


def is_jump(before: Array, after: Array, then: Array, area: Array, card: float) -> bool:
    """Of three thumbnails in a row. Only the mask `area` counts, and a card is `card` pixels wide."""
    before, then = _lit_like(before, after), _lit_like(then, after)
    changed = _thick(differs(before, after), _THINNEST * card)
    counted = (changed & area) > 0
    step, next_step = (b[counted] - a[counted].astype(float) for a, b in ((before, after), (after, then)))
    if not counted.any() or np.mean(next_step * step > step**2 / 3) > 0.6:  # a fade goes on fading
        return False
    count, places, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(changed, _square(_NEAR * card)))
    sizes = np.bincount(places[counted], minlength=count) / card**2
    moving = cv2.dilate(_thick(differs(after, then), 0.2 * card), _square(2 * _NEAR * card)) > 0
    settled = np.bincount(places[counted & ~moving], minlength=count) / card**2
    x, y, width, height, _ = boxes.T
    at_the_edge = (x == 0) | (y == 0) | (x + width == after.shape[1]) | (y + height == after.shape[0])
    return bool(
        settled[~at_the_edge & (settled == sizes) & (sizes > _CHIPS)].sum() > _MORE_THAN_A_CARD
        or settled.sum() > _MORE_THAN_A_HAND
        or (sizes.sum() > _MORE_THAN_A_HAND and sizes.sum() - sizes.max() > _A_CARD)
    )


def _lit_like(picture: Array, model: Array) -> Array:
    """A light may have been switched in between."""
    gain = np.median((model[::6, ::6] + 1.0) / (picture[::6, ::6] + 1.0))
    return cv2.convertScaleAbs(picture, alpha=float(gain))


def _thick(mask: Array, width: float) -> Array:
    return cv2.morphologyEx(
        cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _square(3)), cv2.MORPH_OPEN, _square(width)
    )


def _square(side: float) -> Array:
    return np.ones((max(round(side), 1),) * 2, np.uint8)
