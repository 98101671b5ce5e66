"""A wager may not be touched between its first card and its settlement."""

import math
from collections.abc import Sequence

from table_state.findings import Finding
from table_state.observations import Point
from table_state.rules import Rules
from table_state.wagers.circles import Change, Circles, changes, near, places
from table_state.wagers.hands import Staked


def touched(hands: Sequence[Staked], circles: Circles, rules: Rules, ace_up: bool) -> Finding | None:
    """A notice, if the player at this box changed the bet."""
    first = min(hands, key=lambda hand: hand.decided)
    looks = circles.onward(first.box, first.dealt)
    if first.is_halved or not looks or not (bet := circles.bet(looks[0])):
        return None
    # A double or a split brings a second stack, and may jostle the first. So may insurance or a fee.
    may_add = len(hands) > 1 or bool(first.doubles) or ace_up or rules.magic
    lying = places(circles.onward(first.box, first.decided)[0])
    for change in changes(looks):
        if not _is_in_play(first, change):
            break
        if change.look.arms == ("player",) and change.look.since > first.dealt:
            how = _how(change, bet, lying, may_add=may_add, is_held=rules.first_cards == "down")
            if how:
                seconds = math.ceil(change.look.since - first.dealt)
                message = f"The wager at box {first.box} {how}, {seconds} s after its first card."
                return rules.finding("wager_touched", message, box=first.box)
    return None


def _is_in_play(hand: Staked, change: Change) -> bool:
    """Up to its result, and for a winner or a loser until the dealer comes to it."""
    if change.look.time <= hand.decided:
        return True
    return (
        hand.due in ("paid", "taken") and "dealer" not in change.look.arms and change.look.since < hand.closed
    )


def _how(change: Change, bet: Point, lying: list[Point], *, may_add: bool, is_held: bool) -> str | None:
    added = [place for place in change.set_beside([bet]) if near(place, lying)]
    if near(bet, change.went) and not change.came:
        return "was taken back by a player"
    if may_add or is_held:  # held cards are tucked under the bet
        return None
    if change.disturbs([bet]):
        return "was handled by a player"
    return "had a stack added by a player" if added else None
