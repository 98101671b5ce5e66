"""Card faces. Sizes in a design are shares of the card's width."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, Self

import cv2
import numpy as np

from table_state.cards import DECK, SUITS, Card
from vision.drawing.canvas import Colour, any_colour, colour, die_cut, filled, ink
from vision.drawing.ranks import Pen
from vision.drawing.studio import Studio, print_studio_face
from vision.drawing.suits import Pips
from vision.images import Floats, Image, Mask, resize

AceIndex = Literal["usual", "opposite", "four", "sideways"]

_FOURTH_COLOURS = [
    ((130, 30, 0), (235, 130, 110)),
    ((0, 105, 0), (100, 170, 70)),
    ((0, 100, 215), (50, 150, 255)),
    ((0, 160, 195), (70, 200, 235)),
]
_SIDES = [(x, y) for x in (-1, 1) for y in (-1, 1)]
_SIX = [*_SIDES, (-1, 0), (1, 0)]
_EIGHT = [*_SIDES, *((x, y / 3) for x, y in _SIDES)]
_PIP_PLACES: dict[str, list[tuple[float, float]]] = {
    "2": [(0, -1), (0, 1)],
    "3": [(0, -1), (0, 0), (0, 1)],
    "4": [*_SIDES],
    "5": [*_SIDES, (0, 0)],
    "6": [*_SIX],
    "7": [*_SIX, (0, -0.5)],
    "8": [*_SIX, (0, -0.5), (0, 0.5)],
    "9": [*_EIGHT, (0, 0)],
    "T": [*_EIGHT, (0, -2 / 3), (0, 2 / 3)],
}


@cache
def plain_court(card: Card) -> Image:
    """A stand-in for a court picture: a crowned head over patterned robes."""
    rng = np.random.default_rng(DECK.index(card))
    half = filled(96, 80, (255, 255, 255))
    for _ in range(40):
        shade = [(40, 40, 200), (150, 70, 30), (50, 200, 235), (30, 30, 30)][rng.integers(4)]
        patch = rng.integers((12, 50), (84, 80)) + rng.integers(-16, 16, (3, 2))
        cv2.fillPoly(half, [patch.astype(np.int32)], shade, cv2.LINE_AA)
    cv2.ellipse(half, (54, 31), (12, 15), 0, 0, 360, (90, 50, 30), 1, cv2.LINE_AA)
    crown = np.array([(42, 19), (37, 3), (48, 11), (54, 2), (60, 11), (71, 3), (66, 19)], np.int32)
    cv2.fillPoly(half, [crown], any_colour(rng), cv2.LINE_AA)
    return np.vstack([half, half[::-1, ::-1]])


@dataclass(frozen=True)
class Design:
    """Everything that the cards of one deck share."""

    letter: Callable[[str], Mask] = field(default_factory=Pen)
    sign: Callable[[str], Mask] = field(default_factory=Pips)
    court: Callable[[Card], Image] = plain_court
    length: float = 1.4
    corners: int = 2
    rank_size: tuple[float, float] = (0.125, 0.18)
    suit_size: tuple[float, float] = (0.11, 0.125)
    ten_width: float = 1.25  # of the other ranks'
    margins: tuple[float, float] = (0.04, 0.06)
    gap: float = 0.025
    pip_size: float = 0.21
    ace_size: float = 0.3
    frame: Colour | None = None  # a line around the pips
    panel: Colour | None = None  # a tint behind them
    paper: Colour = (245, 247, 248)
    inks: tuple[Colour, ...] = ((25, 22, 22), (40, 30, 205), (40, 30, 205), (25, 22, 22))
    # A no-peek deck keeps a corner blank on every card but those that the table's mirror must show.
    lowered: float = 0.0  # how far the indices of the other ranks are moved from the end
    ace_index: AceIndex = "usual"
    peek_marks: bool = False  # a black bar in the free corners of aces and tens
    studio: Studio | None = None
    edge: float = 0.8  # of the paper's brightness; under studio lights one card runs into the next

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        jumbo = rng.random() < 0.3
        rank_height = rng.uniform(0.21, 0.36) if jumbo else rng.uniform(0.115, 0.21)
        rank_width = min(rank_height * rng.uniform(0.48, 0.85), 0.24)
        suit_height = rank_height * rng.uniform(0.52, 1.0)
        return cls(
            letter=Pen.random(rng),
            sign=Pips.random(rng),
            length=rng.uniform(1.36, 1.57),
            corners=4 if rng.random() < (0.15 if jumbo else 0.4) else 2,
            rank_size=(rank_width, rank_height),
            suit_size=(min(suit_height * rng.uniform(0.72, 1.05), rank_width * 1.25), suit_height),
            ten_width=rng.uniform(1.0, 1.5),
            margins=(rng.uniform(0.02, 0.07), rng.uniform(0.035, 0.1)),
            gap=rank_height * rng.uniform(0.05, 0.3),
            pip_size=rng.uniform(0.17, 0.26),
            ace_size=rng.uniform(0.2, 0.55),
            frame=colour(rng.uniform(0, 160, 3)) if rng.random() < (0.7 if jumbo else 0.08) else None,
            panel=colour(rng.uniform((150, 215, 215), 255)) if jumbo and rng.random() < 0.4 else None,
            paper=colour(rng.uniform(228, 255) - rng.uniform(0, (18, 6, 4))),
            inks=_random_inks(rng),
        )


def _random_inks(rng: np.random.Generator) -> tuple[Colour, ...]:
    black = colour(rng.uniform(0, 50) + rng.uniform(0, 14, 3))
    red = colour(rng.uniform((15, 5, 135), (75, 60, 245)))
    if rng.random() < 0.84:
        return black, red, red, black
    blue, green, orange, gold = (colour(rng.uniform(low, high)) for low, high in _FOURTH_COLOURS)
    # Four-colour decks agree on little but red hearts, so the shape has to decide.
    spades, diamonds, clubs = [
        (black, blue, green),
        (black, orange, green),
        (black, gold, blue),
        (blue, gold, green),
        (blue, orange, black),
        (green, gold, black),
    ][rng.integers(6)]
    return spades, red, diamonds, clubs


@dataclass(frozen=True)
class Face:
    image: Image
    indices: Floats  # for each corner, for its rank and its suit: x, y, width, height in pixels


def draw_face(card: Card, design: Design, width: int) -> Face:
    """Draw one card, `width` pixels across."""
    image = filled(width, round(width * design.length), design.paper)
    shade = design.inks[SUITS.index(card.suit)]
    glyphs = design.letter(card.rank), design.sign(card.suit)
    if design.studio:
        tops = [print_studio_face(image, glyphs, shade, design.studio, wide=card.rank == "T")]
    else:
        _draw_middle(image, card, design, shade)
        corners = _top_indices(card, design, width)
        for _ in range(2):
            for boxes, turns in corners:
                for glyph, (x, y, across, down) in zip(glyphs, boxes, strict=True):
                    ink(image, np.rot90(glyph, turns), x, y, across, down, shade)
            if design.peek_marks and card.value in (1, 10) and len(corners) == 1:
                _draw_peek_mark(image, ace=card.rank == "A", left=corners[0][0][0, 0] > width / 2)
            image = cv2.rotate(image, cv2.ROTATE_180)
        tops = [boxes for boxes, _ in corners]
    opposite = [top * (-1, -1, 1, 1) + (width, image.shape[0], 0, 0) for top in tops]
    indices = np.array(tops + opposite) - (0.5, 0.5, 0, 0)
    return Face(die_cut(image, colour(np.multiply(design.paper, design.edge))), indices)


def _top_indices(card: Card, design: Design, width: int) -> list[tuple[Floats, int]]:
    """The indices at the top end, each with how many quarter turns anticlockwise it lies."""
    left = _index_boxes(card, design) * width
    lowered = left + np.array([0, design.lowered * width * (card.value != 10), 0, 0])
    mirror, across = np.array([-1, 1, 1, 1]), np.array([width, 0, 0, 0])
    match design.ace_index if card.rank == "A" else "usual":
        case "opposite":
            return [(left * mirror + across, 0)]
        case "four":
            return [(lowered, 0), (left * mirror + across, 0)]
        case "sideways":
            return [(lowered, 0), (left[:, [1, 0, 3, 2]] * mirror + across, -1)]
    return [(lowered, 0), (lowered * mirror + across, 0)][: design.corners // 2]


def _draw_peek_mark(image: Image, *, ace: bool, left: bool) -> None:
    width = image.shape[1]
    across, down = (0.06, 0.2) if ace else (0.2, 0.06)
    x = 0.03 + across / 2 if left else 0.97 - across / 2
    bar = np.full((1, 1), 255, np.uint8)
    ink(image, bar, x * width, (0.03 + down / 2) * width, across * width, down * width, (25, 25, 25))


def _index_boxes(card: Card, design: Design) -> Floats:
    (rank_width, rank_height), (suit_width, suit_height) = design.rank_size, design.suit_size
    x = design.margins[0] + max(rank_width, suit_width) / 2
    rank_width *= {"T": design.ten_width, "J": 0.82, "A": 1.08, "K": 1.08, "Q": 1.08}.get(card.rank, 1)
    top = design.margins[1]
    return np.array(
        [
            [max(x, rank_width / 2 + 0.015), top + rank_height / 2, rank_width, rank_height],
            [x, top + rank_height + design.gap + suit_height / 2, suit_width, suit_height],
        ]
    )


def _draw_middle(image: Image, card: Card, design: Design, shade: Colour) -> None:
    height, width = image.shape[:2]
    side = design.margins[0] + max(design.rank_size[0], design.suit_size[0]) + 0.015
    left, top = round(side * width), round((design.margins[1] + side * 0.4) * width)
    middle = image[top : height - top, left : width - left]
    rows, columns = middle.shape[:2]
    sign = design.sign(card.suit)
    size = min(design.pip_size * width, columns * 0.4)
    aspect = design.suit_size[0] / design.suit_size[1]
    if design.panel:
        middle[:] = design.panel
    if card.rank in "JQK":
        middle[:] = cv2.multiply(middle, resize(design.court(card), columns, rows), scale=1 / 255)
    if card.rank == "A":
        size = min(design.ace_size * width, columns * 0.9) if card.suit == "S" else size * 1.2
    for x, y in _PIP_PLACES.get(card.rank, [(0, 0)] if card.rank == "A" else []):
        at = columns / 2 + x * (columns - size * aspect - 3) / 2, rows / 2 + y * (rows - size - 4) / 2
        ink(middle, sign[::-1] if y > 0 else sign, *at, size * aspect, size, shade)
    if card.rank in "JQK":
        _draw_court_pips(middle, sign, size * aspect, size, design.paper, shade)
    if design.frame or (card.rank in "JQK" and design.pip_size < 0.24):
        cv2.rectangle(middle, (0, 0), (columns - 1, rows - 1), design.frame or (110, 70, 50), 1)


def _draw_court_pips(
    middle: Image, sign: Mask, width: float, height: float, paper: Colour, shade: Colour
) -> None:
    """Cover the picture's own pips, which may be of another suit's colour or style."""
    for _ in range(2):
        middle[: round(height * 1.2), : round(width * 1.15)] = paper
        ink(middle, sign, width * 0.62, height * 0.65, width, height, shade)
        middle[:] = cv2.rotate(middle, cv2.ROTATE_180)
