"""Giving each card to a hand, and noticing what was done with the cards already there."""

import math
from collections.abc import Mapping, Sequence

from table_state.felt import turn_between
from table_state.moves import DEALER, Action
from table_state.observations import Point
from table_state.rules import Rules
from table_state.table import partner
from table_state.tracking.choices import PROOF, Choices
from table_state.tracking.lanes import UNTIDY, Lane
from table_state.tracking.pieces import Piece
from table_state.tracking.spots import NEVER
from table_state.tracking.steps import Dealt, Hand, Step

_NOBODY = (-1, 0)
_STRAY = 11.0  # the cost of a card that belongs to no hand
_TURNED_AS_DEALT = 1.3  # seconds: a back that lay no longer was a card on its way to being face up
_SPLIT_APART = 54.0  # millimetres to the side: further than one card is laid on another
_TOGETHER = 0.6  # seconds between two cards that a player throws down at once


class Hands:
    """The dealer's hand and each box's, after these pieces have been laid in turn."""

    def __init__(
        self, pieces: Sequence[Piece], lanes: Mapping[int, Lane], rules: Rules, choices: Choices
    ) -> None:
        self._lanes, self._rules, self._choices = lanes, rules, choices
        self.boxes = {box: [Hand(box)] for box in lanes}
        self.dealer = self.boxes[DEALER][0]
        self.steps: list[Step] = []
        self.strays: list[Piece] = []  # face up among the hands, and in none of them
        self.dealers_turn = NEVER
        self._pieces = self._in_order([piece for piece in pieces if piece.face != "cut"])
        self._rearranged = False
        for piece in self._pieces:
            self._notice_moves(piece.seen)
            self._lay(piece)
        self._notice_moves(NEVER)

    @property
    def players(self) -> list[Hand]:
        return [hand for box, hands in self.boxes.items() if box for hand in hands if hand.cards]

    @property
    def cards(self) -> list[Dealt]:
        """Every card, in the order dealt."""
        return [step.dealt for step in self.steps if step.dealt and step.action in ("deal", "double")]

    def add_step(self, action: Action, hand: Hand, dealt: Dealt | None, since: float, seen: float) -> None:
        down = dealt is not None and not dealt.shown
        self.steps.append(Step(action, hand.box, self.boxes[hand.box].index(hand), dealt, since, seen, down))

    def _in_order(self, pieces: list[Piece]) -> list[Piece]:
        """Cards that an arm uncovers together were laid outward from the bet circle or the up card."""
        origins = [lane.origin for lane in self._lanes.values()]
        ordered: list[Piece] = []
        for piece in pieces:
            place = len(ordered)
            while place and self._came_first(piece, ordered[place - 1], origins):
                place -= 1
            ordered.insert(place, piece)
        return ordered

    def _came_first(self, piece: Piece, other: Piece, origins: Sequence[Point]) -> bool:
        if piece.since > other.seen or piece.face != other.face:
            return False
        here, there = piece.spots[0].center, other.spots[0].center
        if piece.seen == other.seen or math.dist(here, there) < 100:
            nearer = min(math.dist(there, at) for at in origins) - min(math.dist(here, at) for at in origins)
            # Seen later is weak evidence of laid later, when both were hidden for a while.
            evidence = nearer / 8 - 4 * (other.seen - other.since < 0.6)
            return self._choices.whether(("first", piece.number, other.number), evidence)
        return False

    def _lay(self, piece: Piece) -> None:
        costs = {
            (box, place): self._cost(piece, hand)
            for box, hands in self.boxes.items()
            if math.dist(self._lanes[box].origin, piece.spots[0].center) < 520
            for place, hand in enumerate(hands)
        }
        owner = self._choices.pick(
            ("owner", piece.number), [(_NOBODY, self._stray_cost(piece)), *costs.items()]
        )
        if owner == _NOBODY:
            if (
                piece.face == "up"
                and not self._sweeping(piece.seen)
                and min(costs.values(), default=NEVER) < 2 * _STRAY
            ):
                self.strays.append(piece)
            return
        hand = self.boxes[owner[0]][owner[1]]
        if same := self._seen_before(piece, hand):
            self._turn(hand, same, piece)
        else:
            self._deal(self._next_to_play(hand), piece)
        if hand is self.dealer and sum(dealt.shown for dealt in hand.cards) > 1:
            self.dealers_turn = min(self.dealers_turn, piece.seen)
        self._rearranged |= len(piece.spots) > 1

    def _cost(self, piece: Piece, hand: Hand) -> float:
        spot, lane = piece.spots[0], self._lanes[hand.box]
        if hand is self.dealer:
            row = [dealt.place(piece.seen) for dealt in hand.cards]
            return lane.in_row(spot.center, row) + lane.skew(spot.angle)
        doubles = len(hand.cards) == 2 and turn_between(spot.angle, hand.cards[0].latest.spots[-1].angle) > 60
        if piece.face == "down" and self._rules.first_cards == "up" and not doubles:
            return NEVER  # it is about to be turned, or is no card
        if not hand.cards:
            return lane.first_card(spot.center) + lane.skew(spot.angle)
        loose = lane.anywhere(spot.center) + (0.5 if hand.face_down else UNTIDY)
        cost = min(loose, lane.next_card(spot.center, hand.cards[-1].place(piece.seen)))
        swept = hand.gone < piece.seen and not hand.face_down
        return cost + lane.skew(spot.angle) + 5 * swept

    def _sweeping(self, time: float) -> bool:
        if time < self.dealers_turn:
            return False
        return any(
            self.dealers_turn < hand.gone < time
            for hand in (self.dealer, *self.players)
            if not hand.face_down
        )

    def _stray_cost(self, piece: Piece) -> float:
        """Cards that are being gathered up come to rest all over the felt."""
        if piece.face == "down":
            return -PROOF if piece.seen > self.dealers_turn else 3 if self._rules.first_cards == "up" else 6
        if not self._sweeping(piece.seen) or any(hand.face_down for hand in self.players):
            return _STRAY
        known = any(dealt.shown and dealt.latest.unlikeness(piece) < 3 for dealt in self.cards)
        return -2 if known else 3

    def _seen_before(self, piece: Piece, hand: Hand) -> Dealt | None:
        """The face-down card that this is, moved or turned up."""
        missing = [
            dealt
            for dealt in hand.face_down
            if dealt.latest.ended < piece.seen + 1
            or math.dist(dealt.place(NEVER), piece.spots[0].center) < 20
        ]
        if not missing:
            return None
        nearest = min(missing, key=lambda dealt: math.dist(dealt.place(NEVER), piece.spots[0].center))
        return (
            nearest
            if self._choices.whether(("again", piece.number), self._again(piece, hand, nearest))
            else None
        )

    def _again(self, piece: Piece, hand: Hand, dealt: Dealt) -> float:
        """Log-odds that the piece is this missing face-down card."""
        if piece.face == "down":
            first_deal = len(hand.cards) == 1 and (hand is self.dealer or self._rules.first_cards == "down")
            return -3 if first_deal and (hand.box or dealt.latest.gone > piece.seen) else PROOF
        if hand is self.dealer or self._rules.first_cards == "up" or piece.seen > self.dealers_turn:
            return PROOF
        # A player holds two cards. Hits come one at a time; the two are thrown down together.
        if len(hand.face_down) == 1 and hand.cards.index(dealt) < 2:
            return 5
        here = piece.spots[0].center
        together = any(
            other is not piece and other.face == "up" and 0 <= other.seen - piece.seen < _TOGETHER
            for other in self._pieces[self._pieces.index(piece) :]
            if math.dist(other.spots[0].center, here) < 130
        )
        return 3 if together else -3

    def _turn(self, hand: Hand, dealt: Dealt, piece: Piece) -> None:
        lay_for = min(dealt.latest.ended, piece.seen) - dealt.first.seen
        dealt.becomes(piece)
        if piece.face == "down":
            return
        step = next(step for step in self.steps if step.dealt is dealt)
        if lay_for < _TURNED_AS_DEALT and piece.seen - dealt.first.seen < 2 * _TURNED_AS_DEALT:
            step.face_down = False
            if step.action == "deal" and self._sideways(piece, hand):
                step.action = "double"
        else:
            self.add_step("show", hand, dealt, piece.seen - 1, piece.seen)

    def _deal(self, hand: Hand, piece: Piece) -> None:
        self._notice_discard(hand, piece)
        hand.cards.append(dealt := Dealt.of(piece))
        self.add_step(
            "double" if self._sideways(piece, hand) else "deal", hand, dealt, piece.since, piece.seen
        )

    def _sideways(self, piece: Piece, hand: Hand) -> bool:
        if hand is self.dealer or len(hand.cards) < 3 or (hand.face_down and piece.face == "up"):
            return False
        turn = min(
            turn_between(piece.spots[0].angle, d.latest.spot_at(piece.seen).angle) for d in hand.cards[:2]
        )
        return turn > 45 and self._choices.whether(("double", piece.number), (turn - 45) / 4)

    def _next_to_play(self, hand: Hand) -> Hand:
        """Of split hands that wait with one card, the one that gets a card first is the earlier hand."""
        first = next((other for other in self.boxes[hand.box] if len(other.cards) == 1), hand)
        if first is hand or len(hand.cards) != 1:
            return hand
        (ours,), (theirs,) = first.cards, hand.cards = hand.cards, first.cards
        for step in self.steps:
            step.dealt = theirs if step.dealt is ours else ours if step.dealt is theirs else step.dealt
        return first

    def _notice_discard(self, hand: Hand, piece: Piece) -> None:
        if hand is self.dealer or len(hand.cards) != 2 or hand.face_down:
            return
        for dealt, kept in (hand.cards, hand.cards[::-1]):
            if dealt.latest.ended > piece.seen or kept.latest.gone < piece.seen:
                continue
            replaced = (
                dealt.latest.gone < piece.seen or math.dist(dealt.place(NEVER), piece.spots[0].center) < 15
            )
            evidence = (
                (5 if replaced else -3)
                if self._rules.magic
                else (4 if dealt.latest.gone < piece.seen else -PROOF)
            )
            if self._choices.whether(("discard", dealt.first.number), evidence):
                self.add_step("discard", hand, dealt, -NEVER, dealt.latest.ended)
                hand.cards.remove(dealt)
                hand.changed = True
                return

    def _notice_moves(self, time: float) -> None:
        """Splits and switches made by this time; once the dealer plays, cards move for other reasons."""
        time = min(time, self.dealers_turn)
        if not (self._rearranged or self._rules.first_cards == "down"):
            return
        for hand in self.players:
            if len(hand.cards) == 2 and not hand.face_down:
                self._notice_switch(hand, time)
                self._notice_split(hand, time)

    def _notice_switch(self, hand: Hand, time: float) -> None:
        other = self.boxes.get(partner(hand.box), [hand])[0]
        if (
            not (self._rules.switch and hand.box < other.box and len(other.cards) > 1)
            or hand.split
            or other.split
        ):
            return
        ours, theirs = hand.cards[0].place(time), other.cards[0].place(time)
        tops = hand.cards[1].place(time), other.cards[1].place(time)
        if math.dist(tops[0], theirs) < math.dist(tops[0], ours) and math.dist(tops[1], ours) < math.dist(
            tops[1], theirs
        ):
            hand.cards[1], other.cards[1] = other.cards[1], hand.cards[1]
            hand.changed = other.changed = True
            self.add_step("switch", hand, None, -NEVER, min(time, hand.cards[1].latest.spot_at(time).seen))

    def _notice_split(self, hand: Hand, time: float) -> None:
        first, second = hand.cards
        spots = first.latest.spot_at(time), second.latest.spot_at(time)
        _, aside = self._lanes[hand.box].offset(spots[1].center, spots[0].center)
        moved = any(spot is not dealt.first.spots[0] for spot, dealt in zip(spots, hand.cards, strict=True))
        if not _SPLIT_APART < abs(aside) < 260 or not (moved or hand.split) or self._mid_switch(hand, time):
            return
        built_on = self._built_on(spots[0].center, spots[1].center, second.latest.seen, self._lanes[hand.box])
        evidence = (-5, -2, 9)[built_on] + 8 * (first.card.value == second.card.value)
        if self._choices.whether(("split", second.first.number), evidence):
            self.add_step("split", hand, None, -NEVER, min(time, max(spot.seen for spot in spots)))
            hands = self.boxes[hand.box]
            hands.insert(hands.index(hand) + 1, Hand(hand.box, [hand.cards.pop()], split=True))
            hand.split = True

    def _mid_switch(self, hand: Hand, time: float) -> bool:
        """Whether the top card has gone over to the other box, and that box's has yet to be seen here."""
        other = self.boxes.get(partner(hand.box), [hand])[0]
        if not (self._rules.switch and other.cards) or other is hand:
            return False
        return math.dist(hand.cards[1].place(time), other.cards[0].place(time)) < 70

    def _built_on(self, one: Point, other: Point, after: float, lane: Lane) -> int:
        """How many of two cards lying apart went on to get a card of their own."""
        later = [piece.spots[0].center for piece in self._pieces if piece.seen > after and piece.face == "up"]
        return sum(
            any(lane.next_card(place, ours) < min(2.5, lane.next_card(place, theirs)) for place in later)
            for ours, theirs in ((one, other), (other, one))
        )
