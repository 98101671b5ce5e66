"""What a simulated dealer does with each hand's wagers: rightly, or with one chosen error."""

import random
from collections.abc import Sequence

from table_state.moves import Action, Move
from table_state.public import HandView, total_of
from table_state.referee import judge
from table_state.rules import Rules

WRONG_DEEDS: dict[str, Action] = {
    "paid_in_error": "paid",
    "taken_in_error": "taken",
    "left_unsettled": "left",
}
TOUCHED = "wager_touched"  # no error of the dealer's, but it is asked for like one

_LOSSES = ("lose", "bust", "surrender", "rescue")


def settlements(moves: Sequence[Move], rules: Rules) -> list[Move]:
    """A `paid`, `taken` or `left` for each hand."""
    report = judge(moves, rules)
    deeds = [
        Move(_deed(hand, total_of(report.dealer) or 0), box.box, hand=place)
        for box in report.boxes
        for place, hand in enumerate(box.hands)
    ]
    # Where a blackjack takes only one stake from a box, the others are left.
    for place, deed in reversed(list(enumerate(deeds))):
        if deed.hand and _errors(moves, deeds, rules) == [("taken_in_error", deed.box)]:
            deeds[place] = deed._replace(action="left")
    return deeds


def with_error(
    moves: Sequence[Move], deeds: list[Move], error: str, rules: Rules, rng: random.Random
) -> tuple[list[Move], int] | None:
    """The deeds with one of them wrong, and its box; or None if no hand gives the chance."""
    halved = {move.box for move in moves if move.action in ("surrender", "rescue")}
    for deed in rng.sample(deeds, len(deeds)):
        wrong = [each._replace(action=WRONG_DEEDS[error]) if each == deed else each for each in deeds]
        if deed.box not in halved and _errors(moves, wrong, rules) == [(error, deed.box)]:
            return wrong, deed.box
    return None


def _errors(moves: Sequence[Move], deeds: list[Move], rules: Rules) -> list[tuple[str, int | None]]:
    findings = judge([*moves, *deeds], rules).findings
    return sorted({(finding.code, finding.box) for finding in findings if finding.code in WRONG_DEEDS})


def _deed(hand: HandView, dealer: int) -> Action:
    if hand.outcome:
        return "left" if hand.outcome == "push" else "taken" if hand.outcome in _LOSSES else "paid"
    total = total_of(hand.cards) or 0  # after an error in the cards, they are settled as they lie
    return "taken" if total > 21 or total < dealer <= 21 else "left" if total == dealer else "paid"
