"""The picture of this table with nothing on it. A place is bare when it looks like that picture again."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask
from vision.watching.cover import ARM, FELT, CoverNetwork

_SURELY = 0.97
_REFRESH_EVERY = 1.0  # seconds; a place must be surely felt, and unchanged, all that while
_SECOND_OPINION_EVERY = 10.0
_UNCHANGED = 10  # grey levels
_MARGIN = np.ones((5, 5), np.uint8)


class EmptyFelt:
    """It begins as the first picture, less its cards and arms, and is refreshed between rounds.

    Nothing becomes felt by lying still: after the start, it takes in only what the network calls felt.
    """

    def __init__(self, network: CoverNetwork, shape: tuple[int, int]) -> None:
        self._network = network
        self._picture, self._known = np.zeros((*shape, 3), np.uint8), np.zeros(shape, np.uint8)
        self._earlier = self._picture[..., 0]  # the luma at the last refresh
        self._steady = np.zeros(shape, bool)  # surely felt, at each survey since then
        self._refreshed = self._doubted = self._played = -np.inf
        self._seen_empty = False

    def covers(self, colours: Image) -> Floats:
        return self._network(colours, self._picture, self._known)

    def learn(self, time: float, colours: Image, covers: Floats, cards: Mask, in_play: bool) -> None:
        """`cards` is where cards are known to lie."""
        self._steady &= covers[FELT] > _SURELY
        self._played = time if in_play else self._played
        if self._refreshed == -np.inf:
            self._take(colours, _shrunk(~cards & (covers[ARM] < _SURELY)))
        elif time < self._refreshed + _REFRESH_EVERY:
            return
        else:
            unchanged = (cv2.absdiff(colours[..., 0], self._earlier) < _UNCHANGED) & ~cards
            bare = _shrunk(self._steady) & unchanged
            if self._played < self._refreshed:
                self._take(colours, bare | self._overlooked(time, colours) & unchanged)
            else:
                self._take(colours, bare & ~self._known.view(bool))
        self._refreshed, self._earlier, self._steady = time, colours[..., 0], covers[FELT] > _SURELY

    def _overlooked(self, time: float, colours: Image) -> Mask:
        """Felt that the picture itself keeps the network from recognising."""
        if not self._seen_empty:  # the tray, or a logo that was taken for an arm
            self._seen_empty, self._doubted = True, time
            return ~self._known.view(bool)
        if time < self._doubted + _SECOND_OPINION_EVERY:
            return np.zeros_like(self._steady)
        # The picture may hold an arm or chips from the start. Plain felt looks like felt without it.
        self._doubted = time
        unaided = self._network(colours, np.zeros_like(self._picture), np.zeros_like(self._known))
        return _shrunk(unaided[FELT] > 0.99)

    def _take(self, colours: Image, places: Mask) -> None:
        cv2.copyTo(colours, places.view(np.uint8), self._picture)
        self._known |= places


def _shrunk(places: Mask) -> Mask:
    return cv2.erode(places.view(np.uint8), _MARGIN).view(bool)
