"""The tracker's events as the messages that are journalled and published. No I/O, so replay shares it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from pitwatch.messaging import payloads
from pitwatch.messaging.payloads import ShoeRead, Stream
from pitwatch.messaging.topics import TOPICS, encode
from pitwatch.records.chain import Record
from table_state import events
from table_state.moves import Move
from table_state.notation import parse_round, write_round
from table_state.observations import DealerChanged, Drawn, Observation, Sensor
from table_state.public import public_moves, public_view

LEAD = 3.0  # seconds of a round's clip before its first card
CUT_SHORT = "The station stopped without warning before the round was over."
_MOST_KEPT = 200  # shoe reads or gaps in one round


class MessageBuilder:
    """Give it each observation, then the events that came of them. `seqs` are the next on each topic."""

    def __init__(
        self, table: str, journal: str, seqs: dict[Stream, int], utc: Callable[[float], datetime]
    ) -> None:
        self.dealer_name: str | None = None  # as staff last said
        self.game: str | None = None
        self.shadow = False
        self.start = 0.0  # of the latest round's clip
        self.dealt: dict[int, list[ShoeRead]] = {}  # what the shoe read in rounds just ended: secret
        self._table, self._journal, self._seqs, self._utc = table, journal, seqs, utc
        self._round_dealer: str | None = None
        self._playing = False
        self._reads: list[Drawn] = []
        self._outages: dict[str, Sensor] = {}
        self._gaps: list[tuple[Sensor, float]] = []

    @property
    def dealer_now(self) -> str | None:
        """A round stays with the dealer who began it."""
        return self._round_dealer if self._playing else self.dealer_name

    def hear(self, observation: Observation) -> list[Record]:
        match observation:
            case Drawn():
                self._reads = [*self._reads[-_MOST_KEPT:], observation]
            case Sensor(ok=False):
                self._outages.setdefault(observation.sensor, observation)
            case Sensor() if observation.sensor in self._outages:
                outage = self._outages.pop(observation.sensor)
                self._gaps = [*self._gaps[-_MOST_KEPT:], (outage, observation.time)]
            case DealerChanged(time=time, dealer=name):
                self.dealer_name = name
                return [self._post(payloads.DealerChanged, time, dealer_name=name)]
        return []

    def equipment(self, time: float, part: str, ok: bool, reason: str) -> Record:
        return self._post(payloads.Equipment, time, part=part, ok=ok, reason=reason)

    def tell(self, event: events.Event, view: dict[str, Any]) -> Record:
        """`view` is the felt to show with an alert."""
        match event:
            case events.RoundStarted(time=time, round=number):
                self.start, self._round_dealer, self._playing = time - LEAD, self.dealer_name, True
                return self._post(payloads.RoundStarted, time, round=number, dealer_name=self.dealer_name)
            case events.CardPlayed(time=time, round=number, move=move):
                return self._post(payloads.CardPlayed, time, round=number, move=str(*public_moves([move])))
            case events.RoundEnded():
                return self._ended(event)
            case events.ShoeShuffled():
                return self._post(payloads.ShoeShuffled, event.time)
            case events.Alert():
                return self._post(
                    payloads.Alert,
                    event.time,
                    id=self.alert_id(event.round, event.number),  # so that a later one can name it
                    round=event.round,
                    type="warning" if event.provisional else "finding",
                    finding=event.finding.as_json(),
                    view=view,
                    replaces=None if event.replaces is None else self.alert_id(event.round, event.replaces),
                    dealer_name=self._round_dealer,
                    at=self._at(event.time),
                )
            case events.Withdrawal(time=time, round=number, reason=reason):
                replaces = self.alert_id(number, event.replaces)
                return self._post(payloads.Withdrawal, time, round=number, replaces=replaces, reason=reason)

    def alert_id(self, round_number: int, number: int) -> str:
        return f"{self._journal}-round-{round_number}-alert-{number}"

    def cut_short(self, story: Sequence[Record], time: float) -> list[Record]:
        """Close a round from its messages so far. What was proved stands, and warnings are withdrawn."""
        number, messages = story[0].round, [read_message(record) for record in story]
        self.start = story[0].time - LEAD
        standing = standing_alerts(messages)
        findings = [alert.finding for alert in standing if alert.type == "finding"]
        steps = [
            payloads.Step(move=message.move, time=message.time, at=self._at(record.time))
            for record, message in zip(story, messages, strict=True)
            if isinstance(message, payloads.CardPlayed)
        ]
        report = felt_views(step.move for step in steps)[-1] | {
            "round": number,
            "verdict": "error" if any(each.severity != "discrepancy" for each in findings) else "unverified",
            "reason": CUT_SHORT,
            "findings": findings,
        }
        utc = story[0].utc + timedelta(seconds=time - story[0].time)  # that run's clock is not this one's
        own = {"round": number, "shadow": messages[0].shadow}  # the table may have gone live since
        withdrawals = [
            self._post(payloads.Withdrawal, time, utc, **own, replaces=alert.id, reason=CUT_SHORT)
            for alert in standing
            if alert.type == "warning"
        ]
        details = {"dealer_name": getattr(messages[0], "dealer_name", None), "duration": self._at(time)}
        ended = self._post(payloads.RoundEnded, time, utc, **own, report=report, moves=steps, **details)
        return [*withdrawals, ended]

    def _ended(self, end: events.RoundEnded) -> Record:
        # A quick dealer may have drawn for the next round already.
        last_card = max(end.times, default=self.start)
        reads = [
            ShoeRead(time=self._utc(read.time), at=self._at(read.time), card=read.card)
            for read in self._reads
            if read.time <= last_card
        ]
        self.dealt[end.round], self._reads = reads, [read for read in self._reads if read.time > last_card]
        gaps = [
            payloads.Gap(
                sensor=out.sensor, start=max(self._at(out.time), 0), end=self._at(back), reason=out.reason
            )
            for out, back in [*self._gaps, *((out, end.time) for out in self._outages.values())]
            if back >= self.start
        ]
        timed = zip(write_round(public_moves(end.moves)).split(), end.times, strict=True)
        self._playing = False
        return self._post(
            payloads.RoundEnded,
            end.time,
            round=end.round,
            report=end.report.as_json(end.round),
            moves=[payloads.Step(move=move, time=self._utc(time), at=self._at(time)) for move, time in timed],
            dealer_name=self._round_dealer,
            duration=self._at(end.time),
            shoe_reads=[ShoeRead(time=read.time, at=read.at) for read in reads],
            gaps=gaps,
            game=self.game,
        )

    def _post(
        self, kind: type[payloads.Sequenced], time: float, utc: datetime | None = None, **fields: Any
    ) -> Record:
        topic: Stream = "alerts" if kind in (payloads.Alert, payloads.Withdrawal) else "events"
        seq, utc = self._seqs[topic], utc or self._utc(time)
        envelope = {
            "table": self._table,
            "time": utc,
            "journal": self._journal,
            "seq": seq,
            "shadow": self.shadow,
        }
        message = kind.model_validate(envelope | {"id": f"{self._journal}-{topic}-{seq}"} | fields)
        self._seqs[topic] += 1
        return Record(time, utc, topic, encode(message), fields.get("round"))

    def _at(self, time: float) -> float:
        return round(float(time - self.start), 3)


def read_message(record: Record) -> payloads.Sequenced:
    message: payloads.Sequenced = TOPICS[record.kind].payload.validate_json(record.body)
    return message


def standing_alerts(messages: Sequence[payloads.Sequenced]) -> list[payloads.Alert]:
    """Those that nothing later has withdrawn or taken the place of."""
    replaced = {getattr(message, "replaces", None) for message in messages}
    return [each for each in messages if isinstance(each, payloads.Alert) and each.id not in replaced]


def felt_views(moves: Iterable[str]) -> list[dict[str, Any]]:
    """The bare felt, then the felt after each move. One that does not fit leaves it as it is."""
    made: list[Move] = []
    views = [view := public_view(made)]
    for move in moves:
        with suppress(ValueError):
            longer = made + parse_round(move)
            view, made = public_view(longer), longer
        views.append(view)
    return [view.as_json() for view in views]
