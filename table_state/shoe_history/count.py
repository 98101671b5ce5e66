"""The Hi-Lo count, as a player at the table could keep it."""

from collections.abc import Iterable
from functools import lru_cache
from statistics import fmean, pvariance
from typing import NamedTuple

from table_state.cards import UNKNOWN, Card
from table_state.rules import Rules
from table_state.shoe_history.shoes import Played, size

_FEWEST_LEFT = 13  # a shoe whose end was missed must not send the true count to infinity


def tag(card: Card) -> int:
    return 1 if 2 <= card.value <= 6 else -1 if card.value in (1, 10) else 0


class Count(NamedTuple):
    running: int = 0
    seen: int = 0

    def plus(self, cards: Iterable[Card]) -> "Count":
        shown = [card for card in cards if card != UNKNOWN]
        return Count(self.running + sum(map(tag, shown)), self.seen + len(shown))

    def after(self, played: Played, moves: int | None = None) -> "Count":
        """With what the round showed, or only its first `moves`."""
        return self.plus(
            move.card for move in played.moves[:moves] if move.action in ("deal", "double", "show")
        )

    def true(self, rules: Rules) -> float:
        """The running count for each 52 cards unseen. Decks without tens drift up, which is taken off."""
        cards, drift, _ = _tags(rules)
        return 52 * (self.running - drift * self.seen) / max(cards - self.seen, _FEWEST_LEFT)

    def variance(self, rules: Rules) -> float:
        """Of the true count this deep into a well shuffled shoe."""
        cards, _, spread = _tags(rules)
        return 52**2 * spread * self.seen / ((cards - 1) * max(cards - self.seen, _FEWEST_LEFT))


@lru_cache(maxsize=64)
def _tags(rules: Rules) -> tuple[int, float, float]:
    tags = [tag(card) for card in rules.deck]
    return size(rules), fmean(tags), pvariance(tags)


def has_count(rules: Rules | None) -> bool:
    return rules is not None and rules.dealt_from != "continuous-shuffler"
