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
    if hand.doubled or has_won(hand, rules):
        return None
    total, soft = count(cards)
    if hand.split_ace:
        if len(cards) == 2 and cards[1].value == 1 and rules.resplit_aces and hands < rules.hands_per_box:
            return "split"
        if not rules.hit_split_aces:
            return None
    if len(cards) == 2:
        pair = cards[0].value if cards[0].value == cards[1].value else None
        tempting = pair in (1, 8) or (pair in (2, 3, 6, 7, 9) and 2 <= up <= 7)
        tempting = tempting or (cards[0].rank == cards[1].rank == "T" and up in (5, 6))
        tempting = tempting or (rules.free_splits != "none" and pair not in (None, 5, 10))
        if tempting and hands < rules.hands_per_box and not hand.split_ace:
            return "split"
    if _may_double(hand, total, rules):
        free = len(cards) == 2 and total in rules.free_double_totals and not soft
        if free or (total in (9, 10, 11) and 2 <= up < total) or (soft and total < 19 and up in (5, 6)):
            return "double"
    stands_on = 18 if soft else 13 if 2 <= up <= 6 else 17
    return "deal" if total < stands_on else None


def _may_double(hand: Hand, total: int, rules: Rules) -> bool:
    return (
        (len(hand.cards) == 2 or rules.double_cards == "any")
        and total in (rules.double_totals or (total,))
        and (rules.double_after_split or not hand.split)
        and (rules.double_split_aces or not hand.split_ace)
    )


def has_won(hand: Hand, rules: Rules) -> bool:
    """With a 21 or a Charlie, in a game that pays it at once."""
    total, cards = count(hand.cards)[0], len(hand.cards)
    return (rules.twenty_one_wins and total == 21) or (total <= 21 and cards >= (rules.charlie or cards + 1))


def would_rescue(hand: Hand, up: int) -> bool:
    return hand.doubled and count(hand.cards)[0] < 17 and up in (1, 7, 8, 9, 10)


def would_surrender(cards: Sequence[Card], up: int) -> bool:
    return count(cards) in ((15, False), (16, False)) and up in (1, 9, 10)


def would_switch(one: Sequence[Card], other: Sequence[Card]) -> bool:
    switched = _worth([one[0], other[1]]) + _worth([other[0], one[1]])
    return switched > _worth(one) + _worth(other)


def _worth(cards: Sequence[Card]) -> int:
    total, soft = count(cards)
    return total - 16 if total > 17 else 2 if total in (10, 11) else 0 if soft or total < 12 else -1
