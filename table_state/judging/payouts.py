"""Whether the dealer paid, took or left each hand's wagers rightly.

A settlement is an error only if it is wrong for every result that the cards allow.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction

from table_state.cards import SUITS
from table_state.findings import Finding, Side
from table_state.judging.dealer_play import NATURAL, Dealer
from table_state.judging.play import Play
from table_state.judging.results import Result, own_money, results
from table_state.judging.settlement import insurance_net, rounded
from table_state.moves import Money, write_money
from table_state.rules import Rules
from table_state.table import Box, Hand
from table_state.totals import spoken

_LAST_DIGIT = Fraction(1, 10**6)  # of an amount in the notation
_CODES = {"paid": "paid_in_error", "taken": "taken_in_error", "left": "left_unsettled"}
_FATES = {
    "bust": "was bust",
    "surrender": "had surrendered",
    "rescue": "had been rescued",
    "even_money": "had taken even money",
    "push": "pushed",
    "lose": "lost",
}


class Payouts:
    """`dealer.results` are all that the dealer may fairly have settled against."""

    def __init__(
        self, play: Play, dealer: Dealer, rules: Rules, *, camera: bool, uninsured: Collection[int] = ()
    ) -> None:
        self._play, self._dealer, self._rules = play, dealer, rules
        self._uninsured = uninsured
        # Cards show neither insurance nor even money, and either changes what a blackjack takes.
        self._unseen = camera and NATURAL in dealer.results and (dealer.up.value == 1 or not rules.hole_card)

    def findings(self) -> Iterator[Finding]:
        for number, box in sorted(self._play.table.boxes.items()):
            for hand in box.hands:
                is_plain = not self._unseen or (number in self._uninsured and not hand.natural)
                if hand.settled and is_plain and (finding := self._judge(number, box, hand)):
                    yield finding

    def _judge(self, number: int, box: Box, hand: Hand) -> Finding | None:
        possible = [
            (dealer, self._limited(result, dealer, box, hand))
            for dealer in self._dealer.results
            for result in self._results(box, hand, dealer)
        ]
        nets = [result.net for _, result in possible if result.net is not None]
        if len(nets) < len(possible) or any(self._fits(box, hand, *each) for each in possible):
            return None
        name = f"{self._play.table.name(number, hand)} ({spoken(hand.cards)})"
        won = sorted({rounded(net, self._rules) for net in nets if net > 0})
        if hand.settled == "paid" and won:
            paid = hand.payments[-1]
            return _out_by(self._wrong_amount(number, name, paid, won), paid, won, box)
        deed = {"paid": f"paid {name}", "taken": f"took the wager of {name}"}.get(hand.settled or "")
        message = f"Dealer {deed or f'left {name} unsettled'}, which {self._fate(hand, possible)}."
        code = _CODES[hand.settled or ""]
        finding = self._rules.finding(code, message, box=number, favoured=_favoured(hand, nets))
        return _out_by(finding, self._handed_over(box, hand), nets, box)

    def _handed_over(self, box: Box, hand: Hand) -> Money:
        """A payout of an unknown amount is taken to be even money."""
        if hand.settled == "paid":
            return hand.payments[-1] if hand.payments else hand.wager(box.stake)
        return -(own_money(hand, box.stake, self._rules) or 0) if hand.settled == "taken" else 0

    def _fate(self, hand: Hand, possible: list[tuple[int, Result]]) -> str:
        fates = {_FATES.get(result.outcome or "", "won") for _, result in possible}
        if hand.settled == "taken" and "lost" in fates:
            return "lost to a blackjack that takes only one stake from a box"
        is_compared = fates <= {"won", "lost", "pushed"} and self._dealer.finished
        return " or ".join(sorted(fates)) + (f" against {spoken(self._dealer.cards)}" if is_compared else "")

    def _results(self, box: Box, hand: Hand, dealer: int) -> Iterator[Result]:
        """A hand that got a card too many may be settled with that card or without it."""
        drew = dealer == NATURAL and hand in self._play.super_draws and len(hand.cards) == 2
        versions = [hand]
        if hand in self._play.spoiled:
            finished = replace(hand, cards=hand.cards[: self._play.finished_with.get(hand, 0)])
            versions = [finished, replace(hand, surrendered=False, even_money=False, rescued=False)]
        for version in versions:
            yield from results(version, box.stake, dealer, self._dealer.up, self._rules, SUITS, drew=drew)

    def _limited(self, result: Result, dealer: int, box: Box, hand: Hand) -> Result:
        """Where a blackjack takes one stake in all, the box's other hands lose nothing."""
        if dealer != NATURAL or self._rules.dealer_natural_takes != "original-wager":
            return result
        if len(box.hands) == 1 or not result.net or result.net > 0:
            return result
        # The stake is the one that the dealer took first. If none is known to be taken, it is the first.
        takes = min(box.hands, key=lambda each: (each.settled != "taken", each.settled is not None))
        return result if hand is takes else Result("lose", 0)

    def _fits(self, box: Box, hand: Hand, dealer: int, result: Result) -> bool:
        net = result.net or 0
        # Insurance that wins may be paid alone, or set off against the hand.
        insured = max(insurance_net(box, dealer, self._rules), 0)
        if hand.settled == "left":
            return net == 0 or net + insured == 0
        if hand.settled == "taken":
            return net < 0 or (net == 0 and own_money(hand, box.stake, self._rules) == 0)
        amounts: list[Money] = [net, insured, net + insured]
        owed = [Fraction(rounded(amount, self._rules)) for amount in amounts if amount > 0]
        if not hand.payments:
            return bool(owed)
        # A payout may be taken back and made again, and each stack of a double may be paid on its own.
        paid = [sum(hand.payments[-stacks:]) for stacks in range(1, len(hand.doubles) + 2)]
        return any(abs(given - due) < _LAST_DIGIT for given in paid for due in owed)

    def _wrong_amount(self, number: int, name: str, paid: Money, won: list[Money]) -> Finding:
        owed = " or ".join(write_money(round(Fraction(amount), 6)) for amount in won)
        favoured: Side | None = "player" if paid > won[-1] else "house" if paid < won[0] else None
        message = f"Dealer paid {write_money(paid)} to {name}, which won {owed}."
        return self._rules.finding("wrong_amount", message, box=number, favoured=favoured)


def _out_by(finding: Finding, given: Money, owed: list[Money], box: Box) -> Finding:
    return replace(finding, stakes=round(min(abs(float((given - net) / box.stake)) for net in owed), 4))


def _favoured(hand: Hand, nets: list[Money]) -> Side | None:
    if hand.settled == "paid" or max(nets) < 0:
        return "player"
    return "house" if min(nets) >= 0 else None
