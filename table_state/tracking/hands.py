"""A hand in one account of a round. Accounts share hands, so none is ever changed."""

from typing import NamedTuple

from table_state.cards import UNKNOWN, Card
from table_state.moves import Action
from table_state.tracking.faces import Face
from table_state.tracking.parameters import Model, Terms
from table_state.tracking.spots import NEVER, Spot

_REACH_IN = 2.0  # seconds for which the dealer's own arm may hide a hand as it is played or swept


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


class Step(NamedTuple):
    """A move whose time is known only to lie between `since` and `seen`."""

    action: Action
    card: int | None  # its `Laid.id`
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
    def spots(self) -> list[Spot]:
        """Where its faces last lay."""
        return [card.spot for card in self.cards if card.face and card.spot]

    @property
    def gone(self) -> float:
        """When the last of its faces left the felt."""
        return max([spot.gone for spot in self.spots], default=NEVER)

    @property
    def last_dealt(self) -> float:
        return max([step.seen for step in self.steps], default=-NEVER)

    def view(self, until: float, reach_in: float = _REACH_IN) -> str:
        """How well it was seen between its last card and the end of its chance of another."""
        spots, dealt = self.spots, self.last_dealt
        clear = min([NEVER if spot.clear else spot.last_clear for spot in spots], default=-NEVER)
        if clear > dealt and clear >= min(until, self.gone) - reach_in:
            return "clear"
        return "glimpsed" if clear > dealt or any(spot.last_seen > until for spot in spots) else "hidden"
