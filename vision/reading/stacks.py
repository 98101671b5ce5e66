"""Finding stacks of chips. A lone chip is a stack."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.images import Floats, Image
from vision.reading.detector import TiledModel
from vision.reading.models_folder import STACK_DETECTOR

_CARD_WIDTH = 46  # pixels: pictures are scaled to about this
_CARDS_ACROSS, _MOST_CARDS_ACROSS = (3, 5, 8, 13, 21, 34), 100  # of a photo
_PRESENT = 0.4
_SAME_STACK = 0.55  # chip widths between tops


@dataclass(frozen=True, eq=False)
class StackRead:
    """Lengths are in pixels."""

    center: Floats  # of its foot, on the felt
    top: Floats
    width: float
    confidence: float


class StackFinder:
    def __init__(self, path: Path = STACK_DETECTOR, threads: int | None = None) -> None:
        self._model = TiledModel(path, "stack detector", classes=1, stride=16, threads=threads)

    def find(self, image: Image, card_width: float) -> list[StackRead]:
        hits = self._model.hits(image, _CARD_WIDTH / card_width, _PRESENT)
        stacks: list[StackRead] = []
        for hit in hits[np.argsort(-hits[:, 4])]:
            stack = StackRead(hit[7:9], hit[5:7], float(hit[2:4].mean()), float(hit[4]))
            if all(math.dist(stack.top, surer.top) > _SAME_STACK * surer.width for surer in stacks):
                stacks.append(stack)
        return sorted(stacks, key=lambda stack: tuple(stack.center))

    def find_in_photo(self, image: Image, card_width: float | None = None) -> list[StackRead]:
        """Without a card to go by, the scale is the one at which the surest stack is found."""
        widths = [card_width] if card_width else [max(image.shape) / across for across in _CARDS_ACROSS]
        tries = [
            self.find(image, width) for width in widths if width >= max(image.shape) / _MOST_CARDS_ACROSS
        ]
        return max(tries, key=lambda stacks: max((it.confidence for it in stacks), default=0), default=[])
