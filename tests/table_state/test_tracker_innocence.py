"""Legal rounds, badly seen. None may end with a finding against the dealer."""

import pytest

from benchmarks.harness.felt_script import D, Script
from table_state.observations import Covered, Gone, Seen, Sensor, Shuffled


def hide(table, hand):
    table.hidden |= set(table.hands[hand, 0])
    table.survey()


def bury(table, *spots):
    """They lie there still, and are not read again."""
    for spot in spots:
        table.say(Covered(table.time, spot))
        table._faces[spot] = "??", {}


def plain_round(table, up="9D", hole="TC", cards="TS 8H"):
    table.first_deal(up, hole, b3=cards)
    table.turn_up(hole)
    table.sweep()


def the_hole_card_is_shown_before_a_surrendered_hand_is_picked_up(table):
    plain_round(table, "TD", "5C", "TS 6H")


def the_last_draw_goes_unread_and_a_hand_is_soon_taken(table):
    table.first_deal("TD", "5C", b2="9S 9H", b5="TS 8H")
    table.turn_up("5C")
    table.draw("6S")
    hide(table, D)
    table.wait(1.7)
    table.remove(*table.hands.pop((5, 0)))
    table.sweep(5)


def a_bust_card_goes_unread(table):
    table.first_deal("TD", "5C", b5="TS 2H")
    table.deal(5, "3D")
    table.draw("KS")
    hide(table, 5)
    table.wait(1)
    table.turn_up("5C")
    table.sweep()


def a_draw_is_buried_by_the_next(table):
    table.first_deal("6D", "4C", b2="TS 8H")
    table.turn_up("4C")
    table.draw("3S")
    table.deal(D, "5S", hidden_for=1.2)
    table.sweep(3)


def a_sleeve_is_taken_for_felt_over_the_row(table):
    table.first_deal("TD", "5C", b5="TS 8H")
    table.turn_up("5C")
    table.remove(*table.hands.pop((D, 0)), *table.hands.pop((D, "under")))
    table.draw("6S")
    table.sweep(4)


def a_hit_lands_across_and_is_put_straight(table):
    table.first_deal("TD", "TC", b4="6S 4H")
    crooked = table.deal(4, "2D", turn=84)
    table.wait(1.5)
    table.hands[4, 0][2] = table.move(crooked, "2D", 4, depth=2)
    table.deal(4, "6C")
    table.turn_up("TC")
    table.sweep()


def a_hit_goes_unread_until_it_is_nudged(table):
    table.first_deal("7D", "TC", b2="TS 4H", b4="5S 4D")
    table.draw("5H")
    hide(table, 2)
    table.wait(2)
    table.deal(4, "KS")
    table.wait(1)
    table.hidden = set()
    table.hands[2, 0].append(table.lay("5H", *table.place(2, 2)))
    table.turn_up("TC")
    table.sweep()


def a_bust_card_rests_beside_the_row_on_its_way_to_the_discards(table):
    table.first_deal("7D", "TC", b2="TS 4H", b4="TH 9D")
    table.deal(2, "KS")
    table.collect(2)
    resting = table.lay("KS", *table.place(D, -1.2))
    table.wait(3)
    table.remove(resting)
    table.turn_up("TC")
    table.sweep()


def a_card_that_came_face_up_is_burnt_and_the_next_takes_its_place(table):
    table.first_deal("TD", "5C", b3="TS 9H")
    table.turn_up("5C")
    burnt = table.deal(D, "9S")
    table.wait(1.5)
    table.draw("4H")
    bury(table, burnt)
    table.hands[D, 0].append(table.lay("4H", table.place(D, 2)[0] + 8, 90, hidden_for=2.5))
    table.sweep(3)


def the_last_draw_is_the_twin_of_one_that_was_soon_buried(table):
    table.first_deal("6D", "2C", b3="TS 9H")
    table.turn_up("2C")
    first = table.deal(D, "4S")
    table.draw("3H")
    bury(table, first)
    table.hands[D, 0].append(table.lay("3H", *table.place(D, 3)))
    table.deal(D, "4S")
    table.sweep(3)


def the_shoe_is_out_of_service_for_the_burn(table):
    plain_round(table)
    table.say(Shuffled(table.time))
    table.say(Sensor(table.time, "shoe", False, "unplugged"))
    table.wait(20)
    table.say(Sensor(table.time, "shoe", table.shoe))
    plain_round(table, "8C", "JD", "KH 9S")


def staff_report_a_shuffle_a_round_late(table):
    plain_round(table)
    table.wait(20)
    table.draw("2C")
    table.wait(2)
    plain_round(table, "8C", "JD", "KH 9S")
    table.say(Shuffled(table.time))
    table.wait(20)
    plain_round(table, "7S", "QC", "JH 9H")


def the_cut_card_left_from_the_cut_is_put_away(table):
    def cut_card(spot, place):
        for _ in range(2):
            table.say(Seen(table.time, spot, place, 90, "cut", since=table.time - 0.4))
            table.wait(0.1)

    table.say(Shuffled(table.time))
    table.draw("2C")
    cut_card(900, (1100, 200))
    table.first_deal("9D", "TC", b3="TS 8H")
    table.say(Gone(table.time, 900))
    cut_card(901, (1150, 150))
    table.turn_up("TC")
    table.sweep()
    plain_round(table, "8C", "JD", "KH 9S")


@pytest.mark.parametrize("shoe", [False, True], ids=["camera", "camera and shoe"])
@pytest.mark.parametrize(
    "story",
    [
        the_hole_card_is_shown_before_a_surrendered_hand_is_picked_up,
        the_last_draw_goes_unread_and_a_hand_is_soon_taken,
        a_bust_card_goes_unread,
        a_draw_is_buried_by_the_next,
        a_sleeve_is_taken_for_felt_over_the_row,
        a_hit_lands_across_and_is_put_straight,
        a_hit_goes_unread_until_it_is_nudged,
        a_bust_card_rests_beside_the_row_on_its_way_to_the_discards,
        a_card_that_came_face_up_is_burnt_and_the_next_takes_its_place,
        the_last_draw_is_the_twin_of_one_that_was_soon_buried,
        the_shoe_is_out_of_service_for_the_burn,
        staff_report_a_shuffle_a_round_late,
        the_cut_card_left_from_the_cut_is_put_away,
    ],
)
def test_nobody_is_accused(story, shoe):
    story(table := Script(shoe=shoe))
    assert table.rounds
    assert [
        each.code for ended in table.rounds for each in ended.report.findings if each.against_dealer
    ] == []


def test_a_box_that_only_the_shoe_knows_of_makes_no_draw_needless():
    table = Script(shoe=True)
    for card, unseen, dealers, read in (("AS", "TS", "6D", "6D"), ("KH", "8S", "??", "TC")):
        table.deal(2, card)
        table.draw(unseen)
        table.deal(D, dealers, read=read)
    table.collect(2)
    table.turn_up("TC")
    table.deal(D, "5S")
    assert table.sweep(3).verdict == "unverified"


def test_a_draw_that_is_misread_and_then_read_right_raises_no_alert():
    table = Script(shoe=True)
    table.first_deal("9D", "5C", b3="TS 9H")
    table.turn_up("5C")
    misread = table.deal(D, "8C", read="3C")
    table.wait(1.2)
    bury(table, misread)
    table.hands[D, 0].append(table.lay("3C", *table.place(D, 2), hidden_for=1.7))
    assert (table.sweep(3).verdict, table.alerts) == ("unverified", [])


def test_a_hit_that_is_pushed_on_from_a_covered_hand_is_no_discrepancy():
    table = Script("monte-carlo", shoe=True)
    table.first_deal("9D", b3="TS QH", b4="9S 4H", b6="TH 9H")
    table.draw("KD")
    stop = table.lay("KD", *table.place(3, 2, -25))
    table.wait(2.5)
    table.remove(stop)
    bury(table, *table.hands[3, 0])
    hide(table, 3)
    table.wait(0.5)
    table.hands[4, 0].append(table.lay("KD", *table.place(4, 2)))
    table.collect(4)
    table.deal(D, "TC")
    assert (table.sweep(3).findings, table.alerts) == ((), [])


def test_a_pair_that_lies_as_it_was_dealt_was_not_split_so_its_error_is_raised_at_once():
    table = Script()
    table.first_deal("QD", "KH", b5="7C 7S")
    table.deal(5, "8D")
    table.wait(1)
    table.deal(5, "AH")
    assert table.alerts == ["card_to_finished_hand"]


def test_a_twin_far_away_in_clear_view_does_not_hold_an_alert_back():
    table = Script()
    table.first_deal("2S", "AS", b4="AH 9D")
    table.turn_up("AS")
    table.deal(D, "6H")
    table.deal(D, "AH")
    assert table.alerts == ["dealer_overdrew"]
