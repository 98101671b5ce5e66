"""A small grey copy of the view, and its form as text in a layout file."""

import base64
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # OpenCV's stubs promise no element type

SIDE = 384  # the longer one


def shrink(grey: Array) -> Array:
    """Halving at the end averages well enough, at a tenth of the cost of averaging every pixel."""
    width, height = (max(round(side * SIDE / max(grey.shape)), 1) for side in grey.shape[::-1])
    double = cv2.resize(grey, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.GaussianBlur(cv2.resize(double, (width, height), interpolation=cv2.INTER_AREA), (3, 3), 0)


def pack(thumbnail: Array) -> str:
    return base64.encodebytes(
        cv2.imencode(".jpg", thumbnail, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].data
    ).decode()


def unpack(text: str) -> Array:
    """Raises ValueError for anything but a packed thumbnail."""
    try:
        thumbnail = cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_GRAYSCALE)
    except (ValueError, cv2.error):
        thumbnail = None
    if thumbnail is None or max(thumbnail.shape) != SIDE:
        raise ValueError("is damaged; delete [reference], and calibrate the table again")
    return thumbnail
