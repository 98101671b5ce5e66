"""When a round begins, and when its cards have been taken up."""

from collections.abc import Sequence

from table_state.moves import DEALER
from table_state.tracking.hands import Hand
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.parameters import BRIEF
from table_state.tracking.spots import NEVER, Spot

# Seconds.
_SETTLE = 1.0  # that the felt must stay empty
_LINGER = 2.5  # and that a card may outstay the dealer's
_ABANDONED = 15.0  # with part of the round swept, and nothing happening


def is_a_round(round_: Interpretation) -> bool:
    is_shown = any(spot.looks > 1 for spot in round_.dealer.spots)
    return is_shown and bool(round_.players) and len(round_.account.strays) < 3


def sweep(round_: Interpretation, *, is_short: bool) -> tuple[float, float]:
    """When the round's cards were taken up, or NEVER, and how long that must last to be believed.

    It must last longer where the dealer `is_short`, since a `Gone` can still be taken back.
    """
    dealer, players = round_.dealer, round_.players
    if not dealer.spots:  # what began the round proved to be no card
        return max([spot.gone for spot in round_.evidence.spots], default=-NEVER), _SETTLE
    lying = [hand for hand in players if hand.spots and hand.gone == NEVER]
    is_held = any(hand.hidden for hand in players)
    if dealer.gone == NEVER and (lying or is_held or not players):
        return _broken_up(round_), 2 * _ABANDONED
    # Either the row or every hand has gone. That may be the sweep, or cards that are being moved.
    played = len(dealer.cards) > 1
    left = max([spot.gone for hand in (dealer, *players) for spot in hand.spots if spot.gone < NEVER])
    if dealer.gone == NEVER:
        return left, _ABANDONED * (1 if played else 2)
    if not lying and (played or not is_held):
        may_peek = not played and round_.evidence.rules.hole_card
        return left, _LINGER if may_peek else _SETTLE * (1.5 if is_short else 1)
    is_whole = any(_lies_whole(hand) for hand in lying)
    return left, _LINGER if played and not is_whole else _ABANDONED


def _lies_whole(hand: Hand) -> bool:
    """None of it has gone, and some of it can still be read."""
    return all(spot.gone == NEVER for spot in hand.spots) and any(
        spot.covered == NEVER for spot in hand.spots
    )


def next_round_began(round_: Interpretation, spots: Sequence[Spot], time: float) -> tuple[float, bool] | None:
    """When the row or every hand left, if a new face has come to a box since; and whether it stayed."""
    swept, lanes = _broken_up(round_), round_.evidence.lanes
    if swept > time:
        return None
    faces = [spot for spot in spots if spot.side == "up"]
    known = {spot.face.card for spot in faces if spot.seen < swept}
    again = [spot for spot in faces if spot.seen > swept and spot.gone == NEVER and spot.face.card in known]
    fresh = [
        spot
        for spot in faces
        if spot.first.since > swept - BRIEF / 2 and spot.face.card not in known
        if spot.life(time) in ("lasting", None)
        if min(lanes, key=lambda box: abs(lanes[box].origin - spot.place)) != DEALER
    ]
    if len(fresh) <= len(again) or all(_may_be_nudged(spot, round_) for spot in fresh):
        return None  # the round's own cards may only have been moved
    return swept, any(spot.life(time) for spot in fresh)


def _may_be_nudged(spot: Spot, round_: Interpretation) -> bool:
    """Whether a card of this rank has just left a hand that still lies there. Its suit may be misread."""
    hands = [hand.spots for hand in round_.players if hand.gone == NEVER]
    left = (it for spots in hands for it in spots if spot.seen - 2 * BRIEF < it.gone < NEVER)
    return any(it.face.card.rank == spot.face.card.rank for it in left)


def _broken_up(round_: Interpretation) -> float:
    """When the row had gone or every hand had, leaving aside a card or two that may have been forgotten."""
    played, players = round_.dealers_turn < NEVER, round_.players
    if any(hand.hidden for hand in players) or (not played and round_.evidence.rules.first_cards == "down"):
        return round_.dealer.gone if played else NEVER
    if not played:
        return max([hand.gone if len(hand.cards) > 1 else NEVER for hand in players], default=NEVER)
    # Busts and discards went before the dealer played, and are no sign of the sweep.
    gone = [[spot.gone for spot in hand.spots if spot.gone > round_.dealers_turn] for hand in players]
    begun = sorted(map(min, filter(None, gone))) or [max([hand.gone for hand in players], default=NEVER)]
    mostly = max(begun[len(begun) // 2], min(spot.gone for spot in round_.dealer.spots))
    return min(round_.dealer.gone, begun[-1], mostly)
