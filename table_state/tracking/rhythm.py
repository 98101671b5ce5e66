"""What the pace of the first deal shows."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from table_state.moves import DEALER
from table_state.tracking.evidence import Evidence
from table_state.tracking.hands import HOLE, PLAY, Step
from table_state.tracking.order import Played
from table_state.tracking.parameters import BRIEF
from table_state.tracking.spots import NEVER, Spot

BOX_UNSEEN = "The first deal paused at a box where no card was seen."
_PAUSE = 1.6  # times the longest wait for any other card


def beats_before(second: Step, steps: Sequence[Played], evidence: Evidence) -> float:
    """From the first deal's last card to the dealer's second face, in the rhythm of that deal."""
    dealt = [step.seen for step in steps if step.due[0] < PLAY and step.action == "deal"]
    if evidence.rules.first_cards == "down":
        dealt += [spot.seen for spot in evidence.spots if spot.side == "down"]
    times = sorted(time for time in dealt if time < second.seen) or [second.seen]
    beat = median([after - before for before, after in pairwise(times)] or [BRIEF])
    # It may have been read late. Where its place was bare after the deal, that dates it better.
    landed = _landed(second) if second.since > times[-1] - BRIEF else second.seen
    return max((landed - times[-1]) / max(beat, BRIEF / 3), 0.5)


def pauses_for_a_box(steps: Sequence[Played], evidence: Evidence) -> int:
    """How often the deal waited for as long as a card takes, each time that it came to one empty box."""
    deal = sorted([it for it in steps if it.due[0] < HOLE and it.action == "deal"], key=lambda it: it.due)
    landings = [(it.box, _landed(it.laid.shown.first)) for it in deal if it.laid and it.laid.shown]
    waits = [(before, after, then - now) for (before, now), (after, then) in pairwise(landings)]
    most = 0
    for box in evidence.lanes.keys() - {step.box for step in deal} - {DEALER}:
        there: list[float] = []
        elsewhere: list[float] = []
        for before, after, wait in waits:
            (there if before < box and (box < after or after == DEALER) else elsewhere).append(wait)
        if there and elsewhere and min(there) > _PAUSE * max(elsewhere) and min(elsewhere) > BRIEF / 4:
            most = max(most, len(there))
    return most


def _landed(card: Step | Spot) -> float:
    return card.seen if card.since == -NEVER else min(card.seen, card.since + BRIEF / 3)
