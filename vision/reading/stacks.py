"""Finding stacks of chips. A lone chip is a stack."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.images import Floats, Image
from vision.reading.detector import TiledModel
from vision.reading.models_folder import STACK_DETECTOR

_CARD_WIDTH = 68  # pixels: pictures are scaled to about this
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
        self._model = TiledModel(path, "stack detector", classes=1, stride=32, threads=threads)

    def find(self, image: Image, card_width: float) -> list[StackRead]:
        hits = self._model.hits(image, _CARD_WIDTH / card_width, _PRESENT)
        stacks: list[StackRead] = []
        for hit in hits[np.argsort(-hits[:, 4])]:
            stack = StackRead(hit[7:9], hit[5:7], float(hit[2:4].mean()), float(hit[4]))
            if all(math.dist(stack.top, surer.top) > _SAME_STACK * surer.width for surer in stacks):
                stacks.append(stack)
        return sorted(stacks, key=lambda stack: tuple(stack.center))
