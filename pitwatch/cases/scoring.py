"""Judging a case's recording with this version, and holding the result against its labels."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pitwatch.cases.case import Case, LabelledRound
from pitwatch.cases.label import NO_ROUND, Outcome, Report, compare
from pitwatch.station.analysis import analyze
from pitwatch.station.pipeline import MakeWatcher
from table_state.events import RoundEnded
from table_state.timing import start_of
from table_state.tracker import Tracker
from table_state.tracking.parameters import Parameters


class Scored(NamedTuple):
    label: LabelledRound
    report: Report | None  # None if no round was seen there
    outcome: Outcome


def score(case: Case, watchers: MakeWatcher, parameters: Parameters) -> Iterator[Scored]:
    """A round that lies outside every label is a piece of its neighbour, and is not scored."""
    tracker = partial(Tracker, parameters=parameters)
    events = analyze(case.video, case.layout, case.rules, make_watcher=watchers, make_tracker=tracker)
    seen = [event for event in events if isinstance(event, RoundEnded)]
    for label in case.rounds:
        own = [each for each in seen if label.start <= _middle(each) < label.end]
        reports = [each.report.as_json(each.round) for each in sorted(own, key=lambda each: -len(each.moves))]
        # If it was taken for several rounds, the findings of them all would have been raised.
        findings = [finding for report in reports for finding in report["findings"]]
        report = reports[0] | {"findings": findings} if reports else None
        outcome = compare(report or NO_ROUND, label)
        yield Scored(label, report, outcome._replace(is_exact=outcome.is_exact and len(reports) <= 1))


def _middle(ended: RoundEnded) -> float:
    return (start_of(ended) + max(ended.times, default=ended.time)) / 2
