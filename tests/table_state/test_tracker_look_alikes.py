"""Legal play that looks like an error."""

from dataclasses import replace

import pytest

from benchmarks.harness.felt_script import D, Script, odds
from table_state.cards import SUITS
from table_state.observations import Covered

BOTH_WAYS = pytest.mark.parametrize("shoe", [False, True], ids=["camera", "camera and shoe"])


def assert_innocent(table):
    assert [it.code for end in table.rounds for it in end.report.findings if it.against_dealer] == []
    assert [alert for alert in table.alerts if not alert.endswith("?") and alert != "withdrawn"] == []


@BOTH_WAYS
def test_a_round_is_backed_up_from_the_rack(shoe):
    table = Script(shoe=shoe)
    table.first_deal("TD", "9C", b2="TH 9H", b4="TS 8H")
    table.turn_up("9C")
    table.sweep(3)
    table.wait(6)
    for box, cards in ((4, "TS 8H"), (2, "TH 9H"), (D, "TD 9C")):
        for depth, card in enumerate(cards.split()):
            table.wait(0.6)
            table.lay(card, *table.place(box, depth))
    table.sweep(8)
    assert_innocent(table)


@BOTH_WAYS
@pytest.mark.parametrize("comes_back", [False, True])
def test_a_sleeve_is_taken_for_felt_over_the_only_hand(comes_back, shoe):
    table = Script(shoe=shoe)
    table.first_deal("6D", "TC", b4="TS 6H")
    table.remove(*table.hands.pop((4, 0)))
    table.wait(1)
    table.turn_up("TC")
    table.deal(D, "4S")
    if comes_back:
        table.wait(1)
        table.hands[4, 0] = [table.lay(card, *table.place(4, n)) for n, card in enumerate(("TS", "6H"))]
    table.sweep(3)
    assert_innocent(table)


@BOTH_WAYS
@pytest.mark.parametrize(
    ("rules", "up", "cards", "double"),
    [("us-shoe", "AD", "TS 7H", None), ("us-shoe", "9D", "TS 3H", None), ("spanish-21", "KD", "6S 5H", "2D")],
)
def test_the_only_hand_is_given_up_and_swept_with_the_dealers(rules, up, cards, double, shoe):
    table = Script(rules, shoe=shoe)
    table.first_deal(up, "5C", b4=cards)
    if double:
        table.deal(4, double, turn=90)
        table.wait(2)
    table.turn_up("5C")
    table.sweep(2)
    assert_innocent(table)


def hide(table, *spots):
    table.hidden = set(spots)
    table.survey()


@BOTH_WAYS
def test_glare_makes_a_back_of_the_second_card_in_double_exposure_and_an_arm_then_hides_it(shoe):
    table = Script("double-exposure", shoe=shoe)
    for box, card in ((4, "TS"), (D, "9D"), (4, "4H")):
        table.deal(box, card)
    blank = table.deal(D, "??", read="9C")  # it lies face up
    table.wait(1.3)
    table.say(Covered(table.time, blank))
    hide(table, blank)
    table.wait(1)
    table.deal(4, "5S")
    table.hidden = set()
    table.hands[D, 0].append(table.lay("9C", *table.place(D, 1), hidden_for=3.6))
    table.sweep(2)
    assert_innocent(table)


@BOTH_WAYS
def test_a_card_of_the_last_hand_is_nudged_as_the_dealer_plays_and_its_suit_is_in_doubt(shoe):
    table = Script(shoe=shoe)
    table.first_deal("6D", "TC", b5="TH 8D")
    table.turn_up("TC")
    table.wait(1)
    table.remove(table.hands[5, 0].pop())
    table.wait(0.3)
    say = table.say  # the 8D is now read as 55% a heart, and 45% a diamond
    table.say = lambda it: say(
        replace(it, suits=odds(SUITS, "H", "D", 0.45))
        if getattr(it, "spot", 0) > 5 and it.type == "seen"
        else it
    )
    table.hands[5, 0].append(table.lay("8D", *table.place(5, 1, aside=30)))
    table.say = say
    table.deal(D, "4S")  # read for sure, in clear view
    table.sweep(2)
    assert_innocent(table)


@pytest.mark.parametrize("step", [30, 35, 40])
@pytest.mark.parametrize("covered_by", ["TC", "6D"])
def test_the_up_cards_twin_is_drawn_to_a_tight_row_whose_up_card_cannot_be_made_out(covered_by, step):
    table = Script()
    table.first_deal("6D", b4="TS 8H")  # the hole card is tucked out of sight
    up, (at, angle) = table.hands[D, 0][0], table.place(D, 0)
    for depth, card in enumerate(("TC", "6D"), 1):
        table.draw(card)
        if card == covered_by:
            table.say(Covered(table.time, up))
            table._faces[up] = "??", {}  # so that `lay` does not read it again
        table.hands[D, 0].append(table.lay(card, at - step * depth, angle))
    table.sweep(3)
    assert_innocent(table)


def test_a_magic_discard_against_a_blackjack_whose_hole_card_is_read_late():
    table = Script("blackjack-magic", shoe=True)
    table.first_deal("AD", "KC", b2="TS 6H")
    hide(table, *table.hands[D, 0])
    table.say(Covered(table.time, table.hands[D, 0][1]))  # it is turned up now, and goes unread
    table.wait(1)
    table.remove(table.hands[2, 0].pop())
    table.wait(0.5)
    table.deal(2, "9H")
    table.wait(1)
    table.hidden = set()
    table.hands[D, 0].append(table.lay("KC", *table.place(D, 1), hidden_for=5.7))
    table.sweep(2)
    assert_innocent(table)
