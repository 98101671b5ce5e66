"""What else lies on or passes over a table: chips and arms."""

import cv2
import numpy as np

from vision.drawing.canvas import any_colour, colour, filled, ink, trim
from vision.images import Image, Mask, resize

_CHIP_COLOURS = [(40, 40, 200), (60, 140, 40), (30, 30, 30), (235, 235, 235), (170, 80, 30), (140, 50, 120)]


def lettering(text: str) -> Mask:
    mask = np.zeros((64, 40 * len(text) + 16), np.uint8)
    cv2.putText(mask, text, (4, 48), cv2.FONT_HERSHEY_DUPLEX, 1.4, 255, 2, cv2.LINE_AA)
    return trim(mask)


def draw_chip(rng: np.random.Generator, diameter: int) -> Image:
    body = colour(_CHIP_COLOURS[rng.integers(len(_CHIP_COLOURS))] + rng.normal(0, 15, 3))
    marks = (240, 240, 240) if rng.random() < 0.7 else any_colour(rng)
    image = filled(96, 96, body)
    count = rng.choice([3, 4, 6, 8])
    for start in np.arange(count) * 360 / count:
        cv2.ellipse(image, (48, 48), (48, 48), start, 0, 130 / count, marks, -1, cv2.LINE_AA)
    cv2.circle(image, (48, 48), 36, body, -1, cv2.LINE_AA)
    cv2.circle(image, (48, 48), 27, marks, -1 if rng.random() < 0.7 else 2, cv2.LINE_AA)
    value = str(rng.choice(["1", "5", "10", "25", "100", "$5", "50"]))
    if rng.random() < 0.8:
        ink(image, lettering(value), 48, 48, 15 * len(value), 24, (30, 30, 30))
    alpha = np.zeros((96, 96), np.uint8)
    cv2.circle(alpha, (48, 48), 46, 255, -1, cv2.LINE_AA)
    return resize(cv2.merge([image, alpha]), diameter, diameter)


def draw_arm(rng: np.random.Generator, width: int) -> Image:
    """A hand about `width` pixels across, fingers up, with its cuff and sleeve."""
    skin = (*colour(np.array([0.62, 0.74, 1]) * rng.uniform(90, 245) + rng.normal(0, 7, 3)), 255)
    crease = (*colour(np.multiply(skin[:3], 0.7)), 255)
    image = np.zeros((420, 140, 4), np.uint8)
    image[..., :3] = skin[:3]
    for finger in range(5):
        root = 40 + finger * 17 - (finger == 0) * 6, 125 if finger else 150
        tip = round(70 + (finger - 2.3) * rng.uniform(15, 26)), int(rng.integers(12, 60) if finger else 90)
        for shade, thickness in ((crease, 20), (skin, 16)):
            cv2.line(image, root, tip, shade, thickness, cv2.LINE_AA)
    cv2.ellipse(image, (74, 145), (42, 52), 0, 0, 360, skin, -1, cv2.LINE_AA)
    cv2.rectangle(image, (46, 170), (102, 419), skin, -1)
    if rng.random() < 0.8:
        sleeve = [(25, 22, 22), (232, 230, 228), any_colour(rng)][rng.integers(3)]
        cv2.rectangle(image, (38, 205), (110, 260), (238, 238, 238, 255), -1)
        cv2.circle(image, (50, 218), 4, (*any_colour(rng), 255), -1, cv2.LINE_AA)
        cv2.rectangle(image, (33, int(rng.integers(215, 260))), (115, 419), (*sleeve, 255), -1)
    return resize(image, width * 1.6, width * 4.8)
