import random

import pytest

from pitwatch.simulator.choreography import choreograph
from pitwatch.simulator.dealer import Round
from pitwatch.simulator.play import Gesture
from pitwatch.simulator.style import Mess, Style
from table_state.cards import Card
from table_state.felt import Felt
from table_state.notation import parse_round

FELT = Felt(dealer=(800, 200), boxes={1: (800, 800), 2: (300, 600)})
STEPS = (
    *parse_round("burn:2C 1:8S 2:KH D:6D 1:8H 2:6C D:down:AS 1:split 1a:3D 1a:double:TS 1b:JC 2:QD"),
    Gesture("collect", 2),
    *parse_round("D:show:AS D:4H"),
)
SCENE = choreograph(Round(STEPS, None), FELT, 100, random.Random(0))


def cards_at(time, scene=SCENE):
    return {str(thing): pose for thing, pose in scene.at(time) if isinstance(thing, Card)}


def scene_of(*steps, **how):
    steps = [move for step in steps for move in (parse_round(step) if isinstance(step, str) else [step])]
    return choreograph(Round(tuple(steps), None), FELT, 0, random.Random(0), **how)


def drawn(name, scene=SCENE):
    return next(time for time, card in scene.draws if str(card) == name)


def test_cards_lie_as_a_dealer_lays_them():
    cards = cards_at(drawn("4H") + 1)
    places = {
        "8S": 844 + 700j,
        "3D": 856 + 675j,
        "TS": 868 + 650j,
        "8H": 756 + 700j,
        "JC": 768 + 675j,
        "6D": 800 + 200j,
        "AS": 735.5 + 168j,
        "4H": 671 + 135.5j,
    }
    assert {name: pose.place for name, pose in cards.items()} == pytest.approx(
        places, abs=6
    )  # the bust has gone
    assert cards["TS"].angle - cards["3D"].angle == pytest.approx(90, abs=6)
    assert {pose.turned for pose in cards.values()} == {1}


def test_every_card_leaves_the_shoe_face_down_and_the_hole_card_stays_so():
    assert " ".join(str(card) for _, card in SCENE.draws) == "2C 8S KH 6D 8H 6C AS 3D TS JC QD 4H"
    assert all(cards_at(time + 0.3)[str(card)].turned == 0 for time, card in SCENE.draws)
    assert cards_at(drawn("QD") + 1)["AS"].turned == 0


def test_the_felt_is_bare_at_both_ends():
    assert cards_at(SCENE.start) == cards_at(SCENE.end - 1) == {}


@pytest.mark.parametrize("dealer", ["D:6D 1:9S D:down:AS", "D:down:AS 1:9S D:6D"])
def test_a_tucked_hole_card_lies_under_the_up_card_until_it_is_turned(dealer):
    scene = scene_of(f"1:8S {dealer} 1:2C D:show:AS D:4H", style=Style(tucks_hole=True))
    before, after = (cards_at(drawn(name, scene), scene) for name in ("2C", "4H"))
    assert list(before).index("AS") < list(before).index("6D")
    assert abs(before["AS"].place - before["6D"].place) < 18
    assert abs(after["AS"].place - after["6D"].place) > 60
    assert (before["AS"].turned, after["AS"].turned) == (0, 1)


def test_switched_cards_change_places_and_a_discard_leaves():
    scene = scene_of("1:8S 2:KH D:6D 1:TC 2:3C burn:2C 1:switch 2:discard:KH 2:5D")
    before, after = (cards_at(drawn(name, scene), scene) for name in ("2C", "5D"))
    assert after["3C"].place == pytest.approx(before["TC"].place, abs=6)
    assert after["TC"].place == pytest.approx(before["KH"].place, abs=6)
    assert "KH" not in after


def test_hand_held_cards_are_picked_up_tucked_and_turned_at_settlement():
    scene = scene_of(
        "1:down:8S D:6D 1:down:3H D:down:AS",
        Gesture("pick up", 1),
        "1:7C",
        Gesture("stand", 1),
        "D:show:AS D:4H",
        Gesture("settle"),
        "1:show:8S 1:show:3H burn:2C",
        hand_held=True,
    )
    held, tucked, turned = (cards_at(drawn(name, scene), scene)["8S"] for name in ("7C", "4H", "2C"))
    assert held.place.imag > 880
    assert abs(tucked.place - (800 + 800j)) < 30
    assert (held.turned < 0.5, tucked.turned, turned.turned) == (True, 0, 1)


def test_the_dealing_arm_carries_each_card():
    scene = scene_of("1:8S 2:KH D:6D", mess=Mess.ARMS)
    for time, card in scene.draws:
        places = {thing: pose.place for thing, pose in scene.at(time + 0.2)}
        assert places["dealer"] == pytest.approx(places[card])
