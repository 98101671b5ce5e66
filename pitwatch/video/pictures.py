"""Frames as FFmpeg wants them, and the date and time on a picture."""

from datetime import datetime

import av
import cv2
import numpy as np

from vision.camera.frames import Frame, Pixels

_FONT = cv2.FONT_HERSHEY_SIMPLEX


def planar(frame: Frame) -> av.VideoFrame:
    planes = np.concatenate((frame.y, frame.u, frame.v), axis=None).reshape(-1, frame.size[0])
    return av.VideoFrame.from_ndarray(planes, format="yuv420p")


def captioned(image: Pixels, label: str, utc: datetime) -> Pixels:
    return with_strip(image, f"{utc:%Y-%m-%d %H:%M:%S}.{utc.microsecond // 100_000} UTC  {label}")


def with_strip(image: Pixels, text: str) -> Pixels:
    """A BGR picture with a strip added below it, which so covers nothing. An even height stays even."""
    width = image.shape[1]
    height = max(width // 64, 6) * 2
    strip = np.zeros((height, width, 3), np.uint8)
    scale = min(height / 45, 0.96 * width / cv2.getTextSize(text, _FONT, 1, 1)[0][0])
    cv2.putText(strip, text, (height // 4, height * 3 // 4), _FONT, scale, (255, 255, 255), 1, cv2.LINE_AA)
    return np.vstack((image, strip))


def still(frame: Frame, label: str, utc: datetime) -> bytes:
    picture = captioned(frame.region(0, 0, *frame.size), label, utc)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
