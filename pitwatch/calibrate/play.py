"""A layout from a table in use, with nothing laid out for the purpose."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.layout import Layout
from calibration.outlines import Outline, card_quads, paper_in, traced_cards
from calibration.proposal import Landing, propose_places
from calibration.survey import Survey
from calibration.thumbnail import pack, shrink
from pitwatch.calibrate.cards import OtherKindError, as_card, check_width, survey_cards
from vision.camera.frames import Frame
from vision.images import Floats, Image
from vision.reader import Reader

_EVERY = 0.25  # seconds between looks
_ENOUGH = 150  # cards
LONGEST = 900.0  # seconds
_WORKING_WIDTH = 960  # pixels, at which cards are looked for
_UNCHANGED = 40  # grey levels; a card that moves a pixel changes its edge by more
_EMPTIEST = 7  # pictures, of which the empty felt is the median
_APART = 5.0  # seconds between two of those


@dataclass(eq=False)
class _Shape:
    """Something white that has come to rest."""

    quad: Floats  # at the working width
    seen: float  # when its place was last white
    is_card: bool = False


class Play:
    """Gathers the cards that come to rest by themselves: the first to each box, and the dealer's."""

    def __init__(self, reader: Reader) -> None:
        self.cards: list[Outline] = []
        self._reader = reader
        # Unread shapes too, such as an up card on its hole card; and whether each opened its round.
        self._landed: list[tuple[Outline, bool]] = []
        self._last: list[Floats] = []
        self._searched: Image | None = None  # the picture in which those were found
        self._resting: list[_Shape] = []
        self._emptiest: dict[int, tuple[int, Image]] = {}  # by stretch of time: how much was white, and luma
        self._start: float | None = None
        self._time = -math.inf

    @property
    def has_enough(self) -> bool:
        return len(self.cards) >= _ENOUGH or self._time - (self._start or 0) >= LONGEST

    def see(self, frame: Frame) -> None:
        if frame.time < self._time + _EVERY:
            return
        self._time, self._start = frame.time, frame.time if self._start is None else self._start
        scale = max(max(frame.size) / _WORKING_WIDTH, 1)
        white = paper_in(_shrunk(frame, scale))
        last = self._last
        if self._searched is None or cv2.norm(white, self._searched, cv2.NORM_INF) > _UNCHANGED:
            self._last, self._searched = card_quads(white), white
        quads = self._last
        felt = float(np.median(white[::8, ::8]))
        paper = white > (felt + 235) / 2 - 20
        self._forget_what_left(paper)
        known = [shape.quad for shape in self._resting]
        new = [quad for quad in quads if _among(quad, last, 1.5) and not _among(quad, known, 4)]
        if new:
            self._take(frame, new, scale)
        self._keep_if_empty(frame, int(np.count_nonzero(paper)))

    def layout(self, kind: str = "poker", *, lens: bool = False) -> tuple[Layout, Survey]:
        """With a dealer and boxes where they can be told. Raises ValueError with advice."""
        if not self._emptiest:
            raise ValueError("The picture was too dark to find cards in.")
        check_width(self.cards, [outline for outline, _ in self._landed])
        felt = np.median([luma for _, luma in self._emptiest.values()], axis=0).astype(np.uint8)
        size = felt.shape[1], felt.shape[0]
        found = survey_cards(self.cards, kind, size, lens=lens, in_play=True)
        plane = Layout(size, (0, 0), {}, found.homography, found.distortion, pack(shrink(felt)))
        landings = [
            Landing.of(plane.to_mm(outline.corners), opens)
            for outline, opens in self._landed
            if outline in self.cards or not _is_print(outline, felt)
        ]
        dealer, boxes = propose_places([each for each in landings if each], felt, plane)
        return replace(plane, dealer=dealer, boxes=boxes), found

    def _take(self, frame: Frame, quads: list[Floats], scale: float) -> None:
        image = frame.region(0, 0, *frame.size)
        was_empty = not any(shape.is_card for shape in self._resting)
        found: list[tuple[Outline, Outline | None]] = []
        for quad in quads:
            self._resting.append(shape := _Shape(quad, frame.time))
            for outline in traced_cards(image, [(quad + 0.5) * scale - 0.5]):
                found.append((outline, card := as_card(outline, image, self._reader)))
                shape.is_card = card is not None
        cards = [card for _, card in found if card]
        self.cards += cards
        self._landed += [(card or outline, was_empty and cards == [card]) for outline, card in found]

    def _forget_what_left(self, paper: Image) -> None:
        for shape in self._resting:
            left, top, width, height = cv2.boundingRect(shape.quad)
            if paper[max(top, 0) : top + height, max(left, 0) : left + width].mean() > 0.2:
                shape.seen = self._time
        self._resting = [shape for shape in self._resting if self._time - shape.seen < 1]

    def _keep_if_empty(self, frame: Frame, whiteness: int) -> None:
        stretch = int(frame.time // _APART)
        if whiteness < self._emptiest.get(stretch, (math.inf,))[0] and frame.y[::16, ::16].mean() > 35:
            self._emptiest[stretch] = whiteness, frame.y.copy()
            self._emptiest = dict(sorted(self._emptiest.items(), key=lambda item: item[1][0])[:_EMPTIEST])


def layout_from_play(
    frames: Iterable[Frame], reader: Reader, on_frame: Callable[[float], object] = lambda time: None
) -> Layout:
    """From as many of these frames as it needs, with cards of either kind. Raises ValueError with advice."""
    play = Play(reader)
    for frame in frames:
        play.see(frame)
        on_frame(frame.time)
        if play.has_enough:
            break
    try:
        layout, _ = play.layout("poker")
    except OtherKindError:
        layout, _ = play.layout("bridge")
    if not layout.boxes:
        raise ValueError("No player's card was seen by itself, so the boxes must be placed on the page.")
    return layout


def _is_print(outline: Outline, felt: Image) -> bool:
    """Whether its place is as pale on the empty felt."""
    x, y, width, height = cv2.boundingRect(outline.corners.astype(np.float32))
    place = felt[max(y, 0) : y + height, max(x, 0) : x + width]
    return bool(np.median(place) > 1.15 * np.median(felt[::8, ::8]))


def _shrunk(frame: Frame, scale: float) -> Image:
    width, height = (round(side / scale / 2) for side in frame.size)
    y, u, v = (
        np.asarray(cv2.resize(plane, (by * width, by * height)), np.uint8)
        for plane, by in ((frame.y, 2), (frame.u, 1), (frame.v, 1))
    )
    return Frame(frame.time, y, u, v).region(0, 0, 2 * width, 2 * height)


def _among(quad: Floats, others: list[Floats], pixels: float) -> bool:
    return any(math.dist(quad.mean(axis=0), other.mean(axis=0)) <= pixels for other in others)
