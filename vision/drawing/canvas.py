"""Putting ink on cards and cards on the felt."""

import cv2
import numpy as np

from vision.images import Floats, Image, Mask, resize

Colour = tuple[int, int, int]
Window = tuple[slice, slice]


def colour(values: Floats) -> Colour:
    blue, green, red = (int(value) for value in np.clip(values, 0, 255))
    return blue, green, red


def any_colour(rng: np.random.Generator) -> Colour:
    return colour(rng.uniform(0, 255, 3))


def filled(width: int, height: int, shade: Colour) -> Image:
    return cv2.merge([np.full((height, width), value, np.uint8) for value in shade])


def trim(mask: Mask) -> Mask:
    x, y, width, height = cv2.boundingRect((mask > 40).astype(np.uint8))
    return mask[y : y + height, x : x + width]


def blend(under: Image, over: Image, alpha: Mask) -> None:
    weight = alpha.astype(np.float32) / 255
    under[:] = cv2.blendLinear(over, under, weight, 1 - weight)


def ink(image: Image, glyph: Mask, x: float, y: float, width: float, height: float, shade: Colour) -> None:
    """Print a glyph centred on (x, y), cut off at the edges of the image."""
    glyph = resize(glyph, width, height)
    top, left = round(y - glyph.shape[0] / 2), round(x - glyph.shape[1] / 2)
    under = image[max(top, 0) : max(top + glyph.shape[0], 0), max(left, 0) : max(left + glyph.shape[1], 0)]
    if under.size:
        rows, columns = under.shape[:2]
        blend(under, filled(columns, rows, shade), glyph[max(-top, 0) :, max(-left, 0) :][:rows, :columns])


def die_cut(image: Image, edge: Colour | None = None) -> Image:
    """Round the corners of a printed sheet, giving BGRA."""
    height, width = image.shape[:2]
    radius = max(2, round(width * 0.055))
    alpha = np.zeros((height, width), np.uint8)
    alpha[radius:-radius] = alpha[:, radius:-radius] = 255
    for x in (radius, width - 1 - radius):
        for y in (radius, height - 1 - radius):
            cv2.circle(alpha, (x, y), radius, 255, -1, cv2.LINE_AA)
    if edge:
        cv2.rectangle(image, (0, 0), (width - 1, height - 1), edge, 1)
    return cv2.merge([image, alpha])


def placement(thing: Image, center: tuple[float, float], angle: float, scale: float = 1.0) -> Floats:
    """The affine map that puts a thing's middle on `center`, turned clockwise by `angle` degrees."""
    middle = (thing.shape[1] - 1) / 2, (thing.shape[0] - 1) / 2
    matrix = cv2.getRotationMatrix2D(middle, -angle, scale)
    matrix[:, 2] += np.subtract(center, middle)
    return matrix


def stamp(scene: Image, thing: Image, matrix: Floats, shadow: float = 0.3) -> tuple[Window, Mask]:
    """Lay a BGRA thing on the scene; give the window that it touched, and its alpha there."""
    height, width = thing.shape[:2]
    outline = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ matrix.T
    left, top = np.maximum(outline.min(axis=0) - 4, 0).astype(int)
    right, bottom = np.clip(outline.max(axis=0) + 5, 0, scene.shape[1::-1]).astype(int)
    window = slice(top, bottom), slice(left, right)
    under = scene[window]
    if not under.size:
        return window, np.zeros(under.shape[:2], np.uint8)
    # A clear margin keeps the edge colour from fading to black before the alpha does.
    padded = cv2.copyMakeBorder(thing, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    padded[[0, -1], :, 3] = padded[:, [0, -1], 3] = 0
    shifted = np.column_stack([matrix[:, :2], matrix @ (-1, -1, 1) - (left, top)])
    warped = cv2.warpAffine(padded, shifted, (right - left, bottom - top))
    alpha = cv2.extractChannel(warped, 3)
    if shadow:
        blend(under, np.zeros_like(under), cv2.blur(alpha, (4, 4)) * np.float32(shadow))
    blend(under, cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), alpha)
    return window, alpha


def paste(scene: Image, thing: Image, center: tuple[float, float], angle: float, scale: float = 1.0) -> None:
    """Lay a BGRA thing on the scene with its shadow, turned clockwise by `angle` degrees."""
    stamp(scene, thing, placement(thing, center, angle, scale))
