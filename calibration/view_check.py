"""Whether the camera still shows the table that was calibrated."""

import math

import cv2
import numpy as np

from calibration.landmarks import Landmark, Tripwire, find_landmarks, sample
from calibration.layout import Layout
from calibration.playing_area import playing_area
from calibration.thumbnail import SIDE, Array, shrink, unpack

DARK = "the picture is too dark"
COVERED = "the lens is covered or far out of focus"
MOVED = "the camera has moved; put it back, or calibrate the table again"

Planes = tuple[Array, Array, Array]  # luma, and two chroma planes of half its size

_EVERY = 15.0  # seconds between full checks while the tripwire holds
_FAULTY_EVERY = 0.25
_FORGET = 25.0  # seconds away after which a learned landmark is dropped
_FIXTURE = 180.0  # seconds in place after which a landmark is no card
_ENOUGH = 6  # landmarks
_GREY = 1.5  # chroma
_DIM = 42  # luma, where black is 16


class ViewCheck:
    """Holds each picture against the layout's reference, and against what it has learned since starting."""

    def __init__(self, layout: Layout) -> None:
        self._scale = max(layout.image_size) / SIDE
        self._area = playing_area(layout)
        rows, columns = np.nonzero(self._area[::8, ::8])
        self._spots = (np.column_stack([columns, rows])[None] * 8 * self._scale).astype(int)
        self._saved: list[Landmark] = []
        if layout.reference:
            reference = cv2.resize(unpack(layout.reference), self._area.shape[::-1])
            self._saved = find_landmarks(reference, self._area, -math.inf, [])
        self._calibrated = self._saved
        self._learned: list[Landmark] = []
        self._is_grey: bool | None = None  # whether the last good picture was in night mode
        self._colours: Array | None = None
        self._tripwire: Tripwire | None = None
        self._due = -math.inf
        self._fault = ""

    def fault(self, time: float, planes: Planes) -> str:
        """Why this picture cannot be trusted, or "" if it can."""
        if time >= self._due or (self._tripwire and self._tripwire.is_tripped(planes[0])):
            self._tripwire = None
            self._fault = self._check(time, planes)
            self._due = time + (_EVERY if self._tripwire else _FAULTY_EVERY)
        return self._fault

    def _check(self, time: float, planes: Planes) -> str:
        thumbnail = shrink(planes[0])
        if np.mean(thumbnail[self._area > 0] > _DIM) < 0.005:
            return DARK
        colours = self._colours_of(planes)
        is_grey = bool(np.abs(colours[1:]).mean() < _GREY)
        before = self._saved, self._learned, self._colours
        # In or out of night mode. The reference may have been made in either, and a cover is neither.
        if is_grey != self._is_grey and not self._is_blank(thumbnail):
            self._saved = [landmark.relit(thumbnail) for landmark in self._calibrated]
            self._learned, self._colours = [landmark.relit(thumbnail) for landmark in self._learned], None
        for landmark in self._saved + self._learned:
            landmark.look(thumbnail)
        if fault := self._judge(time, thumbnail, colours):
            self._saved, self._learned, self._colours = before
            return fault
        self._is_grey = is_grey
        self._learn(time, thumbnail, colours)
        if len(home := [each for each in self._saved + self._learned if each.is_home]) >= _ENOUGH:
            self._tripwire = Tripwire(planes[0], home, self._scale)
        return ""

    def _judge(self, time: float, thumbnail: Array, colours: Array) -> str:
        known = self._saved + self._learned
        home = sum(landmark.is_home for landmark in known)
        away = sum(landmark.offset is not None for landmark in known) - home
        if len(known) < _ENOUGH:  # nothing to compare with, but no table is blank and grey
            return COVERED if np.abs(colours[1:]).mean() < 3 and self._is_blank(thumbnail) else ""
        if self._recoloured(colours) > 0.45 and home < 0.6 * len(known):
            return COVERED
        if home >= max(away, 3):
            return ""
        if not self._is_blank(thumbnail):
            return MOVED
        # On a felt without print the only landmarks are cards, and those are swept.
        fixtures = len(self._saved) + sum(each.seen - each.since > _FIXTURE for each in self._learned)
        return COVERED if fixtures >= _ENOUGH else ""

    def _learn(self, time: float, thumbnail: Array, colours: Array) -> None:
        known = self._saved + self._learned
        home = [landmark for landmark in known if landmark.is_home]
        for landmark in home:
            landmark.seen = time
        # A cover that slides in slowly must not become the table's colour.
        if self._recoloured(colours) > 0.25 and len(home) < 0.6 * len(known) and len(known) >= _ENOUGH:
            return
        self._colours = colours
        # Nor may a camera that sags take its landmarks along.
        if 2 * sum(landmark.offset == 0 for landmark in home) >= len(home):
            patience = _FORGET if len(home) >= _ENOUGH else 0
            self._learned = [landmark for landmark in self._learned if landmark.seen >= time - patience]
            self._learned += find_landmarks(thumbnail, self._area, time, self._saved + self._learned)

    def _is_blank(self, thumbnail: Array) -> bool:
        """Whether there is next to no fine detail."""
        detail = np.abs(cv2.Laplacian(thumbnail, cv2.CV_16S))[self._area > 0]
        return bool(np.mean(detail > 3 + 0.06 * cv2.mean(thumbnail, self._area)[0]) < 0.004)

    def _colours_of(self, planes: Planes) -> Array:
        y, u, v = planes
        samples = [sample(y, self._spots), sample(u, self._spots // 2), sample(v, self._spots // 2)]
        colours = np.concatenate(samples) - np.array([[12.0], [128.0], [128.0]])
        return np.asarray(np.maximum(colours, [[1], [-128], [-128]]))

    def _recoloured(self, colours: Array) -> float:
        """The share of the playing area that is not just its old colour in more or less light."""
        if (before := self._colours) is None:
            return 0.0
        lengths, old_lengths = np.linalg.norm(colours, axis=0), np.linalg.norm(before, axis=0)
        cosines = (colours * before).sum(axis=0) / (lengths * old_lengths)
        return float(np.mean((cosines < 0.96) | (lengths < 0.3 * old_lengths)))
