"""Legal rounds, badly seen. None may end with a finding against the dealer."""

import pytest

from benchmarks.harness.felt_script import D, Script
from table_state.observations import Gone, Seen, Sensor, Shuffled


def hide(table, hand):
    table.hidden |= set(table.hands[hand, 0])
    table.survey()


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
