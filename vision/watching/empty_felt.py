"""The picture of this table with nothing on it. A place is bare when it looks like that picture again."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask
from vision.watching.felt_grid import Window
from vision.watching.felt_network import ARM, FELT, STRIDE, FeltNetwork

_SURELY = 0.97
_REFRESH_EVERY = 1.0  # seconds; a place must be surely felt, and unchanged, all that while
_SECOND_OPINION_EVERY = 10.0
_UNCHANGED = 10  # grey levels
_EVEN, _PRINT = 5, 25  # grey levels between neighbours
_OTHER_SHADE, _PART_ARM = 0.08, 0.15
_CONTEXT = 8  # samples
_LEAST_PATCH = 20  # samples
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_CLOTH_REACH = 81  # samples: so wide that most of them are cloth, however many cards lie there
_MARGIN = np.ones((5, 5), np.uint8)


class EmptyFelt:
    """It begins as the first picture, less its cards and arms, and is refreshed between rounds.

    Nothing becomes felt by lying still: after the start, it takes in only what the network calls felt.
    """

    def __init__(self, network: FeltNetwork, shape: tuple[int, int]) -> None:
        self._network = network
        self._picture: Image = np.zeros((*shape, 3), np.uint8)
        self._known = np.zeros(shape, np.uint8)
        self._earlier = self._picture[..., 0]  # the luma at the last refresh
        self._steady = np.zeros(shape, bool)  # surely felt, at each survey since then
        self._refreshed = self._doubted = self._played = -np.inf
        self._seen_empty = False

    def covers(self, colours: Image, window: Window) -> Floats:
        """For one part of the picture. The first call must be for all of it."""
        if self._refreshed == -np.inf:  # plain cloth stands in for whatever has not been seen
            self._picture = cv2.medianBlur(colours, _CLOTH_REACH)
        known = self._known[::4, ::4].view(bool)
        gains = colours[::4, ::4, 0][known] / np.maximum(self._picture[::4, ::4, 0][known], 1)
        usual = float(np.median(gains)) if gains.size else 1
        rows, columns = (_in_whole_cells(*each) for each in zip(window, colours.shape, strict=False))
        now, empty = colours[rows, columns], self._picture[rows, columns]
        covers = self._network(now, empty)
        sleeves = _sleeves(now[..., 0], empty[..., 0], usual, covers)
        covers[ARM][sleeves] += covers[FELT][sleeves]
        covers[FELT][sleeves] = 0
        top, left = window[0].start - rows.start, window[1].start - columns.start
        height, width = colours[window].shape[:2]
        return covers[:, top : top + height, left : left + width]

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
        self._refreshed, self._earlier, self._steady = time, colours[..., 0].copy(), covers[FELT] > _SURELY

    def _overlooked(self, time: float, colours: Image) -> Mask:
        """Felt that the picture itself keeps the network from recognising."""
        if not self._seen_empty:  # the tray, or a logo that was taken for an arm
            self._seen_empty, self._doubted = True, time
            return ~self._known.view(bool)
        if time < self._doubted + _SECOND_OPINION_EVERY:
            return np.zeros_like(self._steady)
        # The picture may hold an arm or chips from the start. Plain cloth is felt whatever it shows.
        self._doubted = time
        cloth = np.full_like(self._picture, np.median(self._picture[::4, ::4], axis=(0, 1)))
        return _shrunk(self._network(colours, cloth)[FELT] > 0.99)

    def _take(self, colours: Image, places: Mask) -> None:
        cv2.copyTo(colours, places.view(np.uint8), self._picture)
        self._known |= places


def _in_whole_cells(side: slice, limit: int) -> slice:
    """With enough around it to tell what lies there, and on the network's own grid, so that answers agree."""
    start, stop = max(side.start - _CONTEXT, 0), min(side.stop + _CONTEXT, limit)
    return slice(start - start % STRIDE, stop + -stop % STRIDE)


def _sleeves(luma: Image, empty: Image, usual_gain: float, covers: Floats) -> Mask:
    """An even patch of another shade is a sleeve if it hides print, or if part of it is plainly an arm.

    The middle of a wide, plain sleeve looks to the network like a shadow. But a shadow lets print show,
    and is parted from its arm by the arm's edge.
    """
    expected = cv2.convertScaleAbs(empty, alpha=usual_gain)
    shaded = cv2.absdiff(luma, expected) > cv2.convertScaleAbs(expected, alpha=_OTHER_SHADE)
    if np.count_nonzero(shaded & (covers[FELT] > 0.5)) < _LEAST_PATCH:
        return np.zeros_like(shaded)
    _, labels = cv2.connectedComponents((_contrast(luma) < _EVEN).view(np.uint8), connectivity=4)
    sizes, inside = np.bincount(labels.ravel()), labels[shaded]
    shade, arm, hidden_print = (
        np.bincount(inside, weights, len(sizes))
        for weights in (None, covers[ARM][shaded], _contrast(empty)[shaded] > _PRINT)
    )
    is_sleeve = (shade > 0.7 * sizes) & ((arm > _PART_ARM * sizes) | (hidden_print > _LEAST_PATCH))
    is_sleeve[0] = False  # whatever is uneven
    return is_sleeve.take(np.asarray(labels, np.intp)) if is_sleeve.any() else np.zeros_like(shaded)


def _contrast(luma: Image) -> Image:
    return cv2.morphologyEx(luma, cv2.MORPH_GRADIENT, _NEIGHBOURS)


def _shrunk(places: Mask) -> Mask:
    return cv2.erode(places.view(np.uint8), _MARGIN).view(bool)
