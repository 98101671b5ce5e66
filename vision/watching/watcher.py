"""Frames in, observations out. Only what has changed and come to rest is read."""

import math
from itertools import count

import numpy as np

from calibration.layout import Layout
from table_state.observations import Clear, Covered, Gone, Observation, Seen
from vision.camera.frames import Frame
from vision.reader import Reader
from vision.watching.bare_felt import BareFelt
from vision.watching.felt_grid import STEP, FeltGrid, Window
from vision.watching.motion import Motion, with_context
from vision.watching.spots import Sighting, Spot

_SURVEY_EVERY = 0.12  # seconds between looks for bare felt while anything moves
_QUIET_SURVEY_EVERY = 0.5
_LOOK_AGAIN = (0.12, 0.5, 1.0, 2.0, 4.0)  # seconds: always once, and then while the read is doubtful
_TRY_AGAIN = (0.2, 0.55)  # seconds after a look that left something unexplained
_ZOOMS = (1.0, 1.18, 0.94)  # in turn, since the same pixels at the same scale would only repeat a mistake
_GONE = 0.3  # of a card's place showing felt
_IN_THE_WAY = 1500 / STEP**2  # samples: more than a chip


class Watcher:
    def __init__(self, reader: Reader, layout: Layout) -> None:
        self._reader, self._layout = reader, layout
        self._grid = FeltGrid(layout)
        self._felt = BareFelt(self._grid.in_view)
        self._motion: Motion | None = None
        self._spots: list[Spot] = []
        self._numbers = count(1)
        self._clear: tuple[int, ...] = ()
        self._surveyed = -math.inf
        self._retries: list[tuple[float, Window, float]] = []  # when, where and at what zoom

    def see(self, frame: Frame) -> list[Observation]:
        luma = self._grid.luma(frame)
        motion = self._motion = self._motion or Motion(luma)
        motion.update(frame.time, luma)
        first = self._surveyed == -math.inf
        news = self._look(frame, motion, (slice(0, len(luma)), slice(0, luma.shape[1]))) if first else []
        windows = motion.settled()
        pause = _SURVEY_EVERY if motion.last_moved > self._surveyed else _QUIET_SURVEY_EVERY
        retries = [retry for retry in self._retries if retry[0] <= frame.time]
        self._retries = [retry for retry in self._retries if retry[0] > frame.time]
        surveying = bool(windows or retries) or frame.time >= self._surveyed + pause
        if surveying:
            self._survey(frame, luma)
            news += self._departures(frame.time)
        for window in windows:
            if not (first or self._felt.all_bare(window)):
                news += self._look(frame, motion, window)
                later = zip(_TRY_AGAIN, _ZOOMS[1:], strict=True)
                self._retries += [(frame.time + wait, window, zoom) for wait, zoom in later]
        for _, window, zoom in retries:
            if motion.still(window) and self._felt.unread(window) >= _IN_THE_WAY:
                news += self._look(frame, motion, window, zoom)
        news += self._second_looks(frame, motion)
        return news + (self._clearings(frame.time) if surveying else [])

    def _second_looks(self, frame: Frame, motion: Motion) -> list[Observation]:
        news: list[Observation] = []
        for spot in self._spots[:]:
            if spot.due <= frame.time and any(
                motion.still(self._grid.around(mark, 0)) for mark in spot.marks
            ):
                spot.due, zoom = math.inf, _ZOOMS[(spot.looks - 1 + spot.covered) % len(_ZOOMS)]
                news += self._look(frame, motion, self._grid.around(spot.center, 18), zoom)
        return news

    def _survey(self, frame: Frame, luma: np.ndarray) -> None:
        cards = np.zeros(self._grid.shape, bool)
        for spot in self._spots:
            cards.ravel()[spot.outline] = True
        self._felt.update(frame.time, (luma, *self._grid.chroma(frame)), cards)
        self._surveyed = frame.time

    def _departures(self, time: float) -> list[Observation]:
        gone = [spot for spot in self._spots if self._has_left(spot)]
        self._spots = [spot for spot in self._spots if spot not in gone]
        return [Gone(time, spot.number) for spot in gone]

    def _has_left(self, spot: Spot) -> bool:
        bare = self._felt.share_bare(spot.inside)
        return bare > _GONE + spot.felt_like or (spot.covered and bare > max(_GONE, 0.9 * spot.felt_like))

    def _clearings(self, time: float) -> list[Observation]:
        clear = tuple(spot.number for spot in self._spots if self._felt.strange(spot.around) < _IN_THE_WAY)
        changed, self._clear = clear != self._clear, clear
        return [Clear(time, clear)] if changed else []

    def _look(self, frame: Frame, motion: Motion, window: Window, zoom: float = 1) -> list[Observation]:
        """Read one part of the felt, and hold it against the cards known to lie there."""
        news: list[Observation] = []
        found: set[Spot] = set()
        for sighting in self._sightings(frame, window, zoom):
            spot = min(self._spots, key=lambda spot: spot.distance(sighting), default=None)
            if spot is None or spot.distance(sighting) >= 1:
                spot = self._new_spot(sighting, motion, found)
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
        left, top, right, bottom = self._grid.pixel_box(with_context(window))
        if min(right - left, bottom - top) < 8:
            return []
        width = self._layout.card_width(((left + right) / 2, (top + bottom) / 2))
        reads = self._reader.read(frame.region(left, top, right, bottom), width / zoom)
        reads.sort(key=lambda read: -len(read.marks) * read.confidence)
        return [Sighting.of(read, (left, top), self._layout) for read in reads]

    def _within(self, spot: Spot, window: Window) -> bool:
        """Whether a look at this window must have taken in the card."""
        near = self._grid.around(spot.center, 12)
        return all(a.start < b.stop and b.start < a.stop for a, b in zip(near, window, strict=True))

    def _new_spot(self, sighting: Sighting, motion: Motion, found: set[Spot]) -> Spot | None:
        if not any(motion.still(self._grid.around(mark, STEP)) for mark in sighting.marks):
            return None
        if any(spot.hides(sighting) for spot in found):
            return None
        inside, outline, around = (
            self._grid.under(sighting.center, sighting.angle, mm) for mm in (-9, 5, 50)
        )
        felt_like = self._felt.share_bare(inside)
        # A card hides the felt, unless it is a back of the felt's own colour.
        camouflaged = sighting.read.face != "up" and sighting.read.presence > 0.99
        if len(inside) < 20 or felt_like > (
            0.95 if camouflaged else 0.25 if sighting.read.doubtful else 0.45
        ):
            return None
        if (
            sighting.read.doubtful
            and found
            and np.isin(inside, np.concatenate([s.outline for s in found])).mean() > 0.9
        ):
            return None  # a pip or a scrap of a court picture, taken for an index
        since = self._felt.last_bare(inside)
        place = sighting.center, sighting.angle, sighting.marks
        spot = Spot(
            next(self._numbers), sighting.read.face, *place, since, inside, outline, around, felt_like
        )
        for other in self._spots:  # that both are in view at once is what tells twins from a moved card
            if math.dist(other.center, spot.center) < 100:
                other.reports_left = max(other.reports_left, 3)
        self._spots.append(spot)
        return spot

    def _note(self, time: float, spot: Spot, sighting: Sighting) -> list[Observation]:
        read = sighting.read
        worth_saying = spot.reports_left > 0 or spot.covered or read.card not in spot.cards
        spot.reports_left -= 1
        spot.note(sighting)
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
