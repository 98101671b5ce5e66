"""The part of the picture that the camera checks look at."""

import cv2
import numpy as np

from calibration.layout import Layout
from calibration.thumbnail import SIDE, Array

_MARGIN_MM = 220.0  # around the boxes and the dealer; beyond it are people


def playing_area(layout: Layout) -> Array:
    """A mask of a thumbnail's size: around the dealer and the boxes, less the areas to ignore."""
    scale = max(layout.image_size) / SIDE
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = _MARGIN_MM * np.column_stack([np.cos(turn), np.sin(turn)])
    outline = layout.to_pixels(np.array([layout.dealer, *layout.boxes.values()])[:, None] + ring) / scale
    area = np.zeros([max(round(side / scale), 1) for side in layout.image_size[::-1]], np.uint8)
    cv2.fillConvexPoly(area, cv2.convexHull(outline.astype(np.int32)), 255)
    if layout.ignore:
        pixels = (np.moveaxis(np.indices(area.shape)[::-1], 0, -1) + 0.5) * scale
        ignored = layout.ignores(layout.to_mm(pixels)).reshape(area.shape).astype(np.uint8)
        area[cv2.dilate(ignored, np.ones((5, 5), np.uint8)) > 0] = 0  # a thumbnail is blurred
    return area
