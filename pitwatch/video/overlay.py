"""What the camera saw in a round, to be laid over its video.

A card is named only from looks at its face, never from the round's moves or the shoe, so an overlay shows
nothing that the picture under it does not.
"""

import cmath
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from calibration.layout import CARD_WIDTH_MM, Layout
from table_state.cards import RANKS, SUITS
from table_state.moves import DEALER, LETTERS
from table_state.observations import Covered, Gone, Observation, Point, Seen

SURE = 0.8  # below this a read is shown as doubtful
_CORNERS = [complex(x * 88 / 2, y * CARD_WIDTH_MM / 2) for x, y in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
_BESIDE = 130.0  # millimetres from a hand's cards, within which a back belongs to it
_BEHIND = 170.0  # millimetres from the up card to the dealer's labels, which puts them on the tray


class Owner(NamedTuple):
    box: int
    name: str  # `Dealer`, `Box 2`, or `Box 2b` after a split


@dataclass(eq=False)
class Spot:
    """A card while it lay in one place."""

    looks: list[Seen]
    until: float = math.inf
    covered: list[list[float]] = field(default_factory=list)  # from when to when it could not be made out
    owner: Owner | None = None

    @property
    def since(self) -> float:
        return self.looks[0].time

    @property
    def face(self) -> str:
        return self.looks[0].face

    @property
    def place(self) -> complex:
        return complex(*self.looks[0].center)

    @property
    def read(self) -> tuple[str, float]:
        """The card, and the reader's confidence in it. Its looks count alike."""
        presence = max(look.presence for look in self.looks)
        if self.face != "up":
            return "??", presence
        ranks = np.mean([look.ranks for look in self.looks], axis=0)
        suits = np.mean([look.suits for look in self.looks], axis=0)
        return RANKS[ranks.argmax()] + SUITS[suits.argmax()], float(ranks.max() * suits.max() * presence)

    def is_covered(self, time: float) -> bool:
        return any(since <= time < until for since, until in self.covered)

    def outline(self, layout: Layout) -> np.ndarray:
        """In pixels."""
        turn = cmath.rect(1, math.radians(self.looks[0].angle))
        return layout.to_pixels([_point(self.place + corner * turn) for corner in _CORNERS])


def spots_in(observations: Iterable[Observation]) -> list[Spot]:
    spots: dict[int, Spot] = {}
    for news in observations:
        if isinstance(news, Seen):
            spot = spots.setdefault(news.spot, Spot([]))
            spot.looks.append(news)
            spot.until = math.inf  # it may have been taken for gone
            for stretch in spot.covered[-1:]:
                stretch[1] = min(stretch[1], news.time)
        elif isinstance(news, Covered) and news.spot in spots:
            spots[news.spot].covered.append([news.time, math.inf])
        elif isinstance(news, Gone) and news.spot in spots:
            spots[news.spot].until = news.time
    found = list(spots.values())
    for place, spot in enumerate(found):
        if spot.covered and spot.covered[-1][1] == math.inf and _went_on(spot, found[place + 1 : place + 20]):
            spot.until = min(spot.until, spot.covered[-1][0])
    return found


def _went_on(lost: Spot, later: Sequence[Spot]) -> bool:
    """Whether a card that was never made out again had been turned up or slid along, and not just covered."""
    near = (
        spot for spot in later if abs(spot.place - lost.place) < _BESIDE and spot.since > lost.looks[-1].time
    )
    return lost.face == "down" or any(spot.read[0] == lost.read[0] for spot in near)


def hands_in(report: Mapping[str, Any]) -> dict[Owner, list[str]]:
    hands = {Owner(DEALER, "Dealer"): report["dealer"]}
    for box in report["boxes"]:
        for letter, hand in zip(LETTERS if len(box["hands"]) > 1 else [""], box["hands"], strict=False):
            hands[Owner(box["box"], f"Box {box['box']}{letter}")] = hand["cards"]
    return hands


def give_owners(spots: Sequence[Spot], report: Mapping[str, Any], layout: Layout) -> None:
    """A face goes to the hand that the report has it in, or the nearest of several. A back goes by place."""
    hands = hands_in(report)
    holders = {
        spot: [owner for owner, cards in hands.items() if any(is_same(spot.read[0], card) for card in cards)]
        for spot in spots
        if spot.face == "up"
    }
    sure = [(owners[0], spot.place) for spot, owners in holders.items() if len(owners) == 1]

    def distances(spot: Spot, owner: Owner) -> tuple[float, float]:
        """To its box's cards, and then to its own, which tells split hands apart."""
        in_box = [place for other, place in sure if other.box == owner.box]
        own = [abs(spot.place - place) for other, place in sure if other == owner]
        nearest = min(abs(spot.place - place) for place in (*in_box, _landing(layout, owner.box)))
        return nearest, min(own, default=_BESIDE / 2)

    for spot in spots:
        near = [owner for owner in hands if spot.face == "down" and distances(spot, owner)[0] < _BESIDE]
        spot.owner = min(holders.get(spot, near), key=lambda owner: distances(spot, owner), default=None)


def is_same(card: str, other: str) -> bool:
    """A suit that is not known matches any."""
    return card[0] == other[0] and (card[1] == other[1] or "?" in (card[1], other[1]))


def label_places(layout: Layout) -> dict[int, np.ndarray]:
    """Where each box's cards are listed, in pixels: just past its bet circle, so that none is hidden."""
    dealer = complex(*layout.dealer)
    circles = {box: complex(*place) for box, place in layout.boxes.items()}
    places = {box: place + 50 * _unit(place - dealer) for box, place in circles.items()}
    places[DEALER] = dealer + _BEHIND * _unit(sum(_unit(dealer - place) for place in circles.values()))
    return {box: layout.to_pixels([_point(place)])[0] for box, place in places.items()}


def percent(confidence: float) -> str:
    """Downward, so that nothing is ever called certain."""
    return f"{min(math.floor(100 * confidence), 99)}%"


def _landing(layout: Layout, box: int) -> complex:
    dealer = complex(*layout.dealer)
    return 0.75 * complex(*layout.boxes.get(box, layout.dealer)) + 0.25 * dealer


def _unit(way: complex) -> complex:
    return way / (abs(way) or 1)


def _point(place: complex) -> Point:
    return place.real, place.imag
