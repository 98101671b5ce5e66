"""What lies on each part of the felt. Bare felt is the proof that a card has gone, or had not yet come."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask
from vision.watching.felt_grid import STEP, Window
from vision.watching.felt_network import ARM, CARD, CHIP, FELT

_BARE = 0.9  # the chance of felt
_MAYBE_CARD = 0.08
_UNCHANGED = 14  # grey levels
_HIDES_A_CARD = 1500 / STEP**2  # samples of an arm
_PART_OF_A_CARD, _MOST_OF_A_CARD = 900 / STEP**2, 3500 / STEP**2
_OPEN = 0.8  # the chance of felt or chips, below which a place may hide a card
_SURELY_CHIPS, _NO_CARD = 0.7, 0.3
_DATING = 10  # samples, which is more than the noise along a card's edge
_THICK = np.ones((3, 3), np.uint8)


class Surface:
    def __init__(self, in_view: Mask) -> None:
        self._in_view = in_view
        self._last_bare = np.full(in_view.shape, -np.inf)
        self._luma: Image = np.zeros(in_view.shape, np.uint8)
        self.colours: Image = np.zeros((*in_view.shape, 3), np.uint8)
        self.covers: Floats = np.zeros((4, *in_view.shape), np.float32)
        self._chips = np.full(in_view.shape, -np.inf, np.float32)  # their luma, where some stood apart
        self._bare = self._still_bare = self._arms = self._unread = np.zeros(in_view.shape, bool)

    def update(self, time: float, luma: Image, window: Window, covers: Floats) -> None:
        """`covers` is for the window. Nothing outside it has moved."""
        self._luma, self.covers[:, window[0], window[1]] = luma, covers
        self._recall_chips(window)
        self._bare = (self.covers[FELT] > _BARE) & self._in_view
        self._still_bare = self._bare.copy()
        self._last_bare[self._bare] = time

    def _recall_chips(self, window: Window) -> None:
        """Chips pass for part of a card that is laid against them, so they stay chips until they change."""
        covers, luma, chips = self.covers[:, window[0], window[1]], self._luma[window], self._chips[window]
        is_apart = cv2.dilate(covers[CARD], _THICK) < _NO_CARD
        np.copyto(chips, luma, where=is_apart & (covers[CHIP] > _SURELY_CHIPS))
        chips[covers[FELT] > _BARE] = -np.inf
        is_same = cv2.medianBlur((np.abs(chips - luma) < _UNCHANGED).view(np.uint8), 3).view(bool)
        covers[CHIP][is_same] += covers[CARD][is_same]
        covers[CARD][is_same] = 0

    def carry_on(self, time: float, luma: Image) -> None:
        """Between surveys, what was bare stays so until it changes. That dates a landing to the frame."""
        self._still_bare &= cv2.absdiff(luma, self._luma) < _UNCHANGED
        self._last_bare[self._still_bare] = time

    def allow_for(self, cards: Mask) -> None:
        """Find what is in the way, given where cards are known to lie. Chips never are."""
        felt, card, arm, chip = (self.covers[cover] for cover in (FELT, CARD, ARM, CHIP))
        doubtful, is_card = (felt + chip < _OPEN) & self._in_view, card > arm
        # The rim of a card that is a little misplaced is thin; an arm or an unread card is not.
        self._arms, self._unread = _thick(doubtful & ~is_card), _thick(doubtful & is_card & ~cards)

    def picture(self, samples: Floats) -> Floats:
        return np.asarray(self.colours.ravel()[3 * samples], np.int16)

    def share_bare(self, samples: Floats) -> float:
        return float(np.count_nonzero(self._bare.ravel()[samples]) / max(len(samples), 1))

    def share(self, cover: int, samples: Floats) -> float:
        return float(self.covers[cover].ravel()[samples].sum() / max(len(samples), 1))

    def is_clear(self, around: Floats, row: Floats) -> bool:
        """Nothing around a card could hide another, and no unread one lies further along its row."""
        arms, unread = (np.count_nonzero(mask.ravel()[around]) for mask in (self._arms, self._unread))
        further = np.count_nonzero(self._unread.ravel()[row])
        return bool(arms / _HIDES_A_CARD + unread / _PART_OF_A_CARD < 1 and further < _MOST_OF_A_CARD)

    def has_unread(self, window: Window) -> bool:
        return bool(np.count_nonzero(self._unread[window]) >= _PART_OF_A_CARD)

    def has_new_unread(self, window: Window, cards: Mask, since: float) -> bool:
        """Whether something like a card, but none of these, has come to lie on what was bare felt."""
        new = self._unread[window] & ~cards[window] & (self._last_bare[window] > since)
        self._last_bare[window][new] = since  # so that it is new only once
        return bool(np.count_nonzero(new) >= 2 * _PART_OF_A_CARD)

    def has_more_than(self, cards: Mask, window: Window) -> bool:
        """Whether there may be another card here than those that are known."""
        beyond = (self.covers[CARD][window] > _MAYBE_CARD) & ~cards[window]
        return bool(np.count_nonzero(beyond) >= _PART_OF_A_CARD / 2)

    def cards_in(self, window: Window) -> Window | None:
        """The part of a window in which there may be cards."""
        likely = (self.covers[CARD][window] > _MAYBE_CARD) & self._in_view[window]
        if np.count_nonzero(likely) < _PART_OF_A_CARD / 2:
            return None
        x, y, width, height = cv2.boundingRect(likely.view(np.uint8))
        top, left = window[0].start + y, window[1].start + x
        return slice(top, top + height), slice(left, left + width)

    def last_bare(self, samples: Floats, cards: Mask) -> float | None:
        """When most of the samples that are beyond these cards last showed felt. A nudge bares only a few.

        Those that never did say nothing, since print may not be known for felt when watching begins.
        """
        times = self._last_bare.ravel()[samples]
        was_bare = (times > -np.inf) & ~self._bare.ravel()[samples]
        for chosen in (was_bare & ~cards.ravel()[samples], was_bare):
            if np.count_nonzero(chosen) >= _DATING:
                return float(np.sort(times[chosen])[np.count_nonzero(chosen) // 2])
        return None


def _thick(places: Mask) -> Mask:
    return cv2.morphologyEx(places.view(np.uint8), cv2.MORPH_OPEN, _THICK).view(bool)
