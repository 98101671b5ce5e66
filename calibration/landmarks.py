"""Bits of the table that stay put, such as print and the rack's corners, and where they are now."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.thumbnail import Array

# Lengths are in pixels of a thumbnail.
_HALF = 7  # of a landmark's side
_SEARCH = 6
_SPACING = 22
_MOST = 48
_FAINTEST = 4e-4  # corner strength, in a picture brought to a standard brightness
_ALIKE = 0.75  # correlation, which light does not change
_HAZY = 0.45  # of its contrast; through more haze a card looks like felt
_HOME = 1.5


@dataclass(eq=False)
class Landmark:
    x: int
    y: int
    patch: Array
    since: float
    seen: float  # when it was last at home
    offset: float | None = 0.0  # how far from home it was last found, if at all

    @property
    def is_home(self) -> bool:
        return self.offset is not None and self.offset <= _HOME

    def relit(self, thumbnail: Array) -> "Landmark":
        """As it looks in another kind of light, in which a dye may be paler than its ground, or darker."""
        scores = np.abs(self._scores(thumbnail))
        _, best, _, (x, y) = cv2.minMaxLoc(scores)
        return replace(self, patch=self._match(thumbnail, x, y).copy()) if best > _ALIKE else replace(self)

    def _scores(self, thumbnail: Array) -> Array:
        around = _around(thumbnail, self.x, self.y, _HALF + _SEARCH)
        return cv2.matchTemplate(around, self.patch, cv2.TM_CCOEFF_NORMED)

    def _match(self, thumbnail: Array, x: int, y: int) -> Array:
        return _around(thumbnail, self.x + x - _SEARCH, self.y + y - _SEARCH, _HALF)

    def look(self, thumbnail: Array) -> None:
        _, best, _, (x, y) = cv2.minMaxLoc(self._scores(thumbnail))
        match = self._match(thumbnail, x, y)
        is_found = best > _ALIKE and _contrast(match) > _HAZY * _contrast(self.patch)
        self.offset = math.hypot(x - _SEARCH, y - _SEARCH) if is_found else None


def find_landmarks(thumbnail: Array, area: Array, time: float, known: list[Landmark]) -> list[Landmark]:
    """The best corners inside the mask `area`, spread out and away from the `known` ones."""
    if len(known) >= _MOST:
        return []
    edge = _HALF + _SEARCH
    free = np.zeros_like(area)
    free[edge:-edge, edge:-edge] = area[edge:-edge, edge:-edge]
    for landmark in known:
        cv2.circle(free, (landmark.x, landmark.y), _SPACING, 0, cv2.FILLED)
    strength = cv2.cornerMinEigenVal(thumbnail, 9)
    np.multiply(strength, free > 0, out=strength)
    faintest = _FAINTEST * (max(cv2.mean(thumbnail, area)[0], 40) / 100) ** 2
    found: list[Landmark] = []
    while len(known) + len(found) < _MOST:
        _, best, _, (x, y) = cv2.minMaxLoc(strength)
        if best < faintest:
            break
        found.append(Landmark(x, y, _around(thumbnail, x, y, _HALF).copy(), time, time))
        cv2.circle(strength, (x, y), _SPACING, 0, cv2.FILLED)
    return found


class Tripwire:
    """A few pixels on each landmark: cheap enough for every frame, and upset by any change of the view."""

    def __init__(self, luma: Array, landmarks: list[Landmark], scale: float) -> None:
        # Few rows, since each one costs a trip to memory.
        across, down = (np.linspace(-0.7 * _HALF, 0.7 * _HALF, count) for count in (9, 4))
        pattern = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        some = landmarks[:: math.ceil(len(landmarks) / 12)]
        centers = np.array([(landmark.x, landmark.y) for landmark in some])
        self._places = ((centers[:, None] + pattern + 0.5) * scale).astype(int)
        self._samples = sample(luma, self._places)
        self._armed, self._contrast = _centred(self._samples)
        # No one landmark can use up the slack, so a passing arm rarely does.
        typical = np.abs(self._armed).mean(axis=1, keepdims=True)
        self._cap = np.repeat(np.minimum(2 * typical, 255), len(pattern), axis=1).astype(np.uint8)
        self._slack = 0.12 * float(self._cap.sum())

    def is_tripped(self, luma: Array) -> bool:
        samples = sample(luma, self._places)
        # Every call counts here, with caches that the decoder has just emptied; most frames need only one.
        if (
            cv2.norm(samples, self._samples, cv2.NORM_L1) < self._slack
            or cv2.norm(cv2.min(cv2.absdiff(samples, self._samples), self._cap), cv2.NORM_L1) < self._slack
        ):
            return False
        self._samples = samples
        samples, contrast = _centred(samples)
        alike = np.einsum("ij,ij->i", samples, self._armed) > _ALIKE * contrast * self._contrast
        return bool(np.count_nonzero(alike & (contrast > 0.6 * self._contrast)) < 0.55 * len(alike))


def _centred(samples: Array) -> tuple[Array, Array]:
    """Each row less its mean, and the length of what is left."""
    rows = samples - samples.sum(axis=1, keepdims=True) / samples.shape[1]
    return rows, np.sqrt(np.einsum("ij,ij->i", rows, rows))


def sample(plane: Array, places: Array) -> Array:
    """The pixels at these whole (x, y)."""
    return np.asarray(plane[places[..., 1], places[..., 0]])


def _contrast(patch: Array) -> float:
    """Relative to the brightness above black, so that dimming leaves it alone."""
    mean, deviation = cv2.meanStdDev(patch)
    return float(deviation.item() / max(mean.item() - 16, 4))


def _around(thumbnail: Array, x: int, y: int, reach: int) -> Array:
    return thumbnail[y - reach : y + reach + 1, x - reach : x + reach + 1]
