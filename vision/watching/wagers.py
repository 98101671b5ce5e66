"""Watching the bet circles. Each is looked at after every disturbance, once it is at rest and in view."""

import math

import numpy as np

from calibration.layout import Layout
from table_state.observations import Arm, Observation, Reached, Stacks
from vision.camera.frames import Frame
from vision.images import Floats
from vision.reading.stacks import StackFinder
from vision.watching.arms import Arms
from vision.watching.felt_grid import FeltGrid
from vision.watching.felt_network import ARM
from vision.watching.motion import REST
from vision.watching.stacks import StackMemory

# Seconds.
_TRAIL = 0.25  # for which a place that moved counts as part of an arm
_UNSEEN = 0.6  # without a frame, in which anybody's hand could come and go


class WagerWatcher:
    def __init__(self, finder: StackFinder, layout: Layout, grid: FeltGrid) -> None:
        self._arms = Arms(layout, grid)
        boxes = [box for box, center in layout.boxes.items() if grid.sees(center)]
        self._memories = {box: StackMemory(box, layout, grid, finder) for box in boxes}
        self._since: dict[int, float] = {}  # when each circle that is disturbed was last at rest
        self._reached_by: dict[int, set[Arm]] = {}
        self._stirred: set[int] = set()  # by something on the players' side that was no known arm
        self._time = self._surveyed = -math.inf

    def see(self, frame: Frame, moved: Floats, covers: Floats, surveyed: float) -> list[Observation]:
        """`moved` is when each place last moved, and `covers` the felt network's word as of `surveyed`."""
        if surveyed > self._surveyed:
            self._arms.update(covers[ARM] > 0.5)
        before, self._time, self._surveyed = self._time, frame.time, surveyed
        last_moved = {box: float(moved.ravel()[self._arms.circles[box]].max()) for box in self._memories}
        is_after_gap = frame.time - before > _UNSEEN
        busy = [
            box
            for box, time in last_moved.items()
            if time > before or box in self._arms.covered or is_after_gap
        ]
        news: list[Observation] = [Reached(frame.time, box) for box in busy if box not in self._since]
        for box, arms in self._arms.whose(busy, moved >= frame.time - _TRAIL).items() if busy else ():
            self._since.setdefault(box, before if np.isfinite(before) else frame.time)
            self._reached_by.setdefault(box, set()).update(("dealer", "player") if is_after_gap else arms)
            self._stirred |= self._arms.stirred_from_outside & {box}
        for box in [box for box in self._since if box not in busy]:
            if last_moved[box] <= min(frame.time - REST, surveyed):
                news += self._look(frame, box, covers)
        return news

    def _look(self, frame: Frame, box: int, covers: Floats) -> list[Observation]:
        since, arms = self._since.pop(box), tuple(sorted(self._reached_by.pop(box)))
        before, seen = len(self._memories[box]), self._memories[box].look(frame, covers)
        if seen and not arms and box in self._stirred and len(seen.stacks) != before:
            arms = ("player",)  # no shadow moves chips
        self._stirred.discard(box)
        return [Stacks(frame.time, box, since, arms, *seen)] if seen else []
