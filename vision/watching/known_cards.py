"""Telling whether a card just read is one already known to lie there."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from table_state.cards import Card
from table_state.felt import turn_between
from table_state.observations import Face, Point
from vision.images import Floats
from vision.reader import CardRead
from vision.watching.felt_grid import FeltGrid, TopView

# Millimetres. An index is placed far more exactly than the middle of a half-covered card.
_SAME_INDEX, _SAME_INDEX_MISREAD = 7.0, 2.5
_SAME_MIDDLE, _SAME_BACK = 9.0, 14.0
_OTHER_MIDDLE = 35.0  # where an index falls on another card's opposite corner
_UNMOVED, _UNTURNED = 4.0, 5.0  # millimetres and degrees: closer than a dealer lays two cards
_LEGIBLE = 0.8  # a face that glare has blanked passes faintly for a white back
_PLAIN_RANK = 0.999  # of one index, which alone may leave a doubt that it is a card at all
_INK, _A_PIP_OR_TWO = 40, 6  # grey levels, and samples
_OVER = 80.0  # between the middles of cards of which one may cover the other's index
_BESIDE = 90.0  # from a card's middle to where the next in a row would show


@dataclass(frozen=True, eq=False)
class Sighting:
    """A read, in millimetres on the felt."""

    read: CardRead
    center: Point
    angle: float
    marks: Floats

    @classmethod
    def of(cls, read: CardRead, view: TopView) -> "Sighting":
        pixels = np.array([read.center, read.center + read.axis, *(mark.place for mark in read.marks)])
        center, ahead, *marks = view.places(pixels)
        dx, dy = ahead - center
        return cls(
            read,
            (float(center[0]), float(center[1])),
            math.degrees(math.atan2(dy, dx)) % 180,
            np.array(marks),
        )

    @cached_property
    def whole(self) -> bool:
        """Whether it leaves no doubt of the face or the place: several corners agree on both."""
        read = self.read
        agreed = all(math.dist(mark.center, read.center) < 0.12 * read.width for mark in read.marks)
        return len(read.marks) > 1 and agreed and not read.doubtful


class Footprint(NamedTuple):
    """A card's samples on the grid."""

    inside: Floats  # surely under the card
    outline: Floats  # those that may be
    around: Floats  # and those where a next card would lie
    row: Floats  # or one that was laid well apart
    sides_in_view: bool  # or else a row could run on out of the picture

    @classmethod
    def of(cls, sighting: Sighting, grid: FeltGrid) -> "Footprint":
        inside, outline, around = (grid.under(sighting.center, sighting.angle, mm) for mm in (-9, 5, 50))
        turn = math.radians(sighting.angle)
        aside = _BESIDE * np.array([-math.sin(turn), math.cos(turn)])
        row = grid.under(sighting.center, sighting.angle, 10, sideways=180)
        in_view = all(grid.sees(sighting.center + step) for step in (aside, -aside))
        return cls(inside, outline, around, row, in_view)


@dataclass(eq=False)
class KnownCard:
    """A card that was seen to lie in one place. Its number is the `spot` of the observations."""

    number: int
    face: Face
    center: Point
    angle: float
    marks: Floats
    since: float | None
    footprint: Footprint
    felt_like: float  # the share of it that passed for felt from the start, as when it is placed amiss
    picture: Floats  # the luma inside it, when it was last looked at
    cards: set[Card] = field(default_factory=set)  # what it has been read as
    whole: Sighting | None = None  # the first such
    sure_ranks: set[str] = field(default_factory=set)  # several, if looks at the same picture disagreed
    looks: int = 0
    presence: float = 0.0  # at its best look
    looked: float = -math.inf  # when last
    reports_left: int = 12  # after which only a look that says something new is reported
    due: float = math.inf  # when to look again though nothing changes
    covered: bool = False
    overlaid: bool = False  # an index that was legible no longer is
    gone: float = math.inf
    company: list["KnownCard"] = field(default_factory=list)  # the cards that lay on the felt when it went

    @property
    def is_legible(self) -> bool:
        return not self.covered and self.presence > _LEGIBLE

    def distance(self, sighting: Sighting) -> float:
        """Below 1 if the sighting is of this card, where it lay."""
        if sighting.read.face != self.face or turn_between(sighting.angle, self.angle) > 30:
            return math.inf
        apart = math.dist(sighting.center, self.center)
        if self.face != "up":
            return apart / _SAME_BACK
        if self.whole and not sighting.read.doubtful and sighting.read.card.rank != self.whole.read.card.rank:
            return math.inf
        if self.whole and sighting.whole:
            same = sighting.read.card == self.whole.read.card
            apart = math.dist(sighting.center, self.whole.center)
            if not same or apart > 2 * _SAME_MIDDLE:
                return math.inf
        index = float(np.linalg.norm(sighting.marks[:, None] - self.marks, axis=2).min())
        if sighting.read.card in self.cards:
            return min(index / _SAME_INDEX, apart / _SAME_MIDDLE)
        if apart > _OTHER_MIDDLE:
            return math.inf
        return index / (_SAME_INDEX if sighting.read.doubtful else _SAME_INDEX_MISREAD)

    def is_replaced_by(self, sighting: Sighting, picture: Floats) -> bool:
        """Whether its place looks different now, and surely shows another rank. Rows are slid along."""
        read = sighting.read
        is_plain = not read.doubtful or (
            self.covered and read.face == "up" and read.ranks.max() > _PLAIN_RANK
        )
        is_other = bool(self.sure_ranks) and is_plain and read.card.rank not in self.sure_ranks
        return is_other and self.differs(picture)

    def may_be_replaced_by(self, sighting: Sighting) -> bool:
        """Whether a doubtful look at its covered place shows another rank. Only a better one can tell."""
        read = sighting.read
        is_other = bool(self.sure_ranks) and read.card.rank not in self.sure_ranks
        return self.covered and read.doubtful and is_other

    def may_return(self, time: float, grace: float) -> bool:
        """Until shortly after its round is swept. A card that is parked for good must not keep it waiting."""
        swept = min(max(spot.gone for spot in self.company), self.gone + 15 * grace)
        self.company = self.company if time < swept + grace else []
        return bool(self.company)

    def differs(self, picture: Floats) -> bool:
        """By as little as one number card's pips differ from another's."""
        return bool(np.count_nonzero(np.abs(picture - self.picture) > _INK) >= _A_PIP_OR_TWO)

    def is_accounted_for(self, spots: list["KnownCard"]) -> bool:
        """Whether it is legible, or lies under a later card that is. If not, an unread one may lie there."""
        near = (spot for spot in spots if spot.is_legible and math.dist(spot.center, self.center) < _OVER)
        return (self.is_legible and not self.overlaid) or any(spot.number > self.number for spot in near)

    def is_unmoved(self, sighting: Sighting) -> bool:
        read = sighting.read
        same = read.face == self.face and read.card in self.cards
        near = math.dist(sighting.center, self.center) < _UNMOVED
        return same and near and turn_between(sighting.angle, self.angle) < _UNTURNED

    def hides(self, sighting: Sighting) -> bool:
        """Whether this card lies so exactly there that no other could be seen."""
        turned = turn_between(sighting.angle, self.angle)
        return math.dist(sighting.center, self.center) < _SAME_MIDDLE and turned < 12

    def note(self, sighting: Sighting, picture: Floats) -> None:
        self.looks += 1
        shows_less = bool(self.whole and len(sighting.marks) < len(self.whole.marks))
        self.overlaid = shows_less and (self.overlaid or self.differs(picture))
        self.picture = picture
        self.presence = max(self.presence, sighting.read.presence)
        self.covered = False
        self.cards.add(sighting.read.card)
        if self.face == "up" and not sighting.read.doubtful:
            self.sure_ranks.add(sighting.read.card.rank)
        # Once its place is sure, a read that puts it elsewhere may have taken in a twin's corner.
        trusted = not self.whole or math.dist(sighting.center, self.whole.center) < _SAME_MIDDLE
        self.whole = self.whole or (sighting if sighting.whole else None)
        if self.face == "up" and trusted and not sighting.read.doubtful and len(self.marks) < 4:
            unknown = (
                np.linalg.norm(sighting.marks[:, None] - self.marks, axis=2).min(axis=1) > 3 * _SAME_INDEX
            )
            self.marks = np.vstack([self.marks, sighting.marks[unknown]])
