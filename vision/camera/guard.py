"""Keeps pictures that cannot be trusted from a watcher, and says so."""

from collections.abc import Callable, Sequence
from typing import Protocol

from calibration.freeze_check import FROZEN, FreezeCheck
from calibration.layout import Layout
from calibration.view_check import ViewCheck
from table_state.observations import Observation, Sensor
from vision.camera.frames import Frame


class _Watcher(Protocol):
    def see(self, frame: Frame) -> Sequence[Observation]: ...


class GuardedWatcher:
    """A fault is dated from the last picture that could be trusted, so the gap covers all of it."""

    def __init__(self, make_watcher: Callable[[Layout], _Watcher], layout: Layout) -> None:
        self._watcher = make_watcher(layout)
        self._view_check, self._freeze_check = ViewCheck(layout), FreezeCheck(layout)
        self._fault = ""
        self._trusted: float | None = None

    def see(self, frame: Frame) -> list[Observation]:
        fault = self._view_check.fault(frame.time, (frame.y, frame.u, frame.v))
        began = frame.time if self._fault or self._trusted is None else self._trusted
        if (frozen := self._freeze_check.frozen_since(frame.time, frame.y)) is not None:
            fault, began = fault or FROZEN, began if self._fault else frozen
        news: list[Observation] = []
        if fault != self._fault:
            self._fault = fault
            news.append(Sensor(began, "camera", not fault, fault))
        if not fault:
            self._trusted = frame.time
            news += self._watcher.see(frame)
        return news
