"""The grammar of a round, for a spot that is a new card: each way it can be dealt, or be nobody's."""

import math
from collections.abc import Iterator

from table_state.cards import RANKS
from table_state.moves import DEALER
from table_state.tracking.evidence import Evidence
from table_state.tracking.faces import Face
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
    Option,
    Step,
    Turn,
    unseen_id,
    with_hands,
)
from table_state.tracking.lanes import nearest
from table_state.tracking.moving import travel
from table_state.tracking.parameters import GIVEN, GONE_LAG, OVERLAPPING, REACH, Term, Terms
from table_state.tracking.placing import (
    ANY_ANGLE,
    SAME_PLACE,
    hit_or_double,
    in_lane,
    in_row,
    lacks_room,
    offset_terms,
    shape,
    skew,
)
from table_state.tracking.spots import NEVER, STILL_THERE, Spot, fate, was_swept
from table_state.tracking.stacks import with_stacks
from table_state.tracking.steps import has_hole

_READ_IN = 0.3  # seconds from bare felt to the first look, when nothing is in the way
_LEGIBLE = 0.9  # a face that is less sure than this may be a back's pattern
_TAKES_ITS_PLACE = 40.0  # millimetres
_STEP = 40.0  # millimetres, from a thrown card to one that is dealt beyond it
_LEAST_TURN = 2.5  # the least that a card's angle costs


class Laying:
    def __init__(self, spot: Spot, evidence: Evidence, least_chance: float = 1) -> None:
        """Only those of the card's values are tried that have at least this chance."""
        self._spot, self._evidence, self._lanes = spot, evidence, evidence.lanes
        self._model, self._rules = evidence.model, evidence.rules
        self._held = evidence.rules.first_cards == "down"
        self._life = "swept" if spot.passing and was_swept(spot, evidence.spots) else spot.life(evidence.time)
        self._as_card = self._traits("card")
        self._least = self._model.cost(self._as_card if spot.side == "up" else ()) + _LEAST_TURN
        self.boxes = nearest(self._lanes, spot.place)[: 2 if spot.side == "down" and self._held else None]
        self.cards = [
            Laid(spot.first.number, spot, spot.place, face, spot, 0j, ((GIVEN, cost), *self._as_card))
            for face, cost in (self._face().values(least_chance) if spot.side == "up" else ())
        ]

    def as_clutter(self) -> Terms:
        kind = "clutter" if self._spot.side == "up" else "back"
        return ("other", kind), *self._traits("clutter"), self._where_as_clutter()

    def _where_as_clutter(self) -> Term:
        """A doubtful face that is soon gone, or may yet be, is mostly made of the cards that lie there."""
        spot = self._spot
        is_doubtful = spot.side == "up" and (
            spot.sureness in ("weak", "faint") or spot.face.sureness < _LEGIBLE
        )
        if is_doubtful and (spot.passing or self._life is None):
            under = (it for it in self._evidence.spots if it.seen < spot.seen < it.gone and not it.passing)
            if any(abs(it.place - spot.place) < OVERLAPPING for it in under):
                return GIVEN, self._model.cost([self._model.on_a_hand, ANY_ANGLE])
        return self._model.anywhere

    def as_nobodys(self) -> Terms:
        """Clutter, or the dealer's back. Whether that was proper is weighed once the round has been read."""
        spot, lane = self._spot, self._lanes[DEALER]
        if spot.side == "up" and spot.sureness in ("sure", "fair") and spot.face.sureness > _LEGIBLE:
            return self.as_clutter()
        place = offset_terms("up ahead", "up along", lane.offset(spot.place))
        if spot.side == "down":
            return self._model.likelier(self.as_clutter(), (("other", "hole card"), *place, ANY_ANGLE))
        misread = ("other", "back as face"), ("clutter sureness", spot.sureness), *place, *skew(spot, lane)
        return self._model.likelier(self.as_clutter(), misread)

    def as_stray(self) -> Terms:
        """A real card that is in no hand."""
        return ("other", "stray"), *self._as_card, self._model.anywhere

    def as_dealers(self, dealer: Hand) -> Terms:
        lane = self._lanes[DEALER]
        return *self._as_card, *in_row(dealer, self._spot, lane)[:3], *skew(self._spot, lane)

    def options(self, hands: Hands) -> Iterator[Option]:
        for place in range(len(hands)):
            for card in self.cards:
                yield from self._face_up(hands, place, card)
            if self._spot.side == "down":
                yield from self._face_down(hands, place)

    def after_missed(self, hands: Hands, card: Laid) -> Iterator[Option]:
        """It follows a card that was never read. This is tried only where it would clear the dealer."""
        hand, spot = self._opened(hands[0]), self._spot
        was_clear = spot.clear or spot.last_clear > -NEVER
        # In the first deal a card is soon buried by the next, so even a clear view proves little.
        view = "hidden" if not was_clear else "clear" if hand.box == DEALER and hand.cards else "buried"
        for dealt, turn in self._deals(
            hand.missing_one(self._model, view, spot.first.seen), card, card.terms
        ):
            yield Option(with_hands(hands, 0, dealt), turn)

    def least_cost(self, hands: Hands) -> float:
        """About the least that `options` can cost there, which saves trying boxes that are far away."""
        spot, lane = self._spot, self._lanes[hands[0].box]
        offset = lane.offset(spot.place)
        if hands[0].box == DEALER:
            is_at_row = any(abs(card.place - spot.place) < REACH for card in hands[0].cards if card.spot)
            is_near = (abs(offset) < 2 * REACH or is_at_row) and self.cards
            return self._least + self._model.cost(in_row(hands[0], spot, lane)[:2]) if is_near else NEVER
        if abs(offset.imag) > 1.5 * REACH or not -REACH / 2 < offset.real < 2 * REACH:
            return NEVER
        ahead = "first ahead" if not self._held else "thrown ahead" if self.cards else "held ahead"
        least = self._model.cost(offset_terms(ahead, "thrown aside" if self._held else "first aside", offset))
        if steps := [spot.place - card.place for hand in hands for card in hand.cards if card.spot]:
            step = min(steps, key=abs) / lane.ahead
            least = min(least, self._model.cost((("step ahead", abs(step.real)), ("step aside", step.imag))))
        return self._least + least

    def _traits(self, kind: str) -> Terms:
        sureness = f"{kind} sureness", self._spot.sureness
        return (sureness, (f"{kind} life", self._life)) if self._life else (sureness,)

    def _face(self) -> Face:
        """A rank that the game's decks do not hold is as rare as an error."""
        face, removed, slip = self._spot.face, self._rules.removed_ranks, self._model.parameters.slip
        if not removed:
            return face
        ranks = zip(RANKS, face.ranks, strict=True)
        return Face.of([chance * (slip if rank in removed else 1) for rank, chance in ranks], face.suits)

    def _face_up(self, hands: Hands, place: int, card: Laid) -> Iterator[Option]:
        if twin := self._twin(hands, card):
            card = card._replace(terms=card.terms + twin)
        hand, terms = self._opened(hands[place]), card.terms
        if any(len(it.cards) == 1 for it in hands[:place]) or any(it.steps for it in hands[place + 1 :]):
            terms = (*terms, ("seldom", "split hand out of turn"))
        for dealt, turn in (*self._deals(hand, card, terms), *self._dealt_sooner(hand, card, terms)):
            yield Option(with_hands(hands, place, dealt), turn)
        if hand.box == DEALER:
            total, soft = hand.total
            yield from self.after_missed(hands, card) if soft and total > 16 else ()
        elif len(hand.cards) == 2 and not hand.hidden:
            for changed in (*self._splits(hand, card, terms), *self._discards(hand, card, terms)):
                yield Option(with_hands(hands, place, *changed), (PLAY, hand.box))
        elif self._held and any(own.spot is None for own in hand.cards[:2]):
            yield Option(with_hands(hands, place, self._thrown_in(hand, card, terms)))

    def _twin(self, hands: Hands, card: Laid) -> Terms:
        """The coincidence, if the same face has just come to this box or has just been lost from it."""
        spot, evidence = self._spot, self._evidence
        is_hole = hands[0].box == DEALER and len(hands[0].cards) == 1  # the two may be turned up as one
        is_slid = any(it.shift for hand in hands for it in hand.cards)  # or a row shown anew, with a draw
        for old in (it.spot for hand in hands for it in hand.cards if it.card == card.card and it.spot):
            what = fate(old, spot, evidence.spots, evidence.time)
            is_on_it = abs(old.place - spot.place) < OVERLAPPING
            is_natural = {
                "left": False,
                "came back": is_on_it and bool(hands[0].box),  # it was under the hand that dealt its twin
                "over": abs(old.place - spot.place) > SAME_PLACE,
                "buried": is_on_it,  # by its twin
                "at once": is_hole or is_slid,
                "together": is_hole,
            }
            if not is_natural.get(what, True):
                return (("twin", what),)
        return ()

    def _face_down(self, hands: Hands, place: int) -> Iterator[Option]:
        hand, spot, model = hands[place], self._spot, self._model
        if self._held and (not hand.cards or hand.hidden):  # pitched, held, or tucked under the bet
            terms = offset_terms("held ahead", "thrown aside", self._lanes[hand.box].offset(spot.place))
            opened = self._opened(hand)
            lying = opened.after(model, (*terms, ANY_ANGLE), opened.cards)._replace(before=opened.before)
            yield Option(with_hands(hands, place, lying), is_same=opened is hand)
        elif backs := [card.place for card in hand.cards if card.spot and not card.face]:
            again = hand.after(model, (("moved", "left"), *travel("move", backs[-1], spot)), hand.cards)
            yield Option(with_hands(hands, place, again), is_same=True)
        elif not hand.hidden and (len(hand.cards) > 1 or hand.split):  # a double's, or a split ace's
            back = Laid(spot.first.number, spot, spot.place)
            for dealt, turn in self._deals(hand, back, (("option", "face down"), *self._as_card)):
                if dealt.doubled > hand.doubled or len(hand.cards) == 1:
                    yield Option(with_hands(hands, place, dealt), turn)

    def _opened(self, hand: Hand) -> Hand:
        """With its box played. Backs in a player's hand cannot be counted, so there two are supposed."""
        if hand.cards or hand.box == DEALER:
            return hand
        terms = (("box played", self._sign_of_play(hand.box)),)
        cards = tuple(Laid(unseen_id(hand.box, place)) for place in range(2 * self._held))
        steps = [Step("down", card.id, -NEVER, self._spot.seen, True) for card in cards]
        return hand.after(self._model, terms, cards, *steps)

    def _sign_of_play(self, box: int) -> str:
        wagers, last = self._evidence.wagers, self._evidence.last_round
        if box in wagers:
            return "wager" if wagers[box] else "no wager"
        return "again" if box in last else "anew" if last else "unknown"

    def _deals(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[tuple[Hand, Turn]]:
        """The card is added to the hand: as the dealer's, as one of the first two, or as a hit or double."""
        spot, lane, cards = card.spot, self._lanes[hand.box], (*hand.cards, card)
        assert spot
        step = Step("deal", card.id, spot.first.since, spot.first.seen, not card.face)
        if hand.box == DEALER:
            terms = (*terms, *in_row(hand, spot, lane), *skew(spot, lane))
            terms += (("seldom", "draw gone at once"),) if spot.passing and len(cards) > 2 else ()
            terms += (("seldom", "draw in the hole card's place"),) * self._takes_holes_place(hand, spot)
            yield hand.after(self._model, terms, cards, step, slip=self._must_stand(hand)), self._due(hand)
            return
        terms = (*terms, *self._in_lane(hand, spot), *self._pace(hand, "dealt after"))
        if len(hand.cards) < 2:
            stage = PLAY if hand.split or hand.changed else SECOND if hand.cards else FIRST
            yield hand.after(self._model, terms + skew(spot, lane), cards, step), (stage, hand.box)
            return
        if len(hand.cards) == 2 and not hand.hidden:
            terms = (*terms, ("whole cards", shape(hand, lane)))
        if hand.was_held and not hand.split and bool(hand.cards[0].face) != bool(hand.cards[1].face):
            terms = (*terms, ("seldom", "hit between own cards"))
        kind = hand.kind
        if self._life == "swept" and kind == "on stiff" and hand.total[0] + card.card.value > 21:
            terms = tuple(("option", "swept at once") if it == ("card life", "swept") else it for it in terms)
        # Where the rules bar a double, it is the dealer's slip that is rare, and not the player's wish.
        is_barred = len(hand.cards) > 2 and self._rules.double_cards == "two"
        is_crowded = lacks_room(hand, spot, self._lanes[DEALER])
        by_angle = hit_or_double(hand, spot, lane, self._model, is_crowded=is_crowded)
        by_angle = by_angle[:1] if is_barred and is_crowded else by_angle
        for action, lying in with_stacks(by_angle, hand, spot, self._evidence):
            is_redouble = action == "double" and hand.doubled and self._rules.doubles_per_hand > 1
            wish = "deal" if is_barred and hand.total[0] < 12 else action
            choice = () if kind == "finished" else ((kind, wish),)
            taken, slip = step._replace(action=action), kind == "finished" and not is_redouble
            yield hand.after(self._model, terms + choice + lying, cards, taken, slip=slip), (PLAY, hand.box)

    def _in_lane(self, hand: Hand, spot: Spot) -> Terms:
        """A card that follows a player's own, which were thrown down loosely, lies as loosely."""
        lane, last = self._lanes[hand.box], hand.cards[-1:]
        terms = in_lane(hand, spot, lane)
        if not (hand.was_held and len(hand.cards) == 2 and last[0].spot):
            return terms
        loose = offset_terms("thrown step", "thrown step", lane.offset(spot.place, last[0].place) - _STEP)
        return self._model.likelier(terms, loose)

    def _takes_holes_place(self, dealer: Hand, spot: Spot) -> bool:
        """Whether a first draw lies where the hole card was to be turned up, in a row that was not slid."""
        if len(dealer.cards) != 2 or dealer.cards[1].shift or not (up := dealer.cards[0].shown):
            return False
        backs = [it for it in self._evidence.spots if it.side == "down" and it.life(spot.seen) == "lasting"]
        return has_hole(self._rules) and any(abs(it.place - spot.place) < SAME_PLACE for it in (up, *backs))

    def _must_stand(self, dealer: Hand) -> bool:
        total, soft = dealer.total
        limit = 17 + (soft and self._rules.soft_17 == "hit")
        return len(dealer.cards) > 1 and total >= limit and not (soft and dealer.hidden)

    def _due(self, dealer: Hand) -> Turn:
        is_dealt = len(dealer.cards) == 1 and self._rules.hole_card_face == "up"
        return (UP if not dealer.cards else HOLE if is_dealt else DEALER_PLAYS), DEALER

    def _dealt_sooner(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[tuple[Hand, Turn]]:
        """It was dealt before the hand's last card, and was slower to be read."""
        spot, last = self._spot.first, hand.cards[-1] if hand.cards else None
        if not (hand.before and last and last.face and last.spot and spot.since < last.spot.first.seen):
            return
        wait = spot.seen - last.spot.first.seen
        terms = (*terms, self._model.unread(wait))
        if wait > 0 and spot.none_until > last.spot.seen:
            terms = (*terms, ("missed", "glimpsed"))
        sooner = (*self._deals(hand.before, card, terms), *self._dealt_sooner(hand.before, card, card.terms))
        for first, turn in sooner:
            yield from ((both, turn) for both, _ in self._deals(first, last, last.terms))

    def _splits(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[Hands]:
        """The hand's two cards were split, and this one goes to either."""
        first, second = hand.cards
        lying, is_pair = shape(hand, self._lanes[hand.box]), first.card.value == second.card.value
        if not is_pair and lying == "close":
            return
        if lying == "close" and all(_lay_as_dealt(it, self._spot.seen) for it in hand.cards):
            lying = "unmoved"
        shown = max([card.shown.first.since for card in hand.cards if card.shown], default=-NEVER)
        parted = max(spot.seen for spot in hand.spots) if lying == "parted" else NEVER
        step = Step("split", None, shown if hand.was_held else -NEVER, min(parted, self._spot.first.seen))
        split: Terms = (("option", "split"), ("split cards", lying))[not is_pair :]

        def halves(step: Step, kept: Laid, other: Laid) -> tuple[Hand, Hand]:
            half = hand.after(self._model, split, (kept,), step, slip=not is_pair)
            return half, Hand(hand.box, (other,), split=True)

        def dealt_to(half: Hand) -> Hand:
            return next(self._deals(half, card, terms))[0]

        one, other = halves(step, first, second)
        yield dealt_to(one), other
        # Whichever half is played first counts as the first hand.
        if first.card == second.card:
            one, other = halves(step, second._replace(id=first.id), first._replace(id=second.id))
        elif hand.changed or hand.split:
            yield one, dealt_to(other)
            return
        else:
            one, other = halves(step._replace(card=second.id), second, first)
        yield dealt_to(one), other

    def _discards(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[Hands]:
        """Magic: it comes in place of one of the hand's two."""
        for lost, kept in (hand.cards, hand.cards[::-1]) if self._rules.magic else ():
            assert lost.spot
            what = fate(lost.spot, self._spot, self._evidence.spots, self._evidence.time)
            later = (it for it in self._evidence.spots if it.seen > lost.spot.seen)
            if what == "buried" and all(abs(it.place - lost.place) > _TAKES_ITS_PLACE for it in later):
                what = "stayed"  # nothing has taken its place, so it is only hidden
            if what not in STILL_THERE:
                # Only the card that replaces it proves when: one that seems to go may just be hidden.
                step = Step("discard", lost.id, lost.spot.last_seen, self._spot.first.seen)
                left = hand.after(self._model, (("discard", what),), (kept,), step)
                yield (next(self._deals(left._replace(discards=(*hand.discards, lost)), card, terms))[0],)

    def _thrown_in(self, hand: Hand, card: Laid, terms: Terms) -> Hand:
        """The hand-held game: it is one of the player's own two."""
        spot, lane, place = self._spot, self._lanes[hand.box], 0 if hand.cards[0].spot is None else 1
        if lying := [each.place for each in hand.cards if each.face]:
            where = offset_terms(
                "thrown step", "thrown step", lane.offset(spot.place, lying[0 if place else -1])
            )
        else:
            where = offset_terms("thrown ahead", "thrown aside", lane.offset(spot.place))
        shown = Hand(hand.box, tuple(sorted([it for it in hand.cards if it.shown], key=_first_shown)))
        where = self._model.likelier(where, (("option", "neat"), *in_lane(shown, spot, lane)))
        when = (
            self._pace(hand, "thrown after")
            if place
            else (("option", "show"), *self._pace(hand, "dealt after"))
        )
        own = card._replace(id=hand.cards[place].id)
        step = Step("show", own.id, -NEVER, spot.first.seen)
        return hand.after(
            self._model, terms + where + skew(spot, lane) + when, hand.with_card(place, own), step
        )

    def _pace(self, hand: Hand, name: str) -> Terms:
        """In the hand-held game, little but time tells a player's own cards from hits."""
        if not self._held or not (before := [card.shown.first for card in hand.cards if card.shown]):
            return ()
        spot, last = self._spot.first, max(before, key=lambda each: each.seen)
        landed = min(spot.seen, spot.since + _READ_IN) if spot.since > last.since else spot.seen
        wait = abs(landed - last.seen) + _READ_IN / 3
        return self._model.likelier(((name, math.log(wait)),), (("seldom", "out of rhythm"),))


def _lay_as_dealt(card: Laid, time: float) -> bool:
    """Whether it was still in view then, at its first place."""
    spot = card.spot
    if not spot or spot is not card.shown or min(spot.covered, spot.gone) < time + GONE_LAG:
        return False
    return spot.clear or max(spot.last_clear, spot.last_seen) >= time


def _first_shown(card: Laid) -> float:
    return card.shown.seen if card.shown else NEVER
