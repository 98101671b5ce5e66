"""How a player's hand stands: whether it is live, and whether it may take a card."""

from collections.abc import Sequence

from table_state.cards import UNKNOWN, Card
from table_state.rules import Rules
from table_state.table import Hand
from table_state.totals import count, possible_totals


def won_at_once(cards: Sequence[Card], rules: Rules) -> bool:
    """Whether the cards are a 21 or a Charlie that this game pays without waiting for the dealer."""
    if not (rules.twenty_one_wins or rules.charlie) or UNKNOWN in cards:
        return False
    total = count(cards)[0]
    return (total == 21 and rules.twenty_one_wins) or (total <= 21 and _long_enough(cards, rules))


def _long_enough(cards: Sequence[Card], rules: Rules) -> bool:
    return rules.charlie is not None and len(cards) >= rules.charlie


def live(hand: Hand, rules: Rules) -> bool | None:
    """Whether the dealer's total can change the hand's result; None when the cards leave it open."""
    cards = hand.cards
    if hand.surrendered or hand.even_money or _long_enough(cards, rules):
        return False
    if len(cards) < 2:
        return None
    limit = 21 if rules.twenty_one_wins or hand.original else 22
    if UNKNOWN not in cards:
        return count(cards)[0] < limit
    answers = {total < limit for total in possible_totals(cards)}
    return answers.pop() if len(answers) == 1 else None


def finished(hand: Hand, rules: Rules) -> str | None:
    """Why the hand may take no card, going by what the dealer could see."""
    total, soft = count(hand.cards)
    if hand.surrendered:
        return "which had been rescued" if hand.rescued else "which had surrendered"
    if hand.even_money:
        return "which had taken even money"
    if hand.doubles:
        return "which had doubled"
    if total > 21:
        return "which was bust"
    if total == 21 and not soft:
        return "a hard 21"
    if total == 21 and hand.original:
        return "a blackjack"
    if won_at_once(hand.cards, rules):
        return "which had already won"
    if hand.split_ace and len(hand.cards) > 1 and not rules.hit_split_aces:
        return "a split ace that had its card"
    return None
