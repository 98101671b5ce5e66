"""The picture of this table with nothing on it. A place is bare when it looks like that picture again."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask
from vision.watching.felt_grid import Window
from vision.watching.felt_network import ARM, FELT, STRIDE, FeltNetwork
from vision.watching.shades import in_light, light_of, shadow, sleeves

_SURELY = 0.97
_REFRESH_EVERY = 1.0  # seconds; a place must be surely felt, and unchanged, all that while
_SECOND_OPINION_EVERY = 10.0
_UNCHANGED = 10  # grey levels
_SAME_LIGHT, _LIGHTS_OUT = 0.02, 0.6  # shares by which the light may have changed
_CONTEXT = 8  # samples
_CLOTH_REACH = 81  # samples: so wide that most of them are cloth, however many cards lie there
_MARGIN = np.ones((5, 5), np.uint8)


class EmptyFelt:
    """It begins as the first picture, less its cards and arms, and is refreshed between rounds.

    Nothing becomes felt by lying still: a place that has been seen takes in only what the network calls felt.
    """

    def __init__(self, network: FeltNetwork, wagered: Mask) -> None:
        """`wagered` is where chips lie between rounds, so that the picture may hold some."""
        self._network, self._wagered, shape = network, wagered, wagered.shape
        self._picture: Image = np.zeros((*shape, 3), np.uint8)
        self._known = np.zeros(shape, bool)
        self._shaded = np.zeros(shape, bool)  # darker than the picture, at the last second opinion
        self._earlier = self._picture[..., 0]  # the luma at the last refresh
        self._steady = np.zeros(shape, bool)  # surely felt, at each survey since then
        self._refreshed = self._doubted = self._played = -np.inf

    def covers(self, colours: Image, window: Window) -> Floats:
        """For one part of the picture. The first call must be for all of it."""
        if self._refreshed == -np.inf:  # plain cloth stands in for whatever has not been seen
            self._picture = cv2.medianBlur(colours, _CLOTH_REACH)
        rows, columns = around = self.context(window)
        now, empty = colours[around], self._picture[around]
        covers = self._network(now, empty)
        expected = in_light(empty[..., 0], light_of(colours, self._picture, self._known))
        plain = sleeves(now[..., 0], expected, self._wagered[around], covers)
        covers[ARM][plain] += covers[FELT][plain]
        covers[FELT][plain] = 0
        top, left = window[0].start - rows.start, window[1].start - columns.start
        height, width = colours[window].shape[:2]
        return covers[:, top : top + height, left : left + width]

    def context(self, window: Window) -> Window:
        """With enough around it to tell what lies there, and on the network's grid, so that answers agree."""
        rows, columns = map(_in_whole_cells, window, self._known.shape)
        return rows, columns

    def note(self, time: float, covers: Floats, in_play: bool) -> bool:
        """Take in a survey, and say whether it is time to `refresh`."""
        self._steady &= covers[FELT] > _SURELY
        self._played = time if in_play else self._played
        return bool(time >= self._refreshed + _REFRESH_EVERY)

    def refresh(self, time: float, colours: Image, covers: Floats, cards: Mask) -> None:
        """`colours` must all be of one frame. `cards` is where cards are known to lie."""
        if self._refreshed == -np.inf:
            self._take(colours, _shrunk(~cards & (covers[ARM] < _SURELY)))
        else:
            self._match_light(colours)
            unchanged = (cv2.absdiff(colours[..., 0], self._earlier) < _UNCHANGED) & ~cards
            if self._played >= self._refreshed:
                self._take(colours, _shrunk(self._steady) & unchanged & ~self._known)
            else:
                self._between_rounds(time, colours, covers, unchanged)
        self._refreshed, self._earlier, self._steady = time, colours[..., 0].copy(), covers[FELT] > _SURELY

    def _between_rounds(self, time: float, colours: Image, covers: Floats, unchanged: Mask) -> None:
        """A shadow is kept out of the picture, unless it is there again at the next second opinion."""
        bare, shaded = _shrunk(self._steady), shadow(colours[..., 0], self._picture[..., 0]) & self._known
        if time < self._doubted + _SECOND_OPINION_EVERY:
            self._take(colours, bare & unchanged & ~shaded)
            return
        overlooked = self._overlooked(colours, covers)
        self._take(colours, (bare | overlooked) & unchanged & (self._shaded | ~shaded))
        if self._doubted == -np.inf:  # a hand that was busy at the tray hid more tray, and not cloth
            self._picture = cv2.inpaint(self._picture, (~self._known).view(np.uint8), 2, cv2.INPAINT_TELEA)
        self._doubted, self._shaded = time, shaded

    def _overlooked(self, colours: Image, covers: Floats) -> Mask:
        """Felt that the picture itself keeps the network from recognising."""
        if self._doubted == -np.inf:  # the tray, or a logo that was taken for an arm
            return ~self._known
        # The picture may hold an arm or chips from the start. Plain cloth is felt whatever it shows.
        cloth = np.full_like(self._picture, np.median(self._picture[::4, ::4], axis=(0, 1)))
        return _shrunk(self._network(colours, cloth)[FELT] > 0.99) | ~self._known & _shrunk(covers[ARM] < 0.5)

    def _match_light(self, colours: Image) -> None:
        """Bring all of the picture into the present light, or the parts that are refreshed would show."""
        light = light_of(colours, self._picture, self._known)
        if _SAME_LIGHT < abs(light - 1) < _LIGHTS_OUT:
            self._picture = in_light(self._picture, light)

    def _take(self, colours: Image, places: Mask) -> None:
        cv2.copyTo(colours, places.view(np.uint8), self._picture)
        self._known |= places


def _in_whole_cells(side: slice, limit: int) -> slice:
    start, stop = max(side.start - _CONTEXT, 0), min(side.stop + _CONTEXT, limit)
    return slice(start - start % STRIDE, stop + -stop % STRIDE)


def _shrunk(places: Mask) -> Mask:
    return cv2.erode(places.view(np.uint8), _MARGIN).view(bool)
