"""Fonts, court pictures and photographs from Debian packages, which make drawn cards more varied."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from table_state.cards import PIPS, RANKS, SUITS, Card
from vision.drawing.canvas import trim
from vision.drawing.deck import Design
from vision.drawing.ranks import Pen
from vision.drawing.suits import Pips
from vision.images import Image, Mask, read_image, resize

FONT_FOLDERS = [Path("/usr/share/fonts"), Path("/usr/share/texmf/fonts")]
DECK_FOLDER = Path("/usr/share/aisleriot/cards")
PHOTO_FOLDER = Path("/usr/share/backgrounds")
# The package's other decks are never trained on, so that they can measure the reader.
TRAINING_DECKS = ["anglo", "anglo_modern", "bellot", "paris", "gnomangelo_bitmap", "guyenne-classic"]
_ODD_FONTS = (
    "ital",
    "obli",
    "math",
    "d050",
    "symbols",
    "z003",
    "chorus",
    "thin",
    "dunh",
    "slant",
    "_k",
    "_i",
    "ri.",
)

_T = TypeVar("_T")


def pick(rng: np.random.Generator, choices: Sequence[_T]) -> _T:
    return choices[int(rng.integers(len(choices)))]


@cache
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, 96)


@cache
def typeset(font: Path, text: str, extra_weight: int = 0) -> Mask:
    page = PIL.Image.new("L", (100 * len(text) + 40, 180))
    ImageDraw.Draw(page).text((20, 10), text, 255, _font(font), stroke_width=extra_weight)
    return trim(np.array(page)).copy()


def _has(font: Path, text: str) -> bool:
    missing = typeset(font, "\U0010fffd")
    return all(typeset(font, sign).size and not np.array_equal(typeset(font, sign), missing) for sign in text)


def _rank_in(font: Path, extra_weight: int, bar_ten: bool, rank: str) -> Mask:
    if rank != "T":
        return typeset(font, rank, extra_weight)
    zero = typeset(font, "0", extra_weight)
    stem = max(5, int((zero[len(zero) // 2] > 127).sum()) // 2)
    one = np.full((1, stem), 255, np.uint8) if bar_ten else typeset(font, "1", extra_weight)
    return np.hstack([resize(one, one.shape[1], len(zero)), np.zeros((len(zero), 6), np.uint8), zero])


def _sign_in(font: Path, suit: str) -> Mask:
    return typeset(font, PIPS[suit])


@cache
def sheet(name: str, card_width: int = 150) -> list[list[Image]]:
    """A deck's BGRA cells: a row each of clubs, diamonds, hearts and spades, then jokers and the back."""
    command = ["rsvg-convert", "-w", str(card_width * 13), str(DECK_FOLDER / f"{name}.svgz")]
    png = subprocess.run(command, capture_output=True, check=True).stdout
    image = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED))
    return [np.array_split(row, 13, axis=1) for row in np.array_split(image, 5)]


def face_on(name: str, card: Card) -> Image:
    return sheet(name)["CDHS".index(card.suit)][RANKS.index(card.rank)]


def _inside(image: Image, x: float, y: float) -> Image:
    rows, columns = round(image.shape[0] * y), round(image.shape[1] * x)
    return image[rows:-rows, columns:-columns, :3]


def _court_from(name: str, card: Card) -> Image:
    return np.ascontiguousarray(_inside(face_on(name, card), 0.19, 0.09))


@cache
def _sign_from(name: str, suit: str) -> Mask:
    green = _inside(face_on(name, Card("3", suit)), 0.25, 0.37)[..., 1]
    return trim(cv2.normalize(255 - green, green.copy(), 0, 255, cv2.NORM_MINMAX))


@dataclass(frozen=True)
class Artwork:
    fonts: list[Path]
    suit_fonts: list[Path]
    decks: list[str]
    photos: list[Image]

    def design(self, rng: np.random.Generator) -> Design:
        """A random deck, lettered by pen or in a font."""
        # Few enough pens and pips that their glyphs are drawn once and kept.
        styles = np.random.default_rng(rng.integers(600))
        design = replace(Design.random(rng), letter=Pen.random(styles), sign=Pips.random(styles))
        if self.fonts and rng.random() < 0.6:
            weight, bar_ten = int(rng.choice([0, 0, 1, 2, 3])), rng.random() < 0.5
            design = replace(design, letter=partial(_rank_in, pick(rng, self.fonts), weight, bar_ten))
        if self.suit_fonts and rng.random() < 0.3:
            design = replace(design, sign=partial(_sign_in, pick(rng, self.suit_fonts)))
        if self.decks and rng.random() < 0.3:
            design = replace(design, sign=partial(_sign_from, pick(rng, self.decks)))
        if self.decks and rng.random() < 0.93:
            design = replace(design, court=partial(_court_from, pick(rng, self.decks)))
        return design


@cache
def installed_artwork() -> Artwork:
    files = sorted(path for folder in FONT_FOLDERS for path in folder.rglob("*.[ot]tf"))
    upright = [path for path in files if not any(word in path.name.lower() for word in _ODD_FONTS)]
    photos = [read_image(path) for path in sorted(PHOTO_FOLDER.rglob("*.jpg"))]
    return Artwork(
        fonts=[font for font in upright if _has(font, RANKS + "01")],
        suit_fonts=[font for font in upright if _has(font, "".join(PIPS[suit] for suit in SUITS))],
        decks=[name for name in TRAINING_DECKS if (DECK_FOLDER / f"{name}.svgz").exists()],
        photos=[resize(photo, 1000, 700) for photo in photos],
    )
