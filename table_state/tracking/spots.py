"""All the looks at one card while it lay in one place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from table_state.observations import Face, Point, Seen

NEVER = math.inf
_FLOOR = 1e-6


@dataclass(slots=True, eq=False)
class Spot:
    number: int
    face: Face
    center: Point
    angle: float
    since: float  # it landed after this
    seen: float  # and by this
    ranks: list[float]  # log-probabilities, summed over looks
    suits: list[float]
    looks: int = 0
    doubts: list[float] = field(default_factory=list)  # that it is a card at all: logs, of its best looks
    last_seen: float = 0.0
    covered: float = NEVER
    gone: float = NEVER
    clear: bool = False
    last_clear: float = -NEVER

    @classmethod
    def of(cls, look: Seen) -> "Spot":
        since = -NEVER if look.since is None else look.since
        ranks, suits = [0.0] * len(look.ranks), [0.0] * len(look.suits)
        return cls(look.spot, look.face, look.center, look.angle, since, look.time, ranks, suits)

    def add(self, look: Seen) -> None:
        self.looks += 1
        sure = look.presence > 0.85 and max(look.ranks, default=1) * max(look.suits, default=1) > 0.5
        # A poor look may be at something else that has come to lie there.
        if sure or self.looks <= 2 or self.covered == NEVER:
            self.covered = NEVER
            self.last_seen = look.time if sure or self.looks == 1 else self.last_seen
        self.doubts = sorted([*self.doubts, math.log(max(1 - look.presence, 0.01))])[:3]
        self.ranks = _with(self.ranks, look.ranks)
        self.suits = _with(self.suits, look.suits)

    def set_clear(self, time: float, clear: bool) -> None:
        if self.clear:
            self.last_clear = time
        self.clear = clear

    @property
    def likeliest(self) -> tuple[int, ...]:
        return tuple(logs.index(max(logs)) for logs in (self.ranks, self.suits) if logs)

    @property
    def ended(self) -> float:
        """When the camera lost it for good, so far as is known."""
        return min(self.covered, self.gone)


def _with(logs: list[float], probabilities: Sequence[float]) -> list[float]:
    return [total + math.log(max(chance, _FLOOR)) for total, chance in zip(logs, probabilities, strict=True)]


def pooled(logs: Sequence[Sequence[float]], looks: int) -> list[float]:
    """The cost of each face against the likeliest. Looks at one card err alike, so they add up slowly."""
    totals = logs[0] if len(logs) == 1 else [sum(column) for column in zip(*logs, strict=True)]
    best, weight = max(totals, default=0), min(looks, 4) ** 0.3 / looks
    return [(best - total) * weight for total in totals]


def is_spread(spots: Sequence[Spot]) -> bool:
    """Whether these cards lie in a ribbon, closer and more together than any hands that were dealt."""
    faces = [spot for spot in spots if spot.face == "up" and spot.covered == NEVER]
    if len(faces) < 8:
        return False
    ribbon = sum(
        sum(
            abs(spot.seen - other.seen) < 1.5 and math.dist(spot.center, other.center) < 45 for other in faces
        )
        > 3
        for spot in faces
    )
    return ribbon >= 6
