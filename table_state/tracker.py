"""Observations in, public events out: where rounds begin and end, and when to speak."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from table_state.cards import parse_card
from table_state.events import Event, RoundEnded, RoundStarted, ShoeShuffled
from table_state.felt import Felt
from table_state.findings import ERRORS
from table_state.moves import DEALER
from table_state.observations import (
    Clear,
    Covered,
    DealerChanged,
    Drawn,
    Gone,
    Observation,
    Point,
    Reached,
    Seen,
    Sensor,
    Shuffled,
    Stacks,
    Tick,
)
from table_state.public import BoxView, HandView, View
from table_state.report import Report
from table_state.rules import Rules
from table_state.tracking.alerts import Alerts
from table_state.tracking.between import BetweenRounds, Shoe
from table_state.tracking.evidence import Draw, Evidence
from table_state.tracking.following import Following
from table_state.tracking.gaps import JOINED_LATE, OUT_OF_SERVICE, Gaps, joined_late
from table_state.tracking.habits import Habits
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.lanes import lanes
from table_state.tracking.parameters import BRIEF, SHIPPED, Parameters
from table_state.tracking.shoe import IN_FLIGHT
from table_state.tracking.sightings import Sightings
from table_state.tracking.spots import NEVER, Spot
from table_state.tracking.sweep import is_a_round, next_round_began
from table_state.tracking.verdict import Weighing, rounded, weigh
from table_state.wagers.settling import Settling

_MOST_SPOTS, _MOST_STRAYS, _MOST_DRAWS = 160, 8, 200  # in one round; far more than nine boxes of splits
_UNVERIFIED_RUN, _PASSED_OVER = 5, 24  # rounds, and cards, at which the table counts as not followed


class Memory(BaseModel):
    """What one round hands on to the next. None of it is secret."""

    version: int = 1
    habits: dict[str, list[float]]
    shoe: Shoe
    dealer: str | None
    left_over: dict[int, Point]
    shoe_in_service: bool
    stacks: list[Stacks] = []
    cards: dict[int, list[str]] = {}  # by box, as its report gave them


class Tracker:
    def __init__(
        self,
        rules: Rules,
        felt: Felt,
        first_round: int = 1,
        parameters: Parameters = SHIPPED,
        on_round: Callable[[Evidence], object] = lambda evidence: None,
    ) -> None:
        """`on_round` is given the evidence of each round as it ends, the shoe's secrets included."""
        self.parameters = parameters
        self._rules, self._lanes, self._on_round = rules, lanes(felt), on_round
        self._number, self._felt, self._settling = first_round, felt, Settling(felt)
        self._between, self._habits = BetweenRounds(rules), Habits(parameters)
        self._sightings = Sightings([lane.origin for lane in self._lanes.values()])
        self._draws: list[Draw] = []
        self._dealer: str | None = None
        self._last_round: dict[int, list[str]] = {}
        self._shoe_since, self._gaps = NEVER, Gaps()
        self._unverified, self._last_reason = 0, ""  # how many rounds in a row, and why
        self._begin_round()

    @property
    def trouble(self) -> str:
        """Why this table is not being followed, whatever its sensors say; empty if it is."""
        if self._sightings.passed_over >= _PASSED_OVER:
            return "Cards come and go, but they make no round. Check the layout."
        if self._unverified >= _UNVERIFIED_RUN:
            return f"The last {_UNVERIFIED_RUN} rounds or more were unverified. {self._last_reason}"
        return self._settling.trouble

    def observe(self, observation: Observation) -> list[Event]:
        time = observation.time
        match observation:
            case Seen():
                self._see(observation)
                return self._update(time) if self._due == time else []
            case Tick():
                return self._update(time)
            case Covered() | Gone() | Clear():
                self._sightings.lose(observation)
                self._has_lost |= isinstance(observation, Gone)
            case Stacks() | Reached():
                self._settling.circles.see(observation)
            case Drawn():
                self._draws = [*self._draws[-_MOST_DRAWS:], Draw(time, parse_card(observation.card))]
            case Sensor():
                self._sense(observation)
            case Shuffled():
                self._between.shoe.shuffled = time
                return [ShoeShuffled(time)]
            case DealerChanged() if observation.dealer != self._dealer:
                self._dealer, self._between.shoe.dealer_changed = observation.dealer, time
                self._habits = Habits(self.parameters)
        return []

    def finish(self, time: float) -> list[Event]:
        """No more is coming: close the round, if one is open."""
        self._due = -NEVER
        events = self._update(time)
        if self._alerts and (round_ := self._following.interpretation):
            is_swept = round_.dealer.gone < NEVER and (
                round_.dealers_turn < NEVER or all(hand.gone < NEVER for hand in round_.players)
            )
            flaw = None if is_swept else "Watching stopped before the round was over."
            events += self._end_round(time, time, self._alerts, flaw)
        return events

    def view(self) -> View:
        """The hands that are on the felt now."""
        round_ = self._following.interpretation
        if not round_ or self._gaps.is_blind:
            return View() if self._gaps.is_blind else self._settling.show(View())
        boxes: dict[int, tuple[HandView, ...]] = {}
        for hand in round_.players:
            if hand.gone == NEVER or hand.hidden:
                boxes[hand.box] = (*boxes.get(hand.box, ()), HandView(tuple(map(round_.card, hand.cards))))
        dealers = [step for step in round_.steps if step.box == DEALER and step.is_draw]
        dealer = tuple(round_.card(step.laid) for step in dealers if round_.dealer.gone == NEVER)
        return self._settling.show(View(dealer, tuple(BoxView(box, hands) for box, hands in boxes.items())))

    def recall(self, memory: str) -> None:
        """Go on as the tracker did that ended a round with this `RoundEnded.memory`."""
        kept = Memory.model_validate_json(memory)
        self._between = BetweenRounds(self._rules, kept.shoe)
        self._settling = Settling(self._felt, kept.stacks)
        self._habits, self._last_round = Habits(self.parameters, kept.habits), kept.cards
        self._dealer, self._shoe_since = kept.dealer, -NEVER if kept.shoe_in_service else NEVER
        sightings, left_over = self._sightings, kept.left_over
        lying = [spot for spot in sightings.spots if spot.gone == NEVER]
        sightings.carry_over([spot for spot in lying if spot.number not in left_over])
        if self._alerts:  # that round is still open here, and its cards must not be counted a second time
            self._draws = [it for it in self._draws if it.time > (kept.shoe.last_round or 0) - IN_FLIGHT]
            self._begin_round()
        sightings.leave_over(Spot(Seen(0, number, place, 0, "up")) for number, place in left_over.items())

    def _begin_round(self) -> None:
        self._following = Following(self._evidence)
        self._alerts: Alerts | None = None  # there once the round has been announced
        self._due = -NEVER  # when to follow the cards again
        self._has_lost = False  # whether a card has gone since the last tick
        self._next_began = NEVER  # when this round was swept, once the next is known to have begun

    def _see(self, look: Seen) -> None:
        sightings = self._sightings
        if not self._alerts and sightings.spots:
            sightings.forget_preliminaries(look.time, backs_stay=self._rules.first_cards == "down")
        self._due = min(self._due, look.time + sightings.see(look))

    def _sense(self, news: Sensor) -> None:
        if news.sensor == "shoe":
            self._shoe_since = min(self._shoe_since, news.time) if news.ok else NEVER
        else:
            self._gaps.hear(news)

    def _evidence(self, time: float, swept: bool) -> Evidence:
        spots, left_over = list(self._sightings.spots), self._sightings.left_over
        began, circles = min([spot.seen for spot in spots], default=time), self._settling.circles
        draws = self._draws if self._shoe_since < began else None
        players = circles.wagers(began), circles.second_stacks(began), self._last_round
        return Evidence(
            self._rules, self._lanes, self._habits.model, spots, draws, time, swept, left_over, *players
        )

    def _update(self, time: float) -> list[Event]:
        if self._gaps.is_blind or not (self._sightings.spots or self._alerts):
            return []
        events = self._follow(time) if time >= self._due else []
        if not (self._alerts and (round_ := self._following.interpretation)):
            return events
        if self._has_lost:
            self._has_lost = False
            self._following.notice_departures()
        if len(self._sightings.spots) > _MOST_SPOTS or len(round_.account.strays) > _MOST_STRAYS:
            flaw = "There were more cards on the felt than the round could account for."
            return events + self._end_round(time, time, self._alerts, flaw)
        if time > self._following.over_at and self._due < NEVER:
            events += self._follow(time)  # a card that has just come may be one that was only moved
        swept = self._following.swept if time > self._following.over_at + self._settling.delay else NEVER
        if (swept := min(swept, self._next_began)) < NEVER:
            return events + self._end_round(time, swept, self._alerts)
        best = self._following.interpretation or round_
        return events + self._alert(time, best, self._alerts) + self._follow_wagers(time, best)

    def _follow_wagers(self, time: float, best: Interpretation) -> list[Event]:
        if not self._settling.circles.is_watched:
            return []
        evidence = partial(self._evidence, time, False)
        return self._settling.follow(time, self._number, best, evidence, is_sound=self._saw_all_of(best))

    def _saw_all_of(self, best: Interpretation) -> bool:
        return not (self._gaps.during(best) or joined_late(best))

    def _follow(self, time: float) -> list[Event]:
        sightings, before = self._sightings, self._following.interpretation
        if sightings.set_spread_aside(time):
            self._between.shoe.was_spread = True
        if not self._alerts and len(sightings.spots) > _MOST_SPOTS:
            sightings.passed_over += len(sightings.spots)
            sightings.carry_over([])
        self._due, self._next_began = NEVER, NEVER
        if self._alerts and before and (fresh := next_round_began(before, sightings.spots, time)):
            # It is kept out of this round until it has stayed long enough to end it.
            swept, is_sure = fresh
            self._due, self._next_began = time + BRIEF / 4, swept if is_sure else NEVER
            return []
        if not self._alerts and sightings.may_be_spreading(time):
            self._due = time + BRIEF / 4
            return []
        round_ = self._following.follow(time)
        events: list[Event] = []
        if not self._alerts:
            if not is_a_round(round_):
                return []
            self._alerts = Alerts(self._number)
            events.append(RoundStarted(min(step.seen for step in round_.played), self._number))
        return events + self._following.announce(round_, self._number)

    def _alert(self, time: float, round_: Interpretation, alerts: Alerts) -> list[Event]:
        following = self._following
        if self._gaps.during(round_):  # what was proved before a gap stands; nothing after it can be
            return alerts.update(time, alerts.confirmed, [], OUT_OF_SERVICE)
        if not following.is_worth_weighing or round_.dealer.gone < NEVER or joined_late(round_):
            return []
        following.weigh(time)
        pause = following.pause_warning(time, alerts)
        drew = alerts.pause_warning and alerts.pause_warning.card in round_.report.dealer[:-1]
        why = "The dealer went on to draw." if drew else "A better view of the cards does not bear it out."
        return alerts.update(time, following.proved, following.warnings + ([pause] if pause else []), why)

    def _end_round(self, time: float, swept: float, alerts: Alerts, flaw: str | None = None) -> list[Event]:
        # A quick dealer has the next round's first card down already.
        coming = [spot for spot in self._sightings.spots if spot.first.seen > swept and spot.gone == NEVER]
        evidence = self._evidence(time, True)
        evidence = replace(evidence, spots=[spot for spot in evidence.spots if spot not in coming])
        self._on_round(evidence)
        weighing = weigh(evidence)
        best, report = weighing.best, self._verdict(weighing, alerts, flaw)
        why = report.reason or "The finished round does not bear it out."
        events = alerts.update(time, report.findings, [], why)
        ended = RoundEnded(
            time, self._number, report, tuple(best.moves), tuple(it.seen for it in best.played)
        )
        alerted, ended = self._settling.end(ended, best, is_sound=not flaw and self._saw_all_of(best))
        self._go_on(best, report, swept, coming)
        events += [*alerted, replace(ended, memory=self._memory(swept))]
        self._number += 1
        self._begin_round()
        return events

    def _go_on(self, ended: Interpretation, report: Report, swept: float, coming: list[Spot]) -> None:
        self._sightings.carry_over(coming)
        self._sightings.passed_over = 0
        self._gaps.forget_before(swept)
        used = [read.time for read in ended.pairing.reads.values()] if ended.pairing else []
        self._draws = [draw for draw in self._draws if draw.time > max([swept - IN_FLIGHT, *used])]
        self._unverified = self._unverified + 1 if report.verdict == "unverified" else 0
        self._last_reason, self._last_round = report.reason or "", _cards_by_box(report)
        if report.verdict == "clean":
            self._habits.learn(term for hand in (ended.dealer, *ended.players) for term in hand.terms)

    def _verdict(self, weighing: Weighing, alerts: Alerts, flaw: str | None) -> Report:
        best, findings, reason = weighing.best, weighing.findings(), weighing.reason()
        if self._gaps.during(best) and (findings or reason or self._gaps.hid_something(best)):
            flaw = OUT_OF_SERVICE
        elif joined_late(best):
            flaw = JOINED_LATE
        if flaw:
            findings, reason = list(alerts.confirmed), flaw
        else:
            findings += weighing.discrepancies()
        if best.played:
            sure = not (reason or best.discrepancies)
            for finding in self._between.check(best, sure=sure, heard_since=self._shoe_since):
                findings.append(
                    replace(finding, probability=rounded((finding.probability or 0) * weighing.record()))
                )
        view = View(best.report.dealer, best.report.boxes)
        report = Report.of(_unsettled(view) if reason else view, findings, reason or best.report.reason)
        errors = [finding.probability or 0 for finding in findings if finding.severity in ERRORS]
        # With part of the round unseen, the model has no odds to give on its cards.
        return replace(report, probability=max(errors, default=None if flaw else rounded(weighing.record())))

    def _memory(self, swept: float) -> str:
        left_over = {
            spot.number: (spot.place.real, spot.place.imag)
            for spot in self._sightings.left_over
            if spot.side == "up"
        }
        return Memory(
            habits=self._habits.values,
            shoe=self._between.shoe,
            dealer=self._dealer,
            left_over=left_over,
            shoe_in_service=self._shoe_since < NEVER,
            stacks=self._settling.circles.keep_from(swept),
            cards=self._last_round,
        ).model_dump_json()


def _cards_by_box(report: Report) -> dict[int, list[str]]:
    boxes = {box.box: [str(card) for hand in box.hands for card in hand.cards] for box in report.boxes}
    return {DEALER: list(map(str, report.dealer))} | boxes


def _unsettled(view: View) -> View:
    """Nobody should be paid on a doubtful record."""
    boxes = (BoxView(box.box, tuple(replace(hand, outcome=None) for hand in box.hands)) for box in view.boxes)
    return View(view.dealer, tuple(boxes))
