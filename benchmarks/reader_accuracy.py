"""The reader's accuracy on artwork decks that it was not trained on, by deck, card width and conditions.

Needs Pillow and the Debian packages in models/README.md. Run: python -m benchmarks.reader_accuracy
"""

import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from table_state.cards import DECK, RANKS, Card
from vision.drawing.canvas import filled, paste
from vision.evaluation import Score
from vision.images import Image, resize, write_image
from vision.reader import Reader
from vision.reading.models_folder import SHIPPED
from vision.training.artwork import TRAINING_DECKS, sheet

DECKS = [
    "anglo_poker",
    "dondorf",
    "neoclassical",
    "neoclassical_4_color",
    "ornamental",
    "plastic",
    "tigullio",
]
WIDTHS = [40, 50, 60, 70, 100, 200, 400]
USUAL_WIDTH = 100

Condition = Callable[[Image], Image]


def compressed(image: Image, quality: int) -> Image:
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1))


def tilted(image: Image) -> Image:
    """As from 40 degrees off the vertical, about six card lengths away."""
    height, width = image.shape[:2]
    low = height * np.cos(np.radians(40))
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    seen = np.float32([(width * 0.12, 0), (width * 0.88, 0), (width, low), (0, low)])
    return cv2.warpPerspective(image, cv2.getPerspectiveTransform(corners, seen), (width, int(low)))


def glaring(image: Image) -> Image:
    patches = np.random.default_rng(1).random((5, 5)).astype(np.float32) ** 2 * 0.7
    return (image + (255 - image) * resize(patches, *image.shape[1::-1])[..., None]).astype(np.uint8)


CONDITIONS: dict[str, Condition] = {
    "tilt of 40 degrees": tilted,
    "glare": glaring,
    "dim, tinted light": lambda image: (image * (0.16, 0.26, 0.36)).astype(np.uint8),
    "blur of 1.5 px": lambda image: cv2.GaussianBlur(image, (0, 0), 1.5),
    "JPEG quality 15": lambda image: compressed(image, 15),
}


@cache
def face(deck: str, card: Card, width: int) -> Image:
    cell = sheet(deck, 400)["CDHS".index(card.suit)][RANKS.index(card.rank)]
    return resize(cell, width, width * len(cell) / cell.shape[1])


def photo(deck: str, cards: list[Card], width: int, rng: np.random.Generator, condition: Condition) -> Image:
    """Two hands of two cards, the second of each stepped over the first."""
    fine = min(2 * width, 400)
    scene = filled(fine * 5, round(fine * 2.8), (60, 110, 30))
    for middle, pair in ((1.3, cards[:2]), (3.7, cards[2:])):
        angle = rng.uniform(0, 360)
        step = complex(0.2, 0.25) * np.exp(1j * np.radians(angle))
        for card, side in zip(pair, (-1, 1), strict=True):
            at = (complex(middle, 1.4) + side * step) * fine
            paste(scene, face(deck, card, fine), (at.real, at.imag), angle + rng.normal(0, 3))
    image = condition(cv2.GaussianBlur(resize(scene, width * 5, width * 2.8), (0, 0), 0.5))
    return compressed(np.clip(image * 0.92 + rng.normal(0, 2, image.shape), 0, 255).astype(np.uint8), 85)


def fan(deck: str, cards: list[Card], width: int, rng: np.random.Generator, condition: Condition) -> Image:
    """A hand of thirteen, spread just enough to show each index."""
    scene = filled(width * 7, width * 5, (60, 110, 30))
    at, angle = complex(1.5, 2.4) * width, -18.0
    for card in cards:
        paste(scene, face(deck, card, width), (at.real, at.imag), angle + rng.normal(0, 1))
        at, angle = at + rng.uniform(0.27, 0.33) * width * np.exp(1j * np.radians(angle)), angle + 3
    return compressed(condition(cv2.GaussianBlur(scene, (0, 0), 0.7)), 80)


def measure(
    reader: Reader, decks: list[str], width: int, condition: Condition, total: Score | None, hand: int = 4
) -> Score:
    score, rng = Score(), np.random.default_rng(0)
    for deck in decks:
        for places in rng.permutation(52).reshape(-1, hand):
            cards = [DECK[place] for place in places]
            image = (photo if hand == 4 else fan)(deck, cards, width, rng, condition)
            reads = reader.read_photo(image, width)
            for tally in filter(None, (score, total)):
                tally.add(image, reads, cards)
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=SHIPPED)
    parser.add_argument("--misses", type=Path, help="save a sheet of the first misses here")
    parser.add_argument("--decks", type=int, default=len(DECKS), help="how many of the decks")
    arguments = parser.parse_args()
    decks = DECKS[: arguments.decks]
    assert not set(DECKS) & set(TRAINING_DECKS)
    reader, total = Reader(arguments.models), Score()
    for deck in decks:
        print(f"{deck}: {measure(reader, [deck], USUAL_WIDTH, np.asarray, total)}")
    for name, condition in CONDITIONS.items():
        print(f"{name}: {measure(reader, decks, USUAL_WIDTH, condition, total)}")
    print(f"fans of thirteen: {measure(reader, decks, 2 * USUAL_WIDTH, np.asarray, total, hand=13)}")
    for width in WIDTHS:
        counted = total if width >= 50 and width != USUAL_WIDTH else None
        print(f"{width} px: {measure(reader, decks, width, np.asarray, counted)}")
    print(f"all from 50 px: {total}")
    if arguments.misses and (misses := total.sheet()) is not None:
        write_image(arguments.misses, misses)


if __name__ == "__main__":
    main()
