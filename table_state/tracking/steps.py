"""An account's steps, box by box, each with when it is due in a proper round."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from table_state.moves import DEALER
from table_state.rules import UP_VALUES, Rules
from table_state.tracking.evidence import Evidence
from table_state.tracking.hands import (
    DEALER_PLAYS,
    FIRST,
    HOLE,
    PLAY,
    SECOND,
    UP,
    Hand,
    Hands,
    Laid,
    unseen_id,
)
from table_state.tracking.order import Played
from table_state.tracking.parameters import BRIEF, OVERLAPPING, REACH
from table_state.tracking.spots import NEVER, Spot

# How the dealer's second card came: as the game has it, or in error as a back, a face, or with a spare back.
Hole = Literal["proper", "down", "up", "spare"]


def has_hole(rules: Rules) -> bool:
    """Whether the dealer should have a card face down."""
    return rules.hole_card and rules.hole_card_face == "down"


def box_steps(
    hands: Hands, cards: dict[int | None, Laid], dealers_turn: float, surrendered: Collection[Hand]
) -> Iterator[Played]:
    """Split hands are written one after the other, since their order of play is never judged."""
    for place, hand in enumerate(hands):
        box = hand.box
        for number, (action, card, since, seen, is_face_down) in enumerate(hand.steps):
            stage = (FIRST, SECOND)[number] if not place and number < 2 else PLAY
            if action == "show" and seen > dealers_turn and hand is hands[-1]:
                stage = DEALER_PLAYS + 1
            due = stage, box - 0.5 * (action == "switch")
            yield Played(action, box, place, cards.get(card), due, since, seen, is_face_down)
        if hand in surrendered:
            yield Played("surrender", box, place, None, (PLAY, box), -NEVER, hand.gone)


def dealer_steps(
    dealer: Hand, others: Sequence[Played], hole: Hole, dealers_turn: float, evidence: Evidence
) -> Iterator[Played]:
    """A hole card that lay out of sight is written in all the same."""
    cards, steps, rules = dealer.cards, dealer.steps, evidence.rules
    if not cards:
        return
    is_down = hole in ("down", "spare") or (has_hole(rules) and hole == "proper")
    # The hole card may have come first, which counts the same.
    since = -NEVER if is_down or has_hole(rules) else steps[0].since
    yield Played("deal", DEALER, 0, cards[0], (UP, 0), since, steps[0].seen)
    plays = [step.seen for step in others if step.due[0] == PLAY and step.action != "show"]
    if is_down and (len(cards) > 1 or plays or evidence.swept or backs_in_row(dealer, evidence)):
        dealt = max([steps[0].seen, *(step.seen for step in others if step.due[0] < HOLE)])
        by = min([evidence.time, *plays, *(step.seen for step in steps[1:])])
        second = cards[1] if len(cards) > 1 else Laid(unseen_id(DEALER, 0))
        yield Played("down", DEALER, 0, second, (HOLE, 0), -NEVER, min(dealt + BRIEF, by), True)
        if hole == "spare":
            yield Played("down", DEALER, 0, Laid(unseen_id(DEALER, 1)), (HOLE, 0), -NEVER, by, True)
    peeked = dealer.natural and any(card.card.value in UP_VALUES[rules.peek] for card in cards)
    # Magic's discards, and a card for each, are played against a blackjack too.
    are_discards = len(plays) <= 2 * sum(step.action == "discard" for step in others)
    for place, (card, step) in enumerate(zip(cards[1:], steps[1:], strict=True), 1):
        stage: float = DEALER_PLAYS if step.seen >= dealers_turn else HOLE
        if peeked and (are_discards or all(play > step.seen for play in plays)):
            stage = min(stage, HOLE + 0.5)
        if place > 1 or not is_down:
            yield Played("deal", DEALER, 0, card, (stage, 0), step.since, step.seen)
        elif card.face or len(cards) > 2:
            yield Played("show", DEALER, 0, card, (stage, 0), step.since, step.seen)


def backs_in_row(dealer: Hand, evidence: Evidence) -> list[Spot]:
    """Backs that were laid beside the dealer's cards, and stayed."""
    row = [card.shown.place for card in dealer.cards if card.shown]
    return [
        spot
        for spot in evidence.spots
        if spot.side == "down" and spot.since > -NEVER and spot.life(evidence.time) == "lasting"
        if any(abs(place - spot.place) < REACH - OVERLAPPING for place in row)
    ]
