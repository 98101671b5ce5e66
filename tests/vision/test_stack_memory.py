"""From one look at a bet circle to the next."""

import numpy as np
import pytest

from pitwatch.simulator.chips import ChipSet
from pitwatch.simulator.motion import Stack
from tests.vision.test_watcher import GREEN, PER_MM, layout
from vision.camera.frames import Frame
from vision.drawing.canvas import filled, paste
from vision.reading.stacks import StackFinder
from vision.watching.felt_grid import FeltGrid
from vision.watching.felt_network import CHIP, FELT
from vision.watching.stacks import StackMemory

BET = 600, 480


class Circle:
    """Neither network sees anything but the bet."""

    def __init__(self, make):
        self.chips, self.finder = ChipSet(np.random.default_rng(make), PER_MM), StackFinder()
        grid = FeltGrid(layout())
        self.covers = np.zeros((4, *grid.shape), np.float32)
        self.covers[CHIP] = grid.near([BET], 20)
        self.covers[FELT] = 1 - self.covers[CHIP]
        self.memory, self.is_blind = StackMemory(1, layout(), grid, self), False
        assert len(self.look((Stack(1, 2, 0), BET))[0]) == 1
        self.is_blind = True

    def find(self, image, card_width):
        return [] if self.is_blind else self.finder.find(image, card_width)

    def look(self, *stacks, light=1.0):
        image = filled(1000, 700, GREEN)
        for stack, place in stacks:
            paste(image, self.chips.picture(stack, 0.1j), np.multiply(place, PER_MM), 0)
        return self.memory.look(Frame.from_bgr(0, (image * light).astype(np.uint8)), self.covers)


@pytest.fixture(params=range(4))
def circle(request):
    return Circle(request.param)


def test_a_bet_that_nobody_touched_is_unchanged_in_another_light(circle):
    [bet], unsure, faint = circle.look((Stack(1, 2, 0), BET), light=0.7)
    assert (bet.changed, unsure, faint) == (False, (), ())


@pytest.mark.parametrize("turned", range(1, 6))
def test_a_payout_on_top_of_the_bet_does_not_pass_for_the_bet(circle, turned):
    look = circle.look((Stack(1, 4, turned), BET))
    assert look.unsure or look.faint


@pytest.mark.parametrize("colour", range(6))
def test_a_payout_that_both_networks_miss_is_still_something_new(circle, colour):
    payout = BET[0] - 42 - 10 * colour, BET[1]
    *_, faint = circle.look((Stack(1, 2, 0), BET), (Stack(colour, 1, 1), payout))
    assert any(place == pytest.approx(payout, abs=15) for place in faint)
