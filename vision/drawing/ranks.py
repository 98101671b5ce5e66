"""Rank letters as pen strokes, with the shapes that are peculiar to playing cards."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import cv2
import numpy as np

from vision.drawing.canvas import trim
from vision.images import Floats, Mask, resize

# Points are x,y in a 10 by 10 box, `~` rounds a corner, `|` lifts the pen, and what follows `+` is serifs.
_OVAL = "0,5 0,0~ 10,0~ 10,10~ 0,10~ 0,5"
_ZERO = "3.8,5 3.8,0~ 10,0~ 10,10~ 3.8,10~ 3.8,5"
_STROKES = {
    "A": ["1,10 5,0 9,10 | 2.4,7 7.6,7 + -.5,10 3,10 | 7,10 10.5,10", "1,10 4.4,0 5.6,0 9,10 | 2,7.6 8,7.6"],
    "2": [
        "0,2.6 0,0~ 10,0~ 10,4.6~ 0,7~ 0,10 10,10 + 10,10 10,8.2",
        "0,2.5 0,0~ 10,0~ 10,4~ 0,10 10,10 + 10,10 10,8.4",
    ],
    "3": [
        "0,0 9.5,0 4,4 10,4~ 10,10~ 0,10~ 0,7.8 + 0,0 0,1.8",
        "0,2 0,0~ 9.4,0~ 9.4,4.7~ 4,4.7 10,4.7~ 10,10~ 0,10~ 0,7.7",
    ],
    "4": [
        "7.4,10 7.4,0 0,7 10,7 + 5,10 9.8,10",
        "7.4,10 7.4,0 6.6,0 0,7.4 10,7.4",
        "5.4,0 0,7.3 10,7.3 | 7.3,4 7.3,10",
        "7.4,10 7.4,0 0,7 10,7 + 5,10 9.8,10",
        "2,0 .4,6.6 10,6.6 | 7.4,.8 7.4,10 + 5,10 9.8,10",
        "6.4,0 3.6,4.6~ 0,7.5 10,7.5 | 7,4.6 7,10",
    ],
    "5": ["9,0 .6,0 .3,4.6 3,3.6~ 10,3.6~ 10,10~ 0,10~ 0,7.9", "9.5,0 .5,0 .5,4 10,4~ 10,10~ 0,10~ 0,8.4"],
    "6": [
        "8,0 0,0~ 0,10~ 10,10~ 10,4~ 0,4~ 0,7",
        "9.5,1.8 9.5,0~ 0,0~ 0,10~ 10,10~ 10,4.2~ 0,4.2~ 0,7",
        "7,0 0,4~ 0,10~ 10,10~ 10,4~ 1,4~ .4,6",
    ],
    "7": ["0,0 10,0 4,5.5~ 4,10 + 0,0 0,2", "0,0 10,0 3.4,10 + 0,0 0,2"],
    "8": ["5,4.6 .7,4.6~ .7,0~ 9.3,0~ 9.3,4.6~ 5,4.6 0,4.6~ 0,10~ 10,10~ 10,4.6~ 5,4.6"],
    "9": [
        "2,10 10,10~ 10,0~ 0,0~ 0,6~ 10,6~ 10,3",
        ".5,8.2 .5,10~ 10,10~ 10,0~ 0,0~ 0,5.8~ 10,5.8~ 10,3",
        "3,10 10,6~ 10,0~ 0,0~ 0,6~ 9,6~ 9.6,4",
    ],
    "T": [f"0,0 0,10 | {_ZERO}", f"-1.4,1.6 .4,0 .4,10 | {_ZERO} + -1.2,10 2,10"],
    "J": ["7.5,0 7.5,10~ 0,10~ 0,7 + 4.5,0 10.5,0", "8,0 8,10~ 0,10~ 0,7.6 | 5,0 10.5,0"],
    "Q": [
        f"{_OVAL} | -.8,7.4 4,6~ 7,11~ 11.5,10.4",
        f"{_OVAL} | 5.5,7 10.8,10.8",
        f"{_OVAL} | 5,10 6,12~ 11,11.6",
        f"{_OVAL} | .6,6.4 5,5.4~ 7.6,10~ 11,10.6",
    ],
    "K": ["1,0 1,10 | 8.6,0 1,6.2 | 3.8,4 9,10 + -1,0 3.2,0 | -1,10 3.2,10 | 6.4,0 10.5,0 | 6.6,10 10.8,10"],
}
_HEIGHT = 96


@dataclass(frozen=True)
class Pen:
    """One way of lettering all thirteen ranks."""

    weight: float = 0.15  # of the letter's height
    aspect: float = 0.55
    contrast: float = 1.0  # how much heavier uprights are than crossbars
    roundness: float = 0.9
    serifs: bool = True
    variant: int = 0

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        return cls(
            weight=rng.uniform(0.08, 0.2),
            aspect=rng.uniform(0.42, 0.7),
            contrast=rng.choice([1.0, 1.0, 1.3, 1.7]),
            roundness=rng.uniform(0.6, 1),
            serifs=rng.random() < 0.6,
            variant=int(rng.integers(6)),
        )

    def __call__(self, rank: str) -> Mask:
        return _letter(self, rank)


@lru_cache(maxsize=8192)
def _letter(pen: Pen, rank: str) -> Mask:
    body, _, serifs = _STROKES[rank][pen.variant % len(_STROKES[rank])].partition("+")
    width = _HEIGHT * pen.aspect * {"T": 1.45, "A": 1.3, "K": 1.2, "4": 1.15}.get(rank, 1) / pen.contrast
    thickness = pen.weight * _HEIGHT / pen.contrast
    mask = np.zeros((_HEIGHT * 2, _HEIGHT * 2), np.uint8)
    strokes = [(stroke, 1.0) for stroke in body.split("|")]
    strokes += [(stroke, 0.8) for stroke in serifs.split("|") if stroke and pen.serifs]
    for stroke, share in strokes:
        points = _path(stroke, np.array([width, _HEIGHT]) / 10, pen.roundness) + _HEIGHT / 3
        cv2.polylines(mask, [points.astype(np.int32)], False, 255, round(thickness * share), cv2.LINE_AA)
    mask = trim(mask)
    return resize(mask, mask.shape[1] * pen.contrast, mask.shape[0])


def _path(stroke: str, scale: Floats, roundness: float) -> Floats:
    words = stroke.split()
    points = np.array([word.rstrip("~").split(",") for word in words], float) * scale
    along = np.linspace(0, 1, 9)[:, None]
    path = []
    for place, corner in enumerate(points):
        if not words[place].endswith("~"):
            path.append(corner[None])
            continue
        # A side is shared with the next corner only if that is rounded too.
        start, end = (
            corner + (points[other] - corner) * roundness * (0.5 if words[other].endswith("~") else 0.85)
            for other in (place - 1, place + 1)
        )
        path.append((1 - along) ** 2 * start + 2 * along * (1 - along) * corner + along**2 * end)
    return np.concatenate(path)
