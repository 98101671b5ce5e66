"""What sensors, staff and the clock report. A table's whole story is a list of these.

`time` is seconds on the station's one clock. Positions are millimetres on the felt.
"""

from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float]
Face = Literal["up", "down", "cut"]
Arm = Literal["dealer", "player"]
SensorName = Literal["camera", "shoe"]


@dataclass(frozen=True, slots=True)
class Seen:
    """One look at a card lying still. Every look at it has the same `spot` until it moves or is turned."""

    time: float
    spot: int
    center: Point
    angle: float  # of its long side, in degrees from the felt's x axis, 0 to 180
    face: Face
    ranks: tuple[float, ...] = ()  # a probability for each of cards.RANKS, when face up
    suits: tuple[float, ...] = ()  # and for each of cards.SUITS
    presence: float = 1.0  # how likely it is that this is a card at all
    since: float | None = None  # when its place last showed bare felt, if ever: it landed after that
    type: Literal["seen"] = "seen"


@dataclass(frozen=True, slots=True)
class Covered:
    """The card at `spot` cannot be made out, though something still lies there."""

    time: float
    spot: int
    type: Literal["covered"] = "covered"


@dataclass(frozen=True, slots=True)
class Clear:
    """From now on these spots, and no others, have only felt and known cards around them."""

    time: float
    spots: tuple[int, ...]
    type: Literal["clear"] = "clear"


@dataclass(frozen=True, slots=True)
class Gone:
    """The card at `spot` is no longer there, as opposed to merely covered."""

    time: float
    spot: int
    type: Literal["gone"] = "gone"


@dataclass(frozen=True, slots=True)
class Reached:
    """Something moves at a box's bet circle, or lies over it. Its next `Stacks` says what came of that."""

    time: float
    box: int
    type: Literal["reached"] = "reached"


@dataclass(frozen=True, slots=True)
class Stack:
    center: Point  # of its foot
    changed: bool = False  # its place did not look like this at the last look
    is_side_bet: bool = False  # it lies on one of the layout's side-bet circles


@dataclass(frozen=True, slots=True)
class Stacks:
    """One look at the chips in and around a box's bet circle, at rest and with no arm in the way."""

    time: float
    box: int
    since: float  # up to when the last look held
    arms: tuple[Arm, ...]  # whose may have been there between then and now
    stacks: tuple[Stack, ...]
    unsure: tuple[Point, ...] = ()  # where something lies that is neither a stack nor a card
    faint: tuple[Point, ...] = ()  # where it looks a little unlike the last look, on a stack or beside one
    type: Literal["stacks"] = "stacks"


@dataclass(frozen=True, slots=True)
class Drawn:
    """The shoe read a card as it left. Secret until the camera sees it face up."""

    time: float
    card: str  # `??` when the shoe could not read it
    type: Literal["drawn"] = "drawn"


@dataclass(frozen=True, slots=True)
class Sensor:
    """A sensor came into service or fell out of it."""

    time: float
    sensor: SensorName
    ok: bool
    reason: str = ""
    type: Literal["sensor"] = "sensor"


@dataclass(frozen=True, slots=True)
class Shuffled:
    """Staff say that a fresh shoe has begun."""

    time: float
    type: Literal["shuffled"] = "shuffled"


@dataclass(frozen=True, slots=True)
class DealerChanged:
    """Staff say who deals from now on."""

    time: float
    dealer: str
    type: Literal["dealer_changed"] = "dealer_changed"


@dataclass(frozen=True, slots=True)
class Tick:
    """Time passed."""

    time: float
    type: Literal["tick"] = "tick"


Observation = (
    Seen | Covered | Clear | Gone | Reached | Stacks | Drawn | Sensor | Shuffled | DealerChanged | Tick
)
