"""Tells a still felt that was stored sparsely from time that is missing.

A recorder that leaves out still pictures never stores a run of them. So in a film that has stored such a run,
a hole in the timestamps is lost time, and is left for the guard to report. In any other film the last picture
stands until the next, and the guard sees to it that the next one follows from it.
"""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

import cv2

from calibration.freeze_check import LONGEST_STILL
from calibration.thumbnail import Array, shrink
from vision.camera.frames import LONGEST_WAIT, Frame

_EVERY = 0.1  # seconds between repeats
_HOLE = 1.5  # steps
_RUN = 0.5  # seconds of stored pictures that are all alike
_ALIKE = 4  # grey levels in a thumbnail
_LAST_HOLD = 1.0  # seconds


def with_held_pictures(frames: Generator[Frame, None, None]) -> Generator[Frame, None, None]:
    """The frames, and repeats wherever one was held, so that a watcher sees cards come to rest."""
    runs, last, has_held = _StillRuns(), None, False
    step = LONGEST_WAIT / _HOLE
    with closing(frames):
        for frame in frames:
            wait = frame.time - last.time if last else math.inf
            step = min(step, max(wait, _EVERY))  # the film's own, which may be slow
            if last and wait > _HOLE * step:
                runs.restart()
                if not (runs.found or frame.follows_break or wait > LONGEST_STILL):
                    has_held = True
                    yield from _repeats(last, frame.time)
            runs.see(frame)
            yield (last := frame)
    if last and has_held and not runs.found:  # such a film ends with its last movement
        yield from _repeats(last, last.time + _LAST_HOLD)


def _repeats(frame: Frame, until: float) -> Iterator[Frame]:
    for number in range(1, round((until - frame.time) / _EVERY)):
        yield replace(frame, time=frame.time + number * _EVERY, is_repeat=True, follows_break=False)


class _StillRuns:
    """Looks for stored pictures that show nothing new, until it has found a run of them."""

    def __init__(self) -> None:
        self.found = False
        self.restart()

    def restart(self) -> None:
        self._run: list[Frame] = []

    def see(self, frame: Frame) -> None:
        if self.found:
            return
        if not self._run or frame.time >= self._run[-1].time + _EVERY:
            self._run.append(frame)
        if frame.time >= self._run[0].time + _RUN:
            # The ends are not enough, since a hand can come and go and leave the felt as it was.
            last = shrink(frame.y)
            self.found = all(_is_alike(shrink(each.y), last) for each in self._run if each is not frame)
            self._run = [frame]


def _is_alike(one: Array, other: Array) -> bool:
    return one.shape == other.shape and cv2.norm(one, other, cv2.NORM_INF) <= _ALIKE
