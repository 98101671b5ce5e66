import pytest

from pitwatch.simulator.motion import Stack
from pitwatch.simulator.settling import TOUCHED, WRONG_DEEDS
from pitwatch.simulator.simulation import Simulation
from pitwatch.simulator.style import Mess
from pitwatch.simulator.wagers import INNOCENT
from table_state.notation import parse_round
from table_state.referee import judge
from table_state.rules import PROFILES


@pytest.mark.parametrize("game", PROFILES)
def test_a_round_has_just_the_wrong_settlement_that_was_asked_for(game):
    simulation, asked = Simulation(PROFILES[game], seed=1, chips=True), [*WRONG_DEEDS, TOUCHED, None]
    truth = simulation.truth([simulation.next_round(error) for error in asked])
    for error, round_ in zip(asked, truth["rounds"], strict=True):
        found = judge(parse_round(round_["notation"]), PROFILES[game]).findings
        assert [{"code": each.code, "box": each.box} for each in found] == round_["findings"]
        assert [each["code"] for each in round_["findings"] + round_["notices"]] == [error] * bool(error)
        assert all(hand["settled"] for box in round_["boxes"] for hand in box["hands"])


def test_every_innocent_move_is_made_and_no_chips_stay_behind():
    simulation = Simulation(PROFILES["us-shoe"], seed=2, mess=Mess.CHIPS, chips=True)
    scenes = [simulation.next_round()[1] for _ in range(40)]
    assert {move for scene in scenes for move in scene.innocent} == set(INNOCENT)
    assert not any(isinstance(thing, Stack) for scene in scenes for thing, _ in scene.at(scene.end - 0.1))


def test_a_table_without_wagers_cannot_settle_wrongly():
    with pytest.raises(ValueError, match="paid_in_error cannot happen"):
        Simulation(PROFILES["us-shoe"]).next_round("paid_in_error")
