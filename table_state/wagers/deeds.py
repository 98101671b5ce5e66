"""What the dealer did with a wager.

A deed that the cards call for needs only to be seen. Any other accuses somebody, so it needs proof:
it must be all that the dealer did, with no player's arm there and nothing unexplained lying near.
"""

from collections.abc import Sequence
from typing import NamedTuple

from table_state.observations import Point, Stacks
from table_state.table import Settled
from table_state.wagers.circles import TOUCHING, Change, changes, distance, near, places
from table_state.wagers.hands import Staked
from table_state.wagers.places import Wager

_CLEARLY_NEARER = 8.0  # millimetres


class Deed(NamedTuple):
    hand: Staked
    what: Settled
    time: float  # when it was seen

    @property
    def is_due(self) -> bool:
        return self.what == self.hand.due


class _Step(NamedTuple):
    """How the dealer's hand left a wager. `what` is None if it was only handled."""

    what: Settled | None
    look: Stacks
    stacks: list[Point]


def deeds_of(wagers: Sequence[Wager], hands: int, clear_until: float) -> list[Deed]:
    """Of one box, which has this many hands."""
    deeds = [deed for wager in wagers if (deed := _Story(wager, clear_until).deed())]
    if hands == 1:
        return deeds
    is_whole = len(deeds) == hands
    return [deed for deed in deeds if deed.is_due or (is_whole and not _is_anothers(deed, deeds))]


def _is_anothers(deed: Deed, deeds: list[Deed]) -> bool:
    """Whether a split box may be right as a whole, with stacks that were paid together or set off."""
    others = [other for other in deeds if other is not deed]
    is_loser_left = (deed.hand.due, deed.what) == ("taken", "left")
    if not is_loser_left and any(other.hand.due == other.what == "paid" for other in others):
        return True
    return any(not other.is_due and other.hand.due != deed.hand.due for other in others)


class _Story:
    """A wager's stacks, followed from its result until somebody other than the dealer moves them."""

    def __init__(self, wager: Wager, clear_until: float) -> None:
        self._wager, self._hand = wager, wager.hand
        self._changes = changes(wager.looks)
        self._steps: list[_Step] = []
        self._after: list[Change] = []  # from the first that was not the dealer's alone
        stacks = wager.stacks
        for number, change in enumerate(self._changes):
            came = [it.center for it in change.came if it.changed and self._is_for_it(it.center, stacks)]
            if not (came or change.disturbs(stacks)):
                continue
            if change.look.arms != ("dealer",):
                if came and not change.disturbs(stacks) and not change.set_beside(stacks):
                    continue  # the player's own chips
                self._after = self._changes[number:]
                break
            stacks = [place for place in places(change.look) if near(place, stacks)] + came
            what: Settled | None = "paid" if len(stacks) > len(wager.stacks) else None if stacks else "taken"
            self._steps.append(_Step(what, change.look, stacks))
        self._known_until = self._after[0].look.since if self._after else clear_until

    def deed(self) -> Deed | None:
        return self._due() or self._proved()

    def _is_for_it(self, place: Point, stacks: list[Point]) -> bool:
        apart = distance(place, self._wager.others)
        return apart > TOUCHING or distance(place, [*stacks, *self._wager.stacks]) < apart

    def _due(self) -> Deed | None:
        hand = self._hand
        if hand.due == "left":
            return self._push()
        done = [step for step in self._steps if step.what and step.what == hand.due]
        if not (done and hand.due):
            return None
        # What the dealer does once the hand's cards have gone is other business.
        last = [step for step in self._steps if step is done[0] or step.look.since < hand.closed][-1]
        if last.what == hand.due or hand.is_halved or self._was_coloured_up(last):
            return Deed(hand, hand.due, done[0].look.time)
        return None

    def _was_coloured_up(self, last: _Step) -> bool:
        """Whether a paid wager gave way to other chips, as opposed to its payout being taken back."""
        was_moved = any(change.disturbs(self._wager.stacks) for change in self._changes)
        return self._hand.due == "paid" and bool(last.stacks) and was_moved

    def _push(self) -> Deed | None:
        if self._steps and len(self._steps[-1].stacks) != len(self._wager.stacks):
            return None
        if self._known_until > self._hand.closed:
            return Deed(self._hand, "left", self._hand.closed)
        is_players = self._after and self._after[0].look.arms == ("player",)
        return Deed(self._hand, "left", self._after[0].look.time) if is_players else None

    def _proved(self) -> Deed | None:
        hand, kinds = self._hand, {step.what for step in self._steps} - {None}
        if len(kinds) > 1 or self._may_have_been_settled() or self._may_be_put_right():
            return None
        if not self._steps:
            return Deed(hand, "left", hand.closed) if self._lay_untouched() else None
        last = self._steps[-1]
        first = next(step for step in self._steps if step.what == last.what)
        # Once the cards have gone, chips may be moved for any reason.
        if not last.what or first.look.time >= hand.cleared or self._is_unclear([first.look]):
            return None
        if last.what == "paid" and not self._has_payout(last.stacks):
            return None
        if last.what == "taken" and any(
            near(at, self._wager.stacks, TOUCHING / 2) for at in places(last.look)
        ):
            return None
        return Deed(hand, last.what, first.look.time)

    def _may_have_been_settled(self) -> bool:
        """Already, that is: a last card can be read late, and a surrender can go unseen."""
        stacks = self._wager.stacks
        return self._hand.is_halved or any(
            any(near(place, stacks, TOUCHING / 2) for place in change.went)
            or any(not near(place, stacks) for place in change.set_beside(stacks))
            or (self._hand.may_be_halved and change.disturbs(stacks))
            for change in self._wager.earlier
            if change.look.arms != ("player",)
        )

    def _may_be_put_right(self) -> bool:
        """Whether the dealer had a hand in a later change that could not be followed."""
        for change in self._after:
            moved = [*change.went, *change.altered, *(stack.center for stack in change.came)]
            is_near = any(near(place, self._wager.stacks, 1.5 * TOUCHING) for place in moved)
            is_collected = self._steps and change.look.since > self._hand.closed and not change.came
            if (
                is_near
                and change.look.arms != ("player",)
                and not (is_collected and "player" in change.look.arms)
            ):
                return True
        return False

    def _has_payout(self, stacks: list[Point]) -> bool:
        """The wager lies where it did, and a new stack touches it and is plainly not for a side bet."""
        wager, others = self._wager.stacks, self._wager.others
        return all(near(place, stacks) for place in wager) and any(
            distance(place, wager) < min(TOUCHING, distance(place, others) - _CLEARLY_NEARER)
            for place in stacks
            if not near(place, wager)
        )

    def _lay_untouched(self) -> bool:
        seen = [change for change in self._changes if change.look.since < self._known_until]
        if self._known_until <= self._hand.closed or self._is_unclear([change.look for change in seen][-1:]):
            return False
        for change in seen:
            arms, moved = change.look.arms, [*change.went, *(stack.center for stack in change.came)]
            if arms != ("player",) and any(near(place, self._wager.stacks, TOUCHING) for place in moved):
                return False
            # Winnings can be paid and picked up with never a clear view between.
            if self._hand.due != "taken" and (len(arms) > 1 or self._is_unclear([change.look])):
                return False
        return True

    def _is_unclear(self, looks: list[Stacks]) -> bool:
        """Whether something near the wager was no known stack, or was one that had been overlooked."""
        unsure = [place for look in (self._wager.looks[0], *looks) for place in look.unsure]
        unsure += [stack.center for change in self._changes for stack in change.came if not stack.changed]
        return any(near(place, self._wager.stacks, TOUCHING) for place in unsure)
