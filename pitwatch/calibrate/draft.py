"""A calibration in progress. It is kept here, so that the page can be reloaded."""

from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Annotated, Any, NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel, Field, ValidationError

from calibration.layout import CARD_WIDTH_MM, Layout, Point
from calibration.outlines import Outline, card_outlines, sheet_outlines
from calibration.sheet import SIDE_MM
from pitwatch.calibrate.cards import cards_among
from pitwatch.calibrate.checks import Check, focus_check, marking_check, reading_check, size_check
from pitwatch.calibrate.marking import Marked, Marking, Pixel, mark, mark_from_play, painted_out
from pitwatch.calibrate.play import Play
from pitwatch.calibrate.source import Source
from pitwatch.layouts import layout_text, save_layout
from vision.camera.frames import Frame
from vision.images import Floats, Image
from vision.reader import CardRead, Reader

Json = dict[str, Any]

_READABLE = 25  # pixels across a card, below which reading would only be slow
_MARKS_SHOWN = 8.0  # seconds, since sheets and cards are soon picked up
_WATCH_FOR = 1.0  # seconds of work between two reports of progress
_GRID_MM = 100
_TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = 45 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Places(BaseModel):
    dealer: Pixel | None = None
    boxes: dict[Annotated[int, Field(ge=1, le=99)], Pixel] = Field(default={}, max_length=20)
    ignore: list[Annotated[list[Pixel], Field(min_length=3, max_length=100)]] = Field(
        default=[], max_length=50
    )

    @classmethod
    def of(cls, layout: Layout) -> "Places":
        dealer, *boxes = layout.to_pixels([layout.dealer, *layout.boxes.values()]).tolist()
        areas = [np.clip(layout.to_pixels(area), -20_000, 20_000).tolist() for area in layout.ignore]
        return cls(dealer=dealer, boxes=dict(zip(layout.boxes, boxes, strict=True)), ignore=areas)


class _Study(NamedTuple):
    """What one picture shows under one marking."""

    frame: Frame
    marked: Marked
    reads: list[CardRead]
    outlines: list[Outline]
    check: Check


class Draft:
    """Its methods raise ValueError with words for the technician. One thread at a time."""

    def __init__(self, source: Source, path: Path, old: Layout | None) -> None:
        self._source, self._path, self._reader = source, path, Reader()
        self._old = old
        self._marked: Marked | None = None
        self._unmarked = Check("todo", "")
        self._failure = ""  # of the last attempt to mark
        self._places, self._pins_in_doubt = Places(), False
        self._play: Play | None = None
        self._marked_at = 0.0
        self._studied: _Study | None = None
        if old:
            self._reopen(old)

    def start(self) -> Json:
        """What a freshly opened page needs."""
        return {
            "kind": self._source.kind,
            "size": self._source.frame.size,
            "length": self._source.length,
            "file": str(self._path),
            "side": SIDE_MM,
            "lens": bool(self._marked and self._marked.layout.distortion),
            "from_play": self._play is not None,
            "places": self._places,
        }

    def jpeg(self) -> bytes:
        return cv2.imencode(".jpg", self._image(), [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()

    def advance(self) -> None:
        self._source.advance()

    def seek(self, time: float) -> None:
        self._source.seek(time)

    def watch(self, *, afresh: bool) -> Json:
        """Gather cards from play for a moment, from the present picture on."""
        play = self._play = Play(self._reader) if afresh or not self._play else self._play
        until, is_done = monotonic() + _WATCH_FOR, True
        for frame in self._source.following():
            play.see(frame)
            if play.has_enough or monotonic() > until:
                is_done = play.has_enough
                break
        return {"cards": len(play.cards), "time": self._source.frame.time, "done": is_done}

    def mark(self, marking: Marking, *, from_play: bool = False) -> None:
        """A failure is shown in the view, and stops a save until it is mended or dismissed."""
        was_right = not self._marked or self._study(self._marked).check.level == "good"
        play = self._play = self._play if from_play and marking.using in ("poker", "bridge") else None
        try:
            marked = (
                mark_from_play(marking, play) if play else mark(marking, self._source.frame, self._reader)
            )
        except ValueError as error:
            self._failure = str(error)
            return
        if marked.layout.boxes:
            self._places = Places.of(marked.layout).model_copy(update={"ignore": self._places.ignore})
            self._pins_in_doubt = False
        elif not was_right and self._places.dealer:
            self._pins_in_doubt = True
        self._marked, self._marked_at, self._failure = marked, self._source.frame.time, ""

    def dismiss_failure(self) -> None:
        self._failure = ""

    def confirm_pins(self) -> None:
        self._pins_in_doubt = False

    def view(self, places: Places) -> Json:
        """The overlay and the checks, in pixels."""
        self._places, self._pins_in_doubt = places, self._pins_in_doubt and places.dealer is not None
        view: Json = {
            "fault": self._source.fault,
            "time": self._source.frame.time,
            "marked": self._marking_check().as_json(),
            "can_go_back": bool(self._failure and self._marked),
            "pins_in_doubt": self._pins_in_doubt,
            "problem": self._problem(places),
        } | {name: [] for name in ("marks", "grid", "circles", "reads", "checks")}
        if not (marked := self._marked):
            return view
        layout, study = marked.layout, self._study(marked)
        size = size_check(layout if view["problem"] else self._placed(places), placed=not view["problem"])
        checks = size, focus_check(layout, study.outlines), reading_check(study.reads)
        is_fresh = abs(self._source.frame.time - self._marked_at) <= _MARKS_SHOWN
        return view | {
            "marks": [_rounded(corners) for corners in marked.outlines if is_fresh],
            "grid": _grid(layout),
            "circles": [
                _rounded(layout.to_pixels(layout.to_mm(at) + _CIRCLE)) for at in places.boxes.values()
            ],
            "reads": [_label(read) for read in study.reads],
            "checks": [check.as_json() for check in checks],
        }

    def save(self, places: Places) -> Json:
        if self._source.kind == "camera":  # the page may be holding an old picture
            self._source.advance()
            if self._source.fault:
                raise ValueError(f"The view cannot be checked before saving: {self._source.fault}")
        layout = self._placed(places)
        assert self._marked
        if not self._marked.shows_empty_felt:
            study = self._study(self._marked)
            loose = [*(outline.corners for outline in study.outlines), *map(_corners, study.reads)]
            layout = replace(layout, reference=painted_out(study.frame, loose))
        kept = save_layout(self._path, layout)
        self._marked, self._places = replace(self._marked, layout=layout), places
        return {"file": str(self._path), "kept": kept and kept.name}

    def _reopen(self, old: Layout) -> None:
        frame = self._source.frame
        try:
            layout = old.resized(frame.size, frame.stretch)
        except ValueError as error:
            self._unmarked = Check("todo", f"Mark the table afresh: {error}.")
            return
        self._marked, self._places = Marked(layout, "Marked as in the saved layout.", []), Places.of(layout)

    def _marking_check(self) -> Check:
        if self._failure:
            return Check("bad", self._failure)
        return self._study(self._marked).check if self._marked else self._unmarked

    def _placed(self, places: Places) -> Layout:
        if not self._marked or self._marking_check().level == "bad":
            raise ValueError("Mark the table first.")
        if not places.dealer or not places.boxes:
            raise ValueError("Click the dealer's mark and the boxes first.")
        if self._pins_in_doubt:
            raise ValueError("Check the pins first.")
        layout, numbers = self._marked.layout, sorted(places.boxes)
        dealer, *boxes = _on_felt(layout, [places.dealer, *map(places.boxes.__getitem__, numbers)])
        ignore = tuple(_on_felt(layout, area) for area in places.ignore)
        layout = replace(layout, dealer=dealer, boxes=dict(zip(numbers, boxes, strict=True)), ignore=ignore)
        return layout.with_chips_of(self._old) if self._old else layout

    def _problem(self, places: Places) -> str:
        """Why this could not be saved."""
        try:
            layout_text(self._placed(places))
        except ValidationError:
            return "An area to ignore has no inside, or reaches far beyond the table."
        except ValueError as error:
            return str(error).partition("; centers")[0]
        return ""

    def _study(self, marked: Marked) -> _Study:
        frame, layout = self._source.frame, marked.layout
        if not self._studied or self._studied[:2] != (frame, marked):
            image, width = self._image(), layout.card_width(np.divide(frame.size, 2))
            reads = self._reader.read(image, width) if width >= _READABLE else []
            sheets = sheet_outlines(image)
            cards = [] if sheets else cards_among(card_outlines(image), image, self._reader)
            check = marking_check(layout, marked.outlines, frame, cards) or Check("good", marked.words)
            self._studied = _Study(frame, marked, reads, sheets or cards, check)
        return self._studied

    def _image(self) -> Image:
        return self._source.frame.region(0, 0, *self._source.frame.size)


def _on_felt(layout: Layout, pixels: list[Pixel]) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in layout.to_mm(pixels).tolist())


def _grid(layout: Layout) -> list[Any]:
    """Lines a hand's width apart on the felt, which show a wrong mapping at a glance."""
    middle = layout.to_mm(np.divide(layout.image_size, 2))
    steps = np.arange(-12, 13) * _GRID_MM
    crossings = layout.to_pixels(middle + np.stack(np.meshgrid(steps, steps), axis=-1)).reshape(25, 25, 2)
    near = np.abs(crossings / layout.image_size - 0.5).max(axis=2) < 0.65
    rows = zip([*crossings, *crossings.swapaxes(0, 1)], [*near, *near.T], strict=True)
    return [_rounded(line[shown]) for line, shown in rows if shown.any()]


def _corners(read: CardRead) -> Floats:
    halves = np.array([read.axis * 88 / CARD_WIDTH_MM, read.axis[::-1] * (-1, 1)]) * read.width / 2
    return np.asarray(read.center + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ halves)


def _label(read: CardRead) -> Json:
    name = str(read.card) if read.face == "up" else read.face
    return {"name": name, "doubtful": read.doubtful, "corners": _rounded(_corners(read))}


def _rounded(points: Floats) -> Any:
    return np.round(points.astype(float), 1).tolist()
