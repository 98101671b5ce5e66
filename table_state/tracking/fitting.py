"""Refitting the parameters from rounds whose cards are known."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from table_state.tracking.evidence import Evidence
from table_state.tracking.parameters import Parameters, Spread, Term
from table_state.tracking.search import USUAL, WIDE
from table_state.tracking.verdict import Weighing

# The tables whose outcomes are all counted in an account. The others are odds that no label shows.
_COUNTED = ("card ", "clutter ", "on ", "split cards", "whole cards", "hit lies", "row grows")
_PRIOR = 30  # how many values the starting parameters are worth
_MOST_NARROWING = (
    3  # one fit makes nothing more than this many times rarer, or its spread half as much tighter
)


def labelled_terms(evidence: Evidence, label: Mapping[str, Any]) -> list[Term] | None:
    """The terms of the likeliest interpretation that has the label's cards in its hands, if any has."""
    for width in (USUAL, WIDE):
        for round_ in Weighing(evidence, width).interpretations:
            if _placed(round_.report.as_json(0)) == _placed(label):
                hands = (round_.dealer, *round_.players)
                return [
                    *round_.account.terms,
                    *(term for hand in hands for term in hand.terms),
                    *round_.terms,
                ]
    return None


def refit(start: Parameters, terms: Iterable[Term]) -> Parameters:
    """Whatever the labelled dealers never did stays possible, since the next dealer may do it."""
    values: dict[str, list[Any]] = defaultdict(list)
    for name, value in terms:
        values[name].append(value)
    spreads = {name: _spread(spread, values[name]) for name, spread in start.spreads.items()}
    chances = {
        name: _chances(table, Counter(values[name])) if name.startswith(_COUNTED) else table
        for name, table in start.chances.items()
    }
    return Parameters.model_validate(start.model_dump() | {"spreads": spreads, "chances": chances})


def _spread(start: Spread, values: Sequence[float]) -> Spread:
    """By expectation and maximisation, in which a value far out in the tails counts for little."""
    centre, scale, tails = start.centre, start.scale, start.tails
    for _ in range(20):
        weights = [(tails + 1) / (tails + ((value - centre) / scale) ** 2) for value in values]
        pairs = list(zip(weights, values, strict=True))
        centre = (sum(weight * value for weight, value in pairs) + _PRIOR * start.centre) / (
            sum(weights) + _PRIOR
        )
        squares = sum(weight * (value - centre) ** 2 for weight, value in pairs) + _PRIOR * start.scale**2
        scale = max(math.sqrt(squares / (len(values) + _PRIOR)), 2 * start.scale / _MOST_NARROWING)
    return start.model_copy(update={"centre": round(centre, 2), "scale": round(scale, 2)})


def _chances(start: Mapping[str, float], counts: Counter[str]) -> dict[str, float]:
    shares = {
        outcome: max(
            (counts[outcome] + _PRIOR * chance) / (counts.total() + _PRIOR), chance / _MOST_NARROWING
        )
        for outcome, chance in start.items()
    }
    return {outcome: float(f"{share / sum(shares.values()):.3g}") for outcome, share in shares.items()}


def _placed(report: Mapping[str, Any]) -> Counter[tuple[object, ...]]:
    """Each hand's ranks with its owner, in no order, which labels do not always give."""
    hands = [(box["box"], hand["cards"]) for box in report["boxes"] for hand in box["hands"]]
    return Counter(
        (box, *sorted(card[0] for card in cards)) for box, cards in [*hands, (0, report["dealer"])]
    )
