"""Whose arm is at a bet circle: the dealer's comes from inside the arc of boxes, a player's from outside."""

import cv2
import numpy as np

from calibration.layout import Layout
from table_state.observations import Arm
from vision.images import Floats, Mask
from vision.watching.felt_grid import STEP, FeltGrid

# Millimetres from a bet circle.
_REACHED = 55.0, 92.0  # along the line to the dealer and across it: where an arm is in the way
_DEALERS_SIDE = 130.0
_PLAYERS_SIDE, _AT_THE_EDGE = 105.0, 35.0  # the second holds where the picture ends sooner

_LEAST_ARM = 3000 / STEP**2  # samples; anything smaller is chips that passed for one
_IN_THE_WAY = 250 / STEP**2


class Arms:
    def __init__(self, layout: Layout, grid: FeltGrid) -> None:
        places = grid.places[..., 0] + 1j * grid.places[..., 1]
        dealer, bets = complex(*layout.tray or layout.dealer), [complex(*at) for at in layout.boxes.values()]
        offsets = np.array([(places - bet) * abs(dealer - bet) / (dealer - bet) for bet in bets])
        inward = np.take_along_axis(offsets, np.abs(offsets).argmin(axis=0)[None], axis=0)[0].real
        inner = cv2.erode(grid.in_view.view(np.uint8), np.ones((5, 5), np.uint8), borderValue=[0])
        outside = inward < np.where(inner, -_PLAYERS_SIDE, -_AT_THE_EDGE)
        self._players = np.flatnonzero(
            outside & ~cv2.erode(outside.view(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
        )
        self._dealers = np.flatnonzero((inward > _DEALERS_SIDE) & (inward < _DEALERS_SIDE + 3 * STEP))
        is_close = np.hypot(offsets.real / _REACHED[0], offsets.imag / _REACHED[1]) < 1
        self.circles = dict(zip(layout.boxes, map(np.flatnonzero, is_close & grid.in_view), strict=True))
        self._arms: Mask = np.zeros(grid.shape, bool)
        self._seen: dict[int, set[Arm]] = {box: set() for box in self.circles}
        self.stirred_from_outside: set[int] = set()
        self.covered: set[int] = set()  # the boxes whose circles an arm lies over

    def update(self, arm: Mask) -> None:
        """`arm` is where the felt network sees one.

        A hand that is joined to neither side, as when its sleeve is lost against the felt, may be anyone's.
        """
        count, labels = cv2.connectedComponents(arm.view(np.uint8))
        flat: Floats = labels.ravel()
        places = np.flatnonzero(arm)
        is_arm = np.bincount(flat[places], minlength=count) >= _LEAST_ARM
        self._arms = np.zeros_like(arm)
        self._arms.ravel()[places] = is_arm[flat[places]]
        outside, inside = (_among(flat[side], count) for side in (self._players, self._dealers))
        sides: dict[Arm, Mask] = {"dealer": inside | ~outside, "player": outside | ~inside}
        self.covered = set()
        for box, circle in self.circles.items():
            there = flat[circle][self._arms.ravel()[circle]]
            self._seen[box] = {whose for whose, side in sides.items() if there.size and side[there].any()}
            if there.size >= _IN_THE_WAY:
                self.covered.add(box)

    def whose(self, boxes: list[int], trail: Mask) -> dict[int, set[Arm]]:
        """`trail` is what has just moved, since the dealer's hand can come and go between two surveys.

        Movement that leads to no arm is mostly shadows. It is only noted, in `stirred_from_outside`.
        """
        count, labels = cv2.connectedComponents((trail | self._arms).view(np.uint8))
        flat: Floats = labels.ravel()
        inside = _among(flat[self._dealers], count)
        dealers = inside & _among(labels[self._arms], count)
        outside = _among(flat[self._players], count) & ~inside
        self.stirred_from_outside = {box for box in boxes if outside[flat[self.circles[box]]].any()}
        dealer: set[Arm] = {"dealer"}
        reached = {box for box in boxes if dealers[flat[self.circles[box]]].any()}
        return {box: self._seen[box] | dealer if box in reached else self._seen[box] for box in boxes}


def _among(labels: Floats, count: int) -> Mask:
    found = np.zeros(count, bool)
    found[labels] = True
    found[0] = False  # the background
    return found
