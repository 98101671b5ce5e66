"""The felt's geometry from rectangles of one known size, laid anywhere on it.

Nobody measures where they lie. Only the true mapping makes all of them square-cornered and the right size.
"""

from dataclasses import dataclass

import numpy as np

from calibration.layout import Matrix, project
from calibration.lens import straighten
from calibration.outlines import Outline

FEWEST = 4
FEWEST_FOR_LENS = 6
_WORST_FIT = 0.02  # of a rectangle's short side
_LEAST_SPREAD_MM = (200.0, 80.0)  # standard deviations along the table and across it
_LEAST_SPREAD_IN_PLAY_MM = (50.0, 15.0)


@dataclass(frozen=True, eq=False)
class Survey:
    homography: Matrix
    distortion: float
    outlines: list[Outline]  # those that were used
    error: float  # millimetres by which a corner misses its rectangle, as a root mean square


def survey(
    outlines: list[Outline],
    sides: tuple[float, float],
    size: tuple[int, int],
    *,
    lens: bool,
    name: str,
    in_play: bool = False,
) -> Survey:
    """`sides` are in millimetres, the short one first. Raises ValueError with advice about the `name`.

    Cards seen `in_play` lie only where they are dealt, and more of them are bent, raised or half hidden.
    """
    fewest, kept = FEWEST_FOR_LENS if lens else FEWEST, list(outlines)
    if len(kept) < fewest:
        advice = (
            "Choose a stretch with more play." if in_play else "Lay them flat, apart, and wholly in view."
        )
        needed = f"{fewest} are needed{' for the lens' if lens else ''}"
        raise ValueError(f"Too few {name}: found {len(kept)}, and {needed}. {advice}")
    numbers = np.zeros(6)
    while len(kept) >= max(fewest, (0.4 if in_play else 0.6) * len(outlines)):
        fit = _Fit(np.array([outline.corners for outline in kept]), sides, size)
        numbers = fit.solve(numbers, lens)
        errors = np.sqrt((fit.misses(numbers).reshape(len(kept), -1) ** 2).sum(axis=1) / 4)
        if errors.max() <= _WORST_FIT * sides[0]:
            _check_spread(fit.places(numbers).mean(axis=1), name, in_play)
            return Survey(fit.homography(numbers), numbers[5], kept, float(np.sqrt(np.mean(errors**2))))
        worst = np.argsort(errors)[-1 - len(kept) // 30 :]
        kept = [outline for number, outline in enumerate(kept) if number not in worst]
    advice = "" if lens else " If straight edges look bent, turn on lens correction."
    raise ValueError(
        f"The {name} do not look alike in size. See that they lie flat and do not touch.{advice}"
    )


def _check_spread(centers: Matrix, name: str, in_play: bool) -> None:
    spread = np.linalg.svd(centers - centers.mean(axis=0), compute_uv=False) / np.sqrt(len(centers))
    if (spread < (_LEAST_SPREAD_IN_PLAY_MM if in_play else _LEAST_SPREAD_MM)).any():
        advice = (
            "Choose a stretch with more boxes in play." if in_play else "Spread them over the whole felt."
        )
        raise ValueError(f"The {name} lie too close together, or in one row. {advice}")


class _Fit:
    """Six numbers: two scales and a shear, two for the tilt, and the lens. Turning and sliding are free."""

    def __init__(self, corners: Matrix, sides: tuple[float, float], size: tuple[int, int]) -> None:
        self._corners, self._size = corners, size
        self._shape = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * sides @ (0.5, 0.5j)
        self._radius = float(np.hypot(*size)) / 2
        self._mm = self._radius * sides[0] / np.linalg.norm(corners[:, 1] - corners[:, 0], axis=1).mean()

    def homography(self, numbers: Matrix) -> Matrix:
        across, down, shear, lean_x, lean_y, _ = numbers
        centred = np.array([[1, 0, -self._size[0] / 2], [0, 1, -self._size[1] / 2], [0, 0, self._radius]])
        view = np.array([[1 + across, shear, 0], [0, 1 + down, 0], [lean_x, lean_y, 1]])
        return np.asarray(np.diag([self._mm, self._mm, 1]) @ view @ centred)

    def places(self, numbers: Matrix) -> Matrix:
        pixels = straighten(self._corners, self._size, numbers[5])
        return project(self.homography(numbers), pixels).reshape(-1, 4, 2)

    def misses(self, numbers: Matrix) -> Matrix:
        """From each corner to that of a true rectangle, laid over it as well as it can be."""
        corners = self.places(numbers) @ (1, 1j)
        corners -= corners.mean(axis=1, keepdims=True)
        turns = np.exp(1j * np.angle(corners @ self._shape.conj()))
        return np.asarray(corners - turns[:, None] * self._shape).view(np.float64).ravel()

    def solve(self, numbers: Matrix, lens: bool) -> Matrix:
        """Gauss-Newton. All zeros are a camera that looks straight down."""
        free = np.eye(6)[: 6 if lens else 5]
        for _ in range(40):
            misses = self.misses(numbers)
            slopes = np.column_stack([(self.misses(numbers + 1e-6 * each) - misses) / 1e-6 for each in free])
            step = np.clip(np.linalg.lstsq(slopes, misses)[0], -0.1, 0.1) @ free
            numbers = numbers - step
            if np.abs(step).max() < 1e-5:
                break
        return numbers
