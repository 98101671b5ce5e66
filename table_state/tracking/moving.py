"""The grammar of a round, for a spot that is a card already on the table: moved, switched or turned up."""

import math
from collections.abc import Iterator, Sequence

from table_state.felt import turn_between
from table_state.moves import DEALER
from table_state.tracking.evidence import Evidence
from table_state.tracking.faces import ALIKE
from table_state.tracking.hands import Hand, Hands, Laid, Option, Step, with_hands
from table_state.tracking.parameters import BRIEF, GIVEN, GONE_LAG, OVERLAPPING, REACH, TOGETHER, Term, Terms
from table_state.tracking.placing import ANY_ANGLE, SAME_PLACE, along_row, offset_terms, skew
from table_state.tracking.spots import BEYOND_DOUBT, NEVER, STILL_THERE, Spot, fate

_UNLIKE = 0.0001  # less likeness is not worth trying, even where the old card has gone from sight close by
_BLUR = 8.0  # millimetres: no place is known more exactly


def travel(name: str, start: complex, spot: Spot, angle: float | None = None) -> Terms:
    """The terms of a card's having come from there, in any direction."""
    distance = abs(spot.place - start) + _BLUR
    turn = _turn(spot.angle if angle is None else angle, spot)
    return (name, math.log(distance)), (GIVEN, math.log(math.tau * distance**2)), turn


def _may_flip(dealer: Hand) -> bool:
    """Whether the hole card is still to show, or has come to lie where the up card did."""
    up, *others = dealer.cards
    return all(abs(card.place - up.place) < SAME_PLACE for card in others)


def _turn(angle: float, spot: Spot) -> Term:
    return "move turn", (spot.angle - angle + 45) % 90 - 45


class Moving:
    def __init__(self, spot: Spot, evidence: Evidence, cards: Sequence[Laid]) -> None:
        """`cards` is the spot with each value that it may have, or empty for a back."""
        self._spot, self._evidence, self._model, self._cards = spot, evidence, evidence.model, cards
        self._rank = spot.face.card.rank if cards else ""

    def options(self, hands: Hands) -> Iterator[Option]:
        spot = self._spot
        for place, hand in enumerate(hands if self._cards else ()):
            for number, card in enumerate(hand.cards):
                if not (old := card.spot):
                    continue
                if number == 1 and spot.seen - 2 * BRIEF < old.gone:
                    yield from self._busted(hands, place) if old.gone < spot.seen + GONE_LAG else ()
                is_near = abs(card.place - spot.place) < REACH
                if not card.face:
                    yield from (
                        Option(with_hands(hands, place, it)) for it in self._turned(hand, number) if is_near
                    )
                elif card.face.card.rank == self._rank or (is_near and old.last_seen < spot.seen):
                    for terms in filter(None, [self._move(card, hand)]):
                        cards = (
                            hand.cards
                            if self._is_collected(card, hand)
                            else hand.with_card(number, self._moved(card))
                        )
                        yield Option(
                            with_hands(hands, place, self._with_moved(hand, terms, cards)), is_same=True
                        )

    def _with_moved(self, hand: Hand, terms: Terms, cards: tuple[Laid, ...]) -> Hand:
        """A row that is slid shows its draws all at once, so one may have come before the last."""
        moved = hand.after(self._model, terms, cards)
        if hand.box != DEALER or not hand.before or cards[-1] is not hand.cards[-1]:
            return moved
        return moved._replace(before=hand.before.after(self._model, terms, cards[:-1]))

    def switch(self, one: Hand, other: Hand) -> tuple[Hand, Hand] | None:
        """The spot is the top card of `other`, which has changed places with the top card of `one`."""
        if (
            self._spot.passing
            or not self._cards
            or abs(one.cards[-1].place - self._spot.place) > 2 * OVERLAPPING
        ):
            return None
        if any(len(hand.cards) != 2 or hand.split or hand.changed or hand.hidden for hand in (one, other)):
            return None
        coming = other.cards[1]._replace(place=one.cards[1].place)
        going = one.cards[1]._replace(place=other.cards[1].place)
        if not (terms := self._move(coming, one)):
            return None
        step = (Step("switch", None, -NEVER, self._spot.seen),)
        ours, theirs = (step, ()) if one.box < other.box else ((), step)
        one = one.after(
            self._model, (("option", "switch"), *terms), (one.cards[0], self._moved(coming)), *ours
        )
        other = other.after(self._model, (), (other.cards[0], going), *theirs)
        return one._replace(changed=True), other._replace(changed=True)

    def _is_collected(self, card: Laid, hand: Hand) -> bool:
        """Whether the spot would be a stop on the way to the discards, and not the card's new place."""
        if self._spot.passing:
            return True
        has_gone = bool(hand.box) and hand.gone < self._spot.seen + GONE_LAG
        return has_gone and (hand.is_bust or hand.natural or abs(card.place - self._spot.place) > REACH)

    def _busted(self, hands: Hands, place: int) -> Iterator[Option]:
        """It is the card that bust a hand, and was first read as the hand was taken away."""
        spot, hand = self._spot, hands[place]
        if not (hand.box and hand.gone < spot.seen + GONE_LAG and hand.kind == "on stiff"):
            return
        for card in self._cards:
            if hand.total[0] + card.card.value > 21:
                way = travel("carry", hand.cards[-1].place, spot)
                terms = ("on stiff", "deal"), ("seldom", "read on its way"), *card.terms, *way
                step = Step("deal", card.id, -NEVER, hand.gone)
                bust = hand.after(self._model, terms, (*hand.cards, Laid(card.id, face=card.face)), step)
                yield Option(with_hands(hands, place, bust))

    def _turned(self, hand: Hand, number: int) -> Iterator[Hand]:
        back = hand.cards[number]
        for card in self._cards:
            terms = (*card.terms, *travel("move", back.place, self._spot))
            cards = hand.with_card(number, card._replace(id=back.id))
            yield hand.after(self._model, terms, cards, Step("show", back.id, -NEVER, self._spot.seen))

    def _move(self, card: Laid, hand: Hand) -> Terms | None:
        spot, old, model = self._spot, card.spot, self._model
        assert old and card.face
        likeness = card.face.likeness(spot.face, model.parameters.misread)
        if likeness < _UNLIKE:
            return None
        what = fate(old, spot, self._evidence.spots, self._evidence.time)
        if what == "came back" and hand.box and abs(old.place - spot.place) > OVERLAPPING:
            what = "over"  # only the dealer's cards go far and return, to be peeked at
        if likeness < ALIKE and what not in ("left", "buried"):
            return None
        if what in STILL_THERE and what != "came back":
            way = travel("misplace", card.place, spot, old.angle)
        elif self._is_collected(card, hand):
            has_left, is_brief = (
                what != "came back",
                min(spot.gone, self._evidence.time) < spot.seen + 2 * BRIEF,
            )
            what = "passing" if is_brief else what if what == "long gone" else "resting"
            way = travel("carry", card.place, spot, old.angle)
            # A pile stops on each hand on its way to the discards.
            if has_left and is_brief and spot.since < spot.seen - 2 * BRIEF:
                way = model.likelier(way, (model.on_a_hand, ANY_ANGLE))
        else:
            way = min(self._ways(card, old, hand), key=model.cost)
        terms: Terms = (*way, ("moved", what))
        if what in ("passing", "resting") and self._has_a_double(old):
            terms = (*terms, ("moved", "at once"))
        if what in ("left", "buried"):
            terms = self._with_its_hand(card, hand, terms, _turn(old.angle, spot))
        return ("card sureness", spot.sureness), (GIVEN, -math.log(likeness)), *terms

    def _has_a_double(self, old: Spot) -> bool:
        """Whether the same face is in view beside it. One card makes one stop at a time."""
        spot = self._spot
        return any(
            it is not old and it.number < spot.number and abs(it.seen - spot.seen) < TOGETHER
            for it in self._evidence.spots
            if abs(it.place - spot.place) < OVERLAPPING and it.looks_like(spot)
        )

    def _ways(self, card: Laid, old: Spot, hand: Hand) -> Iterator[Terms]:
        """A card may be moved anywhere, but a switch and a flip each have a place for it."""
        spot, lane = self._spot, self._evidence.lanes[hand.box]
        is_turned = hand.box and turn_between(old.angle, spot.angle) > 45
        yield *travel("move", card.place, spot, old.angle), *[("option", "quarter turn")] * is_turned
        offset = lane.offset(spot.place, card.place)
        if card.place != old.place:  # it is due where the card lay that it was switched with
            yield *offset_terms("in its place", "in its place", offset), *skew(spot, lane)
        elif hand.box == DEALER and card is hand.cards[0] and _may_flip(hand):
            yield ("option", "flip"), *along_row(offset), *skew(spot, lane)

    def _with_its_hand(self, card: Laid, hand: Hand, terms: Terms, turn: Term) -> Terms:
        """The cards of a hand that is slid along all move by the same amount."""
        for mate in hand.cards:
            if (
                mate.shift
                and mate is not card
                and mate.spot
                and abs(mate.spot.seen - self._spot.seen) < BRIEF
            ):
                off = self._spot.place - card.place - mate.shift
                slid = *offset_terms("slide", "slide", off), turn, ("moved", "with its hand")
                terms = self._model.likelier(terms, slid)
        return terms

    def _moved(self, card: Laid) -> Laid:
        spot, face = self._spot, card.face
        assert card.spot and face
        if face.sureness < BEYOND_DOUBT:
            face = face.joined(spot.face.ranks, spot.face.suits)
        if card.spot.last_seen > spot.last_seen:  # the reader placed it twice, and the old place was right
            return card._replace(face=face)
        shift = spot.place - card.place if card.spot.last_seen < spot.seen else 0j  # or only placed better
        return Laid(card.id, spot, spot.place, face, card.shown, shift, card.terms)
