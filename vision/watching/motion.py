"""Which parts of the felt have changed and come to rest, and so are worth reading."""

import cv2
import numpy as np

from vision.images import Image, Mask
from vision.watching.felt_grid import STEP, Window

REST = 0.11  # seconds without movement
_DRIFT = 1.0  # and between looks for slow change, once all is at rest
_CHANGE = 0.13  # of the brightness there
_NOISE = 9  # grey levels
_LEAST_AREA = round(500 / STEP**2)  # samples: less than the corner of a card
_NEARBY = np.ones((5, 5), np.uint8)


class Motion:
    def __init__(self, in_view: Mask) -> None:
        self._in_view = in_view
        self._last = self._as_read = np.zeros(0, np.uint8)
        self.moved = np.full(in_view.shape, -np.inf)  # when each place last did
        self._time = self.last_moved = self._compared = -np.inf

    def update(self, time: float, luma: Image) -> None:
        luma = luma * self._in_view
        if not self._last.size:  # all of the first picture is still to be read
            self._last, self._as_read = luma, (luma ^ 128) * self._in_view
        moving = _changed(luma, self._last)
        if cv2.countNonZero(moving):
            # A plain sleeve changes only at its edges, so movement counts for the samples nearby too.
            self.moved[cv2.dilate(moving, _NEARBY) > 0] = self.last_moved = time
        self._time, self._last = time, luma

    def moved_since(self, time: float) -> Window | None:
        x, y, width, height = cv2.boundingRect((self.moved > time).view(np.uint8))
        return (slice(y, y + height), slice(x, x + width)) if width else None

    def still(self, window: Window) -> bool:
        moved = self.moved[window]
        return bool(moved.size and self._time - moved.max() >= REST)

    def settled(self) -> list[Window]:
        """Windows around what differs from when it was last read and now lies still. They count as read."""
        if self._time > self.last_moved + REST and self._time < self._compared + _DRIFT:
            return []
        self._compared = self._time if self._time >= self.last_moved + REST else -np.inf
        changed = _changed(self._last, self._as_read)
        if cv2.countNonZero(changed) < _LEAST_AREA:
            return []
        resting = self.moved <= self._time - REST
        ready = changed * resting
        if cv2.countNonZero(ready) < _LEAST_AREA:
            return []
        windows = []
        for outline in cv2.findContours(
            cv2.dilate(ready, _NEARBY), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )[0]:
            x, y, width, height = cv2.boundingRect(outline)
            core = slice(y, y + height), slice(x, x + width)
            if cv2.countNonZero(ready[core]) >= _LEAST_AREA:
                np.copyto(self._as_read[core], self._last[core], where=resting[core])
                windows.append(core)
        return windows


def widened(window: Window, mm: float) -> Window:
    steps = round(mm / STEP)
    rows, columns = (slice(max(side.start - steps, 0), side.stop + steps) for side in window)
    return rows, columns


def _changed(now: Image, before: Image) -> Mask:
    """Samples that differ along with their neighbours; a lone one is noise, or an edge that shimmers."""
    limit = cv2.convertScaleAbs(cv2.min(now, before), alpha=_CHANGE, beta=_NOISE)
    differs = cv2.compare(cv2.absdiff(now, before), limit, cv2.CMP_GT)
    return cv2.bitwise_and(differs, cv2.threshold(cv2.blur(differs, (3, 3)), 70, 255, cv2.THRESH_BINARY)[1])
