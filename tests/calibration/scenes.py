"""A table drawn flat, in millimetres, and then filmed by a camera whose every property is known."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from calibration.layout import parse_layout
from table_state.cards import DECK
from vision.drawing.canvas import paste
from vision.drawing.deck import Design, draw_face

PER_MM = 2
DEALER = (800, 250)
BOXES = {1: (1330, 520), 2: (1090, 700), 3: (800, 760), 4: (510, 700), 5: (270, 520)}
SPREAD = [(260, 230, 10), (800, 260, 40), (1340, 240, -25), (290, 690, 75), (820, 660, 0), (1320, 680, 20)]
_CORNERS = np.float32([(0, 0), (1600, 0), (1600, 900), (0, 900)])
_INK = (150, 215, 230)


@dataclass(frozen=True)
class View:
    size: tuple[int, int] = (1920, 1080)
    tilt: float = 0.04  # how much narrower the dealer's edge looks, on each side
    barrel: float = 0.0  # k1 of the polynomial lens model, which is not the product's

    @cached_property
    def _to_felt(self):
        corners = np.array([(self.tilt, 0.01), (1 - self.tilt, 0), (1, 0.99), (0, 1)]) * self.size
        return cv2.getPerspectiveTransform(np.float32(corners), _CORNERS)

    def to_mm(self, pixels):
        center = np.divide(self.size, 2)
        out = np.asarray(pixels, float).reshape(-1, 2) - center
        out *= 1 + self.barrel * (out**2).sum(axis=1, keepdims=True) / (center @ center)
        return cv2.perspectiveTransform((center + out)[None], self._to_felt)[0]

    def to_pixels(self, mm):
        assert not self.barrel
        return cv2.perspectiveTransform(np.array([mm], float), np.linalg.inv(self._to_felt))[0]

    def layout(self):
        ties = zip(self.to_pixels(_CORNERS).tolist(), _CORNERS.tolist(), strict=True)
        return parse_layout(
            {
                "version": 1,
                "image_size": self.size,
                "points": [{"pixel": pixel, "mm": mm} for pixel, mm in ties],
                "dealer": {"center": DEALER},
                "boxes": [{"number": number, "center": center} for number, center in BOXES.items()],
            }
        )

    @cached_property
    def _map(self):
        pixels = np.stack(np.meshgrid(*map(np.arange, self.size)), axis=-1)
        return np.float32(self.to_mm(pixels).reshape(pixels.shape) * PER_MM)

    def picture(self, cards=(), sheets=(), arms=(), printed=True):
        """Cards and sheets are (x, y, degrees). An arm reaches from the dealer's edge to (x, y)."""
        felt = _felt(printed).copy()
        for number, (x, y, angle) in enumerate(cards):
            paste(felt, _card(number), (x * PER_MM, y * PER_MM), angle)
        for x, y, angle in sheets:
            paste(felt, _sheet(), (x * PER_MM, y * PER_MM), angle)
        for x, y in arms:
            cv2.line(felt, (x * PER_MM, 0), (x * PER_MM + 60, y * PER_MM), (215, 210, 210), 95 * PER_MM)
        felt = cv2.GaussianBlur(felt, (0, 0), 0.4 * 1600 * PER_MM / self.size[0])
        return cv2.remap(felt, self._map, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@cache
def _felt(printed):
    felt = np.full((900 * PER_MM, 1600 * PER_MM, 3), (70, 115, 30), np.uint8)
    if printed:
        for center in BOXES.values():
            cv2.circle(felt, np.multiply(center, PER_MM), 48 * PER_MM, _INK, 6, cv2.LINE_AA)
        cv2.rectangle(felt, (1150, 0), (2050, 220), (25, 25, 25), cv2.FILLED)
        cv2.putText(felt, "BLACKJACK PAYS 3 TO 2", (1000, 800), cv2.FONT_HERSHEY_DUPLEX, 3.2, _INK, 6)
        cv2.putText(felt, "Insurance pays 2 to 1", (1100, 1020), cv2.FONT_HERSHEY_DUPLEX, 2.8, _INK, 5)
    return felt


@cache
def _card(number):
    return draw_face(DECK[number * 7 % 52], Design(length=88 / 63), 63 * PER_MM).image


@cache
def _sheet():
    from calibration.sheet import SIDE_MM, cells

    square = cv2.resize(cells(), (SIDE_MM * PER_MM,) * 2, interpolation=cv2.INTER_NEAREST)
    down, across = ((side - SIDE_MM) * PER_MM // 2 for side in (297, 210))
    page = np.pad(square, [(down, down), (across, across)], constant_values=255)
    return cv2.cvtColor(np.clip(page, 30, 235), cv2.COLOR_GRAY2BGRA)
