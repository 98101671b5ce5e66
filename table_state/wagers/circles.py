"""What has been seen in each bet circle."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from table_state.felt import Felt
from table_state.observations import Point, Reached, Stack, Stacks
from table_state.public import WagerView

# Millimetres between the middles of stacks, or from the middle of a bet circle.
SAME_PLACE = 14.0
TOUCHING = 56.0  # a chip is 39 across
IN_CIRCLE = 50.0

_MOST_LOOKS = 400  # at one circle in one round


class Change(NamedTuple):
    """From one look at a circle to the next."""

    look: Stacks
    came: list[Stack]  # to an empty place
    went: list[Point]
    altered: list[Point]  # another stack may lie there now, or the same one with more or fewer chips
    obscured: list[Point]  # something has come there that was not made out
    cleared: list[Point]  # and such a thing has gone from there

    @classmethod
    def between(cls, before: Stacks, after: Stacks) -> "Change":
        was, now = places(before), places(after)
        came = [stack for stack in after.stacks if not near(stack.center, was)]
        altered = [stack.center for stack in after.stacks if stack.changed and stack not in came]
        obscured = [place for place in after.unsure if not near(place, before.unsure)]
        cleared = [place for place in before.unsure if not near(place, [*after.unsure, *now], TOUCHING)]
        return cls(after, came, [place for place in was if not near(place, now)], altered, obscured, cleared)

    @property
    def may_be_dealers(self) -> bool:
        return self.look.arms != ("player",)

    @property
    def had_both_arms(self) -> bool:
        """Chips can then pass from hand to hand, and never be seen at rest."""
        return len(self.look.arms) > 1

    @property
    def added(self) -> list[Point]:
        """Where chips may have been put down."""
        return [*(stack.center for stack in self.came), *self.altered, *self.obscured]

    def disturbs(self, stacks: list[Point]) -> bool:
        return any(near(place, stacks) for place in (*self.went, *self.altered))

    def set_beside(self, stacks: list[Point]) -> list[Point]:
        """The stacks that were put down touching these."""
        put = (stack.center for stack in self.came if stack.changed and not stack.is_side_bet)
        return [place for place in put if near(place, stacks, TOUCHING)]


class Circles:
    def __init__(self, felt: Felt, looks: Iterable[Stacks] = ()) -> None:
        self.centers = felt.boxes
        self.looks: dict[int, list[Stacks]] = defaultdict(list)
        self.is_watched = False
        self._reached: dict[int, float] = {}  # since when each has been hidden
        for look in looks:
            self.see(look)

    def see(self, news: Stacks | Reached) -> None:
        self.is_watched = True
        if isinstance(news, Reached):
            self._reached.setdefault(news.box, news.time)
        elif news.box in self.centers:
            self._reached.pop(news.box, None)
            self.looks[news.box] = [*self.looks[news.box][-_MOST_LOOKS:], news]

    def keep_from(self, time: float) -> list[Stacks]:
        """Forget what is earlier, and give what is left."""
        for box in self.looks:
            self.looks[box] = self.onward(box, time) or self.looks[box]
        return [look for box in sorted(self.looks) for look in self.looks[box]]

    def onward(self, box: int, time: float) -> list[Stacks]:
        """The last look by this time, and all that followed. Empty if there had been none."""
        earlier = sum(look.time <= time for look in self.looks[box])
        return self.looks[box][earlier - 1 :] if earlier else []

    def is_hidden(self, box: int) -> bool:
        return box in self._reached

    def clear_until(self, box: int, now: float) -> float:
        """Up to when the last look holds."""
        return self._reached.get(box, now)

    def bet(self, look: Stacks) -> Point | None:
        """The stack nearest the middle of the circle, if one is inside it."""
        center = self.centers[look.box]
        stacks = (stack.center for stack in look.stacks if not stack.is_side_bet)
        inside = (place for place in stacks if math.dist(place, center) < IN_CIRCLE)
        return min(inside, key=lambda place: math.dist(place, center), default=None)

    def wagers(self, time: float) -> Mapping[int, bool]:
        """Whether each circle has held chips since this time. One that leaves any doubt is left out."""
        known = {}
        for box in self.centers:
            looks = self.onward(box, time)
            if any(map(self.bet, looks)):
                known[box] = True
            elif looks and not self.is_hidden(box) and not any(it.stacks or it.unsure for it in looks):
                known[box] = False
        return known

    def second_stacks(self, time: float) -> Mapping[int, list[tuple[float, float]]]:
        """Between which times, since this one, each player set a stack beside the wager."""
        return {box: list(self._second_stacks(box, time)) for box, held in self.wagers(time).items() if held}

    def _second_stacks(self, box: int, time: float) -> Iterator[tuple[float, float]]:
        for before, after in pairwise(self.onward(box, time)):
            if "player" in after.arms and Change.between(before, after).set_beside(self._wager(before)):
                yield after.since, after.time

    def view(self) -> tuple[WagerView, ...]:
        """As last seen. A stack counts if it is the bet, or touches it."""
        counts = ((box, len(self._wager(looks[-1]))) for box, looks in self.looks.items() if looks)
        return tuple(WagerView(box, stacks) for box, stacks in sorted(counts) if stacks)

    def _wager(self, look: Stacks) -> list[Point]:
        bet = self.bet(look)
        return [place for place in places(look) if bet and near(place, [bet], TOUCHING)]


def changes(looks: list[Stacks]) -> list[Change]:
    return [Change.between(before, after) for before, after in pairwise(looks)]


def places(look: Stacks) -> list[Point]:
    return [stack.center for stack in look.stacks]


def distance(place: Point, others: Iterable[Point]) -> float:
    return min((math.dist(place, other) for other in others), default=math.inf)


def near(place: Point, others: Iterable[Point], within: float = SAME_PLACE) -> bool:
    return distance(place, others) <= within
