"""One round as it goes on: what to announce, which alerts stand, and when it is over."""

from collections.abc import Callable

from table_state.events import CardPlayed, Event
from table_state.findings import Finding
from table_state.judging.dealer_play import must_draw
from table_state.moves import DEALER
from table_state.tracking.alerts import Alerts
from table_state.tracking.evidence import Evidence
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.rivals import interpretations
from table_state.tracking.search import NARROW, Account, bare_felt, extended, in_order
from table_state.tracking.shoe import IN_FLIGHT
from table_state.tracking.spots import NEVER
from table_state.tracking.sweep import sweep
from table_state.tracking.verdict import weigh
from table_state.tracking.vetoes import BY_ABSENCE, STOPPED_SHORT

# Seconds.
PAUSE = 3.0  # on a hand that must draw, before the warning
_MAY_TURN_UP = 2.0  # for a card that seems to be missing
_THINK_AGAIN = (0.1, 0.5, 1.2, 3.0)  # between tries at an error that is likely but not proved


class Following:
    """A narrow search keeps up with the cards. Nothing is claimed without a fresh, wider one."""

    def __init__(self, evidence: Callable[[float, bool], Evidence]) -> None:
        self.interpretation: Interpretation | None = None
        self.proved: list[Finding] = []
        self.warnings: list[Finding] = []
        self.swept = self.over_at = NEVER  # when the cards were taken up, and when that will have been proved
        self._evidence = evidence
        self._trail: list[tuple[object, list[Account]]] = []  # each spot as it was taken, and what came of it
        self._announced: set[tuple[bool, int | None]] = set()
        self._suspected: tuple[Finding, ...] = ()
        self._suspected_at, self._tries, self._next_try = NEVER, 0, NEVER
        self._next_pause_check = -NEVER
        self._judged = 0  # the key of the account that `_suspected` is of
        self._must_draw = False

    @property
    def is_worth_weighing(self) -> bool:
        return self._next_try < NEVER or self._must_draw or self._next_pause_check > -NEVER

    def follow(self, time: float) -> Interpretation:
        evidence = self._evidence(time, False)
        account = self._narrow_search(evidence)
        round_ = self.interpretation = Interpretation(account, evidence)
        if account.key != self._judged:
            self._judged = account.key
            self._suspect(self._findings(round_), time)
            dealer = [card.card for card in round_.dealer.cards]
            self._must_draw = round_.dealers_turn < NEVER and must_draw(dealer, evidence.rules)
        self.notice_departures()
        return round_

    def notice_departures(self) -> None:
        if self.interpretation:
            self.swept, wait = sweep(self.interpretation, is_short=self._must_draw)
            self.over_at = self.swept + wait

    def announce(self, round_: Interpretation, number: int) -> list[Event]:
        """The cards that are new. They go by the camera alone, so the shoe can give nothing away."""
        events: list[Event] = []
        for step in round_.steps:
            is_hole = step.box == DEALER and step.action == "down"
            key = step.is_face_down, None if is_hole else step.id
            if step.laid and step.action != "discard" and key not in self._announced:
                self._announced.add(key)
                events.append(CardPlayed(step.seen, number, step.move(round_.card(step.laid))))
        return sorted(events, key=lambda event: event.time)

    def weigh(self, time: float) -> None:
        """Bring `proved` and `warnings` up to date, if that is due."""
        if time < self._next_try:
            return
        if self.interpretation and _is_in_the_air(self.interpretation, time):
            return
        weighing = weigh(self._evidence(time, False), [*self.proved, *self.warnings])
        findings = weighing.findings()
        self.proved = [finding for finding in findings if finding.code not in BY_ABSENCE]
        # A card that seems to be missing may yet turn up. It is given a moment, and then only a warning.
        is_due = time >= self._suspected_at + _MAY_TURN_UP
        self.warnings = [
            each for each in findings if each.code in BY_ABSENCE and (is_due or each in self.warnings)
        ]
        is_open = any(
            finding not in (*self.proved, *self.warnings) for finding in weighing.best.report.findings
        )
        self._next_try = (
            time + _THINK_AGAIN[self._tries] if is_open and self._tries < len(_THINK_AGAIN) else NEVER
        )
        self._tries += 1
        if self._trail and len(self._trail) == len(in_order(weighing.best.evidence)):
            self._trail[-1][1][:] = [weighing.best.account]  # it knows better than the narrow search

    def _narrow_search(self, evidence: Evidence) -> Account:
        """It goes back only as far as the first spot that has changed."""
        accounts = bare_felt(evidence)
        for place, spot in enumerate(spots := in_order(evidence)):
            state = spot, spot.passing, spot.looks > 1, spot.side == "up" and spot.face.card
            if place >= len(self._trail) or self._trail[place][0] != state:
                self._trail[place:] = [(state, extended(accounts, spot, evidence, NARROW))]
            accounts = self._trail[place][1]
        del self._trail[len(spots) :]
        return accounts[0]

    def _findings(self, round_: Interpretation) -> tuple[Finding, ...]:
        is_first_deal = len(round_.dealer.cards) < 2 and all(len(hand.steps) < 3 for hand in round_.players)
        if is_first_deal and not (round_.account.slips or round_.evidence.rules.removed_ranks):
            return ()  # with every card in its turn, there is nothing yet for the referee to find
        others = interpretations(round_, None)
        return (min(others, key=lambda each: each.cost) if len(others) > 1 else others[0]).report.findings

    def _suspect(self, findings: tuple[Finding, ...], time: float) -> None:
        if findings != self._suspected:
            self._suspected, self._suspected_at, self._tries = findings, time, 0
            is_urgent = self.proved or self.warnings or any(each.code not in BY_ABSENCE for each in findings)
            self._next_try = time if is_urgent else time + _MAY_TURN_UP if findings else NEVER

    def pause_warning(self, time: float, alerts: Alerts) -> Finding | None:
        """The finding that a sweep now would bring, once the dealer has paused."""
        round_ = self.interpretation
        if not round_ or not (self._must_draw or alerts.pause_warning):
            return None
        waited = (hand for hand in round_.players if round_.is_live(hand))
        is_sweeping = any(round_.dealers_turn < hand.gone < time for hand in waited)
        # An arm over the row is no reason to take a warning back, and nor is a pile that stops there.
        warned = alerts.pause_warning
        if warned and (is_sweeping or any(warned.card == round_.card(it) for it in round_.dealer.cards[-1:])):
            return warned
        paused = time - round_.dealer.last_dealt
        if not self._must_draw:
            return None
        if time < self._next_pause_check or (paused < PAUSE and not is_sweeping):
            return None
        evidence = self._evidence(time, True)
        if not is_sweeping and _may_be_drawing(round_, evidence):
            return None
        self._next_pause_check = time + max(PAUSE, paused) / 3
        if not is_sweeping and any(
            spot.side == "up" and spot.seen > time - PAUSE / 2 for spot in evidence.spots
        ):
            return None  # the dealer is still busy with the cards
        if not evidence.draws and round_.dealer.view(min(round_.sweep_began, time)) != "clear":
            return None
        if not any(
            each.code in STOPPED_SHORT for each in Interpretation(round_.account, evidence).report.findings
        ):
            return None
        return next((each for each in weigh(evidence).findings() if each.code in STOPPED_SHORT), None)


def _may_be_drawing(round_: Interpretation, evidence: Evidence) -> bool:
    """Whether a card has just left the shoe or, with no shoe to say, something is over the row."""
    if evidence.draws:
        return evidence.draws[-1].time > max(evidence.time - IN_FLIGHT, round_.dealer.last_dealt)
    return round_.dealer.clear_until < NEVER


def _is_in_the_air(round_: Interpretation, time: float) -> bool:
    """Whether a card has just left a hand that stays, so that where it comes down may change the account."""
    staying = (hand for hand in (round_.dealer, *round_.players) if hand.gone == NEVER)
    return any(time - _MAY_TURN_UP < spot.gone < NEVER for hand in staying for spot in hand.spots)
