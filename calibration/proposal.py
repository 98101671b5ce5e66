"""Where the dealer and the boxes are, from where cards land and from what is printed on the felt.

Places are millimetres, as x + yj.
"""

import cmath
import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple, Self

import cv2
import numpy as np

from calibration.layout import Layout, Matrix, Point
from calibration.thumbnail import Array

_SAME_PLACE = 50.0
_BEHIND_DEALER = 130.0  # where lanes meet
_FIRST_CARD = 100.0  # from the middle of its bet circle
_BOXES_APART = 120.0
_STEP = 3.0  # millimetres to a pixel of the view from above
_REACH = 340  # pixels of that view, around the dealer
_NEAR_GUESS = 130.0
_FAINTEST_RING = 0.2
_PATCH = 27  # pixels around a bet circle's middle
_ALIKE, _HALF_ALIKE = 0.72, 0.5  # correlation


class Landing(NamedTuple):
    place: complex
    axis: complex  # along the card's long side, either way
    opens: bool  # it was the first card on the felt

    @classmethod
    def of(cls, corners: Matrix, opens: bool) -> Self | None:
        """From corners in millimetres, if they are about a card's."""
        a, b, c, d = (corners @ (1, 1j)).tolist()
        short, long = sorted([(b + c - a - d) / 2, (c + d - a - b) / 2], key=abs)
        is_card = 52 < abs(short) < 82 and 80 < abs(long) < 110
        return cls((a + b + c + d) / 4, _unit(long), opens) if is_card else None


def propose_places(landings: Sequence[Landing], felt: Array, plane: Layout) -> tuple[Point, dict[int, Point]]:
    """The dealer, and the boxes from the dealer's left.

    `landings` are in order of time, and `felt` is a grey picture of the empty table.
    """
    groups = _grouped(landings)
    dealer, axis = _up_card(landings, groups)
    firsts = [_middle(group) for group in groups if abs(((_middle(group) - dealer) / axis).real) > 70]
    if not firsts:
        return (dealer.real, dealer.imag), {}
    out = axis if ((sum(firsts) / len(firsts) - dealer) / axis).real > 0 else -axis
    hub = dealer - _BEHIND_DEALER * out
    firsts = [place for place in firsts if ((place - dealer) / out).real > 0]
    dealt = _apart([place + _FIRST_CARD * _unit(place - hub) for place in firsts])
    printed = _Print(felt, plane, dealer, hub, out)
    # The print also shows the boxes that nobody played. It is believed if it explains those that were.
    trials = [printed.copies_of(circle) for bet in dealt[:3] for circle in printed.circles_near(bet)]
    bets = list(max(trials, key=lambda found: _regularity(found) * _nearness(dealt, found), default={}))
    unexplained = [place for place in dealt if all(abs(place - bet) > _NEAR_GUESS for bet in bets)]
    bets = dealt if len(bets) < 2 or 2 * len(unexplained) > len(dealt) else bets + unexplained
    bets = _filled(sorted(bets, key=lambda bet: cmath.phase((bet - hub) / out)), hub)
    return (dealer.real, dealer.imag), {number: (bet.real, bet.imag) for number, bet in enumerate(bets, 1)}


class _Print:
    """The edges of the felt's print, seen from above."""

    def __init__(self, felt: Array, plane: Layout, dealer: complex, hub: complex, out: complex) -> None:
        self._corner, self._hub, self._out = dealer - _REACH * _STEP * (1 + 1j), hub, out
        down, across = np.indices((2 * _REACH, 2 * _REACH))
        self._places = self._corner + _STEP * (across + 1j * down)
        pixels = plane.to_pixels(np.stack([self._places.real, self._places.imag], axis=-1))
        pixels = pixels.reshape(*across.shape, 2).astype(np.float32)
        blur = _STEP / 2 * plane.card_width(pixels[_REACH, _REACH]) / 63
        above = cv2.remap(
            cv2.GaussianBlur(felt, (0, 0), blur),
            pixels[..., 0].copy(),
            pixels[..., 1].copy(),
            cv2.INTER_LINEAR,
            None,
            cv2.BORDER_REPLICATE,
        )
        self._in_view = ((pixels >= 0) & (pixels < plane.image_size)).all(axis=2)
        slopes = cv2.magnitude(cv2.Sobel(above, cv2.CV_32F, 1, 0), cv2.Sobel(above, cv2.CV_32F, 0, 1))
        edges = np.where(self._in_view, np.sqrt(slopes + 16), 4).astype(np.float32)
        self._edges = cv2.GaussianBlur(edges, (0, 0), 1.3)
        self._ringed = _ringed(above) * self._in_view

    def circles_near(self, guess: complex) -> list[complex]:
        """The middles of the rings of print that best surround a place near this one."""
        near = np.abs(self._places - guess) < _NEAR_GUESS
        return list(self._peaks(self._ringed * near, _FAINTEST_RING, 45))[:3]

    def copies_of(self, bet: complex) -> dict[complex, float]:
        """Every place on the arc that is printed as this one is, turned to face the dealer, and how alike."""
        middle, radius = (bet - self._corner) / _STEP, abs(bet - self._hub)
        bearings = np.angle((self._places - self._hub) / (bet - self._hub), deg=True)
        on_arc = (np.abs(np.abs(self._places - self._hub) / radius - 1) < 0.3) & self._in_view
        on_arc &= np.abs(np.angle((self._places - self._hub) / self._out, deg=True)) < 85
        on_arc &= self._ringed > 0.25 * self._ringed[round(middle.imag), round(middle.real)]
        scores = np.zeros(self._places.shape)
        for degrees in range(-160, 161, 8):
            # The boxes need not turn about the same point as the lanes do.
            if (where := on_arc & (np.abs(bearings - degrees) < 8 + 0.4 * abs(degrees))).any():
                turn = cv2.getRotationMatrix2D((middle.real, middle.imag), -degrees, 1)
                turn = turn + np.array([(0, 0, _PATCH - middle.real), (0, 0, _PATCH - middle.imag)])
                patch = cv2.warpAffine(self._edges, turn, (2 * _PATCH + 1,) * 2)
                scores = np.maximum(scores, self._likeness(patch, where))
        copies = self._peaks(scores, _ALIKE, _BOXES_APART)
        # A box that the picture's edge cuts is less alike, but lies where the others lead.
        row = sorted(copies, key=lambda place: cmath.phase((place - self._hub) / self._out))
        for first, second, last in (row[-3:], row[2::-1]) if len(row) > 2 else ():
            near = np.abs(self._places - last - (last - second) ** 2 / (second - first)) < _SAME_PLACE
            copies |= self._peaks(scores * near, _HALF_ALIKE, _BOXES_APART)
        return {place: copies[place] for place in _apart(list(copies))}  # an uneven row may lead back

    def _likeness(self, patch: Array, where: Array) -> Array:
        """Of the print around each of these places to the patch."""
        alike, inner = np.zeros(where.shape), where[_PATCH:-_PATCH, _PATCH:-_PATCH]
        left, top, width, height = cv2.boundingRect(inner.astype(np.uint8))
        if width:
            around = self._edges[top : top + height + 2 * _PATCH, left : left + width + 2 * _PATCH]
            matches = cv2.matchTemplate(around, patch, cv2.TM_CCOEFF_NORMED)
            alike[top + _PATCH :, left + _PATCH :][:height, :width] = matches
        return np.asarray(alike * where)

    def _peaks(self, scores: Array, least: float, apart: float) -> dict[complex, float]:
        """The highest first."""
        peaks: dict[complex, float] = {}
        while scores.flat[best := scores.argmax()] > least:
            peaks[place := complex(self._places.flat[best])] = float(scores.flat[best])
            scores = scores * (np.abs(self._places - place) >= apart)
        return peaks


def _up_card(landings: Sequence[Landing], groups: list[list[Landing]]) -> tuple[complex, complex]:
    """Its place and axis: in the dealer's row, where a card most often follows a player's."""
    likeliest = max(groups, key=lambda group: _like_the_dealer(group, groups))
    axis = cmath.sqrt(_unit(sum(landing.axis**2 for landing in likeliest)))
    offsets = ((each, (each.place - _middle(likeliest)) / axis) for each in landings)
    row = [each for each, offset in offsets if abs(offset.real) < _SAME_PLACE and abs(offset.imag) < 250]
    ups = [each for before, each in pairwise(landings) if each in row and before not in row]
    return _middle(_grouped(ups or row)[0]), axis


def _like_the_dealer(group: list[Landing], groups: list[list[Landing]]) -> int:
    """The dealer has a card in every round but never the first, and the players' cards point at it."""
    ways = [(_middle(group) - other[0].place) / other[0].axis for other in groups]
    pointing = sum(abs(way.real) > max(2 * abs(way.imag), 2 * _SAME_PLACE) for way in ways)
    return 2 * pointing + len(group) - 5 * sum(landing.opens for landing in group)


def _ringed(above: Array) -> Array:
    """How fully each place is enclosed by print that lies as far off on one side as on the other."""
    across, down = cv2.Sobel(above, cv2.CV_32F, 1, 0), cv2.Sobel(above, cv2.CV_32F, 0, 1)
    radii, ways = range(round(32 / _STEP), round(68 / _STEP)), np.exp(1j * np.pi * np.arange(8) / 8)
    rings = np.zeros((len(radii), *above.shape), np.float32)
    for way in ways:
        slopes = (across + 1j * down) / np.complex64(way)
        crossing = np.clip(np.abs(slopes.real) - np.abs(slopes.imag), 0, 40) / 40
        crossing = cv2.dilate(crossing, np.ones((3, 3), np.uint8))
        for ring, radius in zip(rings, radii, strict=True):
            x, y = round(radius * way.real), round(radius * way.imag)
            ring += np.minimum(np.roll(crossing, (y, x), (0, 1)), np.roll(crossing, (-y, -x), (0, 1)))
    return np.asarray(cv2.GaussianBlur(rings.max(axis=0) / len(ways), (0, 0), 1.5))


def _regularity(copies: dict[complex, float]) -> float:
    """Of a set of boxes: many, alike, and each as far from its neighbour as the others."""
    if len(copies) < 2:
        return 0
    gaps = [min(abs(one - other) for other in copies if other != one) for one in copies]
    return sum(alike - _HALF_ALIKE for alike in copies.values()) * min(gaps) / max(gaps)


def _grouped(landings: Sequence[Landing]) -> list[list[Landing]]:
    """By place, the largest group first."""
    groups, left = [], list(landings)
    while left:
        near = ([other for other in left if abs(other.place - one.place) < _SAME_PLACE] for one in left)
        groups.append(group := max(near, key=len))
        left = [landing for landing in left if landing not in group]
    return groups


def _apart(places: Sequence[complex]) -> list[complex]:
    """Those that are not too near an earlier one to be another box."""
    kept: list[complex] = []
    for place in places:
        if all(abs(place - other) >= _BOXES_APART for other in kept):
            kept.append(place)
    return kept


def _filled(bets: list[complex], hub: complex) -> list[complex]:
    """With a box in each space that is twice the usual, where chips or a hand hid its print."""
    spaces = [abs(after - before) for before, after in pairwise(bets)]
    if len(spaces) < 3:
        return bets
    filled = bets[:1]
    for (before, after), space in zip(pairwise(bets), spaces, strict=True):
        if 1.8 < space / median(spaces) < 2.2:
            filled.append(hub + (before - hub) * cmath.sqrt((after - hub) / (before - hub)))
        filled.append(after)
    return filled


def _nearness(dealt: Sequence[complex], bets: Collection[complex]) -> float:
    """Which tells the bet circles from the side-bet circles beside them."""
    misses = (min((abs(place - bet) for bet in bets), default=math.inf) for place in dealt)
    return sum(1 / (1 + (miss / _SAME_PLACE) ** 2) for miss in misses)


def _middle(group: Sequence[Landing]) -> complex:
    return sum(landing.place for landing in group) / len(group)


def _unit(direction: complex) -> complex:
    return direction / abs(direction)
