"""Things that move over the felt, in millimetres and seconds."""

import cmath
import math
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from table_state.cards import Card

# A place is x + yj, so that a direction turns by multiplying.
Place = complex


class Stack(NamedTuple):
    """Chips of one colour. `seed` decides how each is turned."""

    colour: int
    chips: int
    seed: int


Thing = Card | Stack | Literal["cut", "chip", "shoe", "rack", "dealer", "player"]
ARMS = ("dealer", "player")  # an arm's place is its fingertips, and its top is where it points
ARM_LENGTH = 750


def angle_of(direction: Place) -> float:
    """Of a thing whose top points this way."""
    return math.degrees(cmath.phase(direction * 1j))


def unit(direction: Place) -> Place:
    return direction / abs(direction)


class Pose(NamedTuple):
    place: Place
    angle: float = 0  # degrees clockwise, from its top pointing to -y
    turned: float = 0  # a card goes from 0, face down, to 1, face up
    layer: float = 0  # higher lies on lower


class Sprite(NamedTuple):
    thing: Thing
    pose: Pose


@dataclass(eq=False)
class Track:
    """One thing's path. It is in view from its first key to its last."""

    thing: Thing
    keys: list[tuple[float, Pose]] = field(default_factory=list)

    @property
    def pose(self) -> Pose:
        """Where its last movement leaves it."""
        return self.keys[-1][1]

    def move(self, start: float, seconds: float, to: Pose) -> None:
        """Rest until `start`, then go to a new pose."""
        turn = (to.angle - self.pose.angle + 180) % 360 - 180  # the short way round
        to = Pose(to.place, self.pose.angle + turn, to.turned, to.layer)
        self.keys += [(max(start, self.keys[-1][0]), self.pose), (max(start + seconds, self.keys[-1][0]), to)]

    def stay(self, until: float) -> None:
        self.keys.append((max(until, self.keys[-1][0]), self.pose))

    def at(self, time: float) -> Pose | None:
        after = bisect_right(self.keys, time, key=lambda key: key[0])
        if not 0 < after < len(self.keys):
            return None
        (start, old), (end, new) = self.keys[after - 1 : after + 1]
        if old is new:
            return old
        share = (time - start) / (end - start)
        eased = share * share * (3 - 2 * share)
        return Pose(
            old.place + eased * (new.place - old.place),
            old.angle + eased * (new.angle - old.angle),
            old.turned + eased * (new.turned - old.turned),
            new.layer,
        )


@dataclass(frozen=True)
class Scene:
    """One round in motion."""

    start: float
    end: float
    tracks: tuple[Track, ...]
    draws: tuple[tuple[float, Card], ...]  # as the shoe reports them
    shoe_fault: str | None = None
    joined_late: bool = False  # the round began before `start`
    innocent: tuple[str, ...] = ()  # what people did with chips that must raise nothing

    def at(self, time: float) -> list[Sprite]:
        """What is in view, from the felt upward."""
        sprites = [Sprite(track.thing, pose) for track in self.tracks if (pose := track.at(time))]
        return sorted(sprites, key=lambda sprite: sprite.pose.layer)
