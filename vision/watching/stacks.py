"""The stacks at one bet circle, kept from look to look."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from calibration.layout import CARD_WIDTH_MM, Layout
from table_state.observations import Point, Stack
from vision.camera.frames import Frame
from vision.images import Floats
from vision.reading.stacks import StackFinder
from vision.watching.felt_grid import STEP, FeltGrid, TopView
from vision.watching.felt_network import ARM, CARD, CHIP, FELT

# Millimetres.
_REACH, _RIM = 115.0, 25.0  # within which a stack is the box's, and what is looked at beyond that
_RADIUS = 18.0
_SAME_STACK = 18.0
_ON_ITS_CIRCLE = 28.0

_ALIKE, _UNTOUCHED = 0.75, 0.95  # correlations of two pictures: of one stack, and with no chip put on it
_FAINT = 0.035  # of the brightness there
_SHAKE = 2  # pixels
_PLAINLY = 0.85  # the confidence at which a stack is believed, though the felt network sees none
_PART_OF_A_STACK = 550 / STEP**2  # samples
_SECOND_ZOOM = 1.25


class Look(NamedTuple):
    """As `Stacks` has them."""

    stacks: tuple[Stack, ...]
    unsure: tuple[Point, ...]
    faint: tuple[Point, ...]


class _Known(NamedTuple):
    foot: Point
    top: Point
    pixel: tuple[int, int]  # of its top
    picture: Floats  # as it was found
    latest: Floats


class StackMemory:
    """A stack that looks just as it did is still there, whatever the detector says this time."""

    def __init__(self, box: int, layout: Layout, grid: FeltGrid, finder: StackFinder) -> None:
        self._center, self._layout, self._grid, self._finder = layout.boxes[box], layout, grid, finder
        self._window = grid.around(self._center, _REACH + _RIM)
        self._known: list[_Known] = []
        self._detail: Floats | None = None  # at the last look
        self._cards: Floats = np.zeros(grid.shape)  # and the chance of a card or an arm then

    def __len__(self) -> int:
        return len(self._known)

    def look(self, frame: Frame, covers: Floats) -> Look | None:
        """None if the circle is out of the picture."""
        if not (view := self._grid.top_view(frame, self._window)):
            return None
        detail, before = _detail(view), self._detail
        kept = [stack for stack in self._known if _likeness(stack.picture, detail, stack.pixel) > _ALIKE]
        found = self._found(view, detail, covers, kept, 1)
        if unsure := self._unexplained(covers, kept + found):
            found += self._found(view, detail, covers, kept + found, _SECOND_ZOOM)
            unsure = self._unexplained(covers, kept + found)
        new = [it for it in found if before is None or _likeness(it.picture, before, it.pixel) < _ALIKE]
        faint = tuple(it.foot for it in kept if _likeness(it.latest, detail, it.pixel) < _UNTOUCHED)
        faint += self._faint_changes(view, detail, covers, [*self._known, *found])
        self._known = [
            it._replace(latest=_around(detail, it.pixel, len(it.picture) // 2)) for it in kept + found
        ]
        self._detail, self._cards = detail, covers[CARD] + covers[ARM]
        changed = {stack.foot for stack in new}
        stacks = (Stack(it.foot, it.foot in changed, self._is_side_bet(it.foot)) for it in self._known)
        return Look(tuple(stacks), unsure, faint)

    def _found(
        self, view: TopView, detail: Floats, covers: Floats, known: list[_Known], zoom: float
    ) -> list[_Known]:
        found, radius = [], round(_RADIUS * view.card_width / CARD_WIDTH_MM)
        for read in self._finder.find(view.image, view.card_width / zoom):
            foot, top = map(_rounded, view.places(np.array([read.center, read.top])))
            x, y = np.rint(read.top).astype(int).tolist()
            is_known = any(math.dist(top, other.top) < _SAME_STACK for other in known)
            if not _fits(detail, (x, y), radius + _SHAKE) or is_known or not self._is_its_own(foot):
                continue
            picture, under = _around(detail, (x, y), radius), self._grid.around(np.add(foot, top) / 2, 12)
            if read.confidence > _PLAINLY or covers[CHIP][under].mean() > covers[FELT][under].mean() / 2:
                found.append(_Known(foot, top, (x, y), picture, picture))
        return found

    def _unexplained(self, covers: Floats, stacks: list[_Known]) -> tuple[Point, ...]:
        places = self._grid.places[self._window]
        other = (covers[FELT][self._window] + covers[CARD][self._window] < 0.4) & self._grid.in_view[
            self._window
        ]
        for stack in stacks:
            for middle in np.linspace(stack.foot, stack.top, 3):
                other &= np.linalg.norm(places - middle, axis=2) > _RADIUS + STEP
        _, _, sizes, middles = cv2.connectedComponentsWithStats(other.view(np.uint8))
        blobs = middles[1:][sizes[1:, cv2.CC_STAT_AREA] >= _PART_OF_A_STACK]
        return tuple(filter(self._is_its_own, map(_rounded, places[0, 0] + STEP * blobs)))

    def _faint_changes(
        self, view: TopView, detail: Floats, covers: Floats, stacks: list[_Known]
    ) -> tuple[Point, ...]:
        """Where the felt looks otherwise than it did. Both networks can miss a dark chip."""
        if self._detail is None or not stacks:
            return ()
        side = round(1.5 * _RADIUS * view.card_width / CARD_WIDTH_MM)
        change = cv2.blur(cv2.cvtColor(cv2.absdiff(detail, self._detail), cv2.COLOR_BGR2GRAY), (side, side))
        is_peak = (change == cv2.dilate(change, np.ones((side, side)))) & (change > _FAINT)
        peaks = map(_rounded, view.places(np.argwhere(is_peak)[:, ::-1])) if is_peak.any() else ()
        hidden = np.maximum(self._cards, covers[CARD] + covers[ARM])
        return tuple(
            place
            for place in dict.fromkeys(peaks)
            if all(math.dist(place, at) > _RIM for it in stacks for at in (it.foot, it.top))
            if all(self._grid.sees(np.add(place, step)) for step in _RIM * np.vstack([np.eye(2), -np.eye(2)]))
            if self._is_its_own(place) and hidden[self._grid.around(place, _RADIUS)].mean() < 0.2
        )

    def _is_its_own(self, place: Point) -> bool:
        nearest = min(math.dist(place, center) for center in self._layout.boxes.values())
        return math.dist(place, self._center) <= min(nearest, _REACH)

    def _is_side_bet(self, place: Point) -> bool:
        return any(math.dist(place, circle) < _ON_ITS_CIRCLE for circle in self._layout.side_bets)


def _detail(view: TopView) -> Floats:
    """Each colour against its surroundings, which a shadow hardly changes."""
    picture, side = (
        cv2.GaussianBlur(view.image, (3, 3), 0).astype(np.float32) + 20,
        round(view.card_width / 6) | 1,
    )
    return np.asarray(picture / cv2.blur(picture, (side, side)))


def _fits(detail: Floats, pixel: tuple[int, int], radius: int) -> bool:
    (x, y), (height, width) = pixel, detail.shape[:2]
    return bool(radius <= x < width - radius and radius <= y < height - radius)


def _around(detail: Floats, pixel: tuple[int, int], radius: int) -> Floats:
    x, y = pixel
    return detail[y - radius : y + radius + 1, x - radius : x + radius + 1]


def _likeness(picture: Floats, detail: Floats, pixel: tuple[int, int]) -> float:
    there = _around(detail, pixel, len(picture) // 2 + _SHAKE)
    return float(cv2.matchTemplate(there, picture, cv2.TM_CCOEFF_NORMED).max())


def _rounded(place: Floats) -> Point:
    return round(float(place[0]), 1), round(float(place[1]), 1)
