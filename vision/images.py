"""Pictures as arrays, and picture files."""

import io
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
import pillow_heif
from numpy.typing import NDArray

# OpenCV's stubs promise no element type, so these names only say what an array holds.
Image = NDArray[Any]  # BGR or BGRA bytes
Mask = NDArray[Any]  # one byte a pixel, 255 where there is ink
Floats = NDArray[Any]

MAX_FILE_BYTES = 200_000_000
MAX_PIXELS = 120_000_000
SUFFIXES = (".bmp", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "TIFF", "BMP", "AVIF", "GIF", "JPEG2000", "PPM")


class ImageError(Exception):
    """A picture could not be read or written."""


def read_image(path: Path) -> Image:
    """The picture in BGR, turned as its EXIF data asks."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ImageError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise ImageError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    try:
        image = _decode(data)
    except PIL.Image.DecompressionBombError:
        raise ImageError(f"{path}: larger than the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, ValueError, EOFError, SyntaxError, RuntimeError, cv2.error):  # as each decoder likes
        image = None
    if image is None:
        raise ImageError(f"{path}: not a whole JPEG, PNG, HEIC, WebP, TIFF or BMP picture")
    return image


def _decode(data: bytes) -> Image | None:
    """Pillow reads the size from the header alone. OpenCV is the quicker decoder, but has no HEIC."""
    pillow_heif.register_heif_opener(thumbnails=False)
    with warnings.catch_warnings(action="ignore"), PIL.Image.open(io.BytesIO(data), formats=_FORMATS) as file:
        if file.width * file.height > MAX_PIXELS:
            raise PIL.Image.DecompressionBombError
        if file.format == "HEIF":
            return cv2.cvtColor(np.asarray(file.convert("RGB")), cv2.COLOR_RGB2BGR)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)


def write_image(path: Path, image: Image) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    except cv2.error:
        raise ImageError(f"{path}: the name must end in .jpg or .png") from None
    except OSError as error:
        raise ImageError(f"{path}: {error.strerror}") from None


def resize(image: Image, width: float, height: float) -> Image:
    """Resize without aliasing on the way down or blocks on the way up."""
    size = max(1, round(width)), max(1, round(height))
    shrinking = size[0] < image.shape[1] and size[1] < image.shape[0]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)
