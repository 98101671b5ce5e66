"""What was out of sight, or out of the account, accuses nobody, whatever the odds."""

from collections import Counter
from itertools import combinations, permutations

from table_state.findings import Finding
from table_state.tracking.hands import PLAY, Hand
from table_state.tracking.interpretation import Interpretation, distance
from table_state.tracking.order import Played
from table_state.tracking.parameters import BRIEF, OVERLAPPING, REACH, TOGETHER
from table_state.tracking.placing import SAME_PLACE
from table_state.tracking.rhythm import BOX_UNSEEN, pauses_for_a_box
from table_state.tracking.spots import NEVER
from table_state.tracking.steps import has_hole

STOPPED_SHORT = frozenset({"dealer_stood_on_soft_17", "dealer_stood_short"})
# These say that a card is missing, which it may not be for long.
BY_ABSENCE = STOPPED_SHORT | {"deal_out_of_order", "card_out_of_turn", "illegal_discard"}
# These rest on one hand's cards alone, so confusion at another does not touch them.
OF_ONE_HAND = frozenset(
    {"card_to_finished_hand", "illegal_split", "illegal_double", "illegal_discard", "foreign_card"}
    | {"dealer_overdrew", "dealer_hit_soft_17"}
)
_LEGIBLE = 0.95
HIDDEN = "Part of the felt was hidden when it mattered."
UNSEEN = "The shoe dealt a card that the camera did not see."
_IN_TURN = "The shoe dealt the cards in their turn, though they were not seen so."


def veto(finding: Finding, round_: Interpretation) -> str | None:
    """Why the finding may not be raised."""
    hands = [hand for hand in (round_.dealer, *round_.players) if hand.box == (finding.box or 0)]
    is_of_all = finding.code not in OF_ONE_HAND and finding.code != "hole_card_error"
    involved = (round_.dealer, *round_.players) if is_of_all else hands
    if any(_has_left_over(hand, round_) for hand in involved if hand.steps):
        return "A card from before this round lay beside the hand."
    counted = [*hands, round_.dealer] if is_of_all else hands
    if any(_may_count_one_twice(hand.box, round_) for hand in counted):
        return "Two cards that are alike may be one card that was seen twice."
    if finding.code != "illegal_split" and any(map(_may_have_replaced_one, hands)):
        return "A card may have been taken back, and another laid in its place."
    if is_of_all and round_.pairing and round_.pairing.unseen(round_.reads_end):
        return UNSEEN
    if finding.code != "hole_card_error" and any(hand.was_held and hand.hidden for hand in hands):
        return "A player's own cards were not seen."
    if unproved := _BY_CODE.get(finding.code):
        return unproved(round_)
    if finding.code in ("dealer_overdrew", "dealer_hit_soft_17") and _may_be_the_hole(round_.dealer):
        return "The dealer's last card may be the hole card, read late."
    is_row_hidden = not round_.evidence.swept and round_.dealer.clear_until < NEVER
    if finding.code == "missed_dealer_blackjack" and is_row_hidden:
        return HIDDEN  # what passes for the hole card may be a draw that was read before it
    return None


def _order_unproved(round_: Interpretation) -> str | None:
    if round_.up_card_came_first and not round_.pairing:
        return "The dealer's first card was seen before any player's."
    if round_.has_lost_a_card:
        return "A card left its hand, and may have gone to another."
    if _may_have_changed_places(round_.players):
        return "Two cards that are alike came to neighbouring boxes, and may have been taken for each other."
    if round_.evidence.rules.switch and _may_have_switched(round_):
        return "Two cards may have been switched before both were seen."
    if _was_read_in_turn([step for step in round_.steps if step.is_draw and step.due[0] < PLAY], round_):
        return _IN_TURN
    dealt_open = [*round_.players, *[round_.dealer] * (not has_hole(round_.evidence.rules))]
    if any(_showed_two_at_once(hand, round_) for hand in dealt_open):
        return "Two cards of one hand came into view together, so the first may have lain there unread."
    return None


def _may_have_changed_places(players: list[Hand]) -> bool:
    """A card that seems to have stopped on its way may be its twin, which lay there and was then hidden."""
    dealt = [card.shown for hand in players for card in hand.cards[:2] if card.shown]
    return any(
        one.first is not one and one.looks_like(other) and abs(one.first.place - other.place) < OVERLAPPING
        for one, other in permutations(dealt, 2)
    )


def _turn_unproved(round_: Interpretation) -> str | None:
    if round_.evidence.rules.magic and round_.dealer.natural:
        return "A card may have come in place of a discard that was not seen."
    if not (pairing := round_.pairing) or round_.evidence.rules.hole_card or len(round_.dealer.cards) < 2:
        return None
    drawn = {card: read.time for card, read in pairing.drawn().items()}
    second = drawn.get(round_.dealer.cards[1].id, -NEVER)
    return _IN_TURN if all(drawn.get(step.id, NEVER) < second for step in pairing.cards if step.box) else None


def _was_read_in_turn(deal: list[Played], round_: Interpretation) -> bool:
    """Whether the shoe read these faces as they were due, with two for each box. Twins may change places."""
    drawn, counts = round_.pairing.drawn() if round_.pairing else {}, Counter(it.box for it in deal if it.box)
    if set(counts.values()) != {2} or any(step.id not in drawn for step in deal):
        return False
    as_due, as_read = (
        sorted(deal, key=lambda step: step.due),
        sorted(deal, key=lambda step: drawn[step.id].time),
    )
    return [round_.card(step.laid) for step in as_due] == [round_.card(step.laid) for step in as_read]


def _may_have_switched(round_: Interpretation) -> bool:
    """Whether a box's second card had been seen where another box's now lies."""
    seconds = [card.shown for hand in round_.players for card in hand.cards[1:2] if card.shown]
    return any(
        spot.seen < one.seen and spot.looks_like(one) and abs(spot.place - other.place) < OVERLAPPING / 2
        for one, other in permutations(seconds, 2)
        for spot in round_.evidence.spots
    )


def _showed_two_at_once(hand: Hand, round_: Interpretation) -> bool:
    """A card that was never read may be pushed onto bare felt, with its hand or by the next card."""
    dealt = [step.card for step in hand.steps[:2]] if hand.discards else [card.id for card in hand.cards[:2]]
    shown = [it.shown for it in (*hand.cards, *hand.discards) if it.shown and it.id in dealt]
    if len(shown) != 2 or hand.was_held:
        return False
    one, other = sorted((it.first for it in shown), key=lambda spot: spot.seen)
    if other.seen <= one.seen + (2 * TOGETHER if other.since < one.seen else TOGETHER):
        return True
    again = (
        it for it in round_.evidence.spots if it.looks_like(one) and abs(it.place - other.place) < OVERLAPPING
    )
    return one.gone < other.seen and any(
        it is not other and abs(it.seen - other.seen) <= TOGETHER for it in again
    )


def _may_be_the_hole(dealer: Hand) -> bool:
    """Whether the third card lies where a flip leaves the hole card, and may have come second."""
    up, before, last = (card.shown for card in (dealer.cards[0], *dealer.cards[-2:]))
    if not (up and before and last) or len(dealer.cards) != 3:
        return False
    return abs(last.place - up.place) < SAME_PLACE and last.first.since < before.first.seen


def _may_have_waited(round_: Interpretation) -> str | None:
    """Why a hand may have been waiting for the dealer after all."""
    if round_.left_early:
        return "A hand that seemed to be surrendered may only have been hidden."
    return BOX_UNSEEN if not round_.pairing and pauses_for_a_box(round_.steps, round_.evidence) else None


def _has_left_over(hand: Hand, round_: Interpretation) -> bool:
    lying = (
        spot for spot in round_.evidence.left_over if spot.side == "up" and spot.gone > hand.steps[0].seen
    )
    return any(distance(hand, spot) < REACH / 2 for spot in lying)


def _may_count_one_twice(box: int, round_: Interpretation) -> bool:
    """A card that is slid away and back, or that the reader places twice, shows at two spots as twins do."""
    if round_.pairing:
        return round_.has_unread_twin(box)
    return any(
        one.face.card == other.face.card
        and abs(one.place - other.place) < OVERLAPPING
        and (abs(one.seen - other.seen) <= TOGETHER or not one.was_seen_with(other))
        for one, other in combinations([it for hand in round_.account.boxes[box] for it in hand.spots], 2)
    )


def _may_have_replaced_one(hand: Hand) -> bool:
    """A card that left the shoe face up is burnt, and no felt need show before the next takes its place."""
    return any(
        old.last_seen < new.seen
        and old.covered < new.seen + BRIEF
        and abs(old.place - new.place) < OVERLAPPING / 2
        for old, new in permutations(hand.spots, 2)
    )


def _stand_unproved(round_: Interpretation) -> str | None:
    dealer, now = round_.dealer, round_.evidence.time
    waiting = [hand for hand in round_.players if round_.is_live(hand) and hand not in round_.left_early]
    if waiting and dealer.gone < min(now, *(hand.gone for hand in waiting)) - 2 * BRIEF:
        return "The dealer's cards left the felt well before the hands did."
    # Some dealers turn the hole card before they pick such a hand up.
    if (
        waiting
        and len(dealer.cards) == 2
        and all(round_.may_surrender(it) and (it.doubled or round_.is_poor(it)) for it in waiting)
    ):
        return "The hands that were left may have been surrendered."
    if round_.pairing:
        return None
    if not _row_lay_in_view(dealer, min(round_.sweep_began, now)):
        return HIDDEN
    if _has_trace(round_) or _has_spare_twin(round_):
        return "Something that may have been the dealer's last card was not read."
    return None


def _row_lay_in_view(dealer: Hand, until: float) -> bool:
    """Whether it was clear for long enough to be added up, with nothing left lying on its last card."""
    clear = until if dealer.clear_until == NEVER else dealer.clear_until
    is_legible = all(
        card.spot and card.spot.covered > min(clear, until) - BRIEF for card in dealer.cards[-1:]
    )
    return dealer.view(until) == "clear" and clear > dealer.last_dealt + BRIEF * 3 / 4 and is_legible


def _has_trace(round_: Interpretation) -> bool:
    """After the row's last card: a back beside it, as glare makes of a face, or a face that is in no hand."""
    dealer, known = round_.dealer, {face.card for face in round_.faces.values()}
    for spot in round_.evidence.spots:
        if spot.first.seen > dealer.last_dealt + TOGETHER and spot.sureness not in ("weak", "faint"):
            if spot.side == "down" and not spot.passing and distance(dealer, spot) < REACH / 2:
                return True
            if spot.side == "up" and spot.face.sureness > _LEGIBLE and spot.face.card not in known:
                return True
    return False


def _has_spare_twin(round_: Interpretation) -> bool:
    """Whether one of the row's faces lay there to the end at more places than the account has it."""
    dealer, end = round_.dealer, min(round_.sweep_began, round_.evidence.time) - BRIEF
    lying = Counter(
        spot.face.card
        for spot in round_.evidence.spots
        if spot.side == "up" and spot.sureness == "sure" and spot.seen < end < min(spot.covered, spot.gone)
        if distance(dealer, spot) < REACH / 2
    )
    held = Counter(card.card for card in dealer.cards)
    return any(lying[card] > count for card, count in held.items())


_BY_CODE = {
    "deal_out_of_order": _order_unproved,
    "dealer_played_early": _turn_unproved,
    "dealer_drew_needlessly": _may_have_waited,
    **dict.fromkeys(STOPPED_SHORT, _stand_unproved),
}
