"""Judging a journal's rounds again from their inputs, and setting that beside what was published."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from pitwatch.messaging.payloads import RoundEnded, RoundStarted, Sequenced
from pitwatch.records.archive import Archive
from pitwatch.records.chain import Record, Row
from pitwatch.records.message_builder import LEAD, MessageBuilder, read_message
from pitwatch.records.replay import Round, any_day
from table_state.events import Event
from table_state.felt import Felt
from table_state.observations import Observation, Sensor
from table_state.rules import Rules
from table_state.tracker import Tracker

_OVERLAP = 2.0  # seconds by which a round may be closed after the next has begun

_OBSERVATIONS: TypeAdapter[list[Observation]] = TypeAdapter(
    list[Annotated[Observation, Field(discriminator="type")]]
)


@dataclass(frozen=True)
class Judged:
    """A round as it is judged now. It is not `exact` if inputs before it in its run have expired."""

    start: float
    end: float
    ended: RoundEnded
    exact: bool


def rejudge(archive: Archive, run: int, rules: Rules | None = None) -> Iterator[Judged]:
    """Give one run's inputs to this version's tracker, under the rules of that time or under others."""
    rows = archive.rows(first=run)
    settings = json.loads(next(rows).record.body)
    rerun: _Rerun | None = _Rerun(archive, settings, rules, exact=True)
    for row in rows:
        if row.kind == "run":
            yield from rerun.cut_short() if rerun else ()
            return
        if row.kind == "stop":
            yield from rerun.judge(rerun.tracker.finish(row.time)) if rerun else ()
        elif row.kind in ("observations", "shoe_read"):
            rerun = None if row.body is None else rerun or _Rerun(archive, settings, rules, exact=False)
            yield from rerun.observe(row) if rerun else ()


def compare(
    archive: Archive, run: int, live: list[Round], rules: Rules | None, *, to_end: bool = True
) -> Iterator[dict[str, Any]]:
    """Set rounds of one run beside their new judgement. Time pairs them, since numbers may have shifted."""
    again = rejudge(archive, run, rules)
    judged = next(again, None)
    for found in live:
        while judged and judged.end < found.span.start + LEAD + _OVERLAP < found.span.end:
            yield _outcome(archive, None, judged)
            judged = next(again, None)
        if judged and judged.start + LEAD <= found.span.end:
            yield _outcome(archive, found, judged)
            judged = next(again, None)
        else:
            yield _outcome(archive, found, None)
    while judged and to_end:
        yield _outcome(archive, None, judged)
        judged = next(again, None)


def _outcome(archive: Archive, live: Round | None, again: Judged | None) -> dict[str, Any]:
    then, now = (_gist(each.ended) if each else {} for each in (live, again))
    changes = {
        key: {"then": then.get(key), "now": now.get(key)}
        for key in then or now
        if then.get(key) != now.get(key)
    }
    result = "new" if not live else "differs" if changes else "same"
    if live and not again and not any(archive.rows("observations", first=live.span.first, last=live.last)):
        result, changes = "expired", {}
    return {
        "table": archive.table,
        "journal": archive.id,
        "round": live and live.ended.round,
        "result": result,
        "exact": not again or again.exact,
        "differences": changes,
    }


def _gist(ended: RoundEnded) -> dict[str, Any]:
    moves = " ".join(step.move for step in ended.moves)
    return ended.report.model_dump(mode="json", exclude={"round"}) | {"moves": moves}


class _Rerun:
    """A tracker, and the messages of the round that it has open."""

    def __init__(self, archive: Archive, run: dict[str, Any], rules: Rules | None, *, exact: bool) -> None:
        layout = run["layout"]
        boxes = {int(number): (x, y) for number, (x, y) in layout["boxes"].items()}
        rules = rules or Rules.model_validate(run["rules"])
        self.tracker = Tracker(rules, Felt(tuple(layout["dealer"]), boxes), run["first_round"])
        self._message_builder = MessageBuilder(archive.table, archive.id, {"events": 1, "alerts": 1}, any_day)
        self._exact, self._time = exact, 0.0
        self._story: list[Record] = []
        if run["shoe_protocol"] and not exact:  # the word that the shoe was in service has expired
            self.tracker.observe(Sensor(0, "shoe", True))

    def observe(self, row: Row) -> Iterator[Judged]:
        self._time = row.time
        for observation in _OBSERVATIONS.validate_python(json.loads(row.record.body)):
            yield from self.judge(self.tracker.observe(observation))

    def judge(self, events: list[Event]) -> Iterator[Judged]:
        for event in events:
            yield from self._take([self._message_builder.tell(event, {"dealer": [], "boxes": []})])

    def cut_short(self) -> Iterator[Judged]:
        return self._take(self._message_builder.cut_short(self._story, self._time) if self._story else [])

    def _take(self, records: list[Record]) -> Iterator[Judged]:
        for record in (record for record in records if record.round):
            message: Sequenced = read_message(record)
            self._story = [record] if isinstance(message, RoundStarted) else [*self._story, record]
            if isinstance(message, RoundEnded):
                yield Judged(self._story[0].time - LEAD, record.time, message, self._exact)
                self._story = []
