"""Merging each hand's steps into one sequence: the proper order, unless the sensors proved another."""

from collections import deque
from collections.abc import Sequence

from table_state.cards import UNKNOWN
from table_state.moves import DEALER, Move
from table_state.rules import UP_VALUES, Rules
from table_state.tracking.draws import Matching
from table_state.tracking.hands import Hand, Step

_FIRST, _UP, _SECOND, _HOLE, _PEEK, _PLAY, _DEALER_PLAYS = range(7)

_Turn = tuple[int, float]


def in_order(steps: Sequence[Step], dealer: Hand, matching: Matching, rules: Rules) -> list[Step]:
    peeked = dealer.natural and any(dealt.card.value in UP_VALUES[rules.peek] for dealt in dealer.cards)
    shown = max((step.since for step in steps if step.box == DEALER), default=0)
    queues: dict[int, deque[tuple[_Turn, Step]]] = {}
    for step in steps:
        queue = queues.setdefault(step.box, deque())
        peeked &= step.box == DEALER or len(queue) < 2 or step.seen > shown
        queue.append((_turn(step, len(queue), peeked), step))
    landed = {step: time for step in steps if (time := matching.landed(step)) is not None}
    ordered = []
    while heads := [queue[0] for queue in queues.values() if queue]:
        waiting = [step for _, step in sorted(heads, key=lambda head: head[0])]
        free = (step for step in waiting if not any(_came_first(other, step, landed) for other in waiting))
        step = next(free, None) or min(waiting, key=lambda step: step.seen)
        ordered.append(queues[step.box].popleft()[1])
    return ordered


def as_move(step: Step) -> Move:
    card = step.dealt.card if step.dealt and not step.face_down else UNKNOWN
    return Move(step.action, step.box, card, step.hand)


def _came_first(one: Step, other: Step, landed: dict[Step, float]) -> bool:
    if one in landed and other in landed:
        return landed[one] < landed[other]
    return one.seen < min(other.since, landed.get(other, other.seen))


def _turn(step: Step, place: int, peeked: bool) -> _Turn:
    """When the step is due in a proper round, given its place among its box's steps."""
    if step.box != DEALER:
        if place < 2 and step.action == "deal":
            return (_FIRST, _SECOND)[place], step.box
        return _PLAY, step.box - 0.5 * (step.action == "switch")
    if place == 0:
        return _UP, 0
    if step.face_down:
        return _HOLE, 0
    return (_PEEK if peeked else _DEALER_PLAYS), 0
