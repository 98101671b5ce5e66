"""Hole cards that lie out of sight, twins, and glimpses: rounds that only the whole evidence explains."""

import pytest

from benchmarks.harness.felt_script import D, Script, codes, hands
from table_state.observations import Covered


def test_a_twin_is_a_second_card_while_no_felt_shows_where_the_first_lay():
    table = Script("monte-carlo")
    table.first_deal("9S", b1="TS 8H")
    table.say(Covered(table.time, table.hands[D, 0][0]))
    table.deal(D, "9S")
    report = table.sweep(after=4)
    assert (hands(report)[D], report.verdict) == ("9S 9S", "clean")


def test_a_card_placed_twice_where_it_lies_is_one_card():
    table = Script("monte-carlo")
    table.first_deal("9S", b1="TS 8H")
    at, angle = table.place(1, 1)
    table.hands[1, 0].append(table.lay("8H", at + 9, angle, hidden_for=5))
    table.deal(D, "KD")
    report = table.sweep()
    assert (hands(report)[1], report.verdict) == (["TS 8H"], "clean")


def test_a_glimpse_on_a_card_that_outstays_it_hides_no_error():
    table = Script()
    table.first_deal("6D", "AS", b1="TS 8H")
    at, angle = table.place(D, 1)
    table.remove(table.lay("3H", at - 20, angle + 40, rival="8", doubt=0.3, presence=0.6))
    table.wait(2)
    table.turn_up("AS")
    assert codes(table.sweep(after=2)) == ["dealer_stood_on_soft_17"]


@pytest.mark.parametrize("shoe", [False, True])
def test_a_second_hole_card_that_stays_down_is_one_error(shoe):
    table = Script(shoe=shoe)
    table.first_deal("9D", b1="TS 8H")
    table.deal(D, "??", read="9S")
    spare = table.deal(D, "??", read="QH")
    table.wait(2)
    table.turn_up("9S")
    table.wait(1.5)
    table.look(spare, "??")
    table.look(table.hands[D, 0][1], "9S")
    report = table.sweep()
    assert (codes(report), hands(report)[D]) == (["hole_card_error"], "9D 9S ??")


@pytest.mark.parametrize(("early", "expected"), [(True, ["hole_card_error"]), (False, [])])
def test_the_shoe_shows_a_hole_card_tucked_out_of_sight_in_a_game_that_has_none(early, expected):
    table = Script("monte-carlo", shoe=True)
    table.first_deal("9D", b1="5S 4H")
    table.draw("KC" if early else None)
    table.wait(2)
    table.deal(1, "TH")
    table.wait(2)
    table.deal(D, "KC", read=None if early else "KC")
    assert codes(table.sweep()) == expected


@pytest.mark.parametrize(("shoe", "expected"), [(True, ["deal_out_of_order"]), (False, [])])
def test_the_shoe_shows_the_order_of_cards_that_an_arm_hid(shoe, expected):
    table = Script("monte-carlo", shoe=shoe)
    table.draw("9C")
    table.draw("TS")
    for box, card in ((1, "TS"), (2, "9C")):
        table.hands[box, 0] = [table.lay(card, *table.place(box, 0), hidden_for=1.6)]
    for box, card in ((D, "8D"), (1, "8H"), (2, "JD")):
        table.deal(box, card)
    table.wait(2)
    table.deal(D, "KC")
    assert codes(table.sweep()) == expected


def test_a_hole_card_dealt_face_up_leaves_the_rest_of_the_round_readable():
    table = Script()
    for box, card in ((1, "8S"), (2, "TS"), (D, "9D"), (1, "8H"), (2, "7D"), (D, "KC")):
        table.deal(box, card)
    table.wait(2)
    table.split(1, "8S", "8H")
    table.deal(1, "TD", aside=-45)
    table.deal(1, "9H", aside=45)
    report = table.sweep()
    assert (codes(report), hands(report)[1]) == (["hole_card_error"], ["8S TD", "8H 9H"])


def test_a_second_error_at_another_box_leaves_the_first_standing():
    table = Script("monte-carlo")
    table.first_deal("9D", b1="TS 8H", b2="TD 7H", b3="KD QH")
    for box, card in ((1, "9C"), (1, "2C"), (2, "8C"), (2, "3C"), (D, "KC")):
        table.deal(box, card)
        table.wait(1)
    assert codes(table.sweep()) == table.alerts == ["card_to_finished_hand"] * 2


def test_a_box_seen_with_one_card_accuses_nobody():
    table = Script("monte-carlo")
    for box, card in ((1, "TS"), (2, "9C"), (D, "8D"), (2, "JD")):
        table.deal(box, card)
    table.wait(1)
    table.deal(D, "KC")
    report = table.sweep()
    assert (codes(report), report.verdict) == ([], "unverified")


def test_a_glimpse_of_a_card_being_put_straight_does_not_make_two_of_it():
    table = Script()
    table.first_deal("JC", b1="TS KH")
    at, angle = table.place(D, 0)
    table.remove(table.hands[D, 0].pop())
    table.lying[99] = at + 26, angle, table.time - 0.2
    table.look(99, "JC", presence=0.95)
    table.time += 0.07
    table.remove(99)
    table.hands[D, 0].append(table.lay("JC", at, angle))
    table.wait(2)
    table.deal(D, "TH")
    report = table.sweep()
    assert (hands(report)[D], report.verdict) == ("JC TH", "clean")


def test_a_card_that_a_lone_index_misplaces_is_one_card():
    table = Script("monte-carlo")
    table.first_deal("9S", b1="5S 4H")
    table.deal(1, "JH")
    at, angle, since = table.lying[table.hands[1, 0][-1]]
    table.wait(1.2)
    table.hands[1, 0].append(table.lay("JH", at + 50, angle, hidden_for=table.time - since))
    table.deal(D, "KD")
    assert hands(table.sweep())[1] == ["5S 4H JH"]


def test_a_switch_elsewhere_does_not_hide_a_slip_at_a_box():
    table = Script("blackjack-switch")
    table.first_deal("7D", b1="TS 5H", b2="6C KD")
    table.remove(table.hands[1, 0].pop(), table.hands[2, 0].pop())
    for box, card in ((1, "KD"), (2, "5H")):
        table.hands[box, 0].append(table.lay(card, *table.place(box, 1)))
    table.deal(2, "3S", turn=90)
    table.deal(2, "4D")
    table.deal(D, "TC")
    assert codes(table.sweep()) == ["card_to_finished_hand"]
