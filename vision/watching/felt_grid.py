"""The playing area as a coarse grid, square in millimetres. Sampling it costs next to nothing."""

import cv2
import numpy as np

from calibration.layout import CARD_WIDTH_MM, Layout
from table_state.observations import Point
from vision.camera.frames import Frame
from vision.images import Floats, Image, Mask

STEP = 6.0  # millimetres between samples
CARD_LENGTH_MM = 88.0
_MARGIN = 130.0  # beyond the bet circles and the dealer's spot
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])

Window = tuple[slice, slice]


class FeltGrid:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        places = np.array([layout.dealer, *layout.boxes.values()])
        # However few boxes there are, the dealer's row needs room.
        row = np.add(layout.dealer, 0.6 * np.linalg.norm(places - layout.dealer, axis=1).max() * _CORNERS)
        low, high = places.min(axis=0) - _MARGIN, places.max(axis=0) + _MARGIN
        if len(layout.boxes) < 5:
            low, high = np.minimum(low, row.min(axis=0)), np.maximum(high, row.max(axis=0))
        self._origin = low
        mm = np.stack(np.meshgrid(*(np.arange(a, b, STEP) for a, b in zip(low, high, strict=True))), axis=-1)
        self.shape = mm.shape[:2]
        self._pixels = layout.to_pixels(mm).reshape(mm.shape)
        self.in_view = np.asarray(((self._pixels >= 0) & (self._pixels < layout.image_size)).all(axis=2))
        self._luma_map = np.clip(self._pixels, 0, np.subtract(layout.image_size, 1)).astype(np.int16)
        self._chroma_map = self._luma_map // 2

    def luma(self, frame: Frame) -> Image:
        return _sample(frame.y, self._luma_map)

    def chroma(self, frame: Frame) -> tuple[Image, Image]:
        return _sample(frame.u, self._chroma_map), _sample(frame.v, self._chroma_map)

    def around(self, place: Point | Floats, reach: float) -> Window:
        """The samples within `reach` millimetres of a place, each way."""
        x, y = (np.subtract(place, self._origin) / STEP + 0.5).astype(int).tolist()
        steps = round(reach / STEP)
        return slice(max(y - steps, 0), max(y + steps + 1, 0)), slice(
            max(x - steps, 0), max(x + steps + 1, 0)
        )

    def under(self, center: Point, angle: float, margin: float) -> Floats:
        """The flat indices of the samples under a card, grown by `margin` millimetres on every side."""
        along = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        halves = np.array(
            [along * (CARD_LENGTH_MM / 2 + margin), along[::-1] * (-1, 1) * (CARD_WIDTH_MM / 2 + margin)]
        )
        outline = (center + _CORNERS @ halves - self._origin) / STEP
        mask = np.zeros(self.shape, np.uint8)
        cv2.fillConvexPoly(mask, np.rint(outline * 16).astype(np.int32), 1, shift=4)
        return np.flatnonzero(mask.view(bool) & self.in_view)

    def pixel_box(self, window: Window) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the part of the picture that holds these samples."""
        pixels = self._pixels[window]
        edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        left, top, right, bottom = np.clip(
            [edge.min(axis=0), edge.max(axis=0)], 0, self._layout.image_size
        ).ravel()
        return int(left), int(top), int(right), int(bottom)


def _sample(plane: Mask, places: Floats) -> Image:
    return cv2.remap(plane, places, np.empty(0), cv2.INTER_NEAREST)
