"""One picture from a camera, kept as the decoder left it. Converting them all would be too slow."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

LONGEST_WAIT = 1.2  # seconds from one picture to the next, past which the time between them is a gap


@dataclass(frozen=True, slots=True)
class Coded:
    """One picture as a camera compressed it, to be shown `delay` seconds after it is decoded."""

    time: float
    codec: str
    data: bytes
    is_key: bool
    delay: float = 0.0


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """4:2:0 planes in video range (BT.601). Width and height are even; `u` and `v` are half of each."""

    time: float
    y: Pixels
    u: Pixels
    v: Pixels
    stretch: float = 1.0  # by how much it was widened, since its pixels were not stored square
    follows_break: bool = False  # damaged pictures were left out before it, or its film's clock started again
    is_repeat: bool = False  # a film held the picture before it until this time

    @classmethod
    def from_bgr(cls, time: float, image: Pixels) -> "Frame":
        """From an OpenCV picture. An odd last row or column is dropped."""
        height, width = (side & ~1 for side in image.shape[:2])
        planes = np.asarray(cv2.cvtColor(image[:height, :width], cv2.COLOR_BGR2YUV_I420), np.uint8)
        u, v = planes[height:].reshape(2, height // 2, width // 2)
        return cls(time, planes[:height], u, v)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.y.shape[1], self.y.shape[0]

    def region(self, x0: int, y0: int, x1: int, y1: int) -> Pixels:
        """This part in BGR, as slicing a whole picture would give it, clipped to the frame."""
        width, height = self.size
        x0, x1 = (min(max(x, 0), width) for x in (x0, x1))
        y0, y1 = (min(max(y, 0), height) for y in (y0, y1))
        if x1 <= x0 or y1 <= y0:
            return np.zeros((max(y1 - y0, 0), max(x1 - x0, 0), 3), np.uint8)
        # A colour sample covers two pixels each way, so convert whole samples and trim afterwards.
        left, top, right, bottom = x0 // 2, y0 // 2, (x1 + 1) // 2, (y1 + 1) // 2
        luma = self.y[2 * top : 2 * bottom, 2 * left : 2 * right]
        planes = (luma, self.u[top:bottom, left:right], self.v[top:bottom, left:right])
        packed = np.concatenate(planes, axis=None).reshape(-1, luma.shape[1])
        image = cv2.cvtColor(packed, cv2.COLOR_YUV2BGR_I420)
        return np.ascontiguousarray(image[y0 % 2 :, x0 % 2 :][: y1 - y0, : x1 - x0], np.uint8)
