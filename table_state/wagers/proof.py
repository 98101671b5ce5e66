"""Whether the cards are sure enough to call a settlement wrong.

A settlement that does not fit is as likely to mean misread cards, unless they are very sure.
"""

import math
from dataclasses import replace

from table_state.findings import SETTLED_WRONGLY, Finding
from table_state.moves import DEALER
from table_state.referee import judge
from table_state.tracking.evidence import Evidence
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.rivals import missed_cards
from table_state.tracking.search import WIDE
from table_state.tracking.verdict import Weighing, rounded
from table_state.tracking.vetoes import veto
from table_state.wagers.circles import Circles
from table_state.wagers.deeds import Deed
from table_state.wagers.hands import Staked, has_ace_up


def proved(deeds: list[Deed], evidence: Evidence, circles: Circles) -> list[Finding]:
    """The findings that these deeds bring, each with the probability that the cards bear it out."""
    if not deeds:
        return []
    rivals, findings = Weighing(evidence, WIDE).interpretations, []
    best = rivals[0]
    for box in sorted({deed.hand.box for deed in deeds}):
        own = [deed for deed in deeds if deed.hand.box == box]
        found = errors(own, best, circles)
        if not found or veto(found[0], best) or any(doubt.box in (box, DEALER) for doubt in best.doubts):
            continue
        if (chance := _chance(own, rivals, circles)) >= evidence.model.parameters.proof:
            findings += [replace(error, probability=rounded(chance)) for error in _merged(found)]
    return findings


def errors(deeds: list[Deed], cards: Interpretation, circles: Circles) -> list[Finding]:
    """What the referee makes of these deeds, had these been the cards."""
    moves = [deed.hand.move(deed.what) for deed in deeds if deed.hand.due]
    uninsured = [it.hand.box for it in deeds if not (has_ace_up(cards) and _may_be_insured(it.hand, circles))]
    report = judge([*cards.moves, *moves], cards.evidence.rules, camera=True, uninsured=uninsured)
    return [finding for finding in report.findings if finding.code in SETTLED_WRONGLY]


def _may_be_insured(hand: Staked, circles: Circles) -> bool:
    """The insurance line lies beyond the stacks that are watched, and can be reached past any circle."""
    looks = [look for box in circles.centers for look in circles.onward(box, hand.dealt)[1:]]
    has_reached = any(look.since < hand.decided and look.arms != ("dealer",) for look in looks)
    return has_reached or not circles.onward(hand.box, hand.dealt)


def _chance(deeds: list[Deed], rivals: list[Interpretation], circles: Circles) -> float:
    best, box = rivals[0], deeds[0].hand.box
    parameters = best.evidence.model.parameters
    guilty, innocent = 0.0, parameters.unforeseen
    for rival in rivals:
        weight = math.exp(best.cost - rival.cost)
        if errors(deeds, rival, circles):
            guilty += weight * parameters.slip
        else:
            innocent += weight
    for cost, account in missed_cards(best):
        if any(account.boxes[each] is not best.account.boxes[each] for each in (box, DEALER)):
            innocent += math.exp(-cost)
    return guilty / (guilty + innocent)


def _merged(found: list[Finding]) -> list[Finding]:
    """The same slip at two hands of a box is one finding."""
    merged: dict[str, Finding] = {}
    for error in found:
        if first := merged.get(error.code):
            stakes = first.stakes and error.stakes and first.stakes + error.stakes
            error = replace(first, message=f"{first.message} {error.message}", stakes=stakes)
        merged[error.code] = error
    return list(merged.values())
