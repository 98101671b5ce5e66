"""What each box wins or loses, in exact arithmetic."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction

from table_state.cards import UNKNOWN, Card
from table_state.judging.dealer_play import NATURAL
from table_state.judging.play import Play
from table_state.moves import Money
from table_state.public import BoxView, HandView, Outcome
from table_state.rules import Match, Rules, odds
from table_state.table import Box, Hand, Table, partner
from table_state.totals import count, possible_totals

HALF = Fraction(1, 2)
_MATCHES: dict[tuple[int, ...], Match] = {
    (1, 1, 2): "pair",
    (1, 3): "three_of_a_kind",
    (2, 2): "two_pairs",
    (4,): "four_of_a_kind",
}


def super_match(cards: Sequence[Card]) -> Match | None:
    """The best match by rank among four cards."""
    return _MATCHES.get(tuple(sorted(Counter(card.rank for card in cards).values())))


def settle(play: Play, dealer_results: Collection[int], rules: Rules) -> tuple[BoxView, ...]:
    """Each box with its outcomes and net. One that depends on an unknown card is left as None."""
    boxes = sorted(play.table.boxes.items())
    return tuple(_settle_box(number, box, play, dealer_results, rules) for number, box in boxes)


def _settle_box(number: int, box: Box, play: Play, dealer_results: Collection[int], rules: Rules) -> BoxView:
    outcomes: list[set[Outcome | None]] = []
    nets = set()
    for dealer in dealer_results:
        possible = [_outcomes(hand, dealer, play, rules) for hand in box.hands]
        outcomes = [a | b for a, b in zip(outcomes, possible, strict=True)] if outcomes else possible
        nets.add(_hands_net(box, possible, dealer, rules))
    net = nets.pop() if len(nets) == 1 else None
    if net is not None and (box.match or box.fee):
        match = _match_net(number, play.table, rules) if box.match else 0
        fee = _fee(box.stake, rules.magic_fee_percent) if box.fee else 0
        net = None if match is None else net + match - fee
    hands = map(_settled_hand, box.hands, outcomes)
    return BoxView(number, tuple(hands), None if net is None else _rounded(net, rules))


def _settled_hand(hand: Hand, outcomes: set[Outcome | None]) -> HandView:
    return HandView.of(hand, outcomes.pop() if len(outcomes) == 1 else None)


def _outcomes(hand: Hand, dealer: int, play: Play, rules: Rules) -> set[Outcome | None]:
    if hand in play.spoiled or (len(hand.cards) < 2 and not (hand.split and dealer == NATURAL)):
        return {None}
    if hand.even_money:
        return {"even_money"}
    if hand.surrendered:
        return {"lose" if dealer == NATURAL and rules.surrender != "early" else "surrender"}
    if UNKNOWN not in hand.cards and dealer != NATURAL:
        return {_outcome(count(hand.cards)[0], hand.original, dealer, rules)}
    drew = dealer == NATURAL and hand in play.super_draws and len(hand.cards) == 2
    return {
        "super_blackjack" if drew and total == 21 else _outcome(total, hand.original, dealer, rules)
        for total in possible_totals(hand.cards)
    }


def _outcome(total: int, original: bool, dealer: int, rules: Rules) -> Outcome:
    if total > 21:
        return "bust"
    if total == 21 and original:
        return "push" if dealer == NATURAL else "blackjack"
    if dealer == NATURAL:
        return "lose"
    if dealer == total or (dealer == 22 and rules.dealer_22 == "push"):
        return "push"
    return "win" if dealer > 21 or total > dealer else "lose"


def _pays(outcome: Outcome, rules: Rules) -> Money:
    match outcome:
        case "win" | "even_money":
            return 1
        case "lose" | "bust":
            return -1
        case "push":
            return 0
        case "surrender":
            return -HALF
        case "blackjack":
            return odds(rules.natural_pays)
        case "super_blackjack":
            return odds(rules.super_blackjack_pays)


def _hands_net(box: Box, outcomes: list[set[Outcome | None]], dealer: int, rules: Rules) -> Money | None:
    """The hands and their insurance, against one result of the dealer's."""
    net: Money = 0
    for hand, possible in zip(box.hands, outcomes, strict=True):
        rate, *others = [outcome and _pays(outcome, rules) for outcome in possible]
        if rate is None or others.count(rate) < len(others):
            return None
        net += rate * (box.stake + (hand.doubled_for or box.stake) if hand.doubled else box.stake)
    if dealer == NATURAL and rules.dealer_natural_takes == "original-wager":
        net = max(net, -box.stake)
    for amount in box.insurance:
        net += (amount or box.stake * HALF) * (odds(rules.insurance_pays) if dealer == NATURAL else -1)
    return net


def _fee(stake: Money, percent: Decimal) -> Money:
    numerator, denominator = percent.as_integer_ratio()
    return Fraction(stake * numerator, 100 * denominator)


def _match_net(number: int, table: Table, rules: Rules) -> Money | None:
    pair = [table.boxes[n] for n in (number, partner(number)) if n in table.boxes]
    cards = [table.faces[dealt] for box in pair for dealt in box.first_cards]
    if len(cards) < 4 or UNKNOWN in cards or not rules.super_match:
        return None
    match, stake = super_match(cards), table.boxes[number].match
    return stake * odds(rules.super_match[match]) if match and match in rules.super_match else -stake


def _rounded(net: Money, rules: Rules) -> Money:
    """To a whole number of chips. Down is in the house's favour and up in the player's."""
    if rules.smallest_chip is None:
        return net
    chip = Fraction(rules.smallest_chip)
    if rules.rounding == "up":
        return chip * math.ceil(net / chip)
    return chip * math.floor(net / chip + (HALF if rules.rounding == "nearest" else 0))
