"""The four suit signs, from a few proportions."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import cv2
import numpy as np

from vision.drawing.canvas import trim
from vision.images import Floats, Mask

_SIZE = 96


@dataclass(frozen=True)
class Pips:
    """One style of suit signs."""

    lobe: float = 0.26
    hollow: float = 0.06  # how far straight sides curve inwards
    stem: float = 0.16
    leaf: float = 0.225

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        return cls(*rng.uniform((0.24, -0.02, 0.07, 0.19), (0.28, 0.14, 0.22, 0.25)))

    def __call__(self, suit: str) -> Mask:
        return _sign(self, suit)


@lru_cache(maxsize=4096)
def _sign(pips: Pips, suit: str) -> Mask:
    """Draw the left half in a unit square, then mirror it."""
    mask = np.zeros((_SIZE, _SIZE), np.uint8)
    lobe, leaf = pips.lobe, pips.leaf
    if suit == "D":
        _fill(mask, _side((0.5, 0), (0.1, 0.5), pips.hollow), _side((0.1, 0.5), (0.5, 1), pips.hollow))
    elif suit == "H":
        _disc(mask, lobe, lobe, lobe)
        _fill(mask, [(0.5, lobe)], _side((lobe * 0.2, lobe * 1.6), (0.5, 1), pips.hollow / 2))
    elif suit == "S":
        _disc(mask, 0.29, 0.61, lobe * 0.85)
        _fill(mask, _side((0.5, 0), (0.29 - lobe * 0.66, 0.61 - lobe * 0.54), pips.hollow / 2), [(0.5, 0.7)])
    else:
        _disc(mask, 0.5, leaf, leaf)
        _disc(mask, leaf, 0.59, leaf)
        _fill(mask, [(0.5, 0.3), (0.44, 0.4), (0.35, 0.6), (0.5, 0.65)])
    if suit in "SC":
        _fill(mask, [(0.5, 0.55)], _side((0.48, 0.55), (0.5 - pips.stem, 1), 0.12), [(0.5, 1)])
    return trim(np.maximum(mask, mask[:, ::-1]))


def _side(start: tuple[float, float], end: tuple[float, float], hollow: float) -> Floats:
    along = np.linspace(0, 1, 12)[:, None]
    run = np.subtract(end, start)
    return np.asarray(start + along * run + 2 * along * (1 - along) * hollow * np.array([run[1], -run[0]]))


def _fill(mask: Mask, *parts: Floats | list[tuple[float, float]]) -> None:
    cv2.fillPoly(mask, [(np.concatenate(parts) * _SIZE).astype(np.int32)], 255, cv2.LINE_AA)


def _disc(mask: Mask, x: float, y: float, radius: float) -> None:
    cv2.circle(mask, (round(x * _SIZE), round(y * _SIZE)), round(radius * _SIZE), 255, -1, cv2.LINE_AA)
