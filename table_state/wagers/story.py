"""A wager's stacks, followed from its result until somebody other than the dealer moves them."""

from typing import NamedTuple

from table_state.observations import Point, Stacks
from table_state.table import Settled
from table_state.wagers.circles import TOUCHING, Change, changes, distance, near, places
from table_state.wagers.places import Wager

# Millimetres.
CLEARLY_NEARER = 8.0
UNDER_A_CARD = 50.0  # from its middle
_PUT_BACK = 70.0  # from where the wager lay

_GATHERING = 1.0  # seconds before a hand has gone, in which the dealer's arm comes for its cards


class Handling(NamedTuple):
    """How the dealer's hand left a wager. `what` is None if it has as many stacks as before."""

    what: Settled | None
    change: Change
    stacks: list[Point]

    @property
    def look(self) -> Stacks:
        return self.change.look


class Story:
    def __init__(self, wager: Wager, clear_until: float) -> None:
        self.wager, self.hand, self.clear_until = wager, wager.hand, clear_until
        self.changes = changes(wager.looks)
        self.steps: list[Handling] = []
        self.after: list[Change] = []  # from the first that was not the dealer's
        self._follow()
        self.known_until = self.after[0].look.since if self.after else clear_until

    def _follow(self) -> None:
        stacks = self.wager.stacks
        for number, change in enumerate(self.changes):
            put = [it.center for it in change.came if it.changed and it.center in self.added(change)]
            came = [place for place in put if self._is_for_it(place, stacks)]
            is_dealers = change.look.arms == ("dealer",)
            if not (change.disturbs(stacks) or (came and (is_dealers or change.set_beside(stacks)))):
                continue  # nothing, or the player's own chips
            stacks = [place for place in places(change.look) if near(place, stacks)] + came
            is_more = len(stacks) > len(self.wager.stacks)
            step = Handling("paid" if is_more else None if stacks else "taken", change, stacks)
            if not (is_dealers or (change.had_both_arms and self._is_just_as_due(step))):
                self.after = self.changes[number:]
                return
            self.steps.append(step)

    def _is_just_as_due(self, step: Handling) -> bool:
        """Then it is the dealer's doing, though a player's arm was there too."""
        is_in_time = step.look.time < self.hand.closed - _GATHERING
        return is_in_time and not self.steps and step.what is not None and step.what == self.hand.due

    def added(self, change: Change) -> list[Point]:
        """Chips that come to light apart from the wager, as the cards are gathered, lay under the cards."""
        if change.look.time < self.hand.closed - _GATHERING or change.look.since > self.hand.closed:
            return change.added
        wager, cards = self.wager.stacks, self.hand.cards
        return [at for at in change.added if near(at, wager, TOUCHING) or not near(at, cards, UNDER_A_CARD)]

    def _is_for_it(self, place: Point, stacks: list[Point]) -> bool:
        own, apart = distance(place, [*stacks, *self.wager.stacks]), distance(place, self.wager.others)
        if self.hand.due == "paid" and own <= TOUCHING and not self.hand.is_split:
            return True  # whatever else it touches
        if self.hand.due == "taken" and not stacks and own > _PUT_BACK:
            return False
        # A loser that outstays its cards is wrong either way.
        return apart > TOUCHING or own < apart + CLEARLY_NEARER * self.hand.has_outstayed
