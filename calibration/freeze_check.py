"""Whether the picture is alive.

An encoder repeats a still scene exactly, so a repeat alone proves nothing. A picture has frozen if it repeats
although this camera's noise always shows, or for longer than any encoder goes between key frames, or if the
repeats end in a jump that no hand could make in one frame.
"""

import math

import cv2
import numpy as np

from calibration.landmarks import sample
from calibration.layout import CARD_WIDTH_MM, Layout
from calibration.thumbnail import SIDE, Array, shrink

FROZEN = "the picture is frozen"

_STILL = 1.0  # seconds of repeats that could hide a card's coming and going
_LONGEST_STILL = 300.0
_NOISY = 0.1  # share of pixels that brighten in one frame while as many darken
_NOISE_EVERY = 0.4  # seconds
_MEMORY = 25  # measurements over which noise is averaged
_JUMP = 2.5  # squares of a card's width: nearly two cards


class FreezeCheck:
    def __init__(self, layout: Layout) -> None:
        width, height = layout.image_size
        grid = np.meshgrid(np.linspace(0, width - 1, 24), np.linspace(0, height - 1, 8))
        places = np.stack(grid, axis=-1).astype(int).reshape(-1, 2)
        self._places = places[None, ~layout.ignores(layout.to_mm(places))]
        per_mm = layout.card_width(layout.to_pixels([layout.dealer])[0]) / CARD_WIDTH_MM
        self._card = CARD_WIDTH_MM * per_mm * SIDE / max(width, height)
        self._samples = np.zeros(self._places.shape[:2], np.uint8)
        self._luma: Array | None = None
        self._noise = 0.0
        self._changed = self._time = self._noise_due = -math.inf

    def frozen_since(self, time: float, luma: Array) -> float | None:
        """When the picture stopped, if it is frozen or has just turned out to have been."""
        samples, before, last = sample(luma, self._places), self._samples, self._luma
        since, previous = self._changed, self._time
        self._samples, self._luma, self._time = samples, luma, time
        if last is not None and samples.tobytes() == before.tobytes():
            limit = _STILL if self._noise > _NOISY else _LONGEST_STILL
            if time - since > limit:
                return since
            if self._noise <= _NOISY:
                self._noise -= self._noise / _MEMORY
            return None
        if time >= self._noise_due:
            self._noise_due = time + _NOISE_EVERY
            both_ways = min(np.count_nonzero(samples > before), np.count_nonzero(samples < before))
            self._noise += (int(both_ways) / samples.size - self._noise) / _MEMORY
        self._changed = time
        return since if last is not None and previous - since > _STILL and self._jumped(last, luma) else None

    def _jumped(self, before: Array, after: Array) -> bool:
        """Whether card-sized things came or went, other than an arm reaching in from the edge."""
        old, new = (shrink(luma).astype(np.float32) for luma in (before, after))
        old *= np.median((new[::6, ::6] + 1) / (old[::6, ::6] + 1))  # a light may have been switched
        changed = (np.abs(new - old) > 0.3 * np.maximum(new, old)).astype(np.uint8)
        thick = np.ones((max(round(0.6 * self._card), 1),) * 2, np.uint8)
        changed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        blobs = cv2.connectedComponentsWithStats(cv2.morphologyEx(changed, cv2.MORPH_OPEN, thick))[2]
        x, y, width, height, area = blobs[1:].T
        inside = (x > 0) & (y > 0) & (x + width < new.shape[1]) & (y + height < new.shape[0])
        return bool(area[inside].sum() > _JUMP * self._card**2)
