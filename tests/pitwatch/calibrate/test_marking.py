"""Marking from cards on rendered tables, against the camera that rendered them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pitwatch.calibrate.marking import Marking, mark
from pitwatch.calibrate.play import layout_from_play
from pitwatch.simulator.look import Look
from pitwatch.simulator.motion import Pose, Sprite
from pitwatch.simulator.renderer import Renderer
from pitwatch.simulator.simulation import Simulation
from pitwatch.simulator.style import Mess
from table_state.cards import DECK
from table_state.rules import PROFILES
from tests.calibration.scenes import SPREAD, View
from vision.camera.frames import Frame
from vision.reader import Reader

PRINTED = Look(details=frozenset(["print"]))


@pytest.fixture(scope="module")
def reader():
    return Reader()


def marked(picture, reader):
    return mark(Marking(using="poker"), Frame.from_bgr(0, picture), reader)


def size_error(layout, true):
    pixels = true.to_pixels([true.dealer, *true.boxes.values()])
    return max(abs(layout.card_width(pixel) / true.card_width(pixel) - 1) for pixel in pixels)


def test_at_a_steep_tilt_upright_cards_are_not_taken_for_larger_ones_lying_sideways(reader):
    true = Simulation(PROFILES["us-shoe"], look=Look(tilt=55)).layout
    cards = [Sprite(DECK[5 * n], Pose(complex(x, y), turned=1)) for n, (x, y, _) in enumerate(SPREAD)]
    frame = Renderer(true, np.random.default_rng(0), look=PRINTED).frame(0, cards)
    assert size_error(mark(Marking(using="poker"), frame, reader).layout, true) < 0.02


def test_a_white_band_does_not_join_the_cards_that_lie_on_it(reader):
    view = View()
    empty, picture = view.picture(), view.picture(cards=SPREAD)
    band = cv2.line(empty.copy(), (0, 290), (1920, 290), (235, 235, 235), 24)
    is_card = cv2.absdiff(picture, empty).max(axis=2, keepdims=True) > 30
    assert len(marked(np.where(is_card, picture, band), reader).outlines) == 6


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (lambda: View(size=(560, 316)).picture(cards=SPREAD), r"only about 2[123] px wide"),
        (lambda: cv2.rectangle(View().picture(), (300, 300, 76, 106), (230,) * 3, -1), "found 0"),
    ],
    ids=["small", "print"],
)
def test_the_true_cause_is_named(reader, picture, cause):
    with pytest.raises(ValueError, match=cause):
        marked(picture(), reader)


def test_a_few_rounds_at_a_tilted_printed_table_give_its_layout(reader):
    table = Simulation(PROFILES["us-shoe"], 2, 4, Mess.ARMS, look=replace(PRINTED, tilt=45))
    scenes = [table.next_round()[1] for _ in range(3)]
    frames = (
        table.frame(scene, time) for scene in scenes for time in np.arange(scene.start, scene.end, 0.26)
    )
    layout, true = layout_from_play(frames, reader), table.layout
    assert size_error(layout, true) < 0.02
    places = true.to_mm(layout.to_pixels([layout.dealer, *layout.boxes.values()]))
    assert places == pytest.approx(np.array([true.dealer, *true.boxes.values()]), abs=40)
