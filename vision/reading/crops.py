"""The two upright views of an index that the classifier reads, cut alike in training and in service.

An index is two keypoints: the middle of its rank and of the suit below. Their distance is its *pitch*.
*Index coordinates* are in pitches, from midway between the keypoints, with y running from rank to suit.
"""

import cv2
import numpy as np

from vision.images import Floats, Image

NOTHING, INDEX, BACK, CUT = range(4)
CARD_WIDTH = 80  # pixels: pictures are scaled to about this for the detector
CLOSE = (32, 48)  # width and height of the view of the index alone
WIDE = (64, 64)  # and of the card around it
WHOLE_CARD_BOX = 0.4  # the detector's box for a back or a cut card, in card widths
_CLOSE_PITCH, _WIDE_PITCH = 17.0, 4.8  # pixels
_WIDE_DROP = 3.5  # pitches from the index to the middle of the wide view
_PITCHES_A_CARD = 6.0


def whole_card_keypoints(center: Floats, width: float) -> Floats:
    """A make-believe index for a card that has none, which puts the card in the middle of the wide view."""
    pitch = width / _PITCHES_A_CARD
    return np.asarray(center + np.array([[0, -_WIDE_DROP - 0.5], [0, -_WIDE_DROP + 0.5]]) * pitch)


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

    def __init__(self, image: Image) -> None:
        self._levels = [image]

    def views(self, keypoints: Floats) -> tuple[Image, Image]:
        frame = index_frame(keypoints)
        return self._cut(frame, CLOSE, _CLOSE_PITCH, 0), self._cut(frame, WIDE, _WIDE_PITCH, _WIDE_DROP)

    def _cut(self, frame: Floats, size: tuple[int, int], pitch: float, drop: float) -> Image:
        left, top = -(size[0] - 1) / 2 / pitch, drop - (size[1] - 1) / 2 / pitch
        matrix = frame @ np.array([[1 / pitch, 0, left], [0, 1 / pitch, top], [0, 0, 1]])
        level = max(0, int(np.log2(np.hypot(*matrix[:, 0]) * 1.25 + 1e-6)))
        while len(self._levels) <= level:
            self._levels.append(_halved(self._levels[-1]))
        matrix[:, 2] += 0.5 - 2**level / 2  # a pixel there lies in the middle of those that it averages
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            self._levels[level], matrix / 2**level, size, flags=flags, borderValue=(96, 96, 96)
        )


def _halved(image: Image) -> Image:
    height, width = (max(side // 2, 1) for side in image.shape[:2])
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
