"""Recordings whose rounds are known, as lessons for the tracker's parameters."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from pitwatch.cases.case import Case
from pitwatch.station.analysis import analyze
from pitwatch.station.pipeline import MakeWatcher
from table_state.felt import Felt
from table_state.rules import Rules
from table_state.tracker import Tracker
from table_state.tracking.evidence import Evidence
from table_state.tracking.fitting import labelled_terms
from table_state.tracking.parameters import Parameters, Term


class Lessons:
    """The terms of each round that the camera saw well enough for its label to be followed."""

    def __init__(self, labels: Sequence[Mapping[str, Any]]) -> None:
        """Each label is a round report with its `start` and `end`."""
        self.terms: list[Term] = []
        self.rounds = 0
        self._labels = labels

    def learn(self, evidence: Evidence) -> None:
        middle = median([spot.seen for spot in evidence.spots] or [evidence.time])
        label = next((label for label in self._labels if label["start"] <= middle < label["end"]), None)
        if label and (terms := labelled_terms(evidence, label)):
            self.terms += terms
            self.rounds += 1


def lessons_of(case: Case, watchers: MakeWatcher, parameters: Parameters) -> Lessons:
    lessons = Lessons([label.model_dump() for label in case.rounds])

    def tracker(rules: Rules, felt: Felt, first_round: int) -> Tracker:
        return Tracker(rules, felt, first_round, parameters, lessons.learn)

    for _ in analyze(case.video, case.layout, case.rules, make_watcher=watchers, make_tracker=tracker):
        pass
    return lessons
