"""Every kind of finding, how grave it is, and what to do about it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from table_state.cards import UNKNOWN, Card

# A `notice` is for surveillance and is no error. A finding that the house has turned `off` is only recorded.
Severity = Literal["critical", "major", "minor", "discrepancy", "notice", "off"]
ERRORS = frozenset({"critical", "major", "minor"})
Side = Literal["player", "house"]


class Kind(NamedTuple):
    severity: Severity
    remedy: str = "The supervisor rules."
    against_dealer: bool = True


_BURN = "Burn the card; the total stands."
_OFFER = "Offer it as the next card; burn it if nobody can use it."
_DISCREPANCY = Kind("discrepancy", "Check the replay: a burn or a lost message can look the same.", False)

KINDS = {
    "dealer_stood_on_soft_17": Kind("major"),
    "dealer_hit_soft_17": Kind("major", _BURN),
    "dealer_stood_short": Kind("major"),
    "dealer_overdrew": Kind("major", _BURN),
    "dealer_drew_needlessly": Kind("minor", _OFFER),
    "dealer_played_early": Kind("major"),
    "missed_dealer_blackjack": Kind("major"),
    "hole_card_error": Kind("major"),
    "deal_out_of_order": Kind(
        "minor", "Deal a missed card after the others have their two. A box with no cards is dead."
    ),
    "card_out_of_turn": Kind("minor"),
    "card_to_finished_hand": Kind("major", _OFFER),
    "illegal_split": Kind("major"),
    "illegal_double": Kind("major"),
    "illegal_surrender": Kind("major"),
    "illegal_insurance": Kind("major"),
    "illegal_even_money": Kind("major"),
    "illegal_switch": Kind("major"),
    "illegal_discard": Kind("major"),
    "illegal_bet": Kind("major"),
    "paid_in_error": Kind("major", "Take back the payout, and settle the wager as the cards decide."),
    "taken_in_error": Kind("major", "Return the wager, and pay it if it won."),
    "left_unsettled": Kind("major", "Pay the wager if it won, and take it if it lost."),
    "wrong_amount": Kind("major", "Pay the difference, or take it back."),
    "shoe_mismatch": _DISCREPANCY,
    "card_not_from_shoe": _DISCREPANCY,
    "card_unaccounted": _DISCREPANCY,
    "burn_missing": Kind("minor"),
    "dealt_past_cut_card": Kind("minor"),
    # The decks come to the table made up, so their faults are not laid at the dealer's door.
    "too_many_copies": Kind("critical", against_dealer=False),
    "unshuffled_shoe": Kind("critical", against_dealer=False),
    "foreign_card": Kind("critical", "Stop the game, and check the decks.", against_dealer=False),
    "side_bet_prize": Kind("notice", "Check the cards and the stake on the clip.", against_dealer=False),
    "wager_touched": Kind(
        "notice", "Check on the clip whether chips were added or taken.", against_dealer=False
    ),
}
SETTLED_WRONGLY = frozenset({"paid_in_error", "taken_in_error", "left_unsettled", "wrong_amount"})


@dataclass(frozen=True, slots=True)
class Finding:
    """One mistake. `Rules.finding` makes one with its severity and the house's remedy."""

    code: str
    message: str
    severity: Severity = "major"
    box: int | None = None
    card: Card | None = None  # the face-up card that proves it
    favoured: Side | None = None
    remedy: str = ""
    probability: float | None = field(default=None, compare=False)  # where sensors are the evidence
    stakes: float | None = None  # how far a wrong settlement was out, in the box's stakes

    @property
    def against_dealer(self) -> bool:
        """Whether it belongs on the dealer's record."""
        return self.severity != "off" and KINDS[self.code].against_dealer

    def as_json(self) -> dict[str, Any]:
        measures = {"probability": self.probability, "stakes": self.stakes}
        return {
            "code": self.code,
            "message": self.message,
            "severity": self.severity,
            "box": self.box,
            "card": None if self.card in (None, UNKNOWN) else str(self.card),
            "favoured": self.favoured,
            "remedy": self.remedy,
            "against_dealer": self.against_dealer,
        } | {name: value for name, value in measures.items() if value is not None}
