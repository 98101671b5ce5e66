import random

import pytest

from pitwatch.simulator.choreography import choreograph
from pitwatch.simulator.dealer import Collect, Round
from table_state.cards import Card
from table_state.felt import Felt
from table_state.notation import parse_round

FELT = Felt(dealer=(800, 200), boxes={1: (800, 800), 2: (300, 600)})
STEPS = (
    *parse_round("burn:2C 1:8S 2:KH D:6D 1:8H 2:6C D:down:AS 1:split 1a:3D 1a:double:TS 1b:JC 2:QD"),
    Collect(2, 0),
    *parse_round("D:show:AS D:4H"),
)
SCENE = choreograph(Round(STEPS, None), FELT, 100, random.Random(0))


def cards_at(time):
    return {str(thing): pose for thing, pose in SCENE.at(time) if isinstance(thing, Card)}


def drawn(name):
    return next(time for time, card in SCENE.draws if str(card) == name)


def test_cards_lie_as_a_dealer_lays_them():
    cards = cards_at(drawn("4H") + 1)
    places = {
        "8S": 845 + 700j,
        "3D": 861 + 675j,
        "TS": 877 + 650j,
        "8H": 755 + 700j,
        "JC": 771 + 675j,
        "6D": 800 + 200j,
        "AS": 735.5 + 168j,
        "4H": 671 + 135.5j,
    }
    assert {name: pose.place for name, pose in cards.items()} == pytest.approx(
        places, abs=4
    )  # the bust has gone
    assert cards["TS"].angle - cards["3D"].angle == pytest.approx(90, abs=6)
    assert {pose.turned for pose in cards.values()} == {1}


def test_every_card_leaves_the_shoe_face_down_and_the_hole_card_stays_so():
    assert " ".join(str(card) for _, card in SCENE.draws) == "2C 8S KH 6D 8H 6C AS 3D TS JC QD 4H"
    assert all(cards_at(time + 0.3)[str(card)].turned == 0 for time, card in SCENE.draws)
    assert cards_at(drawn("QD") + 1)["AS"].turned == 0


def test_the_felt_is_bare_at_both_ends():
    assert cards_at(SCENE.start) == cards_at(SCENE.end - 1) == {}
