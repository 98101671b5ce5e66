"""The tracker's parameters as a file, and the labelled rounds that they are fitted from."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from pitwatch.files import load_toml
from table_state.felt import Felt
from table_state.observations import Observation
from table_state.rules import Rules
from table_state.tracker import Tracker
from table_state.tracking.evidence import Evidence
from table_state.tracking.fitting import labelled_terms
from table_state.tracking.parameters import Parameters, Term


class Lessons(NamedTuple):
    terms: list[Term]
    rounds: int  # that the camera saw well enough for their labels to be followed


def load_parameters(path: Path) -> Parameters:
    """Raises InputError."""
    return load_toml(path, Parameters.model_validate)


def write_parameters(parameters: Parameters) -> str:
    values = parameters.model_dump()
    spreads, chances = values.pop("spreads"), values.pop("chances")
    lines = ["# The tracker's parameters. docs/tracking.md explains them."]
    lines += [f"{name} = {value!r}" for name, value in values.items()]
    for heading, tables in (("spreads", spreads), ("chances", chances)):
        lines += ["", f"[{heading}]"]
        for name, table in tables.items():
            pairs = ", ".join(f'"{key}" = {value!r}' for key, value in table.items())
            lines.append(f'"{name}" = {{ {pairs} }}')
    return "\n".join(lines) + "\n"


def labelled(
    story: Iterable[Observation],
    rules: Rules,
    felt: Felt,
    labels: Sequence[Mapping[str, Any]],
    parameters: Parameters,
) -> Lessons:
    """Each label is a round report with its `start` and `end`."""
    taught: list[list[Term]] = []

    def learn(evidence: Evidence) -> None:
        middle = median([spot.seen for spot in evidence.spots] or [evidence.time])
        for label in (label for label in labels if label["start"] <= middle < label["end"]):
            taught.extend(filter(None, [labelled_terms(evidence, label)]))

    tracker, time = Tracker(rules, felt, parameters=parameters, on_round=learn), 0.0
    for observation in story:
        tracker.observe(observation)
        time = max(time, observation.time)
    tracker.finish(time)
    return Lessons([term for terms in taught for term in terms], len(taught))
