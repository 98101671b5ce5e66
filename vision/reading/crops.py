"""The two upright views of an index that the classifier reads, cut alike in training and in service.

An index is two keypoints: the middle of its rank and of the suit below. Their distance is its *pitch*.
A studio card's suit is at the far end, so its second keypoint lies only part of the way there.
*Index coordinates* are in pitches, from midway between the keypoints, with y running from rank to suit.
"""

from typing import NamedTuple

import cv2
import numpy as np

from vision.images import Floats, Image

NOTHING, INDEX, BACK, CUT = range(4)
CARD_WIDTH = 80  # pixels: pictures are scaled to about this for the detector
WHOLE_CARD_BOX = 0.4  # the detector's box for a back or a cut card, in card widths
WHOLE_CARD_DROP = 3.5  # pitches from a make-believe index to the middle of its card
PITCHES_A_CARD = 6.0
BEYOND = 96  # the grey that stands for whatever lies outside a picture


class View(NamedTuple):
    size: tuple[int, int]  # width and height
    pitch: float  # in the view's pixels
    middle: tuple[float, float]  # in index coordinates

    def to_index(self) -> Floats:
        """The affine map from the view's pixels to index coordinates."""
        left, top = np.subtract(self.middle, (np.array(self.size) - 1) / 2 / self.pitch)
        return np.array([[1 / self.pitch, 0, left], [0, 1 / self.pitch, top], [0, 0, 1]])


# The index, with room below and beside it for a studio card's suits; and the card around it.
VIEWS = View((40, 64), 17.0, (0.24, 0.47)), View((64, 64), 4.8, (0, WHOLE_CARD_DROP))
# What the first release's classifier reads. Decks that were learned on it carry a copy of it.
FIRST_VIEWS = View((32, 48), 17.0, (0, 0)), VIEWS[1]


def whole_card_keypoints(center: Floats, width: float) -> Floats:
    """A make-believe index for a card that has none, which puts the card in the middle of the wide view."""
    pitch = width / PITCHES_A_CARD
    return np.asarray(center + np.array([[0, -WHOLE_CARD_DROP - 0.5], [0, -WHOLE_CARD_DROP + 0.5]]) * pitch)


def index_frame(keypoints: Floats) -> Floats:
    """The affine map from index coordinates to pixels."""
    (rank_x, rank_y), (suit_x, suit_y) = keypoints.tolist()
    dx, dy = suit_x - rank_x, suit_y - rank_y
    return np.array([[dy, dx, rank_x + dx / 2], [-dx, dy, rank_y + dy / 2]])


def shake(keypoints: Floats, rng: np.random.Generator, strength: float, turn: float = 0) -> Floats:
    """Keypoints as loosely placed as the detector places them, at a strength of 1."""
    middle, pitch = keypoints.mean(axis=0), np.hypot(*(keypoints[1] - keypoints[0]))
    dx, dy, degrees, zoom = rng.normal(0, strength, 4) * (0.08, 0.08, 7, 0.09)
    linear = cv2.getRotationMatrix2D((0, 0), turn + degrees, np.exp(zoom))[:, :2]
    return np.asarray((keypoints - middle) @ linear.T + middle + np.array([dx, dy]) * pitch)


class Cropper:
    """Cuts views from one picture, each from a copy small enough not to alias."""

    def __init__(self, image: Image, views: tuple[View, View] = VIEWS) -> None:
        self._levels, self._views = [image], [(view.size, view.to_index()) for view in views]

    def views(self, keypoints: Floats) -> tuple[Image, Image]:
        frame = index_frame(keypoints)
        close, wide = (self._cut(frame @ to_index, size) for size, to_index in self._views)
        return close, wide

    def _cut(self, matrix: Floats, size: tuple[int, int]) -> Image:
        level = max(0, int(np.log2(np.hypot(*matrix[:, 0]) * 1.25 + 1e-6)))
        while len(self._levels) <= level:
            self._levels.append(_halved(self._levels[-1]))
        matrix[:, 2] += 0.5 - 2**level / 2  # a pixel there lies in the middle of those that it averages
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            self._levels[level], matrix / 2**level, size, flags=flags, borderValue=(BEYOND,) * 3
        )


def _halved(image: Image) -> Image:
    height, width = (max(side // 2, 1) for side in image.shape[:2])
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
