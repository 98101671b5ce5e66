"""All the looks at a card while it lay in one place, and the words that the model has for them."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

from table_state.observations import Seen
from table_state.tracking.faces import Face
from table_state.tracking.parameters import BRIEF, GONE_LAG, OVERLAPPING, REACH, TOGETHER

NEVER = math.inf
STILL_THERE = (
    "came back",
    "at once",
    "together",
    "over",
    "beside",
)  # the fates of a spot that outlasted the new one's coming
_CARD, _MOSTLY = 75.0, 0.55  # millimetres across a card, on average; and a share of its place
_ONE_PLACE = 8.0  # millimetres between two cards of which only one can show
_MISSED_IN = 2.0  # seconds, at the most, from a card's leaving to the news that it is covered or gone
_MOST_LOOKS = 12  # that are pooled: the latest
_FAIR, _SURE = 0.85, 0.97  # how likely the reader found it that this is a card
BEYOND_DOUBT = 0.9999  # of a face, so that more looks which agree need not be pooled
_RIBBON_GAP, _RIBBON_CARDS = 45.0, 6  # millimetres to its neighbours, for this many of a spread deck's cards


class Spot:
    """A place is x + yj, so that a direction turns by multiplying."""

    def __init__(self, look: Seen, marks: Iterable[complex] = ()) -> None:
        self.number, self.side, self.place, self.angle = (
            look.spot,
            look.face,
            complex(*look.center),
            look.angle,
        )
        self.from_marks = min([abs(self.place - mark) for mark in marks], default=0)
        self.since = -NEVER if look.since is None else look.since  # it landed after this
        self.seen = self.last_seen = look.time  # and by this
        self.none_until = -NEVER  # the cards beside its place were last clear, before it was seen
        self.first = self  # or where the card stopped briefly on its way here, which is when it was dealt
        self.went_on = False  # it was such a stop
        self.covered = self.gone = NEVER
        self.clear, self.last_clear = False, -NEVER
        self.looks, self.presence = 0, 0.0
        self._looks: list[Seen] = []
        self._ranks: set[int] = set()
        self._lapses: list[tuple[float, float]] = []  # between which looks it was lost, and then found again
        self._face: Face | None = None

    def add(self, look: Seen) -> bool:
        """Take in a look, and say whether it may change what the spot was taken for."""
        rank = look.ranks.index(max(look.ranks)) if look.ranks else -1
        is_same = self.looks == 0 or rank in self._ranks
        is_news = self.gone < NEVER or self.covered < self.seen + BRIEF
        # Once a card is covered, a poor look may be at something else that has come to lie there.
        is_poor = look.presence < _FAIR and self.covered < NEVER == self.gone
        if is_poor and not is_same and self.sureness == "sure":
            return False
        if self.gone < NEVER or (is_same and not is_poor):
            if (lost := min(self.covered, self.gone)) < NEVER:
                # A card that lies still is not looked at again, but it is soon missed.
                self._lapses = [
                    *self._lapses[-_MOST_LOOKS:],
                    (max(self.last_seen, lost - _MISSED_IN), look.time),
                ]
            self.last_seen, self.covered, self.gone = look.time, NEVER, NEVER
        self.looks, self.presence = self.looks + 1, max(self.presence, look.presence)
        self._ranks.add(rank)
        self._looks = [*self._looks[1 - _MOST_LOOKS :], look]
        if self._face and (len(self._ranks) > 1 or self._face.sureness < BEYOND_DOUBT):
            is_news |= len(self._ranks) > 1 or self._face.sureness < _SURE
            self._face = None
        return is_news

    def follow(self, stop: "Spot") -> None:
        """This card is the one that stopped there."""
        self.first, self._face, stop.went_on = stop.first, None, True
        self._looks = [*stop._looks[-2:], *self._looks]
        self.looks, self.presence = self.looks + stop.looks, max(self.presence, stop.presence)

    def was_seen_with(self, other: "Spot") -> bool:
        """Whether both were in view at some moment."""
        return any(
            max(start, begin) <= min(stop, end)
            for start, stop in self._spells()
            for begin, end in other._spells()
        )

    def _spells(self) -> list[tuple[float, float]]:
        times = [self.seen, *chain(*self._lapses), self.last_seen]
        return list(zip(times[::2], times[1::2], strict=True))

    def set_clear(self, time: float, clear: bool) -> None:
        if self.clear:
            self.last_clear = time
        self.clear = clear

    @property
    def face(self) -> Face:
        self._face = self._face or Face.pooled(self._looks)
        return self._face

    @property
    def sureness(self) -> str:
        if self.looks < 2:
            return "glimpsed" if self.presence >= _SURE else "faint"
        return "sure" if self.presence >= _SURE else "fair" if self.presence >= _FAIR else "weak"

    @property
    def passing(self) -> bool:
        return self.gone < self.seen + BRIEF

    def life(self, now: float) -> str | None:
        """None while it is too soon to tell."""
        if self.passing:
            return "gone"
        if self.covered < self.seen + BRIEF:
            return "covered"
        return "lasting" if now >= self.seen + BRIEF else None

    def went_on_to(self, other: "Spot") -> bool:
        """Whether this was a stop on the way there. Nobody takes a card back at once and deals its twin."""
        distance = abs(self.place - other.place)
        left = self.gone if self.passing or distance < OVERLAPPING else self.covered
        return (
            left < min(self.seen + BRIEF, self.first.seen + 2 * BRIEF)
            and self.last_seen < other.seen
            and (self.presence >= _FAIR or self.side != "up")
            and left - GONE_LAG < other.seen < left + (2 if other.since > self.seen else 1) * BRIEF
        )

    def looks_like(self, other: "Spot") -> bool:
        return self.side == other.side and (self.side != "up" or self.face.card == other.face.card)


def fate(old: Spot, new: Spot, spots: Sequence[Spot], now: float) -> str:
    """What had become of the old spot when the new one came into view."""
    if old.last_seen >= new.seen:
        if not old.was_seen_with(new):
            return "came back"
        if new.seen <= old.seen + TOGETHER:
            return "at once"
        if old.covered < new.seen + TOGETHER or any(_shares_its_place(it, spots) for it in (old, new)):
            return "together"
        backs = (spot for spot in spots if spot.side == "down" and spot.seen < new.seen < spot.gone + BRIEF)
        is_new = new.first.since > old.seen or any(
            abs(back.place - new.place) < OVERLAPPING / 2 for back in backs
        )
        return "beside" if is_new else "together" if new.seen < old.seen + BRIEF else "over"
    if old.gone < new.seen + GONE_LAG:
        return "left" if old.gone > max(new.first.since, new.seen - 4 * BRIEF) - 2 * BRIEF else "long gone"
    # A card that has been carried far is missed before it arrives, if its place is in clear view.
    may_have_left = now < new.seen + GONE_LAG and not (old.clear and abs(old.place - new.place) > REACH)
    if may_have_left or _hides_its_place(old, new, spots):
        return "buried"
    if min(now if old.clear else old.last_clear, old.gone) <= new.seen + BRIEF:
        return "stayed"
    return "buried" if old.covered < new.seen + GONE_LAG else "beside"  # chips may keep felt from showing


def _shares_its_place(spot: Spot, spots: Sequence[Spot]) -> bool:
    """Whether another face showed in the very same place, so that one of the two was placed amiss."""
    near = (it for it in spots if it.side == "up" and abs(it.place - spot.place) < _ONE_PLACE)
    return any(not it.looks_like(spot) and not it.passing and it.was_seen_with(spot) for it in near)


def _hides_its_place(old: Spot, new: Spot, spots: Sequence[Spot]) -> bool:
    """Whether other cards cover so much of it that no felt would show if it had gone."""
    since = -NEVER if old.covered < NEVER else old.last_seen
    later = (it for it in spots if since < it.seen < new.seen + BRIEF and it.gone > new.seen)
    on_it = [new, *(it for it in later if it not in (old, new))]
    return sum([max(1 - abs(it.place - old.place) / _CARD, 0) for it in on_it]) > _MOSTLY


def was_swept(spot: Spot, spots: Sequence[Spot]) -> bool:
    """Whether a card that lay under it left when it did."""
    return any(
        abs(it.gone - spot.gone) < BRIEF / 2
        and it.seen < spot.since
        and abs(it.place - spot.place) < OVERLAPPING
        for it in spots
    )


def ribbon(spots: Sequence[Spot]) -> list[Spot]:
    """The cards of a spread deck: closer, and more together in time, than any hands that were dealt."""
    faces = [spot for spot in spots if spot.side == "up" and min(spot.covered, spot.gone) == NEVER]
    packed = [
        spot
        for spot in faces
        if sum([abs(spot.seen - it.seen) < 1.5 and abs(spot.place - it.place) < _RIBBON_GAP for it in faces])
        > 3
    ]
    return packed if len({spot.face.card for spot in packed}) >= _RIBBON_CARDS else []
