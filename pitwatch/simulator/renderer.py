"""What an overhead camera would see. Only what moved since the last frame is drawn again."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import cycle, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from calibration.layout import CARD_WIDTH_MM, Layout
from pitwatch.simulator.arms import Arm
from pitwatch.simulator.chips import ChipSet
from pitwatch.simulator.faces import Faces
from pitwatch.simulator.felt_print import draw_felt
from pitwatch.simulator.look import FELTS, PLAIN, Look
from pitwatch.simulator.motion import ARMS, Place, Sprite, Stack, Thing, unit
from pitwatch.simulator.tables import lean_at
from table_state.cards import DECK, UNKNOWN, Card
from vision.camera.frames import Frame
from vision.drawing.backs import draw_back, draw_cut_card
from vision.drawing.canvas import colour, die_cut, filled, stamp
from vision.drawing.deck import Design, draw_face
from vision.drawing.props import draw_chip
from vision.images import Floats, Image, resize

Rectangle = tuple[int, int, int, int]  # left, top, right, bottom

_BLACK = (16, 128, 128)
_FAINT_SHADOW = 0.12
_VISITS_EVERY, _VISIT = 19.0, 9.0  # seconds
_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_ONLOOKER = 550 * np.cos(_TURN) + 210j * np.sin(_TURN)
_SHADOW = 6  # pixels that a stamp may touch beyond its outline


class _Placed(NamedTuple):
    image: Image
    matrix: Floats
    bounds: Rectangle


class Renderer:
    def __init__(
        self, layout: Layout, rng: np.random.Generator, faces: Faces | None = None, look: Look = PLAIN
    ) -> None:
        self._layout, self._look, felt = layout, look, look.felt or FELTS[0]
        # Pictures of things are kept a little finer than the camera sees them.
        self._per_mm = 1.3 * layout.card_width(layout.to_pixels([layout.dealer])[0]) / CARD_WIDTH_MM
        self._images = _draw_things(rng, faces, self._per_mm, "pale-backs" in look.details)
        self._felt = draw_felt(layout, rng, felt, printed="print" in look.details)
        sleeve = colour(np.add(felt, 9)) if look.sleeves == "felt" else look.sleeves  # as the felt is lit
        shadow = 14 + 18j if look.shadows is None else 45 + 55j
        self._arms: dict[Thing, Arm] = {
            "dealer": Arm(rng, layout, shadow, sleeve),
            "player": Arm(rng, layout, shadow, sleeve),
        }
        self._clean = Frame.from_bgr(0, self._felt)
        self._noise = cycle(rng.integers(0, 3, (5, *self._clean.y.shape), np.uint8))
        self._chips = [self._images["chip"], *(draw_chip(rng, len(self._images["chip"])) for _ in range(4))]
        self._shown: dict[Sprite, _Placed] = {}
        # The clean picture is kept in the light and in shadow, so that a frame is mostly copied.
        self._lit, self._shaded = (Frame.from_bgr(0, self._felt) for _ in range(2))
        self._light = math.nan
        self._chip_set = ChipSet(rng, self._per_mm)

    def frame(self, time: float, sprites: Sequence[Sprite], light: float = 1) -> Frame:
        """The picture of these things, listed from the felt upward, with a sensor's faint noise."""
        if round(light, 2) != self._light:
            self._light = round(light, 2)
            self._illuminate((0, 0, *self._clean.size))
        before = self._shown
        lying = [sprite for sprite in sprites if sprite.thing not in ARMS]
        self._shown = {sprite: before.get(sprite) or self._place(sprite) for sprite in lying}
        both = before | self._shown
        for area in _merged(both[sprite].bounds for sprite in before.keys() ^ self._shown.keys()):
            self._redraw(area)
            self._illuminate(area)
        luma = np.asarray(cv2.add(self._lit.y, next(self._noise)), np.uint8)
        frame = Frame(time, luma, self._lit.u.copy(), self._lit.v.copy())
        arms = [(self._arms[thing], pose) for thing, pose in sprites if thing in ARMS]
        for outline in [*self._onlooker(time), *(arm.outlines(pose)[0] for arm, pose in arms)]:
            self._cast_shadow(frame, outline)
        for arm, pose in arms:
            arm.draw(frame, pose, self._light)
        return frame

    def _illuminate(self, area: Rectangle) -> None:
        shadows = _FAINT_SHADOW if self._look.shadows is None else self._look.shadows
        for picture, light in ((self._lit, self._light), (self._shaded, self._light * (1 - shadows))):
            for clean, plane, dark in zip(
                _part(self._clean, area), _part(picture, area), _BLACK, strict=True
            ):
                cv2.convertScaleAbs(clean, plane, light, dark * (1 - light))

    def _onlooker(self, time: float) -> list[Floats]:
        """The shadow of somebody who leans over the table now and then, at another box each time."""
        visit, moment = divmod(time, _VISITS_EVERY)
        if not self._look.shadows or moment > _VISIT:
            return []
        bets, dealer = list(self._layout.boxes.values()), complex(*self._layout.dealer)
        bet = complex(*bets[int(visit) * 3 % len(bets)])
        depth = 950 * min(1.5 * math.sin(math.pi * moment / _VISIT), 1)
        outline = bet + unit(dealer - bet) * (_ONLOOKER + depth - 1150)
        return [
            np.rint(self._layout.to_pixels(np.column_stack([outline.real, outline.imag]))).astype(np.int32)
        ]

    def _cast_shadow(self, frame: Frame, outline: Floats) -> None:
        sides = pairwise([*outline.tolist(), outline[0].tolist()])
        clipped = (cv2.clipLine((0, 0, *frame.size), *side) for side in sides)
        corners = np.array([end for is_seen, *ends in clipped if is_seen for end in ends] or [(0, 0)])
        (left, top), (right, bottom) = corners.min(axis=0) & ~1, (corners.max(axis=0) + 1) & ~1
        area = left, top, right, bottom
        if _overlap(area, area):
            for shaded, plane, shift in zip(
                _part(self._shaded, area), _part(frame, area), (0, 1, 1), strict=True
            ):
                mask = np.zeros(plane.shape, np.uint8)
                cv2.fillConvexPoly(mask, outline - np.array([left, top], np.int32), 1, shift=shift)
                cv2.copyTo(shaded, mask, plane)

    def _place(self, sprite: Sprite) -> _Placed:
        thing, (place, angle, turned, _) = sprite
        is_card = isinstance(thing, Card)
        if isinstance(thing, Stack):
            image = self._chip_set.picture(thing, self._lean(place))
        else:
            image = self._images[UNKNOWN if is_card and turned < 0.5 else thing]
        if thing == "chip" and "side-bets" in self._look.details:
            image = self._chips[round(angle) % len(self._chips)]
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

    def _lean(self, place: Place) -> Place:
        """In coarse steps, so that a stack on the move is seldom drawn again."""
        lean = lean_at(place, self._look.tilt or 0)
        return complex(round(lean.real * 5), round(lean.imag * 5)) / 5

    def _redraw(self, area: Rectangle) -> None:
        left, top, right, bottom = area
        x, y = max(left - _SHADOW, 0), max(top - _SHADOW, 0)  # shadows fall in from just outside
        patch = self._felt[y : bottom + _SHADOW, x : right + _SHADOW].copy()
        for image, matrix, bounds in self._shown.values():
            if _overlap(area, bounds):
                stamp(patch, image, matrix - [[0, 0, x], [0, 0, y]])
        planes = Frame.from_bgr(0, patch[top - y : bottom - y, left - x : right - x])
        for plane, new in zip(_part(self._clean, area), (planes.y, planes.u, planes.v), strict=True):
            plane[:] = new


def _part(frame: Frame, area: Rectangle) -> tuple[Image, Image, Image]:
    left, top, right, bottom = area
    halved = np.s_[top // 2 : bottom // 2, left // 2 : right // 2]
    return frame.y[top:bottom, left:right], frame.u[halved], frame.v[halved]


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


def _draw_things(
    rng: np.random.Generator, faces: Faces | None, per_mm: float, pale_backs: bool
) -> dict[Thing, Image]:
    width, design = round(CARD_WIDTH_MM * per_mm), Design()
    faces = faces or {card: draw_face(card, design, 2 * width).image for card in DECK}
    back = draw_back(rng, 2 * width)
    if pale_backs:
        back[..., :3] = 0.3 * back[..., :3] + 0.7 * 238
    cards: list[tuple[Thing, Image]] = [*faces.items(), (UNKNOWN, back)]
    cards.append(("cut", draw_cut_card(rng, 2 * width)))
    images: dict[Thing, Image] = {
        "chip": draw_chip(rng, round(39 * per_mm)),
        "shoe": die_cut(filled(round(200 * per_mm), round(110 * per_mm), (34, 30, 30))),
        "rack": die_cut(filled(round(130 * per_mm), round(110 * per_mm), (30, 26, 60))),
    }
    for card, image in cards:
        images[card] = resize(image, width, width * design.length)
    return images
