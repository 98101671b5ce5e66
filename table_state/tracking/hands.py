"""A round as the camera saw it: cards, the hands that hold them, and what was done to each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from table_state.cards import RANKS, SUITS, UNKNOWN, Card
from table_state.moves import DEALER, Action
from table_state.observations import Point
from table_state.totals import count
from table_state.tracking.pieces import Piece
from table_state.tracking.spots import NEVER


@dataclass(slots=True, eq=False)
class Dealt:
    """One card from the shoe, whichever side it showed."""

    first: Piece
    latest: Piece
    card: Card = UNKNOWN
    doubtful: bool = False

    @classmethod
    def of(cls, piece: Piece) -> "Dealt":
        dealt = cls(piece, piece)
        dealt.becomes(piece)
        return dealt

    def becomes(self, piece: Piece) -> None:
        self.latest = piece
        if piece.face == "up":
            self.card = Card(RANKS[piece.rank], SUITS[piece.suit])

    @property
    def shown(self) -> bool:
        return self.latest.face == "up"

    def place(self, time: float) -> Point:
        return (self.latest if self.latest.seen <= time else self.first).place(time)


@dataclass(slots=True, eq=False)
class Hand:
    box: int
    cards: list[Dealt] = field(default_factory=list)
    split: bool = False
    changed: bool = False  # by a switch or a discard
    left_early: bool = False

    @property
    def total(self) -> int:
        return count([dealt.card for dealt in self.cards])[0]

    @property
    def natural(self) -> bool:
        return len(self.cards) == 2 and self.total == 21 and not (self.split or self.changed)

    @property
    def live(self) -> bool:
        return bool(self.cards) and self.total <= 21 and not (self.natural or self.left_early)

    @property
    def face_down(self) -> list[Dealt]:
        return [dealt for dealt in self.cards if not dealt.shown]

    @property
    def gone(self) -> float:
        """When the last of its cards left the felt."""
        return max((dealt.latest.gone for dealt in self.cards), default=NEVER)

    @property
    def scattered(self) -> bool:
        """Whether, once complete, its cards lay too far apart to be one hand."""
        if self.changed:  # a switched card began at another box
            return False
        places = [dealt.place(self.last_seen + 0.5) for dealt in self.cards if dealt.shown]
        return len(places) > 1 and any(sorted(math.dist(a, b) for b in places)[1] > 120 for a in places)

    def missing(self, time: float) -> int:
        """How many of its faces left the felt well before the rest."""
        return sum(dealt.shown and dealt.latest.gone < min(self.gone, time) - 1.5 for dealt in self.cards)

    @property
    def last_seen(self) -> float:
        """When its latest card came into view."""
        return max((dealt.latest.seen for dealt in self.cards), default=-NEVER)

    @property
    def last_clear(self) -> float:
        """Until when the camera knows that it held no card but these."""
        return min((dealt.latest.last_clear for dealt in self.cards), default=-NEVER)


@dataclass(slots=True, eq=False)
class Step:
    """A move whose time is known only to lie between `since` and `seen`."""

    action: Action
    box: int
    hand: int
    dealt: Dealt | None
    since: float
    seen: float
    face_down: bool = False


class Hands:
    """The dealer's hand and each box's, and the steps that made them."""

    def __init__(self, boxes: Iterable[int]) -> None:
        self.boxes = {box: [Hand(box)] for box in boxes}
        self.dealer = self.boxes[DEALER][0]
        self.steps: list[Step] = []
        self.strays: list[Piece] = []  # face up among the hands, and in none of them
        self.dealers_turn = NEVER  # when a second card of the dealer's first showed
        self.hole_exposed = False

    @property
    def players(self) -> list[Hand]:
        return [hand for box, hands in self.boxes.items() if box for hand in hands if hand.cards]

    @property
    def cards(self) -> list[Dealt]:
        """Every card, in the order seen."""
        return [step.dealt for step in self.steps if step.dealt and step.action in ("deal", "double")]

    def add_step(self, action: Action, hand: Hand, dealt: Dealt | None, since: float, seen: float) -> None:
        down = dealt is not None and not dealt.shown
        self.steps.append(Step(action, hand.box, self.boxes[hand.box].index(hand), dealt, since, seen, down))

    def deal(self, hand: Hand, piece: Piece, action: Action = "deal") -> None:
        # Cards that come into view together may have been slid there, and so have landed long before.
        if hand.box and hand.cards and piece.since < hand.cards[-1].first.seen < piece.seen + 1.5:
            self.step_of(hand.cards[-1]).since = -NEVER
        moves = (spot for dealt in hand.cards for spot in dealt.latest.spots[1:])
        slid = hand.box and any(abs(spot.since - piece.since) < 0.5 for spot in moves)
        hand.cards.append(dealt := Dealt.of(piece))
        # The order of face-down cards is never judged: they are picked up, pitched and tucked away.
        self.add_step(action, hand, dealt, piece.since if dealt.shown and not slid else -NEVER, piece.seen)

    def show(self, hand: Hand, piece: Piece, dealt: Dealt) -> None:
        since = max(piece.since, min(dealt.latest.ended, piece.seen) - 1)
        dealt.becomes(piece)
        self.add_step("show", hand, dealt, since, piece.seen)

    def step_of(self, dealt: Dealt) -> Step:
        return next(step for step in self.steps if step.dealt is dealt)

    def exchange(self, one: Dealt, other: Dealt) -> None:
        """Let each of two cards have been dealt when the other was."""
        for step in self.steps:
            step.dealt = other if step.dealt is one else one if step.dealt is other else step.dealt
