"""A round as the camera saw it: cards, the hands that hold them, and what was done to each."""

from dataclasses import dataclass, field

from table_state.cards import RANKS, SUITS, UNKNOWN, Card
from table_state.moves import Action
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
