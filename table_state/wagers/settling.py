"""A round's settlement: warnings while it goes on, and its findings once it is over."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from table_state.events import CardPlayed, Event, RoundEnded
from table_state.felt import Felt
from table_state.findings import Finding
from table_state.moves import Move
from table_state.observations import Stacks
from table_state.public import BoxView, View, WagerView
from table_state.report import Report
from table_state.tracking.alerts import Alerts
from table_state.tracking.evidence import Evidence
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.misreading import mistakes
from table_state.wagers.circles import Circles
from table_state.wagers.deeds import Deed, deeds_of, without_unfinished
from table_state.wagers.hands import Staked, has_ace_up, staked_hands
from table_state.wagers.places import Wager, wagers_of
from table_state.wagers.proof import errors, proved
from table_state.wagers.touches import touched

# Seconds.
_PUT_RIGHT = 2.0  # that a swept round stays open if it seems wrongly settled; twice, under an arm
_STANDS = 5.0  # for which a wrong deed stands before its warning, unless the dealer moves on
_LATE = 1.0  # for which a wager outstays its cards before its warning

_FIRST_ALERT = 500_000  # beyond any number that an alert about the cards has
_UNSEEN_RUN = 20  # hands in a row, at which the chips count as not followed


class _Seen(NamedTuple):
    hands: list[Staked]
    wagers: list[Wager]
    deeds: list[Deed]


class Settling:
    """It does nothing at a table whose chips are not watched."""

    def __init__(self, felt: Felt, looks: Iterable[Stacks] = ()) -> None:
        self.circles = Circles(felt, looks)
        self._unseen = 0  # hands in a row
        self._begin_round()

    def _begin_round(self) -> None:
        self._alerts: Alerts | None = None
        self._hands: list[Staked] = []
        self._deeds: list[Deed] = []
        self._announced: set[Move] = set()
        self._case: object = None  # what `_warnings` were weighed on
        self._warnings: list[Finding] = []

    @property
    def trouble(self) -> str:
        if self._unseen < _UNSEEN_RUN:
            return ""
        return f"The last {_UNSEEN_RUN} hands or more were settled out of sight. Check the bet circles."

    @property
    def delay(self) -> float:
        """For how much longer than usual the round should stay open after its sweep."""
        boxes = [deed.hand.box for deed in self._deeds if _is_suspect(deed)]
        return _PUT_RIGHT * bool(boxes) * (2 if any(map(self.circles.is_hidden, boxes)) else 1)

    def show(self, view: View) -> View:
        """With the wagers that lie there now, and the deeds that have been announced."""
        if not self.circles.is_watched:
            return view
        deeds = [deed for deed in self._deeds if deed.hand.move(deed.what) in self._announced]
        hands = {box: len(list(group)) for box, group in groupby(hand.box for hand in self._hands)}
        whole = {box.box for box in view.boxes if len(box.hands) == hands.get(box.box)}
        boxes = _with_deeds(view.boxes, [deed for deed in deeds if deed.hand.box in whole])
        return View(view.dealer, boxes, self.circles.view())

    def follow(
        self,
        time: float,
        number: int,
        cards: Interpretation,
        evidence: Callable[[], Evidence],
        *,
        is_sound: bool,
    ) -> list[Event]:
        """Deeds as they are seen, and warnings. Unless the round `is_sound`, part of it went unwatched."""
        self._hands, _, self._deeds = self._see(cards, time)
        ripe = [deed for deed in self._deeds if is_sound and _is_suspect(deed) and self._is_ripe(deed, time)]
        case = cards.account.key, [deed.hand.move(deed.what) for deed in ripe]
        if case != self._case:
            self._case, self._warnings = case, proved(ripe, evidence(), self.circles)
        events: list[Event] = []
        warned = {finding.box for finding in self._warnings}
        for deed in self._deeds:
            move = deed.hand.move(deed.what)
            if move not in self._announced and deed.what != "left" and (deed.is_due or move.box in warned):
                self._announced.add(move)
                if time < deed.hand.cleared:
                    events.append(CardPlayed(deed.time, number, move))
        self._alerts = self._alerts or Alerts(number, _FIRST_ALERT)
        why = "The settlement was put right, or a better view does not bear it out."
        return events + self._alerts.update(time, [], self._warnings, why)

    def end(
        self, ended: RoundEnded, cards: Interpretation, *, is_sound: bool
    ) -> tuple[list[Event], RoundEnded]:
        """The round's last alerts, and its end with the settlement written in."""
        if not self.circles.is_watched:
            return [], ended
        hands, wagers, deeds = self._see(cards, ended.time)
        findings = proved([it for it in deeds if is_sound and _is_suspect(it)], cards.evidence, self.circles)
        unproved = mistakes(errors(deeds, cards, self.circles)) - mistakes(findings)
        doubted = {box for _, box in unproved}
        deeds = [deed for deed in deeds if deed.is_due or (is_sound and deed.hand.box not in doubted)]
        alerts = self._alerts or Alerts(ended.round, _FIRST_ALERT)
        events = alerts.update(ended.time, findings, [], "The finished round does not bear it out.")
        moves, times = _with_moves(ended, deeds)
        report = _report(ended.report, wagers, deeds, findings)
        notices = self._notices(cards, hands) if is_sound else ()
        self._unseen = 0 if deeds else self._unseen + len(hands)
        self._begin_round()
        return events, replace(ended, report=report, moves=moves, times=times, notices=notices)

    def _see(self, cards: Interpretation, time: float) -> _Seen:
        seen = _Seen(staked_hands(cards), [], [])
        for box, hands in _by_box(seen.hands):
            wagers = list(wagers_of(hands, self.circles, cards.evidence.lanes[box]))
            seen.wagers.extend(wagers)
            seen.deeds.extend(deeds_of(wagers, len(hands), self.circles.clear_until(box, time)))
        return seen._replace(deeds=without_unfinished(seen.deeds, seen.wagers))

    def _is_ripe(self, deed: Deed, time: float) -> bool:
        """A dealer who is still busy with a wager may only be counting it."""
        if deed.what == "left":
            return time >= deed.time + _LATE
        others = (other.time for other in self._deeds if other.hand.box != deed.hand.box)
        closed = (hand.closed for hand in self._hands)
        return time >= deed.time + _STANDS or any(deed.time < then <= time for then in (*others, *closed))

    def _notices(self, cards: Interpretation, hands: list[Staked]) -> tuple[Finding, ...]:
        rules, ace_up = cards.evidence.rules, has_ace_up(cards)
        return tuple(filter(None, (touched(own, self.circles, rules, ace_up) for _, own in _by_box(hands))))


def _is_suspect(deed: Deed) -> bool:
    return deed.hand.due is not None and not deed.is_due


def _by_box(hands: list[Staked]) -> list[tuple[int, list[Staked]]]:
    return [(box, list(own)) for box, own in groupby(hands, key=lambda hand: hand.box)]


def _with_deeds(boxes: Sequence[BoxView], deeds: list[Deed]) -> tuple[BoxView, ...]:
    done = {deed.hand.key: deed.what for deed in deeds}
    return tuple(
        replace(
            box, hands=tuple(replace(it, settled=done.get((box.box, n))) for n, it in enumerate(box.hands))
        )
        for box in boxes
    )


def _with_moves(ended: RoundEnded, deeds: list[Deed]) -> tuple[tuple[Move, ...], tuple[float, ...]]:
    """Each deed goes in where it happened, but never before a move of its own box."""
    moves, times = list(ended.moves), list(ended.times)
    for deed in sorted(deeds, key=lambda deed: deed.time):
        earlier = (n for n, move in enumerate(moves) if times[n] <= deed.time or move.box == deed.hand.box)
        place = max(earlier, default=-1) + 1
        moves.insert(place, deed.hand.move(deed.what))
        times.insert(place, min(deed.time, ended.time))
    return tuple(moves), tuple(times)


def _report(cards: Report, wagers: list[Wager], deeds: list[Deed], findings: list[Finding]) -> Report:
    report = Report.of(
        View(cards.dealer, _with_deeds(cards.boxes, deeds)), [*cards.findings, *findings], cards.reason
    )
    by_box = groupby(wagers, key=lambda wager: wager.hand.box)
    staked = tuple(WagerView(box, sum(len(wager.stacks) for wager in own)) for box, own in by_box)
    chances = [finding.probability or 0 for finding in findings]
    chances += [cards.probability or 0] if cards.verdict == "error" else []
    return replace(report, wagers=staked, probability=max(chances, default=cards.probability))
