"""Finding out which card is which in a photo, without anybody drawing a box."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from table_state.cards import RANKS, SUITS, Card
from vision.images import Floats, Image, resize
from vision.reader import CardRead

_REACH = 1.7  # card widths kept around a card's middle
_WIDEST = 160  # pixels a card: more tells the reader nothing
_IN_ORDER = 7  # of a row's thirteen ranks, read where they belong, to trust the order for the rest


class _Placed(Protocol):
    @property
    def center(self) -> Floats: ...
    @property
    def width(self) -> float: ...


_Card = TypeVar("_Card", bound=_Placed)


class Lesson(NamedTuple):
    """A small picture with one named card in the middle."""

    card: Card
    image: Image
    width: float
    center: Floats
    indices: list[Floats]  # the keypoints of each

    @classmethod
    def of(cls, card: Card, image: Image, read: CardRead) -> "Lesson":
        corner = np.maximum(read.center - _REACH * read.width, 0).astype(int)
        (left, top), (right, bottom) = corner, (read.center + _REACH * read.width).astype(int)
        part, scale = image[top:bottom, left:right], min(1, _WIDEST / read.width)
        small = resize(part, part.shape[1] * scale, part.shape[0] * scale).copy()
        indices = [(mark.keypoints - corner + 0.5) * scale - 0.5 for mark in read.marks]
        return cls(card, small, read.width * scale, (read.center - corner) * scale, indices)


def from_list(image: Image, reads: Sequence[CardRead], cards: Sequence[Card]) -> Iterator[Lesson]:
    """For a photo known to hold these cards: pair them off, likeliest first."""
    reads, cards = [read for read in reads if read.face == "up"], [card for card in cards if "?" not in card]
    # With as many reads as cards, even an unlikely pairing is forced.
    least = 0 if len(reads) == len(cards) else 0.01
    while reads and cards:
        read, card = max(((read, card) for read in reads for card in cards), key=lambda pair: _chance(*pair))
        if _chance(read, card) < least:
            return
        yield Lesson.of(card, image, read)
        reads.remove(read)
        cards.remove(card)


def from_rows(image: Image, reads: Sequence[CardRead]) -> Iterator[Lesson]:
    """For suits laid out in rows or columns, each in order of rank."""
    faces = [read for read in reads if read.face == "up"]
    across, down = ([*_suits(faces, axis)] for axis in (0, 1))
    for card, read in max(across, down, key=len):
        yield Lesson.of(card, image, read)


def _chance(read: CardRead, card: Card) -> float:
    return read.presence * float(read.ranks[RANKS.index(card.rank)] * read.suits[SUITS.index(card.suit)])


def _suits(reads: list[CardRead], axis: int) -> Iterator[tuple[Card, CardRead]]:
    orders = [order[::way] for order in (RANKS, RANKS[1:] + RANKS[0]) for way in (1, -1)]
    for row in rows_of(reads, axis):
        if len(row) != len(RANKS):
            continue
        agreed = {
            order: sum(read.card.rank == rank for read, rank in zip(row, order, strict=True))
            for order in orders
        }
        order = max(orders, key=agreed.__getitem__)
        if agreed[order] >= _IN_ORDER:
            suit = SUITS[int(np.sum([read.suits for read in row], axis=0).argmax())]
            yield from ((Card(rank, suit), read) for rank, read in zip(order, row, strict=True))


def rows_of(reads: Sequence[_Card], axis: int) -> list[list[_Card]]:
    """Follow each row from card to card, so that it may slope or sag."""
    rows: list[list[_Card]] = []
    for read in sorted(reads, key=lambda read: read.center[axis]):
        offsets = [abs(row[-1].center[1 - axis] - read.center[1 - axis]) / read.width for row in rows]
        if min(offsets, default=1) < 0.5:
            rows[int(np.argmin(offsets))].append(read)
        else:
            rows.append([read])
    return rows
