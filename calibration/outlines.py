"""The corners of sheets and cards in a picture, to a fraction of a pixel, and how sharp their edges are."""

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
    """White rectangles that lie apart. Coloured felt is dark in at least one channel, and paper in none."""
    white = cv2.min(cv2.min(image[..., 0], image[..., 1]), image[..., 2])
    felt, paper = np.percentile(white[::4, ::4], (50, 99.7))
    mask = (white > felt + 0.45 * (paper - felt)).astype(np.uint8)
    solid = cv2.drawContours(mask.copy(), _blobs(mask), -1, 1, cv2.FILLED)
    # Parts a card from print that it touches.
    thick = np.ones((max(max(mask.shape) // 160, 3),) * 2, np.uint8)
    blobs = _blobs(cv2.morphologyEx(solid, cv2.MORPH_OPEN, thick))
    quads = [quad for blob in blobs if (quad := _as_card(blob, mask)) is not None]
    if quads:  # bold letters can look like cards, and be more in number, but not in area
        areas = np.array([cv2.contourArea(quad) for quad in quads])
        usual = np.quantile(areas, 0.5, weights=areas, method="inverted_cdf")
        quads = [quad for quad, area in zip(quads, areas, strict=True) if 0.4 < area / usual < 2.5]
    return _traced(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), quads)


def _blobs(mask: Array) -> list[Array]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _as_card(blob: Array, paper: Array) -> Array | None:
    if (area := cv2.contourArea(blob)) < 900:
        return None
    x, y, width, height = cv2.boundingRect(blob)
    if np.count_nonzero(paper[y : y + height, x : x + width]) < 0.35 * area:  # a printed ring or frame
        return None
    hull = cv2.convexHull(blob)
    if len(hull) < 4 or area < 0.88 * cv2.contourArea(hull):
        return None
    quad = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
    if cv2.contourArea(quad, oriented=True) < 0:
        quad = quad[::-1]
    sides = np.linalg.norm(np.roll(quad, -1, axis=0) - quad, axis=1)
    ratio = sides[1::2].sum() / sides[::2].sum()
    if cv2.contourArea(hull) < 0.88 * cv2.contourArea(quad) or not 1.2 < max(ratio, 1 / ratio) < 2:
        return None
    return np.roll(quad, int(ratio < 1), axis=0)


def _traced(grey: Array, quads: list[Array]) -> list[Outline]:
    """`grey` is lighter inside each quad than around it."""
    grey = grey.astype(np.float32)
    outlines = (_trace(grey, quad.astype(float)) for quad in quads[:_MOST])
    return [outline for outline in outlines if outline]


def _trace(grey: Array, quad: Array) -> Outline | None:
    """Corners are where the sides would meet, since a card's own are round."""
    reach = max(0.07 * float(np.linalg.norm(quad[1] - quad[0])), 4)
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
    profiles = cv2.remap(grey, places, np.empty(0), cv2.INTER_CUBIC)
    slopes = -np.gradient(cv2.blur(profiles, (3, 1)), steps, axis=1)
    steepest = np.maximum(slopes.max(axis=1), 1e-3)
    weights = np.maximum(slopes - 0.5 * steepest[:, None], 1e-9)
    points = along + (weights @ steps / weights.sum(axis=1))[:, None] * outward
    dx, dy, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.01).ravel().astype(float)
    blur = np.median(np.ptp(profiles, axis=1) / steepest) / np.sqrt(2 * np.pi)
    return np.array([dy, -dx, dx * y - dy * x]), float(blur)
