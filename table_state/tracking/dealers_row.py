"""The dealer's cards. The hole card may come first or last, lie beside the up card, or never be seen."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from table_state.findings import Finding
from table_state.rules import Rules
from table_state.tracking.choices import Choices
from table_state.tracking.draws import Matching
from table_state.tracking.hands import Dealt, Hands
from table_state.tracking.pieces import Piece
from table_state.tracking.spots import NEVER

_BESIDE = 40.0  # millimetres: further apart than two sightings of one card
_LANDING = 0.5  # seconds from bare felt to the first look, when nothing is in the way


def take(hands: Hands, piece: Piece, earlier: Sequence[Piece], rules: Rules, choices: Choices) -> None:
    dealer, here = hands.dealer, piece.spots[0].center
    down = dealer.face_down
    back = min(
        down, key=lambda back: (_beside(back, piece), math.dist(back.place(NEVER), here)), default=None
    )
    if piece.face == "down":
        if not back or choices.whether(("second back", piece.number), _beside(back, piece)):
            hands.deal(dealer, piece)
        else:
            back.becomes(piece)
        return
    if len(down) == len(dealer.cards):
        _take_up_card(hands, piece, rules, choices)
        return
    if back and not choices.whether(("hole stays down", piece.number), _beside(back, piece)):
        hands.show(dealer, piece, back)
    elif back and len(dealer.cards) == 2 and rules.hole_card:  # so another lay under the up card
        hands.deal(dealer, piece.back())
        hands.show(dealer, piece, dealer.cards[-1])
    else:
        exposed = len(dealer.cards) == 1 and _exposed(hands, piece, earlier, rules, choices)
        hands.deal(dealer, piece)
        if exposed:
            hands.hole_exposed = True
            return
    hands.dealers_turn = min(hands.dealers_turn, piece.seen)


def hole_fault(hands: Hands, matching: Matching, rules: Rules) -> Finding | None:
    """What the moves alone cannot show, since a hole card may lie out of sight; only the timing can."""
    cards = hands.dealer.cards
    if hands.hole_exposed and not (hands.dealer.natural and rules.peek != "none"):
        message = f"Dealer's hole card, {cards[1].card.pretty}, was dealt face up."
        return rules.finding("hole_card_error", message, card=cards[1].card, favoured="player")
    if not rules.hole_card and len(cards) > 1 and _held_back(cards[1], hands, matching):
        return rules.finding("hole_card_error", "Dealer took a hole card; this game has none.")
    return None


def _held_back(second: Dealt, hands: Hands, matching: Matching) -> bool:
    """Whether it left the shoe after the up card, but before a card that was on the felt before it."""
    up, draw = matching.draws.get(hands.dealer.cards[0]), matching.draws.get(second)
    if not (up and draw and second.first.face == "up" and draw.card == second.card and up.time < draw.time):
        return False
    return draw.time + matching.lag < second.first.since - 1.5 and any(
        other.time > draw.time and other.card == dealt.card and dealt.first.seen < second.first.seen
        for dealt, other in matching.draws.items()
    )


def _beside(back: Dealt, piece: Piece) -> float:
    """Log-odds that the piece is another card than this back: both lay in view together for a while."""
    spot = back.latest.spots[-1]
    apart = math.dist(spot.center, piece.spots[0].center) > _BESIDE
    together = min(spot.ended, piece.ended) - piece.seen
    if apart and piece.face == "down" and spot.last_seen >= piece.seen:
        return 8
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


def _exposed(hands: Hands, piece: Piece, earlier: Sequence[Piece], rules: Rules, choices: Choices) -> bool:
    """Whether the hole card landed face up: in the rhythm of the deal, too soon to have been turned."""
    dealt = earlier if rules.first_cards == "down" else [dealt.latest for dealt in hands.cards]
    dealing = len(hands.steps) == 2 * len(hands.players) + 1 and all(
        each.gone > piece.since for each in dealt
    )
    if not (rules.hole_card and dealing and len(dealt) > 2 and dealt[-1] is not hands.dealer.cards[0].latest):
        return False
    beat = max(median(b.seen - a.seen for a, b in pairwise(dealt)), 0.3)
    landed = max(min(before.seen, before.since + _LANDING) for before in dealt)
    evidence = (1.9 - (piece.seen - landed) / beat) * 14
    if piece.since < landed + beat:  # something lay there in time, which may have been a back
        evidence = max(evidence, -2)
    return piece.seen - piece.since < 2.5 and choices.whether(("exposed", piece.number), evidence)
