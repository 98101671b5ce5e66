"""What one hand wins or loses against one result of the dealer's, in exact arithmetic."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple, cast

from table_state.cards import UNKNOWN, Card
from table_state.judging.dealer_play import NATURAL
from table_state.moves import Money
from table_state.pay_tables import LOST, PayTable, bonus, fillings, odds
from table_state.public import Outcome
from table_state.rules import Rules
from table_state.table import Hand
from table_state.totals import count, possible_totals

HALF = Fraction(1, 2)


class Result(NamedTuple):
    outcome: Outcome | None
    net: Money | None
    bonus: str | None = None


UNSETTLED = Result(None, None)


def results(
    hand: Hand, stake: Money, dealer: int, up: Card, rules: Rules, suits: str, *, drew: bool = False
) -> Collection[Result]:
    """Every result that the hand's cards allow. `drew`: it drew against the blackjack, as Magic permits."""
    cards = hand.cards
    if len(cards) < 2 and not (hand.split and dealer == NATURAL):
        return (UNSETTLED,)
    if hand.even_money:
        return (Result("even_money", hand.wager(stake)),)
    if hand.rescued:
        return (Result("rescue", 0 if _free_split(hand, rules) else -stake),)
    if hand.surrendered:
        saves = dealer != NATURAL or rules.surrender == "early"
        return (
            Result("surrender", -HALF * hand.wager(stake)) if saves else _lost("lose", hand, stake, rules),
        )
    found: list[Result] = []
    for total in possible_totals(cards) if UNKNOWN in cards else count(cards)[:1]:
        outcome = "super_blackjack" if drew and total == 21 else _outcome(total, hand, dealer, rules)
        if total == 21 and len(cards) > 2 and _earns_bonuses(hand, rules):
            found += _with_bonus(outcome, hand, stake, up, rules, suits)
        else:
            found.append(_result(outcome, hand, stake, rules))
    return found


def _outcome(total: int, hand: Hand, dealer: int, rules: Rules) -> Outcome:
    if total > 21:
        return "bust"
    if total == 21 and hand.original:
        return "blackjack" if dealer != NATURAL or rules.natural_always_wins else _tie(rules)
    if total == 21 and rules.twenty_one_wins:
        return "win"
    if rules.charlie and len(hand.cards) >= rules.charlie:
        return "charlie"
    if dealer == NATURAL:
        return "lose"
    if dealer > 21:
        return "push" if dealer == 22 and rules.dealer_22 == "push" else "win"
    return "win" if total > dealer else "lose" if total < dealer else _tie(rules)


def _tie(rules: Rules) -> Outcome:
    return "push" if rules.ties == "push" else "lose"


def _result(outcome: Outcome, hand: Hand, stake: Money, rules: Rules) -> Result:
    match outcome:
        case "lose" | "bust":
            return _lost(outcome, hand, stake, rules)
        case "push":
            return Result(outcome, 0)
        case "blackjack":
            return Result(outcome, stake * odds(rules.natural_pays))
        case "super_blackjack":
            return Result(outcome, hand.wager(stake) * odds(rules.super_blackjack_pays))
    return Result(outcome, hand.wager(stake) if hand.doubles else stake)


def _lost(outcome: Outcome, hand: Hand, stake: Money, rules: Rules) -> Result:
    own = own_money(hand, stake, rules)
    return Result(outcome, None if own is None else -own)


def own_money(hand: Hand, stake: Money, rules: Rules) -> Money | None:
    """The hand's wagers less the free ones, which lose nothing."""
    if not (hand.split or hand.doubles):
        return stake
    if UNKNOWN in hand.cards[:2] and (rules.free_double_totals or rules.free_splits != "none"):
        return None
    free = stake if _free_split(hand, rules) else 0
    if hand.doubles and hand.doubles[0].cards == 2:
        total, soft = count(hand.cards[:2])
        free += (hand.doubles[0].amount or stake) if total in rules.free_double_totals and not soft else 0
    return hand.wager(stake) - free


def _free_split(hand: Hand, rules: Rules) -> bool:
    if rules.free_splits == "none" or not hand.split_off:
        return False
    return rules.free_splits == "any" or not hand.cards or hand.cards[0].value != 10


def _earns_bonuses(hand: Hand, rules: Rules) -> bool:
    if not (rules.bonuses or rules.suited_sevens_prize):
        return False
    return not hand.doubled and (rules.bonus_after_split or not hand.split)


def _with_bonus(
    outcome: Outcome, hand: Hand, stake: Money, up: Card, rules: Rules, suits: str
) -> set[Result]:
    plain = _result(outcome, hand, stake, rules)
    if outcome not in ("win", "charlie"):
        return {plain}
    cards = hand.cards
    if len(cards) == 3 and cards.count(UNKNOWN) > 1:
        return {Result(outcome, None)}
    found = set()
    # Only in a hand of three does it matter which the cards are.
    for filled in [c for c in fillings(cards, suits) if count(c)[0] == 21] if len(cards) == 3 else [cards]:
        prize = bonus(cast(PayTable, rules.bonuses), filled)
        net: Money | None = stake if prize == LOST else stake * prize.pays
        if net and rules.suited_sevens_prize and not hand.split and _suited_sevens(filled):
            net = None if up == UNKNOWN else net + Fraction(rules.suited_sevens_prize) * (up.rank == "7")
        found.add(Result(outcome, net, *prize.tiers))
    return found


def _suited_sevens(cards: Sequence[Card]) -> bool:
    return len(set(cards)) == 1 and cards[0].rank == "7"
