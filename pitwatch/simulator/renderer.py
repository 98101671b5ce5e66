"""What an overhead camera would see. Only what moved since the last frame is drawn again."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import NamedTuple

import cv2
import numpy as np

from calibration.layout import CARD_WIDTH_MM, Layout
from pitwatch.simulator.arms import Arm
from pitwatch.simulator.faces import Faces
from pitwatch.simulator.motion import ARMS, Sprite, Thing
from table_state.cards import DECK, UNKNOWN, Card
from vision.camera.frames import Frame
from vision.drawing.backs import draw_back, draw_cut_card
from vision.drawing.canvas import Colour, die_cut, filled, ink, stamp
from vision.drawing.deck import Design, draw_face
from vision.drawing.props import draw_chip, lettering
from vision.images import Floats, Image, resize

Rectangle = tuple[int, int, int, int]  # left, top, right, bottom

FELTS = [(92, 104, 24), (52, 112, 30), (140, 78, 28), (48, 36, 124), (104, 48, 78), (62, 58, 54)]
_PRINT = (120, 200, 215)
_SHADOW = 6  # pixels that a stamp may touch beyond its outline


class _Placed(NamedTuple):
    image: Image
    matrix: Floats
    bounds: Rectangle


class Renderer:
    def __init__(
        self, layout: Layout, rng: np.random.Generator, faces: Faces | None = None, felt: Colour = FELTS[0]
    ) -> None:
        self._layout = layout
        # Pictures of things are kept a little finer than the camera sees them.
        self._per_mm = 1.3 * layout.card_width(layout.to_pixels([layout.dealer])[0]) / CARD_WIDTH_MM
        self._images = _draw_things(rng, faces, self._per_mm)
        self._felt = _draw_felt(layout, rng, felt)
        self._arms: dict[Thing, Arm] = {"dealer": Arm(rng), "player": Arm(rng)}
        self._clean = Frame.from_bgr(0, self._felt)
        self._noise = cycle(rng.integers(0, 3, (5, *self._clean.y.shape), np.uint8))
        self._shown: dict[Sprite, _Placed] = {}

    def frame(self, time: float, sprites: Sequence[Sprite], light: float = 1) -> Frame:
        """The picture of these things, listed from the felt upward, with a sensor's faint noise."""
        before = self._shown
        lying = [sprite for sprite in sprites if sprite.thing not in ARMS]
        self._shown = {sprite: before.get(sprite) or self._place(sprite) for sprite in lying}
        both = before | self._shown
        for area in _merged(both[sprite].bounds for sprite in before.keys() ^ self._shown.keys()):
            self._redraw(area)
        frame = Frame(time, self._clean.y.copy(), self._clean.u.copy(), self._clean.v.copy())
        for thing, pose in sprites:
            if thing in ARMS:
                self._arms[thing].draw(frame, pose, self._layout)
        if light != 1:
            for plane, dark in ((frame.y, 16), (frame.u, 128), (frame.v, 128)):
                cv2.convertScaleAbs(plane, plane, light, dark * (1 - light))
        cv2.add(frame.y, next(self._noise), dst=frame.y)
        return frame

    def _place(self, sprite: Sprite) -> _Placed:
        thing, (place, angle, turned, _) = sprite
        is_card = isinstance(thing, Card)
        image = self._images[UNKNOWN if is_card and turned < 0.5 else thing]
        height, width = image.shape[:2]
        down = 1j * cmath.rect(1 / self._per_mm, math.radians(angle))
        across = -1j * down * max(abs(math.cos(math.pi * turned)), 0.05)  # a turning card looks narrow
        # Over one thing, the camera's perspective is as good as affine.
        points = (place, place + across, place + down)
        center, right, below = self._layout.to_pixels([(point.real, point.imag) for point in points])
        axes = np.column_stack([right - center, below - center])
        half = np.array([width - 1, height - 1]) / 2
        reach = np.abs(axes) @ half + _SHADOW
        # Even bounds keep whole colour samples.
        left, top = (np.clip(center - reach, 0, self._clean.size) // 2 * 2).astype(int).tolist()
        end_x, end_y = (np.clip(center + reach + 2, 0, self._clean.size) // 2 * 2).astype(int).tolist()
        return _Placed(image, np.column_stack([axes, center - axes @ half]), (left, top, end_x, end_y))

    def _redraw(self, area: Rectangle) -> None:
        left, top, right, bottom = area
        x, y = max(left - _SHADOW, 0), max(top - _SHADOW, 0)  # shadows fall in from just outside
        patch = self._felt[y : bottom + _SHADOW, x : right + _SHADOW].copy()
        for image, matrix, bounds in self._shown.values():
            if _overlap(area, bounds):
                stamp(patch, image, matrix - [[0, 0, x], [0, 0, y]])
        planes = Frame.from_bgr(0, patch[top - y : bottom - y, left - x : right - x])
        self._clean.y[top:bottom, left:right] = planes.y
        halved = np.s_[top // 2 : bottom // 2, left // 2 : right // 2]
        self._clean.u[halved], self._clean.v[halved] = planes.u, planes.v


def _overlap(one: Rectangle, other: Rectangle) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _merged(rectangles: Iterable[Rectangle]) -> list[Rectangle]:
    """Join those that overlap, so that little is drawn twice."""
    areas: list[Rectangle] = []
    for rectangle in rectangles:
        if _overlap(rectangle, rectangle):  # else it is empty, being out of view
            joined = [rectangle, *(area for area in areas if _overlap(area, rectangle))]
            lefts, tops, rights, bottoms = zip(*joined, strict=True)
            areas = [area for area in areas if area not in joined]
            areas.append((min(lefts), min(tops), max(rights), max(bottoms)))
    return areas


def _draw_things(rng: np.random.Generator, faces: Faces | None, per_mm: float) -> dict[Thing, Image]:
    width, design = round(CARD_WIDTH_MM * per_mm), Design()
    faces = faces or {card: draw_face(card, design, 2 * width).image for card in DECK}
    cards: list[tuple[Thing, Image]] = [*faces.items(), (UNKNOWN, draw_back(rng, 2 * width))]
    cards.append(("cut", draw_cut_card(rng, 2 * width)))
    images: dict[Thing, Image] = {
        "chip": draw_chip(rng, round(39 * per_mm)),
        "shoe": die_cut(filled(round(200 * per_mm), round(110 * per_mm), (34, 30, 30))),
        "rack": die_cut(filled(round(130 * per_mm), round(110 * per_mm), (30, 26, 60))),
    }
    for card, image in cards:
        images[card] = resize(image, width, width * design.length)
    return images


def _draw_felt(layout: Layout, rng: np.random.Generator, shade: Colour) -> Image:
    width, height = layout.image_size
    lighting = resize(rng.integers(0, 14, (3, 4), np.uint8), width, height)
    nap = resize(rng.integers(0, 6, (height // 3, width // 3), np.uint8), width, height)
    felt = filled(width, height, shade) + cv2.merge([lighting + nap] * 3)
    turn = np.linspace(0, 2 * np.pi, 60)
    for bet in layout.boxes.values():
        circle = layout.to_pixels(np.add(bet, 42 * np.column_stack([np.cos(turn), np.sin(turn)])))
        cv2.polylines(felt, [np.round(circle * 16).astype(np.int32)], True, _PRINT, 2, cv2.LINE_AA, shift=4)
    ink(felt, lettering("SIMULATED TABLE"), width / 2, height / 14, width / 5, height / 36, _PRINT)
    return felt
