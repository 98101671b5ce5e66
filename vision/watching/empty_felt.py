"""The picture of this table with nothing on it. A place is bare when it looks like that picture again."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask
from vision.watching.cover import FELT, CoverNetwork
from vision.watching.felt_grid import STEP

_SURELY = 0.97  # that a place is felt, before it is taken into the picture
_REFRESH_EVERY = 1.0  # seconds; a place must be surely felt all that while
_SECOND_OPINION_EVERY = 5.0
_EDGE = np.ones((3, 3), np.uint8)
_NEAR_CARDS = np.ones((round(200 / STEP),) * 2, np.uint8)


class EmptyFelt:
    """Nothing becomes felt by lying still: the picture takes in only what the network calls felt."""

    def __init__(self, network: CoverNetwork, shape: tuple[int, int]) -> None:
        self._network = network
        self._picture, self._known = np.zeros((*shape, 3), np.uint8), np.zeros(shape, np.uint8)
        self._steady = np.ones(shape, bool)  # surely felt, at each survey since the last refresh
        self._refreshed = self._doubted = self._cards_lay = -np.inf
        self._seen_empty = False

    def covers(self, colours: Image) -> Floats:
        return self._network(colours, self._picture, self._known)

    def learn(self, time: float, colours: Image, covers: Floats, cards: Mask, still: Mask) -> None:
        """`cards` is where cards are known to lie."""
        self._steady &= covers[FELT] > _SURELY
        if cards.any() or self._cards_lay == -np.inf:
            self._cards_lay = time
        if time < self._refreshed + _REFRESH_EVERY:
            return
        bare = cv2.erode(self._steady.view(np.uint8), _EDGE).view(bool) & ~cards
        # Where cards lie it is left alone, so that one light falls on all of a card's place in the picture.
        in_play = cv2.dilate(cards.view(np.uint8), _NEAR_CARDS).view(bool)
        self._take(colours, bare & ~(in_play & self._known.view(bool)))
        if time >= self._cards_lay + _REFRESH_EVERY:
            self._between_rounds(time, colours, still)
        self._refreshed, self._steady = time, covers[FELT] > _SURELY

    def _between_rounds(self, time: float, colours: Image, still: Mask) -> None:
        if not self._seen_empty:
            # The tray, or a logo that the network could not place: it is what the table first came with.
            self._take(colours, still & ~self._known.view(bool))
            self._seen_empty, self._doubted = True, time
        elif time >= self._doubted + _SECOND_OPINION_EVERY:
            # The picture may hold an arm or chips from the start. Felt still looks like felt without it.
            unaided = self._network(colours, np.zeros_like(self._picture), np.zeros_like(self._known))
            self._take(colours, still & cv2.erode((unaided[FELT] > 0.99).view(np.uint8), _EDGE).view(bool))
            self._doubted = time

    def _take(self, colours: Image, places: Mask) -> None:
        cv2.copyTo(colours, places.view(np.uint8), self._picture)
        self._known |= places
