"""Following a card from spot to spot, and leaving out what was never a card."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from table_state.felt import turn_between
from table_state.observations import Point
from table_state.rules import Rules
from table_state.tracking.choices import PROOF, Choices
from table_state.tracking.spots import NEVER, Spot, pooled

_NUDGE, _REACH = 17.0, 135.0  # millimetres: put straight; and moved aside, as for a split
_OVER_ITSELF = 60.0  # moved no further, a card hides its old place; but a twin beneath would be seen again
_ACROSS = 340.0  # to the next box
_TWIN = 4.0  # the cost of the same face coming fresh from the shoe
_CARRY, _PAUSES = 0.5, 1.5  # seconds: to move a card; and the most that one rests on its way
_OVERLAP = 0.6  # seconds by which the news that a card has left may trail the news of its arrival
_STILL = 0.15  # seconds: too short for a card to be moved and seen at rest again
_FLEETING = 0.45  # seconds: a card that lay no longer was probably only passing


class Piece:
    """One card for as long as it showed the same side."""

    __slots__ = ("face", "number", "rank", "ranks", "seen", "since", "spots", "suit", "suits")

    def __init__(self, spot: Spot) -> None:
        self.spots: list[Spot] = []
        self.number, self.face, self.since, self.seen = spot.number, spot.face, spot.since, spot.seen
        self.add(spot)

    def add(self, spot: Spot) -> None:
        self.spots.append(spot)
        looks = sum([spot.looks for spot in self.spots])
        self.ranks = pooled([spot.ranks for spot in self.spots], looks)
        self.suits = pooled([spot.suits for spot in self.spots], looks)
        self.rank, self.suit = (self.ranks.index(0), self.suits.index(0)) if self.ranks else (-1, -1)

    def back(self) -> "Piece":
        """The same card, supposing that it lay face down where no back was seen."""
        return Piece(replace(self.spots[0], face="down", ranks=[], suits=[]))

    def spot_at(self, time: float) -> Spot:
        """Where it lay then. A card on the move counts as already where it was next seen."""
        for spot, after in pairwise(self.spots):
            if min(spot.ended, after.seen) > time:
                return spot
        return self.spots[-1]

    def place(self, time: float) -> Point:
        return self.spot_at(time).center

    def unlikeness(self, other: "Piece") -> float:
        """The cost of the two having the same face."""
        ranks = min(self.ranks[other.rank], other.ranks[self.rank])
        return ranks + min(self.suits[other.suit], other.suits[self.suit]) if ranks < 2 * PROOF else ranks

    @property
    def ended(self) -> float:
        return self.spots[-1].ended

    @property
    def gone(self) -> float:
        return self.spots[-1].gone

    @property
    def last_clear(self) -> float:
        return max(NEVER if spot.clear else spot.last_clear for spot in self.spots)

    @property
    def reality(self) -> float:
        """Log-odds that it is a card that was laid down. One look never proves it."""
        looks = sum(spot.looks for spot in self.spots)
        evidence = -sum(sorted(doubt for spot in self.spots for doubt in spot.doubts)[:3]) - 1
        if looks == 1 and self.ended - self.seen < _FLEETING:
            return min(evidence, -1)
        if looks <= 2 and self.ended - self.seen < 2 * _FLEETING and evidence < PROOF:
            return evidence - 3  # unsure, and never seen again
        return min(evidence, 2) if self.gone - self.seen < _FLEETING else evidence


def follow(spots: Sequence[Spot], time: float, rules: Rules, choices: Choices) -> list[Piece]:
    """The cards behind these spots, in the order first seen."""
    pieces: list[Piece] = []
    for spot in spots:
        new = Piece(spot)
        costs = {
            piece.number: piece.unlikeness(new) + _move_cost(piece.spots[-1], spot, spots, time, rules)
            for piece in pieces
            if piece.face == spot.face == "up" and piece.ranks[new.rank] < PROOF
        }
        if costs and (moved := choices.pick(("moved", spot.number), [(0, _TWIN), *costs.items()])):
            next(piece for piece in pieces if piece.number == moved).add(spot)
        else:
            pieces.append(new)
    return [
        piece for piece in pieces if choices.whether(("real", piece.number), _reality(piece, spots, time))
    ]


def _reality(piece: Piece, spots: Sequence[Spot], time: float) -> float:
    """A glimpse on a card that outstays it was a pip or a picture, unless it took up fresh felt."""
    reality, ended, here = piece.reality, piece.ended, piece.spots[-1].center
    if reality >= PROOF or ended - piece.seen > 2 * _FLEETING:
        return reality
    near = [spot for spot in spots if math.dist(spot.center, here) < _OVER_ITSELF + 10]
    under = [spot for spot in near if spot.seen < piece.seen]
    if any(min(spot.gone, time) > piece.gone + 1 for spot in under):
        return reality - PROOF
    buried = any(piece.seen < spot.seen < ended + 1 and spot.looks > 1 for spot in near)
    outstayed = any(min(spot.ended, time) > ended + 1 for spot in under)
    return reality - PROOF * (outstayed and piece.seen - piece.since > 1.5 and not buried)


def _move_cost(old: Spot, new: Spot, spots: Sequence[Spot], time: float, rules: Rules) -> float:
    """The cost of one card having gone from the old spot to the new."""
    distance = math.dist(old.center, new.center)
    in_line = turn_between(old.angle, new.angle) < 30
    if distance < _NUDGE and in_line and new.since < old.seen:  # it covers no felt that the other did not
        return -4
    if old.last_seen > new.seen - _STILL:
        return _placed_twice(old, new) if in_line else NEVER
    if old.ended > new.seen + _OVERLAP and distance > _OVER_ITSELF:
        return NEVER
    # How long it lay in neither place. A card turned up where it lay has no bare felt to date it by.
    away = max(0.0, max(new.since, new.seen - (6 if distance < _REACH else 1.5)) - old.gone - _CARRY)
    left = old.gone < new.seen + _OVERLAP
    swept = left and _was_swept(old, spots)
    if distance < _NUDGE or (distance < _OVER_ITSELF and not left):
        replaced = rules.magic and new.since > old.gone + _STILL  # a discard, and its twin from the shoe
        return min(2 * away, 6) + 8 * swept - (4 if (left or distance < _NUDGE) and not replaced else 0.5)
    unlikely = 5 * away + 4 * (sum(old.doubts) > -4) + (0 if left else _still_there(old, new, spots, time))
    if distance < _REACH or (rules.switch and distance < _ACROSS):
        return unlikely + distance / 100 - 4.5 + 12 * swept
    # Further off, it can only be pausing on its way to the discards.
    stayed = min(new.gone, time) - new.seen > _PAUSES
    return unlikely + (12 if stayed else 5 if new.gone == NEVER or old.gone == NEVER else 1)


def _placed_twice(old: Spot, new: Spot) -> float:
    """The cost of two spots that were in view together being one card. A lone index may misplace its card."""
    distance = math.dist(old.center, new.center)
    if old.ended < new.seen + _FLEETING:  # the one gave way to the other
        return 1 if distance < _OVER_ITSELF else NEVER
    if distance < _NUDGE or (distance < 2 * _NUDGE and new.seen - new.since > 2.5):
        return 1
    one_landing = abs(new.since - old.since) < 0.5 and new.seen - old.seen > 0.7
    return 1 if one_landing and 2 * _NUDGE < distance < _OVER_ITSELF + 15 else NEVER


def _still_there(old: Spot, new: Spot, spots: Sequence[Spot], time: float) -> float:
    """The cost of no felt showing where a card is supposed to have left. Other cards may account for it."""
    others = (spot for spot in spots if spot not in (old, new) and spot.gone > new.seen)
    overlapped = any(math.dist(spot.center, old.center) < 50 for spot in others)
    return min(3 * max(min(old.gone, time) - new.seen - _OVERLAP, 0), 4.5 if overlapped else 10)


def _was_swept(old: Spot, spots: Sequence[Spot]) -> bool:
    """Whether the cards that lay with it left when it did, and none of them came back."""
    with_it = [
        spot.likeliest
        for spot in spots
        if spot is not old and abs(spot.gone - old.gone) < 0.35 and math.dist(spot.center, old.center) < 70
        if spot.face == "up" and spot.likeliest != old.likeliest
    ]
    back = (spot for spot in spots if -_OVERLAP < spot.seen - old.gone < 2.5)
    return bool(with_it) and not any(spot.likeliest in with_it for spot in back)
