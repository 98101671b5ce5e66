"""The faces that live-dealer studios use: a large rank in two corners, a large suit in the other two."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from vision.drawing.canvas import Colour, ink
from vision.images import Floats, Image, Mask


@dataclass(frozen=True)
class Studio:
    """Sizes are shares of the card's width."""

    rank_size: tuple[float, float] = (0.28, 0.38)
    suit_size: tuple[float, float] = (0.3, 0.32)
    margins: tuple[float, float] = (0.09, 0.08)
    code_size: tuple[float, float] = (0.26, 0.24)
    code_density: float = 0.25
    code_in_middle: bool = True  # or else along both long sides
    suits_upright: bool = False  # or else the lower one stands on its head

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        height, suit = rng.uniform(0.28, 0.48), rng.uniform(0.24, 0.38)
        return cls(
            rank_size=(min(height * rng.uniform(0.55, 0.95), 0.36), height),
            suit_size=(suit * rng.uniform(0.8, 1.05), suit),
            margins=(rng.uniform(0.03, 0.12), rng.uniform(0.04, 0.14)),
            code_size=(rng.uniform(0.16, 0.5), rng.uniform(0.12, 0.32)),
            code_density=rng.uniform(0.08, 0.5),
            code_in_middle=rng.random() < 0.75,
            suits_upright=rng.random() < 0.15,
        )


def print_studio_face(
    image: Image, glyphs: tuple[Mask, Mask], shade: Colour, studio: Studio, *, wide: bool
) -> Floats:
    """Print on blank paper. Gives the boxes of the top rank and of the suit at the far end below it."""
    height, width = image.shape[:2]
    letter, sign = glyphs
    rank = np.multiply(studio.rank_size, (1.3 if wide else 1, 1)) * width
    suit, (side, end) = np.multiply(studio.suit_size, width), np.multiply(studio.margins, width)
    x = side + max(studio.rank_size[0] * width, suit[0]) / 2
    boxes = np.array([[x, end + rank[1] / 2, *rank], [x, height - end - suit[1] / 2, *suit]])
    for half in range(2):
        lower_suit = sign if studio.suits_upright and not half else sign[::-1]
        for glyph, (x, y, across, down) in zip((letter, lower_suit), boxes, strict=True):
            ink(image, glyph, x, y, across, down, shade)
        _print_bar_code(image, studio, seed=int(letter.sum() + sign.sum()))
        image[:] = cv2.rotate(image, cv2.ROTATE_180)
    return boxes


def _print_bar_code(image: Image, studio: Studio, seed: int) -> None:
    height, width = image.shape[:2]
    cells = (28, 1) if seed % 2 else (20, 20)  # bars, or a matrix
    bars = (np.random.default_rng(seed).random(cells) < studio.code_density).astype(np.uint8) * 255
    across, down = np.multiply(studio.code_size, width)
    if studio.code_in_middle:
        ink(image, bars, width / 2, height / 2, across, down, (60, 60, 60))
    else:
        ink(image, bars, width * 0.08, height / 2, width * 0.12, down * 1.2, (30, 30, 30))
