"""What was out of sight, or out of the account, accuses nobody, whatever the odds."""

from table_state.findings import Finding
from table_state.tracking.hands import Hand
from table_state.tracking.interpretation import Interpretation, distance
from table_state.tracking.parameters import BRIEF, REACH

STOPPED_SHORT = frozenset({"dealer_stood_on_soft_17", "dealer_stood_short"})
# These say that a card is missing, which it may not be for long.
BY_ABSENCE = STOPPED_SHORT | {"deal_out_of_order", "card_out_of_turn", "illegal_discard"}
# These rest on one hand's cards alone, so confusion at another does not touch them.
OF_ONE_HAND = frozenset(
    {"card_to_finished_hand", "illegal_split", "illegal_double", "illegal_discard", "foreign_card"}
    | {"dealer_overdrew", "dealer_hit_soft_17"}
)
HIDDEN = "Part of the felt was hidden when it mattered."
UNSEEN = "The shoe dealt a card that the camera did not see."


def veto(finding: Finding, round_: Interpretation) -> str | None:
    """Why the finding may not be raised."""
    hands = [hand for hand in (round_.dealer, *round_.players) if hand.box == (finding.box or 0)]
    if any(_has_left_over(hand, round_) for hand in hands if hand.steps):
        return "A card from before this round lay beside the hand."
    is_of_all = finding.code not in OF_ONE_HAND and finding.code != "hole_card_error"
    if is_of_all and round_.pairing and round_.pairing.unseen(round_.reads_end):
        return UNSEEN
    return _stand_unproved(round_) if finding.code in STOPPED_SHORT else None


def _has_left_over(hand: Hand, round_: Interpretation) -> bool:
    lying = (
        spot for spot in round_.evidence.left_over if spot.side == "up" and spot.gone > hand.steps[0].seen
    )
    return any(distance(hand, spot) < REACH / 2 for spot in lying)


def _stand_unproved(round_: Interpretation) -> str | None:
    dealer, now = round_.dealer, round_.evidence.time
    waiting = [hand for hand in round_.players if round_.is_live(hand) and hand not in round_.left_early]
    if waiting and dealer.gone < min(now, *(hand.gone for hand in waiting)) - 2 * BRIEF:
        return "The dealer's cards left the felt well before the hands did."
    if waiting and len(dealer.cards) == 2 and all(_is_often_surrendered(hand, round_) for hand in waiting):
        return "The hands that were left may have been surrendered."
    is_seen = round_.pairing or dealer.view(min(round_.sweep_began, now)) == "clear"
    return None if is_seen else HIDDEN


def _is_often_surrendered(hand: Hand, round_: Interpretation) -> bool:
    """Some dealers turn the hole card before they pick such a hand up."""
    total, soft = hand.total
    is_against_strong = round_.dealer.cards[0].card.value in (9, 10, 1)
    return round_.may_surrender(hand) and is_against_strong and 14 <= total <= 16 and not soft
