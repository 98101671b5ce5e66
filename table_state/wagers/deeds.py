"""What the dealer did with a wager.

A deed that the cards call for needs only to be seen. Any other accuses somebody, so it needs proof.
"""

from collections.abc import Sequence
from typing import NamedTuple

from table_state.table import Settled
from table_state.wagers.blame import proved_deed
from table_state.wagers.circles import changes
from table_state.wagers.hands import Staked
from table_state.wagers.places import Wager
from table_state.wagers.story import Handling, Story


class Deed(NamedTuple):
    hand: Staked
    what: Settled
    time: float  # when it was seen
    is_after_sweep: bool = False  # the dealer reached for it only once the cards had gone

    @property
    def is_due(self) -> bool:
        return self.what == self.hand.due


def deeds_of(wagers: Sequence[Wager], hands: int, clear_until: float) -> list[Deed]:
    """Of one box, which has this many hands."""
    deeds = [deed for wager in wagers if (deed := _deed(Story(wager, clear_until)))]
    if hands == 1:
        return deeds
    is_whole = len(deeds) == hands
    return [deed for deed in deeds if deed.is_due or (is_whole and not _is_anothers(deed, deeds))]


def without_unfinished(deeds: list[Deed], wagers: list[Wager]) -> list[Deed]:
    """A dealer who goes on settling after gathering the cards has not yet left anything."""
    if not (any(deed.is_after_sweep for deed in deeds) or any(map(_may_be_paid_after_sweep, wagers))):
        return deeds
    return [deed for deed in deeds if deed.is_due or deed.what != "left"]


def _may_be_paid_after_sweep(wager: Wager) -> bool:
    late = [look for look in wager.looks if look.since > wager.hand.cleared]
    visits = changes(wager.looks[-len(late) - 1 :]) if wager.hand.due == "paid" else []
    return any(visit.may_be_dealers and visit.set_beside(wager.stacks) for visit in visits)


def _is_anothers(deed: Deed, deeds: list[Deed]) -> bool:
    """Whether a split box may be right as a whole, with stacks that were paid together or set off."""
    others = [other for other in deeds if other is not deed]
    winners = [other.hand for other in others if other.hand.due == other.what == "paid"]
    is_loser_left = (deed.hand.due, deed.what) == ("taken", "left")
    # A loser's stack may stay as part of the payout to a double.
    if any(winner.doubles or not is_loser_left for winner in winners):
        return True
    return any(not other.is_due and other.hand.due != deed.hand.due for other in others)


def _deed(story: Story) -> Deed | None:
    if due := _push(story) if story.hand.due == "left" else _due(story):
        return due
    proved = proved_deed(story)
    return Deed(story.hand, *proved) if proved else None


def _due(story: Story) -> Deed | None:
    hand = story.hand
    done = [step for step in story.steps if step.what and step.what == hand.due]
    if not (done and hand.due):
        return None
    # What the dealer does once the hand's cards have gone is other business.
    last = [step for step in story.steps if step is done[0] or step.look.since < hand.closed][-1]
    if last.what == hand.due or hand.is_halved or _was_coloured_up(story, last):
        return Deed(hand, hand.due, done[0].look.time, done[0].look.since > hand.cleared)
    return None


def _was_coloured_up(story: Story, last: Handling) -> bool:
    """Whether a paid wager gave way to other chips, as opposed to its payout being taken back."""
    was_moved = any(change.disturbs(story.wager.stacks) for change in story.changes)
    return story.hand.due == "paid" and bool(last.stacks) and was_moved


def _push(story: Story) -> Deed | None:
    hand = story.hand
    if story.steps and len(story.steps[-1].stacks) != len(story.wager.stacks):
        return None
    if story.known_until > hand.closed:
        return Deed(hand, "left", hand.closed)
    is_players = story.after and story.after[0].look.arms == ("player",)
    return Deed(hand, "left", story.after[0].look.time) if is_players else None
