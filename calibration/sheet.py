"""The marker sheet: one black square of known size, with a pattern that nothing on a table resembles."""

import cv2
import numpy as np

from calibration.thumbnail import Array

SIDE_MM = 162  # leaves a white margin and room for words on both A4 and Letter
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_MARKER = 10


def cells() -> Array:
    """Six by six: 0 is black, 255 white."""
    return cv2.aruco.generateImageMarker(_DICTIONARY, _MARKER, 6)


def sheet_svg() -> str:
    """The square, true to size in millimetres."""
    black = "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(cells() == 0))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{SIDE_MM}mm" height="{SIDE_MM}mm" viewBox="0 0 6 6">'
        f'<path d="{black}"/></svg>'
    )


def find_sheets(grey: Array) -> list[Array]:
    """The rough corners of each sheet's square, clockwise."""
    corners, ids, _ = cv2.aruco.ArucoDetector(_DICTIONARY).detectMarkers(grey)
    if ids is None:
        return []
    return [
        quad.reshape(4, 2) for quad, number in zip(corners, ids.ravel(), strict=True) if number == _MARKER
    ]
