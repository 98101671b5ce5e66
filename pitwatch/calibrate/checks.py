"""Whether this view is good enough to read cards in, in words for a technician."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import Literal, NamedTuple

import cv2
import numpy as np

from calibration.layout import CARD_WIDTH_MM, Layout
from calibration.outlines import Outline
from calibration.view_check import MOVED, ViewCheck
from vision.camera.frames import Frame
from vision.images import Floats
from vision.reader import CardRead

GOOD_WIDTH, LEAST_WIDTH = 60, 50  # pixels across a card
SOFT, BLURRED = 1.2, 1.5  # millimetres of blur on the felt
_CARD_AREA = CARD_WIDTH_MM * 88
_WRONG_SIZE = 0.09  # more than a bridge card differs from a poker card


class Check(NamedTuple):
    level: Literal["good", "warn", "bad", "todo"]
    fact: str
    remedy: str = ""

    def as_json(self) -> dict[str, str]:
        return {"level": self.level, "text": f"{self.fact} {self.remedy}".strip()}


def marking_check(
    layout: Layout, marks: Sequence[Floats], frame: Frame, cards: Sequence[Outline]
) -> Check | None:
    """What is wrong, if this picture is not the view that was marked. `marks` outline where to look."""
    if not layout.boxes:
        places = [(x, y) for corners in marks for x, y in layout.to_mm(corners).tolist()]
        layout = replace(layout, dealer=places[0], boxes=dict(enumerate(places)))
    again = "Put it back, or mark the table again."
    if (fault := ViewCheck(layout).fault(0, (frame.y, frame.u, frame.v))) == MOVED:
        return Check("bad", "This is not the view that was marked: the camera has moved or zoomed.", again)
    if fault:
        return Check("bad", f"The marking cannot be checked while {fault}.")
    # Cards show a zoom even on a felt with no print.
    areas = [cv2.contourArea(layout.to_mm(card.corners).astype(np.float32)) for card in cards]
    if len(areas) > 1 and abs((scale := math.sqrt(median(areas) / _CARD_AREA)) - 1) > _WRONG_SIZE:
        return Check("bad", f"Cards measure {scale:.0%} of their size, so the camera has zoomed.", again)
    if not layout.reference:
        fact = "The saved layout has no reference picture, so nothing shows that it fits this view."
        return Check("warn", fact, "Look at the grid and the pins, or mark the table again.")
    return None


def size_check(layout: Layout, *, placed: bool) -> Check:
    """At the worst place where cards land, or in the middle of the picture until those are known."""
    places = {"in the middle": layout.to_mm([[side / 2 for side in layout.image_size]])[0].tolist()}
    if placed:
        places = {f"at box {number}": at for number, at in layout.boxes.items()}
        places["at the dealer"] = layout.dealer
    width, where = min((layout.card_width(layout.to_pixels([at])[0]), name) for name, at in places.items())
    fact = f"{math.floor(width)} px wide {where}"
    advice = f"Zoom in or raise the resolution until they are {GOOD_WIDTH} px."
    if width >= GOOD_WIDTH:
        return Check("good", f"Cards are big enough: {fact}.")
    if width >= LEAST_WIDTH:
        return Check("warn", f"Cards are on the small side: {fact}.", advice)
    return Check("bad", f"Cards are too small to read well: {fact}.", advice)


def focus_check(layout: Layout, outlines: Sequence[Outline]) -> Check:
    if not outlines:
        return Check("todo", "Lay a card face up, by itself, to check the focus.")
    blur = median(
        each.blur * CARD_WIDTH_MM / layout.card_width(each.corners.mean(axis=0)) for each in outlines
    )
    fact, advice = f"{blur:.1f} mm of blur", "Focus on the felt, and clean the lens."
    if blur <= SOFT:
        return Check("good", f"The picture is sharp: {fact}.")
    if blur <= BLURRED:
        return Check("warn", f"The picture is soft: {fact}.", advice)
    return Check("bad", f"The picture is too blurred to read well: {fact}.", advice)


def reading_check(reads: Sequence[CardRead]) -> Check:
    faces = [read for read in reads if read.face == "up"]
    if not faces:
        return Check("todo", "No card is read. Lay one face up at each box, and compare it with its label.")
    sure = sum(not read.doubtful for read in faces)
    if sure == len(faces):
        return Check("good", f"{sure} of {sure} cards read surely. Compare them with their labels.")
    return Check("warn", f"{sure} of {len(faces)} cards read surely. Look for glare where a label is amber.")
