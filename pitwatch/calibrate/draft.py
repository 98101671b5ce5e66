"""A calibration in progress. The page holds the clicked places; the picture and its mapping are here."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

from calibration.layout import CARD_WIDTH_MM, Layout
from calibration.outlines import Outline, card_outlines, sheet_outlines
from calibration.sheet import SIDE_MM
from calibration.survey import survey
from calibration.thumbnail import SIDE, pack, shrink
from calibration.view_check import ViewCheck
from pitwatch.calibrate.checks import Check, focus_check, reading_check, size_check
from pitwatch.calibrate.source import Source
from pitwatch.layouts import layout_text, save_layout
from vision.camera.frames import Frame
from vision.images import Floats, Image
from vision.reader import CardRead, Reader

Json = dict[str, Any]
_Coordinate = Annotated[float, Field(ge=-20_000, le=20_000, allow_inf_nan=False)]
Pixel = tuple[_Coordinate, _Coordinate]

_CARDS = {"poker": (63.0, 88.0), "bridge": (57.0, 88.0)}
_READABLE = 25  # pixels across a card, below which reading would only be slow
_MARKS_SHOWN = 8.0  # seconds, since sheets and cards are soon picked up
_GRID_MM = 100
_TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = 45 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Marking(BaseModel):
    using: Literal["sheets", "poker", "bridge"]
    lens: bool = False
    side: float = Field(default=SIDE_MM, ge=80, le=400)  # of the square, as it was printed


class Places(BaseModel):
    dealer: Pixel | None = None
    boxes: dict[Annotated[int, Field(ge=1, le=99)], Pixel] = Field(default={}, max_length=20)


class Draft:
    """Its methods raise ValueError with words for the technician. One thread at a time."""

    def __init__(self, source: Source, path: Path, old: Layout | None) -> None:
        self._source, self._path, self._reader = source, path, Reader()
        self._layout: Layout | None = None
        self._marked = Check("todo", "")
        self._marks: list[Outline] = []
        self._marks_until = 0.0
        self._studied: tuple[Frame, Layout, list[CardRead], list[Outline]] | None = None
        if old:
            self._reopen(old)

    def start(self) -> Json:
        """What a freshly opened page needs."""
        places = Places()
        if (layout := self._layout) and layout.boxes:
            dealer, *boxes = layout.to_pixels([layout.dealer, *layout.boxes.values()]).tolist()
            places = Places(dealer=dealer, boxes=dict(zip(layout.boxes, boxes, strict=True)))
        return {
            "kind": self._source.kind,
            "size": self._source.frame.size,
            "file": str(self._path),
            "side": SIDE_MM,
            "lens": bool(layout and layout.distortion),
            "places": places,
        }

    def jpeg(self) -> bytes:
        return cv2.imencode(".jpg", self._image(), [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()

    def advance(self) -> None:
        self._source.advance()
        if self._source.frame.time > self._marks_until:
            self._marks = []

    def mark(self, marking: Marking) -> None:
        image, size = self._image(), self._source.frame.size
        if marking.using == "sheets":
            name, outlines, sides = "sheets", sheet_outlines(image), (marking.side, marking.side)
        elif sheet_outlines(image):  # paper has a card's shape, at three times its size
            raise ValueError("Marker sheets lie on the felt. Mark from those, or take them away.")
        else:
            name, outlines, sides = "cards", card_outlines(image), _CARDS[marking.using]
        self._marks = outlines  # shown even if they will not do
        self._marks_until = self._source.frame.time + _MARKS_SHOWN
        found = survey(outlines, sides, size, lens=marking.lens, name=name)
        old, self._layout = self._layout, Layout(size, (0, 0), {}, found.homography, found.distortion)
        if old:  # the areas stay where they were in the picture
            areas = (self._layout.to_mm(old.to_pixels(polygon)).tolist() for polygon in old.ignore)
            self._layout = replace(self._layout, ignore=tuple(tuple(map(tuple, area)) for area in areas))
        self._marks = found.outlines
        lens = " The lens is corrected." if marking.lens else ""
        self._marked = Check(
            "good", f"Marked from {len(self._marks)} {name}, which agree to {found.error:.1f} mm.{lens}"
        )

    def view(self, places: Places) -> Json:
        """The overlay and the checks, in pixels."""
        view: Json = {
            "fault": self._source.fault,
            "marked": self._marked.as_json(),
            "marks": [_rounded(outline.corners) for outline in self._marks],
            "grid": [],
            "circles": [],
            "reads": [],
            "checks": [],
            "problem": self._problem(places),
        }
        if not (layout := self._layout):
            return view
        reads, outlines = self._study(layout)
        size = size_check(layout if view["problem"] else self._placed(places), placed=not view["problem"])
        return view | {
            "grid": _grid(layout),
            "circles": [
                _rounded(layout.to_pixels(layout.to_mm(at) + _CIRCLE)) for at in places.boxes.values()
            ],
            "reads": [_label(read) for read in reads],
            "checks": [
                each.as_json() for each in (size, focus_check(layout, outlines), reading_check(reads))
            ],
        }

    def save(self, places: Places) -> Json:
        layout = self._placed(places)
        layout = replace(layout, reference=self._reference(layout))
        kept = save_layout(self._path, layout)
        self._layout = layout
        return {"file": str(self._path), "kept": kept and kept.name}

    def _reopen(self, old: Layout) -> None:
        frame = self._source.frame
        try:
            self._layout = old.resized(frame.size, frame.stretch)
        except ValueError as error:
            self._marked = Check("todo", f"Mark the table afresh: {error}.")
            return
        self._marked = Check("good", "Marked as in the saved layout.")
        if fault := ViewCheck(self._layout).fault(0, (frame.y, frame.u, frame.v)):
            self._marked = Check("bad", f"This is not the view that was saved: {fault}.")

    def _placed(self, places: Places) -> Layout:
        if not (layout := self._layout) or self._marked.level != "good":
            raise ValueError("Mark the table first.")
        if not places.dealer or not places.boxes:
            raise ValueError("Click the dealer's spot and the boxes first.")
        numbers = sorted(places.boxes)
        dealer, *boxes = map(
            tuple, layout.to_mm([places.dealer, *map(places.boxes.__getitem__, numbers)]).tolist()
        )
        return replace(layout, dealer=dealer, boxes=dict(zip(numbers, boxes, strict=True)))

    def _problem(self, places: Places) -> str:
        """Why this could not be saved."""
        try:
            layout_text(self._placed(places))
        except ValueError as error:
            return str(error).partition("; centers")[0]
        return ""

    def _study(self, layout: Layout) -> tuple[list[CardRead], list[Outline]]:
        frame = self._source.frame
        if not self._studied or self._studied[:2] != (frame, layout):
            image, width = self._image(), layout.card_width(np.divide(frame.size, 2))
            reads = self._reader.read(image, width) if width >= _READABLE else []
            self._studied = frame, layout, reads, sheet_outlines(image) or card_outlines(image)
        return self._studied[2:]

    def _reference(self, layout: Layout) -> str:
        """The view with sheets and cards painted out, since those will be gone."""
        frame, (reads, outlines) = self._source.frame, self._study(layout)
        thumbnail, scale = shrink(frame.y), SIDE / max(frame.size)
        loose = np.zeros_like(thumbnail)
        for corners in [*(outline.corners for outline in outlines), *map(_corners, reads)]:
            center = corners.mean(axis=0)
            radius = 1.6 * np.linalg.norm(corners[0] - center)  # takes in the paper around a sheet's square
            cv2.circle(
                loose, np.rint(center * scale).astype(int).tolist(), round(radius * scale), 1, cv2.FILLED
            )
        return pack(cv2.inpaint(thumbnail, loose, 3, cv2.INPAINT_TELEA))

    def _image(self) -> Image:
        return self._source.frame.region(0, 0, *self._source.frame.size)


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
