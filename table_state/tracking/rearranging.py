"""What was done with cards already on the felt: splits, switches and discards."""

import math
from collections.abc import Mapping, Sequence

from table_state.observations import Point
from table_state.rules import Rules
from table_state.table import partner
from table_state.tracking.choices import Choices
from table_state.tracking.hands import Dealt, Hand, Hands
from table_state.tracking.lanes import Lane
from table_state.tracking.pieces import Piece
from table_state.tracking.spots import NEVER

_SPLIT_APART = 54.0  # millimetres to the side: further than one card is laid on another
_SAME_PLACE = 15.0


class Rearranging:
    def __init__(
        self, hands: Hands, pieces: Sequence[Piece], lanes: Mapping[int, Lane], rules: Rules, choices: Choices
    ) -> None:
        self._hands, self._pieces, self._lanes = hands, pieces, lanes
        self._rules, self._choices = rules, choices

    def notice_moves(self, time: float) -> None:
        """Splits and switches made by this time. Once the dealer plays, cards move for other reasons."""
        time = min(time, self._hands.dealers_turn)
        for hand in self._hands.players:
            if len(hand.cards) == 2 and (hand.split or _was_moved(hand)) and not hand.face_down:
                self._notice_switch(hand, time)
                self._notice_split(hand, time)

    def notice_discard(self, hand: Hand, piece: Piece) -> None:
        """Whether this card comes in place of one of the hand's two."""
        if len(hand.cards) != 2 or hand.face_down:
            return
        for dealt, kept in (hand.cards, hand.cards[::-1]):
            lost = dealt.latest.ended < piece.seen + 0.2 and kept.latest.gone > piece.seen
            if lost and self._choices.whether(
                ("discard", dealt.first.number), self._discarded(dealt, kept, piece)
            ):
                self._hands.add_step("discard", hand, dealt, -NEVER, min(dealt.latest.gone, piece.seen))
                hand.cards.remove(dealt)
                hand.changed = True
                return

    def next_to_play(self, hand: Hand) -> Hand:
        """Of split hands that wait with one card, the one that gets a card first is the earlier hand."""
        first = next((other for other in self._hands.boxes[hand.box] if len(other.cards) == 1), hand)
        if first is hand or len(hand.cards) != 1:
            return hand
        first.cards, hand.cards = hand.cards, first.cards
        self._hands.exchange(first.cards[0], hand.cards[0])
        return first

    def _discarded(self, dealt: Dealt, kept: Dealt, piece: Piece) -> float:
        """Log-odds. A card that is only covered was discarded if another has taken its very place."""
        place = dealt.place(NEVER)
        if dealt.latest.gone < piece.seen:
            return 9 if self._rules.magic else 2 if self._rules.switch else 4
        taken = (
            min(math.dist(place, piece.spots[0].center), math.dist(place, kept.place(piece.seen)))
            < _SAME_PLACE
        )
        return (5 if taken else -5) if self._rules.magic else -9

    def _partner(self, hand: Hand) -> Hand | None:
        other = self._hands.boxes.get(partner(hand.box), [hand])[0]
        return other if self._rules.switch and other is not hand and len(other.cards) > 1 else None

    def _notice_switch(self, hand: Hand, time: float) -> None:
        other = self._partner(hand)
        if (
            other
            and not (hand.split or other.split)
            and _crossed(hand, other, time)
            and _crossed(other, hand, time)
        ):
            hand.cards[1], other.cards[1] = other.cards[1], hand.cards[1]
            hand.changed = other.changed = True
            first = min(hand, other, key=lambda each: each.box)
            self._hands.add_step("switch", first, None, -NEVER, hand.cards[1].latest.spot_at(time).seen)

    def _notice_split(self, hand: Hand, time: float) -> None:
        first, second = hand.cards
        lane, spots = self._lanes[hand.box], (first.latest.spot_at(time), second.latest.spot_at(time))
        _, aside = lane.offset(spots[1].center, spots[0].center)
        moved = any(spot is not dealt.latest.spots[0] for spot, dealt in zip(spots, hand.cards, strict=True))
        if not _SPLIT_APART < abs(aside) < 260 or not (moved or hand.split):
            return
        if (
            (other := self._partner(hand))
            and not other.split
            and _crossed(hand, other, time)
            and abs(aside) > 125
        ):
            return  # half of a switch
        built_on = self._built_on(spots[0].center, spots[1].center, max(spot.since for spot in spots), lane)
        evidence = (-8, -2, 9)[built_on] + 16 * (first.card.value == second.card.value)
        if self._choices.whether(("split", second.latest.number), min(evidence, 9 if built_on else 3)):
            self._hands.add_step("split", hand, None, -NEVER, max(spot.seen for spot in spots))
            hands = self._hands.boxes[hand.box]
            hands.insert(hands.index(hand) + 1, Hand(hand.box, [hand.cards.pop()], split=True))
            hand.split = True

    def _built_on(self, one: Point, other: Point, after: float, lane: Lane) -> int:
        """How many of two cards lying apart went on to get a card of their own."""
        later = [
            piece.spots[0].center for piece in self._pieces if piece.since > after and piece.face == "up"
        ]
        return sum(
            any(lane.next_card(place, ours) < min(2.5, lane.next_card(place, theirs)) for place in later)
            for ours, theirs in ((one, other), (other, one))
        )


def _was_moved(hand: Hand) -> bool:
    return any(len(dealt.latest.spots) > 1 for dealt in hand.cards)


def _crossed(hand: Hand, other: Hand, time: float) -> bool:
    """Whether the hand's top card now lies nearer to the other's bottom card than to its own."""
    top = hand.cards[1].place(time)
    return math.dist(top, other.cards[0].place(time)) < math.dist(top, hand.cards[0].place(time))
