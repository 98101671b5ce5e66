"""The empty table as the camera sees it: plain, or printed as a casino's is."""

import cmath
import math
from collections.abc import Iterable

import cv2
import numpy as np

from calibration.layout import Layout
from pitwatch.simulator.motion import Place, unit
from vision.drawing.canvas import Colour, any_colour, filled, ink, stamp
from vision.drawing.props import lettering
from vision.images import Image, resize

_GOLD, _WHITE, _DARK = (120, 200, 215), (225, 232, 232), (70, 30, 60)
_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 60))
_CARD = np.array([-44 - 31j, 44 - 31j, 44 + 31j, -44 + 31j])
_PAY_TABLES = (
    (
        "PERFECT PAIRS",
        "Perfect pair ....... 25 to 1",
        "Coloured pair ..... 12 to 1",
        "Mixed pair ......... 6 to 1",
    ),
    ("21+3", "Straight flush ..... 30 to 1", "Three of a kind ... 20 to 1", "Flush ................ 5 to 1"),
    ("MATCH THE DEALER", "1 SUITED MATCH PAYS 9 TO 1", "2 MATCHES PAY 8 TO 1", "MIN $5   MAX $500"),
)


def draw_felt(layout: Layout, rng: np.random.Generator, shade: Colour, *, printed: bool) -> Image:
    width, height = layout.image_size
    lighting = resize(rng.integers(0, 14, (3, 4), np.uint8), width, height)
    nap = resize(rng.integers(0, 6, (height // 3, width // 3), np.uint8), width, height)
    felt = cv2.add(filled(width, height, shade), cv2.merge([lighting + nap] * 3))
    is_pale = sum(shade) > 400
    printer = _Printer(felt, layout, rng, (_DARK, (40, 40, 150)) if is_pale else (_GOLD, _WHITE))
    if printed:
        printer.casino()
    else:
        for bet in layout.boxes.values():
            printer.line(complex(*bet) + 42 * _CIRCLE, printer.inks[0])
        ink(
            felt,
            lettering("SIMULATED TABLE"),
            width / 2,
            height / 14,
            width / 5,
            height / 36,
            printer.inks[0],
        )
    return felt


class _Printer:
    """Places are in millimetres. `up` is the way that the top of a piece of print points."""

    def __init__(
        self, felt: Image, layout: Layout, rng: np.random.Generator, inks: tuple[Colour, Colour]
    ) -> None:
        self.inks = inks
        self._felt, self._layout, self._rng = felt, layout, rng
        self._dealer, self._bets = complex(*layout.dealer), [complex(*bet) for bet in layout.boxes.values()]
        self._out = unit(sum(self._bets) / len(self._bets) - self._dealer)

    def casino(self) -> None:
        rng, out = self._rng, self._out
        center, radius = self._dealer - 130 * out, rng.uniform(400, 460)
        self._along("BLACKJACK PAYS 3 TO 2 - SIMULATED TABLE", center, radius - 48, 22, self.inks[0])
        self._along("PAYS 2 TO 1  INSURANCE  PAYS 2 TO 1", center, radius, 30, self.inks[1])
        arc = out * np.exp(1j * np.linspace(-1.15, 1.15, 50))
        self.line(center + np.concatenate([(radius - 26) * arc, (radius + 26) * arc[::-1]]), self.inks[1])
        self._boxes()
        for side in (1j, -1j):
            self._pay_table(self._dealer + out * (20 + rng.uniform(150, 200) * side), out)
        self._shape(
            self._dealer + out * (150 - 20 * rng.random() + 0.9 * _CARD * 1j), any_colour(rng), "LOGO", -out
        )
        self._tray()

    def line(self, outline: Iterable[Place], shade: Colour) -> None:
        cv2.polylines(self._felt, [self._pixels(outline)], True, shade, 2, cv2.LINE_AA, shift=4)

    def _boxes(self) -> None:
        """A logo for each bet, and side-bet circles that could pass for backs and cut cards."""
        rng, logo = self._rng, any_colour(self._rng)
        outline = (48 * _CIRCLE, _CARD, 46 * _CIRCLE + 9 * _CIRCLE**-2)[rng.integers(3)]
        pale = [(205, 225, 235), (60, 205, 240), (215, 215, 215)][rng.integers(3)]
        side_bet = (rng.uniform(20, 30) * _CIRCLE, 0.7 * _CARD)[rng.integers(2)]
        for number, bet in enumerate(self._bets):
            up = unit(self._dealer - bet)
            self._shape(bet + up * outline, logo, "Casino", up)
            self._shape(bet + up * (45 + 78j + side_bet), pale, "21+3", up)
            self._shape(bet + up * (45 - 70j + 19 * _CIRCLE), logo, "PP", up)
            if number % 2:
                self._pay_table(bet - up * (85 + 70j), up)

    def _shape(self, outline: Image, shade: Colour, name: str, up: Place) -> None:
        cv2.fillPoly(self._felt, [self._pixels(outline)], shade, cv2.LINE_AA, shift=4)
        self.line(outline, self.inks[0])
        height = 1.6 * np.abs(outline - outline.mean()).mean() / max(len(name), 4)
        self._text(name, outline.mean(), up, height, _DARK if sum(shade) > 400 else _WHITE)

    def _pay_table(self, place: Place, up: Place) -> None:
        for number, text in enumerate(_PAY_TABLES[self._rng.integers(len(_PAY_TABLES))]):
            self._text(text, place - up * 13 * (number - 1.5), up, 9, self.inks[number > 0])

    def _tray(self) -> None:
        def slot(left: float, right: float, near: float, shade: Colour) -> None:
            corners = np.array([near + left * 1j, near + right * 1j, -260 + right * 1j, -260 + left * 1j])
            cv2.fillPoly(self._felt, [self._pixels(self._dealer + self._out * corners)], shade, shift=4)

        slot(-245, 245, -105, (22, 22, 26))
        for left in range(-230, 200, 47):
            slot(left, left + 39, -self._rng.uniform(115, 190), any_colour(self._rng))

    def _along(self, text: str, center: Place, radius: float, height: float, shade: Colour) -> None:
        for number, letter in enumerate(text):
            outward = self._out * cmath.rect(1, (len(text) / 2 - 0.5 - number) * 0.8 * height / radius)
            if letter.isalnum():
                self._text(letter, center + radius * outward, -outward, 0.85 * height, shade)

    def _text(self, text: str, place: Place, up: Place, height: float, shade: Colour) -> None:
        glyphs = lettering(text)
        per_mm = 1.3 * self._layout.card_width(self._pixels([place])[0] / 16) / 63
        glyphs = resize(glyphs, glyphs.shape[1] * height * per_mm / len(glyphs), math.ceil(height * per_mm))
        center, right, below = self._pixels([place, place + 10j * up, place - 10 * up]) / 16
        axes = np.column_stack([right - center, below - center]) / (10 * per_mm)
        matrix = np.column_stack([axes, center - axes @ np.divide(glyphs.shape[::-1], 2)])
        stamp(self._felt, cv2.merge([filled(glyphs.shape[1], len(glyphs), shade), glyphs]), matrix, shadow=0)

    def _pixels(self, places: Iterable[Place]) -> Image:
        """In sixteenths."""
        return np.round(16 * self._layout.to_pixels([(at.real, at.imag) for at in places])).astype(np.int32)
