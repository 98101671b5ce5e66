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
        pytest.param([0], DEALER, {"faint": [-70]}, id="in a colour that is lost against the felt"),
        pytest.param([0], DEALER, {"faint": [0]}, id="on top, with a chip that lies much as the last did"),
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


@pytest.mark.parametrize("arms", [DEALER, BOTH, NOBODY])
def test_a_dealer_who_gathers_the_cards_first_and_is_still_paying_has_left_nothing(arms):
    table = ChipScript()
    table.bet(1, 2, 3, 4)
    table.first_deal("TD", "7C", b1="KS QH", b2="JH 9S", b3="TC 8D", b4="KH JS")
    table.turn_up("7C")
    table.sweep()
    for box in (4, 3, 2, 1):
        table.reach(box, arms, put=[41j])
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
        (LOSER, [0], {"unsure": [45]}, "left_unsettled"),  # the end of a card that is being gathered
        (LOSER, [0, -60], {"put": [-30 + 35j]}, "paid_in_error"),
        (LOSER, [0, 45 + 78j], {"take": [45 + 78j]}, "left_unsettled"),
        (WINNER, [0, 45 + 78j], {"take": [45 + 78j]}, "left_unsettled"),
    ],
)
def test_a_tip_a_side_bet_or_a_players_own_chips_hide_no_plain_error(box, stacks, what, code):
    table = decided(box, *stacks)
    table.reach(box, DEALER, **what)
    assert codes(table.finish()) == [code]


def bust_and_gathered():
    table = ChipScript()
    table.bet(WINNER, LOSER)
    table.first_deal("TD", "9C", b2="KS QH", b6="TC 6D")
    table.deal(LOSER, "9D")
    table.collect(LOSER)
    return table


@pytest.mark.parametrize(
    ("box", "stacks", "what"),
    [
        pytest.param(WINNER, [0], {"put": [60j]}, id="paid a finger's width off"),
        pytest.param(WINNER, [0, 42j], {"put": [83j]}, id="paid beyond a tip"),
        pytest.param(PUSH, [0], {"take": [0], "put": [-62]}, id="a push slid back"),
    ],
)
def test_the_last_box_may_be_settled_just_before_the_sweep(box, stacks, what):
    table = decided(box, *stacks)
    table.reach(box, DEALER, **what)
    table.sweep(after=0.1)
    assert_innocent(table)


@pytest.mark.parametrize("what", [{"put": [60j]}, {"take": [0], "put": [-60]}])
def test_a_blackjack_may_be_paid_as_its_cards_are_picked_up(what):
    table = ChipScript()
    table.bet(WINNER, LOSER)
    table.first_deal("TD", "9C", b2="AS KH", b6="TC 8D")
    table.remove(*table.hands.pop((WINNER, 0)))
    table.wait(0.6)
    table.reach(WINNER, DEALER, **what)
    table.wait(3)
    table.turn_up("9C")
    table.take(LOSER)
    assert_innocent(table)


def test_a_losers_stack_may_be_set_between_a_players_two_boxes_as_the_payout():
    table = ChipScript()
    table.bet(3, 4)
    table.first_deal("TD", "9C", b3="KS QH", b4="TC 8D")
    table.turn_up("9C")
    table.wait(1)
    table.reach(4, DEALER, take=[0], put=[110j])
    table.reach(3, DEALER)
    assert_innocent(table)


@pytest.mark.parametrize(("box", "what"), [(WINNER, {"put": [41j]}), (LOSER, {"take": [0]})])
def test_a_dealers_hand_that_may_be_anyones_may_settle_after_the_cards_have_gone(box, what):
    table = decided(box)
    table.remove(*table.hands.pop((box, 0)))
    table.wait(0.2)
    table.reach(box, BOTH, **what)
    assert_innocent(table)


@pytest.mark.parametrize("lay", [-95, 70 - 40j], ids=["chips to be changed", "a side bet or tip"])
def test_chips_that_lay_there_before_the_deal_may_come_back_beside_a_push(lay):
    table = decided(PUSH, 0, lay)
    table.reach(PUSH, DEALER, take=[lay])
    table.reach(PUSH, DEALER, put=[41j])
    assert_innocent(table)


def test_a_loser_may_be_replaced_by_a_side_bets_payout_in_two_stacks():
    table = decided(LOSER, 0, 70 + 40j)
    table.reach(LOSER, DEALER, handle=[0])  # the wager goes, and the payout's first stack takes its place
    table.reach(LOSER, DEALER, put=[41j])
    assert_innocent(table)


def test_a_side_bet_may_be_paid_well_before_the_loser_is_taken():
    table = decided(LOSER, 0, 60 + 40j)
    table.pay(LOSER, 17 + 38j)
    table.wait(6)
    table.reach(LOSER, DEALER, take=[0])
    assert_innocent(table)


def test_change_may_be_given_well_before_the_loser_is_taken():
    table = decided(LOSER)
    table.reach(LOSER, PLAYER, put=[80j])
    table.reach(LOSER, DEALER, take=[80j])
    table.reach(LOSER, DEALER, put=[-41])
    table.wait(6)
    table.reach(LOSER, DEALER, take=[0])
    assert_innocent(table)


def test_the_true_wager_may_lie_just_outside_the_circle_as_it_is_laid_out():
    table = decided(LOSER, 52, -35)  # the layout is 30 mm out, and the player's own chips are 87 mm behind
    table.reach(LOSER, DEALER, take=[52])
    assert_innocent(table)


@pytest.mark.parametrize("put", [[], [105]], ids=["out of reach", "its stack is seen"])
@pytest.mark.parametrize("is_paid", [False, True])
def test_insurance_may_be_put_down_by_an_arm_that_is_seen_only_to_move(put, is_paid):
    table = ChipScript()
    table.bet(LOSER)
    table.first_deal("AD", "KC", b6="TC 8D")
    table.reach(LOSER, NOBODY, put=put)
    table.turn_up("KC")
    if is_paid:
        table.pay(LOSER)
    assert_innocent(table)


@pytest.mark.parametrize("unsure", [[], [0]], ids=["just alike", "a little different"])
def test_a_bust_may_be_taken_late_as_the_next_bet_goes_down(unsure):
    table = bust_and_gathered()
    table.wait(1.3)
    table.reach(LOSER, BOTH, unsure=unsure)
    table.turn_up("9C")
    table.reach(LOSER, NOBODY)  # a shadow: the next look compares with the last, and is sure again
    table.pay(WINNER)
    assert_innocent(table)


def straighten(table, box):
    table.reach(box, DEALER, handle=[0])


def break_down(table, box):
    table.reach(box, DEALER, handle=[0], put=[41j, -41j])
    table.reach(box, DEALER, handle=[0], take=[41j, -41j])


@pytest.mark.parametrize("handle", [straighten, break_down])
@pytest.mark.parametrize(
    ("box", "what", "code"),
    [
        (LOSER, {"put": [41j]}, "paid_in_error"),
        (PUSH, {"put": [41j]}, "paid_in_error"),
        (PUSH, {"take": [0]}, "taken_in_error"),
    ],
)
def test_a_wager_that_is_handled_first_can_still_be_settled_wrongly(handle, box, what, code):
    table = decided(box)
    handle(table, box)
    table.reach(box, DEALER, **what)
    assert codes(table.finish()) == [code]


def test_a_paid_winner_may_be_taken_a_stack_at_a_time_to_be_coloured_up():
    table = decided(WINNER)
    table.pay(WINNER)
    table.reach(WINNER, DEALER, take=[41j])
    table.reach(WINNER, DEALER, take=[0])
    assert_innocent(table)


def test_a_fee_that_is_taken_does_not_hide_a_loser_left_in_the_middle_of_its_circle():
    table = decided(LOSER, 0, -48 - 30j)
    table.reach(LOSER, DEALER, take=[-48 - 30j])
    assert codes(table.finish()) == ["left_unsettled"]


def test_a_loser_that_is_paid_stays_an_error_once_the_player_has_collected():
    table = decided(LOSER, 0, -80)
    table.pay(LOSER)
    table.reach(LOSER, PLAYER, take=[0, 41j])
    table.reach(LOSER, NOBODY, take=[-80])
    assert codes(table.finish()) == ["paid_in_error"]


def test_a_hand_that_pauses_beside_the_circle_is_no_payout():
    table = decided(WINNER)
    table.reach(WINNER, DEALER, unsure=[100])
    table.reach(WINNER, DEALER)
    assert codes(table.finish()) == ["left_unsettled"]


@pytest.mark.parametrize(
    ("box", "stacks", "visits"),
    [
        pytest.param(
            PUSH, [0, 80j], [{"take": [80j], "handle": [0]}, {"put": [-41]}], id="brushed, and change"
        ),
        pytest.param(
            PUSH, [0], [{"handle": [0], "put": [41j]}, {"take": [41j]}, {"put": [41j]}], id="part changed"
        ),
        pytest.param(
            LOSER, [0, 70 + 40j], [{"handle": [0], "take": [70 + 40j]}, {"put": [41j]}], id="side bet slid"
        ),
        pytest.param(
            WINNER,
            [0],
            [{"handle": [0], "put": [41j]}, {"handle": [0], "take": [41j]}, {"take": [0]}],
            id="paid, stacked and coloured up",
        ),
        pytest.param(WINNER, [0, -100], [{"put": [-62]}, {"handle": [0]}, {"take": [0]}], id="paid at a gap"),
        pytest.param(WINNER, [0], [{"unsure": [-80]}, {}], id="paid into the player's fingers"),
        pytest.param(WINNER, [0], [{"unsure": [41j]}, {}], id="a payout that is made out only once"),
        pytest.param(PUSH, [0], [{"take": [0], "unsure": [-70]}, {}], id="slid into the player's fingers"),
        pytest.param(
            PUSH, [0], [{"unsure": [-80]}, {}, {"put": [41j]}], id="change for what was not made out"
        ),
        pytest.param(
            LOSER, [40, -15], [{"take": [40]}], id="own chips in the middle of a circle laid out amiss"
        ),
    ],
)
def test_a_dealer_may_come_to_one_circle_several_times(box, stacks, visits):
    table = decided(box, *stacks)
    for visit in visits:
        table.reach(box, DEALER, **visit)
    assert_innocent(table)


def test_a_player_may_slide_a_busted_bet_over_to_the_dealer():
    table = bust_and_gathered()
    table.wait(1.1)
    table.reach(LOSER, PLAYER, take=[0], put=[50])
    table.reach(LOSER, DEALER, take=[50])
    table.turn_up("9C")
    table.pay(WINNER)
    assert codes(table.finish()) == []


def test_a_payout_may_be_taken_back_by_an_arm_too_quick_to_be_seen():
    table = decided(PUSH)
    table.pay(PUSH)
    table.remove(*table.hands.pop((PUSH, 0)))
    table.wait(0.2)
    table.reach(PUSH, NOBODY, take=[41j])
    assert codes(table.finish()) == []


def test_a_payout_between_two_boxes_may_touch_the_players_own_chips():
    table = ChipScript()
    table.bet(3)
    table.reach(4, PLAYER, put=[0, -45 + 85j])
    table.first_deal("TD", "9C", b3="KS QH", b4="TC 8D")
    table.turn_up("9C")
    table.wait(1)
    table.reach(4, DEALER, take=[0], put=[-10 + 110j])
    table.reach(3, DEALER)
    assert_innocent(table)
