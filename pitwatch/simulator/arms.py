"""Arms, filled straight into a frame's planes. Warping a picture of one would take ten times as long."""

import cmath
import math

import cv2
import numpy as np

from calibration.layout import Layout
from pitwatch.simulator.motion import ARM_LENGTH, Pose
from vision.camera.frames import Frame
from vision.drawing.canvas import Colour, any_colour, colour, filled
from vision.images import Floats

_SHADOW = 14 + 18j  # millimetres from the arm


def _limb(near: float, far: float, near_half: float, far_half: float, aside: float = 0) -> list[complex]:
    """Six corners, in millimetres across the arm and back from its fingertips."""
    side = [(0.55 * near_half, near), (near_half, near + 0.7 * min(near_half, 12)), (far_half, far)]
    return [complex(aside + sign * x, y) for sign in (1, -1) for x, y in side[::sign]]


class Arm:
    def __init__(self, rng: np.random.Generator) -> None:
        skin = np.array([0.62, 0.74, 1]) * rng.uniform(90, 240)
        sleeve = np.array([(28, 25, 25), (228, 226, 224), any_colour(rng), skin][rng.integers(4)], float)
        fingers = [(12, -27), (0, -9), (5, 9), (22, 27), (70, -47)]
        parts = [
            *((_limb(tip, 125, 8, 9.5, aside), skin * rng.uniform(0.9, 1.02)) for tip, aside in fingers),
            (_limb(82, 185, 42, 29), skin),
            (_limb(175, 215, 35, 37), np.array([236, 236, 236])),
            (_limb(205, ARM_LENGTH, 42, 58), sleeve),
            (_limb(260, ARM_LENGTH, 3, 9, 14), sleeve * 0.8 + 12),  # folds
            (_limb(330, ARM_LENGTH, 2, 7, -22), sleeve * 0.86),
        ]
        self._outlines = np.array([_limb(20, ARM_LENGTH, 36, 58), *(outline for outline, _ in parts)])
        self._shades = [_yuv(colour(shade)) for _, shade in parts]

    def draw(self, frame: Frame, pose: Pose, layout: Layout) -> None:
        places = pose.place + self._outlines * cmath.rect(1, math.radians(pose.angle))
        places[0] += _SHADOW
        pixels = layout.to_pixels(np.stack([places.real, places.imag], axis=-1).reshape(-1, 2))
        shadow, *outlines = np.rint(pixels).astype(np.int32).reshape(len(places), -1, 2)
        _darken(frame, shadow)
        for outline, (y, u, v) in zip(outlines, self._shades, strict=True):
            cv2.fillConvexPoly(frame.y, outline, y)
            cv2.fillConvexPoly(frame.u, outline, u, shift=1)
            cv2.fillConvexPoly(frame.v, outline, v, shift=1)


def _darken(frame: Frame, outline: Floats) -> None:
    (left, top), (right, bottom) = np.maximum([outline.min(axis=0), outline.max(axis=0)], 0)
    under = frame.y[top:bottom, left:right]
    if under.size:
        shade = np.zeros_like(under)
        cv2.fillConvexPoly(shade, outline - np.array([left, top], np.int32), 10)
        cv2.subtract(under, shade, dst=under)


def _yuv(shade: Colour) -> tuple[int, int, int]:
    planes = Frame.from_bgr(0, filled(2, 2, shade))
    return int(planes.y[0, 0]), int(planes.u[0, 0]), int(planes.v[0, 0])
