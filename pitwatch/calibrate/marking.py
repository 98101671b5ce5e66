"""The ways to find the felt's plane: from cards or sheets, a measured rectangle, or play."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

from calibration.layout import Layout
from calibration.outlines import card_outlines, sheet_outlines
from calibration.sheet import SIDE_MM
from calibration.survey import Survey, survey
from calibration.thumbnail import SIDE, pack, shrink
from pitwatch.calibrate.cards import cards_among, check_width, survey_cards
from pitwatch.calibrate.play import Play
from vision.camera.frames import Frame
from vision.images import Floats
from vision.reader import Reader

_Coordinate = Annotated[float, Field(ge=-20_000, le=20_000, allow_inf_nan=False)]
_Length = Annotated[float, Field(allow_inf_nan=False)] | None
Pixel = tuple[_Coordinate, _Coordinate]

_INCH = 25.4


class Marking(BaseModel):
    """Only the fields that belong to `using` are looked at."""

    using: Literal["sheets", "poker", "bridge", "points"]
    lens: bool = False
    side: _Length = SIDE_MM  # of a sheet's square, as it was printed
    corners: list[Pixel] = Field(default=[], max_length=4)  # of a rectangle, in order
    lengths: tuple[_Length, _Length] = (None, None)  # of its first two sides


@dataclass(frozen=True, eq=False)
class Marked:
    """A plane, with the view in which it holds as its reference."""

    layout: Layout
    words: str
    outlines: list[Floats]  # of what it was marked from
    shows_empty_felt: bool = False  # the reference does, so it is the one to save


def mark(marking: Marking, frame: Frame, reader: Reader) -> Marked:
    """From one picture. Raises ValueError with words for the technician."""
    image = frame.region(0, 0, *frame.size)
    if marking.using == "points":
        return _from_rectangle(marking, frame)
    sheets = sheet_outlines(image)
    if marking.using == "sheets":
        side = _millimetres(marking.side, "The square's side", 80, 400)
        name, found = "sheets", survey(sheets, (side, side), frame.size, lens=marking.lens, name="sheets")
    elif sheets:  # paper has a card's shape, at three times its size
        raise ValueError("Marker sheets lie on the felt. Mark from those, or take them away.")
    else:
        shapes = card_outlines(image)
        cards = cards_among(shapes, image, reader)
        check_width(cards, shapes)
        name, found = "cards", survey_cards(cards, marking.using, frame.size, lens=marking.lens)
    reference = painted_out(frame, [each.corners for each in sheets or found.outlines])
    return _surveyed(
        Layout(frame.size, (0, 0), {}, found.homography, found.distortion, reference), found, name
    )


def mark_from_play(marking: Marking, play: Play) -> Marked:
    layout, found = play.layout(marking.using, lens=marking.lens)
    return replace(_surveyed(layout, found, "cards in play"), shows_empty_felt=True)


def painted_out(frame: Frame, loose: list[Floats]) -> str:
    """The view as a reference, without the sheets and cards at these corners, since those will be gone."""
    thumbnail, scale = shrink(frame.y), SIDE / max(frame.size)
    mask = np.zeros_like(thumbnail)
    for corners in loose:
        center = corners.mean(axis=0)
        radius = 1.6 * np.linalg.norm(corners[0] - center)  # takes in the paper around a sheet's square
        cv2.circle(mask, np.rint(center * scale).astype(int).tolist(), round(radius * scale), 1, cv2.FILLED)
    return pack(cv2.inpaint(thumbnail, mask, 3, cv2.INPAINT_TELEA))


def _surveyed(layout: Layout, found: Survey, name: str) -> Marked:
    words = f"Marked from {len(found.outlines)} {name}, which agree to {found.error:.1f} mm."
    lens = " The lens is corrected." if found.distortion else ""
    return Marked(layout, words + lens, [outline.corners for outline in found.outlines])


def _from_rectangle(marking: Marking, frame: Frame) -> Marked:
    if marking.lens:
        raise ValueError(
            "Four corners cannot measure a lens. Mark from cards or sheets, or leave it uncorrected."
        )
    corners = np.array(marking.corners, np.float32)
    if len(corners) < 4 or not cv2.isContourConvex(corners):
        raise ValueError("Click the rectangle's four corners, in order around it.")
    first, second = (_millimetres(length, "Each side", 150, 3000) for length in marking.lengths)
    second *= np.sign(cv2.contourArea(corners, oriented=True))  # so that the felt is not mirrored
    rectangle = np.array([(0, 0), (first, 0), (first, second), (0, second)], np.float32)
    homography = np.asarray(cv2.getPerspectiveTransform(corners, rectangle), np.float64)
    layout = Layout(frame.size, (0, 0), {}, homography, reference=painted_out(frame, []))
    return Marked(layout, "Marked from a measured rectangle.", [corners])


def _millimetres(length: float | None, name: str, least: float, most: float) -> float:
    if length and least <= length <= most:
        return length
    limits = f"{name} must be {least:g} to {most:,g} mm."
    if length and least <= length * _INCH <= most:
        raise ValueError(f"{limits} If {length:g} is in inches, type {length * _INCH:.0f}.")
    raise ValueError(limits)
