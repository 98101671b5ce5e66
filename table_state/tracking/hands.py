"""A hand in one account of a round. Accounts share hands, so none is ever changed."""

from typing import NamedTuple

from table_state.cards import UNKNOWN, Card
from table_state.moves import DEALER, Action
from table_state.tracking.faces import Face
from table_state.tracking.parameters import OVERLAPPING, Model, Terms
from table_state.tracking.spots import NEVER, Spot

Turn = tuple[int, int]  # when a card is due in a proper round: the stage, and the box
FIRST, UP, SECOND, HOLE, PLAY, DEALER_PLAYS = range(6)

_REACH_IN = 1.0  # seconds for which the arm that sweeps a hand may hide it: too few for another card


class Laid(NamedTuple):
    """One card from the shoe."""

    id: int
    spot: Spot | None = None  # where it last lay; None for a card that was never seen
    place: complex = 0j
    face: Face | None = None  # once it has been seen face up
    shown: Spot | None = None  # where that was
    shift: complex = 0j  # by which it was last moved
    terms: Terms = ()  # of its being a card, and of its value

    @property
    def card(self) -> Card:
        return self.face.card if self.face else UNKNOWN

    @property
    def lying(self) -> Spot | None:
        """Where its face is. It may have come back to its first place since the account was made."""
        spot, shown = self.spot, self.shown
        if (
            spot is not shown
            and spot
            and shown
            and spot.gone < shown.gone
            and spot.last_seen < shown.last_seen
        ):
            return shown
        return self.face and spot


class Step(NamedTuple):
    """A move whose time is known only to lie between `since` and `seen`."""

    action: Action
    card: int | None  # its `Laid.id`; a split has one only if it leaves the second card in the first hand
    since: float
    seen: float
    is_face_down: bool = False


class Hand(NamedTuple):
    box: int
    cards: tuple[Laid, ...] = ()
    steps: tuple[Step, ...] = ()
    terms: Terms = ()
    cost: float = 0.0
    slips: int = 0  # the dealer's errors that `cost` includes
    split: bool = False
    doubled: bool = False
    changed: bool = False  # by a switch or a discard
    discards: tuple[Laid, ...] = ()
    before: "Hand | None" = None  # as it was before its last card, if nothing else has happened since

    def after(
        self, model: Model, terms: Terms, cards: tuple[Laid, ...], *steps: Step, slip: bool = False
    ) -> "Hand":
        """The hand with these cards, once these steps have been taken."""
        terms = (*terms, model.slip) if slip else terms
        action = steps[-1].action if steps else None
        return Hand(
            self.box,
            cards,
            self.steps + steps,
            self.terms + terms,
            self.cost + model.cost(terms),
            self.slips + slip,
            self.split or action == "split",
            self.doubled or action == "double",
            self.changed or action in ("switch", "discard"),
            self.discards,
            self if action in ("deal", "double") else None,
        )

    def missing_one(self, model: Model, view: str, until: float) -> "Hand":
        """The hand with one more card, which the camera never read."""
        card = Laid(unseen_id(self.box, len(self.cards) + len(self.steps) + 2))
        step = Step("deal", card.id, self.steps[0].since if self.steps else -NEVER, until)
        return self.after(model, (("missed", view),), (*self.cards, card), step)

    def with_card(self, place: int, card: Laid) -> tuple[Laid, ...]:
        return (*self.cards[:place], card, *self.cards[place + 1 :])

    @property
    def total(self) -> tuple[int, bool]:
        """Of the cards that have been seen, and whether it is soft."""
        values = [card.face.card.value for card in self.cards if card.face]
        hard = sum(values)
        return (hard + 10, True) if hard < 12 and 1 in values else (hard, False)

    @property
    def hidden(self) -> int:
        """How many of its cards have not been seen face up."""
        return sum([card.face is None for card in self.cards])

    @property
    def was_held(self) -> bool:
        """Whether its first two cards were the player's own, dealt face down."""
        return bool(self.steps) and self.steps[0].action == "down"

    @property
    def natural(self) -> bool:
        return len(self.cards) == 2 and not (self.split or self.changed) and self.total[0] == 21

    @property
    def kind(self) -> str:
        """The kind of total, as `Parameters.chances` names it; or `finished`, if it may take no card."""
        total, soft = self.total
        if self.doubled or total > 21 or (total == 21 and not soft):
            return "finished"
        if self.hidden:
            return "on blind"
        if soft:
            return "on soft" if total < 19 else "on pat"
        return (
            "on low"
            if total < 9
            else "on nine to eleven"
            if total < 12
            else "on stiff"
            if total < 17
            else "on pat"
        )

    @property
    def is_bust(self) -> bool:
        return self.total[0] > 21

    @property
    def spots(self) -> list[Spot]:
        """Where its faces last lay."""
        return [spot for card in self.cards if (spot := card.lying)]

    @property
    def gone(self) -> float:
        """When the last of its faces left the felt."""
        gone = -NEVER
        for card in self.cards:  # spelt out for speed
            if (spot := card.lying) and spot.gone > gone:
                gone = spot.gone
        return gone if gone > -NEVER else NEVER

    @property
    def last_dealt(self) -> float:
        return max([step.seen for step in self.steps], default=-NEVER)

    @property
    def clear_until(self) -> float:
        """Up to when nothing hid where its next card could be. A row with a draw grows at that end."""
        spots = self.spots
        if self.box == DEALER and len(spots) > 2:
            start, up = max(spots, key=lambda spot: abs(spot.place - spots[-1].place)), self.cards[0].shown
            is_at_end = spots[-1] is max(spots, key=lambda spot: abs(spot.place - start.place))
            has_grown_away = up and abs(up.place - start.place) < OVERLAPPING / 2
            if is_at_end and has_grown_away and abs(start.place - spots[-1].place) > 2 * OVERLAPPING:
                spots.remove(start)
        return min([NEVER if spot.clear else spot.last_clear for spot in spots], default=-NEVER)

    def view(self, until: float) -> str:
        """How well it was seen between its last card and the end of its chance of another."""
        spots, dealt, clear = self.spots, self.last_dealt, self.clear_until
        taken = min([spot.gone for spot in spots], default=NEVER)
        # A card that busts a hand may be swept up with it at once, but the dealer's own is left to be seen.
        needed = min(until, taken - _REACH_IN / 2) if self.box else min(until, taken) - _REACH_IN
        if clear > dealt and clear >= needed:
            return "clear"
        return "glimpsed" if clear > dealt or any(spot.last_seen > until for spot in spots) else "hidden"


Hands = tuple[Hand, ...]  # a box's


class Option(NamedTuple):
    """What a box would hold if a spot were explained in one way."""

    hands: Hands
    turn: Turn | None = None  # for a card that was dealt, and is due at some time
    is_same: bool = False  # the same cards are in the same hands


def with_hands(hands: Hands, place: int, *new: Hand) -> Hands:
    return (*hands[:place], *new, *hands[place + 1 :])


def unseen_id(box: int, place: int) -> int:
    """For a card that has no spot. Spots count upward from 0."""
    return -1 - box - 100 * place
