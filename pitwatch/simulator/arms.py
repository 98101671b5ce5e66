"""Arms, filled straight into a frame's planes. Warping a picture of one would take ten times as long."""

import cmath
import math
from functools import lru_cache

import cv2
import numpy as np

from calibration.layout import Layout
from pitwatch.simulator.motion import Pose
from vision.camera.frames import Frame
from vision.drawing.canvas import Colour, any_colour, colour
from vision.images import Floats

_LENGTH = 1600  # millimetres: out of the picture, even under a tilted camera
_BLACK = (16, 128, 128)


def _limb(near: float, far: float, near_half: float, far_half: float, aside: float = 0) -> list[complex]:
    """Six corners, in millimetres across the arm and back from its fingertips."""
    side = [(0.55 * near_half, near), (near_half, near + 0.7 * min(near_half, 12)), (far_half, far)]
    return [complex(aside + sign * x, y) for sign in (1, -1) for x, y in side[::sign]]


class Arm:
    """`shadow` is how far its shadow falls from it, in millimetres. A chosen sleeve has no white cuff."""

    def __init__(
        self, rng: np.random.Generator, layout: Layout, shadow: complex, sleeve: Colour | str | None = None
    ) -> None:
        skin = np.array([0.62, 0.74, 1]) * rng.uniform(90, 240)
        cloth = np.array([(28, 25, 25), (228, 226, 224), any_colour(rng), skin][rng.integers(4)], float)
        if sleeve:
            cloth = skin if sleeve == "bare" else np.array(sleeve, float)
        fingers = [(12, -27), (0, -9), (5, 9), (22, 27), (70, -47)]
        parts = [
            *((_limb(tip, 125, 8, 9.5, aside), skin * rng.uniform(0.9, 1.02)) for tip, aside in fingers),
            (_limb(82, 185, 42, 29), skin),
            (_limb(175, 215, 35, 37), cloth if sleeve else np.array([236, 236, 236])),
            (_limb(205, _LENGTH, 42, 82), cloth),
            (_limb(260, _LENGTH, 3, 18, 14), cloth * 0.8 + 12),  # folds
            (_limb(330, _LENGTH, 2, 16, -22), cloth * 0.86),
        ][: -2 if sleeve == "bare" else None]
        self._shapes = np.array([_limb(20, _LENGTH, 36, 82), *(outline for outline, _ in parts)])
        shades = np.array([[colour(shade) for _, shade in parts]], np.uint8)
        planes = Frame.from_bgr(0, shades.repeat(2, axis=0).repeat(2, axis=1))
        self._shades = np.column_stack([planes.y[0, ::2], planes.u[0], planes.v[0]]).astype(float) - _BLACK
        self._layout, self._shadow = layout, shadow
        self.outlines = lru_cache(8)(self._outlines)  # an arm rests for much of the time

    def _outlines(self, pose: Pose) -> Floats:
        """Of its shadow and then of each part, in pixels."""
        places = pose.place + self._shapes * cmath.rect(1, math.radians(pose.angle))
        places[0] += self._shadow
        pixels = self._layout.to_pixels(np.stack([places.real, places.imag], axis=-1))
        return np.rint(pixels).astype(np.int32).reshape(len(places), -1, 2)

    def draw(self, frame: Frame, pose: Pose, light: float) -> None:
        shades = (self._shades * light + _BLACK).tolist()
        for outline, (y, u, v) in zip(self.outlines(pose)[1:], shades, strict=True):
            cv2.fillConvexPoly(frame.y, outline, y)
            cv2.fillConvexPoly(frame.u, outline, u, shift=1)
            cv2.fillConvexPoly(frame.v, outline, v, shift=1)
