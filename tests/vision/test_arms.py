"""Whose arm is at a bet circle."""

import numpy as np
import pytest

from benchmarks.harness.played import LAYOUT
from vision.watching.arms import Arms
from vision.watching.felt_grid import FeltGrid

GRID, BOX = FeltGrid(LAYOUT), 4
DEALERS, SHADOW, PLAYERS = (-20, 400), (-125, 0), (-300, 20)


def strip(nearest, farthest):
    """An arm's width of felt, between these distances from the bet circle toward the dealer."""
    bet, dealer = complex(*LAYOUT.boxes[BOX]), complex(*LAYOUT.dealer)
    offsets = (GRID.places @ (1, 1j) - bet) * abs(dealer - bet) / (dealer - bet)
    return (np.abs(offsets.imag) < 40) & (offsets.real > nearest) & (offsets.real < farthest)


@pytest.mark.parametrize(
    ("seen", "moved", "whose"),
    [
        pytest.param([DEALERS], SHADOW, {"dealer"}, id="the dealer's, with its shadow ahead"),
        pytest.param([DEALERS, PLAYERS], SHADOW, {"dealer", "player"}, id="both"),
        pytest.param([], PLAYERS, set(), id="the shadow of someone who leans over"),
        pytest.param(
            [(-90, 60)], SHADOW, {"dealer", "player"}, id="a hand whose sleeve is lost against the felt"
        ),
    ],
)
def test_an_arm_is_told_by_the_side_that_it_comes_from(seen, moved, whose):
    arms = Arms(LAYOUT, GRID)
    arms.update(np.any([np.zeros(GRID.shape, bool), *(strip(*each) for each in seen)], axis=0))
    assert arms.whose([BOX], strip(*moved)) == {BOX: whose}
