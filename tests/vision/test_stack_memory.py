"""From one look at a bet circle to the next."""

from dataclasses import replace

import numpy as np
import pytest

from pitwatch.simulator.chips import ChipSet
from pitwatch.simulator.motion import Stack
from tests.vision.test_watcher import GREEN, PER_MM, layout
from vision.camera.frames import Frame
from vision.drawing.canvas import filled, paste
from vision.reading.stacks import StackFinder
from vision.watching.felt_grid import FeltGrid
from vision.watching.felt_network import CARD, CHIP, FELT
from vision.watching.stacks import StackMemory

BET = 600, 480


class Circle:
    """Neither network sees anything but the bet."""

    def __init__(self, make):
        self.chips, self.finder = ChipSet(np.random.default_rng(make), PER_MM), StackFinder()
        self.grid = grid = FeltGrid(layout())
        self.covers = np.zeros((4, *grid.shape), np.float32)
        self.covers[CHIP] = grid.near([BET], 20)
        self.covers[FELT] = 1 - self.covers[CHIP]
        self.memory, self.is_blind = StackMemory(1, layout(), grid, self), False
        assert len(self.look((Stack(1, 2, 0), BET))[0]) == 1
        self.is_blind = True

    def find(self, image, card_width):
        return (
            []
            if self.is_blind
            else [replace(it, confidence=0.9) for it in self.finder.find(image, card_width)]
        )

    def cover(self, place, what):
        self.covers[:, self.grid.near([place], 25)] = np.eye(4)[what][:, None]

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


def test_chips_beside_the_bet_are_still_there_under_a_card_and_gone_from_bare_felt(circle):
    bet, tip = (Stack(1, 2, 0), BET), (Stack(2, 1, 1), (BET[0] - 70, BET[1]))
    circle.is_blind = False
    circle.cover(tip[1], CHIP)
    assert len(circle.look(bet, tip).stacks) == 2
    circle.cover(tip[1], CARD)
    assert len(circle.look(bet).stacks) == 2
    circle.cover(tip[1], CHIP)
    assert [stack.changed for stack in circle.look(bet, tip).stacks] == [False, False]
    circle.cover(tip[1], FELT)
    assert len(circle.look(bet).stacks) == 1


def test_a_bet_whose_place_a_card_has_taken_is_gone(circle):
    circle.cover(BET, CARD)
    assert circle.look().stacks == ()


def test_what_passes_for_a_chip_but_was_always_part_of_the_felt_is_print(circle):
    bet, mark = (Stack(1, 2, 0), BET), (Stack(2, 1, 1), (BET[0] - 70, BET[1]))
    circle.look(bet, mark)
    circle.is_blind = False
    assert len(circle.look(bet, mark).stacks) == 1
    circle.look(bet)  # as under a card
    assert len(circle.look(bet, mark).stacks) == 1
