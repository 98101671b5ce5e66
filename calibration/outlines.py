"""The corners of sheets and cards in a picture, to a fraction of a pixel, and how sharp their edges are."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.sheet import find_sheets
from calibration.thumbnail import Array

_MOST = 40


@dataclass(frozen=True, eq=False)
class Outline:
    corners: Array  # clockwise; the first side is a short one
    blur: float  # pixels: the standard deviation of the blur that would soften an edge this much


def sheet_outlines(image: Array) -> list[Outline]:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return _traced(255 - grey, find_sheets(grey))


def card_outlines(image: Array) -> list[Outline]:
    """White shapes of four sides that lie apart. Print can be among them, and any side may come first."""
    return traced_cards(image, card_quads(paper_in(image)))


def paper_in(image: Array) -> Array:
    """How white each pixel is. Coloured felt is dark in at least one channel, and paper in none."""
    blue, green, red = cv2.split(image)
    return cv2.min(cv2.min(blue, green), red)


def card_quads(white: Array) -> list[Array]:
    """Their rough corners, clockwise."""
    felt, paper = np.percentile(white[::4, ::4], (50, 99.8))
    quads: list[Array] = []
    for share in (0.45, 0.72):  # the second parts cards from pale print
        mask = (white > felt + share * (paper - felt)).astype(np.uint8)
        for quad in _quads_in(mask):
            if not any(cv2.pointPolygonTest(other, quad.mean(axis=0).tolist(), False) > 0 for other in quads):
                quads.append(quad)
    if not quads:
        return []
    areas = np.array([cv2.contourArea(quad) for quad in quads])
    # Bold letters can look like cards, and be more in number, but not in area.
    usual = np.quantile(areas, 0.5, weights=areas, method="inverted_cdf")
    return [quad for quad, area in zip(quads, areas, strict=True) if 0.2 < area / usual < 5]


def traced_cards(image: Array, quads: list[Array]) -> list[Outline]:
    return _traced(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), quads)


def _quads_in(paper: Array) -> Iterator[Array]:
    """Print that touches a card is thinner than the card, so it is worn away until the card stands alone."""
    side = max(paper.shape)
    contours, family = cv2.findContours(paper, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    solid = paper.copy()
    for contour, (*_, parent) in zip(contours, family[0] if contours else (), strict=True):
        # A pip or a court picture is filled in, but not the inside of a printed band.
        if parent >= 0 and max(cv2.boundingRect(contour)[2:]) < side / 12:
            cv2.drawContours(solid, [contour], 0, 1, cv2.FILLED)
    depths = cv2.distanceTransform(solid, cv2.DIST_L2, 5)
    for depth in (side / 480, side / 240, side / 150, side / 100, side / 75):
        cores = cv2.findContours((depths > depth).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for core in cores[0]:
            if (quad := _as_card(core, depth, paper)) is not None:
                yield quad


def _as_card(core: Array, depth: float, paper: Array) -> Array | None:
    """From what is left of a shape when `depth` pixels have been worn off it all round."""
    if (area := cv2.contourArea(core)) < (max(paper.shape) / 130) ** 2:
        return None
    hull, slack = cv2.convexHull(core), 7 * depth / max(paper.shape)  # thicker print leaves larger stumps
    if len(hull) < 4 or area < (0.92 - slack) * cv2.contourArea(hull):
        return None
    quad = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
    if area < (0.88 - slack) * cv2.contourArea(quad):
        return None
    quad = _grown(quad if cv2.contourArea(quad, oriented=True) > 0 else quad[::-1], depth)
    x, y, width, height = cv2.boundingRect(quad)
    if np.count_nonzero(paper[max(y, 0) : y + height, max(x, 0) : x + width]) < 0.35 * cv2.contourArea(quad):
        return None  # a printed frame
    sides = np.linalg.norm(np.roll(quad, -1, axis=0) - quad, axis=1)
    ratio = sides[1::2].sum() / sides[::2].sum()
    # Under a tilted camera a card can look square, or more than twice as long as it is wide.
    return np.roll(quad, int(ratio < 1), axis=0) if max(ratio, 1 / ratio) < 3 else None


def _grown(quad: Array, by: float) -> Array:
    """With each side moved outward. The corners are clockwise."""
    sides = np.roll(quad, -1, axis=0) - quad
    outward = sides[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(sides, axis=1, keepdims=True), 1e-6)
    before = np.roll(outward, 1, axis=0)
    reach = by / np.maximum(1 + (outward * before).sum(axis=1, keepdims=True), 0.2)
    return np.asarray(quad + reach * (outward + before), np.float32)


def _traced(grey: Array, quads: list[Array]) -> list[Outline]:
    """`grey` is lighter inside each quad than around it."""
    grey = grey.astype(np.float32) if quads else grey
    outlines = (_trace(grey, quad.astype(float)) for quad in quads[:_MOST])
    return [outline for outline in outlines if outline]


def _trace(grey: Array, quad: Array) -> Outline | None:
    """Corners are where the sides would meet, since a card's own are round."""
    reach = max(0.11 * float(np.linalg.norm(quad[1] - quad[0])), 5)
    if (quad < reach).any() or (quad > np.subtract(grey.shape[::-1], reach)).any():
        return None
    lines, blurs = zip(*(_edge(grey, quad[side - 1], quad[side], reach) for side in range(4)), strict=True)
    meetings = np.cross(np.array(lines), np.roll(lines, -1, axis=0))
    with np.errstate(all="ignore"):
        corners = meetings[:, :2] / meetings[:, 2:]
    return Outline(corners, float(np.median(blurs))) if np.abs(corners - quad).max() < 2 * reach else None


def _edge(grey: Array, start: Array, end: Array, reach: float) -> tuple[Array, float]:
    """The line of steepest fall in brightness near a side, as (a, b, c), and its blur."""
    outward = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
    along = start + np.linspace(0.12, 0.88, 24)[:, None] * (end - start)
    steps = np.arange(-reach, reach, 0.25)
    places = (along[:, None] + steps[:, None] * outward).astype(np.float32)
    profiles = cv2.remap(grey, places[..., 0].copy(), places[..., 1].copy(), cv2.INTER_CUBIC)
    slopes = -np.gradient(cv2.blur(profiles, (3, 1)), steps, axis=1)
    slopes *= np.abs(np.arange(len(steps)) - _straightest(slopes)[:, None]) < 0.15 * len(steps)
    steepest = np.maximum(slopes.max(axis=1), 1e-3)
    weights = np.maximum(slopes - 0.5 * steepest[:, None], 1e-9)
    points = along + (weights @ steps / weights.sum(axis=1))[:, None] * outward
    points = points[steepest >= 0.4 * np.median(steepest)]  # where white print adjoins, no edge shows
    dx, dy, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.01).ravel().astype(float)
    blur = np.median(np.ptp(profiles, axis=1) / steepest) / np.sqrt(2 * np.pi)
    return np.array([dy, -dx, dx * y - dy * x]), float(blur)


def _straightest(slopes: Array) -> Array:
    """For each row, its column on the straight line that falls all along. Print beside an edge does not."""
    ends = np.arange(0, slopes.shape[1], 2)
    first, last = (each.ravel() for each in np.meshgrid(ends, ends))
    lines = np.rint(np.linspace(first, last, len(slopes))).astype(int)
    falls = np.take_along_axis(np.sqrt(np.maximum(slopes, 0)), lines, axis=1)
    return np.asarray(lines[:, falls.sum(axis=0).argmax()])
