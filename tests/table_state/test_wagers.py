"""Settlement as a camera reports it. Against the dealer's 19, box 2 wins, box 4 pushes and box 6 loses."""

import pytest

from benchmarks.harness.chip_script import BOTH, DEALER, NOBODY, PLAYER, ChipScript, settled
from benchmarks.harness.felt_script import D, Script, codes
from table_state.alerting import Alerting
from table_state.events import Alert
from table_state.observations import Reached, Sensor
from table_state.rules import PROFILES

WINNER, PUSH, LOSER = 2, 4, 6
RIGHT = {WINNER: "paid", PUSH: "left", LOSER: "taken"}


def dealt(before=lambda table: None, during=lambda table: None):
    table = ChipScript()
    table.bet(WINNER, PUSH, LOSER)
    before(table)
    table.first_deal("TD", "9C", b2="KS QH", b4="JH 9S", b6="TC 8D")
    during(table)
    table.turn_up("9C")
    table.wait(1)
    return table


def settle_others(table, *boxes):
    if LOSER not in boxes:
        table.take(LOSER)
    if WINNER not in boxes:
        table.pay(WINNER)
    return table.finish()


def test_a_right_settlement_is_recorded_and_shown_as_it_happens():
    table = dealt()
    assert table.tracker.view().as_json()["wagers"] == [{"box": box, "stacks": 1} for box in RIGHT]
    table.take(LOSER)
    table.pay(WINNER)
    view = table.tracker.view()
    assert settled(view) == {WINNER: "paid", PUSH: "None", LOSER: "taken"}
    assert view.as_json()["wagers"] == [{"box": WINNER, "stacks": 2}, {"box": PUSH, "stacks": 1}]
    report = table.finish()
    assert (report.verdict, settled(report), table.alerts) == ("clean", RIGHT, [])
    assert list(map(str, table.rounds[0].moves[-3:])) == ["6:taken", "2:paid", "4:left"]


def test_a_table_whose_chips_are_not_watched_says_nothing_of_them():
    table = Script()
    table.first_deal("TD", "9C", b2="KS QH")
    table.turn_up("9C")
    report = table.sweep().as_json(1)
    assert "wagers" not in report
    assert "settled" not in report["boxes"][0]["hands"][0]


@pytest.mark.parametrize(
    ("box", "deed", "code", "favoured", "stakes"),
    [
        (LOSER, "paid", "paid_in_error", "player", 2),
        (PUSH, "paid", "paid_in_error", "player", 1),
        (WINNER, "taken", "taken_in_error", "house", 2),
        (PUSH, "taken", "taken_in_error", "house", 1),
        (LOSER, "left", "left_unsettled", "player", 1),
        (WINNER, "left", "left_unsettled", "house", 1),
    ],
)
def test_each_wrong_settlement_is_warned_of_and_then_found(box, deed, code, favoured, stakes):
    table = dealt()
    {"paid": table.pay, "taken": table.take, "left": lambda box: None}[deed](box)
    report = settle_others(table, box)
    [finding] = report.findings
    assert (finding.code, finding.box, finding.favoured, finding.stakes) == (code, box, favoured, stakes)
    assert finding.remedy and finding.against_dealer
    assert (report.verdict, settled(report), table.alerts) == (
        "error",
        RIGHT | {box: deed},
        [f"{code}?", code],
    )


def test_the_warning_comes_while_the_cards_lie_and_goes_if_the_dealer_puts_it_right():
    table = dealt()
    table.pay(LOSER)
    table.pay(WINNER)
    assert table.alerts == ["paid_in_error?"]
    table.take(LOSER)
    assert (settled(table.finish()), table.alerts) == (RIGHT, ["paid_in_error?", "withdrawn"])


def paid_again(table):
    table.pay(WINNER)
    table.reach(WINNER, DEALER, take=[41j])
    table.wait(6)
    table.pay(WINNER, -41j)


def coloured_up(table):
    table.pay(WINNER)
    table.take(WINNER)
    table.wait(6)
    table.pay(WINNER, 20)


def bridged(table):
    table.pay(WINNER)
    table.reach(WINNER, DEALER, put=[20j], handle=[0, 41j])


def collected_at_once(table):
    table.pay(WINNER)
    table.reach(WINNER, PLAYER, take=[0, 41j])
    table.reach(PUSH, PLAYER, take=[0])


def winnings_stacked_on_the_bet(table):
    table.pay(WINNER)
    table.reach(WINNER, PLAYER, take=[41j], handle=[0])


def broken_down_and_straightened(table):
    table.reach(LOSER, DEALER, put=[41j, -41j], handle=[0])
    table.wait(3)
    table.reach(LOSER, DEALER, take=[41j, -41j], handle=[0])
    table.reach(PUSH, DEALER, handle=[0])
    table.pay(WINNER)


def own_chips_moved(table):
    table.reach(PUSH, PLAYER, put=[-70, -70 + 45j])
    table.reach(LOSER, PLAYER, put=[-65])
    table.pay(WINNER)


@pytest.mark.parametrize(
    "moves",
    [
        paid_again,
        coloured_up,
        bridged,
        collected_at_once,
        winnings_stacked_on_the_bet,
        broken_down_and_straightened,
        own_chips_moved,
    ],
)
def test_an_innocent_move_at_settlement_raises_nothing(moves):
    table = dealt()
    moves(table)
    table.reach(LOSER, DEALER, take=[0])
    assert (settled(table.finish()), table.alerts, table.rounds[0].notices) == (RIGHT, [], ())


def test_a_bet_for_the_dealer_is_paid_and_taken_without_a_word():
    table = dealt(before=lambda table: [table.reach(box, PLAYER, put=[42]) for box in RIGHT])
    table.take(LOSER)
    table.pay(WINNER)
    table.pay(WINNER, 42 - 41j)
    table.reach(WINNER, DEALER, take=[42, 42 - 41j])
    assert (settled(table.finish()), table.alerts) == (RIGHT, [])


def test_a_side_bet_that_wins_beside_a_push_or_a_loser_is_no_payout():
    table = dealt(before=lambda table: [table.reach(box, PLAYER, put=[50 + 40j]) for box in (PUSH, LOSER)])
    for box in (LOSER, PUSH):
        table.pay(box, 15 + 50j)
    table.reach(LOSER, DEALER, take=[0])
    assert (settled(settle_others(table, LOSER)), table.alerts) == (RIGHT, [])


def test_change_and_a_buy_in_in_mid_round_raise_nothing():
    def change(table):
        table.reach(LOSER, PLAYER, put=[70j])
        table.reach(LOSER, DEALER, take=[70j])
        table.reach(LOSER, DEALER, put=[50j])
        table.reach(LOSER, PLAYER, take=[50j])

    table = dealt(during=change)
    table.reach(PUSH, DEALER, put=[-80, -80 + 41j])
    report = settle_others(table)
    assert (report.findings, table.alerts, table.rounds[0].notices) == ((), [], ())


@pytest.mark.parametrize("cards_first", [False, True])
def test_a_busted_player_may_put_the_next_bet_down_early(cards_first):
    def bust(table):
        table.deal(LOSER, "9D")
        steps = [lambda: table.take(LOSER), lambda: table.collect(LOSER)]
        for step in steps[:: -1 if cards_first else 1]:
            step()
        table.bet(LOSER)

    table = dealt(during=bust)
    assert (settled(settle_others(table, LOSER)), table.rounds[0].notices) == (RIGHT, ())
    assert "left_unsettled" not in table.alerts


@pytest.mark.parametrize(
    ("box", "arms", "what"),
    [
        (WINNER, BOTH, {"take": [0]}),  # paid, and all picked up, under two arms
        (WINNER, BOTH, {}),  # or only the winnings
        (WINNER, DEALER, {"handle": [0]}),  # paid on top
        (WINNER, DEALER, {"unsure": [41j]}),
        (WINNER, DEALER, {"put": [25], "take": [0]}),  # paid and changed up in one movement
        (WINNER, NOBODY, {"take": [0]}),
        (WINNER, DEALER, {"take": [0], "unsure": [10]}),
        (PUSH, BOTH, {"take": [0]}),
        (PUSH, BOTH, {"put": [41j]}),
        (LOSER, BOTH, {"handle": [0]}),  # taken, and the next bet put in its place
        (LOSER, DEALER, {"overlooked": [41j]}),
        (LOSER, DEALER, {"put": [-90]}),
    ],
)
def test_what_is_ambiguous_is_null_and_no_finding(box, arms, what):
    table = dealt()
    table.reach(box, arms, **what)
    report = settle_others(table, box)
    assert (report.verdict, settled(report), table.alerts) == ("clean", RIGHT | {box: "None"}, [])


def test_a_circle_that_stays_hidden_is_null_and_a_long_run_of_them_is_trouble():
    table = ChipScript()
    for _ in range(7):
        assert not table.tracker.trouble
        for box in RIGHT:
            table.say(Reached(table.time, box))
        table.first_deal("TD", "9C", b2="KS QH", b4="JH 9S", b6="TC 8D")
        table.turn_up("9C")
        report = table.sweep()
        assert (report.findings, report.as_json(1)["boxes"][0]["hands"][0]["settled"]) == ((), None)
    assert "out of sight" in table.tracker.trouble


def test_a_wager_settled_just_after_the_sweep_was_not_left():
    table = dealt()
    table.take(LOSER)
    table.sweep()
    table.pay(WINNER)
    assert (codes(table.finish()), settled(table.rounds[0].report)) == ([], RIGHT)


def test_wagers_that_were_settled_before_the_last_card_could_be_read_were_not_left():
    def settle(table):
        table.take(LOSER)
        table.bet(LOSER)
        table.pay(WINNER)

    table = dealt(during=settle)
    assert (settled(table.finish()), table.alerts) == ({WINNER: "None", PUSH: "left", LOSER: "None"}, [])


def test_a_camera_gap_accuses_nobody():
    table = dealt()
    table.say(Sensor(table.time, "camera", False, "lost"))
    table.wait(3)
    table.say(Sensor(table.time, "camera", True))
    table.pay(LOSER)
    assert (settled(settle_others(table, LOSER))[LOSER], table.alerts) == ("None", [])


def test_a_card_that_may_have_been_misread_explains_the_payout():
    table = ChipScript()
    table.bet(LOSER)
    for box, card in ((LOSER, "TC"), (D, "TD")):
        table.deal(box, card)
    table.deal(LOSER, "8D", rival="T", doubt=0.02)
    table.deal(D, "??")
    table.wait(2)
    table.turn_up("9C")
    table.pay(LOSER)
    assert (settled(table.finish()), table.alerts) == ({LOSER: "None"}, [])


@pytest.mark.parametrize(("reach", "found"), [(None, ["paid_in_error"]), (BOTH, [])])
def test_against_a_blackjack_a_payout_is_wrong_only_where_nobody_can_have_insured(reach, found):
    table = ChipScript()
    table.bet(LOSER)
    table.first_deal("AD", "KC", b6="TC 8D")
    if reach:
        table.reach(LOSER, reach)
    table.turn_up("KC")
    table.pay(LOSER)
    assert codes(table.finish()) == found


def test_half_a_surrendered_wager_comes_back():
    table = ChipScript(PROFILES["us-shoe"].extended(surrender="late"))
    table.bet(WINNER, LOSER)
    table.first_deal("TD", "9C", b2="KS QH", b6="TC 6D")
    table.take(LOSER)
    table.pay(LOSER, 0)
    table.collect(LOSER)
    table.turn_up("9C")
    assert (settled(settle_others(table, LOSER)), table.alerts) == ({WINNER: "paid", LOSER: "taken"}, [])


def split():
    """Hand a, at -45, has 20 and wins. Hand b has 18 and loses."""
    table = ChipScript()
    table.bet(PUSH)
    table.first_deal("TD", "9C", b4="9H 9S")
    table.reach(PUSH, PLAYER, put=[43j])
    table.split(PUSH, "9H", "9S")
    table.deal(PUSH, "AC", aside=-45)
    table.wait(1)
    table.deal(PUSH, "9D", aside=45)
    table.wait(1)
    table.turn_up("9C")
    return table


@pytest.mark.parametrize(
    ("put", "take", "deeds", "found"),
    [
        ([41], [43j], "paid taken", []),
        ([], [0, 43j], "taken taken", ["taken_in_error"]),
        ([41], [], "paid left", ["left_unsettled"]),
        ([], [], "None None", []),  # set off against each other
        ([41 + 43j], [0], "None None", []),  # the stacks are equal, so either may be paid
    ],
)
def test_split_hands_are_settled_each_on_its_own(put, take, deeds, found):
    table = split()
    table.reach(PUSH, DEALER, put=put, take=take)
    report = table.finish()
    assert (settled(report), codes(report), table.rounds[0].notices) == ({PUSH: deeds}, found, ())


@pytest.mark.parametrize("second_stack", [True, False])
def test_a_second_stack_tells_a_double_from_a_hit(second_stack):
    table = ChipScript()
    table.bet(PUSH)
    table.first_deal("TD", "9C", b4="6H 5S")
    table.reach(PUSH, PLAYER, put=[43j] * second_stack)
    table.deal(PUSH, "7C")
    table.wait(1)
    table.turn_up("9C")
    table.take(PUSH)
    [box] = table.finish().boxes
    assert (box.hands[0].doubled, box.net, box.hands[0].settled) == (second_stack, -1 - second_stack, "taken")


@pytest.mark.parametrize("box", [3, 4])
def test_cards_between_two_lanes_go_to_the_box_with_the_wager(box):
    table = ChipScript()
    table.bet(box)
    between = (table.place(3, 0)[0] + table.place(4, 0)[0]) / 2
    table.lay("KS", between, 85)
    table.deal(D, "TD")
    table.wait(0.6)
    table.lay("QH", between + 15 - 30j, 85)
    table.deal(D, "??")
    table.wait(2)
    table.turn_up("9C")
    assert [each.box for each in table.finish().boxes] == [box]


@pytest.mark.parametrize("what", [{"handle": [0]}, {"put": [41j]}, {"take": [0]}])
def test_a_touched_wager_is_a_notice_for_surveillance_alone(what):
    table = dealt(during=lambda table: table.reach(LOSER, PLAYER, **what))
    assert (settle_others(table).findings, table.alerts) == ((), [])
    [notice] = (
        it.finding for it in Alerting(PROFILES["us-shoe"]).sift(table.events) if isinstance(it, Alert)
    )
    assert (notice.code, notice.box, notice.severity) == ("wager_touched", LOSER, "notice")
    assert not notice.against_dealer


def test_a_loser_who_snatches_the_wager_is_noticed_and_the_dealer_is_not_blamed():
    table = dealt()
    table.reach(LOSER, PLAYER, take=[0])
    assert (settled(settle_others(table, LOSER))[LOSER], table.alerts) == ("None", [])
    assert [notice.box for notice in table.rounds[0].notices] == [LOSER]
