"""Cutting cards out of a photo by their edges alone, for designs in which the reader finds nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from table_state.cards import DECK, RANKS, SUITS, Card
from vision.images import Floats, Image, resize
from vision.learning.lessons import rows_of

WIDTH = 160  # pixels: more tells the reader nothing
_SEARCHED = 2400  # pixels along a photo's long side
_NARROWEST = 40  # pixels
_LAYOUT = "lay the cards apart on plain cloth, a row to a suit: spades, hearts, diamonds, clubs, ace to king"

Pictures = dict[Card, list[Image]]


class Cutout(NamedTuple):
    image: Image  # upright, WIDTH across
    center: Floats  # in the photo
    width: float


def cut_out(photo: Image) -> list[Cutout]:
    """Every card that lies whole and apart on plain cloth."""
    scale = min(1, _SEARCHED / max(photo.shape))
    small = resize(photo, photo.shape[1] * scale, len(photo) * scale)
    outlines = cv2.findContours(_off_the_cloth(small), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    corners = [found for outline in outlines if (found := _corners(outline)) is not None]
    cutouts = [_squared_up(photo, (four + 0.5) / scale - 0.5) for four in corners]
    usual = np.median([cutout.width for cutout in cutouts] or [0])
    return [cutout for cutout in cutouts if max(0.7 * usual, _NARROWEST) < cutout.width < 1.4 * usual]


def named_by_place(photos: Sequence[Sequence[Cutout]]) -> Pictures:
    """For a deck laid out in order, over one photo or several. Raises ValueError if it is not."""
    rows = [row for cutouts in photos for row in _top_down(rows_of(cutouts, axis=0))]
    lengths = [len(row) for row in rows]
    if lengths not in ([13] * 4, [12] * 4):
        raise ValueError(f"the rows hold {', '.join(map(str, lengths)) or 'no'} cards; {_LAYOUT}")
    redness = [np.mean([_redness(cutout.image) for cutout in row]) for row in rows]
    if min(redness[0], redness[3]) > redness[1] + 1 or max(redness[0], redness[3]) > redness[1] + 3:
        raise ValueError(f"the second row is not the red one; {_LAYOUT}")
    ranks = RANKS if lengths[0] == 13 else RANKS.replace("T", "")  # a Spanish deck
    return {
        Card(rank, suit): [cutout.image]
        for suit, row in zip(SUITS, rows, strict=True)
        for rank, cutout in zip(ranks, row, strict=True)
    }


def contact_sheet(faces: Pictures, backs: Sequence[Image]) -> Image:
    """Each picture under the name that it was given, for a person to check."""
    named = [(str(card), faces[card][0]) for card in DECK if card in faces] + [
        ("back", back) for back in backs[:13]
    ]
    sheet = np.zeros((-(-len(named) // 13) * 170, 13 * 110, 3), np.uint8)
    for place, (name, picture) in enumerate(named):
        top, left = place // 13 * 170 + 25, place % 13 * 110 + 5
        sheet[top : top + 140, left : left + 100] = resize(picture, 100, 140)
        cv2.putText(
            sheet, name, (left, top - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 1, cv2.LINE_AA
        )
    return sheet


def _off_the_cloth(photo: Image) -> Image:
    """The cloth's colour is that of the photo's rim."""
    lab = cv2.cvtColor(cv2.GaussianBlur(photo, (3, 3), 0), cv2.COLOR_BGR2Lab).astype(np.float32)
    cloth = np.median(np.concatenate([lab[0], lab[-1], lab[:, 0], lab[:, -1]]), axis=0)
    # Light counts for less than colour, since it is never even; and the root keeps dark backs with white.
    unlike = np.sqrt(np.linalg.norm((lab - cloth) * (0.6, 1.5, 1.5), axis=2)) * 14
    levels: Image = np.clip(unlike, 0, 255).astype(np.uint8)
    return np.asarray(cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[1])


def _corners(outline: Floats) -> Floats | None:
    """Clockwise from one end of a short side, if the outline has the shape of a card."""
    hull = cv2.convexHull(outline)
    if len(hull) < 4 or cv2.contourArea(hull) < 400:
        return None
    four: Floats = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(4, 2)
    four = four if cv2.contourArea(four, oriented=True) > 0 else four[::-1]
    sides = np.linalg.norm(np.roll(four, -1, axis=0) - four, axis=1)
    ends = sides[:2] + sides[2:]
    if cv2.contourArea(outline) < 0.85 * cv2.contourArea(four) or not 1.15 < ends.max() / ends.min() < 1.8:
        return None
    first = min((ends.argmin(), ends.argmin() + 2), key=lambda corner: four[corner].sum())
    return np.roll(four, -int(first), axis=0)


def _squared_up(photo: Image, corners: Floats) -> Cutout:
    width = float(np.linalg.norm(corners[1] - corners[0]))
    across, down = round(width), round(width * 1.4)
    # Inside the edge, so that no cloth comes with it.
    target = np.array([(-1, -1), (across, -1), (across, down), (-1, down)], np.float32)
    flat = cv2.warpPerspective(
        photo, cv2.getPerspectiveTransform(corners.astype(np.float32), target), (across, down)
    )
    return Cutout(resize(flat, WIDTH, WIDTH * 1.4), corners.mean(axis=0), width)


def _top_down(rows: list[list[Cutout]]) -> list[list[Cutout]]:
    return sorted(rows, key=lambda row: float(np.mean([cutout.center[1] for cutout in row])))


def _redness(picture: Image) -> float:
    return float(cv2.cvtColor(picture, cv2.COLOR_BGR2Lab)[..., 1].mean())
