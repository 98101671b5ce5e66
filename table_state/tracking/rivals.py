"""Other readings of one account: how the dealer's second card came, and a card that was never seen."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from table_state.judging.dealer_play import must_draw
from table_state.moves import DEALER
from table_state.tracking.evidence import Draw, Evidence
from table_state.tracking.hands import Hand
from table_state.tracking.laying import PLAY, Laying, missing_one
from table_state.tracking.parameters import BRIEF, GIVEN, OVERLAPPING, Terms
from table_state.tracking.reading import Hole, Reading, backs_in_row
from table_state.tracking.search import Account
from table_state.tracking.spots import NEVER, Spot


def readings(
    account: Account, evidence: Evidence, draws: Sequence[Draw] | None, proper: Reading | None = None
) -> list[Reading]:
    proper = proper or Reading(account, evidence, draws)
    return [
        proper if (hole, terms) == ("proper", ()) else Reading(account, evidence, draws, hole, terms)
        for hole, terms in _holes(proper)
    ]


def missed_cards(reading: Reading) -> Iterator[tuple[float, Account]]:
    """The account with a last card in one hand that the camera missed, and about how much more it costs."""
    account, model = reading.account, reading.evidence.model
    unseen = reading.pairing.unseen(reading.reads_end) if reading.pairing else None
    shoe = (
        0.0
        if unseen is None
        else -model.cost([("shoe", "extra")])
        if unseen
        else model.cost([("shoe", "lost")])
    )
    for box, hands in account.boxes.items():
        for place, hand in enumerate(hands):
            if (choice := _choice(hand, reading)) is not None:
                until = _last_chance(hand, reading)
                # A card that busts a hand may be swept up with it at once.
                view = hand.view(until, BRIEF / 2) if hand in reading.left_early else hand.view(until)
                longer = missing_one(hand, model, view, until)
                added = longer.cost - hand.cost + model.cost(choice)
                boxes = {**account.boxes, box: (*hands[:place], longer, *hands[place + 1 :])}
                ending = model.cost(reading.ending(longer)) - model.cost(reading.ending(hand))
                yield added + ending + shoe, account._replace(boxes=boxes, cost=account.cost + added)


def _choice(hand: Hand, reading: Reading) -> Terms | None:
    """The terms of the hand's having had one more card, if it could."""
    if not hand.cards or hand.kind == "finished" or hand.natural:
        return None
    if hand.box == DEALER:
        may_draw = len(hand.cards) > 1 or not reading.evidence.rules.hole_card
        waited_for = any(map(reading.is_live, reading.players)) or any(
            each.hidden for each in reading.players
        )
        cards = [card.card for card in hand.cards]
        return () if may_draw and waited_for and must_draw(cards, reading.evidence.rules) else None
    return () if len(hand.cards) < 2 else ((hand.kind, "deal"),)


def _last_chance(hand: Hand, reading: Reading) -> float:
    if hand.box == DEALER:
        return min(reading.sweep_began, reading.evidence.time)
    later = (other.last_dealt for other in reading.players if other.box > hand.box and len(other.cards) > 2)
    return min(reading.dealers_turn, hand.gone, reading.evidence.time, *later)


def _holes(proper: Reading) -> Iterator[tuple[Hole, Terms]]:
    rules, dealer = proper.evidence.rules, proper.dealer
    if not dealer.cards:
        yield "proper", ()
        return
    backs = backs_in_row(dealer, proper.evidence)
    hits = [step for step in proper.steps if step.due[0] == PLAY and step.is_draw]
    second = dealer.steps[1] if len(dealer.cards) > 1 and dealer.cards[1].face else None
    if not rules.hole_card or rules.hole_card_face == "up":
        late = rules.hole_card and second and any(hit.seen < second.since for hit in hits)
        if late or _was_held_back(proper):
            yield "down", ()
            return
        yield "proper", ()
        lying = [
            back for back in backs if any(back.seen < hit.seen < min(back.covered, back.gone) for hit in hits)
        ]
        yield from (("down", _as_dealers(back, proper)) for back in lying[:1])
        return
    if not second:
        yield "proper", ()
        return
    played_on = any(hit.since > second.seen for hit in hits) and all(hit.seen > second.seen for hit in hits)
    if played_on and not dealer.natural and not any(back.seen < second.seen for back in backs):
        times = sorted(
            step.seen
            for step in proper.steps
            if step.due[0] < PLAY and step.action == "deal" and step.seen < second.seen
        )
        times = times or [second.seen]
        beat = median([after - before for before, after in pairwise(times)] or [BRIEF])
        # It may have been read late. Where its place was bare after the deal, that dates it better.
        landed = (
            min(second.seen, second.since + BRIEF / 2) if second.since > times[-1] - BRIEF else second.seen
        )
        if rules.first_cards == "down":
            pitched = [
                spot.seen for spot in proper.evidence.spots if spot.side == "down" and spot.seen < landed
            ]
            times, beat = [max([*times, *pitched])], BRIEF
        wait = math.log(max((landed - times[-1]) / max(beat, BRIEF / 3), 0.5))
        yield "up", (("exposed after", wait),)
        yield "proper", (("turned after", wait),)
    else:
        yield "proper", ()
    spares = [back for back in backs if back.seen < second.seen and _stayed_down(back, second.seen, proper)]
    yield from (("spare", _as_dealers(back, proper)) for back in spares[:1])


def _stayed_down(back: Spot, turned: float, reading: Reading) -> bool:
    """Whether the back was in view once the hole card had been turned up."""
    if back.last_seen > turned + BRIEF / 2:
        return True
    faces = (spot for spot in reading.evidence.spots if spot.side == "up" and spot.seen < turned + 2 * BRIEF)
    is_apart = all(abs(spot.place - back.place) > OVERLAPPING for spot in faces if spot.gone > turned)
    clear = reading.evidence.time if back.clear else back.last_clear
    return is_apart and min(clear, back.covered) > turned + BRIEF


def _as_dealers(back: Spot, reading: Reading) -> Terms:
    """The account took the back for clutter. This takes that back, and makes it a card in the row."""
    laying = Laying(back, reading.evidence)
    return (GIVEN, -reading.evidence.model.cost(laying.as_clutter)), *laying.as_dealers(reading.dealer)


def _was_held_back(reading: Reading) -> bool:
    """Whether the dealer's second card left the shoe after the up card, but before a player's last."""
    pairing, cards = reading.pairing, reading.dealer.cards
    if not pairing or len(cards) < 2 or reading.evidence.rules.hole_card:
        return False
    read = {
        step.laid.id: pairing.reads[n]
        for n, step in enumerate(pairing.cards)
        if step.laid and n in pairing.reads
    }
    up, second = read.get(cards[0].id), read.get(cards[1].id)
    if not (up and second and second.card == cards[1].card and up.time < second.time):
        return False
    return any(
        time > second.time and step.seen < reading.dealer.steps[1].seen
        for step in pairing.cards
        if step.laid and (time := pairing.times().get(step.laid.id, -NEVER))
    )
