"""A table's layout: how the camera's pixels map to millimetres on the felt, and where the boxes are."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import Annotated, Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field, field_validator

from calibration.lens import MAX_DISTORTION, bend, straighten
from calibration.thumbnail import unpack

Point = tuple[float, float]
Matrix = NDArray[np.float64]

VERSION = 1
CARD_WIDTH_MM = 63.0
_CHIP_MM = 39.0
MAX_POINT_ERROR_MM = 25.0  # well under half a card, and more than careful clicking or a mild lens gives
MAX_SCALE_RATIO = 4.0  # of the largest card in the picture to the smallest; more is no view from above


@dataclass(frozen=True, eq=False)
class Layout:
    """Places are in millimetres on the felt."""

    image_size: tuple[int, int]
    dealer: Point  # where the up card lands
    boxes: dict[int, Point]  # each box's bet circle
    homography: Matrix  # from straightened pixels to millimetres
    distortion: float = 0.0  # of the lens
    reference: str = ""  # a packed thumbnail of the view when it was calibrated
    ignore: tuple[tuple[Point, ...], ...] = ()  # polygons, such as the tray or a burned-in clock
    tray: Point | None = None  # its middle, from where the dealer's arm comes with chips
    side_bets: tuple[Point, ...] = ()  # the middle of each side-bet circle

    def to_mm(self, pixels: ArrayLike) -> Matrix:
        """Where these pixels (N by 2) are on the felt."""
        return project(self.homography, straighten(pixels, self.image_size, self.distortion))

    def to_pixels(self, mm: ArrayLike) -> Matrix:
        """Where these places on the felt (N by 2) are in the picture."""
        return bend(project(self._inverse, mm), self.image_size, self.distortion)

    @cached_property
    def _inverse(self) -> Matrix:
        return np.asarray(np.linalg.inv(self.homography), np.float64)

    def ignores(self, mm: ArrayLike) -> NDArray[np.bool_]:
        """Whether each of these places (any shape by 2) is in an area to ignore."""
        x, y = np.moveaxis(np.asarray(mm, np.float64), -1, 0)
        ignored = np.zeros(np.shape(x), bool)
        for polygon in self.ignore:
            inside = np.zeros_like(ignored)  # where an odd number of its sides pass to the right
            for (x0, y0), (x1, y1) in pairwise((*polygon, polygon[0])):
                if y0 != y1:
                    inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
            ignored |= inside
        return ignored

    def card_width(self, pixel: ArrayLike) -> float:
        """How many pixels wide a card is at this place in the picture, averaged over how it may be turned."""
        here, right, below = self.to_mm(np.asarray(pixel, float) + np.array([(0, 0), (1, 0), (0, 1)]))
        return CARD_WIDTH_MM / math.sqrt(abs(np.linalg.det([right - here, below - here])))

    def with_chips_of(self, old: "Layout") -> "Layout":
        """With the tray and side-bet circles of an earlier layout, moved as its boxes have moved."""
        shared = [number for number in old.boxes if number in self.boxes]
        before, after = ([each.dealer, *map(each.boxes.__getitem__, shared)] for each in (old, self))
        move, _, rank, _ = np.linalg.lstsq([(x, y, 1) for x, y in before], after)
        places = np.array([(x, y, 1) for x, y in (old.tray or old.dealer, *old.side_bets)]) @ move
        tray, *side_bets = ((x, y) for x, y in places.tolist())
        return replace(self, tray=old.tray and tray, side_bets=tuple(side_bets)) if rank == 3 else self

    def resized(self, image_size: tuple[int, int], stretch: float = 1.0) -> "Layout":
        """The same view at another resolution. Raises ValueError if the picture has another shape.

        A picture that was widened by `stretch` also fits a layout that was made on its pixels as stored.
        """
        across, down = (old / new for old, new in zip(self.image_size, image_size, strict=True))
        if not any(math.isclose(across * by, down, rel_tol=0.02) for by in (1, stretch)):
            raise ValueError(
                f"the layout is for a picture of {_size(self.image_size)}, "
                f"and one of {_size(image_size)} has another shape"
            )
        return replace(self, image_size=image_size, homography=self.homography @ np.diag([across, down, 1]))


_Number = Annotated[float, Field(strict=True, ge=-100_000, le=100_000, allow_inf_nan=False)]
_Side = Annotated[int, Field(ge=16, le=16_384)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Tie(_Table):
    pixel: tuple[_Number, _Number]
    mm: tuple[_Number, _Number]


class _Place(_Table):
    center: tuple[_Number, _Number]


class _Box(_Place):
    number: int = Field(strict=True, ge=1, le=99)


class _Area(_Table):
    polygon: tuple[tuple[_Number, _Number], ...] = Field(max_length=100)

    @field_validator("polygon")
    @classmethod
    def _encloses_something(cls, corners: tuple[Point, ...]) -> tuple[Point, ...]:
        if len(corners) < 3 or cv2.contourArea(cv2.convexHull(np.array(corners, np.float32))) < 1:
            raise ValueError("needs at least 3 corners that are not on one line")
        return corners


class _Lens(_Table):
    distortion: float = Field(strict=True, ge=-MAX_DISTORTION, le=MAX_DISTORTION)


class _Reference(_Table):
    picture: str

    @field_validator("picture")
    @classmethod
    def _is_a_picture(cls, text: str) -> str:
        unpack(text)
        return text


class _File(_Table):
    version: int = Field(strict=True, ge=1)
    image_size: tuple[_Side, _Side]
    points: list[_Tie] = Field(max_length=1000)
    dealer: _Place
    boxes: list[_Box] = Field(min_length=1, max_length=20)
    ignore: list[_Area] = Field(default=[], max_length=50)
    tray: _Place | None = None
    side_bets: list[_Place] = Field(default=[], max_length=100)
    lens: _Lens = _Lens(distortion=0)
    reference: _Reference | None = None


def parse_layout(data: dict[str, Any]) -> Layout:
    """Check a layout file's contents. Raises ValueError, or pydantic's ValidationError, with the cause."""
    version = data.get("version")
    if isinstance(version, int) and version > VERSION:  # first, since its keys may be unknown here
        raise ValueError(f"version {version} needs a newer Pitwatch; this one reads version {VERSION}")
    file = _File.model_validate(data)
    boxes = {box.number: box.center for box in sorted(file.boxes, key=lambda box: box.number)}
    numbers = [box.number for box in file.boxes]
    if twice := [number for number in boxes if numbers.count(number) > 1]:
        raise ValueError(f"boxes: number {twice[0]} is given twice")
    reference = file.reference.picture if file.reference else ""
    ignore = tuple(area.polygon for area in file.ignore)
    layout = Layout(
        file.image_size, file.dealer.center, boxes, _fit(file), file.lens.distortion, reference, ignore
    )
    side_bets = tuple(circle.center for circle in file.side_bets)
    layout = replace(layout, tray=file.tray.center if file.tray else None, side_bets=side_bets)
    _check_places(layout)
    _check_chips(layout)
    return layout


def _fit(file: _File) -> Matrix:
    points = file.points
    if len(points) < 4:
        raise ValueError(f"points: at least 4 are needed, and there are {len(points)}")
    pixels = straighten([point.pixel for point in points], file.image_size, file.lens.distortion)
    mm = np.array([point.mm for point in points])
    for name, places in (("pixel", pixels), ("mm", mm)):
        if not _spans_a_plane(places):
            raise ValueError(
                f"points: too many {name} values coincide or lie on one line; spread them around the felt"
            )
    found, _ = cv2.findHomography(pixels, mm)
    if found is None or not _is_a_view(found, pixels):
        raise ValueError("points: no camera could see the felt this way; are two points swapped or mistyped?")
    homography = np.asarray(found, np.float64)
    errors = np.linalg.norm(project(homography, pixels) - mm, axis=1)
    if errors.max() > MAX_POINT_ERROR_MM:
        raise ValueError(
            f"points: they disagree; point {errors.argmax() + 1} is {errors.max():.0f} mm from where "
            f"the best fit puts it, and the limit is {MAX_POINT_ERROR_MM:.0f} mm"
        )
    return homography


def _spans_a_plane(places: Matrix) -> bool:
    """A homography needs four points with no three in line, so no single point may carry the spread."""
    distinct = np.unique(places, axis=0)
    if len(distinct) < 4:
        return False
    subsets = (np.delete(distinct, index, axis=0) for index in range(len(distinct)))
    spreads = (np.linalg.svd(rest - rest.mean(axis=0), compute_uv=False) for rest in subsets)
    return all(narrow > 0.02 * wide for wide, narrow in spreads)


def _is_a_view(homography: NDArray[Any], pixels: Matrix) -> bool:
    """Every point is on the same side of the horizon, and none is near it."""
    depths = pixels @ homography[2, :2] + homography[2, 2]
    depths = depths * np.sign(depths[0])
    return bool(depths.min() > 0 and (depths.max() / depths.min()) ** 1.5 <= MAX_SCALE_RATIO)


def _check_places(layout: Layout) -> None:
    places = {"the dealer": layout.dealer} | {f"box {number}": at for number, at in layout.boxes.items()}
    for (name, here), (other, there) in combinations(places.items(), 2):
        if math.dist(here, there) < CARD_WIDTH_MM:
            raise ValueError(f"{name} and {other} are less than a card apart; centers are in millimetres")
    for name, place in places.items():
        # A bet circle may be just out of view, since its cards land toward the dealer.
        cards = np.asarray(place) + 0.25 * np.subtract(layout.dealer, place)
        pixel = layout.to_pixels([cards])[0]
        if not ((pixel >= 0) & (pixel <= layout.image_size)).all():
            raise ValueError(
                f"{name} at {list(place)} mm is outside the picture of {_size(layout.image_size)}"
            )
        if layout.ignores(cards):
            raise ValueError(f"an area to ignore covers the place where the cards of {name} land")


def _check_chips(layout: Layout) -> None:
    for number, bet in layout.boxes.items():
        if any(math.dist(bet, circle) < _CHIP_MM for circle in layout.side_bets):
            raise ValueError(f"side_bets: one is less than a chip away from the bet circle of box {number}")
        if layout.tray and math.dist(bet, layout.tray) < math.dist(bet, layout.dealer) / 2:
            raise ValueError(f"tray: it is beside box {number}, and should be behind the dealer's mark")


def project(matrix: NDArray[Any], points: ArrayLike) -> Matrix:
    """These points (N by 2) through a homography."""
    projected: Matrix = np.asarray(points, np.float64).reshape(-1, 2) @ matrix[:, :2].T + matrix[:, 2]
    return projected[:, :2] / projected[:, 2:]


def _size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
