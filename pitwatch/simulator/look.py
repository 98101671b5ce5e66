"""How a simulated table looks to its camera. None of it changes the play."""

import random
import re
from dataclasses import dataclass, replace
from typing import Literal, Self

from vision.drawing.canvas import Colour

MOST_TILT = 55.0  # degrees from the vertical
DEEPEST_SHADOW = 0.6
COLOURS: dict[str, Colour] = {
    "teal": (92, 104, 24),
    "green": (52, 112, 30),
    "blue": (140, 78, 28),
    "red": (48, 36, 124),
    "purple": (104, 48, 78),
    "grey": (62, 58, 54),
    "tan": (112, 146, 184),
    "pale": (172, 186, 178),
    "black": (28, 25, 25),
    "white": (228, 226, 224),
}
FELTS = list(COLOURS.values())[:8]
DETAILS = ("print", "pale-backs", "idle-hand", "side-bets")

Sleeves = Colour | Literal["felt", "bare"]


@dataclass(frozen=True)
class Look:
    """What is None is left to the table's seed and mess. docs/simulator.md says what each does."""

    tilt: float | None = None
    felt: Colour | None = None
    sleeves: Sleeves | None = None
    shadows: float | None = None  # the share of the light that they take
    details: frozenset[str] = frozenset()

    @classmethod
    def varied(cls, seed: int) -> Self:
        """One of all the tables that can be drawn."""
        rng = random.Random(f"look {seed}")
        any_colour = rng.randrange(256), rng.randrange(256), rng.randrange(256)
        sleeves: list[Sleeves] = ["felt", "bare", COLOURS["black"], COLOURS["white"], any_colour]
        details = frozenset(
            detail for detail in DETAILS if rng.random() < (0.8 if detail == "print" else 0.5)
        )
        return cls(
            rng.uniform(0, MOST_TILT), rng.choice(FELTS), rng.choice(sleeves), rng.uniform(0.1, 0.4), details
        )

    def but(
        self,
        tilt: float | None,
        felt: str | None,
        sleeves: str | None,
        shadows: float | None,
        details: list[str],
    ) -> Self:
        """With what a user asked for, in their words. Raises ValueError."""
        if unknown := [detail for detail in details if detail.lower() not in DETAILS]:
            raise ValueError(f"no look is called {unknown[0]!r}; choose from {', '.join(DETAILS)}, varied")
        for name, value, most in (("tilt", tilt, MOST_TILT), ("shadows", shadows, DEEPEST_SHADOW)):
            if value is not None and not 0 <= value <= most:
                raise ValueError(f"{name} must be from 0 to {most:g}, not {value:g}")
        return replace(
            self,
            tilt=self.tilt if tilt is None else tilt,
            felt=_colour(felt) if felt else self.felt,
            sleeves=_sleeves(sleeves) if sleeves else self.sleeves,
            shadows=self.shadows if shadows is None else shadows,
            details=self.details | {detail.lower() for detail in details},
        )


PLAIN = Look()


def _sleeves(name: str) -> Sleeves:
    return "felt" if name.lower() == "felt" else "bare" if name.lower() == "bare" else _colour(name)


def _colour(name: str) -> Colour:
    if re.fullmatch(r"#?[\da-fA-F]{6}", name):
        red, green, blue = bytes.fromhex(name.removeprefix("#"))
        return blue, green, red
    if name.lower() not in COLOURS:
        raise ValueError(
            f"no colour is called {name!r}; give one like 1e7034, or one of {', '.join(COLOURS)}"
        )
    return COLOURS[name.lower()]
