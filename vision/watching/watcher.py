"""Frames in, observations out. Only what has changed and come to rest is read."""

import math
from collections import deque
from itertools import count

import numpy as np

from calibration.layout import Layout
from table_state.observations import Clear, Covered, Gone, Observation, Seen
from vision.camera.frames import Frame
from vision.images import Floats, Image, Mask
from vision.reader import Reader
from vision.reading.stacks import StackFinder
from vision.watching.empty_felt import EmptyFelt
from vision.watching.felt_grid import STEP, FeltGrid, Window
from vision.watching.felt_network import CARD, FELT, FeltNetwork
from vision.watching.known_cards import Footprint, KnownCard, Sighting
from vision.watching.motion import Motion, widened
from vision.watching.surface import Surface
from vision.watching.wagers import WagerWatcher

_SURVEY_EVERY = 0.25  # seconds, while anything moves
_WHOLE_SURVEY_EVERY = 2.0  # the others are of what has moved
_LOOK_AGAIN = (0.12, 0.5, 1.0, 2.0, 4.0)  # seconds: always once, and then while the read is doubtful
_TRY_AGAIN = (0.2, 0.55)  # seconds after a look that left something unexplained
_ZOOMS = (1.0, 1.25, 1.1)  # in turn, since the same pixels at the same scale would only repeat a mistake
_CONTEXT, _RIM = 56.0, 14.0  # millimetres read around a change, so that its cards are whole; and around those
_EDGE = 3.0  # millimetres by which a card is placed amiss, as a rule
_WAGERED = 115.0  # millimetres from a bet circle
_PARKED = 600.0  # seconds after which a card that nothing disturbs is no part of a round
_GONE = 0.3  # of a card's place showing felt
_MAY_RETURN = 4.0  # seconds after the last of the cards that lay with it, in which a `Gone` can be taken back
_LANDINGS, _MOSTLY = 10, 7  # with a deck that the reader knows, nearly every card is read for sure
_JUST_LANDED = 4.0  # seconds

UNREADABLE = "cards are being dealt that cannot be read; check the focus and the light, or learn this deck"


class Watcher:
    def __init__(
        self,
        reader: Reader,
        layout: Layout,
        cover: FeltNetwork | None = None,
        stacks: StackFinder | None = None,
    ) -> None:
        """With `stacks`, the bet circles are watched too."""
        self._reader = reader
        self._grid = FeltGrid(layout)
        self._empty = EmptyFelt(cover or FeltNetwork(), self._grid.near(layout.boxes.values(), _WAGERED))
        self._surface, self._motion = Surface(self._grid.in_view), Motion(self._grid.in_view)
        self._spots: list[KnownCard] = []
        self._departed: list[KnownCard] = []
        self._numbers = count(1)
        self._clear: tuple[int, ...] = ()
        self._surveyed = self._wholly_surveyed = -math.inf
        self._retries: list[tuple[float, Window, float]] = []  # when, where and at what zoom
        self._wagers = stacks and WagerWatcher(stacks, layout, self._grid)
        self._landings: deque[bool] = deque(maxlen=_LANDINGS)  # whether each was read for sure

    @property
    def trouble(self) -> str:
        """Why the pictures, though good, tell nothing of the game. Empty if they do."""
        return UNREADABLE if self._landings.count(False) >= _MOSTLY else ""

    def see(self, frame: Frame) -> list[Observation]:
        news = self._see_cards(frame)
        if self._wagers:
            news += self._wagers.see(frame, self._motion.moved, self._surface.covers, self._surveyed)
        return news

    def _see_cards(self, frame: Frame) -> list[Observation]:
        luma = self._grid.luma(frame)
        self._motion.update(frame.time, luma)
        windows = self._motion.settled()
        retries = [retry for retry in self._retries if retry[0] <= frame.time]
        self._retries = [retry for retry in self._retries if retry[0] > frame.time]
        is_due = self._motion.last_moved > self._surveyed and frame.time >= self._surveyed + _SURVEY_EVERY
        if windows or is_due or frame.time >= self._wholly_surveyed + _WHOLE_SURVEY_EVERY:
            self._take_survey(frame, luma)
            news = self._departures(frame.time) + self._read_changes(frame, windows)
            self._refresh_empty_felt(frame)
            return news + self._clearings(frame.time) + self._look_again(frame, retries)
        # A second look is only ever at a card that has not moved, so the last survey still holds for it.
        self._surface.carry_on(frame.time, luma)
        news = self._look_again(frame, retries)
        return news + (self._clearings(frame.time) if news else [])

    def _take_survey(self, frame: Frame, luma: Image) -> None:
        window = self._motion.moved_since(self._surveyed)
        if frame.time >= self._wholly_surveyed + _WHOLE_SURVEY_EVERY:
            window, self._wholly_surveyed = self._grid.whole(), frame.time
        self._surveyed = frame.time
        if window:
            context = self._empty.context(window)
            self._surface.colours[context] = self._grid.colours(frame, context)
            self._surface.update(frame.time, luma, window, self._empty.covers(self._surface.colours, window))
        else:
            self._surface.carry_on(frame.time, luma)

    def _read_changes(self, frame: Frame, windows: list[Window]) -> list[Observation]:
        news: list[Observation] = []
        for window in windows:
            touched = (spot for spot in self._spots if self._within(spot, widened(window, _CONTEXT / 2)))
            known = self._under(self._spots)
            if self._surface.has_more_than(known, window) or any(map(self._has_changed, touched)):
                news += self._look(frame, window)
                later = zip(_TRY_AGAIN, _ZOOMS[1:], strict=True)
                self._retries += [(frame.time + wait, window, zoom) for wait, zoom in later]
        for spot in self._spots[:]:  # another card in the very same place changes too little to be a window
            if (
                not spot.covered
                and self._has_changed(spot)
                and self._motion.still(self._grid.around(spot.center, 30))
            ):
                news += self._look(frame, self._grid.around(spot.center, 12))
        return news

    def _has_changed(self, spot: KnownCard) -> bool:
        return spot.covered or spot.differs(self._surface.picture(spot.footprint.inside))

    def _refresh_empty_felt(self, frame: Frame) -> None:
        in_play = any(spot.face == "up" and frame.time < spot.looked + _PARKED for spot in self._spots)
        if not self._empty.note(frame.time, self._surface.covers, in_play):
            return
        # A back that was there from the start, with no round in play, is print.
        cards = [spot for spot in self._spots if in_play or spot.face == "up" or spot.since is not None]
        colours = self._grid.colours(frame, self._grid.whole())
        self._empty.refresh(frame.time, colours, self._surface.covers, self._under(cards))

    def _look_again(self, frame: Frame, retries: list[tuple[float, Window, float]]) -> list[Observation]:
        news: list[Observation] = []
        for _, window, zoom in retries:
            if self._surface.has_unread(window):
                news += self._look(frame, window, zoom)
                if zoom == _ZOOMS[-1]:
                    self._give_up_on(window, frame.time)
        for spot in self._spots[:]:
            if spot.due <= frame.time and self._lies_still(spot.marks, 0):
                spot.due, zoom = math.inf, _ZOOMS[(spot.looks - 1 + spot.covered) % len(_ZOOMS)]
                news += self._look(frame, self._grid.around(spot.center, 12), zoom)
        return news

    def _give_up_on(self, window: Window, time: float) -> None:
        if self._surface.has_new_unread(window, self._under(self._spots), time - _JUST_LANDED):
            self._landings.append(False)

    def _lies_still(self, marks: Floats, reach: float) -> bool:
        return any(self._motion.still(self._grid.around(mark, reach)) for mark in marks)

    def _under(self, spots: list[KnownCard]) -> Mask:
        cards = np.zeros(self._grid.shape, bool)
        for spot in spots:
            cards.ravel()[spot.footprint.outline] = True
        return cards

    def _departures(self, time: float) -> list[Observation]:
        gone = [spot for spot in self._spots if self._has_left(spot)]
        for spot in gone:
            spot.gone, spot.company = time, self._spots
        self._spots = [spot for spot in self._spots if spot not in gone]
        self._departed = [spot for spot in self._departed + gone if spot.may_return(time, _MAY_RETURN)]
        return [Gone(time, spot.number) for spot in gone]

    def _has_left(self, spot: KnownCard) -> bool:
        bare = self._surface.share_bare(spot.footprint.inside)
        return bare > _GONE + spot.felt_like * (1 - _GONE)

    def _clearings(self, time: float) -> list[Observation]:
        self._surface.allow_for(
            self._under([spot for spot in self._spots if spot.is_accounted_for(self._spots)])
        )
        watched = (spot for spot in self._spots if spot.footprint.sides_in_view)
        clear = tuple(
            spot.number
            for spot in watched
            if self._surface.is_clear(spot.footprint.around, spot.footprint.row)
        )
        changed, self._clear = clear != self._clear, clear
        return [Clear(time, clear)] if changed else []

    def _look(self, frame: Frame, window: Window, zoom: float = 1) -> list[Observation]:
        """Read one part of the felt, and hold it against the cards known to lie there."""
        news: list[Observation] = []
        found: set[KnownCard] = set()
        for sighting in self._sightings(frame, window, zoom):
            spot = self._known(sighting) or self._returned(sighting) or self._new_spot(sighting, found)
            if spot:
                found.add(spot)
                news += self._note(frame.time, spot, sighting)
        for spot in self._spots:
            if spot not in found and not spot.covered and self._within(spot, window):
                spot.covered = True
                spot.due = frame.time + _TRY_AGAIN[0] if spot.looks == 1 else spot.due
                news.append(Covered(frame.time, spot.number))
        return news

    def _sightings(self, frame: Frame, window: Window, zoom: float) -> list[Sighting]:
        cards = self._surface.cards_in(window) and self._surface.cards_in(widened(window, _CONTEXT))
        view = cards and self._grid.top_view(frame, widened(cards, _RIM))
        if not view:
            return []
        reads = self._reader.read(view.image, view.card_width / zoom)
        reads.sort(key=lambda read: -len(read.marks) * read.confidence)
        return [Sighting.of(read, view) for read in reads]

    def _within(self, spot: KnownCard, window: Window) -> bool:
        """Whether a look at this window must have taken in the card."""
        near = self._grid.around(spot.center, 12)
        return all(a.start < b.stop and b.start < a.stop for a, b in zip(near, window, strict=True))

    def _known(self, sighting: Sighting) -> KnownCard | None:
        candidates = (
            spot
            for spot in self._spots
            if spot.distance(sighting) < 1
            and not spot.is_replaced_by(sighting, self._surface.picture(spot.footprint.inside))
        )
        card = sighting.read.card
        return min(
            candidates, key=lambda spot: (card not in spot.cards, spot.distance(sighting)), default=None
        )

    def _returned(self, sighting: Sighting) -> KnownCard | None:
        """A card that lies just where one was called gone never left: something passed for felt."""
        spot = next((spot for spot in self._departed if spot.is_unmoved(sighting)), None)
        if not spot or self._surface.share_bare(spot.footprint.inside) > _GONE:
            return None
        self._departed.remove(spot)
        self._spots.append(spot)
        spot.gone, spot.covered = math.inf, True
        return spot

    def _new_spot(self, sighting: Sighting, found: set[KnownCard]) -> KnownCard | None:
        if not self._lies_still(sighting.marks, STEP) or any(spot.hides(sighting) for spot in found):
            return None
        footprint = Footprint.of(sighting, self._grid)
        if not self._is_a_card(sighting, footprint.inside, found):
            return None
        place = self._grid.under(sighting.center, sighting.angle, -_EDGE)
        since = self._surface.last_bare(place, self._under(self._spots))
        felt_like, picture = (
            self._surface.share_bare(footprint.inside),
            self._surface.picture(footprint.inside),
        )
        pose = sighting.center, sighting.angle, sighting.marks
        spot = KnownCard(next(self._numbers), sighting.read.face, *pose, since, footprint, felt_like, picture)
        for other in self._spots:  # that both are in view at once is what tells twins from a moved card
            if math.dist(other.center, spot.center) < 100:
                other.reports_left = max(other.reports_left, 3)
        self._spots.append(spot)
        if spot.face == "up":
            self._landings.append(not sighting.read.doubtful)
        return spot

    def _is_a_card(self, sighting: Sighting, inside: Floats, found: set[KnownCard]) -> bool:
        """The reader and the survey must agree: print is felt to the one, and a cuff is an arm."""
        read, surface = sighting.read, self._surface
        if len(inside) < 20 or not self._grid.sees(sighting.center):
            return False
        if read.face != "up":
            return surface.share(CARD, inside) > 0.4
        if not read.doubtful:
            return surface.share(FELT, inside) < 0.45
        # Wholly on other cards, it is a pip or a scrap of a court picture, taken for an index.
        others = [spot.footprint.outline for spot in found]
        scrap = len(read.marks) == 1 and bool(others) and np.isin(inside, np.concatenate(others)).mean() > 0.9
        return surface.share(CARD, inside) > 0.5 and not scrap

    def _note(self, time: float, spot: KnownCard, sighting: Sighting) -> list[Observation]:
        if spot.looked == time:  # by a window that overlaps this one
            return []
        if spot.may_be_replaced_by(sighting):
            return []
        read = sighting.read
        spot.looked = time
        worth_saying = spot.reports_left > 0 or spot.covered or read.card not in spot.cards
        spot.reports_left -= 1
        spot.note(sighting, self._surface.picture(spot.footprint.inside))
        wanted = spot.looks == 1 or (
            (read.doubtful or len(spot.cards) > 1) and spot.looks <= len(_LOOK_AGAIN)
        )
        spot.due = time + _LOOK_AGAIN[spot.looks - 1] if wanted else math.inf
        if not worth_saying:
            return []
        ranks, suits = (_rounded(odds) if read.face == "up" else () for odds in (read.ranks, read.suits))
        # A card just dealt lies on top and shows two indices. One alone may be a pip, read amiss.
        presence = 0.97 * read.confidence if read.face == "up" and len(read.marks) == 1 else read.presence
        center, angle = (round(spot.center[0], 1), round(spot.center[1], 1)), round(spot.angle, 1)
        return [
            Seen(time, spot.number, center, angle, spot.face, ranks, suits, round(presence, 4), spot.since)
        ]


def _rounded(probabilities: np.ndarray) -> tuple[float, ...]:
    return tuple(round(probability, 6) for probability in probabilities.tolist())
