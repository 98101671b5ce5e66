"""The dealer's cards. The hole card may come first or last, lie beside the up card, or never be seen."""

import math
from itertools import pairwise
from statistics import median

from table_state.rules import Rules
from table_state.tracking.choices import Choices
from table_state.tracking.hands import Dealt, Hands
from table_state.tracking.pieces import Piece
from table_state.tracking.spots import NEVER

_BESIDE = 40.0  # millimetres: further apart than two sightings of one card


def take(hands: Hands, piece: Piece, rules: Rules, choices: Choices) -> None:
    dealer = hands.dealer
    down = dealer.face_down
    if piece.face == "down":
        if not down or choices.whether(("second back", piece.number), _beside(down[-1], piece)):
            hands.deal(dealer, piece)
        else:
            down[-1].becomes(piece)
    elif len(down) == len(dealer.cards):
        _take_up_card(hands, piece, rules, choices)
    else:
        if down and not choices.whether(("hole stays down", piece.number), _beside(down[-1], piece)):
            hands.show(dealer, piece)
        else:
            hands.hole_exposed |= len(dealer.cards) == 1 and _exposed(hands, piece, rules, choices)
            hands.deal(dealer, piece)
        hands.dealers_turn = min(hands.dealers_turn, piece.seen)


def _beside(back: Dealt, piece: Piece) -> float:
    """Log-odds that the piece is another card than this back: both lay in view together for a while."""
    spot = back.latest.spots[-1]
    apart = math.dist(spot.center, piece.spots[0].center) > _BESIDE
    together = min(spot.ended, piece.ended) - piece.seen
    if not apart or together < 1:
        return -9
    return 8 if min(spot.ended, spot.last_seen, piece.spots[0].last_seen) > piece.seen + 1 else 3


def _take_up_card(hands: Hands, piece: Piece, rules: Rules, choices: Choices) -> None:
    dealer = hands.dealer
    backs = dealer.face_down
    if len(backs) > rules.hole_card:  # it was dealt face down, and has been turned
        backs[0].becomes(piece)
        hands.step_of(backs[0]).face_down = False
        return
    hands.deal(dealer, piece)
    up, step = dealer.cards[-1], hands.steps[-1]
    if backs:  # the hole card came first, which counts the same
        hands.exchange(backs[0], up)
        dealer.cards.reverse()
        step.face_down, step.since, hands.step_of(up).face_down = True, -NEVER, False
    elif rules.hole_card and all(len(hand.cards) > 1 for hand in hands.players):
        unseen = rules.first_cards == "down" or choices.whether(("hole first", piece.number), 2)
        step.since = -NEVER if unseen else step.since


def _exposed(hands: Hands, piece: Piece, rules: Rules, choices: Choices) -> bool:
    """Whether the hole card landed face up: in the rhythm of the deal, too soon to have been turned."""
    times = [step.seen for step in hands.steps if step.action == "deal" and not step.face_down]
    dealing = all(len(hand.cards) == 2 for hand in hands.players)
    if not (rules.hole_card and rules.first_cards == "up" and dealing and len(times) > 2):
        return False
    beats = (piece.seen - times[-1]) / max(median(b - a for a, b in pairwise(times)), 0.3)
    return choices.whether(("exposed", piece.number), (1.75 - beats) * 14) and piece.seen - piece.since < 2
