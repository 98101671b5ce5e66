"""What each box wins or loses, in exact arithmetic."""

import math
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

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


def settle(play: Play, dealer: Dealer, rules: Rules, suits: str = SUITS) -> tuple[BoxView, ...]:
    """Each box with its outcomes and net. One that depends on an unknown card is left as None.

    `suits` are those that a card of unknown suit might have.
    """
    boxes = sorted(play.table.boxes.items())
    return tuple([_settle_box(number, box, play, dealer, rules, suits) for number, box in boxes])


def _settle_box(number: int, box: Box, play: Play, dealer: Dealer, rules: Rules, suits: str) -> BoxView:
    possible: list[list[Result]] = [[] for _ in box.hands]
    nets = []
    for result in dealer.results:
        net: Money | None = 0
        for hand, found in zip(box.hands, possible, strict=True):
            drew = result == NATURAL and hand in play.super_draws and len(hand.cards) == 2
            first, *others = now = (
                (UNSETTLED,)
                if hand in play.spoiled
                else results(hand, box.stake, result, dealer.up, rules, suits, drew=drew)
            )
            found += now
            agreed = not others or all(other.net == first.net for other in others)
            net = net + first.net if agreed and net is not None and first.net is not None else None
        nets.append(None if net is None else _against(result, net, box, rules))
    net = nets[0] if nets.count(nets[0]) == len(nets) else None
    bets = side_bets(box, play.table, dealer, rules, suits) if rules.side_bets or box.side_stakes else ()
    if net is not None and (bets or box.match or box.fee):
        extras = _side_nets(number, box, bets, play, rules)
        net = None if None in extras else net + sum(extra or 0 for extra in extras)
    hands = tuple(map(_settled_hand, box.hands, possible))
    return BoxView(number, hands, None if net is None else rounded(net, rules), bets)


def _settled_hand(hand: Hand, possible: Collection[Result]) -> HandView:
    (outcome, _, bonus), *others = possible
    for other in others:
        outcome, bonus = (
            outcome if other.outcome == outcome else None,
            bonus if other.bonus == bonus else None,
        )
    return HandView.of(hand, outcome, bonus)


def _against(dealer: int, net: Money, box: Box, rules: Rules) -> Money:
    """The hands' net with the limit on what a blackjack takes, and with insurance."""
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
