"""Matching the shoe's reads with the cards on the felt.

A read only ever tips the balance for a face that the camera saw and found plausible. It is never
copied into the round, so a slip in the matching cannot show a card that is still face down.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from statistics import median
from typing import NamedTuple

from table_state.cards import RANKS, SUITS, UNKNOWN, Card
from table_state.tracking.choices import PROOF, Choices
from table_state.tracking.hands import Dealt, Step
from table_state.tracking.pieces import Piece

SHOE_WEIGHT = 6.0  # a shoe is right about 400 times in 401
_USUAL_LAG = 0.8  # seconds from the read to the landing
_SURE_RANK, _LIKELY_SUIT = 0.9, 0.6


class Draw(NamedTuple):
    time: float
    card: Card


@dataclass(slots=True)
class Matching:
    draws: dict[Dealt, Draw] = field(default_factory=dict)
    spare: list[Draw] = field(default_factory=list)  # reads with no card
    lag: float = _USUAL_LAG
    twins: set[Draw] = field(default_factory=set)  # reads so alike and close that either may be the other

    def landed(self, step: Step) -> float | None:
        """When a player's card landed, going by the shoe, if its read is beyond mistake."""
        dealt = step.dealt
        if not (dealt and step.box and step.action in ("deal", "double") and step.seen == dealt.first.seen):
            return None
        draw = self.draws.get(dealt)
        if not draw or step.face_down or draw.card != dealt.card or draw in self.twins:
            return None
        time = draw.time + self.lag
        return time if dealt.first.since - 2 < time < step.seen + 0.7 else None


def match(cards: Sequence[Dealt], draws: Sequence[Draw]) -> Matching:
    """Pair them off, best fit first, by face and by time."""
    if not draws:
        return Matching()
    lag = _lag(cards, draws)
    fits = sorted(
        (cost, place, number)
        for place, dealt in enumerate(cards)
        for number, draw in enumerate(draws)
        if (cost := _misfit(dealt, draw, lag)) < math.inf
    )
    paired: dict[Dealt, Draw] = {}
    free = dict(enumerate(draws))
    for _, place, number in fits:
        if number in free and cards[place] not in paired:
            paired[cards[place]] = free.pop(number)
    twins = [(a, b) for a, b in combinations(draws, 2) if b.time - a.time < 4 and a.card == b.card]
    return Matching(paired, list(free.values()), lag, set(chain(*twins)))


def disagreement(piece: Piece, card: Card) -> float:
    """The cost, by the camera, of this face being that card."""
    if card == UNKNOWN:
        return 0
    return piece.ranks[RANKS.index(card.rank)] + (
        piece.suits[SUITS.index(card.suit)] if card.suit != "?" else 0
    )


def name(dealt: Dealt, draw: Draw | None, choices: Choices) -> None:
    """Settle a face-up card's rank and suit on all the evidence."""
    read = draw.card if draw else UNKNOWN
    ranks = {
        rank: cost - SHOE_WEIGHT * (rank == read.rank)
        for rank, cost in zip(RANKS, dealt.latest.ranks, strict=True)
    }
    suits = {
        suit: cost - SHOE_WEIGHT * (suit == read.suit)
        for suit, cost in zip(SUITS, dealt.latest.suits, strict=True)
    }
    if read != UNKNOWN and disagreement(dealt.latest, read) > SHOE_WEIGHT:  # so not a half of each
        suits = dict(zip(SUITS, dealt.latest.suits, strict=True))
        ranks = dict(zip(RANKS, dealt.latest.ranks, strict=True))
        ranks[read.rank] = min(ranks[read.rank], max(ranks[read.rank] - SHOE_WEIGHT, 0.1), PROOF - 1)
    suit = min(suits, key=suits.__getitem__)
    rank = choices.pick(("rank", dealt.latest.number), ranks.items())
    dealt.card = Card(rank, suit if _chance(suits) > _LIKELY_SUIT else "?")
    dealt.doubtful = _chance(ranks) < _SURE_RANK


def _chance(costs: dict[str, float]) -> float:
    """Of the likeliest answer."""
    least = min(costs.values())
    return 1 / sum([math.exp(least - cost) for cost in costs.values()])


def _lag(cards: Sequence[Dealt], draws: Sequence[Draw]) -> float:
    """This round's own delay, which takes in the camera's and the serial line's."""
    lags = [
        min(lags, key=lambda lag: abs(lag - _USUAL_LAG))
        for dealt in cards
        if dealt.first.face == "up"
        and (lags := [dealt.first.seen - time for time, card in draws if card == dealt.card])
    ]
    return median([_USUAL_LAG, *(lag for lag in lags if abs(lag) < 5)])


def _misfit(dealt: Dealt, draw: Draw, lag: float) -> float:
    landed = draw.time + lag
    if landed > dealt.first.seen + 2.5:
        return math.inf
    # A card that lay hidden may have landed any time since its place was last bare.
    off = max(landed - dealt.first.seen, min(dealt.first.since + 0.3, dealt.first.seen) - landed, 0)
    timing = 3 * off + 0.2 * min(abs(dealt.first.seen - landed), 3)
    if not dealt.shown or draw.card == UNKNOWN:  # either may have lain out of sight, as a hole card does
        return 3 + timing if off < 2.5 else 20 + off
    face = 0 if draw.card == dealt.card else disagreement(dealt.latest, draw.card)
    if face < SHOE_WEIGHT:  # however long ago: a hole card may have been tucked out of sight
        return face + min(timing, 6 + off / 100)
    return 10 + timing if off < 1.5 else math.inf
