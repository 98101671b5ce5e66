"""Things that move over the felt, in millimetres and seconds."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from table_state.cards import Card

# A place is x + yj, so that a direction turns by multiplying.
Place = complex
Thing = Card | Literal["chip", "arm", "shoe", "rack"]


class Pose(NamedTuple):
    place: Place
    angle: float = 0  # degrees clockwise, from its top pointing to -y
    turned: float = 0  # a card goes from 0, face down, to 1, face up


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
        self.keys += [(start, self.pose), (start + seconds, to)]

    def at(self, time: float) -> Pose | None:
        after = bisect_right(self.keys, time, key=lambda key: key[0])
        if not 0 < after < len(self.keys):
            return None
        (start, old), (end, new) = self.keys[after - 1 : after + 1]
        share = (time - start) / (end - start)
        eased = share * share * (3 - 2 * share)
        return Pose(
            old.place + eased * (new.place - old.place),
            old.angle + eased * (new.angle - old.angle),
            old.turned + eased * (new.turned - old.turned),
        )


@dataclass(frozen=True)
class Scene:
    """One round in motion."""

    start: float
    end: float
    tracks: tuple[Track, ...]  # from the felt upward
    draws: tuple[tuple[float, Card], ...]  # as each card leaves the shoe

    def at(self, time: float) -> list[Sprite]:
        """What is in view, from the felt upward."""
        return [Sprite(track.thing, pose) for track in self.tracks if (pose := track.at(time))]
