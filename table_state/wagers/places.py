"""Which stacks are a hand's wager, and which merely lie near it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from table_state.observations import Point, Stacks
from table_state.tracking.lanes import Lane
from table_state.wagers.circles import IN_CIRCLE, TOUCHING, Change, Circles, changes, near, places
from table_state.wagers.hands import Staked

_NEIGHBOURING = 300.0  # millimetres between bet circles
_LINGERS = 0.5  # seconds for which a dealer's hand may pause beside a circle


class Wager(NamedTuple):
    """A hand's chips as they lay when its result was decided."""

    hand: Staked
    stacks: list[Point]
    others: list[Point]  # side bets, a bet for the dealer, the player's own chips, the box's other hands
    side_bets: list[Point]  # those of them that may be: any but on the player's side of the circle
    rivals: list[Point]  # those of them in the circle of a box that has one hand: any may be the true wager
    looks: list[Stacks]  # from that moment on
    earlier: list[Change]  # from the box's first card until then
    center: Point  # of its circle
    next_door: list[Point]  # for a winner, stacks put down since then at other circles, beside no wager


def wagers_of(hands: Sequence[Staked], circles: Circles, lane: Lane) -> Iterator[Wager]:
    """Of one box's hands. A hand is passed over if its stacks cannot be told."""
    box, spoken_for = hands[0].box, _never_wagered(hands[0], circles)
    waiting = sorted(hands, key=lambda hand: hand.aside)
    for hand in sorted(hands, key=lambda hand: hand.decided):
        if hand.decided == math.inf or not (looks := circles.onward(box, hand.decided)):
            return
        free = [it.center for it in looks[0].stacks if not (it.is_side_bet or near(it.center, spoken_for))]
        free.sort(key=lambda place: math.dist(place, circles.centers[box]))
        if len(hands) > 1:
            stacks = _of_split(hand, waiting, free, lane)
        else:
            stacks = _of_whole(hand, free) if free and free[0] == circles.bet(looks[0]) else []
        waiting.remove(hand)
        spoken_for += stacks
        if stacks:
            earlier = changes([look for look in circles.onward(box, hand.dealt) if look.time <= hand.decided])
            others = [at for at in places(looks[0]) if at not in stacks]
            rivals = [at for at in others if len(hands) == 1 and near(at, [circles.centers[box]], IN_CIRCLE)]
            next_door = _next_door(hand, circles) if hand.due == "paid" else []
            side_bets = [at for at in others if lane.offset(complex(*at)).real > -IN_CIRCLE]
            center, looks = circles.centers[box], _without_hands(looks, stacks, lane)
            yield Wager(hand, stacks, others, side_bets, rivals, looks, earlier, center, next_door)


def _next_door(hand: Staked, circles: Circles) -> list[Point]:
    center = circles.centers[hand.box]
    boxes = [box for box, at in circles.centers.items() if 0 < math.dist(at, center) < _NEIGHBOURING]
    visits = (change for box in boxes for change in changes(circles.onward(box, hand.decided)))
    put = (
        (it.center, circles.bet(visit.look)) for visit in visits if visit.may_be_dealers for it in visit.came
    )
    return [place for place, bet in put if not (bet and bet != place and near(place, [bet], TOUCHING))]


def _without_hands(looks: list[Stacks], stacks: list[Point], lane: Lane) -> list[Stacks]:
    """What was not made out on the dealer's side, and went as the dealer's hand moved on, was that hand."""

    def stayed(place: Point, look: Stacks, later: Stacks) -> bool:
        if later.arms != ("dealer",) or later.since > look.time + _LINGERS:
            return True
        lying = [*stacks, *later.unsure, *(it.center for it in Change.between(look, later).came)]
        return near(place, lying, TOUCHING) or lane.offset(complex(*place)).real < IN_CIRCLE

    return [
        replace(look, unsure=tuple(at for at in look.unsure if stayed(at, look, later)))
        if look.unsure
        else look
        for look, later in pairwise(looks)
    ] + looks[-1:]


def _never_wagered(hand: Staked, circles: Circles) -> list[Point]:
    """What lay beside the bet when the first card came."""
    first = circles.onward(hand.box, hand.dealt)[:1]
    bets = ((look, circles.bet(look)) for look in first)
    return [place for look, bet in bets if bet for place in places(look) if place != bet]


def _of_whole(hand: Staked, free: list[Point]) -> list[Point]:
    """A double's stack may be missing: it may be free, or have been put on top."""
    beside = [place for place in free[1:] if near(place, free[:1], 1.5 * TOUCHING)]
    return [free[0], *beside[: len(hand.doubles)]]


def _of_split(hand: Staked, waiting: list[Staked], free: list[Point], lane: Lane) -> list[Point]:
    """The stacks lie in the same order as the hands."""
    counts = [1 + sum(time <= hand.decided for time in each.doubles) for each in waiting]
    if len(free) < sum(counts):
        return []
    in_order = sorted(free[: sum(counts)], key=lambda place: lane.offset(complex(*place)).imag)
    place = waiting.index(hand)
    return in_order[sum(counts[:place]) :][: counts[place]]
