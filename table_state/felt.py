"""Where things are on the felt, in millimetres."""

from collections.abc import Mapping
from dataclasses import dataclass

from table_state.observations import Point


@dataclass(frozen=True, slots=True)
class Felt:
    """The place of the dealer's up card, and each box's bet circle by its number."""

    dealer: Point
    boxes: Mapping[int, Point]


def turn_between(one: float, other: float) -> float:
    """Degrees from 0 to 90 between two cards' long sides."""
    return abs((one - other + 90) % 180 - 90)
