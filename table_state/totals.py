"""What cards add up to."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache

from table_state.cards import UNKNOWN, VALUES, Card


def count(cards: Iterable[Card]) -> tuple[int, bool]:
    """The best total of the cards that are known, and whether it is soft."""
    hard, ace = 0, False
    for rank, _ in cards:
        hard += VALUES[rank]
        if rank == "A":
            ace = True
    return (hard + 10, True) if ace and hard < 12 else (hard, False)


def possible_totals(cards: Sequence[Card]) -> Collection[int]:
    """Every total that the cards could have, whatever the unknown ones are. Any bust is 22."""
    if UNKNOWN not in cards:
        return (min(count(cards)[0], 22),)
    known, ace = sum(card.value for card in cards), any(card.rank == "A" for card in cards)
    return _totals(min(known, 22), ace, min(cards.count(UNKNOWN), 22))


@cache
def _totals(known: int, has_ace: bool, unknown: int) -> frozenset[int]:
    hands = {(known, has_ace)}
    for _ in range(unknown):
        hands = {(min(hard + value, 22), ace or value == 1) for hard, ace in hands for value in range(1, 11)}
    return frozenset(hard + 10 if ace and hard < 12 else hard for hard, ace in hands)


def spoken(cards: Iterable[Card]) -> str:
    """`6♦ A♠`."""
    return " ".join("??" if card == UNKNOWN else card.pretty for card in cards)
