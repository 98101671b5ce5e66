"""What light, a lens and a codec do to a scene."""

import cv2
import numpy as np

from vision.images import Floats, Image, resize

_JPEG, _WEBP = (".jpg", cv2.IMWRITE_JPEG_QUALITY), (".webp", cv2.IMWRITE_WEBP_QUALITY)


def smooth_noise(rng: np.random.Generator, cells: int, size: int) -> Floats:
    field = rng.normal(size=(cells, cells)).astype(np.float32)
    return cv2.resize(field, (size, size), interpolation=cv2.INTER_CUBIC)


def photograph(scene: Image, rng: np.random.Generator, card_width: float) -> Image:
    """Degrade a square scene, but not so far that a card this wide could not be read."""
    size = len(scene)
    image = _light(scene.astype(np.float32), rng)
    detail = 1.0
    if rng.random() < 0.55:
        detail = min(1.0, rng.uniform(38, 80) / card_width)
        # A station stretches a tilted camera's picture back, which leaves it softer one way than the other.
        squash = rng.uniform(0.75, 1) if rng.random() < 0.5 else 1
        image = resize(image, size * min(1, detail / squash), size * detail * squash)
    image = _blur(image, rng, card_width * detail / 80)
    grain = rng.standard_normal((*image.shape[:2], rng.choice([1, 3])), np.float32)
    image = np.clip(image + grain * rng.uniform(0, 2.6) ** 2, 0, 255).astype(np.uint8)
    if rng.random() < 0.75:
        quality = int(rng.integers(15 if card_width * detail > 65 else 40, 92))
        # WebP smooths detail away as a video codec does, where JPEG leaves blocks.
        suffix, setting = _WEBP if rng.random() < 0.2 else _JPEG
        image = np.asarray(cv2.imdecode(cv2.imencode(suffix, image, [setting, quality])[1], cv2.IMREAD_COLOR))
    return resize(image, size, size)


def night_mode(rng: np.random.Generator) -> Floats:
    """The matrix that turns BGR to a camera's grey, in which red may be dark or pale."""
    return np.tile(rng.dirichlet((2, 6, 4)), (3, 1))


def _light(image: Floats, rng: np.random.Generator) -> Floats:
    size = len(image)
    level = rng.uniform(0.28, 0.7) if rng.random() < 0.18 else rng.uniform(0.7, 1.22)
    field = level * (1 + smooth_noise(rng, 3, size) * rng.uniform(0, 0.14))
    if rng.random() < 0.25:
        field *= 1 - rng.uniform(0.2, 0.5) * np.clip(smooth_noise(rng, 3, size) * rng.uniform(2, 14), 0, 1)
    cast = 1 + rng.normal(0, 0.14 if rng.random() < 0.25 else 0.04, 3)
    image = image * cv2.merge([field * np.float32(gain) for gain in cast])
    if rng.random() < 0.3:
        glare = np.clip(smooth_noise(rng, 5, size) - 0.3, 0, 1) * rng.uniform(0.2, 0.65)
        image += (255 - image) * glare[..., None]
    colourful, haze = rng.uniform(0.5, 1.25), rng.uniform(0, 0.5) ** 2
    mix = (np.eye(3) * colourful + (1 - colourful) / 3) * (1 - haze)
    if rng.random() < 0.1:
        mix = night_mode(rng) * (1 - haze)
    return cv2.transform(image, np.column_stack([mix, np.full(3, haze * 200 * level)]))


def _blur(image: Floats, rng: np.random.Generator, scale: float) -> Floats:
    image = cv2.GaussianBlur(image, (0, 0), 0.2 + scale * rng.random() ** 2 * 1.05)
    if rng.random() < 0.12:
        streak = np.zeros((9, 9), np.float32)
        dx, dy = np.rint(rng.uniform(-1, 1, 2) * min(4, 1.6 * scale)).astype(int)
        cv2.line(streak, (4 - dx, 4 - dy), (4 + dx, 4 + dy), 1)
        image = cv2.filter2D(image, -1, streak / streak.sum())
    if rng.random() < 0.35:
        amount = rng.uniform(0.3, 1.5)
        image = cv2.addWeighted(
            image, 1 + amount, cv2.GaussianBlur(image, (0, 0), rng.uniform(1, 2)), -amount, 0
        )
    return image
