"""Observations in, public events out: where rounds begin and end, and when to speak."""

from dataclasses import replace

from table_state.cards import parse_card
from table_state.events import CardPlayed, Event, RoundEnded, RoundStarted, ShoeShuffled
from table_state.felt import Felt
from table_state.findings import Finding
from table_state.judging.dealer_play import must_draw
from table_state.observations import Clear, Covered, Drawn, Gone, Observation, Seen, Sensor, Shuffled, Tick
from table_state.public import BoxView, HandView, View
from table_state.report import Report
from table_state.rules import Rules
from table_state.tracking.alerts import Alerts
from table_state.tracking.between import BetweenRounds
from table_state.tracking.draws import Draw
from table_state.tracking.hands import Hand
from table_state.tracking.lanes import lanes
from table_state.tracking.proof import BY_ABSENCE, STOPPED_SHORT, prove
from table_state.tracking.reading import Evidence, Reading, weigh
from table_state.tracking.spots import NEVER, Spot, is_spread

PAUSE = 3.0  # seconds on a hand that must draw, before the warning
_SECOND_LOOK = 0.5  # seconds to wait for one
_MAY_TURN_UP = 2.0
_SETTLE = 1.0  # seconds that the felt must stay empty
_LINGER = 2.5  # and that players' cards may outstay the dealer's
_BRIEF_GAP = 0.7  # seconds without a picture in which no card can come and go
_MOST_SPOTS, _MOST_DRAWS = 400, 200  # in one round; far more than nine boxes of splits


class Tracker:
    def __init__(self, rules: Rules, felt: Felt, first_round: int = 1) -> None:
        self._rules, self._lanes = rules, lanes(felt)
        self._number = first_round
        self._between = BetweenRounds(rules)
        self._spots: dict[int, Spot] = {}
        self._left_over: set[int] = set()  # spots from earlier rounds, which stay out of this one
        self._spread: set[int] = set()
        self._draws: list[Draw] = []
        self._shoe_since = self._blind_since = NEVER
        self._saw_again = -NEVER
        self._gap: str | None = None  # why this round cannot be verified, whatever its cards
        self._begin_round()

    def observe(self, observation: Observation) -> list[Event]:
        time = observation.time
        match observation:
            case Tick():
                return self._update(time)
            case Seen():
                self._see(observation)
                return self._update(time) if self._due == time else []
            case Covered() | Gone() | Clear():
                self._lose_sight(observation)
            case Drawn():
                self._draws = [*self._draws[-_MOST_DRAWS:], Draw(time, parse_card(observation.card))]
                self._expect_change(time)
            case Sensor():
                self._sense(observation)
            case Shuffled():
                self._between.shuffled(time)
                return [ShoeShuffled(time)]
        return []

    def finish(self, time: float) -> list[Event]:
        """No more is coming: close the round, if one is open."""
        self._due = -NEVER
        events = self._update(time)
        if self._alerts and self._reading:
            if self._reading.hands.dealer.gone == NEVER:
                self._gap = self._gap or "Watching stopped before the round was over."
            events += self._end_round(time, self._alerts)
        return events

    def view(self) -> View:
        """The hands that are on the felt now."""
        if not self._reading or self._blind_since < NEVER:
            return View()
        hands = self._reading.hands
        boxes = [BoxView(box, _on_felt(hands.boxes[box])) for box in sorted(hands.boxes) if box]
        dealer = self._reading.report.dealer if hands.dealer.gone == NEVER else ()
        return View(dealer, tuple(box for box in boxes if box.hands))

    def _begin_round(self) -> None:
        self._reading: Reading | None = None
        self._alerts: Alerts | None = None  # there once the round has been announced
        self._findings: list[Finding] = []
        self._announced: set[tuple[bool, int]] = set()
        self._gap = None
        self._rivals: list[Reading] = []
        self._next_pause_check, self._missed_since = -NEVER, NEVER
        self._due = -NEVER  # when to rebuild the round

    def _see(self, look: Seen) -> None:
        if self._spread & self._left_over:
            self._spread.add(look.spot)
            self._left_over.add(look.spot)
        if look.spot in self._left_over:
            return
        if look.spot not in self._spots:
            if len(self._spots) >= _MOST_SPOTS:
                self._gap = "There were more cards on the felt than a round can have."
                return
            self._forget_preliminaries(look.time)
            self._spots[look.spot] = Spot.of(look)
            if self._spots[look.spot].since < self._saw_again - _BRIEF_GAP < look.time < self._saw_again + 1:
                self._gap = "Cards were dealt while the camera was out of service."
        spot = self._spots[look.spot]
        before = spot.likeliest, spot.covered
        spot.add(look)
        # The second look is the one that can prove something, or the third where that left a doubt.
        if spot.looks == 2 or (spot.looks == 3 and self._reading and self._reading.report.findings):
            self._due = look.time
        elif spot.looks == 1 or before != (spot.likeliest, NEVER):
            self._due = min(self._due, look.time + _SECOND_LOOK)
        self._expect_change(look.time)

    def _expect_change(self, time: float) -> None:
        """Lesser news is worth a rebuild only while something hangs on it."""
        if self._rivals and self._rivals[0].report.findings:
            self._due = min(self._due, time + _SECOND_LOOK)

    def _lose_sight(self, news: Covered | Gone | Clear) -> None:
        if isinstance(news, Clear):
            for number, spot in self._spots.items():
                if spot.clear != (number in news.spots):
                    spot.set_clear(news.time, not spot.clear)
            return
        self._expect_change(news.time)
        if isinstance(news, Gone):
            self._left_over.discard(news.spot)
            if news.spot in self._spots:
                self._spots[news.spot].gone = news.time
                self._spots[news.spot].set_clear(news.time, False)
        elif news.spot in self._spots:
            self._spots[news.spot].covered = news.time

    def _sense(self, news: Sensor) -> None:
        if news.sensor == "shoe":
            self._shoe_since = min(self._shoe_since, news.time) if news.ok else NEVER
        elif not news.ok:
            self._blind_since = min(self._blind_since, news.time)
        elif self._blind_since < NEVER:
            if news.time - self._blind_since > _BRIEF_GAP:
                self._saw_again = news.time
                if any(spot.gone == NEVER for spot in self._spots.values()):
                    self._gap = "The camera was out of service during the round."
            self._blind_since = NEVER

    def _forget_preliminaries(self, time: float) -> None:
        """Cards that came and went with no round begun were a burn or a wash, unless players hold them."""
        spots = self._spots.values()
        held = self._rules.first_cards == "down" and all(spot.face == "down" for spot in spots)
        if not self._alerts and spots and max(spot.gone for spot in spots) < time - (3 if held else 0.3):
            self._spots, self._gap = {}, None

    def _set_spread_aside(self) -> None:
        """Nothing is followed while a deck lies spread for inspection."""
        lying = {number: spot for number, spot in self._spots.items() if spot.gone == NEVER}
        if is_spread(list(lying.values())):
            self._spread = set(lying)
            self._left_over |= self._spread
            if self._alerts:
                self._gap = "Cards were spread on the felt."
                for spot in lying.values():
                    spot.gone = spot.last_seen
            else:
                self._spots = {}

    def _evidence(self, time: float, *, swept: bool) -> Evidence:
        spots = list(self._spots.values())
        start = min((spot.seen for spot in spots), default=time)
        return Evidence(self._rules, self._lanes, spots, self._draws, self._shoe_since < start, time, swept)

    def _update(self, time: float) -> list[Event]:
        if self._blind_since < NEVER or not self._spots:
            return []
        events = self._reread(time) if time >= self._due else []
        if not (self._alerts and self._reading):
            return events
        if self._is_over(time, self._reading):
            return events + self._end_round(time, self._alerts)
        return events + self._alert(time, self._reading, self._alerts)

    def _alert(self, time: float, reading: Reading, alerts: Alerts) -> list[Event]:
        if not self._gap:  # what was proved before a gap stands; nothing after it can be
            self._findings = prove(reading, self._rivals).findings if reading.report.findings else []
        pause = self._pause_warning(time, reading, alerts)
        drew = alerts.pause_warning and alerts.pause_warning.card in reading.report.dealer[:-1]
        why = "The dealer went on to draw." if drew else "A better view of the cards does not bear it out."
        # A card that seems to be missing may yet turn up. It is given a moment, and then only a warning.
        missing = [finding for finding in self._findings if finding.code in BY_ABSENCE]
        self._missed_since = min(self._missed_since, time) if missing else NEVER
        warnings = missing if time > self._missed_since + _MAY_TURN_UP else []
        proved = [finding for finding in self._findings if finding not in missing]
        return alerts.update(time, proved, [*warnings, pause] if pause else warnings, why)

    def _reread(self, time: float) -> list[Event]:
        self._set_spread_aside()
        first = Reading(self._evidence(time, swept=False), {})
        reading, self._rivals = weigh(first) if first.report.findings else (first, [first])
        self._reading = reading
        # Some doubts only time removes, such as whether a card is staying.
        self._due = time + 1.6 if first.report.findings and time - first.steps[-1].seen < 1.6 else NEVER
        events: list[Event] = []
        if not self._alerts:
            if not _is_a_round(reading):
                return []
            self._alerts = Alerts(self._number)
            events.append(RoundStarted(min(step.seen for step in reading.steps), self._number))
        return events + self._announce(reading)

    def _announce(self, reading: Reading) -> list[Event]:
        events: list[Event] = []
        for step, move in zip(reading.steps, reading.moves, strict=True):
            if step.dealt and step.action != "discard":
                piece = step.dealt.first if step.face_down else step.dealt.latest
                if (key := (step.face_down, piece.number)) not in self._announced:
                    self._announced.add(key)
                    events.append(CardPlayed(step.seen, self._number, move))
        return events

    def _pause_warning(self, time: float, reading: Reading, alerts: Alerts) -> Finding | None:
        """The finding that a sweep now would bring, once the dealer has paused."""
        dealer = reading.hands.dealer
        if self._gap or reading.hands.dealers_turn == NEVER or dealer.face_down:
            return None
        if time - dealer.last_seen < PAUSE and reading.sweep_began > time:
            return None
        if alerts.pause_warning and alerts.pause_warning.card == dealer.cards[-1].card:
            return alerts.pause_warning  # an arm over the row is no reason to take it back
        if not must_draw(reading.report.dealer, self._rules) or time < self._next_pause_check:
            return None
        self._next_pause_check = time + 0.9
        as_if_swept = Reading(self._evidence(time, swept=True), {})
        if not any(finding.code in STOPPED_SHORT for finding in as_if_swept.report.findings):
            return None
        findings = prove(*weigh(as_if_swept)).findings
        return next((finding for finding in findings if finding.code in STOPPED_SHORT), None)

    def _is_over(self, time: float, reading: Reading) -> bool:
        dealer = reading.hands.dealer
        if not dealer.cards:  # what began the round proved to be no card
            return all(spot.gone < time - _SETTLE for spot in self._spots.values())
        played = reading.hands.dealers_turn < NEVER
        cards = [dealt for dealt in reading.cards if dealt.first.seen < dealer.gone]
        emptied = max(dealt.latest.gone for dealt in cards)
        if played:
            return time > min(emptied + _SETTLE, dealer.gone + _LINGER)
        # The up card may only have been lifted for the peek.
        unread = any(spot.seen > reading.evidence.time for spot in self._spots.values())
        held = any(hand.face_down for hand in reading.hands.players)
        return not unread and time > min(NEVER if held else emptied + _SETTLE, dealer.gone + 6 * _LINGER)

    def _end_round(self, time: float, alerts: Alerts) -> list[Event]:
        # A quick dealer has the next round's first card down already.
        swept = self._reading.hands.dealer.gone if self._reading else NEVER
        next_spots = {n: spot for n, spot in self._spots.items() if spot.seen > swept and spot.gone == NEVER}
        self._spots = {n: spot for n, spot in self._spots.items() if n not in next_spots}
        reading, rivals = weigh(Reading(self._evidence(time, swept=True), {}))
        report = self._verdict(reading, rivals, alerts)
        events = alerts.update(
            time, report.findings, [], report.reason or "The finished round does not bear it out."
        )
        times = tuple(step.seen for step in reading.steps)
        events.append(RoundEnded(time, self._number, report, tuple(reading.moves), times))
        self._left_over |= {number for number, spot in self._spots.items() if spot.gone == NEVER}
        self._spots = next_spots
        self._draws = [draw for draw in reading.matching.spare if draw.time > min(swept, time) - _LINGER]
        self._number += 1
        self._begin_round()
        return events

    def _verdict(self, reading: Reading, rivals: list[Reading], alerts: Alerts) -> Report:
        proof = prove(reading, rivals)
        findings, reason = (alerts.confirmed, self._gap) if self._gap else (proof.findings, proof.reason)
        if reading.steps:
            findings = findings + self._between.check(reading, sure=not (reason or reading.discrepancies))
        view = View(reading.report.dealer, reading.report.boxes)
        return Report.of(_unsettled(view) if reason else view, findings, reason or reading.report.reason)


def _is_a_round(reading: Reading) -> bool:
    hands = reading.hands
    if len(hands.strays) >= 3 or any(map(_is_fanned, hands.players)):
        return False
    return any(dealt.shown for dealt in hands.dealer.cards) and bool(hands.players)


def _is_fanned(hand: Hand) -> bool:
    """Laid faster than anyone deals, as the first cards of a spread deck are."""
    faces = [dealt.first for dealt in hand.cards if dealt.first.face == "up"]
    return len(faces) > 3 and faces[-1].seen - min(face.since for face in faces) < 2


def _on_felt(hands: list[Hand]) -> tuple[HandView, ...]:
    lying = [hand for hand in hands if hand.cards and (hand.gone == NEVER or hand.face_down)]
    return tuple(HandView(tuple(dealt.card for dealt in hand.cards)) for hand in lying)


def _unsettled(view: View) -> View:
    """Nobody should be paid on a doubtful record."""
    boxes = (BoxView(box.box, tuple(replace(hand, outcome=None) for hand in box.hands)) for box in view.boxes)
    return View(view.dealer, tuple(boxes))
