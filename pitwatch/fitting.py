"""Recordings whose rounds are known, as lessons for the tracker's parameters."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from pitwatch.errors import InputError
from pitwatch.files import read_text
from pitwatch.layouts import load_layout
from pitwatch.profiles import load_rules
from pitwatch.station.analysis import analyze
from pitwatch.station.pipeline import MakeWatcher
from table_state.cards import parse_card
from table_state.felt import Felt
from table_state.rules import Rules
from table_state.tracker import Tracker
from table_state.tracking.evidence import Evidence
from table_state.tracking.fitting import labelled_terms
from table_state.tracking.parameters import Parameters, Term

_MOST_CHARACTERS = 20_000_000  # of labels: weeks of play
_Cards = list[Annotated[str, AfterValidator(lambda text: str(parse_card(text)))]]


class _Hand(BaseModel):
    cards: _Cards


class _Box(BaseModel):
    box: int
    hands: list[_Hand]


class _Label(BaseModel):
    start: float
    end: float
    dealer: _Cards
    boxes: list[_Box]


class _Truth(BaseModel):
    rules: str | None = None
    video: str = "table.mp4"
    rounds: Annotated[list[_Label], Field(min_length=1)]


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


class Recording:
    def __init__(self, folder: Path, rules: str | None = None) -> None:
        """Raises InputError."""
        self.folder, path = folder, folder / "truth.json"
        try:
            truth = _Truth.model_validate_json(read_text(path, _MOST_CHARACTERS))
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                ": ".join(filter(None, [str(path), ".".join(map(str, problem["loc"])), problem["msg"]]))
            ) from None
        if not (rules := rules or truth.rules):
            raise InputError(f"{path}: it names no rules, so give --rules")
        self.labels = [label.model_dump() for label in truth.rounds]
        self._video, self._layout, self._rules = (
            folder / truth.video,
            load_layout(folder / "layout.toml"),
            load_rules(rules),
        )

    def lessons(self, watchers: MakeWatcher, parameters: Parameters) -> Lessons:
        lessons = Lessons(self.labels)

        def tracker(rules: Rules, felt: Felt, first_round: int) -> Tracker:
            return Tracker(rules, felt, first_round, parameters, lessons.learn)

        for _ in analyze(self._video, self._layout, self._rules, make_watcher=watchers, make_tracker=tracker):
            pass
        return lessons
