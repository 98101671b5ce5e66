import numpy as np
import pytest

from calibration.layout import parse_layout

CORNERS = [[100, 100], [1500, 100], [1500, 800], [100, 800]]
SLANTED = [[300, 120], [1600, 110], [1800, 950], [130, 960]]


def ties(pixels, mm=CORNERS):
    return [{"pixel": pixel, "mm": place} for pixel, place in zip(pixels, mm, strict=False)]


def layout(**changes):
    boxes = [{"number": 2, "center": [400, 650]}, {"number": 1, "center": [1200, 650]}]
    usual = {"version": 1, "image_size": [1920, 1080], "points": ties(SLANTED), "boxes": boxes}
    return parse_layout(usual | {"dealer": {"center": [800, 250]}} | changes)


def test_points_map_both_ways():
    assert layout().to_mm(SLANTED) == pytest.approx(np.array(CORNERS), abs=0.01)
    assert layout().to_pixels(CORNERS) == pytest.approx(np.array(SLANTED), abs=0.01)
    assert list(layout().boxes.items()) == [(1, (1200, 650)), (2, (400, 650))]


def test_card_width_follows_the_perspective():
    overhead = layout(points=ties([[1.2 * x, 1.2 * y] for x, y in CORNERS]))
    assert overhead.card_width((900, 500)) == pytest.approx(63 * 1.2)
    assert layout().card_width((900, 900)) > 1.2 * layout().card_width((900, 150))


def test_a_layout_serves_other_resolutions_of_the_same_view():
    assert layout().resized((960, 540)).to_mm([[150, 60]]) == pytest.approx(np.array([[100, 100]]), abs=0.01)
    with pytest.raises(ValueError, match="640x480 has another shape"):
        layout().resized((640, 480))


def test_an_area_to_ignore_may_be_concave_and_overlap_another():
    ell = [[0, 0], [200, 0], [200, 100], [100, 100], [100, 200], [0, 200]]
    marked = layout(ignore=[{"polygon": ell}, {"polygon": [[0, 0], [90, 0], [0, 90]]}])
    places = [(10, 10), (150, 50), (50, 150), (150, 150), (-1, 100)]
    assert marked.ignores(places).tolist() == [True, True, True, False, False]
    assert not layout().ignores(places).any()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ignore": [{"polygon": [[0, 0], [50, 50], [90, 90]]}]}, "3 corners that are not on one line"),
        ({"ignore": [{"polygon": [[700, 0], [900, 0], [800, 400]]}]}, "where the cards of the dealer land"),
        ({"version": 2, "lens": {}}, "version 2 needs a newer Pitwatch"),
        ({"colour": "green"}, "colour"),
        ({"points": ties(SLANTED[:3])}, "at least 4"),
        (
            {"points": ties([[0, 0], [500, 500], [900, 905], [100, 900]])},
            "pixel values coincide or lie on one line",
        ),
        ({"points": ties(SLANTED, [*CORNERS[:3], CORNERS[0]])}, "mm values coincide"),
        ({"points": ties([SLANTED[index] for index in (0, 1, 3, 2)])}, "swapped"),
        ({"points": ties([*SLANTED, [950, 300]], [*CORNERS, [800, 450]])}, "disagree; point 5"),
        ({"dealer": {"center": [float("nan"), 250]}}, "dealer.center"),
        ({"dealer": {"center": [8000, 250]}}, "the dealer .* is outside the picture"),
        ({"boxes": []}, "at least 1"),
        ({"boxes": [{"number": 1, "center": [400, 650]}] * 2}, "number 1 is given twice"),
        ({"boxes": [{"number": 1, "center": [810, 260]}]}, "the dealer and box 1 are less than a card apart"),
    ],
)
def test_a_doubtful_layout_is_refused_by_name(changes, cause):
    with pytest.raises(ValueError, match=cause):
        layout(**changes)
