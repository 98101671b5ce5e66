"""What anyone standing at the table can see. All that leaves a station is made from this.

A face-down card's identity travels only in `down` and `burn` moves. `public_moves` blanks it, and
`Table` never takes it in, so no view, total or report can depend on it.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from table_state.cards import UNKNOWN, Card
from table_state.moves import Money, Move
from table_state.table import Hand, Settled, Table
from table_state.totals import count

Outcome = Literal[
    "blackjack", "super_blackjack", "even_money", "charlie", "win",
    "push", "lose", "bust", "surrender", "rescue",
]  # fmt: skip


def total_of(cards: tuple[Card, ...]) -> int | None:
    """The total, once every card shows."""
    return count(cards)[0] if cards and UNKNOWN not in cards else None


def json_money(amount: Money | None) -> int | float | None:
    if amount is None:
        return None
    return amount.numerator if amount.denominator == 1 else float(amount)


@dataclass(frozen=True, slots=True)
class HandView:
    cards: tuple[Card, ...]
    doubled: bool = False
    surrendered: bool = False
    outcome: Outcome | None = None  # once settled
    bonus: str | None = None  # the tier of the profile's bonuses that it wins
    settled: Settled | None = None  # what the dealer did with its wagers

    @classmethod
    def of(cls, hand: Hand, outcome: Outcome | None = None) -> "HandView":
        return cls(tuple(hand.cards), bool(hand.doubles), hand.surrendered, outcome, None, hand.settled)

    def as_json(self, *, chips: bool = False) -> dict[str, Any]:
        """`chips`: the round's settlement was watched or written."""
        record: dict[str, Any] = {
            "cards": [rank + suit for rank, suit in self.cards],
            "total": total_of(self.cards),
            "doubled": self.doubled,
            "surrendered": self.surrendered,
            "outcome": self.outcome,
        }
        if self.bonus:
            record["bonus"] = self.bonus
        if chips:
            record["settled"] = self.settled
        return record


@dataclass(frozen=True, slots=True)
class SideBetView:
    name: str
    stake: Money | None  # where one is known
    pays: Money | None  # on a stake of one: -1 is a loss, and None is not known
    tiers: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "stake": json_money(self.stake),
            "pays": json_money(self.pays),
            "tiers": list(self.tiers),
        }


@dataclass(frozen=True, slots=True)
class BoxView:
    box: int
    hands: tuple[HandView, ...]
    net: Money | None = None  # once settled
    side_bets: tuple[SideBetView, ...] = ()  # those on offer or staked, once settled

    def as_json(self, *, chips: bool = False) -> dict[str, Any]:
        record: dict[str, Any] = {
            "box": self.box,
            "hands": [hand.as_json(chips=chips) for hand in self.hands],
            "net": json_money(self.net),
        }
        if self.side_bets:
            record["side_bets"] = [bet.as_json() for bet in self.side_bets]
        return record


@dataclass(frozen=True, slots=True)
class WagerView:
    """The chips in a bet circle. One camera counts stacks, and cannot tell their amount."""

    box: int
    stacks: int


@dataclass(frozen=True, slots=True)
class View:
    dealer: tuple[Card, ...] = ()
    boxes: tuple[BoxView, ...] = ()
    wagers: tuple[WagerView, ...] | None = None  # where chips are watched

    @classmethod
    def of(cls, table: Table) -> "View":
        boxes = sorted(table.boxes.items())
        views = (BoxView(number, tuple(map(HandView.of, box.hands))) for number, box in boxes)
        return cls(tuple(table.dealer.cards), tuple(views))

    def as_json(self, *, chips: bool = False) -> dict[str, Any]:
        """With `chips`, or once any hand's settlement is known, each hand says how it was `settled`."""
        is_watched = self.wagers is not None
        chips = chips or is_watched or any(hand.settled for box in self.boxes for hand in box.hands)
        record: dict[str, Any] = {
            "dealer": [rank + suit for rank, suit in self.dealer],
            "dealer_total": total_of(self.dealer),
            "boxes": [box.as_json(chips=chips) for box in self.boxes],
        }
        if is_watched:
            record["wagers"] = list(map(asdict, self.wagers or ()))
        return record


def public_moves(moves: Iterable[Move]) -> list[Move]:
    """The same moves, with every card that was not face up blanked."""
    return [
        Move("burn" if move.action == "burn" else "deal", move.box, UNKNOWN, move.hand)
        if move.action in ("down", "burn")
        else move
        for move in moves
    ]


def public_view(moves: Iterable[Move]) -> View:
    """The felt after these moves, hands swept early included."""
    return View.of(Table(public_moves(moves)))
