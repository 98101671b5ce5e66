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
    aside: float = 0  # and to the player's right of the line from the bet to the dealer
    lean: float = 0  # 0 lays a hand toward the dealer, and 1 square to the table's edge
    step: complex = 25 + 16j  # toward the dealer, and to the player's right
    row: float = 72  # from one of the dealer's cards to the next, to the dealer's right
    row_at: complex = 0j  # the up card, from its mark: toward the players, and to the dealer's right
    split: float = 88  # from one split hand to the next
    slip: float = 2  # how far a card lands from its place; it is askew by as many degrees
    pace: float = 1  # of the usual time for each movement
    turns_in_flight: bool = False
    tucks_hole: bool = False
    hole_first: bool = False
    peeks_by_choice: bool = False  # where the rules leave it open
    peeks_sideways: bool = False
    split_aces_sideways: bool = False
    hides_hole: bool = False  # tucked wholly under the up card
    flips_with_up_card: bool = False  # which is then laid down second in the row
    slides_row: bool = False  # along, after each draw, to keep it centred
    rests_short: bool = False  # each card stops on the felt before it is pushed into place
    doubles_down: bool = False  # a double's card lies face down until it is settled
    idles_by_row: bool = False  # a hand rests beside the up card while players think
    piles: bool = False  # hands are gathered into one face-up pile, which stops at each box
    crooked: float = 0  # the share of hits that land turned by 25 to 75 degrees

    @property
    def is_held_out(self) -> bool:
        """Whether it has a habit that the tracker's shipped parameters were never fitted on."""
        return self.slides_row or self.step.real < 12 or abs(self.row_at) > 100 or self.split < 76

    @classmethod
    def random(cls, rng: random.Random) -> Self:
        def chance(share: float) -> bool:
            return rng.random() < share

        steps = (
            complex(rng.uniform(18, 32), rng.uniform(14, 23)),
            complex(rng.uniform(32, 55), rng.uniform(18, 38)),
            complex(rng.uniform(0, 10), rng.uniform(20, 28)),  # fanned sideways
        )
        [step], slides = rng.choices(steps, (6, 3, 1)), chance(0.15)
        row = rng.uniform(22, 32) if slides else rng.uniform(66, 90) if chance(0.8) else rng.uniform(35, 55)
        far = complex(rng.uniform(0, 70), rng.uniform(-190, 190))
        return cls(
            first_card=rng.uniform(80, 135),
            aside=rng.uniform(-60, 60) if chance(0.2) else rng.uniform(-20, 20),
            lean=rng.random(),
            step=step if chance(2 / 3) else step.conjugate(),
            row=row * rng.choice((1, -1)),
            row_at=far if chance(0.15) else complex(rng.uniform(-20, 30), rng.uniform(-40, 40)),
            split=rng.uniform(68, 76) if chance(0.15) else rng.uniform(76, 110),
            slip=rng.uniform(1, 4.5),
            pace=rng.uniform(0.85, 1.25),
            turns_in_flight=chance(0.6),
            tucks_hole=chance(0.6),
            hole_first=chance(0.25),
            peeks_by_choice=chance(0.5),
            peeks_sideways=chance(0.4),
            split_aces_sideways=chance(0.6),
            hides_hole=chance(0.5),
            flips_with_up_card=chance(0.4),
            slides_row=slides,
            rests_short=chance(0.15),
            doubles_down=chance(0.2),
            idles_by_row=chance(0.25),
            piles=chance(0.3),
            crooked=0.06 * chance(0.25),
        )


NEAT = Style()
