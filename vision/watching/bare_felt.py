"""Where bare felt shows. That is the proof that a card has gone, or had not yet come."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask
from vision.watching.felt_grid import Window

_SHADE, _GLARE = 0.5, 1.5  # how far light may dim or brighten the felt
_BECOMES_PRINT = 90.0  # seconds after which something that is no card is taken for part of the table
_THICK = np.ones((3, 3), np.uint8)


class BareFelt:
    """Felt is whatever has the table's main colour, or the colour that is printed at that place."""

    def __init__(self, in_view: Mask) -> None:
        self._in_view = in_view
        self._some = np.flatnonzero(in_view)[::37]
        self._print: Floats | None = None
        self._explained = np.zeros(in_view.shape)  # when each sample was last felt or a known card
        self._last_bare = np.full(in_view.shape, -np.inf)
        self._bare = self._plain = self._strange = self._pale = np.zeros(in_view.shape, bool)

    def update(self, time: float, planes: tuple[Image, Image, Image], cards: Mask) -> None:
        """Take in the luma and chroma of a frame, and where cards are known to lie."""
        colours = np.array(planes, np.float32) - np.array([8, 128, 128], np.float32)[:, None, None]
        np.maximum(colours[0], 1, out=colours[0])
        main = np.median(colours.reshape(3, -1)[:, self._some], axis=1)[:, None, None]
        if self._print is None:
            self._print = np.where(cards, main, colours)
            self._explained[:] = time
        self._plain = _alike(colours, main)
        self._bare = self._plain | _alike(colours, self._print)
        self._last_bare[self._bare] = time
        self._explained[self._bare | cards] = time
        np.copyto(
            self._print, colours, where=(self._plain & ~cards) | (self._explained < time - _BECOMES_PRINT)
        )
        # Lettering and the rims of cards are thin; an arm or an unread card is not.
        strange = ~(self._bare | cards) & self._in_view
        self._strange = cv2.morphologyEx(strange.view(np.uint8), cv2.MORPH_OPEN, _THICK).view(bool)
        self._pale = np.abs(colours[1]) + np.abs(colours[2]) < 0.16 * colours[0]
        self._pale &= colours[0] > _GLARE * main[0]

    def share_bare(self, samples: Floats) -> float:
        return float(np.count_nonzero(self._bare.ravel()[samples]) / max(len(samples), 1))

    def all_bare(self, window: Window) -> bool:
        """Whether there is too little here but felt to be worth reading."""
        return bool(np.count_nonzero(~self._bare[window]) < 12)

    def strange(self, samples: Floats) -> int:
        """How many of these samples show something that is neither felt nor a known card."""
        return int(np.count_nonzero(self._strange.ravel()[samples]))

    def unread(self, window: Window) -> int:
        """How many samples here are strange, if a good part of them are as pale as paper."""
        strange = int(np.count_nonzero(self._strange[window]))
        return strange if np.count_nonzero(self._strange[window] & self._pale[window]) > 0.3 * strange else 0

    def last_bare(self, samples: Floats) -> float | None:
        """When a good part of these samples last showed felt, leaving out any that still look like it."""
        times = np.sort(self._last_bare.ravel()[samples][~self._bare.ravel()[samples]])
        time = float(times[len(times) * 4 // 5]) if len(times) else -np.inf
        return time if time > -np.inf else None


def _alike(colours: Floats, felt: Floats) -> Mask:
    """The same colour, in more or less light."""
    gain = colours[0] / felt[0]
    off = np.abs(colours[1] - gain * felt[1]) + np.abs(colours[2] - gain * felt[2])
    allowed = 6 + 0.25 * gain * (np.abs(felt[1]) + np.abs(felt[2]))
    return np.asarray((gain > _SHADE) & (gain < _GLARE) & (off < allowed))
