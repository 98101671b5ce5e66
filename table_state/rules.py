"""A house's game as a set of values, and the nine that ship."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    field_validator,
    model_validator,
)

from table_state.cards import DECK, UNKNOWN, Card, parse_card
from table_state.findings import ERRORS, KINDS, Finding, Side
from table_state.pay_tables import SIDE_BETS, Bonus, Match, side_bet_name
from table_state.pay_tables import odds as odds


def _check_odds(text: str) -> str:
    parts = [part.strip() for part in text.lower().replace("to", ":").replace("/", ":").split(":")]
    if len(parts) != 2 or not all(part.isdecimal() and len(part) < 7 and int(part) for part in parts):
        raise ValueError('write odds as in "3:2"')
    return ":".join(parts)


def _check_code(code: str) -> str:
    if code not in KINDS:
        raise ValueError("no finding has this code")
    return code


def _check_side_bet(text: str) -> str:
    if (name := side_bet_name(text)) not in SIDE_BETS:
        raise ValueError(f"the side bets are {', '.join(SIDE_BETS)}")
    return name


def _check_rank(rank: object) -> str:
    card = parse_card(str(rank))
    if card.suit != "?" or card == UNKNOWN:
        raise ValueError('write a rank alone, as in "10" or "K"')
    return card.rank


def _or_none(setting: object) -> object:
    """TOML has no null, so this is how a file takes back what it extends."""
    return None if setting is False or setting == "none" else setting


Code = Annotated[str, AfterValidator(_check_code)]
SideBetName = Annotated[str, AfterValidator(_check_side_bet)]
Totals = tuple[Annotated[StrictInt, Field(ge=2, le=21)], ...]
Odds = Annotated[str, AfterValidator(_check_odds)]
Amount = Annotated[Decimal, Field(gt=0, max_digits=18, decimal_places=6)]
_MERGED = ("remedies", "findings", "pay_tables")
UP_VALUES = {"none": (), "optional": (), "ace": (1,), "ace-and-ten": (1, 10)}


class Rules(BaseModel):
    """The defaults are the game `us-shoe`. docs/house-rules.md explains each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    name: Annotated[str, Field(min_length=1, max_length=100)]

    decks: Annotated[StrictInt, Field(ge=1, le=12)] = 6
    removed_ranks: Annotated[
        tuple[Annotated[str, BeforeValidator(_check_rank)], ...], Field(max_length=4)
    ] = ()
    dealt_from: Literal["shoe", "hand", "continuous-shuffler"] = "shoe"
    burn: Annotated[StrictInt, Field(ge=0, le=20)] = 1
    burn_at_dealer_change: bool = False
    cut_card_first: Literal["play", "shuffle"] = "play"
    boxes: Annotated[StrictInt, Field(ge=1, le=20)] = 9
    first_cards: Literal["up", "down"] = "up"

    hole_card: bool = True
    hole_card_face: Literal["down", "up"] = "down"
    peek: Literal["none", "optional", "ace", "ace-and-ten"] = "ace-and-ten"
    soft_17: Literal["hit", "stand"] = "hit"
    dealer_22: Literal["bust", "push"] = "bust"
    dealer_plays_out: Literal["never", "may", "always"] = "never"  # with no live hand
    ties: Literal["push", "lose"] = "push"
    natural_pays: Odds = "3:2"
    natural_always_wins: bool = False
    dealer_natural_takes: Literal["original-wager", "every-stake"] = "original-wager"

    twenty_one_wins: bool = False
    charlie: Annotated[Annotated[StrictInt, Field(ge=5, le=7)] | None, BeforeValidator(_or_none)] = None
    bonuses: dict[Bonus, Odds] = {}
    bonus_after_split: bool = True
    suited_sevens_prize: Amount | None = None

    double_cards: Literal["two", "any"] = "two"
    doubles_per_hand: Annotated[StrictInt, Field(ge=1, le=3)] = 1
    double_totals: Totals = ()  # none named: any
    double_natural: bool = True
    double_after_split: bool = True
    double_for_less: bool = True
    hands_per_box: Annotated[StrictInt, Field(ge=1, le=8)] = 4
    resplit_aces: bool = False
    hit_split_aces: bool = False
    double_split_aces: bool = False
    free_double_totals: Totals = ()
    free_splits: Literal["none", "except-tens", "any"] = "none"
    insurance: Literal["none", "to-half", "minimum-to-half"] = "to-half"
    insurance_pays: Odds = "2:1"
    even_money: Literal["none", "ace", "ace-and-ten"] = "ace"
    surrender: Literal["none", "late", "early"] = "late"
    surrender_against_ace: bool = True
    rescue: bool = False

    magic: bool = False
    magic_fee_percent: Annotated[Amount, Field(le=100)] = Decimal(20)
    super_blackjack_pays: Odds = "3:2"
    switch: bool = False
    super_match: dict[Match, Odds] = {}

    side_bets: tuple[SideBetName, ...] | None = None  # those on the felt; None: nobody has said
    pay_tables: dict[SideBetName, dict[str, Odds]] = {
        name: dict(bet.common) for name, bet in SIDE_BETS.items()
    }
    call_surveillance_above: Odds = "100:1"

    table_minimum: Amount | None = None
    rounding: Literal["none", "down", "nearest", "up"] = "none"
    smallest_chip: Amount | None = None
    findings: dict[Code, Literal["critical", "major", "minor", "off"]] = {}
    remedies: dict[Code, Annotated[str, Field(max_length=500)]] = {}

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def deck(self) -> tuple[Card, ...]:
        """One of this game's decks."""
        return tuple(card for card in DECK if card.rank not in self.removed_ranks)

    @field_validator("pay_tables")
    @classmethod
    def _check_tiers(cls, tables: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        for name, table in tables.items():
            tiers = SIDE_BETS[name].tiers
            if not table or table.keys() - set(tiers):
                raise ValueError(f"the tiers of {name} are {', '.join(tiers)}")
        return tables

    @field_validator("findings")
    @classmethod
    def _check_severities(cls, severities: dict[str, str]) -> dict[str, str]:
        for code, severity in severities.items():
            if KINDS[code].severity not in ERRORS and severity != "off":
                raise ValueError(f'{code} proves no error, so it can only be turned "off"')
        return severities

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        no_hole, rounds = not self.hole_card, self.rounding != "none"
        exposed = self.hole_card_face == "up"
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
            'hole_card_face = "up" needs hole_card = true': exposed and no_hole,
            'hole_card_face = "up" needs insurance = "none" and even_money = "none"': exposed
            and not self.insurance == self.even_money == "none",
            'magic = true needs hole_card_face = "down"': exposed and self.magic,
            "rounding and smallest_chip need each other": rounds != (self.smallest_chip is not None),
        }
        for contradiction, holds in contradictions.items():
            if holds:
                raise ValueError(contradiction)
        return self

    def extended(self, /, **settings: Any) -> "Rules":
        """These rules with some settings changed. Remedies, findings and pay tables join those here."""
        for key in _MERGED:
            if isinstance(settings.get(key), dict):
                settings[key] = getattr(self, key) | settings[key]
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
        """A finding with this house's severity and remedy."""
        kind = KINDS[code]
        remedy = self.remedies.get(code, kind.remedy)
        proof = None if card == UNKNOWN else card
        severity = self.findings.get(code, kind.severity)
        return Finding(code, message, severity, box or None, proof, favoured, remedy)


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
            name="us-double-deck",
            decks=2,
            dealt_from="hand",
            first_cards="down",
            surrender="none",
            pay_tables={"match-the-dealer": {"suited": "19:1", "unsuited": "4:1"}},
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
        _US_SHOE.extended(
            name="spanish-21",
            removed_ranks=["T"],
            natural_always_wins=True,
            twenty_one_wins=True,
            bonuses={"five_cards": "3:2", "six_cards": "2:1", "seven_cards": "3:1"}
            | {"mixed_678": "3:2", "suited_678": "2:1", "spades_678": "3:1"}
            | {"mixed_777": "3:2", "suited_777": "2:1", "spades_777": "3:1"},
            double_cards="any",
            rescue=True,
            resplit_aces=True,
            hit_split_aces=True,
            double_split_aces=True,
            even_money="none",
            pay_tables={"match-the-dealer": {"suited": "9:1", "unsuited": "4:1"}},
        ),
        _US_SHOE.extended(
            name="free-bet",
            dealer_22="push",
            surrender="none",
            resplit_aces=True,
            free_double_totals=[9, 10, 11],
            free_splits="except-tens",
        ),
        _US_SHOE.extended(
            name="double-exposure",
            decks=8,
            hole_card_face="up",
            ties="lose",
            natural_pays="1:1",
            natural_always_wins=True,
            hands_per_box=2,
            insurance="none",
            even_money="none",
            surrender="none",
            pay_tables={"match-the-dealer": {"suited": "14:1", "unsuited": "3:1"}},
        ),
    )
}
