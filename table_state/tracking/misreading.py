"""Whether one misread card would clear the dealer.

The search weighs that too, but in a long round a faint doubt about an early card is crowded out of it.
"""

import math
from collections.abc import Iterable, Iterator

from table_state.cards import UNKNOWN, Card
from table_state.findings import Finding
from table_state.referee import judge
from table_state.tracking.hands import Laid
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.search import WIDE

Mistake = tuple[str, int | None]  # a finding's code and box


def odds_of_misreading(round_: Interpretation) -> dict[Mistake, float]:
    """For each error: that one card has another value, which clears it, against its being as it was read."""
    moves, evidence = round_.moves, round_.evidence
    by_shoe = round_.pairing.faces() if round_.pairing else {}
    odds = dict.fromkeys(mistakes(round_.report.findings), 0.0)
    for place, step in enumerate(round_.played):
        if not step.laid or step.id in by_shoe or moves[place].card == UNKNOWN or step.action == "discard":
            continue
        for card, chance in _other_values(step.laid):
            other = [*moves[:place], moves[place]._replace(card=card), *moves[place + 1 :]]
            left = mistakes(judge(other, evidence.rules, swept=evidence.swept, camera=True).findings)
            for cleared in odds.keys() - left if len(left) < len(odds) else ():
                odds[cleared] += chance / evidence.model.parameters.slip
    return odds


def mistakes(findings: Iterable[Finding]) -> set[Mistake]:
    return {(finding.code, finding.box) for finding in findings}


def _other_values(laid: Laid) -> Iterator[tuple[Card, float]]:
    if not (laid.shown and laid.spot and laid.shown.side == laid.spot.side == "up"):
        return
    face, moved = laid.shown.face, laid.spot.face
    if laid.spot is not laid.shown:
        face = face.with_more(moved.ranks, moved.suits)
    for other, cost in face.values(WIDE.least_chance):
        if other.card.value != laid.card.value:
            yield other.card, math.exp(-cost)
