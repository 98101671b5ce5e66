"""Giving each card, in turn, to the hand that it suits best."""

import math
from collections.abc import Mapping, Sequence

from table_state.felt import turn_between
from table_state.moves import DEALER
from table_state.rules import Rules
from table_state.tracking import dealers_row
from table_state.tracking.choices import PROOF, Choices
from table_state.tracking.hands import Hand, Hands
from table_state.tracking.lanes import UNTIDY, Lane
from table_state.tracking.pieces import Piece
from table_state.tracking.rearranging import Rearranging
from table_state.tracking.spots import NEVER

_NOBODY = (-1, 0)
_STRAY = 11.0  # the cost of a card that belongs to no hand
_TURNED_AS_DEALT = 1.2  # seconds: a back that lay no longer was a card on its way to being face up
_TOGETHER = 0.55  # seconds between two cards that a player throws down at once


def lay_out(pieces: Sequence[Piece], lanes: Mapping[int, Lane], rules: Rules, choices: Choices) -> Hands:
    return _Laying(pieces, lanes, rules, choices).hands


class _Laying:
    def __init__(
        self, pieces: Sequence[Piece], lanes: Mapping[int, Lane], rules: Rules, choices: Choices
    ) -> None:
        self._lanes, self._rules, self._choices = lanes, rules, choices
        self._held = rules.first_cards == "down"
        self.hands = Hands(lanes)
        self._pieces = self._in_order([piece for piece in pieces if piece.face != "cut"])
        self._rearranging = Rearranging(self.hands, self._pieces, lanes, rules, choices)
        for piece in self._pieces:
            if piece.face == "up":
                self._rearranging.notice_moves(piece.seen)
            if hand := self._owner(piece):
                self._give(hand, piece)
        self._rearranging.notice_moves(NEVER)
        if self.hands.hole_exposed:  # there is nothing to turn, so a dealer who stands shows no sign of it
            self.hands.dealers_turn = min(
                self.hands.dealers_turn, max(step.seen for step in self.hands.steps)
            )

    def _in_order(self, pieces: list[Piece]) -> list[Piece]:
        """Cards that an arm uncovers together were laid outward from the bet circle or the up card."""
        ordered: list[Piece] = []
        for piece in pieces:
            place = len(ordered)
            while place and ordered[place - 1].seen >= piece.since and piece.face == "up":
                place -= 1
            later = (n for n in range(place, len(ordered)) if self._came_first(piece, ordered[n]))
            ordered.insert(next(later, len(ordered)), piece)
        return ordered

    def _came_first(self, piece: Piece, other: Piece) -> bool:
        here, there = piece.spots[0].center, other.spots[0].center
        if piece.seen - other.seen > 1.5 or other.face != "up" or math.dist(here, there) > 160:
            return False
        row = self._lanes[DEALER]
        lane = min((lane for box, lane in self._lanes.items() if box), key=lambda lane: lane.anywhere(there))
        if abs(row.offset(there)[0]) < 40 and lane.anywhere(there) > 0:
            nearer = math.dist(there, row.origin) - math.dist(here, row.origin)
        else:
            nearer, aside = lane.offset(there, here)
            if abs(aside) > 45:  # two hands, so only the felt that each covered can tell
                sooner = min(max(3 * (other.since - piece.since) - 0.5, -4), 4)
                return self._choices.whether(("first", piece.number, other.number), sooner)
        # Seen later is little evidence of laid later, when both were hidden for a while.
        evidence = nearer / 2 - 6 * (piece.seen - other.seen > 0.3)
        return self._choices.whether(("first", piece.number, other.number), evidence)

    def _owner(self, piece: Piece) -> Hand | None:
        place = piece.spots[0].center
        costs = {
            (box, number): self._cost(piece, hand)
            for box, hands in self.hands.boxes.items()
            if box == DEALER or abs(self._lanes[box].offset(place)[1]) < 110 + 50 * len(hands)
            for number, hand in enumerate(hands)
        }
        gathering = self._gathering(piece.seen)
        answers = [(_NOBODY, self._stray_cost(piece, gathering)), *costs.items()]
        box, number = self._choices.pick(("owner", piece.number), answers)
        if (box, number) != _NOBODY:
            return self.hands.boxes[box][number]
        if piece.face == "up" and not gathering and min(costs.values()) < 2 * _STRAY:
            self.hands.strays.append(piece)
        return None

    def _cost(self, piece: Piece, hand: Hand) -> float:
        spot, lane = piece.spots[0], self._lanes[hand.box]
        if piece.face == "down" and not self._may_lie_down(piece, hand):
            return NEVER
        if hand.box == DEALER:
            row = [dealt.place(piece.seen) for dealt in hand.cards]
            return lane.in_row(spot.center, row) + lane.skew(spot.angle)
        if self._held and piece.face == "down":
            return lane.anywhere(spot.center)
        if not (lying := [dealt for dealt in hand.cards if dealt.shown]):
            unexpected = not hand.cards and (self._held or self._first_deal_over(piece.since))
            return lane.first_card(spot.center) + lane.skew(spot.angle) + 4 * unexpected
        lasts = lying[-2:] if self._rules.magic or self._held else lying[-1:]  # the last may have been taken
        beside = min(lane.next_card(spot.center, dealt.place(piece.seen)) for dealt in lasts)
        if len(lying) > 1:  # a dealer's hand keeps its stride
            before, last = (complex(*dealt.place(piece.seen)) for dealt in lying[-2:])
            beside += min(max(abs(complex(*spot.center) - 2 * last + before) - 20, 0) / 15, 2)
        swept = hand.gone < piece.seen and not hand.face_down
        loose = lane.anywhere(spot.center) + (4 if hand.face_down else UNTIDY)
        return min(beside, loose) + lane.skew(spot.angle) + 9 * swept

    def _first_deal_over(self, time: float) -> bool:
        players = self.hands.players
        return bool(players) and all(
            len(hand.cards) > 1 and hand.cards[1].first.seen < time for hand in players
        )

    def _may_lie_down(self, piece: Piece, hand: Hand) -> bool:
        """Any other back is about to be turned, has been seen before, or is no card."""
        if piece.seen > self.hands.dealers_turn:
            return False
        if self._held and hand.box and not hand.cards:
            return True
        lasts = piece.ended - piece.seen > _TURNED_AS_DEALT
        return lasts and (hand.box == DEALER or (len(hand.cards) == 2 and self._turn_from(hand, piece) > 60))

    def _gathering(self, time: float) -> bool:
        turn, players = self.hands.dealers_turn, self.hands.players
        if time < turn or any(hand.face_down for hand in players):
            return False
        return any(turn < hand.gone < time for hand in (self.hands.dealer, *players))

    def _stray_cost(self, piece: Piece, gathering: bool) -> float:
        """Cards that are being gathered up come to rest all over the felt."""
        if piece.face == "down":
            return _STRAY if piece.spots[0].last_seen > piece.seen + 2 else PROOF + 1
        if not gathering:
            return _STRAY
        known = any(dealt.shown and dealt.latest.unlikeness(piece) < 3 for dealt in self.hands.cards)
        return -2 if known else 3

    def _give(self, hand: Hand, piece: Piece) -> None:
        if hand.box == DEALER:
            earlier = self._pieces[: self._pieces.index(piece)]
            dealers_row.take(self.hands, piece, earlier, self._rules, self._choices)
            return
        if self._held and not hand.cards:  # backs in a player's hand cannot be counted, so two are supposed
            for _ in range(2):
                self.hands.deal(hand, piece.back())
            if piece.face == "down":
                return
        if hand.face_down and self._choices.whether(("shown", piece.number), self._shown(hand, piece)):
            self.hands.show(hand, piece, hand.face_down[0])
            return
        hand = self._rearranging.next_to_play(hand)
        self._rearranging.notice_discard(hand, piece)
        turn = self._turn_from(hand, piece)
        sideways = turn > 45 and self._choices.whether(("double", piece.number), (turn - 45) / 4)
        self.hands.deal(hand, piece, "double" if sideways else "deal")

    def _shown(self, hand: Hand, piece: Piece) -> float:
        """Log-odds that this is a face-down card turned up. A player's two are thrown down together."""
        if len(hand.face_down) == 1 or piece.seen > self.hands.dealers_turn:
            return 9
        here = piece.spots[0].center
        later = self._pieces[self._pieces.index(piece) + 1 :]
        near = [
            other for other in later if other.face == "up" and math.dist(other.spots[0].center, here) < 110
        ]
        together = [other for other in near if other.seen - piece.seen < _TOGETHER]
        if len(together) == 1:  # unless this one lay there unread, well before the other came
            return 6.5 - 9 * min(max(together[0].since - piece.since - _TOGETHER, 0), 1)
        if together:
            return -3
        return 2 if near and near[0].since < min(piece.seen, piece.since + 2 * _TOGETHER) else -6.5

    def _turn_from(self, hand: Hand, piece: Piece) -> float:
        """Degrees by which a card lies across the hand's first two, where both show."""
        if len(hand.cards) < 2 or hand.face_down:
            return 0
        angles = [dealt.latest.spot_at(piece.seen).angle for dealt in hand.cards[:2]]
        return min(turn_between(piece.spots[0].angle, angle) for angle in angles)
