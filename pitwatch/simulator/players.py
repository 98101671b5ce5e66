"""What players ask for: something near basic strategy, with a taste for splitting."""

from collections.abc import Sequence

from table_state.cards import Card
from table_state.moves import Action
from table_state.rules import Rules
from table_state.table import Hand
from table_state.totals import count


def choose(hand: Hand, hands: int, up: int, rules: Rules) -> Action | None:
    """For one of a box's `hands`, against an up card of this value. None is to stand."""
    cards = hand.cards
    if len(cards) == 1:
        return "deal"
    if hand.doubled or hand.split_ace:
        return None
    total, soft = count(cards)
    if len(cards) == 2:
        pair = cards[0].value if cards[0].value == cards[1].value else None
        tempting = pair in (1, 8) or (pair in (2, 3, 6, 7, 9) and 2 <= up <= 7)
        tempting = tempting or (cards[0].rank == cards[1].rank == "T" and up in (5, 6))
        if tempting and hands < rules.hands_per_box:
            return "split"
        allowed = total in (rules.double_totals or (total,)) and (rules.double_after_split or not hand.split)
        if allowed and ((total in (9, 10, 11) and 2 <= up < total) or (soft and total < 19 and up in (5, 6))):
            return "double"
    stands_on = 18 if soft else 13 if 2 <= up <= 6 else 17
    return "deal" if total < stands_on else None


def would_surrender(cards: Sequence[Card], up: int) -> bool:
    return count(cards) in ((15, False), (16, False)) and up in (1, 9, 10)


def would_switch(one: Sequence[Card], other: Sequence[Card]) -> bool:
    switched = _worth([one[0], other[1]]) + _worth([other[0], one[1]])
    return switched > _worth(one) + _worth(other)


def _worth(cards: Sequence[Card]) -> int:
    total, soft = count(cards)
    return total - 16 if total > 17 else 2 if total in (10, 11) else 0 if soft or total < 12 else -1
