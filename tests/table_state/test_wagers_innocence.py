"""Right settlements that look wrong. Against the dealer's 19, box 2 wins, box 4 pushes and box 6 loses."""

import pytest

from benchmarks.harness.chip_script import BOTH, DEALER, NOBODY, PLAYER, ChipScript
from benchmarks.harness.felt_script import codes

WINNER, PUSH, LOSER = 2, 4, 6
CARDS = {WINNER: "KS QH", PUSH: "JH 9S", LOSER: "TC 8D"}


def decided(box, *stacks):
    """One box is played, with these stacks in and around its circle."""
    table = ChipScript()
    table.reach(box, PLAYER, put=stacks or [0])
    table.first_deal("TD", "9C", **{f"b{box}": CARDS[box]})
    table.turn_up("9C")
    table.wait(1)
    return table


def assert_innocent(table):
    table.wait(6)
    assert (codes(table.finish()), table.alerts) == ([], [])


@pytest.mark.parametrize(
    ("stacks", "what"),
    [
        pytest.param([0], {"put": [41j], "handle": [0]}, id="cut in two, or toppled"),
        pytest.param([0], {"put": [20], "handle": [0]}, id="straightened, and then found twice"),
        pytest.param([0, 70 + 40j], {"put": [41j, 82j], "take": [70 + 40j]}, id="a side bet is slid back"),
    ],
)
def test_chips_that_were_already_there_are_no_payout(stacks, what):
    table = decided(PUSH, *stacks)
    table.reach(PUSH, DEALER, **what)
    assert_innocent(table)


def test_change_is_no_payout():
    table = decided(PUSH)
    table.reach(PUSH, PLAYER, put=[80j])
    table.reach(PUSH, DEALER, take=[80j])
    table.reach(PUSH, DEALER, put=[-41])
    assert_innocent(table)


def test_change_that_was_asked_for_during_play_is_no_payout():
    table = ChipScript()
    table.bet(PUSH)
    table.first_deal("TD", "9C", b4=CARDS[PUSH])
    table.reach(PUSH, PLAYER, put=[80j])
    table.reach(PUSH, DEALER, take=[80j])
    table.turn_up("9C")
    table.reach(PUSH, DEALER, put=[-41])
    assert_innocent(table)


@pytest.mark.parametrize("box", [WINNER, PUSH])
@pytest.mark.parametrize(
    ("stacks", "what"),
    [
        pytest.param([0, -100], {"put": [-62]}, id="beside the player's own"),
        pytest.param([0, -80], {"handle": [-80]}, id="on top of them"),
        pytest.param([0], {"unsure": [-70]}, id="and not made out there"),
    ],
)
def test_a_wager_that_is_pushed_over_to_its_player_was_not_taken(box, stacks, what):
    table = decided(box, *stacks)
    table.reach(box, DEALER, take=[0], **what)
    assert_innocent(table)


def test_a_wager_that_is_changed_up_and_handed_back_was_not_taken():
    table = decided(WINNER)
    table.take(WINNER)
    table.reach(WINNER, BOTH)
    assert_innocent(table)


@pytest.mark.parametrize(
    ("stacks", "arms", "what"),
    [
        pytest.param([0, -80], DEALER, {"put": [-50 + 40j]}, id="near the player's own chips"),
        pytest.param([0, -80], DEALER, {"handle": [-80]}, id="on top of them"),
        pytest.param([0], DEALER, {"unsure": [65j]}, id="a little way off, and not made out"),
        pytest.param([0], NOBODY, {"put": [65j]}, id="by an arm too quick to be seen"),
        pytest.param([0], PLAYER, {}, id="by such an arm, and picked up at once"),
    ],
)
def test_a_winner_that_is_paid_untidily_was_not_left(stacks, arms, what):
    table = decided(WINNER, *stacks)
    table.reach(WINNER, arms, **what)
    assert_innocent(table)


def test_the_next_bet_may_look_just_like_the_one_that_lost():
    table = decided(LOSER)
    table.reach(LOSER, BOTH)
    assert_innocent(table)


@pytest.mark.parametrize(
    ("box", "stacks", "what"),
    [
        pytest.param(WINNER, [-25, 18], {"put": [-25 + 41j], "take": [18]}, id="a tip that won"),
        pytest.param(PUSH, [-25, 18], {"take": [18]}, id="a tip that pushed"),
        pytest.param(LOSER, [35, -30], {"take": [35]}, id="the player's own chips"),
    ],
)
def test_the_stack_nearest_the_middle_need_not_be_the_wager(box, stacks, what):
    table = decided(box, *stacks)
    table.reach(box, DEALER, **what)
    assert_innocent(table)


@pytest.mark.parametrize("box", [LOSER, LOSER - 1])
def test_insurance_may_be_put_down_beyond_the_stacks_that_are_watched(box):
    table = ChipScript()
    table.bet(LOSER)
    table.first_deal("AD", "KC", b6=CARDS[LOSER])
    table.reach(box, PLAYER)
    table.turn_up("KC")
    assert_innocent(table)  # the insurance wins what the hand loses, so the wager stays


def test_a_losers_stack_may_stay_as_half_of_a_doubles_payout():
    table = ChipScript()
    table.bet(PUSH)
    table.first_deal("TD", "9C", b4="9H 9S")
    table.reach(PUSH, PLAYER, put=[43j])
    table.split(PUSH, "9H", "9S")
    table.deal(PUSH, "2C", aside=-45)
    table.reach(PUSH, PLAYER, put=[-43j])
    table.deal(PUSH, "KC", aside=-45, turn=90)
    table.wait(1)
    table.deal(PUSH, "9D", aside=45)
    table.wait(1)
    table.turn_up("9C")
    table.pay(PUSH, 41 - 20j)
    assert_innocent(table)


def test_a_dealer_who_gathers_the_cards_first_and_is_still_paying_has_left_nothing():
    table = ChipScript()
    table.bet(1, 2, 3, 4)
    table.first_deal("TD", "7C", b1="KS QH", b2="JH 9S", b3="TC 8D", b4="KH JS")
    table.turn_up("7C")
    table.sweep()
    for box in (4, 3, 2, 1):
        table.pay(box)
        table.wait(1)
    assert codes(table.finish()) == []


def test_a_bust_card_may_be_read_only_once_the_next_bet_is_down():
    table = ChipScript()
    table.bet(LOSER)
    table.first_deal("TD", "9C", b6="TC 6D")
    table.wait(1)
    table.reach(LOSER, BOTH, handle=[0])
    table.deal(LOSER, "9D", hidden_for=2)
    table.turn_up("9C")
    assert_innocent(table)


@pytest.mark.parametrize(
    ("box", "stacks", "what", "code"),
    [
        (WINNER, [0, 42], {"take": [0, 42]}, "taken_in_error"),
        (WINNER, [0, -80], {"take": [0]}, "taken_in_error"),
        (LOSER, [0, -80], {"put": [41j]}, "paid_in_error"),
        (LOSER, [0, 42], {}, "left_unsettled"),
        (LOSER, [0, -60], {"put": [-30 + 35j]}, "paid_in_error"),
        (LOSER, [0, 45 + 78j], {"take": [45 + 78j]}, "left_unsettled"),
        (WINNER, [0, 45 + 78j], {"take": [45 + 78j]}, "left_unsettled"),
    ],
)
def test_a_tip_a_side_bet_or_a_players_own_chips_hide_no_plain_error(box, stacks, what, code):
    table = decided(box, *stacks)
    table.reach(box, DEALER, **what)
    assert codes(table.finish()) == [code]
