"""The directions in which each box's cards, and the dealer's, are laid."""

import cmath
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from table_state.felt import Felt
from table_state.moves import DEALER

_HAND_AT = 130.0  # millimetres ahead of its bet circle
_NEAREST = 4


class Lane(NamedTuple):
    """From a bet circle inward, or from the dealer's mark toward the players."""

    origin: complex
    ahead: complex  # of length one
    angle: float  # of `ahead`, in degrees

    @classmethod
    def of(cls, origin: complex, direction: complex) -> "Lane":
        return cls(origin, cmath.rect(1, cmath.phase(direction)), math.degrees(cmath.phase(direction)))

    def offset(self, place: complex, start: complex | None = None) -> complex:
        """The real part is how far a place lies ahead of the start, and the imaginary how far aside."""
        return (place - (self.origin if start is None else start)) / self.ahead


def lanes(felt: Felt) -> dict[int, Lane]:
    """A lane for the dealer and for each box."""
    dealer = complex(*felt.dealer)
    circles = {number: complex(*felt.boxes[number]) for number in sorted(felt.boxes)}
    arc = list(circles.values())
    # Some dealers lay cards square to the table's edge and some toward themselves; aim between the two.
    aim = _middle_of_arc(arc, dealer) * 0.6 + dealer * 0.4
    facing = (arc[-1] - arc[0]) * 1j if len(arc) > 1 else arc[0] - dealer
    if facing and ((sum(arc) / len(arc) - dealer) / facing).real < 0:
        facing = -facing
    return {DEALER: Lane.of(dealer, facing)} | {box: Lane.of(at, aim - at) for box, at in circles.items()}


def nearest(lanes: Mapping[int, Lane], place: complex) -> list[int]:
    """The dealer and the few boxes to which a card there could belong, the likeliest first."""
    away = {box: abs(lane.origin + _HAND_AT * bool(box) * lane.ahead - place) for box, lane in lanes.items()}
    boxes = sorted(away, key=away.__getitem__)[:_NEAREST]
    return boxes if DEALER in boxes else [*boxes, DEALER]


def _middle_of_arc(circles: Sequence[complex], dealer: complex) -> complex:
    """The centre of the circle through the outer and middle boxes, if that is anywhere near the dealer."""
    a, b, c = circles[0], circles[len(circles) // 2], circles[-1]
    ratio = (c - a) / (b - a) if b != a else 0j
    if abs(ratio.imag) < 1e-6:
        return dealer
    middle = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    return middle if abs(middle - dealer) < 500 else dealer
