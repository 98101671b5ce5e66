"""One thing that happened at the table. A round is a list of these."""

from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from table_state.cards import UNKNOWN, Card

DEALER = 0
LETTERS = "abcdefghijklmnopqrstuvwxyz"

Money = int | Fraction
Action = Literal[
    "deal", "down", "show", "split", "double", "surrender", "rescue", "switch", "discard",
    "bet", "insure", "even", "match", "fee", "side",
    "paid", "taken", "left",
    "shuffle", "burn", "cut",
]  # fmt: skip
SHOE_ACTIONS = frozenset({"shuffle", "burn", "cut"})
SETTLEMENTS = frozenset({"paid", "taken", "left"})


class Move(NamedTuple):
    """`Move("deal", 1, card)`, `Move("show", DEALER, card)`, `Move("split", 2, hand=1)`, `Move("cut")`.

    A card is dealt face down as `UNKNOWN`, or with the action `down` when the shoe has named it.
    """

    action: Action
    box: int = DEALER
    card: Card = UNKNOWN
    hand: int = 0  # 0 is hand a
    amount: Money | None = None
    name: str = ""  # of a side bet

    def __str__(self) -> str:
        return self.token(lettered=False)

    def token(self, *, lettered: bool) -> str:
        """The move in the round notation; `lettered` writes a first hand as `1a`."""
        if self.action in SHOE_ACTIONS:
            return self.action if self.card == UNKNOWN else f"{self.action}:{self.card}"
        letter = LETTERS[self.hand % len(LETTERS)] if self.hand or lettered else ""
        parts = [f"{self.box}{letter}" if self.box else "D"]
        if self.action != "deal":
            parts.append(self.action)
        if self.action in ("deal", "down", "show", "double", "discard"):
            parts.append(str(self.card))
        if self.name:
            parts.append(self.name)
        if self.amount is not None:
            parts.append(write_money(self.amount))
        return ":".join(parts)


def write_money(amount: Money) -> str:
    """`25` or `7.5`, never an exponent."""
    return f"{Decimal(amount.numerator) / amount.denominator:f}"
