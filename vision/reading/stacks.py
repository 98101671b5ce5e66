"""Finding stacks of chips. A lone chip is a stack."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from vision.images import Floats, Image
from vision.reading.detector import TiledModel
from vision.reading.models_folder import STACK_DETECTOR

_CARD_WIDTH = 46  # pixels: pictures are scaled to about this
_CARDS_ACROSS, _MOST_CARDS_ACROSS = (3, 5, 8, 13, 21, 34), 100  # of a photo
_ZOOMS = 0.85, 1.0, 1.18
_PRESENT = 0.4
_SAME_STACK = 0.55  # chip widths between tops


@dataclass(frozen=True, eq=False)
class StackRead:
    """Lengths are in pixels."""

    center: Floats  # of its foot, on the felt
    top: Floats
    width: float
    confidence: float

    def is_at(self, other: "StackRead") -> bool:
        return math.dist(self.top, other.top) <= _SAME_STACK * self.width


class StackFinder:
    def __init__(self, path: Path = STACK_DETECTOR, threads: int | None = None) -> None:
        self._model = TiledModel(path, "stack detector", classes=1, stride=16, threads=threads)

    def find(self, image: Image, card_width: float) -> list[StackRead]:
        hits = self._model.hits(image, _CARD_WIDTH / card_width, _PRESENT)
        return _distinct(
            [StackRead(hit[7:9], hit[5:7], float(hit[2:4].mean()), float(hit[4])) for hit in hits]
        )

    def find_in_photo(self, image: Image, card_width: float | None = None) -> list[StackRead]:
        """One look at a real chip can fail where the next succeeds, so several vote."""
        card_width = card_width or self._likeliest_width(image)
        if not card_width or card_width < max(image.shape) / _MOST_CARDS_ACROSS:
            return []
        finds = self.find, self._find_upside_down
        looks = [find(image, card_width * zoom) for zoom in _ZOOMS for find in finds]
        found = _distinct([stack for look in looks for stack in look])
        return [it for it in found if 2 * sum(any(map(it.is_at, look)) for look in looks) >= len(looks)]

    def _likeliest_width(self, image: Image) -> float | None:
        """Without a card to go by, the scale is the one at which the surest stack is found."""
        widths = [max(image.shape) / across for across in _CARDS_ACROSS]
        tries = [(stack.confidence, width) for width in widths for stack in self.find(image, width)]
        return max(tries)[1] if tries else None

    def _find_upside_down(self, image: Image, card_width: float) -> list[StackRead]:
        corner, stacks = np.subtract(image.shape[1::-1], 1), self.find(cv2.flip(image, -1), card_width)
        return [replace(stack, center=corner - stack.center, top=corner - stack.top) for stack in stacks]


def _distinct(stacks: list[StackRead]) -> list[StackRead]:
    """The surest of those that are at one place, from left to right."""
    kept: list[StackRead] = []
    for stack in sorted(stacks, key=lambda stack: -stack.confidence):
        if not any(surer.is_at(stack) for surer in kept):
            kept.append(stack)
    return sorted(kept, key=lambda stack: tuple(stack.center))
