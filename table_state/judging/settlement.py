"""What each box wins or loses, in exact arithmetic."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import TypeVar

from table_state.cards import SUITS
from table_state.judging.dealer_play import NATURAL, Dealer
from table_state.judging.play import Play
from table_state.judging.results import HALF, UNSETTLED, Result, results
from table_state.judging.side_bets import side_bets, super_match_net
from table_state.moves import Money
from table_state.pay_tables import odds
from table_state.public import BoxView, HandView, SideBetView
from table_state.rules import Rules
from table_state.table import Box, Hand

_T = TypeVar("_T")


def settle(play: Play, dealer: Dealer, rules: Rules, suits: str = SUITS) -> tuple[BoxView, ...]:
    """Each box with its outcomes and net. One that depends on an unknown card is left as None.

    `suits` are those that a card of unknown suit might have.
    """
    boxes = sorted(play.table.boxes.items())
    return tuple([_settle_box(number, box, play, dealer, rules, suits) for number, box in boxes])


def _settle_box(number: int, box: Box, play: Play, dealer: Dealer, rules: Rules, suits: str) -> BoxView:
    agreed, net = None, None
    for result in dealer.results:
        hands = [_hand_result(hand, box, result, play, dealer, rules, suits) for hand in box.hands]
        total = _box_net(hands, result, box, rules)
        agreed, net = (
            (hands, total) if agreed is None else (list(map(_common, agreed, hands)), _same(net, total))
        )
    bets = side_bets(box, play.table, dealer, rules, suits) if rules.side_bets or box.side_stakes else ()
    if net is not None and (bets or box.match or box.fee):
        extras = _side_nets(number, box, bets, play, rules)
        net = None if None in extras else net + sum(extra or 0 for extra in extras)
    if net is not None and rules.smallest_chip:
        net = rounded(net, rules)
    return BoxView(number, tuple(map(_view, box.hands, agreed or ())), net, bets)


def _hand_result(
    hand: Hand, box: Box, result: int, play: Play, dealer: Dealer, rules: Rules, suits: str
) -> Result:
    if hand in play.spoiled:
        return UNSETTLED
    drew = result == NATURAL and hand in play.super_draws and len(hand.cards) == 2
    return reduce(_common, results(hand, box.stake, result, dealer.up, rules, suits, drew=drew))


def _common(one: Result, other: Result) -> Result:
    """What holds whichever of the two is the hand's result."""
    return Result(_same(one.outcome, other.outcome), _same(one.net, other.net), _same(one.bonus, other.bonus))


def _same(one: _T | None, other: _T | None) -> _T | None:
    return one if one == other else None


def _view(hand: Hand, result: Result) -> HandView:
    return HandView(
        tuple(hand.cards), bool(hand.doubles), hand.surrendered, result.outcome, result.bonus, hand.settled
    )


def _box_net(hands: list[Result], dealer: int, box: Box, rules: Rules) -> Money | None:
    """The hands and their insurance, against one result of the dealer's."""
    net: Money = 0
    for hand in hands:
        if hand.net is None:
            return None
        net = net + hand.net if net else hand.net  # adding fractions is slow
    if dealer == NATURAL and rules.dealer_natural_takes == "original-wager":
        net = max(net, -box.stake)
    return net + insurance_net(box, dealer, rules) if box.insurance else net


def insurance_net(box: Box, dealer: int, rules: Rules) -> Money:
    staked = sum(amount or box.stake * HALF for amount in box.insurance)
    return staked * (odds(rules.insurance_pays) if dealer == NATURAL else -1)


def _side_nets(
    number: int, box: Box, bets: tuple[SideBetView, ...], play: Play, rules: Rules
) -> list[Money | None]:
    nets: list[Money | None] = [bet.pays and bet.stake * bet.pays for bet in bets if bet.stake]
    if box.match:
        nets.append(super_match_net(number, play.table, rules))
    if box.fee:
        nets.append(-_fee(box.stake, rules.magic_fee_percent))
    return nets


def _fee(stake: Money, percent: Decimal) -> Money:
    numerator, denominator = percent.as_integer_ratio()
    return Fraction(stake * numerator, 100 * denominator)


def rounded(net: Money, rules: Rules) -> Money:
    """To a whole number of chips. Down is in the house's favour and up in the player's."""
    if rules.smallest_chip is None:
        return net
    chip = Fraction(rules.smallest_chip)
    if rules.rounding == "up":
        return chip * math.ceil(net / chip)
    return chip * math.floor(net / chip + (HALF if rules.rounding == "nearest" else 0))
