"""What a second stack says of a hand's next card."""

import math

from table_state.moves import Action
from table_state.tracking.evidence import Evidence
from table_state.tracking.hands import Hand
from table_state.tracking.parameters import GIVEN, Terms
from table_state.tracking.spots import Spot

_HIT_AFTER_STACK = GIVEN, -math.log(0.005)  # a late bet for the dealer, say; a split is not a hit
_DOUBLE_WITHOUT = GIVEN, -math.log(0.3)  # it may be free, be put on top, or go unseen
_DOUBLE_ALONG = GIVEN, -math.log(0.1)  # its card is laid as a hit's would be


def with_stacks(
    choices: list[tuple[Action, Terms]], hand: Hand, spot: Spot, evidence: Evidence
) -> list[tuple[Action, Terms]]:
    """`choices` are what the card's angle allows, a hit first."""
    if (stacks := evidence.second_stacks.get(hand.box)) is None:
        return choices
    (_, hit), *doubles = choices
    if not any(hand.last_dealt < seen and since < spot.first.seen for since, seen in stacks):
        return [("deal", hit), *((action, (*terms, _DOUBLE_WITHOUT)) for action, terms in doubles)]
    along: list[tuple[Action, Terms]] = [("double", (*hit, _DOUBLE_ALONG))]
    return [("deal", (*hit, _HIT_AFTER_STACK)), *(doubles or along)]
