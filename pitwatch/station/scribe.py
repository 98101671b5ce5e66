"""Writes a table's inputs into its journal, and its events into the journal and outbox as messages."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from calibration.layout import Layout
from pitwatch.messaging import payloads
from pitwatch.messaging.topics import encode
from pitwatch.records.journal import Journal, Kind, Record
from pitwatch.records.outbox import Outbox
from pitwatch.station.config import TableConfig
from pitwatch.station.pipeline import Input
from shoe_driver.log import Read
from table_state.events import Alert, CardPlayed, Event, RoundEnded, RoundStarted, ShoeShuffled, Withdrawal
from table_state.notation import write_round
from table_state.observations import Tick
from table_state.public import public_moves
from table_state.rules import Rules


class Scribe:
    def __init__(self, table: str, journal: Journal, clock: Callable[[], float]) -> None:
        self._table, self._journal, self._outbox, self._clock = table, journal, Outbox(journal), clock

    def begin(self, time: float, config: TableConfig, layout: Layout, first_round: int) -> None:
        """Everything that judging this run again would need. Addresses, which may hold passwords, are not."""
        run = {
            "software": version("pitwatch"),
            "first_round": first_round,
            "rules": TypeAdapter(Rules).dump_python(config.rules, mode="json"),
            "layout": asdict(layout) | {"homography": layout.homography.tolist()},
            "shoe_protocol": config.shoe and config.shoe.protocol,
        }
        self.note(time, "run", json.dumps(run))

    def note(self, time: float, kind: Kind, body: str = "{}") -> None:
        with self._journal.transaction():
            self._journal.append(Record(time, self._utc(time), kind, body))

    def record(self, inputs: Sequence[Input]) -> None:
        # Ticks come all day, and are not worth wearing out a memory card for.
        with self._journal.transaction(durable=not all(isinstance(each, Tick) for each in inputs)):
            for each in inputs:
                kind: Kind = "shoe_bytes" if isinstance(each, Read) else "observation"
                body = {"hex": each.data.hex()} if isinstance(each, Read) else asdict(each)
                text = json.dumps(body, default=lambda number: number.item())  # NumPy's numbers
                self._journal.append(Record(float(each.time), self._utc(each.time), kind, text))

    def announce(self, events: Sequence[Event], view: dict[str, Any]) -> None:
        """Journal and queue these events, all or none. `view` is the felt as it is now."""
        # An error that only the sweep proves comes when the felt is already bare.
        swept = {end.round: end.report.as_json(end.round) for end in events if isinstance(end, RoundEnded)}
        with self._journal.transaction():
            for event in events:
                topic: payloads.Stream = "alerts" if isinstance(event, Alert | Withdrawal) else "events"
                number = None if isinstance(event, ShoeShuffled) else event.round
                seq = self._outbox.next_seq(topic)
                envelope = {
                    "table": self._table,
                    "time": self._utc(event.time),
                    "journal": self._journal.id,
                    "id": f"{self._journal.id}-{topic}-{seq}",
                    "seq": seq,
                    "round": number,
                }
                message = self._message(event, envelope, swept.get(number or 0, view))
                self._outbox.add(Record(float(event.time), message.time, topic, encode(message), number), seq)

    def _message(self, event: Event, envelope: dict[str, Any], view: dict[str, Any]) -> payloads.Sequenced:
        match event:
            case RoundStarted():
                return payloads.RoundStarted(**envelope)
            case CardPlayed():
                return payloads.CardPlayed(**envelope, move=str(*public_moves([event.move])))
            case RoundEnded():
                timed = zip(write_round(public_moves(event.moves)).split(), event.times, strict=True)
                return payloads.RoundEnded(
                    **envelope,
                    report=payloads.Report.model_validate(event.report.as_json(event.round)),
                    moves=[payloads.Step(move=move, time=self._utc(time)) for move, time in timed],
                )
            case ShoeShuffled():
                return payloads.ShoeShuffled(**envelope)
            case Alert():
                envelope["id"] = self._alert_id(event.round, event.number)  # so that a later one can name it
                return payloads.Alert(
                    **envelope,
                    type="warning" if event.provisional else "finding",
                    finding=payloads.Finding.model_validate(event.finding.as_json()),
                    view=payloads.View.model_validate(view),
                    replaces=None if event.replaces is None else self._alert_id(event.round, event.replaces),
                )
            case Withdrawal():
                replaces = self._alert_id(event.round, event.replaces)
                return payloads.Withdrawal(**envelope, replaces=replaces, reason=event.reason)

    def _alert_id(self, round_number: int, number: int) -> str:
        return f"{self._journal.id}-round-{round_number}-alert-{number}"

    def _utc(self, time: float) -> datetime:
        """Counted back from now, so that it follows the system clock over months of running."""
        return datetime.now(UTC) - timedelta(seconds=self._clock() - float(time))
