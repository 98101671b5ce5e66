"""Every number that the tracker weighs evidence with. docs/tracking.md says how they are fitted.

An account of a round is a list of terms, each a parameter's name and the value that it took. The cost of a
term is minus the natural log of its probability, so costs add up and the likeliest account is the cheapest.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Term = tuple[str, Any]
Terms = tuple[Term, ...]
Probability = Annotated[float, Field(gt=0, le=1)]

# The name of a term whose value is its cost, worked out from the reader's own probabilities or by geometry.
GIVEN = "given"

# What the words for a spot mean, in seconds and millimetres.
BRIEF = 1.0  # a card that lay no longer was only passing
TOGETHER = 0.25  # spots that come into view within this were seen at once
GONE_LAG = 0.7  # by which the news that a card has left may trail the news of its arrival
OVERLAPPING = 60.0  # between the middles of two cards, one of which hides the other's place
SHORT = 150.0  # the furthest from its place that a card rests on the way there
REACH = 260.0  # no card lies further from the rest of its hand, or to the side of its lane


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Spread(_Frozen):
    """Student's t distribution: a bell curve whose tails are heavier as `tails` is smaller."""

    unit: str
    centre: float
    scale: Annotated[float, Field(ge=0.01, le=10_000)]
    tails: Annotated[float, Field(ge=1, le=100)] = 4

    def costs(self) -> Callable[[float], float]:
        centre, power, width = self.centre, (self.tails + 1) / 2, self.tails * self.scale**2
        least = math.lgamma(self.tails / 2) - math.lgamma(power) + math.log(math.pi * width) / 2
        return lambda value: least + power * math.log1p((value - centre) ** 2 / width)


def _spread(unit: str, centre: float, scale: float, tails: float = 4) -> Spread:
    return Spread(unit=unit, centre=centre, scale=scale, tails=tails)


_SPREADS = {
    # A box's first card, from its bet circle. `ahead` is along the lane, toward the dealer.
    "first ahead": _spread("mm", 115, 28),
    "first aside": _spread("mm", 0, 28),
    # Each later card, from the one before it.
    "step ahead": _spread("mm", 27, 14),
    "step aside": _spread("mm", 0, 22),
    # A player's own cards in the hand-held game: from the bet circle, and from the last card at that box.
    "thrown ahead": _spread("mm", 90, 60),
    "held ahead": _spread("mm", 20, 80),
    "thrown aside": _spread("mm", 0, 40),
    "thrown step": _spread("mm", 0, 35),
    # The dealer's first card from its mark, and each later one from the nearest in the row.
    "up ahead": _spread("mm", 0, 30),
    "up along": _spread("mm", 0, 55),
    "row ahead": _spread("mm", 0, 12),
    "row along": _spread("mm", 60, 25),
    "in its place": _spread("mm", 0, 10),  # each way: a hole card from where the up card lay, that flipped it
    # A card's long side against its lane; a hit's, a crooked hit's and a double's against the hand.
    "skew": _spread("degrees", 0, 8),
    "hit turn": _spread("degrees", 0, 6, tails=6),
    "crooked turn": _spread("degrees", 38, 12, tails=30),
    "nearly across turn": _spread("degrees", 68, 4.5, tails=100),
    "double turn": _spread("degrees", 90, 4.5, tails=12),
    # How far a card is moved to a new place, and how far it is carried to a brief stop.
    "move": _spread("ln mm", 3.9, 0.7),
    "carry": _spread("ln mm", 5.2, 1.0),
    "misplace": _spread("ln mm", 3.6, 0.35),  # and how far off the reader may put a card a second time
    "slide": _spread("mm", 0, 5),  # each way, from where it would be had it moved as the rest of its hand did
    "move turn": _spread("degrees", 0, 6, tails=2),
    # From the face before it at the same box: a player's second card, thrown in with the first, or a hit.
    "thrown after": _spread("ln s", -1.4, 0.6),
    "dealt after": _spread("ln s", 0.6, 0.45),
    # The dealer's second face after the first deal's last card: dealt face up in error, or turned early.
    "exposed after": _spread("ln beats", 0, 0.35),
    "turned after": _spread("ln beats", 1.7, 0.45),
}

_CHANCES: dict[str, dict[str, float]] = {
    # What a spot is, when it is no new card.
    "other": {"clutter": 0.02, "stray": 0.0005, "back": 0.3, "hole card": 0.5, "back as face": 0.02},
    # How sure the reader was, and how long the spot lasted, for a card and for clutter.
    "card sureness": {"sure": 0.9, "fair": 0.06, "weak": 0.01, "glimpsed": 0.025, "faint": 0.005},
    "clutter sureness": {"sure": 0.01, "fair": 0.09, "weak": 0.45, "glimpsed": 0.05, "faint": 0.4},
    "card life": {"lasting": 0.95, "covered": 0.04, "swept": 0.007, "gone": 0.003},
    "clutter life": {"lasting": 0.1, "covered": 0.6, "swept": 0.02, "gone": 0.28},
    # That a spot is one known card again, by what became of the card's old place. See `spots.fate`.
    "moved": {
        "with its hand": 0.9,
        "left": 0.3,
        "buried": 0.3,
        "came back": 0.1,
        "passing": 0.1,
        "at once": 0.02,
        "resting": 0.005,
        "together": 0.004,
        "stayed": 0.003,
        "long gone": 0.001,
        "over": 0.0005,
        "beside": 0.00002,
    },
    # That a card's twin is dealt to its box just as it goes, or is buried by another, or just as it comes.
    "twin": {
        "left": 0.05,
        "buried": 0.05,
        "came back": 0.001,
        "over": 0.01,
        "at once": 0.03,
        "together": 0.1,
    },
    # That a new card replaces one of a Magic hand's two, by the same.
    "discard": {"left": 0.5, "long gone": 0.5, "buried": 0.3, "stayed": 0.00002},
    # What players do, by the kind of total. `blind` is a hand with cards that have not been shown.
    "on low": {"deal": 0.95, "double": 0.02, "stand": 0.03},
    "on nine to eleven": {"deal": 0.45, "double": 0.53, "stand": 0.02},
    "on soft": {"deal": 0.6, "double": 0.15, "stand": 0.25},
    "on stiff": {"deal": 0.55, "double": 0.001, "stand": 0.449},
    "on pat": {"deal": 0.015, "double": 0.005, "stand": 0.98},
    "on blind": {"deal": 0.5, "double": 0.01, "stand": 0.49},
    "option": {
        "split": 0.5,
        "switch": 0.3,
        "face down": 0.05,
        "show": 0.3,
        "flip": 0.3,
        "quarter turn": 0.1,
        "neat": 0.5,
        "swept at once": 0.2,
    },
    "surrender": {"of a poor hand": 0.2, "of another": 0.003},
    # Where a hand's two cards lay when the next came, if they were split and if they were not.
    "split cards": {"parted": 0.93, "wide": 0.05, "close": 0.02, "unmoved": 0.0002},
    "whole cards": {"parted": 0.01, "wide": 0.3, "close": 0.69},
    "card lies": {"along": 0.9, "across": 0.1},
    "hit lies": {"along": 0.98, "crooked": 0.012, "nearly across": 0.008},
    "crowded hit lies": {"across": 0.1},
    "row grows": {"from the last": 0.9, "from another": 0.1},
    # That a box is played, by what the camera saw in its bet circle, or else by the last round.
    "box played": {"wager": 0.98, "no wager": 0.002, "again": 0.9, "anew": 0.2, "unknown": 0.4},
    # Things that seldom happen, each against its not happening.
    "seldom": {
        "card left early": 0.0005,
        "card buried": 0.005,
        "split hand out of turn": 0.05,
        "double put straight": 0.002,
        "draw gone at once": 0.02,
        "draw in the hole card's place": 0.02,
        "hand scattered": 0.01,
        "hand vanished": 0.0005,
        "out of rhythm": 0.01,
        "read late": 0.003,
        "read on its way": 0.01,
        "never shown": 0.001,
        "hit between own cards": 0.001,
        "hit once shown": 0.02,
        "one card": 0.05,
        "shown for nothing": 0.02,
        "hit when finished": 0.002,
        "dealt after sweep": 0.0005,
    },
    # That a card which was dealt is never read, by how well its hand was seen. See `hands.Hand.view`.
    "missed": {"clear": 0.00002, "buried": 0.0001, "glimpsed": 0.001, "hidden": 0.02, "swept": 0.1},
    "shoe": {"lost": 0.002, "extra": 0.002, "misread": 0.002, "out of order": 0.0001},
}

# Files and journals from before a name was added do not have it, and get the shipped value.
_ADDED = (
    ("option", "swept at once"),
    ("missed", "swept"),
    ("split cards", "unmoved"),
    ("seldom", "draw in the hole card's place"),
)


class Parameters(_Frozen):
    """The defaults are the shipped values. A file that `pitwatch fit` writes has the same shape."""

    version: Literal[1] = 1
    spreads: dict[str, Spread] = _SPREADS
    chances: dict[str, dict[str, Probability]] = _CHANCES

    slip: Probability = 0.01  # that the dealer errs, at each chance to do so
    unforeseen: Probability = 0.00002  # that an innocent round looks as no account here would have it
    misread: Probability = 0.000005  # that a card which has been moved is now read as one particular other
    unread_for: Annotated[float, Field(gt=0)] = 0.25  # seconds: the scale of a card's wait to be read
    felt_area: Annotated[float, Field(gt=0)] = 150_000  # square millimetres over which clutter falls
    hands_area: Annotated[float, Field(gt=0)] = 20_000  # and over which a pile stops, on the hands
    habit_weight: Annotated[float, Field(ge=0, le=0.95)] = 0.8  # of this dealer's habits, against anyone's

    proof: Annotated[float, Field(ge=0.9, le=1)] = 0.99  # to claim that there was an error, or that none was
    record: Probability = 0.95  # to stand by the cards of a clean round, by a finding's code, or by a suit

    @field_validator("chances")
    @classmethod
    def _with_added(cls, given: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        for name, outcome in _ADDED:
            table = given.get(name, {})
            given = given | {name: table | {outcome: table.get(outcome, _CHANCES[name][outcome])}}
        return given

    @model_validator(mode="after")
    def _refuse_other_names(self) -> "Parameters":
        ours = {*_SPREADS, *(f"{name}: {each}" for name, table in _CHANCES.items() for each in table)}
        given = {
            *self.spreads,
            *(f"{name}: {each}" for name, table in self.chances.items() for each in table),
        }
        if odd := sorted(ours ^ given):
            raise ValueError(f"{odd[0]!r} is {'missing' if odd[0] in ours else 'not a parameter'}")
        return self


SHIPPED = Parameters()


class Model:
    """The parameters made ready for adding up costs, with `habits` learnt at this table mixed in."""

    def __init__(self, parameters: Parameters, habits: Mapping[str, Spread]) -> None:
        self.parameters = parameters
        self.slip: Term = GIVEN, -math.log(parameters.slip)
        self.anywhere: Term = GIVEN, math.log(parameters.felt_area * 180)  # in any place, at any angle
        self.on_a_hand: Term = GIVEN, math.log(parameters.hands_area)
        self._costs: dict[str, Callable[[Any], float]] = {GIVEN: float}
        for name, table in parameters.chances.items():
            self._costs[name] = {outcome: -math.log(chance) for outcome, chance in table.items()}.__getitem__
        for name, spread in parameters.spreads.items():
            habit = habits.get(name)
            self._costs[name] = _mixed(habit, spread, parameters.habit_weight) if habit else spread.costs()

    def cost(self, terms: Iterable[Term]) -> float:
        costs, total = self._costs, 0.0
        for name, value in terms:
            total += costs[name](value)
        return total

    def likelier(self, one: Terms, other: Terms) -> Terms:
        return one if self.cost(one) <= self.cost(other) else other

    def unread(self, seconds: float) -> Term:
        """That a card lay this long before it was read."""
        return GIVEN, 3 * math.log1p(max(seconds, 0) / self.parameters.unread_for)


def _mixed(habit: Spread, general: Spread, weight: float) -> Callable[[float], float]:
    """The two have the same tails. It is spelt out for speed."""
    power, log = -(general.tails + 1) / 2, math.log
    (own, own_centre, own_width), (other, centre, width) = (
        (share * math.exp(-each.costs()(each.centre)), each.centre, each.tails * each.scale**2)
        for each, share in ((habit, weight), (general, 1 - weight))
    )
    return lambda value: (
        -log(
            own * (1 + (value - own_centre) ** 2 / own_width) ** power
            + other * (1 + (value - centre) ** 2 / width) ** power
        )
    )
