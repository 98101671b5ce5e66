"""Layout files: the demo's table, and others under other cameras."""

import cmath
import math
import random
from importlib.resources import files

LAYOUT_TOML = files(__package__).joinpath("layout.toml").read_text(encoding="utf-8")

_USUAL_TILT = 22  # degrees from the vertical, at most
_WIDTH, _HEIGHT = 1920, 1080
_CORNERS = (70 + 70j, 1530 + 70j, 1530 + 850j, 70 + 850j)
_CAMERA_HEIGHT = 2200  # millimetres


def random_layout(boxes: int, rng: random.Random, degrees: float | None = None) -> str:
    """Boxes on an arc, under a camera that is tilted, a little askew, and perhaps upside down.

    A camera tilted by `degrees` looks from the players' side.
    """
    usual = rng.uniform(-_USUAL_TILT, _USUAL_TILT)
    tilt = math.radians(usual if degrees is None else -degrees)
    roll = cmath.rect(1, math.radians(rng.uniform(-2, 2) + rng.choice((0, 0, 180))))
    seen = [_seen(corner - sum(_CORNERS) / 4, tilt) * roll for corner in _CORNERS]
    xs, ys = [point.real for point in seen], [point.imag for point in seen]
    middle = complex(max(xs) + min(xs), max(ys) + min(ys)) / 2
    scale = min(_WIDTH / (max(xs) - min(xs)), _HEIGHT / (max(ys) - min(ys)))
    lines = ["version = 1", f"image_size = [{_WIDTH}, {_HEIGHT}]"]
    for corner, point in zip(_CORNERS, seen, strict=True):
        pixel = (point - middle) * scale + complex(_WIDTH, _HEIGHT) / 2
        lines += ["", "[[points]]", f"pixel = {_pair(pixel)}", f"mm = {_pair(corner)}"]
    lines += ["", "[dealer]", f"center = {_pair(complex(800, rng.uniform(215, 255)))}"]
    radius = rng.uniform(680, 710)
    apart = min(rng.uniform(21, 23), 146 / max(boxes - 1, 1))  # degrees
    for box in range(boxes):
        bet = 800 + 100j + cmath.rect(radius, math.radians(90 + apart * (box - (boxes - 1) / 2)))
        lines += ["", "[[boxes]]", f"number = {box + 1}", f"center = {_pair(bet)}"]
    return "\n".join(lines) + "\n"


def lean_at(place: complex, degrees: float) -> complex:
    """How far a camera with this tilt sees a thing shifted on the felt, for each millimetre of its height."""
    tilt = math.radians(degrees)
    below_camera = sum(_CORNERS) / 4 + 1j * _CAMERA_HEIGHT * math.sin(tilt)
    return (place - below_camera) / (_CAMERA_HEIGHT * math.cos(tilt))


def _seen(place: complex, tilt: float) -> complex:
    return complex(place.real, place.imag * math.cos(tilt)) / (_CAMERA_HEIGHT + place.imag * math.sin(tilt))


def _pair(place: complex) -> str:
    return f"[{place.real:.1f}, {place.imag:.1f}]"
