"""The accuracy benchmarks must be able to fail, and their model of the watcher must tell no tales."""

import random
from dataclasses import replace

import pytest

from benchmarks.model_watcher import ModelWatcher, Noise
from benchmarks.scoring import Score, grade
from benchmarks.tables import Plan, Watched
from pitwatch.simulator.style import ALL, TIDY, Mess
from table_state.cards import RANKS, SUITS
from table_state.events import RoundEnded
from table_state.observations import Gone, Seen
from table_state.referee import judge
from table_state.rules import PROFILES

RULES = PROFILES["us-shoe"]
MISMATCH = RULES.finding("shoe_mismatch", "")
OVERDREW = RULES.finding("dealer_overdrew", "")


def with_first_box(report, **changes):
    return replace(report, boxes=(replace(report.boxes[0], **changes), *report.boxes[1:]))


def with_first_hand(report, **changes):
    first, *others = report.boxes[0].hands
    return with_first_box(report, hands=(replace(first, **changes), *others))


@pytest.mark.parametrize(
    ("errors", "fault", "change", "expected"),
    [
        (0, None, lambda report: [report], {"exact"}),
        (1, None, lambda report: [report], {"exact", "errors", "caught"}),
        (1, None, lambda report: [replace(report, findings=(), verdict="clean")], {"errors", "wrong"}),
        (0, None, lambda report: [replace(report, dealer=report.dealer[1:])], {"wrong"}),
        (0, None, lambda report: [replace(report, dealer=report.dealer[::-1])], {"wrong"}),
        (0, None, lambda report: [with_first_box(report, net=7)], {"wrong"}),
        (0, None, lambda report: [with_first_hand(report, doubled=None)], {"wrong"}),
        (
            0,
            None,
            lambda report: [with_first_hand(report, cards=report.boxes[0].hands[0].cards[::-1])],
            {"wrong"},
        ),
        (0, None, lambda report: [], {"unverified"}),
        (0, None, lambda report: [report, report], {"exact", "invented"}),
        (0, None, lambda report: [report.amended([MISMATCH])], {"false", "on clean", "unverified"}),
        (0, "lost", lambda report: [report.amended([MISMATCH])], {"aside"}),
        (0, "lost", lambda report: [report.amended([OVERDREW])], {"aside", "false", "on clean"}),
    ],
)
def test_each_kind_of_miss_is_counted(errors, fault, change, expected):
    plan = Plan(0, RULES, 0, 1, errors, TIDY)
    simulation, ((round_, scene),) = plan.play()
    watched = Watched.of(plan, simulation, [(round_, replace(scene, shoe_fault=fault))], [])
    events = [RoundEnded(5, 1, report, (), ()) for report in change(judge(round_.moves, RULES))]
    grade(score := Score(), watched, "with the shoe", events)
    assert {key for (_, _, key), count in score.counts.items() if count} - {"clean"} == {"rounds", *expected}


@pytest.mark.parametrize("game", PROFILES)
def test_without_noise_the_model_sees_the_cards_that_were_shown_and_sees_them_go(game):
    simulation, played = Plan(0, PROFILES[game], 1, 10, 0, ALL & ~(Mess.MID_ROUND | Mess.SPREAD)).play()
    watcher = ModelWatcher(simulation.felt, Noise().scaled(0), random.Random(0))
    for round_, scene in played:
        news = watcher.watch(scene, list(simulation.shutter(scene)))
        looks = [look for look in news if isinstance(look, Seen) and look.face != "cut"]
        faces = {
            RANKS[look.ranks.index(max(look.ranks))] + SUITS[look.suits.index(max(look.suits))]
            for look in looks
            if look.face == "up"
        }
        assert faces == {str(move.card) for move in round_.moves if move.action in ("deal", "double", "show")}
        assert {look.spot for look in looks} <= {gone.spot for gone in news if isinstance(gone, Gone)}
