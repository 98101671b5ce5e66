"""A house's game as a set of values, and the six that ship."""

from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictInt, model_validator

from table_state.cards import UNKNOWN, Card
from table_state.findings import KINDS, Finding, Side


@cache
def odds(text: str) -> Fraction:
    """What `3:2` pays on a stake of one."""
    won, staked = text.split(":")
    return Fraction(int(won), int(staked))


def _check_odds(text: str) -> str:
    parts = [part.strip() for part in text.lower().replace("to", ":").replace("/", ":").split(":")]
    if len(parts) != 2 or not all(part.isdecimal() and len(part) < 7 and int(part) for part in parts):
        raise ValueError('write odds as in "3:2"')
    return ":".join(parts)


def _check_code(code: str) -> str:
    if code not in KINDS:
        raise ValueError("no finding has this code")
    return code


Odds = Annotated[str, AfterValidator(_check_odds)]
Amount = Annotated[Decimal, Field(gt=0, max_digits=18, decimal_places=6)]
Match = Literal["pair", "three_of_a_kind", "two_pairs", "four_of_a_kind"]
UP_VALUES = {"none": (), "optional": (), "ace": (1,), "ace-and-ten": (1, 10)}


class Rules(BaseModel):
    """The defaults are the game `us-shoe`. docs/house-rules.md explains each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    name: Annotated[str, Field(min_length=1, max_length=100)]

    decks: Annotated[StrictInt, Field(ge=1, le=12)] = 6
    dealt_from: Literal["shoe", "hand", "continuous-shuffler"] = "shoe"
    burn: Annotated[StrictInt, Field(ge=0, le=20)] = 1
    burn_at_dealer_change: bool = False
    cut_card_first: Literal["play", "shuffle"] = "play"
    boxes: Annotated[StrictInt, Field(ge=1, le=20)] = 9
    first_cards: Literal["up", "down"] = "up"

    hole_card: bool = True
    peek: Literal["none", "optional", "ace", "ace-and-ten"] = "ace-and-ten"
    soft_17: Literal["hit", "stand"] = "hit"
    dealer_22: Literal["bust", "push"] = "bust"
    natural_pays: Odds = "3:2"
    dealer_natural_takes: Literal["original-wager", "every-stake"] = "original-wager"

    double_totals: tuple[Annotated[StrictInt, Field(ge=2, le=21)], ...] = ()  # none named: any two cards
    double_natural: bool = True
    double_after_split: bool = True
    double_for_less: bool = True
    hands_per_box: Annotated[StrictInt, Field(ge=1, le=8)] = 4
    resplit_aces: bool = False
    insurance: Literal["none", "to-half", "minimum-to-half"] = "to-half"
    insurance_pays: Odds = "2:1"
    even_money: Literal["none", "ace", "ace-and-ten"] = "ace"
    surrender: Literal["none", "late", "early"] = "late"

    magic: bool = False
    magic_fee_percent: Annotated[Amount, Field(le=100)] = Decimal(20)
    super_blackjack_pays: Odds = "3:2"
    switch: bool = False
    super_match: dict[Match, Odds] = {}

    table_minimum: Amount | None = None
    rounding: Literal["none", "down", "nearest", "up"] = "none"
    smallest_chip: Amount | None = None
    remedies: dict[Annotated[str, AfterValidator(_check_code)], Annotated[str, Field(max_length=500)]] = {}

    def __hash__(self) -> int:
        return hash(self.name)

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        no_hole, rounds = not self.hole_card, self.rounding != "none"
        contradictions = {
            "magic = true needs hole_card = true": self.magic and no_hole,
            'magic = true needs a peek other than "none"': self.magic and self.peek == "none",
            "magic = true and switch = true are different games": self.magic and self.switch,
            'hole_card = false needs peek = "none"': no_hole and self.peek != "none",
            'surrender = "late" needs hole_card = true': no_hole and self.surrender == "late",
            "switch = true needs an even number of boxes": self.switch and self.boxes % 2,
            'switch = true needs first_cards = "up"': self.switch and self.first_cards == "down",
            "super_match needs switch = true": self.super_match and not self.switch,
            "resplit_aces = true needs hands_per_box of 3 or more": self.resplit_aces
            and self.hands_per_box < 3,
            "rounding and smallest_chip need each other": rounds != (self.smallest_chip is not None),
        }
        for contradiction, holds in contradictions.items():
            if holds:
                raise ValueError(contradiction)
        return self

    def extended(self, /, **settings: Any) -> "Rules":
        """These rules with some settings changed. Remedies are added to those already here."""
        if isinstance(settings.get("remedies"), dict):
            settings["remedies"] = self.remedies | settings["remedies"]
        return Rules.model_validate(self.model_dump() | settings)

    def finding(
        self,
        code: str,
        message: str,
        *,
        box: int | None = None,
        card: Card | None = None,
        favoured: Side | None = None,
    ) -> Finding:
        """A finding with its code's severity and this house's remedy."""
        kind = KINDS[code]
        remedy = self.remedies.get(code, kind.remedy)
        proof = None if card == UNKNOWN else card
        return Finding(code, message, kind.severity, box or None, proof, favoured, remedy)


_US_SHOE = Rules(name="us-shoe")
_MONTE_CARLO = _US_SHOE.extended(
    name="monte-carlo",
    boxes=7,
    hole_card=False,
    peek="none",
    soft_17="stand",
    dealer_natural_takes="every-stake",
    double_for_less=False,
    hands_per_box=3,
    even_money="ace-and-ten",
    surrender="none",
)

PROFILES = {
    rules.name: rules
    for rules in (
        _US_SHOE.extended(
            name="ocean-downs",
            boxes=7,
            peek="optional",
            natural_pays="6:5",
            double_natural=False,
            even_money="none",
        ),
        _US_SHOE,
        _US_SHOE.extended(
            name="us-double-deck", decks=2, dealt_from="hand", first_cards="down", surrender="none"
        ),
        _MONTE_CARLO,
        _US_SHOE.extended(name="blackjack-magic", magic=True),
        _MONTE_CARLO.extended(
            name="blackjack-switch",
            boxes=8,
            switch=True,
            natural_pays="1:1",
            dealer_22="push",
            double_natural=False,
            hands_per_box=2,
            insurance="minimum-to-half",
            even_money="none",
            super_match={
                "pair": "1:1",
                "three_of_a_kind": "5:1",
                "two_pairs": "7:1",
                "four_of_a_kind": "100:1",
            },
        ),
    )
}
