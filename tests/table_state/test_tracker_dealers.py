"""Dealers' habits, through the simulator and a model of the watcher; and the probabilities."""

import random
from dataclasses import replace

import pytest

from benchmarks.harness.felt_script import FELT, D, Script, codes, hands
from benchmarks.model_watcher import ModelWatcher, Noise
from benchmarks.scoring import score
from benchmarks.tables import Plan, Watched, lessons
from pitwatch.simulator.simulation import Simulation
from pitwatch.simulator.style import NEAT, Mess
from table_state.notation import write_round
from table_state.observations import Covered, Gone
from table_state.rules import PROFILES
from table_state.tracking.fitting import refit
from table_state.tracking.parameters import SHIPPED
from table_state.tracking.verdict import weigh

HABITS = {
    "fanned sideways": {"step": 3 + 26j},
    "long steps": {"step": 52 + 35j},
    "off its lane": {"aside": 60},
    "close splits": {"split": 68},
    "row far off": {"row_at": 60 - 190j},
    "hole flipped": {
        "tucks_hole": True,
        "hides_hole": True,
        "flips_with_up_card": True,
        "peeks_sideways": True,
    },
    "row slid": {"slides_row": True, "row": 26},
    "rests short": {"rests_short": True},
    "doubles down": {"doubles_down": True},
    "piles": {"piles": True},
}


def watched(rules, errors, seed=2, **habits):
    plan = Plan(0, PROFILES[rules], seed, len(errors), 0, Mess.ARMS)
    simulation = Simulation(plan.rules, seed, 4, plan.mess)
    simulation.style = replace(NEAT, **habits)
    rounds = [simulation.next_round(error) for error in errors]
    watcher = ModelWatcher(simulation.felt, Noise().scaled(0), random.Random(seed))
    camera = [news for _, scene in rounds for news in watcher.watch(scene, list(simulation.shutter(scene)))]
    return Watched.of(plan, simulation, rounds, camera)


@pytest.mark.parametrize("habit", HABITS)
def test_a_dealers_habit_changes_no_verdict(habit):
    errors = [None, "dealer_overdrew", None, "illegal_split", None, "dealer_stood_short"]
    counts = score(watched("us-shoe", errors, **HABITS[habit])).counts
    assert counts["with the shoe", "us-shoe", "exact"] == 6
    # The camera alone may doubt a round in which a moved card could be a twin, but may not be wrong about it.
    alone = {key: counts["camera alone", "us-shoe", key] for key in ("exact", "unverified", "false")}
    assert alone["exact"] + alone["unverified"] == 6 and alone["unverified"] <= 1 and not alone["false"]


@pytest.mark.parametrize("rules", PROFILES)
def test_every_game_is_followed(rules):
    assert score(watched(rules, [None, None, "dealer_stood_short", None, "dealer_overdrew"])).misses == []


@pytest.mark.parametrize("hits", [["2C"], ["AC", "2C"], ["2C", "3C"]])
def test_a_hit_that_lands_turned_by_75_degrees_is_no_double(hits):
    table = Script("monte-carlo")
    table.first_deal("TD", b1="TS 4H")
    for card in hits:
        table.deal(1, card, turn=75 * (card == "2C"))
    table.deal(D, "8S")
    report = table.sweep()
    assert (report.verdict, report.boxes[0].hands[0].doubled, table.alerts) == ("clean", False, [])


def test_a_double_may_lie_face_down_until_the_dealer_has_played():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="7S 4H")
    table.deal(1, "??", turn=90)
    table.wait(2)
    table.deal(D, "8S")
    table.turn_up("9C", 1, 2)
    report = table.sweep()
    assert (report.verdict, hands(report)[1], report.boxes[0].net) == ("clean", ["7S 4H 9C"], 2)


def test_an_empty_bet_circle_is_an_unlikely_owner():
    rounds = []
    table = Script("monte-carlo", on_round=rounds.append)
    for depth, (card, dealers) in enumerate((("TS", "TD"), ("9H", "8S"))):
        (one, angle), (other, _) = table.place(3, depth), table.place(4, depth)
        table.wait(0.6)
        table.hands.setdefault((3, 0), []).append(table.lay(card, (one + other) / 2, angle + 10))
        table.deal(D, dealers)
    table.sweep()
    for box in (3, 4):
        weighing = weigh(replace(rounds[0], wagers={3: box == 3, 4: box == 4}))
        assert ([each.box for each in weighing.best.report.boxes], weighing.reason()) == ([box], None)


@pytest.mark.parametrize("box", [3, 4])
def test_a_hand_between_two_boxes_goes_to_the_one_that_was_played_last_round(box):
    table = Script("monte-carlo")
    table.first_deal("TD", **{f"b{box}": "KS QH"})
    table.deal(D, "9S")
    table.sweep()
    for depth, (card, dealers) in enumerate((("TS", "TD"), ("9H", "8S"))):
        (one, angle), (other, _) = table.place(3, depth), table.place(4, depth)
        table.wait(0.6)
        table.hands.setdefault((3, 0), []).append(table.lay(card, (one + other) / 2 + 8, angle + 10))
        table.deal(D, dealers)
    assert [each.box for each in table.sweep().boxes] == [box]


def test_a_face_down_double_that_lies_nearer_the_next_box_stays_with_its_hand(monkeypatch):
    monkeypatch.setattr("benchmarks.harness.felt_script.FELT", replace(FELT, dealer=(800, 480)))
    table = Script("monte-carlo")
    for depth, card in enumerate(("7S", "4H")):
        table.deal(4, card, aside=55)
        table.deal(D, "TD") if depth == 0 else table.wait(2)
    at, angle = table.place(4, 3, 65)
    table.hands[4, 0] = [*table.hands.pop((4, 55)), table.lay("??", at, (angle + 90) % 180)]
    table.wait(2)
    table.deal(D, "8S")
    table.turn_up("9C", 4, 2)
    assert "4:double:??" in write_round(table.sweep() and table.rounds[-1].moves)


def test_a_twin_that_takes_the_hole_cards_place_as_the_row_slides_is_a_card():
    table = Script("us-shoe")
    table.first_deal("KS", "6H", b1="TS 8H")
    at, angle = table.place(D, 0)
    table.remove(*table.hands.pop((D, 0)))
    table.wait(0.3)
    up, hole = table.lay("KS", at - 26, angle), table.lay("6H", at, angle)
    table.wait(2)
    table.say(Covered(table.time, hole))
    del table.lying[hole]
    table.hands[D, 0] = [up, table.lay("KS", at, angle), table.lay("6H", at + 26, angle)]
    table.wait(3)
    table.say(Gone(table.time + 1, hole))
    report = table.sweep()
    assert (report.verdict, hands(report)[D]) == ("clean", "KS 6H KS")


def test_a_claim_is_less_sure_as_the_read_that_it_rests_on_is():
    def report(card, rival, doubt):
        table = Script("monte-carlo")
        table.first_deal("TD", b1="TS 9H")
        table.deal(D, card, rival=rival, doubt=doubt)
        return table.sweep()

    sure, fair, poor = (report("8S", "9", doubt) for doubt in (0, 0.021, 0.4))
    assert [each.verdict for each in (sure, fair, poor)] == ["clean", "clean", "unverified"]
    assert 1 > sure.probability > 0.99 > fair.probability > 0.95 > poor.probability > 0.5
    [finding] = report("6S", "8", 0).findings
    assert 1 > finding.as_json()["probability"] >= SHIPPED.proof
    assert codes(report("6S", "8", 0.02)) == []


def test_a_fit_moves_toward_the_labelled_dealer_and_rules_nothing_out():
    fitted = refit(SHIPPED, lessons(watched("us-shoe", [None] * 12, step=45 + 20j, first_card=90), SHIPPED))
    assert fitted.spreads["step ahead"].centre == pytest.approx(42, abs=4)
    assert fitted.spreads["first ahead"].centre < SHIPPED.spreads["first ahead"].centre - 8
    assert fitted.chances["hit lies"]["crooked"] > SHIPPED.chances["hit lies"]["crooked"] / 4


def test_a_table_learns_its_dealers_habits_from_its_verified_rounds():
    table, probabilities = Script("monte-carlo"), []
    for _ in range(5):
        for box, card in ((3, "TS"), (5, "9S"), (D, "TD"), (3, "9H"), (5, "KH"), (D, "8S")):
            table.deal(box, card, aside=70 * bool(box))
        probabilities.append(table.sweep().probability)
    assert probabilities[-1] > probabilities[0]


def test_a_dealer_who_lays_every_card_sideways_doubles_no_split_hand():
    table = Script()
    for box, card, turn in ((4, "3S", 90), (D, "7D", 0), (4, "3H", 90), (D, "??", 0)):
        table.deal(box, card, turn=turn)
    table.wait(2)
    for spot, card, aside in zip(table.hands.pop((4, 0)), ("3S", "3H"), (-55, 55), strict=True):
        table.remove(spot)
        table.wait(0.3)
        at, angle = table.place(4, 0, aside)
        table.hands[4, aside] = [table.lay(card, at, (angle + 90) % 180)]
    for card, aside in (("6C", -55), ("2D", -55), ("8D", -55), ("4C", 55), ("QD", 55)):
        table.deal(4, card, aside=aside, turn=90)
        table.wait(1)
    table.turn_up("TC")
    assert (table.sweep().findings, table.alerts) == ((), [])
