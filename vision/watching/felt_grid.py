"""The playing area as a coarse grid, square in millimetres. Sampling it costs next to nothing."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from calibration.layout import CARD_WIDTH_MM, Layout
from table_state.observations import Point
from vision.camera.frames import Frame
from vision.images import Floats, Image, Mask, resize
from vision.watching.felt_network import STRIDE

STEP = 6.0  # millimetres between samples
CARD_LENGTH_MM = 88.0
_MARGIN = 130.0  # beyond the bet circles and the dealer's spot
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_TOP_VIEW_WIDTHS = 66.0, 120.0  # pixels a card: no fewer than the detector needs, no more than help

Window = tuple[slice, slice]


class TopView(NamedTuple):
    """Part of the felt as a camera straight above it would see it."""

    image: Image
    card_width: float
    to_mm: Floats  # the affine map from its pixels

    def places(self, pixels: Floats) -> Floats:
        return np.asarray(pixels @ self.to_mm[:, :2].T + self.to_mm[:, 2])


class FeltGrid:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._origin, end = _playing_area(layout)
        columns, rows = (np.ceil((end - self._origin) / STEP / STRIDE) * STRIDE).astype(int).tolist()
        self.shape = rows, columns
        mm = self._origin + np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1) * STEP
        self.places: Floats = mm  # of each sample
        pixels = layout.to_pixels(mm).reshape(mm.shape)
        in_picture = ((pixels >= 0) & (pixels < layout.image_size)).all(axis=2)
        self.in_view: Mask = in_picture & ~layout.ignores(mm)
        self._pixels = np.clip(np.nan_to_num(pixels), -8000, 24_000).astype(np.float32)
        last = np.subtract(layout.image_size, 1)
        self._luma_map = np.clip(self._pixels, 0, last).astype(np.int16)
        self._chroma_map = self._luma_map // 2
        self._fine_map = np.clip(resize(self._pixels, 2 * columns, 2 * rows), 0, last).astype(np.int16)
        here, right, below = layout.to_pixels(np.add(layout.dealer, [(0, 0), (1, 0), (0, 1)]))
        self._mirrored = np.linalg.det([right - here, below - here]) < 0  # a layout's y may run either way

    def luma(self, frame: Frame) -> Image:
        return _sample(frame.y, self._luma_map)

    def colours(self, frame: Frame, window: Window) -> Image:
        """YUV, with the luma averaged so that fine print does not flicker."""
        rows, columns = (slice(2 * side.start, 2 * side.stop) for side in window)
        chroma = [_sample(plane, self._chroma_map[window]) for plane in (frame.u, frame.v)]
        luma = resize(_sample(frame.y, self._fine_map[rows, columns]), *chroma[0].shape[::-1])
        return cv2.merge([luma, *chroma])

    def near(self, centers: Iterable[Point], reach: float) -> Mask:
        return np.asarray(
            np.any([np.linalg.norm(self.places - at, axis=2) < reach for at in centers], axis=0)
        )

    def whole(self) -> Window:
        return slice(0, self.shape[0]), slice(0, self.shape[1])

    def around(self, place: Point | Floats, reach: float) -> Window:
        """The samples within `reach` millimetres of a place, each way."""
        x, y = (np.subtract(place, self._origin) / STEP + 0.5).astype(int).tolist()
        steps = round(reach / STEP)
        rows, columns = (slice(max(at - steps, 0), max(at + steps + 1, 0)) for at in (y, x))
        return rows, columns

    def sees(self, place: Point | Floats) -> bool:
        return bool(self.in_view[self.around(place, 0)].any())

    def under(self, center: Point, angle: float, margin: float, sideways: float = 0) -> Floats:
        """The flat indices of the samples under a card, grown by `margin` millimetres, and more sideways."""
        along = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        halves = np.array(
            [
                along * (CARD_LENGTH_MM / 2 + margin),
                along[::-1] * (-1, 1) * (CARD_WIDTH_MM / 2 + margin + sideways),
            ]
        )
        outline = (center + _CORNERS @ halves - self._origin) / STEP
        mask = np.zeros(self.shape, np.uint8)
        cv2.fillConvexPoly(mask, np.rint(outline * 16).astype(np.int32), 1, shift=4)
        return np.flatnonzero(mask.view(bool) & self.in_view)

    def top_view(self, frame: Frame, window: Window) -> TopView | None:
        """None if the window is out of the picture. Cards are read here, where none is sheared."""
        pixels = self._pixels[window]
        if not self.in_view[window].any():
            return None
        x, y, across, down = cv2.boundingRect(np.maximum(pixels, 0).reshape(-1, 2))
        left, top = max(x - 4, 0), max(y - 4, 0)
        source: Image = frame.region(left, top, x + across + 4, y + down + 4)
        pixels = pixels - np.array([left, top], np.float32)
        width = self._layout.card_width((left + source.shape[1] / 2, top + len(source) / 2))
        while width > 1.5 * _TOP_VIEW_WIDTHS[1]:  # or it would alias
            source = cv2.resize(source, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            pixels, width = (pixels - 0.5) / 2, width / 2
        zoom = round(float(np.clip(width, *_TOP_VIEW_WIDTHS)) / CARD_WIDTH_MM * STEP + 0.3)  # pixels a sample
        planes = cv2.split(pixels[:, ::-1] if self._mirrored else pixels)
        xs, ys = (cv2.resize(plane, None, fx=zoom, fy=zoom) for plane in planes)
        smoothing = cv2.INTER_CUBIC if width < _TOP_VIEW_WIDTHS[0] else cv2.INTER_LINEAR
        image = cv2.remap(source, xs, ys, smoothing, borderValue=(96, 96, 96))
        first = self._origin + STEP * (np.array([window[1].start, window[0].start]) - 0.5 + 0.5 / zoom)
        to_mm = np.column_stack([np.eye(2) * STEP / zoom, first])
        if self._mirrored:
            to_mm = to_mm @ np.array([[-1, 0, image.shape[1] - 1], [0, 1, 0], [0, 0, 1]])
        return TopView(image, CARD_WIDTH_MM * zoom / STEP, to_mm)


def _playing_area(layout: Layout) -> tuple[Floats, Floats]:
    """Its least and greatest millimetres, as far as the picture reaches."""
    places = np.array([layout.dealer, *layout.boxes.values()])
    low, high = places.min(axis=0) - _MARGIN, places.max(axis=0) + _MARGIN
    if len(layout.boxes) < 5:  # however few boxes there are, the dealer's row needs room
        reach = max(np.linalg.norm(places - layout.dealer, axis=1).max(), 450)
        low, high = np.minimum(low, places[0] - reach), np.maximum(high, places[0] + reach)
    mm = np.mgrid[low[0] : high[0] : 64j, low[1] : high[1] : 64j].reshape(2, -1).T
    pixels = layout.to_pixels(mm)
    seen, slack = mm[((pixels >= 0) & (pixels < layout.image_size)).all(axis=1)], (high - low) / 63
    return np.maximum(low, seen.min(axis=0) - slack), np.minimum(high, seen.max(axis=0) + slack)


def _sample(plane: Mask, places: Floats) -> Image:
    return cv2.remap(plane, places, np.empty(0), cv2.INTER_NEAREST)
