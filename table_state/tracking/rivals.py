"""Other interpretations of one account: how the dealer's second card came, and a card that was never seen."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from table_state.judging.dealer_play import must_draw
from table_state.moves import DEALER
from table_state.tracking.evidence import Draw
from table_state.tracking.hands import PLAY, Hand, Step, with_hands
from table_state.tracking.interpretation import Interpretation, distance
from table_state.tracking.lanes import nearest
from table_state.tracking.laying import Laying
from table_state.tracking.moving import travel
from table_state.tracking.order import Played
from table_state.tracking.parameters import BRIEF, GIVEN, OVERLAPPING, TOGETHER, Terms
from table_state.tracking.rhythm import beats_before
from table_state.tracking.search import Account
from table_state.tracking.shoe import IN_FLIGHT
from table_state.tracking.spots import NEVER, Spot
from table_state.tracking.steps import Hole, backs_in_row, has_hole


def interpretations(proper: Interpretation, draws: Sequence[Draw] | None) -> list[Interpretation]:
    """Each way in which the dealer's second card may have come, given the one that has it proper."""
    account, evidence = proper.account, proper.evidence
    return [
        proper if (hole, terms) == ("proper", ()) else Interpretation(account, evidence, draws, hole, terms)
        for hole, terms in _holes(proper)
    ]


def missed_cards(round_: Interpretation) -> Iterator[tuple[float, Account]]:
    """The account with a last card in one hand that the camera missed, and about how much more it costs."""
    account, model = round_.account, round_.evidence.model
    for box, hands in account.boxes.items():
        for place, hand in enumerate(hands):
            if (choice := _choice(hand, round_)) is not None:
                until = _last_chance(hand, round_)
                view = _view(hand, until, round_)
                longer = hand.missing_one(model, view, until)
                added = longer.cost - hand.cost + model.cost(choice)
                boxes = {**account.boxes, box: with_hands(hands, place, longer)}
                ending = model.cost(round_.ending(longer)) - model.cost(round_.ending(hand))
                shoe = _by_the_shoe(hand, until, round_)
                yield added + ending + shoe, account._replace(boxes=boxes, cost=account.cost + added)


def _by_the_shoe(hand: Hand, until: float, round_: Interpretation) -> float:
    """Either the missed card has a read that was spare at that time, or its read was lost as well."""
    if not round_.pairing:
        return 0
    spare, model = round_.pairing.unseen(round_.reads_end), round_.evidence.model
    is_read = any(hand.last_dealt - 2 * IN_FLIGHT < read.time < until + IN_FLIGHT for read in spare)
    return -model.cost([("shoe", "extra")]) if is_read else model.cost([("shoe", "lost")])


def _choice(hand: Hand, round_: Interpretation) -> Terms | None:
    """The terms of the hand's having had one more card, if it could."""
    if not hand.cards or hand.kind == "finished" or hand.natural:
        return None
    if hand in round_.left_early and any(
        it.code == "dealer_drew_needlessly" for it in round_.report.findings
    ):
        return None  # bust or surrendered, it was gone either way
    if hand.box == DEALER:
        may_draw = len(hand.cards) > 1 or not round_.evidence.rules.hole_card
        waited_for = any(map(round_.is_live, round_.players)) or any(each.hidden for each in round_.players)
        cards = [card.card for card in hand.cards]
        return () if may_draw and waited_for and must_draw(cards, round_.evidence.rules) else None
    return () if len(hand.cards) < 2 else ((hand.kind, "deal"),)


def _view(hand: Hand, until: float, round_: Interpretation) -> str:
    view = hand.view(until)
    if hand.box == DEALER:
        return "glimpsed" if view == "clear" and _may_bury(hand, round_) else view
    if view == "clear" and len(hand.cards) > 3:
        return "buried"  # a long hand is crowded together
    # A card that busts a hand lies there so briefly that it takes little to miss it.
    return "swept" if view == "glimpsed" and hand in round_.left_early else view


def _may_bury(dealer: Hand, round_: Interpretation) -> bool:
    """Whether a draw came where something had lain unread for a while, or with room under it for another."""
    earlier = round_.evidence.spots
    for spot in (card.shown.first for card in dealer.cards[2:] if card.shown):
        is_explained = any(it.seen < spot.seen and abs(it.place - spot.place) < OVERLAPPING for it in earlier)
        if spot.seen - spot.since > BRIEF and not is_explained:
            return True
    lane = round_.evidence.lanes[DEALER]
    along = sorted(lane.offset(spot.place).imag for spot in dealer.spots)
    gaps = [after - before for before, after in pairwise(along)]
    return len(gaps) > 1 and min(gaps) < OVERLAPPING / 2 and max(gaps) > 2 * min(gaps) + OVERLAPPING / 6


def _last_chance(hand: Hand, round_: Interpretation) -> float:
    if hand.box == DEALER:
        return min(round_.sweep_began, round_.evidence.time)
    later = (other.last_dealt for other in round_.players if other.box > hand.box and len(other.cards) > 2)
    return min(round_.dealers_turn, hand.gone, round_.evidence.time, *later)


def _holes(proper: Interpretation) -> list[tuple[Hole, Terms]]:
    dealer, evidence = proper.dealer, proper.evidence
    if not dealer.cards:
        return [("proper", ())]
    backs = backs_in_row(dealer, evidence)
    hits = [step for step in proper.steps if step.due[0] == PLAY and step.is_draw]
    second = dealer.steps[1] if len(dealer.cards) > 1 and dealer.cards[1].face else None
    if not has_hole(evidence.rules):
        return _where_none_is_due(proper, backs, hits, second)
    if not second:
        return [("proper", ())]
    backs = [back for back in backs if back.seen < second.seen and _is_nearest_the_row(back, proper)]
    played_on = any(max(hit.since, hit.seen - 2 * BRIEF) > second.seen for hit in hits)
    if played_on and all(hit.seen > second.seen for hit in hits) and not dealer.natural and not backs:
        wait = math.log(beats_before(second, proper.steps, evidence))
        return [("up", (("exposed after", wait),)), ("proper", (("turned after", wait),))]
    up = dealer.cards[0].shown  # glare can make a back of it
    backs = [back for back in backs if not up or abs(back.place - up.place) > OVERLAPPING / 5]
    spares = [_as_dealers(back, proper) for back in backs if _stayed_down(back, second.seen, proper)]
    spares += [_as_dealers(back, proper, it) for it, back in combinations(backs, 2) if _joined(back, it)]
    return [("proper", ()), ("spare", spares[0])] if spares else [("proper", ())]


def _where_none_is_due(
    proper: Interpretation, backs: list[Spot], hits: list[Played], second: Step | None
) -> list[tuple[Hole, Terms]]:
    """In a game with no card face down, whether one lay there while the players played."""
    is_late = proper.evidence.rules.hole_card and second and any(hit.seen < second.since for hit in hits)
    if is_late or _was_held_back(proper):
        return [("down", ())]
    lying = [
        back for back in backs if any(back.seen < hit.seen < min(back.covered, back.gone) for hit in hits)
    ]
    return [("proper", ()), ("down", _as_dealers(lying[0], proper))] if lying else [("proper", ())]


def _is_nearest_the_row(back: Spot, round_: Interpretation) -> bool:
    """A player's card that is pitched, or a double's that is face down, may come to lie near the dealer's."""
    if any(abs(card.place - back.place) < OVERLAPPING / 2 for hand in round_.players for card in hand.cards):
        return False
    return (
        nearest(round_.evidence.lanes, back.place)[0] == DEALER
        or distance(round_.dealer, back) < 2 * OVERLAPPING
    )


def _stayed_down(back: Spot, turned: float, round_: Interpretation) -> bool:
    """Whether the back was in view once the hole card had been turned up."""
    if back.last_seen > turned + BRIEF / 2:
        return True
    faces = (spot for spot in round_.evidence.spots if spot.side == "up" and spot.seen < turned + 2 * BRIEF)
    is_apart = all(abs(spot.place - back.place) > OVERLAPPING for spot in faces if spot.gone > turned)
    clear = round_.evidence.time if back.clear else back.last_clear
    return is_apart and min(clear, back.covered) > turned + BRIEF


def _joined(back: Spot, earlier: Spot) -> bool:
    """Whether it landed after the earlier back, and the two were then in view together.

    A hand that hides part of a back can make a second of what is left, until the hand moves.
    """
    is_part = abs(back.place - earlier.place) < OVERLAPPING and back.covered < earlier.last_seen
    return earlier.seen + TOGETHER < back.since and earlier.last_seen >= back.seen and not is_part


def _as_dealers(back: Spot, round_: Interpretation, beside: Spot | None = None) -> Terms:
    """The back as a card in the row, and not as clutter, or as the back `beside` it placed a second time."""
    laying, model = Laying(back, round_.evidence), round_.evidence.model
    nobodys = laying.as_clutter()
    if beside:
        again = ("moved", "together"), *travel("misplace", beside.place, back, beside.angle)
        nobodys = model.likelier(nobodys, again)
    return (GIVEN, -model.cost(nobodys)), *laying.as_dealers(round_.dealer)


def _was_held_back(round_: Interpretation) -> bool:
    """Whether the dealer's second card left the shoe after the up card, but before a player's last."""
    pairing, cards = round_.pairing, round_.dealer.cards
    if not pairing or len(cards) < 2 or round_.evidence.rules.hole_card:
        return False
    read = pairing.drawn()
    up, second = read.get(cards[0].id), read.get(cards[1].id)
    if not (up and second and second.card == cards[1].card and up.time < second.time):
        return False
    times, shown = pairing.times(), round_.dealer.steps[1].seen
    players = [step for step in pairing.cards if step.box]
    return any(times.get(step.id, -NEVER) > second.time and step.seen < shown for step in players)
