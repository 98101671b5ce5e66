"""Surveys of rendered tables, against the camera that rendered them."""

from itertools import combinations

import cv2
import numpy as np
import pytest

from calibration.layout import project
from calibration.lens import bend, straighten
from calibration.outlines import card_outlines, sheet_outlines
from calibration.sheet import SIDE_MM
from calibration.survey import survey
from tests.calibration.scenes import SPREAD, View

CARDS = [*SPREAD, (520, 320, 100), (1080, 600, -50), (130, 450, 5), (1480, 430, 30)]
VIEWS = {"overhead": View(), "tilted": View(tilt=0.13), "wide": View(barrel=0.14)}


def filmed(view, **things):
    """With a sensor's noise and an encoder's losses."""
    picture = view.picture(**things)
    noise = np.random.default_rng(1).integers(0, 7, picture.shape, np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", cv2.add(picture, noise), [cv2.IMWRITE_JPEG_QUALITY, 80])[1], 1)


def by_sheets(view, sheets=SPREAD, lens=False):
    outlines = sheet_outlines(filmed(view, sheets=sheets))
    return survey(outlines, (SIDE_MM, SIDE_MM), view.size, lens=lens, name="sheets")


def by_cards(view, cards=CARDS, lens=False):
    return survey(card_outlines(filmed(view, cards=cards)), (63, 88), view.size, lens=lens, name="cards")


def worst_error(found, view):
    """Of the distance between any two places of a grid over the felt, as a share of the true one."""
    pixels = np.array([(x, y) for x in np.linspace(0.12, 0.88, 6) for y in (0.2, 0.5, 0.85)]) * view.size
    ours = project(found.homography, straighten(pixels, view.size, found.distortion))
    pairs = combinations(zip(ours, view.to_mm(pixels), strict=True), 2)
    return max(abs(np.hypot(*(a - b)) / np.hypot(*(c - d)) - 1) for (a, c), (b, d) in pairs)


@pytest.mark.parametrize("name", VIEWS)
@pytest.mark.parametrize(("method", "limit"), [(by_sheets, 0.01), (by_cards, 0.02)])
def test_distances_on_the_felt_come_out_true(method, limit, name):
    error = worst_error(method(VIEWS[name], lens=name == "wide"), VIEWS[name])
    print(f"{method.__name__} {name}: {error:.2%}")
    assert error < limit


def test_a_straight_lens_measures_as_straight():
    assert abs(by_sheets(VIEWS["tilted"], lens=True).distortion) < 0.005


def test_a_wide_lens_left_uncorrected_is_refused_with_advice():
    with pytest.raises(ValueError, match="turn on lens correction"):
        by_sheets(View(barrel=0.3))


def test_cards_that_overlap_are_left_out():
    found = by_cards(
        VIEWS["overhead"], [*CARDS, (560, 620, 0), (560, 640, 0), (1100, 280, 0), (1125, 300, 20)]
    )
    assert len(found.outlines) == len(CARDS) and worst_error(found, VIEWS["overhead"]) < 0.02


@pytest.mark.parametrize(
    ("cards", "advice"),
    [
        (CARDS[:3], "found 3, and 4"),
        ([(x, 280, 0) for x in range(200, 1400, 200)], "one row"),
    ],
)
def test_too_little_to_go_by_is_refused(cards, advice):
    with pytest.raises(ValueError, match=advice):
        by_cards(VIEWS["overhead"], cards)


def test_blur_is_measured_in_pixels():
    sharp = VIEWS["overhead"].picture(cards=SPREAD, sheets=[(540, 450, 0)])
    for find in (card_outlines, sheet_outlines):
        blurs = [find(picture)[0].blur for picture in (sharp, cv2.GaussianBlur(sharp, (0, 0), 2))]
        assert blurs[0] < 1 and blurs[1] == pytest.approx(2, abs=0.45)


@pytest.mark.parametrize("distortion", [-0.5, -0.1, 0, 0.2])
def test_bending_undoes_straightening(distortion):
    pixels = np.random.default_rng(0).uniform(0, (1920, 1080), (50, 2))
    assert bend(straighten(pixels, (1920, 1080), distortion), (1920, 1080), distortion) == pytest.approx(
        pixels
    )
