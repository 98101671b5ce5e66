"""What differs from one table to the next: a dealer's habits, and the mess of a real floor."""

import random
from dataclasses import dataclass
from enum import Flag, auto
from typing import Self


class Mess(Flag):
    """docs/simulator.md says what each does."""

    STYLE = auto()
    TABLE = auto()
    ARMS = auto()
    RESTING = auto()
    NUDGES = auto()
    QUICK = auto()
    CROWDED = auto()
    CHIPS = auto()
    LIGHT = auto()
    DROPS = auto()
    MID_ROUND = auto()
    SPREAD = auto()
    LAG = auto()
    BURNS = auto()
    SHOE_FAULTS = auto()

    @classmethod
    def named(cls, name: str) -> "Mess":
        """`arms`, `mid-round` or `all`. Raises ValueError for an unknown name."""
        kinds = {key.lower().replace("_", "-"): kind for key, kind in cls.__members__.items()} | {"all": ALL}
        try:
            return kinds[name.lower().replace("_", "-")]
        except KeyError:
            raise ValueError(f"no mess is called {name!r}; choose from {', '.join(kinds)}") from None


TIDY = Mess(0)
ALL = ~TIDY


@dataclass(frozen=True)
class Style:
    """One dealer's habits, in millimetres. The defaults are a neat dealer's."""

    first_card: float = 100  # from the bet
    step: complex = 25 + 16j  # toward the dealer, and to the player's right
    row: float = 72  # from one of the dealer's cards to the next, to the dealer's right
    slip: float = 2  # how far a card lands from its place; it is askew by as many degrees
    pace: float = 1  # of the usual time for each movement
    turns_in_flight: bool = False
    tucks_hole: bool = False
    hole_first: bool = False
    peeks_by_choice: bool = False  # where the rules leave it open
    peeks_sideways: bool = False
    split_aces_sideways: bool = False

    @classmethod
    def random(cls, rng: random.Random) -> Self:
        return cls(
            first_card=rng.uniform(85, 125),
            step=complex(rng.uniform(18, 32), rng.uniform(14, 23) * rng.choice((1, 1, -1))),
            row=rng.choice((1, -1)) * (rng.uniform(66, 80) if rng.random() < 0.8 else rng.uniform(35, 55)),
            slip=rng.uniform(1, 3.5),
            pace=rng.uniform(0.85, 1.25),
            turns_in_flight=rng.random() < 0.6,
            tucks_hole=rng.random() < 0.5,
            hole_first=rng.random() < 0.25,
            peeks_by_choice=rng.random() < 0.5,
            peeks_sideways=rng.random() < 0.4,
            split_aces_sideways=rng.random() < 0.6,
        )


NEAT = Style()
