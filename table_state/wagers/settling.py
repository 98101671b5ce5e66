"""A round's settlement: warnings while it goes on, and its findings once it is over."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from table_state.events import CardPlayed, Event, RoundEnded
from table_state.felt import Felt
from table_state.findings import SETTLED_WRONGLY, Finding
from table_state.moves import DEALER, Move
from table_state.observations import Stacks
from table_state.public import BoxView, View, WagerView
from table_state.referee import judge
from table_state.report import Report
from table_state.tracking.alerts import Alerts
from table_state.tracking.reading import Reading
from table_state.tracking.verdict import Weighing, rounded
from table_state.tracking.vetoes import veto
from table_state.wagers.circles import Circles, changes
from table_state.wagers.deeds import Deed, deeds_of
from table_state.wagers.hands import Staked, staked_hands
from table_state.wagers.places import Wager, wagers_of
from table_state.wagers.touches import touched

# Seconds.
_PUT_RIGHT = 2.0  # for which a swept round stays open, if it seems to have been settled wrongly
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

    def __init__(self, felt: Felt, latest: Iterable[Stacks] = ()) -> None:
        self.circles = Circles(felt, latest)
        self._unseen = 0  # hands in a row
        self._begin_round()

    @property
    def trouble(self) -> str:
        if self._unseen < _UNSEEN_RUN:
            return ""
        return f"The last {_UNSEEN_RUN} hands or more were settled out of sight. Check the bet circles."

    @property
    def delay(self) -> float:
        """For how much longer than usual the round should stay open after its sweep."""
        return _PUT_RIGHT if any(_is_suspect(deed) for deed in self._deeds) else 0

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
        self, time: float, number: int, cards: Reading, weigh: Callable[[], Weighing] | None
    ) -> list[Event]:
        """Deeds as they are seen, and warnings. Without `weigh`, the cards are not fit to accuse on."""
        if not self.circles.is_watched:
            return []
        self._hands, _, self._deeds = self._see(cards, time)
        ripe = [deed for deed in self._deeds if weigh and _is_suspect(deed) and self._is_ripe(deed, time)]
        case = cards.account.key, [deed.hand.move(deed.what) for deed in ripe]
        if case != self._case:
            self._case, self._warnings = case, self._findings(weigh(), ripe) if weigh and ripe else []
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

    def end(self, ended: RoundEnded, weighing: Weighing, *, is_sound: bool) -> list[Event]:
        """The round's last events, with its settlement. Unless it `is_sound`, part of it went unwatched."""
        if not self.circles.is_watched:
            return [ended]
        cards = weighing.best
        hands, wagers, deeds = self._see(cards, ended.time)
        findings = self._findings(weighing, [deed for deed in deeds if _is_suspect(deed)]) if is_sound else []
        unproved = _mistakes(self._errors(cards, deeds)) - _mistakes(findings)
        doubted = {box for _, box in unproved}
        deeds = [deed for deed in deeds if deed.is_due or (is_sound and deed.hand.box not in doubted)]
        alerts = self._alerts or Alerts(ended.round, _FIRST_ALERT)
        events = alerts.update(ended.time, findings, [], "The finished round does not bear it out.")
        moves, times = _with_moves(ended, deeds)
        report = _report(ended.report, wagers, deeds, findings)
        notices = self._notices(cards, hands) if is_sound else ()
        self._unseen = 0 if deeds else self._unseen + len(hands)
        self.circles.forget_before(min(cards.dealer.gone, ended.time))
        self._begin_round()
        return [*events, replace(ended, report=report, moves=moves, times=times, notices=notices)]

    def _begin_round(self) -> None:
        self._alerts: Alerts | None = None
        self._hands: list[Staked] = []
        self._deeds: list[Deed] = []
        self._announced: set[Move] = set()
        self._case: object = None  # what `_warnings` were weighed on
        self._warnings: list[Finding] = []

    def _see(self, cards: Reading, time: float) -> _Seen:
        seen = _Seen(staked_hands(cards), [], [])
        for box, hands in _by_box(seen.hands):
            wagers = list(wagers_of(hands, self.circles, cards.evidence.lanes[box]))
            seen.wagers.extend(wagers)
            seen.deeds.extend(deeds_of(wagers, len(hands), self.circles.clear_until(box, time)))
        return seen

    def _is_ripe(self, deed: Deed, time: float) -> bool:
        """A dealer who is still busy with a wager may only be counting it."""
        if deed.what == "left":
            return time >= deed.time + _LATE
        others = (other.time for other in self._deeds if other.hand.box != deed.hand.box)
        closed = (hand.closed for hand in self._hands)
        return time >= deed.time + _STANDS or any(deed.time < then <= time for then in (*others, *closed))

    def _findings(self, weighing: Weighing, deeds: list[Deed]) -> list[Finding]:
        """A wrong settlement is as likely to mean misread cards, unless they are very sure."""
        best, findings = weighing.best, []
        for box in sorted({deed.hand.box for deed in deeds}):
            own = [deed for deed in deeds if deed.hand.box == box]
            errors = self._errors(best, own)
            if not errors or veto(errors[0], best) or any(it.box in (box, DEALER) for it in best.doubts):
                continue
            chance = weighing.chance_of_slip(box, lambda cards, own=own: self._errors(cards, own))  # type: ignore[misc]
            if chance >= best.evidence.model.parameters.proof:
                findings += [replace(error, probability=rounded(chance)) for error in _merged(errors)]
        return findings

    def _errors(self, cards: Reading, deeds: list[Deed]) -> list[Finding]:
        """What the referee makes of these deeds, had these been the cards."""
        moves = [deed.hand.move(deed.what) for deed in deeds if deed.hand.due]
        uninsured = [deed.hand.box for deed in deeds if not self._may_be_insured(deed.hand, cards)]
        report = judge([*cards.moves, *moves], cards.evidence.rules, camera=True, uninsured=uninsured)
        return [finding for finding in report.findings if finding.code in SETTLED_WRONGLY]

    def _may_be_insured(self, hand: Staked, cards: Reading) -> bool:
        """To insure, a player must put a stack down near the circle or reach past it."""
        looks = self.circles.onward(hand.box, hand.dealt)
        before = (it for it in changes(looks) if it.look.since < hand.decided and "player" in it.look.arms)
        return _has_ace_up(cards) and (not looks or any(it.came or "dealer" in it.look.arms for it in before))

    def _notices(self, cards: Reading, hands: list[Staked]) -> tuple[Finding, ...]:
        rules, ace_up = cards.evidence.rules, _has_ace_up(cards)
        return tuple(filter(None, (touched(own, self.circles, rules, ace_up) for _, own in _by_box(hands))))


def _is_suspect(deed: Deed) -> bool:
    return deed.hand.due is not None and not deed.is_due


def _has_ace_up(cards: Reading) -> bool:
    return any(card.card.value == 1 for card in cards.dealer.cards[:1])


def _by_box(hands: list[Staked]) -> list[tuple[int, list[Staked]]]:
    return [(box, list(own)) for box, own in groupby(hands, key=lambda hand: hand.box)]


def _mistakes(findings: list[Finding]) -> set[tuple[str, int | None]]:
    return {(finding.code, finding.box) for finding in findings}


def _merged(errors: list[Finding]) -> list[Finding]:
    """The same slip at two hands of a box is one finding."""
    merged: dict[str, Finding] = {}
    for error in errors:
        if first := merged.get(error.code):
            stakes = first.stakes and error.stakes and first.stakes + error.stakes
            error = replace(first, message=f"{first.message} {error.message}", stakes=stakes)
        merged[error.code] = error
    return list(merged.values())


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
