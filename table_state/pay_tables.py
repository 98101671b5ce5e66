"""Bets and bonuses that pay by a table of odds: which of a table's tiers some cards make."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from table_state.cards import DECK, RANKS, UNKNOWN, Card
from table_state.totals import count

PayTable = Mapping[str, str]  # odds, by tier
Match = Literal["pair", "three_of_a_kind", "two_pairs", "four_of_a_kind"]
Bonus = Literal[
    "five_cards", "six_cards", "seven_cards",
    "mixed_678", "suited_678", "spades_678", "mixed_777", "suited_777", "spades_777",
]  # fmt: skip

_MATCHES: dict[tuple[int, ...], Match] = {
    (1, 1, 2): "pair",
    (1, 3): "three_of_a_kind",
    (2, 2): "two_pairs",
    (4,): "four_of_a_kind",
}
_STRAIGHTS = {frozenset((RANKS + "A")[low : low + 3]) for low in range(12)}
_CARDS = {3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight"}
_QUEEN_OF_HEARTS = Card("Q", "H")


@cache
def odds(text: str) -> Fraction:
    """What `3:2` pays on a stake of one."""
    won, staked = text.split(":")
    return Fraction(int(won), int(staked))


class Prize(NamedTuple):
    """What a stake of one wins, and on which tiers. Only Match the Dealer can make two."""

    pays: Fraction
    tiers: tuple[str, ...] = ()


LOST = Prize(Fraction(-1))


def best(table: PayTable, **tiers: object) -> Prize:
    """The best paid of the tiers that hold; of equals, the first. A table may leave any tier out."""
    prizes = [Prize(odds(table[tier]), (tier,)) for tier, holds in tiers.items() if holds and tier in table]
    return max(prizes, key=lambda prize: prize.pays, default=LOST)


def fillings(cards: Sequence[Card], suits: str) -> Iterator[tuple[Card, ...]]:
    """All that these cards might be, with each unknown suit one of `suits`."""
    return product(
        *(
            DECK if card == UNKNOWN else [Card(card.rank, s) for s in suits] if card.suit == "?" else [card]
            for card in cards
        )
    )


def super_match(cards: Sequence[Card]) -> Match | None:
    """The best match by rank among four cards."""
    return _MATCHES.get(tuple(sorted(Counter(card.rank for card in cards).values())))


def bonus(table: PayTable, cards: Sequence[Card]) -> Prize:
    """For a hand that totals 21."""
    ranks, suits = "".join(sorted(card.rank for card in cards)), {card.suit for card in cards}
    if len(cards) > 3:
        return best(table, **_at_least(len(cards)))
    kinds = {"spades": suits == {"S"}, "suited": len(suits) == 1, "mixed": True}
    return best(table, **{f"{kind}_{ranks}": holds for kind, holds in kinds.items()})


def _at_least(cards: int) -> dict[str, bool]:
    return {f"{word}_cards": cards >= number for number, word in reversed(_CARDS.items())}


def _poker(table: PayTable, cards: Sequence[Card]) -> Prize:
    ranks = frozenset(card.rank for card in cards)
    flush, straight = len({card.suit for card in cards}) == 1, ranks in _STRAIGHTS
    return best(
        table,
        suited_three_of_a_kind=flush and len(ranks) == 1,
        straight_flush=flush and straight,
        three_of_a_kind=len(ranks) == 1,
        straight=straight,
        flush=flush,
    )


def _pairs(table: PayTable, cards: Sequence[Card]) -> Prize:
    one, other = cards
    if one.rank != other.rank:
        return LOST
    return best(
        table, same_suit=one == other, same_colour=(one.suit in "HD") == (other.suit in "HD"), mixed=1
    )


def _ladies(table: PayTable, cards: Sequence[Card]) -> Prize:
    one, other, *dealer = cards
    if count([one, other])[0] != 20:
        return LOST
    queens = one == other == _QUEEN_OF_HEARTS
    return best(
        table,
        queens_of_hearts_and_blackjack=queens and count(dealer)[0] == 21,
        queens_of_hearts=queens,
        matched=one == other,
        suited=one.suit == other.suit,
        any=True,
    )


def _matches(table: PayTable, cards: Sequence[Card]) -> Prize:
    *own, up = cards
    prizes = [best(table, suited=card == up, unsuited=card.rank == up.rank) for card in own]
    won = [prize for prize in prizes if prize != LOST]
    return Prize(sum((p.pays for p in won), Fraction()), tuple(p.tiers[0] for p in won)) if won else LOST


def _bust(table: PayTable, cards: Sequence[Card]) -> Prize:
    return best(table, **_at_least(len(cards))) if count(cards)[0] > 21 else LOST


class SideBet(NamedTuple):
    title: str
    prize: Callable[[PayTable, Sequence[Card]], Prize]  # given the cards that it is on, in this order:
    own_cards: int  # this many of the box's first two,
    dealer_cards: int | None  # then this many of the dealer's, or the dealer's whole hand
    common: PayTable
    other_tiers: tuple[str, ...] = ()

    @property
    def tiers(self) -> tuple[str, ...]:
        return (*self.other_tiers, *self.common)


BUSTER = "buster"
SIDE_BETS = {
    "21+3": SideBet(
        "21+3",
        _poker,
        own_cards=2,
        dealer_cards=1,
        common=dict.fromkeys(("straight_flush", "three_of_a_kind", "straight", "flush"), "9:1"),
        other_tiers=("suited_three_of_a_kind",),
    ),
    "perfect-pairs": SideBet(
        "Perfect Pairs",
        _pairs,
        own_cards=2,
        dealer_cards=0,
        common={"same_suit": "25:1", "same_colour": "12:1", "mixed": "6:1"},
    ),
    "lucky-ladies": SideBet(
        "Lucky Ladies",
        _ladies,
        own_cards=2,
        dealer_cards=2,
        common={
            "queens_of_hearts_and_blackjack": "1000:1",
            "queens_of_hearts": "125:1",
            "matched": "19:1",
            "suited": "9:1",
            "any": "4:1",
        },
    ),
    "match-the-dealer": SideBet(
        "Match the Dealer",
        _matches,
        own_cards=2,
        dealer_cards=1,
        common={"suited": "11:1", "unsuited": "4:1"},
    ),
    BUSTER: SideBet(
        "Buster",
        _bust,
        own_cards=0,
        dealer_cards=None,
        common={
            "eight_cards": "250:1",
            "seven_cards": "50:1",
            "six_cards": "12:1",
            "five_cards": "4:1",
            "four_cards": "2:1",
            "three_cards": "2:1",
        },
    ),
}


def side_bet_name(text: str) -> str:
    """`Perfect Pairs` and `perfect_pairs` as `perfect-pairs`."""
    return "-".join(text.lower().replace("_", " ").replace("+", " + ").split()).replace("-+-", "+")
