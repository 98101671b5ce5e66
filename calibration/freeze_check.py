"""Whether the picture is alive.

An encoder repeats a still scene exactly, so a repeat alone proves nothing. A picture has frozen if it stops
showing the noise that this camera always shows, if it repeats for longer than any encoder goes between key
frames, or if a still stretch ends in a jump. None of the three is fooled by a clock that runs on over it.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from calibration.jumps import differs, is_jump
from calibration.layout import Layout
from calibration.playing_area import playing_area
from calibration.thumbnail import SIDE, Array, shrink

FROZEN = "the picture is frozen"
LONGEST_STILL = 300.0  # seconds

_STILL = 1.0  # seconds that could hide a card's coming and going
_PER_CARD = 3  # samples across a card
_MOVING = _PER_CARD**2  # samples: a card's width squared, which is more than a clock's running digits
_NOISY, _QUIET = 0.1, 0.01  # share of samples that brighten in one frame while as many darken
_ALWAYS = 5.0  # seconds of a still felt, all noisy, after which noise is this camera's habit
_BREATH = 0.35  # seconds without noise that a noisy camera's encoder may take


class Freeze(NamedTuple):
    since: float | None = None  # when the picture stopped, if it is frozen or has just proved to have been
    lasts: bool = False
    is_undecided: bool = False  # this picture may be a jump; the next one will tell


class FreezeCheck:
    def __init__(self, layout: Layout) -> None:
        card = layout.card_width(layout.to_pixels([layout.dealer])[0])
        self._area, self._card = playing_area(layout), card * SIDE / max(layout.image_size)
        step = max(round(card / _PER_CARD), 1)
        self._grid = np.s_[step // 2 :: step, step // 2 :: step]
        across, down = (len(range(step // 2, side, step)) for side in layout.image_size)
        self._mask = cv2.resize(self._area, (across, down), interpolation=cv2.INTER_NEAREST_EXACT)
        self._count = max(cv2.countNonZero(self._mask), 1)
        self._noise = _Noise()
        self.restart()

    def restart(self) -> None:
        """Forget the pictures so far, since the next one does not follow from them."""
        self._last: tuple[float, Array, Array] | None = None  # time, luma and samples
        self._still: Array | None = None  # the samples when the felt last moved
        self._moved = -math.inf
        self._suspect: tuple[float, Array, Array] | None = None  # since when, and thumbnails around a jump

    def suspect_a_cut(self, time: float) -> None:
        """Any length of time may be missing before the next picture."""
        self._moved = min(self._moved, time - 2 * _STILL)

    def see(self, time: float, luma: Array, *, is_repeat: bool = False) -> Freeze:
        samples = cv2.bitwise_and(np.ascontiguousarray(luma[self._grid]), self._mask)
        last, self._last = self._last, (time, luma, samples)
        if last is None or self._still is None:
            self._still, self._moved = samples, time
            self._noise.excuse(time)
            return Freeze()
        suspect, self._suspect = self._suspect, None
        jumped = suspect and is_jump(*suspect[1:], shrink(luma), self._area, self._card)
        if cv2.countNonZero(differs(samples, self._still)) > _MOVING:
            was_still = last[0] - self._moved >= _STILL and self._noise.frozen_since is None
            if was_still and cv2.countNonZero(differs(samples, last[2])) > _MOVING:
                self._suspect = self._moved, shrink(last[1]), shrink(luma)
            self._still, self._moved = samples, time
            self._noise.excuse(time)
        elif is_repeat:
            self._noise.excuse(time)
        else:
            self._noise.measure(time, time - last[0], self._shares(samples, last[2]))
        if (frozen := self._noise.frozen_since) is not None:
            return Freeze(frozen, lasts=True)
        return Freeze(suspect[0] if suspect and jumped else None, is_undecided=self._suspect is not None)

    def _shares(self, now: Array, before: Array) -> tuple[float, float]:
        """How much of the playing area brightened, and how much darkened."""
        brighter, darker = (cv2.countNonZero(cv2.subtract(*pair)) for pair in ((now, before), (before, now)))
        return brighter / self._count, darker / self._count


class _Noise:
    """What a still felt's pixels do from one picture to the next."""

    def __init__(self) -> None:
        self.frozen_since: float | None = None
        self._noisy_for = 0.0
        self._heard = self._changed = self._quiet = -math.inf  # last noise, last change at all, last quiet

    def excuse(self, time: float) -> None:
        """This picture is alive, or else says nothing about the noise."""
        if self.frozen_since is not None:  # it may be the camera's habit that has changed, with the light
            self._noisy_for = 0.0
        self._heard, self._changed, self.frozen_since = time, time, None

    def measure(self, time: float, seconds: float, shares: tuple[float, float]) -> None:
        if min(shares) >= _QUIET:
            if self.frozen_since is None or time - self._quiet > _BREATH:  # more than a key frame's flicker
                has_paused = self.frozen_since is None and self._quiet - self._heard > _BREATH
                self._noisy_for = 0 if has_paused else self._noisy_for + seconds * (min(shares) > _NOISY)
                self._heard, self._changed, self.frozen_since = time, time, None
            return
        self._quiet = time
        if max(shares) >= _QUIET:
            self._changed = time
        if self._noisy_for >= _ALWAYS:
            if time - self._heard > _STILL:
                self.frozen_since = self._heard
        elif time - self._changed > LONGEST_STILL:
            self.frozen_since = self._changed
        elif time - self._heard > _BREATH:
            self._noisy_for = 0.0
