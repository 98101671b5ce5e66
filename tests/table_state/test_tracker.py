"""Rounds rebuilt from what sensors report."""

import pytest

from benchmarks.harness.felt_script import D, Script, codes, hands
from table_state.cards import DECK
from table_state.events import CardPlayed
from table_state.notation import write_round
from table_state.observations import Covered, Sensor


@pytest.fixture(params=[False, True], ids=["camera", "camera and shoe"])
def shoe(request):
    return request.param


def test_a_round_with_a_split_a_double_and_a_bust(shoe):
    table = Script(shoe=shoe)
    table.first_deal("6D", "TC", b1="8S 8H", b2="KH 4C")
    table.split(1, "8S", "8H")
    table.deal(1, "3D", aside=-45)
    table.deal(1, "TS", aside=-45, turn=90)
    table.deal(1, "JC", aside=45)
    table.deal(2, "QD")
    table.collect(2)
    table.turn_up("TC")
    table.deal(D, "2S")
    report = table.sweep()
    assert write_round(table.rounds[0].moves) == (
        "1:8S 2:KH D:6D 1:8H 2:4C D:?? 1:split 1a:3D 1a:double:TS 1b:JC 2:QD D:show:TC D:2S"
    )
    assert (report.verdict, [box.net for box in report.boxes], table.alerts) == ("clean", [2, -1], [])


def test_either_half_of_a_split_may_be_played_first():
    table = Script()
    table.first_deal("6D", "TC", b1="KS QH")
    table.split(1, "KS", "QH")
    table.deal(1, "9D", aside=45)
    table.deal(1, "7C", aside=-45)
    table.turn_up("TC")
    table.deal(D, "2S")
    report = table.sweep()
    assert (report.verdict, hands(report)[1]) == ("clean", ["QH 9D", "KS 7C"])


@pytest.mark.parametrize(
    ("rules", "dealer", "player", "code"),
    [
        ("us-shoe", "6D AS", "TS 8H", "dealer_stood_on_soft_17"),
        ("ocean-downs", "6D 9S", "TS 8H", "dealer_stood_short"),
        ("us-shoe", "9D 8S 2C", "TS 8H", "dealer_overdrew"),
        ("us-shoe", "6D 4S 9C", "AS KH", "dealer_drew_needlessly"),
        ("monte-carlo", "6D AS 2C", "TS 8H", "dealer_hit_soft_17"),
    ],
)
def test_drawing_errors(rules, dealer, player, code, shoe):
    up, second, *rest = dealer.split()
    table = Script(rules, shoe)
    if rules == "monte-carlo":
        table.first_deal(up, b3=player)
        table.deal(D, second)
    else:
        table.first_deal(up, second, b3=player)
        table.turn_up(second)
    for card in rest:
        table.deal(D, card)
    report = table.sweep()
    assert (report.verdict, codes(report), table.alerts[-1]) == ("error", [code], code)


def soft_17(shoe=False):
    table = Script(shoe=shoe)
    table.first_deal("6D", "AS", b1="TS 8H")
    table.turn_up("AS")
    return table


def test_a_pause_brings_a_warning_and_the_card_takes_it_back(shoe):
    table = soft_17(shoe)
    table.wait(2)
    assert table.alerts == []
    table.wait(2)
    assert table.alerts == ["dealer_stood_on_soft_17?"]
    table.deal(D, "2C")
    assert (table.sweep().verdict, table.alerts[1:]) == ("clean", ["withdrawn"])


def test_the_sweep_confirms_a_warning():
    table = soft_17()
    table.sweep(after=4)
    assert table.alerts == ["dealer_stood_on_soft_17?", "dealer_stood_on_soft_17"]


def test_a_row_hidden_by_an_arm_proves_no_stand():
    table = soft_17()
    table.hidden = set(table.hands[D, 0])
    table.survey()
    report = table.sweep(after=5)
    assert (report.verdict, table.alerts) == ("unverified", [])


def test_a_card_that_only_the_shoe_saw_proves_no_stand():
    table = soft_17(shoe=True)
    table.draw("2C")
    assert "dealer_stood_on_soft_17" not in codes(table.sweep(after=3))


def test_a_camera_gap_leaves_the_round_unverified():
    table = soft_17()
    table.say(Sensor(table.time, "camera", False, "no picture"))
    table.wait(4)
    table.say(Sensor(table.time, "camera", True))
    report = table.sweep()
    assert (report.verdict, table.alerts, report.boxes[0].net) == ("unverified", [], None)
    assert "camera" in report.reason


def test_a_start_in_mid_round_accuses_nobody():
    table = Script()
    for box, card in [(D, "6D"), (D, "AS"), (2, "TS"), (2, "8H")]:
        table.deal(box, card, hidden_for=None)
    report = table.sweep(after=5)
    assert (report.verdict, table.alerts) == ("unverified", [])


def test_input_that_stops_in_mid_round_accuses_nobody():
    table = soft_17()
    report = table.tracker.finish(table.time)[-1].report
    assert (report.verdict, report.findings) == ("unverified", ())


@pytest.mark.parametrize(("shoe", "verdict"), [(False, "unverified"), (True, "error")])
def test_a_doubtful_face_is_settled_only_by_the_shoe(shoe, verdict):
    table = Script("monte-carlo", shoe)
    table.first_deal("TD", b1="TS 8H")
    table.deal(D, "6S", rival="8", doubt=0.008)
    assert table.sweep().verdict == verdict


def test_the_shoe_tips_a_close_read():
    table = Script("monte-carlo", shoe=True)
    table.first_deal("TD", b1="TS 9H")
    table.deal(D, "6S", read="8S", rival="8", doubt=0.3)
    report = table.sweep()
    assert (report.verdict, hands(report)[D]) == ("clean", "TD 8S")


def test_a_late_better_read_withdraws_the_alert():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="TS 9H")
    second = table.deal(D, "8S", rival="6", doubt=0.0001)
    table.deal(D, "3C")
    assert table.alerts == ["dealer_overdrew"]
    for _ in range(4):
        table.look(second, "6S")
    report = table.sweep()
    assert (report.verdict, hands(report)[D], table.alerts[-1]) == ("clean", "TD 6S 3C", "withdrawn")


@pytest.mark.parametrize(
    ("read", "extra", "code"),
    [("4H", None, "shoe_mismatch"), (None, None, "card_not_from_shoe"), ("9C", "5D", "card_unaccounted")],
)
def test_shoe_and_felt_disagree(read, extra, code):
    table = Script("monte-carlo", shoe=True)
    table.first_deal("TD", b1="2S 3H", b2="TH TC")
    table.deal(1, "9C", read=read)
    table.draw(extra)
    table.wait(2)
    table.deal(D, "8S")
    report = table.sweep()
    assert (report.verdict, codes(report)) == ("unverified", [code])
    assert not report.findings[0].against_dealer


def test_a_burn_between_rounds_and_a_silent_shoe_raise_nothing():
    table = Script("monte-carlo", shoe=True)
    table.draw("4C")
    table.wait(2)
    for table.shoe in (True, False):
        table.first_deal("TD", b1="TS 9H")
        table.deal(D, "8S")
        assert table.sweep().verdict == "clean"
    assert [ended.round for ended in table.rounds] == [1, 2]


def test_a_nudged_card_is_one_card_and_twins_are_two():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="5S 5S")
    table.hands[1, 0][1] = table.move(table.hands[1, 0][1], "5S", 1, aside=12, depth=1)
    table.deal(1, "5S")
    table.deal(D, "8S")
    report = table.sweep()
    assert (report.verdict, hands(report)[1]) == ("clean", ["5S 5S 5S"])


def test_a_hole_card_is_not_the_twin_that_was_swept_earlier():
    table = Script()
    table.first_deal("7D", "AS", b1="AS KH", b2="TH 9C")
    table.collect(1)
    table.wait(2)
    table.turn_up("AS")
    assert hands(table.sweep())[D] == "7D AS"


def test_cards_uncovered_out_of_order_are_no_misdeal():
    table = Script("monte-carlo")
    table.deal(2, "TS")
    table.deal(1, "9S", hidden_for=2)
    for box, card in [(D, "TD"), (1, "9H"), (2, "TH"), (D, "8C")]:
        table.deal(box, card)
    assert (table.sweep().verdict, table.alerts) == ("clean", [])


def test_cards_plainly_dealt_out_of_order_are():
    table = Script("monte-carlo")
    for box, card in [(2, "TS"), (1, "9S"), (D, "TD"), (1, "9H"), (2, "TH"), (D, "8C")]:
        table.deal(box, card)
    assert codes(table.sweep()) == ["deal_out_of_order"]


def test_a_two_card_hand_that_vanishes_has_surrendered():
    table = Script()
    table.first_deal("TD", "5C", b1="TS 6H")
    table.collect(1)
    table.turn_up("5C")
    report = table.sweep()
    assert (report.verdict, report.boxes[0].net) == ("clean", -0.5)


def test_a_hole_card_tucked_out_of_sight(shoe):
    table = Script(shoe=shoe)
    table.first_deal("9D", b1="TS 2H")
    table.draw("9C")
    table.deal(1, "7H")
    table.wait(2)
    table.deal(D, "9C", read=None)
    report = table.sweep()
    assert (report.verdict, hands(report)[D]) == ("clean", "9D 9C")


def test_cards_spread_for_inspection_are_no_round():
    table = Script()
    for place, card in enumerate(DECK[:30]):
        table.lay(str(card), complex(520 + 15 * place, 260 + 10 * place), 90)
    assert (table.sweep(), table.events) == (None, [])


def test_nothing_public_depends_on_the_hole_card():
    def until_shown(hole):
        table = Script(shoe=True)
        table.first_deal("6D", hole, b1="8S 8H", b2="KH 4C")
        table.split(1, "8S", "8H")
        table.deal(1, "TS", aside=-45)
        table.deal(1, "JC", aside=45)
        view = table.tracker.view()
        table.sweep()
        return table.events, view

    events, view = until_shown("2C")
    assert sum(isinstance(event, CardPlayed) for event in events) == 8
    for hole in ("AS", "TS", "8H", "4C", "??"):
        assert until_shown(hole) == (events, view)


def test_one_look_at_a_phantom_is_forgotten():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="TS 9H")
    table.deal(D, "8S")
    table.lying[99] = (*table.place(D, 2), table.time)
    table.look(99, "QS", presence=0.9)
    table.say(Covered(table.time + 0.1, 99))
    report = table.sweep()
    assert (report.verdict, hands(report)[D], table.alerts) == ("clean", "TD 8S", [])
