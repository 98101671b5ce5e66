"""Writes a table's inputs, and what was concluded from them, into its journal."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import timedelta
from importlib.metadata import version
from typing import Any

from calibration.layout import Layout
from pitwatch.messaging.payloads import Alert, Stream
from pitwatch.records.bodies import Request, Span
from pitwatch.records.chain import INPUTS, MESSAGES, Kind, Record
from pitwatch.records.journal import Journal
from pitwatch.records.message_builder import LEAD, MessageBuilder, read_message
from pitwatch.records.outbox import Outbox
from pitwatch.records.replay import READS
from pitwatch.records.sealing import Sealing
from pitwatch.station.clock import Clock
from pitwatch.station.config import TableConfig
from pitwatch.station.pipeline import Input
from shoe_driver.log import Read
from table_state import events
from table_state.observations import Drawn, Observation, Tick

IDLE = 10.0  # seconds that ticks may wait: they come all day, and are not worth wearing out a memory card for
SAME_DEALER = timedelta(minutes=30)  # a station that was off for longer no longer knows who is dealing


class JournalWriter:
    """Inputs and their conclusions are written together, so a crash never parts them."""

    def __init__(self, config: TableConfig, journal: Journal, clock: Clock) -> None:
        self._config, self._journal, self._clock = config, journal, clock
        seqs: dict[Stream, int] = {topic: Outbox(journal).next_seq(topic) for topic in ("events", "alerts")}
        self.message_builder = MessageBuilder(config.table, journal.id, seqs, clock.utc)
        self.message_builder.shadow = config.shadow
        self.first_round, self.run = journal.last_round() + 1, 0
        self._sealing, self._unsealed = Sealing.resumed(config.rules, journal), journal.unsealed()
        self._flagged: int | None = None
        self._ended = self.first_round - 1
        self._observations: list[Observation] = []
        self._records: list[Record] = []

    def begin(self, time: float, layout: Layout, models: Mapping[str, str], configured_game: str) -> None:
        """Note all that judging this run again would need. Addresses, which may hold passwords, are not."""
        config = self._config
        self.message_builder.dealer_name = self._last_dealer(time)
        run = {
            "software": version("pitwatch"),
            "models": models,
            "parameters": config.parameters.model_dump(mode="json"),
            "first_round": self.first_round,
            "dealer_name": self.message_builder.dealer_name,
            "rules": config.rules.model_dump(mode="json"),
            "configured_game": configured_game,  # staff may have changed the game since
            "layout": asdict(layout),
            "shoe_protocol": config.shoe and config.shoe.protocol,
        }
        closing = self._close_last_run()
        for record in closing:
            if record.kind == "events":
                self._sealing.tell(read_message(record))
        self.run = self._journal.append(*closing, self._record(time, "run", _json(run)))
        self.message_builder.game = config.rules.name

    def hear(self, inputs: Sequence[Input]) -> None:
        """Take in what the tracker is about to be given. `announce` writes it."""
        for each in inputs:
            if isinstance(each, Read):
                self._add(each.time, "shoe_bytes", _json({"hex": each.data.hex()}))
                continue
            if isinstance(each, Drawn):
                self._add(each.time, "shoe_read", _json([asdict(each)]))
            else:
                self._observations.append(each)
            self._records += self.message_builder.hear(each)
            self._sealing.hear(each)
            self._unseal(each.time)

    def stop(self, time: float) -> None:
        self._add(time, "stop")

    def announce(self, news: Sequence[events.Event], view: dict[str, Any]) -> None:
        """Write the inputs so far, and journal and queue these events. `view` is the felt as it is now."""
        seen = self._observations
        is_idle = all(isinstance(each, Tick) and each.time < seen[0].time + IDLE for each in seen)
        if is_idle and not news and not self._records:
            return
        self._gather()
        # An error that only the sweep proves comes when the felt is already bare.
        swept = {
            end.round: end.report.as_json(end.round) for end in news if isinstance(end, events.RoundEnded)
        }
        for event in news:
            self._records.append(
                self.message_builder.tell(event, swept.get(getattr(event, "round", 0), view))
            )
            self._follow_up(event)
        records, self._records = self._records, []
        self._journal.append(*records)

    def note(self, kind: Kind, body: str, round_number: int | None = None) -> None:
        self._journal.append(self._record(self._clock.now(), kind, body, round_number))

    def equipment(self, part: str, ok: bool, reason: str) -> None:
        self._journal.append(self.message_builder.equipment(self._clock.now(), part, ok, reason))

    def _follow_up(self, event: events.Event) -> None:
        if self._records[-1].kind == "events":
            self._sealing.tell(read_message(self._records[-1]))
        if isinstance(event, events.Alert | events.Withdrawal) and event.round <= self._ended:
            self._send_again(
                event.time, event.round, isinstance(event, events.Alert) and not event.provisional
            )
        if isinstance(event, events.Alert) and not event.provisional:
            self._flagged = event.round  # even if it is withdrawn, staff may have acted on it
        if isinstance(event, events.RoundEnded):
            ended, self._ended = self._records[-1], event.round
            self._add(
                event.time,
                "dealt",
                READS.dump_json(self.message_builder.dealt.pop(event.round)).decode(),
                event.round,
            )
            start = self._record(self.message_builder.start, "round", round_number=event.round)
            flagged = self._flagged == event.round or bool(event.report.findings)
            self._records += self._summary(self.run, start, ended, flagged, event.memory)
        self._unseal(event.time)

    def _unseal(self, time: float) -> None:
        if (over := self._sealing.unsealed) > self._unsealed:
            sql = (
                "SELECT DISTINCT round FROM records INDEXED BY records_by_round"
                " WHERE round > ? AND round <= ? AND kind = 'request' AND body IS NOT NULL"
            )
            sent, self._unsealed = self._journal.query(sql, self._unsealed, over), over
            self._add(time, "unseal", round_number=over)
            for [number] in sent if self._config.shoe else ():
                self._add(time, "request", Request().model_dump_json(), number)

    def _send_again(self, time: float, number: int, is_finding: bool) -> None:
        """News of a round that has ended makes any export of it out of date."""
        if is_finding or any(self._journal.rows("request", round=number)):
            self._add(time, "request", Request(flagged=is_finding).model_dump_json(), number)

    def _summary(
        self, run: int, start: Record, ended: Record, flagged: bool, memory: str = ""
    ) -> list[Record]:
        """The records that close a round whose clip begins at `start`."""
        before = self._journal.highest(
            "SELECT number FROM records NOT INDEXED WHERE number > ? AND kind = 'observations' AND time < ?"
            " ORDER BY number DESC LIMIT 1",
            run,
            start.time,
        )
        span = Span(
            run=run, first=(before or run) + 1, start=start.time, end=ended.time, utc=start.utc, memory=memory
        )
        summary = ended._replace(kind="round", body=span.model_dump_json())
        request = summary._replace(kind="request", body=Request(flagged=True).model_dump_json())
        return [summary, request] if flagged else [summary]

    def _close_last_run(self) -> list[Record]:
        """Give a round that a crash cut off its verdict."""
        journal, number = self._journal, self.first_round - 1
        story = [row.record for row in journal.rows(*MESSAGES, round=number)]
        run, last = journal.latest("run"), journal.latest(*INPUTS)
        if not story or not run or not last or journal.span(number):
            return []
        first, end = story[0], max(last.time, story[-1].time)
        records = self.message_builder.cut_short(story, end)
        messages = [read_message(record) for record in story]
        flagged = any(isinstance(message, Alert) and message.type == "finding" for message in messages)
        start = first._replace(time=first.time - LEAD, utc=first.utc - timedelta(seconds=LEAD))
        return records + self._summary(run.number, start, records[-1], flagged)

    def _last_dealer(self, time: float) -> str | None:
        last = self._journal.latest("observations")
        if not last or abs(self._clock.utc(time) - last.record.utc) > SAME_DEALER:
            return None
        run = self._journal.latest("run")
        change = self._journal.latest(
            "command",
            where=f'number > {run.number if run else 0} AND instr(body, \'"type":"dealer_change"\')',
        )
        said = change or run
        name: str | None = json.loads(said.record.body)["dealer_name"] if said else None
        return name

    def _add(self, time: float, kind: Kind, body: str = "{}", round_number: int | None = None) -> None:
        self._gather()
        self._records.append(self._record(time, kind, body, round_number))

    def _gather(self) -> None:
        if seen := self._observations:
            body = _json([asdict(each) for each in seen])
            self._records.append(self._record(max(each.time for each in seen), "observations", body))
            self._observations = []

    def _record(self, time: float, kind: Kind, body: str = "{}", round_number: int | None = None) -> Record:
        return Record(float(time), self._clock.utc(time), kind, body, round_number)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda numbers: numbers.tolist())  # NumPy's
