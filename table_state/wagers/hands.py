"""What the cards say of each hand's wager: what is due, from when, and by when."""

from typing import NamedTuple

from table_state.judging.standing import won_at_once
from table_state.moves import Move
from table_state.observations import Point
from table_state.public import HandView
from table_state.referee import judge
from table_state.table import Settled
from table_state.tracking.hands import Hand
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.spots import NEVER

_LOSSES = ("lose", "bust", "surrender", "rescue")
_AT_ONCE = ("bust", "surrender", "rescue", "blackjack", "even_money", "charlie")
_CARDS_FIRST = 2.0  # seconds by which a dealer may pick up a bust hand before its wager


class Staked(NamedTuple):
    """A hand with a wager on it. What has not yet happened is at NEVER."""

    box: int
    hand: int
    due: Settled | None  # None where the cards do not say
    is_split: bool
    is_halved: bool  # by a surrender, so some of it comes back
    may_be_halved: bool  # by one that the cards do not show
    aside: float  # where its cards lie across the box's lane, in millimetres
    cards: list[Point]  # where they lie
    doubles: tuple[float, ...]  # when each came
    dealt: float  # the box's first card
    decided: float  # the last card that its result depends on
    closed: float  # after which it is late to settle it
    cleared: float  # when neither its cards nor the dealer's were left

    @property
    def key(self) -> tuple[int, int]:
        return self.box, self.hand

    @property
    def has_outstayed(self) -> bool:
        """Of a wager that still lies there: whether it lost, and its cards have gone."""
        return self.due == "taken" and self.closed < NEVER

    def move(self, deed: Settled) -> Move:
        return Move(deed, self.box, hand=self.hand)


def staked_hands(cards: Interpretation) -> list[Staked]:
    report = judge(cards.moves, cards.evidence.rules, camera=True)
    return [
        _staked(cards, place, hand, view)
        for box in report.boxes
        if len(hands := cards.account.boxes.get(box.box, ())) == len(box.hands)
        for place, (hand, view) in enumerate(zip(hands, box.hands, strict=True))
    ]


def has_ace_up(cards: Interpretation) -> bool:
    return any(card.card.value == 1 for card in cards.dealer.cards[:1])


def _staked(cards: Interpretation, place: int, hand: Hand, view: HandView) -> Staked:
    dealer, outcome, lane = cards.dealer, view.outcome, cards.evidence.lanes[hand.box]
    steps = [step for step in cards.played if step.box == hand.box]
    own = max([step.seen for step in steps if step.hand == place and step.laid], default=NEVER)
    at_once = outcome in _AT_ONCE or won_at_once(view.cards, cards.evidence.rules)
    dealers = dealer.last_dealt if len(dealer.cards) > 1 else NEVER
    return Staked(
        hand.box,
        place,
        outcome and ("left" if outcome == "push" else "taken" if outcome in _LOSSES else "paid"),
        hand.split,
        view.surrendered,
        cards.may_surrender(hand),
        lane.offset(hand.spots[0].place).imag if hand.spots else 0,
        [(spot.place.real, spot.place.imag) for spot in hand.spots],
        tuple(step.seen for step in steps if step.hand == place and step.action == "double"),
        dealt=min(step.seen for step in steps),
        decided=own if at_once else max(own, dealers) if outcome or dealer.gone < NEVER else NEVER,
        closed=max(hand.gone, min(hand.gone + _CARDS_FIRST, dealer.gone)) if at_once else hand.gone,
        cleared=max(hand.gone, dealer.gone),
    )
