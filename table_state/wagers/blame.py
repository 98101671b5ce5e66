"""Whether a deed that the cards do not call for is proved.

It must be all that the dealer did at that circle, with no player's arm there and nothing unexplained near.
"""

from table_state.observations import Point, Stacks
from table_state.table import Settled
from table_state.wagers.circles import IN_CIRCLE, TOUCHING, Change, distance, near, places
from table_state.wagers.story import CLEARLY_NEARER, UNDER_A_CARD, Handling, Story

# Millimetres.
_ANY_WAGER = 80.0  # from the middle of its circle, where the layout is a little off
_SQUARELY = 18.0  # from that middle, for a wager to which no stack outside the circle is a rival
_BETWEEN_BOXES = 150.0  # from a wager, to a payout that is nearer the next circle


def proved_deed(story: Story) -> tuple[Settled, float] | None:
    """What was done, and when."""
    if proved := _Case(story).proved():
        return proved
    rest = _once_handled(story)
    return _Case(rest).proved() if rest and rest.steps else None


def _once_handled(story: Story) -> Story | None:
    """What followed when the dealer had straightened the wager, or broken it down and stacked it again."""
    wager = story.wager
    whole = next((step for step in story.steps if step.what is None), None)
    if not (whole and _was_only_handled(story, whole)):
        return None
    is_cut = whole is not story.steps[0]
    if is_cut and story.hand.due == "paid":
        return None  # its payout may have been stacked on it, to be coloured up
    if not is_cut and story.hand.due == "taken" and wager.side_bets:
        return None  # it may have been taken, and a side bet's payout begun in its place
    looks = [look for look in wager.looks if look.time >= whole.look.time]
    return Story(wager._replace(stacks=whole.stacks, looks=looks), story.clear_until)


def _was_only_handled(story: Story, whole: Handling) -> bool:
    """Whether it stayed in its place, and the dealer moved nothing else but pieces of it."""
    stacks, steps = story.wager.stacks, story.steps[: story.steps.index(whole) + 1]
    if not all(near(place, step.stacks) for step in steps for place in stacks):
        return False
    if not all(step.change.disturbs(stacks) and not step.change.had_both_arms for step in steps):
        return False
    own = [*stacks, *(stack.center for stack in steps[0].change.came)]
    visits = [it for it in story.changes if it.may_be_dealers and it.look.time <= whole.look.time]
    moved = (place for visit in visits for place in (*visit.went, *visit.added))
    return len(whole.stacks) == len(stacks) and all(near(place, own) for place in moved)


class _Case:
    def __init__(self, story: Story) -> None:
        self._story, self._wager, self._hand = story, story.wager, story.hand
        self._changes, self._steps = story.changes, story.steps

    def proved(self) -> tuple[Settled, float] | None:
        hand, kinds = self._hand, {step.what for step in self._steps} - {None}
        if len(kinds) > 1 or self._may_have_been_settled() or self._may_be_put_right():
            return None
        if not self._steps:
            return ("left", hand.closed) if self._lay_untouched() else None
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
        return (last.what, first.look.time) if is_proved else None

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
        for number, change in enumerate(self._story.after):
            if self._is_kept_by_player(change, self._story.after[number:]):
                break
            moved = [*change.went, *change.altered, *(stack.center for stack in change.came)]
            is_near = any(near(place, self._wager.stacks, 1.5 * TOUCHING) for place in moved)
            is_collected = self._steps and change.look.since > self._hand.closed and not change.came
            if is_near and change.may_be_dealers and not (is_collected and "player" in change.look.arms):
                return True
        return False

    def _is_kept_by_player(self, change: Change, onward: list[Change]) -> bool:
        has_gone = not change.may_be_dealers and all(near(place, change.went) for place in self._wager.stacks)
        return has_gone and not any(it.came for it in onward if it.look.since < self._hand.cleared)

    def _has_payout(self, stacks: list[Point]) -> bool:
        """The wager lies where it did, and a new stack touches it.

        At a push it must be plainly not for a side bet. A loser that outstays its cards is wrong either way.
        """
        wager, others = self._wager.stacks, [] if self._hand.has_outstayed else self._wager.others
        return all(near(place, stacks) for place in wager) and any(
            distance(place, wager) < min(TOUCHING, distance(place, others) - CLEARLY_NEARER)
            for place in stacks
            if not near(place, wager)
        )

    def _may_be_old_chips(self, visits: list[Change]) -> bool:
        """Whether a new stack may be part of the wager, chips from nearby, or change for some handed in."""
        earlier, wager = self._wager.earlier, self._wager.stacks
        if any(visit.disturbs(wager) for visit in visits):
            return True
        if self._hand.has_outstayed:
            return any(self._took_another(visit) or (visit.came and visit.went) for visit in visits)
        offered = [stack.center for change in earlier for stack in change.came]
        handed_in = (place for change in earlier if change.may_be_dealers for place in change.went)
        return any(near(place, offered) for place in handed_in) or any(it.went or it.cleared for it in visits)

    def _took_another(self, change: Change) -> bool:
        """Whether the dealer took a stack so near the circle that it may have been the true wager."""
        center = self._wager.center
        reach = IN_CIRCLE if near(center, self._wager.stacks, _SQUARELY) else _ANY_WAGER
        close = (self._hand.is_split or near(at, [center], reach) for at in change.went)
        return change.may_be_dealers and any(close)

    def _was_carried_off(self, last: Stacks, visits: list[Change]) -> bool:
        """With all else that might be the wager, and not just moved, or handed back as other chips."""
        gone = [place for visit in visits for place in visit.went]
        return (
            all(near(place, gone) for place in self._wager.rivals)
            and not any(near(place, self._wager.stacks, TOUCHING / 2) for place in places(last))
            and not any(self._story.added(visit) or visit.had_both_arms for visit in visits)
        )

    def _lay_untouched(self) -> bool:
        seen = [change for change in self._changes if change.look.since < self._story.known_until]
        if self._story.known_until <= self._hand.closed or self._is_unclear([]):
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
        if self._took_another(change) or (change.may_be_dealers and self._story.added(change)):
            return True
        if change.may_be_dealers and any(map(self._may_be_a_payout, change.look.faint)):
            return True
        is_collected = "player" in change.look.arms and change.look.since < self._hand.closed
        return is_collected or change.had_both_arms or self._is_unclear([change.look])

    def _may_be_a_payout(self, faint: Point) -> bool:
        """It may be on top of the wager, or of a colour that is lost against the felt."""
        if near(faint, self._wager.stacks):
            return True
        return not (near(faint, self._wager.others) or near(faint, self._hand.cards, UNDER_A_CARD))

    def _is_unclear(self, looks: list[Stacks]) -> bool:
        """Whether something near the wager was no known stack, or was one that had been overlooked."""
        unsure = [place for look in (self._wager.looks[0], *looks) for place in look.unsure]
        unsure += [stack.center for change in self._changes for stack in change.came if not stack.changed]
        return any(near(place, self._wager.stacks, TOUCHING) for place in unsure)
