import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vision.camera.frames import Frame

NOISE = Frame.from_bgr(0, np.random.default_rng(1).integers(0, 256, (31, 43, 3), np.uint8))


def test_colours_survive():
    frame = Frame.from_bgr(2.5, np.full((8, 8, 3), (30, 90, 200), np.uint8))
    assert np.abs(frame.region(0, 0, 8, 8).astype(int) - (30, 90, 200)).max() <= 2


def test_odd_sides_are_trimmed():
    assert NOISE.size == (42, 30)


@given(*[st.integers(-5, 50)] * 4)
def test_a_region_is_that_part_of_the_whole(x0, y0, x1, y1):
    part = NOISE.region(0, 0, 42, 30)[max(y0, 0) : max(y1, 0), max(x0, 0) : max(x1, 0)]
    assert np.array_equal(NOISE.region(x0, y0, x1, y1), part)
