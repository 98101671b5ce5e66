"""How closely each box's play follows the count. It is a lead for a person to look at, never a finding.

Each choice leans one way or neither: toward what a counter does when the count is high, or when it is low.
The leanings, weighted by the count at the time, add up to about nothing for a player who ignores the cards.
How far that sum strays by chance follows from how the true count wanders through a shuffled shoe. So a habit,
or a long break that happens to cover a bad shoe, is not taken for many separate signs.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist, fmean
from typing import NamedTuple

from table_state.rules import Rules
from table_state.shoe_history.count import Count, has_count
from table_state.shoe_history.shoes import Played, Shoe
from table_state.strategy import Decision, covers, decisions
from table_state.table import Table
from table_state.totals import count

AWAY = 1800.0  # seconds for which a box may stand empty within one stay
LEAD = 0.01  # the chance below which a stay is worth a look
FEWEST = 5  # departures, comings and goings that a lead must rest on

_STIFF = {"hit": 0, "stand": 1, "surrender": 2}  # with a hard 12 or more, in the order of a rising count


class Choice(NamedTuple):
    shoe: int
    round: int
    what: str
    kind: str  # choices of one kind are compared with one another
    lean: int  # 1 suits a high count, -1 a low one, and 0 is basic strategy
    true_count: float
    surprise: float  # the true count, less what the hand's own cards explain
    variance: float


class Evidence(NamedTuple):
    """Of one sort of choice."""

    high: list[Choice]  # those that suit a high count
    low: list[Choice]
    chance: float | None  # that a player who ignores the count would follow it as closely

    @property
    def choices(self) -> int:
        return len(self.high) + len(self.low)


@dataclass
class Stay:
    """A run of play at one box, which may have been more than one person's."""

    box: int
    rounds: list[Played] = field(default_factory=list)
    plays: list[Choice] = field(default_factory=list)
    moves: list[Choice] = field(default_factory=list)
    guided: bool = False  # whether the game has a basic strategy to depart from

    @property
    def departures(self) -> Evidence:
        kinds = defaultdict(list)
        for choice in self.plays:
            kinds[choice.kind].append(choice.lean)
        usual = {kind: fmean(leans) for kind, leans in kinds.items()}
        return _evidence(self.plays, [choice.lean - usual[choice.kind] for choice in self.plays])

    @property
    def coming_and_going(self) -> Evidence:
        return _evidence(self.moves, [choice.lean for choice in self.moves])

    @property
    def chance(self) -> float | None:
        """Of the stronger evidence, allowing for there having been two tries."""
        both = (self.departures, self.coming_and_going)
        chances = [each.chance for each in both if each.chance is not None]
        return min(1, min(chances) * len(chances)) if chances else None

    @property
    def rank(self) -> tuple[bool, float, int]:
        chance = self.chance
        return not self.is_lead, math.inf if chance is None else chance, self.box

    @property
    def is_lead(self) -> bool:
        choices = self.departures.choices + self.coming_and_going.choices
        return choices >= FEWEST and (chance := self.chance) is not None and chance < LEAD


def stays(shoes: Iterable[Shoe], period: tuple[float, float] = (-math.inf, math.inf)) -> list[Stay]:
    """Every stay in these shoes, as far as it lies within the period, the least likely by chance first."""
    found: list[Stay] = []
    latest: dict[int, Stay] = {}
    before: set[int] | None = None
    for place, played, now, rules in _counted(shoes):
        if not period[0] <= played.ended < period[1]:
            continue
        for box in sorted(played.boxes):
            if box not in latest or played.began - latest[box].rounds[-1].ended > AWAY:
                latest[box] = Stay(box)
                found.append(latest[box])
            latest[box].rounds.append(played)
            latest[box].guided |= covers(rules)
        for box in () if before is None or not now.seen else played.boxes ^ before:
            true, lean = now.true(rules), 1 if box in played.boxes else -1
            what = "came in" if lean > 0 else "sat out or left"
            latest[box].moves.append(
                Choice(place, played.number, what, "", lean, true, true, now.variance(rules))
            )
        for box, choice in _plays(place, played, now, rules):
            latest[box].plays.append(choice)
        before = played.boxes
    return sorted(found, key=lambda stay: stay.rank)


def _counted(shoes: Iterable[Shoe]) -> Iterator[tuple[int, Played, Count, Rules]]:
    """Each round with its shoe's place, and the count before it."""
    for place, shoe in enumerate(shoes):
        now = Count()
        for played in shoe.rounds:
            if shoe.rules and has_count(shoe.rules) and played.boxes:
                yield place, played, now, shoe.rules
            now = now.after(played)


def _plays(place: int, played: Played, before: Count, rules: Rules) -> Iterator[tuple[int, Choice]]:
    up = Table(played.moves).dealer.cards[:1]
    for decision in decisions(played.moves, rules):
        if decision.guide == "basic strategy":
            now = before.after(played, _place_of(decision, played))
            own = Count().plus([*decision.cards, *up])
            total, soft = count(decision.cards)
            kind = f"{decision.advised} {soft} {total if 12 <= total <= 16 else total > 16}"
            true = now.true(rules)
            facts = _lean(decision), true, true - own.true(rules), now.variance(rules)
            what = f"{decision.played} on {'soft ' * soft}{total} against {up[0].rank.replace('T', '10')}"
            yield decision.box, Choice(place, played.number, what, kind, *facts)


def _place_of(decision: Decision, played: Played) -> int:
    """How many moves came before it. A stand is no move, and follows the last of the boxes up to its own."""
    if decision.move is not None:
        return decision.move
    own = (
        n for n, move in enumerate(played.moves, 1) if 0 < move.box <= decision.box and move.action != "show"
    )
    return max(*own, 2 * len(played.boxes) + 1)


def _lean(decision: Decision) -> int:
    played, advised = decision.played, decision.advised
    total, soft = count(decision.cards)
    if played == advised:
        return 0
    if advised == "decline" or (played == "split" and total == 20):
        return 1
    if "split" in (played, advised):
        return 0
    if "double" in (played, advised):
        return 1 if played == "double" else -1
    return 0 if soft or total < 12 else 1 if _STIFF[played] > _STIFF[advised] else -1


def _evidence(choices: Sequence[Choice], weights: Sequence[float]) -> Evidence:
    # Late in a shoe the true count swings widely, so each is measured against its usual swing.
    scaled = [
        (each, weight / math.sqrt(each.variance or 1)) for each, weight in zip(choices, weights, strict=True)
    ]
    spread = math.sqrt(_variance(scaled))
    score = sum(weight * each.surprise for each, weight in scaled)
    chance = NormalDist().cdf(-score / spread) if spread > 1e-9 else None
    return Evidence([c for c in choices if c.lean > 0], [c for c in choices if c.lean < 0], chance)


def _variance(weighted: Sequence[tuple[Choice, float]]) -> float:
    """Of the weighted sum. Each step of the true count is independent, and stays in it to the shoe's end."""
    shoes = defaultdict(list)
    for choice, weight in weighted:
        shoes[choice.shoe].append((choice.variance, weight))
    total = 0.0
    for steps in shoes.values():
        reached, ahead = 0.0, sum(weight for _, weight in steps)
        for variance, weight in sorted(steps):
            total += (variance - reached) * ahead**2
            reached, ahead = variance, ahead - weight
    return total
