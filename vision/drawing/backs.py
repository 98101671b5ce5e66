"""Card backs and the cut card."""

import cv2
import numpy as np

from vision.drawing.canvas import Colour, any_colour, blend, colour, die_cut, filled, ink
from vision.images import Image, Mask, resize

_BACK_INKS = [
    (40, 35, 175),
    (140, 60, 25),
    (90, 30, 20),
    (35, 25, 110),
    (50, 100, 30),
    (30, 30, 30),
    (110, 40, 100),
]
_CUT_COLOURS = [(30, 215, 240), (35, 35, 215), (200, 110, 25), (25, 130, 245), (70, 190, 60), (30, 225, 250)]


def draw_back(rng: np.random.Generator, width: int) -> Image:
    """A patterned back, bordered or not, the same either way up."""
    height = round(width * rng.uniform(1.38, 1.52))
    paper = colour(rng.uniform(225, 255) - rng.uniform(0, 10, 3))
    shade = colour(_BACK_INKS[rng.integers(len(_BACK_INKS))] + rng.normal(0, 20, 3))
    image = filled(width, height, shade)
    blend(
        image, filled(width, height, paper), resize(back_pattern(rng), width, height) * rng.uniform(0.35, 1)
    )
    for y in [[], [0.5], [0.28, 0.72]][rng.integers(3)]:
        _draw_medallion(image, y, np.random.default_rng(width), shade, paper)
    if rng.random() < 0.75:
        border = round(width * rng.uniform(0.035, 0.1))
        image[:border] = image[-border:] = image[:, :border] = image[:, -border:] = paper
    return die_cut(image)


def draw_house_back(rng: np.random.Generator, width: int, logo: Mask) -> Image:
    """A back with the house's logo at each end, on a ground that may be plain or nearly white."""
    height = round(width * rng.uniform(1.38, 1.52))
    paper = colour(rng.uniform(225, 255) - rng.uniform(0, 14, 3))
    shade = colour(_BACK_INKS[rng.integers(len(_BACK_INKS))] + rng.normal(0, 30, 3))
    # A pattern too fine for the camera is a flat tint.
    strength = rng.uniform(0, 0.15) if rng.random() < 0.45 else rng.uniform(0.15, 1)
    pattern = resize(back_pattern(rng), width, height) * rng.choice([0, 0.3, 1])
    image = filled(width, height, paper)
    blend(image, filled(width, height, shade), (255 - pattern) * strength)
    if strength < 0.15 or rng.random() < 0.4:
        across, y = width * rng.uniform(0.35, 0.75), height * rng.choice([0.5, rng.uniform(0.15, 0.33)])
        down = min(across * len(logo) / logo.shape[1], width * 0.35)
        faded = np.array(paper) + (np.array(shade) - paper) * rng.uniform(0.3, 1) * (strength < 0.5)
        ink(image, logo, width / 2, y, across, down, colour(faded))
        if y < height / 2:
            ink(image, logo[::-1, ::-1], width / 2, height - y, across, down, colour(faded))
    if rng.random() < 0.8:
        border = round(width * rng.uniform(0.035, 0.11))
        image[:border] = image[-border:] = image[:, :border] = image[:, -border:] = paper
    return die_cut(image)


def draw_cut_card(rng: np.random.Generator, width: int) -> Image:
    shade = colour(_CUT_COLOURS[rng.integers(len(_CUT_COLOURS))] + rng.normal(0, 14, 3))
    return die_cut(filled(width, round(width * rng.uniform(1.38, 1.52)), shade))


def back_pattern(rng: np.random.Generator) -> Mask:
    y, x = np.abs(np.mgrid[-126:126, -90:90].astype(np.float32))
    pitch, slant = rng.uniform(0.15, 0.8), rng.uniform(0.5, 1.2)
    match rng.integers(4):
        case 0:  # lattice
            wave = np.maximum(np.cos((x + y * slant) * pitch), np.cos((x - y * slant) * pitch))
        case 1:  # diamonds
            wave = np.cos((x + y * slant) * pitch / 2) * np.cos((x - y * slant) * pitch / 2)
        case 2:  # guilloche
            wave = np.cos(np.hypot(x, y) * pitch + 2 * np.cos(np.arctan2(y, x) * 2 * rng.integers(2, 9)))
        case _:  # scrollwork
            noise = cv2.GaussianBlur(rng.normal(size=(127, 91)).astype(np.float32), (0, 0), 1.5 / pitch)
            wave = np.cos(noise / noise.std() * 3)[y.astype(int), x.astype(int)]
    return np.asarray((wave > rng.uniform(0, 0.85)) * 255, np.uint8)


def _draw_medallion(image: Image, y: float, rng: np.random.Generator, shade: Colour, paper: Colour) -> None:
    height, width = image.shape[:2]
    radii = rng.uniform(0.12, 0.28, 2) * width
    for ring, share in enumerate((1.0, 0.88, 0.55, 0.3)[: rng.integers(2, 5)]):
        fill = (paper, shade, any_colour(rng), shade)[ring]
        axes = round(radii[0] * share), round(radii[1] * share)
        cv2.ellipse(image, (width // 2, round(height * y)), axes, 0, 0, 360, fill, -1, cv2.LINE_AA)
