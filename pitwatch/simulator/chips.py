"""Stacks of chips. They share no code with those that the stack detector is trained on."""

from functools import lru_cache

import cv2
import numpy as np

from pitwatch.simulator.motion import Place, Stack
from vision.images import Floats, Image, resize

DIAMETER, THICKNESS = 39.0, 3.3  # millimetres
_FINE = 3  # pixels drawn for each one that is kept
# The usual colours of 1, 5, 25, 100, 500 and 1,000.
_VALUES = np.array(
    [(222, 226, 228), (48, 44, 188), (72, 132, 38), (36, 34, 34), (128, 56, 104), (48, 168, 230)]
)
COLOURS = len(_VALUES)


class ChipSet:
    """One house's chips: clay with inserts, ceramic printed to the edge, or plain with a foil stamp."""

    def __init__(self, rng: np.random.Generator, per_mm: float) -> None:
        self._per_mm, self._size = per_mm, round(DIAMETER * per_mm)
        x, y = np.meshgrid(*[np.linspace(-1, 1, self._size * _FINE)] * 2)
        self._radius, self._bearing = np.hypot(x, y), np.arctan2(y, x)
        self._make, self._inlay = rng.choice(["clay", "ceramic", "foil"]), rng.uniform(0.5, 0.68)
        self._bodies = _VALUES + rng.normal(0, 12, _VALUES.shape)
        self._marks = [(int(rng.choice([3, 4, 6, 8])), rng.uniform(70, 250, 3)) for _ in _VALUES]
        self.picture = lru_cache(256)(self._picture)

    def _picture(self, stack: Stack, lean: Place) -> Image:
        """From above, with its foot in the middle. Each millimetre of height is shifted by `lean`."""
        rise = lean * THICKNESS * self._per_mm
        margin = int(abs(rise) * stack.chips) + 3
        picture = np.zeros((self._size + 2 * margin,) * 2 + (4,), np.float32)
        rng = np.random.default_rng(stack.seed)
        for level in range(stack.chips + 1):
            at = rise * level + complex(*rng.normal(0, 0.35 * self._per_mm, 2)) * bool(level)
            chip = self._chip(stack.colour, rng.uniform(0, 2 * np.pi))
            chip[..., :3] *= 1 if level == stack.chips else (0.55, 0.75)[level % 2]  # the sides are in shade
            top, left = (margin + int(np.clip(round(by), -margin, margin)) for by in (at.imag, at.real))
            under, alpha = picture[top:, left:][: self._size, : self._size], chip[..., 3:] / 255
            under[:] = chip + under * (1 - alpha)
        picture[..., :3] *= 255 / np.maximum(picture[..., 3:], 1)
        return np.clip(picture, 0, 255).astype(np.uint8)

    def _chip(self, value: int, turn: float) -> Floats:
        """BGRA, with the colours multiplied by the alpha."""
        radius, bearing = self._radius, self._bearing + turn
        body, (count, mark) = self._bodies[value], self._marks[value]
        face = np.empty((*radius.shape, 3), np.float32)
        face[:] = body
        # From the nearest edge mark's middle line, so that inserts have parallel sides.
        across = np.abs(radius * np.sin((bearing + np.pi / count) % (2 * np.pi / count) - np.pi / count))
        if self._make == "ceramic":
            face += (28 * np.cos(count * 3 * bearing + 7 * radius))[..., None]
            face[(radius > 0.84) & (across < 0.2)] = mark
        else:
            face[(radius > 0.74) & (across < 0.17)] = mark
            face[(radius > 0.74) & (across < 0.05)] = 235
        self._middle(face, bearing, value)
        chip = np.dstack([np.clip(face, 0, 255), np.full_like(radius, 255)]) * (radius <= 1)[..., None]
        return resize(chip.astype(np.float32), self._size, self._size)

    def _middle(self, face: Floats, bearing: Floats, value: int) -> None:
        radius, is_foil = self._radius, self._make == "foil"
        ink = (90, 190, 220) if is_foil else self._bodies[value] * 0.45
        if not is_foil:
            face[radius < self._inlay] = (214, 222, 226)
        face[np.abs(radius - self._inlay) < 0.025] = ink
        face[(np.abs(radius - 0.8 * self._inlay) < 0.05) & (np.sin(19 * bearing) * np.sin(bearing) > 0.1)] = (
            ink
        )
        figure, name = np.zeros(radius.shape, np.uint8), ("1", "5", "25", "100", "500", "1K")[value]
        font, middle = cv2.FONT_HERSHEY_TRIPLEX, len(radius) / 2
        scale = middle * self._inlay / 22 / max(len(name), 1.3)
        (width, height), _ = cv2.getTextSize(name, font, scale, 3)
        cv2.putText(
            figure, name, (round(middle - width / 2), round(middle + height / 2)), font, scale, 255, 3
        )
        xs, ys = ((middle * (1 + radius * wave(bearing))).astype(np.float32) for wave in (np.cos, np.sin))
        face[cv2.remap(figure, xs, ys, cv2.INTER_NEAREST) > 0] = ink
