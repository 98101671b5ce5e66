"""What the dealer did with a wager.

A deed that the cards call for needs only to be seen. Any other accuses somebody, so it needs proof:
it must be all that the dealer did at that circle, with no player's arm there and nothing unexplained near.
"""

from collections.abc import Sequence
from typing import NamedTuple

from table_state.observations import Point, Stacks
from table_state.table import Settled
from table_state.tracking.spots import NEVER
from table_state.wagers.circles import TOUCHING, Change, changes, distance, near, places
from table_state.wagers.hands import Staked
from table_state.wagers.places import Wager

# Millimetres.
_CLEARLY_NEARER = 8.0
_UNDER_A_CARD = 50.0  # from its middle
_PUT_BACK = 70.0  # from where the wager lay
_ANY_WAGER = 80.0  # from the middle of its circle, where the layout is a little off
_BETWEEN_BOXES = 150.0  # from a wager, to a payout that is nearer the next circle

_GATHERING = 1.0  # seconds before a hand has gone, in which the dealer's arm comes for its cards


class Deed(NamedTuple):
    hand: Staked
    what: Settled
    time: float  # when it was seen
    is_after_sweep: bool = False  # the dealer reached for it only once the cards had gone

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


def without_unfinished(deeds: list[Deed]) -> list[Deed]:
    """A dealer who goes on settling after gathering the cards has not yet left anything."""
    if not any(deed.is_after_sweep for deed in deeds):
        return deeds
    return [deed for deed in deeds if deed.is_due or deed.what != "left"]


def _is_anothers(deed: Deed, deeds: list[Deed]) -> bool:
    """Whether a split box may be right as a whole, with stacks that were paid together or set off."""
    others = [other for other in deeds if other is not deed]
    winners = [other.hand for other in others if other.hand.due == other.what == "paid"]
    is_loser_left = (deed.hand.due, deed.what) == ("taken", "left")
    # A loser's stack may stay as part of the payout to a double.
    if any(winner.doubles or not is_loser_left for winner in winners):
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
            put = [it.center for it in change.came if it.changed and it.center in self._added(change)]
            came = [place for place in put if self._is_for_it(place, stacks)]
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

    def _added(self, change: Change) -> list[Point]:
        """Chips that come to light apart from the wager, as the cards are gathered, lay under the cards."""
        if change.look.time < self._hand.closed - _GATHERING or change.look.since > self._hand.closed:
            return change.added
        wager, cards = self._wager.stacks, self._hand.cards
        return [at for at in change.added if near(at, wager, TOUCHING) or not near(at, cards, _UNDER_A_CARD)]

    def _took_another(self, change: Change) -> bool:
        """Whether the dealer took a stack so near the circle that it may have been the true wager."""
        close = (self._hand.is_split or near(at, [self._wager.center], _ANY_WAGER) for at in change.went)
        return change.may_be_dealers and any(close)

    def _is_for_it(self, place: Point, stacks: list[Point]) -> bool:
        own, apart = distance(place, [*stacks, *self._wager.stacks]), distance(place, self._wager.others)
        if self._hand.due == "paid" and own <= TOUCHING and not self._hand.is_split:
            return True  # whatever else it touches
        if self._hand.due == "taken" and not stacks and own > _PUT_BACK:
            return False
        return apart > TOUCHING or own < apart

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
            return Deed(hand, hand.due, done[0].look.time, done[0].look.since > hand.cleared)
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
        until = max(hand.closed, first.look.time)
        visits = [change for change in self._changes if change.may_be_dealers and change.look.since < until]
        if last.what == "paid":
            is_proved = self._has_payout(last.stacks) and not self._may_be_old_chips(visits)
        else:
            is_proved = self._was_carried_off(last.look, visits)
        return Deed(hand, last.what, first.look.time) if is_proved else None

    def _may_have_been_settled(self) -> bool:
        """Already, that is: a last card can be read late, and a surrender can go unseen."""
        stacks = self._wager.stacks
        return self._hand.is_halved or any(
            any(near(place, stacks, TOUCHING / 2) for place in change.went)
            or any(not near(place, stacks) for place in change.set_beside(stacks))
            or ((self._hand.may_be_halved or change.had_both_arms) and change.disturbs(stacks))
            for change in self._wager.earlier
            if change.may_be_dealers
        )

    def _may_be_put_right(self) -> bool:
        """Whether the dealer had a hand in a later change that could not be followed."""
        for change in self._after:
            moved = [*change.went, *change.altered, *(stack.center for stack in change.came)]
            is_near = any(near(place, self._wager.stacks, 1.5 * TOUCHING) for place in moved)
            is_collected = self._steps and change.look.since > self._hand.closed and not change.came
            if is_near and change.may_be_dealers and not (is_collected and "player" in change.look.arms):
                return True
        return False

    def _has_payout(self, stacks: list[Point]) -> bool:
        """The wager lies where it did, and a new stack touches it.

        At a push it must be plainly not for a side bet. A loser that outstays its cards is wrong either way.
        """
        wager, others = self._wager.stacks, [] if self._has_outstayed() else self._wager.others
        return all(near(place, stacks) for place in wager) and any(
            distance(place, wager) < min(TOUCHING, distance(place, others) - _CLEARLY_NEARER)
            for place in stacks
            if not near(place, wager)
        )

    def _has_outstayed(self) -> bool:
        return self._hand.due == "taken" and self._hand.closed < NEVER

    def _may_be_old_chips(self, visits: list[Change]) -> bool:
        """Whether a new stack may be part of the wager, chips from nearby, or change for some handed in."""
        earlier, wager = self._wager.earlier, self._wager.stacks
        if any(visit.disturbs(wager) for visit in visits):
            return True
        if self._has_outstayed():
            return any(self._took_another(visit) or (visit.came and visit.went) for visit in visits)
        offered = [stack.center for change in earlier for stack in change.came]
        handed_in = (place for change in earlier if change.may_be_dealers for place in change.went)
        return any(near(place, offered) for place in handed_in) or any(visit.went for visit in visits)

    def _was_carried_off(self, last: Stacks, visits: list[Change]) -> bool:
        """With all else that might be the wager, and not just moved, or handed back as other chips."""
        gone = [place for visit in visits for place in visit.went]
        return (
            all(near(place, gone) for place in self._wager.rivals)
            and not any(near(place, self._wager.stacks, TOUCHING / 2) for place in places(last))
            and not any(self._added(visit) or visit.had_both_arms for visit in visits)
        )

    def _lay_untouched(self) -> bool:
        seen = [change for change in self._changes if change.look.since < self._known_until]
        if self._known_until <= self._hand.closed or self._is_unclear([]):
            return False
        if any(near(place, self._wager.stacks, _BETWEEN_BOXES) for place in self._wager.next_door):
            return False
        may_be_settled = self._may_have_been_taken if self._hand.due == "taken" else self._may_have_been_paid
        return not any(map(may_be_settled, seen))

    def _may_have_been_taken(self, change: Change) -> bool:
        """Another stack may have been the true wager, and the next bet is often just like the last."""
        is_beside = any(near(stack.center, self._wager.stacks, TOUCHING) for stack in change.came)
        if self._took_another(change) or (change.may_be_dealers and is_beside):
            return True
        is_another = any(near(place, self._wager.stacks, TOUCHING / 2) for place in change.look.unsure)
        return is_another or (change.had_both_arms and change.look.since < self._hand.cleared)

    def _may_have_been_paid(self, change: Change) -> bool:
        """A payout may lie anywhere, or be picked up before it, or the quick arm that made it, is seen."""
        if self._took_another(change) or (change.may_be_dealers and self._added(change)):
            return True
        if change.may_be_dealers and any(map(self._may_be_a_payout, change.look.faint)):
            return True
        is_collected = "player" in change.look.arms and change.look.since < self._hand.closed
        return is_collected or change.had_both_arms or self._is_unclear([change.look])

    def _may_be_a_payout(self, faint: Point) -> bool:
        """It may be on top of the wager, or of a colour that is lost against the felt."""
        if near(faint, self._wager.stacks):
            return True
        return not (near(faint, self._wager.others) or near(faint, self._hand.cards, _UNDER_A_CARD))

    def _is_unclear(self, looks: list[Stacks]) -> bool:
        """Whether something near the wager was no known stack, or was one that had been overlooked."""
        unsure = [place for look in (self._wager.looks[0], *looks) for place in look.unsure]
        unsure += [stack.center for change in self._changes for stack in change.came if not stack.changed]
        return any(near(place, self._wager.stacks, TOUCHING) for place in unsure)
