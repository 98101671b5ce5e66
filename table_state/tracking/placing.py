"""The terms for where a new card lies, and at what angle."""

import math

from table_state.moves import Action
from table_state.tracking.hands import Hand
from table_state.tracking.lanes import Lane
from table_state.tracking.parameters import GIVEN, GONE_LAG, REACH, Model, Terms
from table_state.tracking.spots import Spot

ANY_ANGLE = GIVEN, math.log(180)
_EITHER_WAY = GIVEN, math.log(2)
_ASKEW = 30.0  # degrees: no card that is turned less is across its hand
_SIDE_BY_SIDE = 50.0  # millimetres across the lane, between the two cards of a split
SAME_PLACE = 15.0  # millimetres
_ROOM = 110.0  # millimetres from the dealer's row, within which a hand has no room for a card lengthwise
_PARTED = 25.0  # and by how much they must have been moved apart for that to show


def offset_terms(ahead: str, aside: str, offset: complex) -> Terms:
    return (ahead, offset.real), (aside, offset.imag)


def in_lane(hand: Hand, spot: Spot, lane: Lane) -> Terms:
    last = next((card for card in reversed(hand.cards) if card.spot), None)
    if not last:
        return offset_terms("first ahead", "first aside", lane.offset(spot.place))
    steps = 1 if last is hand.cards[-1] else 2  # a card that was missed lies between
    return offset_terms("step ahead", "step aside", lane.offset(spot.place, last.place) / steps)


def in_row(dealer: Hand, spot: Spot, lane: Lane) -> Terms:
    row = [card.place for card in dealer.cards if card.spot]
    if not row:
        return offset_terms("up ahead", "up along", lane.offset(spot.place))
    nearest = min(row, key=lambda place: abs(place - spot.place))
    offset = lane.offset(spot.place, nearest)
    is_other = all(it.last_seen < spot.seen and not it.looks_like(spot) for it in dealer.spots)
    if len(row) == 1 and abs(offset) < SAME_PLACE and (is_other or dealer.gone < spot.seen + GONE_LAG):
        return ("option", "flip"), *offset_terms("in its place", "in its place", offset)
    terms = along_row(offset)
    if len(row) < 3:  # the up card may be laid down on either side of the hole card
        return terms
    return (*terms, ("row grows", "from the last" if nearest == row[-1] else "from another"))


def along_row(offset: complex) -> Terms:
    return ("row ahead", offset.real), ("row along", abs(offset.imag)), _EITHER_WAY


def skew(spot: Spot, lane: Lane) -> Terms:
    turn = (spot.angle - lane.angle + 45) % 180 - 45
    if turn < 45:
        return ("card lies", "along"), ("skew", turn)
    return ("card lies", "across"), ("skew", turn - 90)


def lacks_room(hand: Hand, spot: Spot, row: Lane) -> bool:
    """Whether the hand is so long that its next card may be laid sideways, though it is no double."""
    offset = row.offset(spot.place)
    return len(hand.cards) > 3 or (len(hand.cards) == 3 and offset.real < _ROOM and abs(offset.imag) < REACH)


def hit_or_double(
    hand: Hand, spot: Spot, lane: Lane, model: Model, *, is_crowded: bool
) -> list[tuple[Action, Terms]]:
    """What a card at this angle to the hand's others may be."""
    angles = [each.angle for each in hand.spots if not hand.hidden]
    if hand.split and hand.cards[0].card.value == 1:  # a split ace's card is often laid sideways
        angles = [angle for angle in angles if abs(_turn(angle, lane.angle)) < 2 * _ASKEW]
    first = angles[0] if angles else lane.angle
    skews = [skew for angle in angles[1:] if abs(skew := _turn(angle, first)) < _ASKEW]
    turn = _turn(spot.angle, first + sum(skews) / (len(skews) + 1))
    hit: Terms = (("hit lies", "along"), ("hit turn", turn))
    for name in ("crooked", "nearly across") if abs(turn) > _ASKEW / 2 else ():
        hit = model.likelier(hit, (("hit lies", name), (f"{name} turn", abs(turn)), _EITHER_WAY))
    if abs(turn) < _ASKEW:
        return [("deal", hit)]
    across = "double turn", turn % 180
    if is_crowded:
        hit = model.likelier(hit, (("crowded hit lies", "across"), across))
    return [("deal", hit), ("double", (across,))]


def shape(hand: Hand, lane: Lane) -> str:
    """How a hand's first two cards lie, as `Parameters.chances` names it."""
    one, other = hand.cards[:2]
    apart = abs(lane.offset(one.place, other.place).imag)
    if apart < _SIDE_BY_SIDE or not (one.shown and other.shown):
        return "close"
    were_apart = abs(lane.offset(one.shown.place, other.shown.place).imag)
    return "parted" if not hand.changed and apart > were_apart + _PARTED else "wide"


def _turn(angle: float, start: float) -> float:
    return (angle - start + 90) % 180 - 90
