"""Guesses that can be taken back. A cost is the natural log of the odds against."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

PROOF = 7.0  # an innocent account is ruled out only at odds of over 1,000 to 1

_T = TypeVar("_T", bound=Hashable)


class Alternative(NamedTuple):
    cost: float
    question: Hashable
    answer: Hashable


class Choices:
    def __init__(self, forced: Mapping[Hashable, Hashable]) -> None:
        self.forced = forced
        self.cost = 0.0
        self.alternatives: list[Alternative] = []

    def pick(self, question: Hashable, answers: Iterable[tuple[_T, float]]) -> _T:
        """The cheapest answer, unless another is forced."""
        costs = dict(answers)
        best = min(costs, key=costs.__getitem__)
        if question in self.forced:
            chosen = next((answer for answer in costs if answer == self.forced[question]), best)
            self.cost += costs[chosen] - costs[best]
            return chosen
        for answer, cost in costs.items():
            if answer != best and cost - costs[best] < PROOF:
                self.alternatives.append(Alternative(cost - costs[best], question, answer))
        return best

    def whether(self, question: Hashable, evidence: float) -> bool:
        """Yes if the evidence, in log-odds, is for it."""
        return evidence > 0 if abs(evidence) >= PROOF else self.pick(question, [(False, evidence), (True, 0)])
