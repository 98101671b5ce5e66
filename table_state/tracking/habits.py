"""Learning where the present dealer lays cards, from rounds that were followed for sure."""

import math
from collections.abc import Iterable

from table_state.tracking.parameters import Model, Parameters, Spread, Term

# For each, the least scale that it may be given, in its own unit: no dealer is a machine.
_LEARNT = {
    "first ahead": 10.0,
    "first aside": 14.0,
    "step ahead": 6.0,
    "step aside": 6.0,
    "up ahead": 10.0,
    "up along": 15.0,
    "row along": 10.0,
}
_ENOUGH, _KEPT = 4, 24  # values of each


class Habits:
    def __init__(self, parameters: Parameters, values: dict[str, list[float]] | None = None) -> None:
        self._parameters = parameters
        self.values = {name: (values or {}).get(name, []) for name in _LEARNT}
        self.learn(())

    def learn(self, terms: Iterable[Term]) -> None:
        for name, value in terms:
            if name in _LEARNT:
                self.values[name] = [*self.values[name][1 - _KEPT :], round(value)]
        habits = {name: self._habit(name, each) for name, each in self.values.items() if len(each) >= _ENOUGH}
        self.model = Model(self._parameters, habits)

    def _habit(self, name: str, values: list[float]) -> Spread:
        centre = sum(values) / len(values)
        scale = math.sqrt(sum([(value - centre) ** 2 for value in values]) / (len(values) - 1))
        return self._parameters.spreads[name].model_copy(
            update={"centre": centre, "scale": max(scale, _LEARNT[name])}
        )
