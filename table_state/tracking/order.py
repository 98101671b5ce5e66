"""Merging each hand's steps into one sequence: the proper order, unless the camera proved another."""

from collections import deque
from collections.abc import Sequence

from table_state.cards import UNKNOWN
from table_state.moves import DEALER, Move
from table_state.rules import UP_VALUES, Rules
from table_state.tracking.hands import Hand, Step

_FIRST, _UP, _SECOND, _HOLE, _PEEK, _PLAY, _DEALER_PLAYS = range(7)

_Turn = tuple[int, float]


def in_order(steps: Sequence[Step], dealer: Hand, rules: Rules) -> list[Step]:
    peeked = dealer.natural and any(dealt.card.value in UP_VALUES[rules.peek] for dealt in dealer.cards)
    queues: dict[int, deque[tuple[_Turn, Step]]] = {}
    for step in steps:
        queue = queues.setdefault(step.box, deque())
        queue.append((_turn(step, len(queue), peeked), step))
    ordered = []
    while heads := [queue[0] for queue in queues.values() if queue]:
        soonest = min(step.seen for _, step in heads)
        possible = [head for head in heads if head[1].since <= soonest or head[1].seen == soonest]
        _, step = min(possible, key=lambda head: head[0])
        ordered.append(queues[step.box].popleft()[1])
    return ordered


def as_move(step: Step) -> Move:
    card = step.dealt.card if step.dealt and not step.face_down else UNKNOWN
    return Move(step.action, step.box, card, step.hand)


def _turn(step: Step, place: int, peeked: bool) -> _Turn:
    """When the step is due in a proper round, given its place among its box's steps."""
    if step.box != DEALER:
        if place < 2 and step.action == "deal":
            return (_FIRST, _SECOND)[place], step.box
        return _PLAY, step.box - 0.5 * (step.action == "switch")
    if place == 0:
        return _UP, 0
    if place == 1 and step.face_down:
        return _HOLE, 0
    return (_PEEK if peeked else _DEALER_PLAYS), 0
