"""The card reader: a picture in, physical cards out."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from table_state.cards import RANKS, SUITS, UNKNOWN, Card
from table_state.observations import Face
from vision.images import Floats, Image
from vision.reading.classifier import Classifier, Mark, log_softmax
from vision.reading.crops import BACK, CUT, INDEX
from vision.reading.deck_file import load_deck
from vision.reading.detector import Detector
from vision.reading.grouping import distinct, group, side_by_side
from vision.reading.models_folder import SHIPPED, model_files

__all__ = ["CardRead", "Reader"]

SURE = 0.9  # a read below this confidence is doubtful
_PRESENT, _LONE, _IN_FAN, _TWIN = 0.5, 0.66, 0.75, 0.85
_PLAINLY = 0.98
_FACES: dict[int, Face] = {INDEX: "up", BACK: "down", CUT: "cut"}
_THRIFT = 1.22  # one pass can work this much smaller, and faster, before it begins to lose cards
_HINT_SLACK = (0.72, 1.0, 1.4)
_WIDTHS_TRIED = (58, 95, 160, 270, 450, 760, 1280)
_MOST_CARDS_ACROSS = 64  # so that a huge photo is not searched for specks
_PAST_EDGES = [(0.9, 0.0), (-0.9, 0.0), (0.0, 0.7), (0.0, -0.7)]
_INSIDE_CORNERS = [(along, across) for along in (0.58, -0.58) for across in (0.37, -0.37)]


@dataclass(frozen=True, eq=False)
class CardRead:
    """One physical card. Lengths are in pixels."""

    face: Face
    center: Floats
    axis: Floats  # unit vector along its long side
    width: float
    presence: float  # how likely it is that a card is there at all
    ranks: Floats  # a probability for each of RANKS
    suits: Floats
    marks: tuple[Mark, ...]

    @property
    def card(self) -> Card:
        return Card(RANKS[self.ranks.argmax()], SUITS[self.suits.argmax()]) if self.face == "up" else UNKNOWN

    @property
    def confidence(self) -> float:
        return self.presence * (float(self.ranks.max() * self.suits.max()) if self.face == "up" else 1)

    @property
    def doubtful(self) -> bool:
        return self.confidence < SURE

    @property
    def angle(self) -> float:
        """Of the long side, clockwise from the picture's x axis: 90 for an upright card."""
        return float(np.degrees(np.arctan2(self.axis[1], self.axis[0])) % 180)

    def covers(self, place: Floats) -> bool:
        """Whether a place is well inside the card's outline."""
        x, y = (place - self.center) / self.width
        return bool(
            abs(x * self.axis[0] + y * self.axis[1]) < 0.62
            and abs(x * self.axis[1] - y * self.axis[0]) < 0.43
        )


class Reader:
    def __init__(self, models: Path = SHIPPED, threads: int | None = None) -> None:
        """Raises ModelError, naming the file, if one is missing, damaged or of the wrong kind."""
        self.files = model_files(models)
        self.detector = Detector(self.files.detector, threads)
        self.classifier = Classifier(self.files.classifier, threads)
        if self.files.deck:
            self.classifier.deck = load_deck(self.files.deck, self.files.classifier)

    def read(self, image: Image, card_width: float) -> list[CardRead]:
        """One pass, for a camera whose scale is known."""
        return _cards(self._marks(image, card_width * _THRIFT))

    def read_photo(self, image: Image, card_width: float | None = None) -> list[CardRead]:
        """Several passes, for a picture whose cards are only roughly `card_width` across, or of any size."""
        short, long = sorted(image.shape[:2])
        widths = [card_width * slack for slack in _HINT_SLACK] if card_width else _WIDTHS_TRIED
        widths = [width for width in widths if long / _MOST_CARDS_ACROSS <= width <= short * 1.5]
        cards = _cards(_with_half_hidden([mark for width in widths for mark in self._marks(image, width)]))
        # Cards in one picture are of a size, so plain ones say what scale the rest must have.
        plain = [card.width for card in cards if _is_plain(card)]
        least, most = (min(plain) * 0.6, max(plain) * 1.6) if plain else (0, np.inf)
        return _doubting_twins([card for card in cards if least < card.width < most])

    def _marks(self, image: Image, card_width: float) -> list[Mark]:
        marks = self.classifier.read(image, self.detector.find(image, card_width))
        marks = [mark for mark in marks if 0.45 < mark.width / card_width < 2.2]
        return [mark for mark in marks if mark.kind != CUT or _is_cut_card(mark, image)]


def _with_half_hidden(marks: list[Mark]) -> list[Mark]:
    """An index that is partly covered, yet legible and in line with a sure one, is the next in a fan."""
    sure = [mark for mark in marks if mark.kind == INDEX and mark.certainty > SURE]

    def in_fan(mark: Mark) -> bool:
        legible = mark.kind == INDEX and mark.presence > 0.02 and mark.certainty > 0.95 * mark.presence
        return legible and any(side_by_side(mark, other) for other in sure)

    return [
        replace(mark, presence=_IN_FAN) if mark.presence < _IN_FAN and in_fan(mark) else mark
        for mark in marks
    ]


def _doubting_twins(cards: list[CardRead]) -> list[CardRead]:
    """Seen steeply, one card's corners can pass for twins. The one with less to show for it is doubtful."""
    faces = sorted((card for card in cards if card.face == "up"), key=lambda card: -len(card.marks))
    seconds = {
        second
        for first, second in combinations(faces, 2)
        if first.card == second.card and math.dist(first.center, second.center) < first.width
    }
    return [replace(card, presence=min(card.presence, _TWIN)) if card in seconds else card for card in cards]


def _is_plain(card: CardRead) -> bool:
    return card.face == "up" and len(card.marks) > 1 and not card.doubtful


def _is_cut_card(mark: Mark, image: Image) -> bool:
    """A cut card is blank: colour must tell it from felt or paper, and corners from a printed circle."""
    middle = _colours_at(mark, image, [(0, 0)])[0]

    def differs(colours: Floats) -> int:
        return int((np.abs(colours - middle).sum(axis=-1) > 60).sum())

    edges = differs(_colours_at(mark, image, _PAST_EDGES))
    corners = len(_INSIDE_CORNERS) - differs(_colours_at(mark, image, _INSIDE_CORNERS))
    felt = np.median(image[::8, ::8], axis=(0, 1))
    return bool(edges >= 3 and corners >= 2 and np.ptp(middle) > 0.35 * middle.max() and differs(felt))


def _colours_at(mark: Mark, image: Image, offsets: list[tuple[float, float]]) -> Floats:
    """Offsets are from the card's centre, along it and across it, in card widths."""
    places = mark.center + mark.width * np.array(offsets) @ [mark.axis, mark.axis[::-1] * (1, -1)]
    x, y = np.clip(places, 0, np.subtract(image.shape[1::-1], 1)).astype(int).T
    return np.asarray(image[y, x], float)


def _cards(marks: list[Mark]) -> list[CardRead]:
    present = [mark for mark in marks if mark.presence > _PRESENT]
    found = [_card(corners) for corners in group(distinct(present))]
    cards: list[CardRead] = []
    for card in sorted(found, key=lambda card: (len(card.marks), card.confidence), reverse=True):
        if not _is_faint(card) and not any(_rules_out(surer, card) for surer in cards):
            cards.append(card)
    return sorted(cards, key=lambda card: tuple(card.center))


def _is_faint(card: CardRead) -> bool:
    """A lone index that is neither plainly there nor plainly one card is nearly always print or pattern."""
    return card.face == "up" and len(card.marks) == 1 and card.presence < _PLAINLY and card.confidence < _LONE


def _rules_out(surer: CardRead, card: CardRead) -> bool:
    """Two cards cannot each lie on the other, so then the lone index is a pip or a scrap of picture."""
    if len(card.marks) > 1 or (len(surer.marks) < 2 and not card.doubtful):
        return False
    # In a fan the outlines differ by less than they can be told.
    if card.presence > 0.9 and any(side_by_side(card.marks[0], mark) for mark in surer.marks):
        return False
    return surer.covers(card.marks[0].place) and any(card.covers(mark.place) for mark in surer.marks)


def _card(marks: list[Mark]) -> CardRead:
    # Corners share their light, focus and typeface, so several count for less than their sum.
    weight = len(marks) ** -0.35
    axis = sum(mark.axis * np.sign(mark.axis @ marks[0].axis) for mark in marks)
    return CardRead(
        face=_FACES[marks[0].kind],
        center=np.mean([mark.center for mark in marks], axis=0),
        axis=axis / np.linalg.norm(axis),
        width=float(np.mean([mark.width for mark in marks])),
        presence=1 - float(np.prod([1 - mark.presence for mark in marks])),
        ranks=np.exp(log_softmax(np.sum([mark.ranks for mark in marks], axis=0) * weight)),
        suits=np.exp(log_softmax(np.sum([mark.suits for mark in marks], axis=0) * weight)),
        marks=tuple(marks),
    )
