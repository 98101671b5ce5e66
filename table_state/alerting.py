"""Which of the tracker's alerts reach staff, and the notices that join them."""

from collections.abc import Iterable, Iterator

from table_state.events import Alert, Event, RoundEnded, Withdrawal
from table_state.findings import Finding
from table_state.pay_tables import SIDE_BETS, odds
from table_state.public import BoxView, public_moves
from table_state.referee import judge
from table_state.rules import Rules
from table_state.table import Table
from table_state.totals import spoken

_FIRST_NOTICE = 1_000_000  # beyond any number that the tracker gives an alert


class Alerting:
    """Drops the alerts that the house has turned off, and calls surveillance to what needs a look."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._silent: set[tuple[int, int | None]] = set()  # by round and number

    def sift(self, events: Iterable[Event]) -> list[Event]:
        return [sent for event in events for each in self._with_notices(event) for sent in self._sift(each)]

    def _with_notices(self, event: Event) -> Iterator[Event]:
        if isinstance(event, RoundEnded):
            prizes = _large_prizes(event, self._rules) if self._rules.side_bets else ()
            for number, notice in enumerate((*prizes, *event.notices), _FIRST_NOTICE):
                yield Alert(event.time, event.round, number, notice, False, None)
        yield event

    def _sift(self, event: Event) -> Iterator[Event]:
        match event:
            case Alert(time, number, own, finding, provisional, replaces):
                if (number, replaces) in self._silent:
                    replaces = None
                if finding.severity != "off":
                    yield Alert(time, number, own, finding, provisional, replaces)
                    return
                self._silent.add((number, own))
                if replaces is not None:
                    yield Withdrawal(time, number, replaces, "It proved to be a finding that is turned off.")
            case Withdrawal() if (event.round, event.replaces) in self._silent:
                pass
            case RoundEnded():
                self._silent = {alert for alert in self._silent if alert[0] > event.round}
                yield event
            case _:
                yield event


def _large_prizes(end: RoundEnded, rules: Rules) -> Iterator[Finding]:
    """From the moves, since a round that is in doubt for some other reason is published unsettled."""
    report, table = judge(end.moves, rules, camera=True), Table(public_moves(end.moves))
    for name in rules.side_bets or ():
        bet = SIDE_BETS[name]
        winners = [(box, pays) for box in report.boxes if (pays := _large_prize(box, name, rules))]
        for box, pays in winners if bet.own_cards else winners[:1]:  # the dealer's bust is the same for all
            own = [table.faces[dealt] for dealt in table.boxes[box.box].first_cards][: bet.own_cards]
            theirs = report.dealer[: bet.dealer_cards]
            holders = {f"Box {box.box}'s": own, "the dealer's": theirs}
            cards = " with ".join(f"{who} {spoken(held)}" for who, held in holders.items() if held)
            message = f"{cards[0].upper()}{cards[1:]} would win {bet.title} at {pays}, if it was staked."
            yield rules.finding("side_bet_prize", message, box=box.box if own else None)


def _large_prize(box: BoxView, name: str, rules: Rules) -> str | None:
    pays = next((bet.pays for bet in box.side_bets if bet.name == name), None)
    is_large = pays is not None and pays > odds(rules.call_surveillance_above)
    return f"{pays.numerator}:{pays.denominator}" if pays and is_large else None
