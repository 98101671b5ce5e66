"""Merging the hands' steps into one sequence: the proper order, unless the sensors proved another."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from table_state.cards import UNKNOWN, Card
from table_state.moves import Action, Move
from table_state.tracking.hands import Laid
from table_state.tracking.spots import NEVER


class Played(NamedTuple):
    """A step, with where it stands in the round."""

    action: Action
    box: int
    hand: int
    laid: Laid | None
    due: tuple[float, float]  # the stage and the box
    since: float
    seen: float
    is_face_down: bool = False

    @property
    def is_draw(self) -> bool:
        return self.action in ("deal", "down", "double")

    @property
    def id(self) -> int | None:
        return self.laid.id if self.laid else None

    def move(self, card: Card) -> Move:
        action = "deal" if self.action == "down" else self.action
        return Move(action, self.box, UNKNOWN if self.is_face_down else card, self.hand)


def merged(queues: Sequence[Sequence[Played]], read: Mapping[int | None, float]) -> list[Played]:
    """Each queue keeps its order. `read` is when the shoe read a card, by `Laid.id`, where that is sure."""
    proper = sorted([step for queue in queues for step in queue], key=lambda step: step.due)
    if not read and _may_be(proper) and all(a.due <= b.due for queue in queues for a, b in pairwise(queue)):
        return proper  # the usual case, at little cost
    waiting = [
        list(zip(reversed(queue), accumulate(map(_by, reversed(queue)), min), strict=True))
        for queue in queues
    ]
    ordered = []
    while waiting := [queue for queue in waiting if queue]:
        waiting.sort(key=lambda queue: queue[-1][0].due)
        heads = [queue[-1] for queue in waiting]
        free = (
            n
            for n, (step, _) in enumerate(heads)
            if not any(_came_first(*head, step, read) for head in heads)
        )
        ordered.append(waiting[next(free, 0)].pop()[0])
    return ordered


def _may_be(steps: Sequence[Played]) -> bool:
    after = accumulate([step.since for step in steps], max)
    return all(_by(step) >= since for step, since in zip(steps[1:], after, strict=False))


def _by(step: Played) -> float:
    """When the step had been taken for certain. Nothing is proved by a card that was only supposed."""
    return step.seen if step.action != "down" and (step.laid is None or step.laid.spot) else NEVER


def _came_first(one: Played, by: float, other: Played, read: Mapping[int | None, float]) -> bool:
    if one is other:
        return False
    if one.is_draw and other.is_draw and one.id in read and other.id in read:
        return read[one.id] < read[other.id]
    return by < other.since
