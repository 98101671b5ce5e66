"""What a card may be, going by the reader's probabilities."""

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from table_state.cards import RANKS, SUITS, VALUES, Card
from table_state.observations import Seen

ALIKE = 0.02  # the `likeness` below which two reads are hardly ever of one card
_FLOOR = 1e-5  # no single look rules a rank or a suit out further than this
_SHARP = 0.98  # a look that is less sure than this is blurred
_BLURRED_WORTH = 0.8  # looks
_MOST_VALUES = 3  # the others are left to `Parameters.unforeseen`
_VALUES = [VALUES[rank] for rank in RANKS]


class Face(NamedTuple):
    """A probability for each rank and for each suit."""

    ranks: Sequence[float]
    suits: Sequence[float]
    card: Card  # the likeliest

    @classmethod
    def of(cls, ranks: Sequence[float], suits: Sequence[float]) -> "Face":
        """From weights that need not add up to one."""
        by_rank, by_suit = sum(ranks), sum(suits)
        card = Card(RANKS[ranks.index(max(ranks))], SUITS[suits.index(max(suits))])
        return cls([each / by_rank for each in ranks], [each / by_suit for each in suits], card)

    @classmethod
    def pooled(cls, looks: Sequence[Seen]) -> "Face":
        return cls.of(_pooled([look.ranks for look in looks]), _pooled([look.suits for look in looks]))

    @property
    def sureness(self) -> float:
        return max(self.ranks) * max(self.suits)

    def values(self, least: float) -> list[tuple["Face", float]]:
        """The face given each of its likeliest values, down to this chance, and the cost of that value."""
        chances = [*self.ranks[:9], sum(self.ranks[9:])]
        if max(chances) > 1 - least:
            return [(self, 0.0)]
        likeliest = sorted(enumerate(chances, 1), key=lambda pair: -pair[1])[:_MOST_VALUES]
        return [(self._given(value), -math.log(chance)) for value, chance in likeliest if chance > least]

    def likeness(self, other: "Face", misread: float) -> float:
        """How much likelier the two reads are if they are of one card than if they are of any two."""
        ranks, suits = sum(map(mul, self.ranks, other.ranks)), sum(map(mul, self.suits, other.suits))
        return 13 * (ranks + misread) * 4 * (suits + misread)

    def with_more(self, ranks: Sequence[float], suits: Sequence[float]) -> "Face":
        return Face.of(list(map(mul, self.ranks, ranks)), list(map(mul, self.suits, suits)))

    def joined(self, ranks: Sequence[float], suits: Sequence[float]) -> "Face":
        """With more evidence on the rank and suit. The value stays, since each value has its own account."""
        both = self.with_more(ranks, suits)
        return both if both.card.value == self.card.value else both._given(self.card.value)

    def _given(self, value: int) -> "Face":
        ranks = [chance if each == value else 0 for chance, each in zip(self.ranks, _VALUES, strict=True)]
        return Face.of(ranks, self.suits)


def _pooled(looks: list[tuple[float, ...]]) -> list[float]:
    """Looks at one card err alike. Many sharp ones count as two, and many blurred ones as less than one.

    A few sharp looks among many blurred ones are at a card that is hard to read, and count for less.
    """
    sharp = [look for look in looks if max(look) >= _SHARP]
    blurred = [look for look in looks if max(look) < _SHARP]
    if not sharp:
        return _weighed(blurred, _BLURRED_WORTH)
    odds = _weighed(sharp, 1 + (math.sqrt(min(len(sharp), 4)) - 1) * len(sharp) / len(looks))
    return list(map(mul, odds, _weighed(blurred, _BLURRED_WORTH / 2))) if blurred else odds


def _weighed(looks: list[tuple[float, ...]], worth: float) -> list[float]:
    power = worth / len(looks)
    return [
        math.prod([chance if chance > _FLOOR else _FLOOR for chance in column]) ** power
        for column in zip(*looks, strict=True)
    ]
