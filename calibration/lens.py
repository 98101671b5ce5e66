"""A lens that bends straight lines, as one number: the division model, about the picture's centre.

A pixel at distance r from the centre, counted in half diagonals, belongs at r / (1 + distortion * r²).
Wide lenses are negative. The number holds at any resolution, and the model has an exact inverse.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_DISTORTION = 0.6


def straighten(pixels: ArrayLike, size: tuple[int, int], distortion: float) -> NDArray[np.float64]:
    """Where a perfect lens would have put these pixels (N by 2)."""
    points = np.asarray(pixels, np.float64).reshape(-1, 2)
    if not distortion:
        return points
    center, squares = _from_center(points, size)
    return center + (points - center) / np.maximum(1 + distortion * squares, 0.01)


def bend(pixels: ArrayLike, size: tuple[int, int], distortion: float) -> NDArray[np.float64]:
    """Where this lens puts them. Places that it cannot see stay outside the picture."""
    points = np.asarray(pixels, np.float64).reshape(-1, 2)
    if not distortion:
        return points
    center, squares = _from_center(points, size)
    root = np.sqrt(np.maximum(1 - 4 * distortion * squares, 0))
    return np.asarray(center + (points - center) * 2 / (1 + root))


def _from_center(
    points: NDArray[np.float64], size: tuple[int, int]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    center = np.asarray(size, np.float64) / 2
    return center, ((points - center) ** 2).sum(axis=1, keepdims=True) / (center @ center)
