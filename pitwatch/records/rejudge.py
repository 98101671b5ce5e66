"""Judging a journal's rounds again from their inputs, and setting that beside what was published."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from pitwatch.messaging.payloads import RoundEnded, RoundStarted, Sequenced
from pitwatch.records.archive import Archive
from pitwatch.records.bodies import Span
from pitwatch.records.chain import Record, Row
from pitwatch.records.message_builder import LEAD, MessageBuilder, read_message
from pitwatch.records.replay import Round, any_day
from table_state.events import Event
from table_state.felt import Felt
from table_state.observations import Observation, Sensor
from table_state.rules import Rules
from table_state.tracker import Tracker
from table_state.tracking.parameters import Parameters

_INPUTS = ("observations", "shoe_read")
_OVERLAP = 2.0  # seconds by which a round may be closed after the next has begun

OBSERVATIONS: TypeAdapter[list[Observation]] = TypeAdapter(
    list[Annotated[Observation, Field(discriminator="type")]]
)


@dataclass(frozen=True)
class Judged:
    """A round as it is judged now. It is not `exact` if what the tracker knew before it is not on record."""

    start: float
    end: float
    ended: RoundEnded
    exact: bool


def rejudge(
    archive: Archive, run: int, rules: Rules | None = None, first: Round | None = None
) -> Iterator[Judged]:
    """Give one run's inputs to this version's tracker, under the rules of that time or under others.

    To begin at the round `first`, only the round before it is gone over, whose end it may overlap.
    """
    settings = json.loads(next(archive.rows(first=run)).record.body)
    start, begun = _where_to_begin(archive, run, settings, first)
    rerun = _Rerun(archive, settings, rules, exact=start == run)
    for row in archive.rows(first=max(start, run + 1)):
        if row.kind == "run":
            yield from rerun.cut_short()
            return
        if row.kind in _INPUTS and row.body is None:
            rerun = rerun if rerun.is_fresh else _Rerun(archive, settings, rules, exact=False)
            rerun.exact = False
        elif row.kind == "round" and row.body is not None and not rerun.exact:
            rerun.recall(Span.model_validate_json(row.record.body).memory)
        elif row.kind in (*_INPUTS, "stop"):
            yield from (judged for judged in rerun.observe(row) if row.number > begun)


def _where_to_begin(
    archive: Archive, run: int, settings: dict[str, Any], first: Round | None
) -> tuple[int, int]:
    """The first record to go over, and the last that is only gone over to lead up to `first`."""
    if not first or first.ended.round == settings["first_round"]:
        return run, run
    before = archive.span(first.ended.round - 1)
    return (before[1].first, before[0].number) if before else (first.span.first, run)


def compare(
    archive: Archive, run: int, live: list[Round], rules: Rules | None, *, to_end: bool = True
) -> Iterator[dict[str, Any]]:
    """Set rounds of one run beside their new judgement. Time pairs them, since numbers may have shifted."""
    again, judged = rejudge(archive, run, rules), None
    for before, found in pairwise([None, *live]):
        assert found
        if not before or found.ended.round > before.ended.round + 1:
            again = rejudge(archive, run, rules, found)
            judged = next(again, None)
        while judged and judged.end < found.span.start + LEAD + _OVERLAP < found.span.end:
            yield _outcome(archive, None, judged)
            judged = next(again, None)
        if judged and judged.start + LEAD <= found.span.end:
            yield _outcome(archive, found, judged)
            judged = next(again, None)
        else:
            yield _outcome(archive, found, None)
    while to_end and (judged := judged or next(again, None)):
        yield _outcome(archive, None, judged)
        judged = None


def _outcome(archive: Archive, live: Round | None, again: Judged | None) -> dict[str, Any]:
    then, now = (_gist(each.ended) if each else {} for each in (live, again))
    changes = {
        key: {"then": then.get(key), "now": now.get(key)}
        for key in then or now
        if then.get(key) != now.get(key)
    }
    result = "new" if not live else "differs" if changes else "same"
    inputs = archive.rows(first=live.span.first, last=live.last) if live else ()
    if any(row.kind in _INPUTS and row.body is None for row in inputs):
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
    # A probability is left out: it moves with every refit, and the release's journals have none.
    unsaid: Any = {"round": True, "probability": True, "findings": {"__all__": {"probability"}}}
    return ended.report.model_dump(mode="json", exclude=unsaid) | {"moves": moves}


class _Rerun:
    """A tracker, and the messages of the round that it has open."""

    def __init__(self, archive: Archive, run: dict[str, Any], rules: Rules | None, *, exact: bool) -> None:
        layout = run["layout"]
        boxes = {int(number): (x, y) for number, (x, y) in layout["boxes"].items()}
        rules = rules or Rules.model_validate(run["rules"])
        parameters = Parameters.model_validate(run.get("parameters", {}))
        self._tracker = Tracker(rules, Felt(tuple(layout["dealer"]), boxes), run["first_round"], parameters)
        self._message_builder = MessageBuilder(archive.table, archive.id, {"events": 1, "alerts": 1}, any_day)
        self.exact, self.is_fresh, self._time = exact, True, 0.0
        self._has_shoe = bool(run["shoe_protocol"])
        self._story: list[Record] = []

    def recall(self, memory: str) -> None:
        if memory:
            self._tracker.recall(memory)
            self.exact, self.is_fresh = True, False

    def observe(self, row: Row) -> Iterator[Judged]:
        if (
            self.is_fresh and self._has_shoe and not self.exact
        ):  # the word that it was in service came earlier
            self._tracker.observe(Sensor(0, "shoe", True))
        self._time, self.is_fresh = row.time, False
        if row.kind == "stop":
            yield from self._judge(self._tracker.finish(row.time))
            return
        for observation in OBSERVATIONS.validate_python(json.loads(row.record.body)):
            yield from self._judge(self._tracker.observe(observation))

    def _judge(self, events: list[Event]) -> Iterator[Judged]:
        for event in events:
            yield from self._take([self._message_builder.tell(event, {"dealer": [], "boxes": []})])

    def cut_short(self) -> Iterator[Judged]:
        return self._take(self._message_builder.cut_short(self._story, self._time) if self._story else [])

    def _take(self, records: list[Record]) -> Iterator[Judged]:
        for record in (record for record in records if record.round):
            message: Sequenced = read_message(record)
            self._story = [record] if isinstance(message, RoundStarted) else [*self._story, record]
            if isinstance(message, RoundEnded):
                yield Judged(self._story[0].time - LEAD, record.time, message, self.exact)
                self._story = []
