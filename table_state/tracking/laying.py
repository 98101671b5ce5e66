"""The grammar of a round: each way in which one more spot can come to lie at a box or in the dealer's row."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from table_state.cards import RANKS
from table_state.moves import DEALER, Action
from table_state.tracking.evidence import Evidence
from table_state.tracking.faces import Face
from table_state.tracking.hands import Hand, Laid, Step
from table_state.tracking.parameters import BRIEF, GIVEN, OVERLAPPING, REACH, Model, Terms
from table_state.tracking.spots import NEVER, STILL_THERE, Spot, fate, was_swept

Hands = tuple[Hand, ...]  # a box's
Turn = tuple[int, int]  # when a card is due in a proper round: the stage, and the box
FIRST, UP, SECOND, HOLE, PLAY, DEALER_PLAYS = range(6)

_SIDE_BY_SIDE = 50.0  # millimetres across the lane, between the two cards of a split
_PARTED = 25.0  # and by how much they must have been moved apart for that to show
_READ_IN = 0.3  # seconds from bare felt to the first look, when nothing is in the way
_ASKEW = 30.0  # degrees: no card that is turned less is across its hand
_EITHER_WAY = GIVEN, math.log(2)
_ALIKE = 0.02  # less likeness is worth trying only where the old card has gone from sight close by


class Option(NamedTuple):
    hands: Hands
    turn: Turn | None = None  # for a card that was dealt, and is due at some time
    is_same: bool = False  # the same cards are in the same hands


class Laying:
    """What one spot may be."""

    def __init__(self, spot: Spot, evidence: Evidence, least_chance: float = 1) -> None:
        self._spot, self._evidence = spot, evidence
        self._model, self._rules = evidence.model, evidence.rules
        self._held = evidence.rules.first_cards == "down"
        life = "swept" if spot.passing and was_swept(spot, evidence.spots) else spot.life(evidence.time)
        self._as_card: Terms = (("card sureness", spot.sureness), *[("card life", life)] * bool(life))
        self.as_clutter: Terms = (
            ("other", "clutter" if spot.side == "up" else "back"),
            ("clutter sureness", spot.sureness),
            *[("clutter life", life)] * bool(life),
            self._model.anywhere,
        )
        self.as_nobodys = (
            self._model.likelier(self.as_clutter, self._as_hole()) if spot.side == "down" else self.as_clutter
        )
        self.as_stray: Terms = (("other", "stray"), *self._as_card, self._model.anywhere)
        self.cards = (
            []
            if spot.side != "up"
            else [
                Laid(spot.first.number, spot, spot.place, face, spot, 0j, ((GIVEN, cost), *self._as_card))
                for face, cost in _in_game(spot.face, evidence).values(least_chance)
            ]
        )

    def _as_hole(self) -> Terms:
        """Whether it was a proper hole card is weighed once the round has been read."""
        offset = self._evidence.lanes[DEALER].offset(self._spot.place)
        return (
            ("other", "hole card"),
            ("up ahead", offset.real),
            ("up along", offset.imag),
            (GIVEN, math.log(180)),
        )

    def as_dealers(self, dealer: Hand) -> Terms:
        return *self._as_card, *self._in_row(dealer, self._spot)[:3], *self._skew(DEALER, self._spot)

    def known_cards(self, hands: Hands) -> Iterator[Option]:
        """It has been moved, or it lay face down and has been turned."""
        spot, model = self._spot, self._model
        for place, hand in enumerate(hands if self.cards else ()):
            for number, card in enumerate(hand.cards):
                if card.face and (terms := self._move(card, hand)):
                    cards = hand.cards if spot.passing else hand.with_card(number, self._moved(card))
                    yield Option(_with(hands, place, hand.after(model, terms, cards)), is_same=True)
                elif not card.face and card.spot and abs(card.place - spot.place) < REACH:
                    for face in self.cards:
                        terms = (*face.terms, *self._distance("move", card.place))
                        cards = hand.with_card(number, face._replace(id=card.id))
                        shown = hand.after(model, terms, cards, Step("show", card.id, -NEVER, spot.seen))
                        yield Option(_with(hands, place, shown))

    def new_cards(self, hands: Hands) -> Iterator[Option]:
        for place in range(len(hands)):
            for card in self.cards:
                yield from self._new_card(hands, place, card)
            if self._spot.side == "down":
                yield from self._back(hands, place)

    def least_cost(self, hands: Hands) -> float:
        """About the least that `new_cards` can cost there, which saves trying boxes that are far away."""
        place, box = self._spot.place, hands[0].box
        lane, lying = (
            self._evidence.lanes[box],
            [card.place for hand in hands for card in hand.cards if card.spot],
        )
        if box == DEALER:
            near = abs(place - lane.origin) < 2 * REACH and self.cards
            return self._model.cost(self._in_row(hands[0], self._spot)[:2]) if near else NEVER
        offset = lane.offset(place)
        if abs(offset.imag) > 1.5 * REACH or not -REACH / 2 < offset.real < 2 * REACH:
            return NEVER
        first = (
            ("held ahead" if self._spot.side == "down" else "thrown ahead", "thrown aside")
            if self._held
            else ("first ahead", "first aside")
        )
        least = self._model.cost(((first[0], offset.real), (first[1], offset.imag)))
        if not lying:
            return least
        step = lane.offset(place, min(lying, key=lambda other: abs(other - place)))
        return min(least, self._model.cost((("step ahead", abs(step.real)), ("step aside", step.imag))))

    def switches(self, ours: Hands, theirs: Hands) -> Iterator[tuple[Hands, Hands]]:
        """The spot is the top card of `theirs`, which has changed places with the top card of `ours`."""
        one, other = ours[0], theirs[0]
        if any(len(hand.cards) != 2 or hand.split or hand.changed or hand.hidden for hand in (one, other)):
            return
        coming = other.cards[1]._replace(place=one.cards[1].place)
        going = one.cards[1]._replace(place=other.cards[1].place)
        if abs(coming.place - self._spot.place) < 2 * OVERLAPPING and (terms := self._move(coming, one)):
            step = (Step("switch", None, -NEVER, self._spot.seen),)
            steps = (step, ()) if one.box < other.box else ((), step)
            cards = (one.cards[0], self._moved(coming))
            one = one.after(self._model, (("option", "switch"), *terms), cards, *steps[0])
            other = other.after(self._model, (), (other.cards[0], going), *steps[1])
            yield (one._replace(changed=True),), (other._replace(changed=True),)

    # A card that is already on the table.

    def _move(self, card: Laid, hand: Hand) -> Terms | None:
        spot, old, evidence = self._spot, card.spot, self._evidence
        assert old and card.face
        is_alike = card.face.card.rank == spot.face.card.rank
        if not is_alike and (old.last_seen >= spot.seen or abs(card.place - spot.place) > REACH):
            return None
        likeness = card.face.likeness(spot.face, self._model.parameters.misread)
        what = fate(old, spot, evidence.spots, evidence.time)
        if likeness < _ALIKE and (what not in ("left", "buried") or likeness < _ALIKE**2):
            return None
        if what in STILL_THERE:
            distance = self._distance("misplace", card.place, old.angle)
        elif spot.passing:  # on its way to the discards, perhaps in a pile that stops on each hand
            on_a_hand = (self._model.on_a_hand, (GIVEN, math.log(180)))
            what, distance = "passing", self._distance("carry", card.place, old.angle)
            distance = (
                self._model.likelier(distance, on_a_hand) if spot.since < spot.seen - 2 * BRIEF else distance
            )
        else:
            distance = self._distance("move", card.place, old.angle)
            for mate in hand.cards:
                if mate.shift and mate is not card and mate.spot and abs(mate.spot.seen - spot.seen) < BRIEF:
                    off = spot.place - card.place - mate.shift
                    slid = (("slide", off.real), ("slide", off.imag), distance[-1])
                    distance = self._model.likelier(distance, slid)
        return (("moved", what), self._as_card[0], (GIVEN, -math.log(likeness)), *distance)

    def _moved(self, card: Laid) -> Laid:
        spot, face = self._spot, card.face
        assert card.spot and face
        if face.sureness < 0.9999:
            face = face.joined(spot.face.ranks, spot.face.suits)
        if card.spot.last_seen > spot.last_seen:  # the reader placed it twice, and the old place was right
            return card._replace(face=face)
        return Laid(card.id, spot, spot.place, face, card.shown, spot.place - card.place, card.terms)

    def _distance(self, name: str, start: complex, angle: float | None = None) -> Terms:
        distance = abs(self._spot.place - start) + 8  # no place is known more exactly
        turn = 0 if angle is None else (self._spot.angle - angle + 45) % 90 - 45
        return (name, math.log(distance)), (GIVEN, math.log(math.tau * distance**2)), ("move turn", turn)

    # A new card.

    def _new_card(self, hands: Hands, place: int, card: Laid) -> Iterator[Option]:
        hand, terms = hands[place], card.terms
        if hand.box != DEALER and not hand.cards:
            hand = self._opened(hand)
        if any(len(earlier.cards) == 1 for earlier in hands[:place]) or any(
            h.steps for h in hands[place + 1 :]
        ):
            terms = (*terms, ("split order", "out of turn"))
        for dealt, turn in self._deals(hand, card, terms):
            yield Option(_with(hands, place, dealt), turn)
        for dealt, turn in self._dealt_sooner(hand, card, terms):
            yield Option(_with(hands, place, dealt), turn)
        if hand.box == DEALER and len(hand.cards) > 1 and hand.total[1] and hand.total[0] > 16:
            yield from self.after_missed(hands, place, card)
        elif hand.box != DEALER and len(hand.cards) == 2 and not hand.hidden:
            for halves in self._splits(hand, card, terms):
                yield Option(_with(hands, place, *halves), (PLAY, hand.box))
            for dealt in self._discards(hand, card, terms) if self._rules.magic else ():
                yield Option(_with(hands, place, dealt), (PLAY, hand.box))
        if self._held and hand.box != DEALER and any(each.spot is None for each in hand.cards[:2]):
            yield Option(_with(hands, place, self._thrown_in(hand, card, terms)))

    def after_missed(self, hands: Hands, place: int, card: Laid) -> Iterator[Option]:
        """It follows a card that was never read. This is tried only where it would clear the dealer."""
        hand, spot = hands[place], self._spot
        hand = hand if hand.cards or hand.box == DEALER else self._opened(hand)
        was_clear = spot.clear or spot.last_clear > -NEVER
        # In the first deal a card is soon buried by the next, so even a clear view proves little.
        view = "hidden" if not was_clear else "clear" if hand.box == DEALER and hand.cards else "glimpsed"
        for dealt, turn in self._deals(
            missing_one(hand, self._model, view, spot.first.seen), card, card.terms
        ):
            yield Option(_with(hands, place, dealt), turn)

    def _opened(self, hand: Hand) -> Hand:
        """The box is played. Backs in a player's hand cannot be counted, so there two are supposed."""
        wager = self._evidence.wagers.get(hand.box)
        terms = (("box played", "unknown" if wager is None else "wager" if wager else "no wager"),)
        cards = tuple(Laid(unseen_id(hand.box, place)) for place in range(2 * self._held))
        steps = (Step("down", card.id, -NEVER, self._spot.seen, True) for card in cards)
        return hand.after(self._model, terms, cards, *steps)

    def _deals(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[tuple[Hand, Turn]]:
        """The card is added to the hand: as one of the first two, a hit, a double or the dealer's draw."""
        spot, model, cards = card.spot, self._model, (*hand.cards, card)
        assert spot
        since, seen = spot.first.since, spot.first.seen
        if hand.box == DEALER:
            total, soft = hand.total
            stands = len(cards) > 2 and total > 16 + (soft and self._rules.soft_17 == "hit")
            stands &= not (soft and hand.hidden)
            terms = (*terms, *self._in_row(hand, spot), *self._skew(hand.box, spot))
            dealt = hand.after(model, terms, cards, Step("deal", card.id, since, seen), slip=stands)
            yield dealt, dealers_turn(len(hand.cards), self._evidence)
            return
        terms = (*terms, *self._in_lane(hand, spot), *self._pace(hand, "dealt after"))
        if len(hand.cards) < 2:
            stage = PLAY if hand.split or hand.changed else SECOND if hand.cards else FIRST
            dealt = hand.after(
                model,
                terms + self._skew(hand.box, spot),
                cards,
                Step("deal", card.id, since, seen, not card.face),
            )
            yield dealt, (stage, hand.box)
            return
        if len(hand.cards) == 2 and not hand.hidden:
            terms = (*terms, ("whole cards", shape(hand, self._evidence)))
        if self._held and not hand.split and sum(bool(own.face) for own in hand.cards[:2]) == 1:
            terms = (*terms, ("seldom", "hit between own cards"))
        kind = hand.kind
        for action, lying in self._hit_or_double(hand, spot):
            is_redouble = action == "double" and hand.doubled and self._rules.doubles_per_hand > 1
            # Where the rules bar a double, it is the dealer's slip that is rare, and not the player's wish.
            is_barred = len(hand.cards) > 2 and self._rules.double_cards == "two" and hand.total[0] < 12
            choice = () if kind == "finished" else ((kind, "deal" if is_barred else action),)
            step, slip = (
                Step(action, card.id, since, seen, not card.face),
                kind == "finished" and not is_redouble,
            )
            yield hand.after(model, terms + choice + lying, cards, step, slip=slip), (PLAY, hand.box)

    def _hit_or_double(self, hand: Hand, spot: Spot) -> Iterator[tuple[Action, Terms]]:
        angles = [each.angle for each in hand.spots[:2]]
        if hand.hidden or not angles:
            angles = [self._evidence.lanes[hand.box].angle]
        apart = (angles[-1] - angles[0] + 90) % 180 - 90
        square = angles[0] + (apart / 2 if abs(apart) < _ASKEW else 0)
        turn = (spot.angle - square + 90) % 180 - 90
        hit: Terms = (("hit lies", "along"), ("hit turn", turn))
        for name in ("crooked", "nearly across") if abs(turn) > _ASKEW / 2 else ():
            hit = self._model.likelier(hit, (("hit lies", name), (f"{name} turn", abs(turn)), _EITHER_WAY))
        yield "deal", hit
        if abs(turn) > _ASKEW:
            yield "double", (("double turn", turn % 180),)

    def _dealt_sooner(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[tuple[Hand, Turn]]:
        """It was dealt before the hand's last card, and was slower to be read."""
        spot, last = self._spot.first, hand.cards[-1] if hand.cards else None
        if not (hand.before and last and last.face and last.spot and spot.since < last.spot.first.seen):
            return
        waited = self._model.unread(spot.seen - last.spot.first.seen)
        was_clear = max(each.last_clear for each in hand.spots) > last.spot.seen and waited[1] > 0
        terms = (*terms, waited, *[("missed", "glimpsed")] * was_clear)
        sooner = [*self._deals(hand.before, card, terms), *self._dealt_sooner(hand.before, card, card.terms)]
        for first, turn in sooner:
            for second, _ in self._deals(first, last, last.terms):
                yield second, turn

    def _splits(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[Hands]:
        """The hand's two cards were split, and this one goes to either."""
        lying, unpaired = shape(hand, self._evidence), hand.cards[0].card.value != hand.cards[1].card.value
        if unpaired and lying == "close":
            return
        seen = min(max(spot.seen for spot in hand.spots), self._spot.first.seen)
        split = (*[("option", "split")] * (not unpaired), ("split cards", lying))
        for kept, other in (hand.cards, hand.cards[::-1]):
            # Whichever half is played first counts as the first hand, and so as having had the first card.
            ids = {hand.cards[0].id: kept.id, hand.cards[1].id: other.id}
            steps = tuple(step._replace(card=ids.get(step.card or 0, step.card)) for step in hand.steps)
            is_own = ids.keys() <= {step.card for step in hand.steps}
            if is_own or kept is hand.cards[0]:
                half = hand._replace(steps=steps).after(
                    self._model, split, (kept,), Step("split", None, -NEVER, seen), slip=unpaired
                )
                yield next(self._deals(half, card, terms))[0], Hand(hand.box, (other,), split=True)
            else:
                half = hand.after(
                    self._model, split, (other,), Step("split", None, -NEVER, seen), slip=unpaired
                )
                yield half, next(self._deals(Hand(hand.box, (kept,), split=True), card, terms))[0]

    def _discards(self, hand: Hand, card: Laid, terms: Terms) -> Iterator[Hand]:
        """Magic: it comes in place of one of the hand's two."""
        for lost, kept in (hand.cards, hand.cards[::-1]):
            assert lost.spot
            what = fate(lost.spot, self._spot, self._evidence.spots, self._evidence.time)
            if what not in STILL_THERE:
                step = Step("discard", lost.id, -NEVER, min(lost.spot.gone, self._spot.first.seen))
                left = hand.after(self._model, (("discard", what),), (kept,), step)
                yield next(self._deals(left._replace(discards=(*hand.discards, lost)), card, terms))[0]

    def _thrown_in(self, hand: Hand, card: Laid, terms: Terms) -> Hand:
        """The hand-held game: it is one of the player's own two."""
        spot, place = self._spot, 0 if hand.cards[0].spot is None else 1
        lane, lying = self._evidence.lanes[hand.box], [each for each in hand.cards if each.face]
        offset = lane.offset(spot.place, lying[0 if place else -1].place if lying else None)
        names = ("thrown step", "thrown step") if lying else ("thrown ahead", "thrown aside")
        terms = (*terms, *zip(names, (offset.real, offset.imag), strict=True), *self._skew(hand.box, spot))
        terms += (
            self._pace(hand, "thrown after")
            if place
            else (("option", "show"), *self._pace(hand, "dealt after"))
        )
        own = card._replace(id=hand.cards[place].id)
        step = Step("show", own.id, -NEVER, spot.first.seen)
        return hand.after(self._model, terms, hand.with_card(place, own), step)

    def _back(self, hands: Hands, place: int) -> Iterator[Option]:
        """A player's card that lies face down. The dealer's backs are weighed once the round is read."""
        hand, spot = hands[place], self._spot
        card = Laid(spot.first.number, spot, spot.place)
        if self._held and (not hand.cards or hand.hidden):  # pitched, held or tucked under the bet
            offset = self._evidence.lanes[hand.box].offset(spot.place)
            terms = (("held ahead", offset.real), ("thrown aside", offset.imag), (GIVEN, math.log(180)))
            opened = hand if hand.cards else self._opened(hand)
            lying = opened.after(self._model, terms, opened.cards)._replace(before=opened.before)
            yield Option(_with(hands, place, lying), is_same=opened is hand)
        elif backs := [each.place for each in hand.cards if each.spot and not each.face]:
            again = hand.after(
                self._model, (("moved", "left"), *self._distance("move", backs[-1])), hand.cards
            )
            yield Option(_with(hands, place, again), is_same=True)
        elif not hand.hidden and (len(hand.cards) > 1 or hand.split):
            for dealt, turn in self._deals(hand, card, (("option", "face down"), *self._as_card)):
                if dealt.doubled > hand.doubled or len(hand.cards) == 1:
                    yield Option(_with(hands, place, dealt), turn)

    # Where and when it lies.

    def _in_lane(self, hand: Hand, spot: Spot) -> Terms:
        lane = self._evidence.lanes[hand.box]
        last = next((card for card in reversed(hand.cards) if card.spot), None)
        offset = lane.offset(spot.place, last.place if last else None)
        if not last:
            return ("first ahead", offset.real), ("first aside", offset.imag)
        if last is not hand.cards[-1]:  # a card that was missed lies between
            offset /= 2
        return ("step ahead", offset.real), ("step aside", offset.imag)

    def _in_row(self, hand: Hand, spot: Spot) -> Terms:
        lane, row = self._evidence.lanes[DEALER], [card.place for card in hand.cards if card.spot]
        if not row:
            offset = lane.offset(spot.place)
            return ("up ahead", offset.real), ("up along", offset.imag)
        nearest = min(row, key=lambda place: abs(place - spot.place))
        offset = lane.offset(spot.place, nearest)
        terms = ("row ahead", offset.real), ("row along", abs(offset.imag)), _EITHER_WAY
        if len(row) < 3:  # the up card may be laid down on either side of the hole card
            return terms
        return (*terms, ("row grows", "from the last" if nearest == row[-1] else "from another"))

    def _skew(self, box: int, spot: Spot) -> Terms:
        turn = (spot.angle - self._evidence.lanes[box].angle + 45) % 180 - 45
        return (
            (("card lies", "along"), ("skew", turn))
            if turn < 45
            else (("card lies", "across"), ("skew", turn - 90))
        )

    def _pace(self, hand: Hand, name: str) -> Terms:
        """In the hand-held game, little but time tells a player's own cards from hits."""
        if not self._held or not (before := [step for step in hand.steps if step.action != "down"]):
            return ()
        spot, last = (
            self._spot.first,
            max(hand.spots, key=lambda each: each.first.seen, default=self._spot).first,
        )
        landed = min(spot.seen, spot.since + _READ_IN) if spot.since > last.since else spot.seen
        wait = abs(landed - min(before[-1].seen, last.seen)) + _READ_IN / 3
        return self._model.likelier(((name, math.log(wait)),), (("seldom", "out of rhythm"),))


def shape(hand: Hand, evidence: Evidence) -> str:
    """How a hand's first two cards lie, as `Parameters.chances` names it."""
    one, other = hand.cards[:2]
    lane = evidence.lanes[hand.box]
    apart = abs(lane.offset(one.place, other.place).imag)
    if apart < _SIDE_BY_SIDE or not (one.shown and other.shown):
        return "close"
    were_apart = abs(lane.offset(one.shown.place, other.shown.place).imag)
    return "parted" if not hand.changed and apart > were_apart + _PARTED else "wide"


def dealers_turn(cards: int, evidence: Evidence) -> Turn:
    """For the dealer's next face, after this many."""
    is_dealt = cards == 1 and evidence.rules.hole_card and evidence.rules.hole_card_face == "up"
    return (UP if not cards else HOLE if is_dealt else DEALER_PLAYS), DEALER


def unseen_id(box: int, place: int) -> int:
    """For a card that has no spot. Spots count upward from 0."""
    return -1 - box - 100 * place


def missing_one(hand: Hand, model: Model, view: str, until: float) -> Hand:
    """The hand with one more card, which the camera never read."""
    card = Laid(unseen_id(hand.box, len(hand.cards) + len(hand.steps) + 2))
    step = Step("deal", card.id, -NEVER, until)
    return hand.after(model, (("missed", view),), (*hand.cards, card), step)


def _in_game(face: Face, evidence: Evidence) -> Face:
    """A rank that the game's decks do not hold is as rare as an error."""
    removed, slip = evidence.rules.removed_ranks, evidence.model.parameters.slip
    if not removed:
        return face
    ranks = [
        chance * (slip if rank in removed else 1) for rank, chance in zip(RANKS, face.ranks, strict=True)
    ]
    return Face.of(ranks, face.suits)


def _with(hands: Hands, place: int, *new: Hand) -> Hands:
    return (*hands[:place], *new, *hands[place + 1 :])
