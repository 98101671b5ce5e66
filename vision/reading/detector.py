"""Stage 1: where in a picture indices, backs and cut cards may be."""

from pathlib import Path

import cv2
import numpy as np

from vision.images import Floats, Image, resize
from vision.reading.crops import BEYOND, CARD_WIDTH, WHOLE_CARD_BOX, whole_card_keypoints
from vision.reading.runtime import load_model

_THRESHOLD = 0.08  # low, because the classifier has the last word
_LEVELS = np.arange(256, dtype=np.float32) / 255
_TILE, _OVERLAP = 2176, 160  # bounds memory on large photos


class TiledModel:
    """An Ultralytics pose model with two keypoints, run on a picture of any size."""

    def __init__(self, path: Path, job: str, classes: int, stride: int, threads: int | None) -> None:
        self._classes, self._stride = classes, stride
        self._model = load_model(path, job, [np.zeros((1, 3, 64, 96), np.float32)], [8 + classes], threads)

    def hits(self, image: Image, scale: float, threshold: float) -> Floats:
        """A row for each cell that fired: box (4), class scores, keypoints (4); in the picture's pixels."""
        scaled = _scaled(image, scale)
        tops, lefts = (range(0, max(side - _OVERLAP, 1), _TILE - _OVERLAP) for side in scaled.shape[:2])
        hits = np.concatenate([self._in_tile(scaled, left, top, threshold) for top in tops for left in lefts])
        back = np.divide(image.shape[1::-1], scaled.shape[1::-1])
        hits[:, 2:4] *= back
        for x in (0, 4 + self._classes, 6 + self._classes):
            hits[:, x : x + 2] = (hits[:, x : x + 2] + 0.5) * back - 0.5
        return hits

    def _in_tile(self, image: Image, left: int, top: int, threshold: float) -> Floats:
        cells = self._model(_batch(image[top : top + _TILE, left : left + _TILE], self._stride))[0][0]
        hits = cells[:, cells[4 : 4 + self._classes].max(axis=0) > threshold].T
        return np.asarray(hits + np.array([left, top, 0, 0, *[0] * self._classes, left, top, left, top]))


class Detector:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        self._model = TiledModel(path, "card detector", classes=3, stride=16, threads=threads)

    def find(self, image: Image, card_width: float = CARD_WIDTH) -> list[Floats]:
        """The keypoints of each candidate, in the picture's pixels."""
        found = _merge(self._model.hits(image, CARD_WIDTH / card_width, _THRESHOLD), card_width)
        return [
            keypoints for keypoints in found if np.hypot(*(keypoints[1] - keypoints[0])) > card_width / 27
        ]


def _batch(tile: Image, stride: int) -> Floats:
    """RGB planes from 0 to 1, padded with grey to whole cells."""
    height, width = tile.shape[:2]
    batch = np.empty((1, 3, height + -height % stride, width + -width % stride), np.float32)
    batch[0, :, height:] = batch[0, :, :, width:] = BEYOND / 255
    for plane, values in zip(batch[0], reversed(cv2.split(tile)), strict=True):
        cv2.LUT(values, _LEVELS, dst=plane[:height, :width])
    return batch


def _scaled(image: Image, scale: float) -> Image:
    """Averaging by area is slow, and only needed beyond a halving."""
    while scale < 0.55 and min(image.shape[:2]) > 1:
        image, scale = resize(image, image.shape[1] // 2, image.shape[0] // 2), scale * 2
    width, height = (max(1, round(side * scale)) for side in image.shape[1::-1])
    return cv2.resize(image, (width, height))


def _merge(hits: Floats, card_width: float) -> list[Floats]:
    """Average the neighbouring cells that saw the same thing."""
    scores = hits[:, 4:7].max(axis=1)
    is_index = hits[:, 4] == scores
    found, free = [], np.ones(len(hits), bool)
    for best in np.argsort(-scores):
        if not free[best]:
            continue
        alike = free & (is_index == is_index[best])
        side = hits[best, 2:4].mean()
        if is_index[best]:
            same = alike & (np.abs(hits[:, 7:] - hits[best, 7:]).max(axis=1) <= side * 0.3)
        else:
            same = alike & (np.abs(hits[:, :2] - hits[best, :2]).max(axis=1) <= side * 0.5)
        same[best] = True
        weights = scores[same] ** 2
        mean = weights @ hits[same] / weights.sum()
        found.append(mean[7:].reshape(2, 2) if is_index[best] else _whole_card(mean, card_width))
        free &= ~same
    return found


def _whole_card(hit: Floats, card_width: float) -> Floats:
    """The box says little of a back's size, so the expected width counts as much."""
    return whole_card_keypoints(hit[:2], np.sqrt(abs(hit[2:4].mean()) / WHOLE_CARD_BOX * card_width))
