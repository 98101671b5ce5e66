"""Following a card from spot to spot, and leaving out what was never a card."""

import math
from collections.abc import Iterable

from table_state.observations import Point
from table_state.rules import Rules
from table_state.tracking.choices import PROOF, Choices
from table_state.tracking.spots import NEVER, Spot, pooled

_NUDGE, _REACH = 30.0, 135.0  # millimetres: put straight; and moved aside, as for a split
_ACROSS = 340.0  # to the next box
_OVERLAP = 0.6  # seconds by which the news that a card has left may trail the news of its arrival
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
        looks = sum(spot.looks for spot in self.spots)
        self.ranks = pooled([spot.ranks for spot in self.spots], looks)
        self.suits = pooled([spot.suits for spot in self.spots], looks)
        self.rank, self.suit = (costs.index(0) if costs else -1 for costs in (self.ranks, self.suits))

    def spot_at(self, time: float) -> Spot:
        """Where it lay then. A card on the move counts as already where it was next seen."""
        for spot in self.spots:
            if spot.ended > time:
                return spot
        return self.spots[-1]

    def place(self, time: float) -> Point:
        return self.spot_at(time).center

    def unlikeness(self, other: "Piece") -> float:
        """The cost of the two having the same face."""
        if self.face != "up":
            return 0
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
        return min(evidence, 2) if self.gone - self.seen < _FLEETING else evidence


def follow(spots: Iterable[Spot], rules: Rules, choices: Choices) -> list[Piece]:
    """The cards behind these spots, in the order first seen."""
    pieces: list[Piece] = []
    for spot in spots:
        new = Piece(spot)
        earlier = {
            piece: cost
            for piece in pieces
            if piece.ended < NEVER
            and piece.face == spot.face
            and (cost := _move_cost(piece, new, rules)) < 2 * PROOF
        }
        answers = [(0, 4.0), *((piece.number, cost) for piece, cost in earlier.items())]
        moved = choices.pick(("moved", spot.number), answers) if earlier else 0
        if moved:
            next(piece for piece in earlier if piece.number == moved).add(spot)
        else:
            pieces.append(new)
    return [piece for piece in pieces if choices.whether(("real", piece.number), piece.reality)]


def _move_cost(piece: Piece, new: Piece, rules: Rules) -> float:
    """The cost of `new` being `piece` in another place; a twin fresh from the shoe costs 4."""
    old, spot = piece.spots[-1], new.spots[0]
    both_there = old.last_seen >= spot.seen or old.ended > spot.seen + _OVERLAP
    if both_there or (unlike := piece.unlikeness(new)) >= 2 * PROOF:
        return NEVER
    distance = math.dist(old.center, spot.center)
    # How long it lay in neither place. A card turned up where it lay has no bare felt to date it by.
    away = max(0.0, max(spot.since, spot.seen - (6 if distance < _REACH else 2)) - old.gone)
    if spot.face != "up":  # backs all look alike, so only a nudge is followed
        return 0 if distance < _NUDGE and away < 1 and old.gone < NEVER else NEVER
    if distance < _NUDGE:
        return unlike + min(away, 5) - 4
    if distance < _REACH or (rules.switch and distance < _ACROSS):
        return unlike + 3 * away + distance / 100 - (4 if old.gone < NEVER else 0)
    carried = spot.gone - spot.seen < 1.5
    return unlike + 2 * away + (0 if carried else 3 if old.gone < NEVER else 5)
