"""Dividing a table's rounds into shoes.

No sensor reports a shuffle. Staff may mark one, late or not at all. Where they did not, a shoe ends once more
cards have come than it holds, and the shuffle is put where the pauses and the cards make it likeliest.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from table_state.cards import UNKNOWN, Card
from table_state.moves import Move
from table_state.rules import Rules
from table_state.table import Table

SHUFFLE_TAKES = 15.0  # seconds at least, even to swap in cards from a machine
CLOSED_AFTER = 1200.0  # seconds without a round, after which the cards are shuffled again
LATE_BY = 2  # rounds by which staff's mark may trail the shuffle
LARGEST = 12 * 52
_PAUSE_WEIGHT = 3  # a pause twice as long is eight times as likely to have been the shuffle
_MISREAD = 0.05

Boundary = Literal["marked", "inferred", "unknown"]


@dataclass(frozen=True)
class Played:
    """A finished round as it was published, so with no card that stayed face down."""

    number: int
    began: float
    ended: float
    moves: Sequence[Move]
    rules: Rules | None  # None where its game is not known
    reads: int = 0  # how many cards the shoe reported, burns included
    shuffled: bool = False  # staff marked a shuffle since the round before
    cards: Sequence[Card] = field(init=False)  # all that reached the felt
    unread: int = field(init=False)  # how many of them were not read, an unturned hole card aside

    def __post_init__(self) -> None:
        table = Table(self.moves)
        cards = list(table.faces.values())
        object.__setattr__(self, "cards", cards)
        object.__setattr__(self, "unread", cards.count(UNKNOWN) - (table.dealer.cards[1:] == [UNKNOWN]))

    @property
    def dealt(self) -> int:
        return max(len(self.cards), self.reads)

    @property
    def boxes(self) -> set[int]:
        return {move.box for move in self.moves if move.box}


@dataclass(frozen=True)
class Shoe:
    rounds: Sequence[Played]
    start: Boundary
    end: Boundary | None  # None while it is being dealt

    @property
    def rules(self) -> Rules | None:
        return self.rounds[0].rules

    @property
    def dealt(self) -> int:
        return sum(played.dealt for played in self.rounds)

    @property
    def seen(self) -> Counter[Card]:
        return Counter(card for played in self.rounds for card in played.cards if card != UNKNOWN)

    @property
    def unread(self) -> int:
        return sum(played.unread for played in self.rounds)


def size(rules: Rules) -> int:
    return len(rules.deck) * rules.decks


def shoes(rounds: Iterable[Played], start: Boundary = "unknown", *, shuffled: bool = False) -> Iterator[Shoe]:
    """`start` is how the first is known to begin. `shuffled`: staff marked a shuffle after the last."""
    held: list[Played] = []
    for played in rounds:
        if not held:
            start = "marked" if played.shuffled else start
        elif boundary := _boundary(held[-1], played):
            cut = _marked_late([*held, played]) if boundary == "marked" else len(held)
            yield Shoe(held[:cut], start, boundary)
            held, start = held[cut:], boundary
        held.append(played)
        while len(held) > 1 and sum(each.dealt for each in held) > (
            size(played.rules) if played.rules else LARGEST
        ):
            cut, boundary = _unmarked(held)
            yield Shoe(held[:cut], start, boundary)
            held, start = held[cut:], boundary
    if held:
        yield Shoe(held, start, "marked" if shuffled else None)


def _boundary(last: Played, played: Played) -> Boundary | None:
    if played.shuffled:
        return "marked"
    return "inferred" if played.rules is not last.rules or played.began - last.ended > CLOSED_AFTER else None


def _pause(rounds: Sequence[Played], place: int) -> float:
    return rounds[place].began - rounds[place - 1].ended


def _marked_late(rounds: Sequence[Played]) -> int:
    """The latest pause near the mark that was long enough for a shuffle, else the mark itself."""
    mark = len(rounds) - 1
    near = range(mark, max(mark - LATE_BY - 1, 0), -1)
    return next((place for place in near if _pause(rounds, place) >= SHUFFLE_TAKES), mark)


def _unmarked(rounds: Sequence[Played]) -> tuple[int, Boundary]:
    """Where the shuffle most likely was, among rounds that are too many for one shoe."""
    rules, places = rounds[0].rules, range(len(rounds) - 1, 0, -1)
    if rules is None:
        return max(places, key=lambda place: _pause(rounds, place)), "unknown"
    if rules.dealt_from == "continuous-shuffler":
        return places[0], "unknown"

    def likelihood(place: int) -> float:
        pause = _PAUSE_WEIGHT * math.log(max(_pause(rounds, place), 1))
        return pause + _fit(rounds[:place], rules) + _fit(rounds[place:], rules)

    return max(places, key=likelihood), "inferred"


def _fit(rounds: Sequence[Played], rules: Rules) -> float:
    """The log of the chance that one shoe deals these cards. A copy too many may be a misread."""
    seen = Counter(card for played in rounds for card in played.cards if card.suit != "?")
    ways = sum(
        math.log(max(rules.decks - gone, _MISREAD)) for copies in seen.values() for gone in range(copies)
    )
    cards = size(rules)
    return ways - math.lgamma(cards + 1) + math.lgamma(max(cards - seen.total(), 0) + 1)
