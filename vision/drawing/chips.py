"""Chips of many makes, as seen from above and from the side."""

from typing import NamedTuple

import cv2
import numpy as np

from vision.drawing.canvas import Colour, any_colour, colour, filled, ink
from vision.images import Image, Mask, resize

DIAMETER, THICKNESS = 39 / 63, 3.3 / 63  # in card widths
_SIZE, _MIDDLE = 96, (48, 48)
_WHITE, _BLACK = (235, 235, 235), (30, 28, 30)
_BODIES = [(40, 40, 200), (60, 140, 40), _BLACK, _WHITE, (170, 80, 30), (140, 50, 120), (60, 200, 235)]
_BODIES += [(40, 120, 235), (175, 150, 235), (140, 140, 140), (130, 190, 220)]  # orange, pink, grey and buff


class Chip(NamedTuple):
    top: Image
    rim: Image  # a disc in the colours of its edge, of which a stack shows a sliver


def draw_any_chip(rng: np.random.Generator, diameter: int, words: list[Mask]) -> Chip:
    """`words` may be printed on its inlay."""
    body = any_colour(rng)
    if rng.random() < 0.75:
        body = colour(_BODIES[rng.integers(len(_BODIES))] + rng.normal(0, 20, 3))
    marks = [_WHITE if rng.random() < 0.5 and sum(body) < 560 else any_colour(rng), any_colour(rng)]
    if rng.random() < 0.25:  # a pale or worn chip's marks hardly show
        marks = [colour(np.add(body, rng.uniform(0.1, 0.4) * np.subtract(mark, body))) for mark in marks]
    rim = filled(_SIZE, _SIZE, body)
    _draw_edge_marks(rim, rng, marks)
    top, inner = rim.copy(), int(rng.integers(31, 46))
    cv2.circle(top, _MIDDLE, inner, body, -1, cv2.LINE_AA)
    _draw_inlay(top, rng, inner, (body, marks[0]), words)
    if rng.random() < 0.6:
        cv2.circle(top, _MIDDLE, 47, colour(np.multiply(body, rng.uniform(0.4, 1.3))), 2, cv2.LINE_AA)
    if rng.random() < 0.5:
        top = _glossed(top, rng)
    if rng.random() < 0.15:  # a camera that exposes for dark felt burns a pale chip out
        burn = rng.uniform(0.15, 0.5)
        top, rim = (
            cv2.convertScaleAbs(disc, alpha=burn, beta=rng.uniform(225, 290) - 190 * burn)
            for disc in (top, rim)
        )
    alpha = np.zeros((_SIZE, _SIZE), np.uint8)
    cv2.circle(alpha, _MIDDLE, 47, 255, -1, cv2.LINE_AA)
    shaded = cv2.convertScaleAbs(rim, alpha=rng.uniform(0.5, 0.95))
    return Chip(*(resize(cv2.merge([disc, alpha]), diameter, diameter) for disc in (top, shaded)))


def _glossed(top: Image, rng: np.random.Generator) -> Image:
    """Plastic and foil catch the light in patches, which washes their colours out."""
    patches = rng.normal(size=(cells := rng.choice([2, 4, 12]), cells)).astype(np.float32)
    sheen = resize(patches, _SIZE, _SIZE)[..., None] * rng.uniform(0.03, 0.2) + rng.uniform(0, 0.35)
    return np.asarray(np.clip(top + (255 - top) * sheen, 0, 255), np.uint8)


def _draw_edge_marks(disc: Image, rng: np.random.Generator, marks: list[Colour]) -> None:
    count = rng.choice([2, 3, 3, 4, 4, 6, 6, 6, 8, 8, 12])
    arc, stripes = min(360 / count * rng.uniform(0.2, 0.55), 55), rng.choice([1, 1, 2, 3])
    between = rng.random() < 0.25
    for start in np.arange(count) * 360 / count:
        for stripe in range(stripes):
            first, last = arc * stripe / stripes, arc * (stripe + 1) / stripes
            cv2.ellipse(disc, _MIDDLE, (52, 52), start, first, last, marks[stripe % 2], -1, cv2.LINE_AA)
        if between:  # dice, suits or a word moulded between the marks
            turn = np.radians(start + arc / 2 + 180 / count)
            place = round(48 + 41 * np.cos(turn)), round(48 + 41 * np.sin(turn))
            cv2.circle(disc, place, 3, marks[0], -1, cv2.LINE_AA)


def _draw_inlay(
    top: Image, rng: np.random.Generator, inner: int, inks: tuple[Colour, Colour], words: list[Mask]
) -> None:
    body, mark = inks
    ground = [_WHITE, _WHITE, body, _BLACK, colour(rng.uniform(110, 250, 3)), any_colour(rng)][
        rng.integers(6)
    ]
    radius = round(inner * min(rng.uniform(0.55, 1.15), 1))
    cv2.circle(top, _MIDDLE, radius, ground, -1, cv2.LINE_AA)
    if rng.random() < 0.4:
        _draw_picture(top, rng, radius)
    elif rng.random() < 0.4:
        _draw_rosette(top, rng, radius)
    dashes = rng.choice([0, 0, 1, 6, 8, 16])
    for start in np.arange(dashes) * 360 / max(dashes, 1):
        arc = 360 if dashes == 1 else 200 / dashes
        cv2.ellipse(top, _MIDDLE, (inner - 4, inner - 4), start, 0, arc, mark, 2, cv2.LINE_AA)
    contrast = _BLACK if sum(ground) > 330 else _WHITE
    if rng.random() < 0.45:  # the casino's name, round the edge and too small to read
        for start in rng.uniform(0, 360, 26):
            cv2.ellipse(top, _MIDDLE, (radius - 5, radius - 5), start, 0, 3, contrast, 3, cv2.LINE_AA)
    for number, word in enumerate(words[: rng.integers(len(words) + 1)]):
        across = radius * rng.uniform(0.8, 1.6)
        down = min(across * len(word) / word.shape[1], radius * 1.1)
        y = 48 + rng.normal(0, 0.4 * radius if number else 2)
        ink(top, word, 48, y, across, down, contrast if rng.random() < 0.6 else any_colour(rng))


def _draw_rosette(top: Image, rng: np.random.Generator, radius: int) -> None:
    """Rings of rays or dots, as on foil inlays."""
    for reach in np.sort(rng.uniform(0.3, 1, rng.integers(1, 4)))[::-1] * radius:
        count, shade, width = rng.integers(4, 17), any_colour(rng), int(rng.integers(2, 9))
        axes, arc = (round(reach - width / 2),) * 2, 360 / count * rng.uniform(0, 0.6)
        for start in np.arange(count) * 360 / count:
            cv2.ellipse(top, _MIDDLE, axes, start, 0, arc, shade, width, cv2.LINE_AA)


def _draw_picture(top: Image, rng: np.random.Generator, radius: int) -> None:
    """A casino's own chips often carry a photograph or a crest."""
    picture, inlay = top.copy(), np.zeros(top.shape[:2], np.uint8)
    pieces, reach = (rng.integers(1, 6), 14) if rng.random() < 0.5 else (rng.integers(6, 30), 5)
    for _ in range(pieces):
        outline = rng.uniform(15, 80, 2) + rng.normal(0, reach, (rng.integers(3, 7), 2))
        shade = [_BLACK, _WHITE, any_colour(rng)][rng.integers(3)]
        cv2.fillPoly(picture, [outline.astype(np.int32)], shade, cv2.LINE_AA)
    cv2.circle(inlay, _MIDDLE, radius, 255, -1)
    cv2.copyTo(picture, inlay, top)
