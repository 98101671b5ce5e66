"""Keeps pictures that cannot be trusted from a watcher, and reports the time that it did not see."""

from collections.abc import Callable, Sequence
from typing import Protocol

from calibration.freeze_check import FROZEN, FreezeCheck
from calibration.layout import Layout
from calibration.view_check import ViewCheck
from table_state.observations import Observation, Sensor
from vision.camera.frames import LONGEST_WAIT, Frame

MISSING = "pictures are missing"


class _Watcher(Protocol):
    def see(self, frame: Frame) -> Sequence[Observation]: ...


class GuardedWatcher:
    """A fault is dated from the last picture that could be trusted, so the gap covers all of it."""

    def __init__(self, make_watcher: Callable[[Layout], _Watcher], layout: Layout) -> None:
        self._watcher = make_watcher(layout)
        self._view_check, self._freeze_check = ViewCheck(layout), FreezeCheck(layout)
        self._fault = ""
        self._trusted: float | None = None
        self._time: float | None = None

    @property
    def trouble(self) -> str:
        return getattr(self._watcher, "trouble", "")

    def see(self, frame: Frame) -> list[Observation]:
        began = frame.time if self._trusted is None else self._trusted
        is_late = self._time is not None and frame.time - self._time > LONGEST_WAIT
        fault = self._view_check.fault(frame.time, (frame.y, frame.u, frame.v))
        self._time = frame.time
        if fault or is_late:
            self._freeze_check.restart()
        elif frame.follows_break:
            self._freeze_check.suspect_a_cut(frame.time)
        freeze = self._freeze_check.see(frame.time, frame.y, is_repeat=frame.is_repeat)
        news: list[Observation] = []
        if not self._fault and freeze.since is not None:
            news += self._report(FROZEN, freeze.since)
        elif not self._fault and (fault or is_late):
            news += self._report(fault or MISSING, began)
        news += self._report(fault or (FROZEN if freeze.lasts else ""), frame.time)
        if not self._fault and not freeze.is_undecided:
            self._trusted = frame.time
            news += self._watcher.see(frame)
        return news

    def _report(self, fault: str, time: float) -> list[Observation]:
        is_news, self._fault = fault != self._fault, fault
        return [Sensor(time, "camera", not fault, fault)] if is_news else []
