"""How well a place on the felt suits each hand. Lengths are millimetres; results are costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from table_state.felt import Felt, turn_between
from table_state.moves import DEALER
from table_state.observations import Point

UNTIDY = 8.5  # a card in the right part of the felt, but not beside the last one


def _outside(value: float, low: float, high: float, spread: float) -> float:
    """Nothing within the range; beyond it a bell curve with long tails, since dealers are not machines."""
    off = (low - value if value < low else value - high if value > high else 0) / spread
    return off * off / 2 if off < 2 else 2 * off - 2


@dataclass(frozen=True, slots=True)
class Lane:
    """The strip of felt where a box's cards go, from its bet circle inward; or the dealer's row."""

    origin: Point
    ahead: Point  # unit vector

    def offset(self, place: Point, start: Point | None = None) -> Point:
        """How far a place lies ahead of the start, and how far to the side."""
        x, y = start or self.origin
        dx, dy = place[0] - x, place[1] - y
        return dx * self.ahead[0] + dy * self.ahead[1], dx * self.ahead[1] - dy * self.ahead[0]

    def skew(self, angle: float) -> float:
        """Cards lie along their lane, or square across it."""
        turn = turn_between(angle, math.degrees(math.atan2(self.ahead[1], self.ahead[0])))
        return min(_outside(min(turn, 90 - turn), 0, 14, 8), 2.5)

    def first_card(self, place: Point) -> float:
        ahead, aside = self.offset(place)
        return 0.5 + _outside(ahead, 45, 180, 25) + _outside(aside, -35, 35, 18)

    def anywhere(self, place: Point) -> float:
        ahead, aside = self.offset(place)
        return _outside(ahead, -30, 290, 25) + _outside(aside, -55, 55, 20)

    def next_card(self, place: Point, last: Point) -> float:
        ahead, aside = self.offset(place, last)
        return _outside(ahead, 0, 58, 14) + _outside(aside, -36, 36, 11) + abs(aside) / 40

    def in_row(self, place: Point, row: Sequence[Point]) -> float:
        """For the dealer, whose cards lie side by side."""
        ahead, aside = self.offset(place)
        if not row:
            return _outside(math.hypot(ahead, aside), 0, 85, 22)
        steps = [self.offset(place, card) for card in row]
        beside = min(_outside(up, -22, 22, 15) + _outside(along, -92, 92, 20) for up, along in steps)
        return min(beside, UNTIDY + _outside(ahead, -50, 50, 20) + _outside(aside, -260, 260, 30))


def lanes(felt: Felt) -> dict[int, Lane]:
    """A lane for the dealer and for each box."""
    circles = [felt.boxes[number] for number in sorted(felt.boxes)]
    hub = _middle_of_arc(circles, felt.dealer)
    # Some dealers lay cards square to the table's edge and some toward themselves; aim between the two.
    aim = (hub[0] * 0.6 + felt.dealer[0] * 0.4, hub[1] * 0.6 + felt.dealer[1] * 0.4)
    boxes = {number: Lane(circle, _toward(circle, aim)) for number, circle in felt.boxes.items()}
    across = _toward(circles[0], circles[-1]) if len(circles) > 2 else None
    facing = (across[1], -across[0]) if across else _toward(felt.dealer, circles[0])
    return {DEALER: Lane(felt.dealer, facing), **boxes}


def _toward(start: Point, end: Point) -> Point:
    length = math.dist(start, end) or 1
    return (end[0] - start[0]) / length, (end[1] - start[1]) / length


def _middle_of_arc(circles: Sequence[Point], dealer: Point) -> Point:
    """The centre of the circle through the outer and middle boxes, if that is anywhere near the dealer."""
    a, b, c = (complex(*circles[place]) for place in (0, len(circles) // 2, -1))
    ratio = (c - a) / (b - a) if b != a else 0j
    if abs(ratio.imag) < 1e-6:
        return dealer
    middle = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    return (middle.real, middle.imag) if abs(middle - complex(*dealer)) < 500 else dealer
