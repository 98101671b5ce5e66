"""What really happened in a round, and how a report stands against that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from table_state.cards import parse_card
from table_state.findings import KINDS
from table_state.moves import DEALER
from table_state.notation import MAX_BOX

Report = Mapping[str, Any]
NO_ROUND: Report = {"dealer": [], "boxes": [], "findings": []}


def _known(code: str) -> str:
    if code not in KINDS:
        raise ValueError("no finding has that code")
    return code


_Cards = Annotated[
    list[Annotated[str, AfterValidator(lambda text: str(parse_card(text)))]], Field(max_length=30)
]


class Hand(BaseModel):
    cards: _Cards


class Box(BaseModel):
    box: int = Field(ge=1, le=MAX_BOX)
    hands: list[Hand] = Field(max_length=20)


class Error(BaseModel):
    code: Annotated[str, AfterValidator(_known)]


class Label(BaseModel):
    """In the shape of a round report. With no cards, it says that there was no round."""

    dealer: _Cards
    boxes: list[Box] = Field(max_length=20)
    findings: list[Error] = Field(default=[], max_length=20)


class Outcome(NamedTuple):
    is_exact: bool  # every card is in its hand, and the findings are the errors
    true_findings: int
    false_findings: int
    missed: int


def compare(report: Report, label: Label) -> Outcome:
    truth = label.model_dump()
    found, real = Counter(codes_in(report)), Counter(codes_in(truth))
    hands, true_hands = _hands(report), _hands(truth)
    has_cards = hands.keys() == true_hands.keys() and all(_match(hands[at], true_hands[at]) for at in hands)
    return Outcome(
        has_cards and found == real, (found & real).total(), (found - real).total(), (real - found).total()
    )


def codes_in(report: Report) -> list[str]:
    """A notice is no error, and a finding that is turned off is raised to nobody."""
    return [each["code"] for each in report["findings"] if each.get("severity") not in ("notice", "off")]


def _hands(report: Report) -> dict[tuple[int, int], list[str]]:
    """The faces in each, by box and place. A card that was never shown cannot be checked."""
    held = {(box["box"], n): hand["cards"] for box in report["boxes"] for n, hand in enumerate(box["hands"])}
    everybody = held | {(DEALER, 0): report["dealer"]}
    return {
        at: faces for at, cards in everybody.items() if (faces := [card for card in cards if card[0] != "?"])
    }


def _match(cards: Sequence[str], others: Sequence[str]) -> bool:
    """In any order. A suit that either side does not know is not held against it."""
    only_here, only_there = Counter(cards) - Counter(others), Counter(others) - Counter(cards)
    named = Counter(card[0] for card in only_here.elements() if card[1] != "?")
    unknown = Counter(card[0] for card in others if card[1] == "?")
    ranks, other_ranks = (sorted(card[0] for card in each.elements()) for each in (only_here, only_there))
    return ranks == other_ranks and named <= unknown
