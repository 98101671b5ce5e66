"""Hands and forearms with some roundness to them: open or clenched, bare or sleeved, some with a watch."""

import cv2
import numpy as np

from vision.drawing.backs import back_pattern
from vision.drawing.canvas import Colour, any_colour, blend, colour, filled
from vision.images import Floats, Image, Mask, resize

_SIZE = 520, 160  # rows and columns; the hand is about 84 across


def any_skin(rng: np.random.Generator) -> Colour:
    tone = np.array([rng.uniform(0.48, 0.78), rng.uniform(0.6, 0.8), 1])
    return colour(np.sort(tone) * rng.uniform(80, 250))


def draw_forearm(rng: np.random.Generator, width: float, skin: Colour, sleeve: Colour | None) -> Image:
    """Fingers up, the hand about `width` pixels across."""
    image = np.zeros((*_SIZE, 4), np.uint8)
    image[..., :3] = skin
    relief, clenched = rng.uniform(0.1, 0.55), rng.random() < 0.4
    spread = rng.uniform(15, 19 if clenched else 30)
    pointing = rng.random() < 0.3
    for finger in range(5):
        root = (46 + finger * 16, 128) if finger else (48, 170)
        curled = clenched and not (pointing and finger == 1)
        reach = rng.uniform(82, 100) if curled else rng.uniform(10, 35) + 18 * (finger == 4)
        tip = round(80 + (finger - 2.3) * spread), round(reach if finger else rng.uniform(90, 120))
        _add(image, _capsule(root, tip, 18 if finger else 21), skin, relief)
        if not curled:
            nail = colour(np.add(skin, 35)) if rng.random() < 0.8 else any_colour(rng)
            cv2.ellipse(image, (tip[0], tip[1] + 2), (4, 6), 0, 0, 360, (*nail, 255), -1, cv2.LINE_AA)
    arm = np.maximum(_capsule((82, 150), (82, 168), 78), _capsule((82, 200), (82, 560), 58))
    cv2.fillConvexPoly(arm, np.array([(54, 230), (110, 230), (122, 520), (42, 520)]), 255)
    _add(image, arm, skin, relief)
    if rng.random() < 0.3:
        _draw_watch(image, rng)
    if sleeve:
        _draw_sleeve(image, rng, sleeve)
    return resize(image[:, :: rng.choice([-1, 1])], width * _SIZE[1] / 84, width * _SIZE[0] / 84)


def _capsule(start: tuple[int, int], end: tuple[int, int], thickness: int) -> Mask:
    return cv2.line(np.zeros(_SIZE, np.uint8), start, end, 255, thickness, cv2.LINE_AA)


def _add(image: Image, part: Mask, shade: Colour | Floats, relief: float) -> None:
    """Paint a rounded part, which darkens toward its edges."""
    x, y, width, height = cv2.boundingRect(part)
    window = slice(y, y + height), slice(x, x + width)
    depth = cv2.distanceTransform(part, cv2.DIST_L2, 3)[window]
    light = 1 - relief * (1 - depth / depth.max()) ** 2.5
    paint = np.broadcast_to(np.asarray(shade, np.float32), (*_SIZE, 3))[window] * light[..., None]
    np.copyto(image[window][..., :3], np.clip(paint, 0, 255), "unsafe", (part[window] > 127)[..., None])
    image[..., 3] = np.maximum(image[..., 3], part)


def _draw_watch(image: Image, rng: np.random.Generator) -> None:
    strap, dial = (*colour(rng.uniform(20, 200) + rng.normal(0, 25, 3)), 255), (*any_colour(rng), 255)
    cv2.line(image, (52, 222), (112, 222), strap, int(rng.integers(3, 20)), cv2.LINE_AA)
    if rng.random() < 0.7:
        cv2.circle(image, (82, 222), 21, strap, -1, cv2.LINE_AA)
        cv2.circle(
            image, (82, 222), 16, dial if rng.random() < 0.5 else (225, 230, 230, 255), -1, cv2.LINE_AA
        )
        for x, y in rng.integers(-10, 10, (3, 2)).tolist():
            cv2.circle(image, (82 + x, 222 + y), 4, strap, 1, cv2.LINE_AA)


def _draw_sleeve(image: Image, rng: np.random.Generator, sleeve: Colour) -> None:
    top, half = int(rng.integers(205, 270)), int(rng.integers(36, 54))
    if rng.random() < 0.6:
        cuff = filled(_SIZE[1], _SIZE[0], (236, 236, 236) if rng.random() < 0.5 else any_colour(rng))
        if rng.random() < 0.5:  # checks or paisley, so like a card's back
            pattern = cv2.copyMakeBorder(back_pattern(rng), 200, 68, 0, 0, cv2.BORDER_REFLECT)[:, :160]
            blend(cuff, filled(_SIZE[1], _SIZE[0], any_colour(rng)), pattern)
        _add(image, _tube(top, half - 5), cuff, rng.uniform(0, 0.5))
        top += int(rng.integers(12, 90))
    folds = resize(rng.normal(1, rng.choice([0, 0.04, 0.15]), (30, 4)).astype(np.float32), *_SIZE[::-1])
    _add(image, _tube(top, half), folds[..., None] * sleeve, rng.choice([0, 0.2, 0.5]))


def _tube(top: int, half: int) -> Mask:
    outline = np.array([(82 - half, top), (82 + half, top), (88 + half, 520), (76 - half, 520)])
    return cv2.fillConvexPoly(np.zeros(_SIZE, np.uint8), outline, 255, cv2.LINE_AA)
