"""Fonts, court pictures and photographs from Debian packages, which make drawn cards more varied."""

import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from table_state.cards import PIPS, RANKS, SUITS, Card
from vision.drawing.canvas import trim
from vision.drawing.deck import AceIndex, Design
from vision.drawing.props import lettering
from vision.drawing.ranks import Pen
from vision.drawing.studio import Studio
from vision.drawing.suits import Pips
from vision.images import Floats, Image, Mask, read_image, resize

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

# Letters that other countries print on aces and courts, or that no deck does. None may be read as a rank.
FOREIGN = "BDRVTEHW1CFLMNPUXYДЖБПФЦ"
_SYMBOLS = "♛♚♕★✪❀☘⚜✿❖☀♞⚓✺♫☂✈❦♠♥♦♣$7"
_ACE_INDICES: list[AceIndex] = ["usual", "opposite", "four", "four", "sideways"]
_GLYPH = 64  # pixels

_T = TypeVar("_T")


def pick(rng: np.random.Generator, choices: Sequence[_T]) -> _T:
    return choices[int(rng.integers(len(choices)))]


@cache
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, 96)


@lru_cache(maxsize=20_000)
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


def _restyled(usual: Callable[[str], Mask], style: Floats, name: str) -> Mask:
    """A glyph with its weight higher or lower, and fuller here and pinched there, as makers' differ."""
    down, lift, bulges = np.linspace(0, 1, _GLYPH), 4 * style[0], style[1:]
    widths = np.exp(np.cos(np.pi * np.outer(down, np.arange(1, len(style)))) @ bulges)
    x = 0.5 + np.outer(widths.max() / widths, down - 0.5)
    y = np.broadcast_to((down + lift * down * (1 - down))[:, None], x.shape)
    places = (np.dstack([x, y]) * (_GLYPH - 1)).astype(np.float32)
    return trim(cv2.remap(resize(usual(name), _GLYPH, _GLYPH), places, None, cv2.INTER_LINEAR))


def _foreign(font: Path, letters: dict[str, str], usual: Callable[[str], Mask], rank: str) -> Mask:
    return typeset(font, letters[rank], 1) if rank in letters else usual(rank)


@dataclass(frozen=True)
class Artwork:
    """With none of it, scenes are drawn from code alone."""

    fonts: Sequence[Path] = ()
    suit_fonts: Sequence[Path] = ()
    foreign_fonts: Sequence[Path] = ()
    symbols: Sequence[Mask] = ()
    decks: Sequence[str] = ()
    photos: Sequence[Image] = ()

    def any_font(self, rng: np.random.Generator) -> Path | None:
        return pick(rng, self.fonts[::5]) if self.fonts else None

    def word(self, font: Path | None, text: str) -> Mask:
        return typeset(font, text, 1) if font else lettering(text)

    def any_symbol(self, rng: np.random.Generator) -> Mask:
        return pick(rng, self.symbols) if self.symbols else Pips()(pick(rng, SUITS))

    def in_foreign_letters(self, rng: np.random.Generator, design: Design) -> tuple[Design, dict[str, str]]:
        """The design with other letters on some of its aces and courts, and which those are."""
        if not self.foreign_fonts:
            return design, {}
        letters = {rank: pick(rng, "BDRVTД" * 3 + FOREIGN) for rank in "AJQK" if rng.random() < 0.85}
        letter = partial(_foreign, pick(rng, self.foreign_fonts), letters, design.letter)
        return replace(design, letter=letter), letters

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
        if rng.random() < 0.3:
            design = replace(design, letter=partial(_restyled, design.letter, rng.normal(0, 0.04, 4)))
        if rng.random() < 0.35:
            sign = partial(_restyled, design.sign, rng.normal(0, 0.06, 4))
            width = design.suit_size[0] * rng.uniform(0.95, 1.2)
            design = replace(design, sign=sign, suit_size=(width, design.suit_size[1]))
        if self.decks and rng.random() < 0.93:
            design = replace(design, court=partial(_court_from, pick(rng, self.decks)))
        design = replace(design, edge=pick(rng, [0.8, 0.8, 0.95]))
        if rng.random() < 0.24:
            return replace(design, studio=Studio.random(rng), edge=rng.uniform(0.85, 1))
        if rng.random() < 0.2:
            lowered, aces = pick(rng, [0, rng.uniform(0.05, 0.25)]), pick(rng, _ACE_INDICES)
            return replace(design, corners=2, lowered=lowered, ace_index=aces, peek_marks=rng.random() < 0.3)
        return design


@cache
def installed_artwork() -> Artwork:
    files = sorted(path for folder in FONT_FOLDERS for path in folder.rglob("*.[ot]tf"))
    upright = [path for path in files if not any(word in path.name.lower() for word in _ODD_FONTS)]
    photos = [read_image(path) for path in sorted(PHOTO_FOLDER.rglob("*.jpg"))]
    return Artwork(
        fonts=[font for font in upright if _has(font, RANKS + "01")],
        suit_fonts=[font for font in upright if _has(font, "".join(PIPS[suit] for suit in SUITS))],
        foreign_fonts=[font for font in upright if _has(font, FOREIGN)],
        symbols=[typeset(font, sign) for font in upright[::3] for sign in _SYMBOLS if _has(font, sign)],
        decks=[name for name in TRAINING_DECKS if (DECK_FOLDER / f"{name}.svgz").exists()],
        photos=[resize(photo, 1000, 700) for photo in photos],
    )
