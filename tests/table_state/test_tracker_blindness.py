"""A table that is not being followed must either recover or say so."""

import pytest

from benchmarks.harness.felt_script import D, Script, codes, hands
from table_state.cards import DECK
from table_state.observations import DealerChanged, Gone, Sensor, Shuffled
from table_state.rules import PROFILES


def play(table, up="TD", second="8S", cards="TS 9H"):
    table.first_deal(up, b1=cards)
    table.deal(D, second)


def leave_lying(table, spot):
    """The card stays on the felt through every sweep."""
    for hand in table.hands.values():
        hand[:] = [each for each in hand if each != spot]
    del table.lying[spot]


def test_a_card_parked_while_a_deck_is_spread_hides_no_round():
    table = Script("monte-carlo")
    leave_lying(table, table.lay("JD", 1300 + 150j, 90))
    for place, card in enumerate(DECK[:40]):
        table.lay(str(card), complex(450 + 13 * place, 420), 90)
    table.sweep()
    for _ in range(2):
        play(table)
        assert table.sweep().verdict == "clean"
    assert (len(table.rounds), table.tracker.trouble) == (2, "")


def test_a_deck_that_stays_spread_beside_the_game_hides_no_round():
    table = Script("monte-carlo")
    for place, card in enumerate(DECK[:20]):
        leave_lying(table, table.lay(str(card), complex(150 + 13 * place, 120), 90))
    table.wait(5)
    play(table)
    assert table.sweep().verdict == "clean"


@pytest.mark.parametrize("left", [[(D, 1)], [(D, 0), (D, 1)], [(1, 0)], [(D, 1), (1, 0)]])
def test_cards_left_on_the_felt_do_not_join_the_rounds_together(left):
    table = Script("monte-carlo")
    play(table)
    table.wait(2)
    for spot in [table.hands[box, 0][place] for box, place in left]:
        leave_lying(table, spot)
    table.sweep()
    for first, up, second, hole in (("9C", "7H", "KC", "QS"), ("8C", "JH", "QC", "9S")):
        for box, card in ((3, first), (D, up), (3, second), (D, hole)):
            table.deal(box, card)
        table.sweep()
    table.wait(20)
    assert [hands(ended.report).keys() - {D} for ended in table.rounds] == [{1}, {3}, {3}]
    assert table.alerts == []


def test_a_card_reported_gone_that_never_left_is_still_the_same_card():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="TS 9H")
    second = table.deal(D, "4S")
    for spot, card in zip([table.hands[D, 0][0], second], ("TD", "4S"), strict=True):
        table.say(Gone(table.time, spot))
        table.wait(1)
        table.look(spot, card)
    table.deal(D, "5C")
    report = table.sweep()
    assert (report.verdict, hands(report)[D], table.alerts) == ("clean", "TD 4S 5C", [])


def test_a_gap_in_which_nothing_changed_spoils_nothing():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="TS 9H")
    table.say(Sensor(table.time, "camera", False, "no picture"))
    table.time += 3
    table.say(Sensor(table.time, "camera", True))
    table.wait(2)
    table.deal(D, "8S")
    assert table.sweep().verdict == "clean"


@pytest.mark.parametrize(("pause", "burn", "found"), [(20, None, True), (60, None, True), (20, "2C", False)])
def test_a_pause_is_a_shuffle_only_with_more_to_go_on(pause, burn, found):
    table = Script(PROFILES["monte-carlo"].extended(decks=2), shoe=True)
    table.say(Shuffled(table.time))
    table.draw("3C")
    table.wait(2)
    play(table, cards="AS AS", second="9S")
    table.sweep()
    table.wait(pause)
    table.draw(burn)
    table.wait(2)
    play(table, cards="AS 7H", up="9D", second="9C")
    assert codes(table.sweep()) == ["too_many_copies"] * found


@pytest.mark.parametrize(("burn", "expected"), [("2C", []), (None, ["burn_missing"])])
def test_a_new_dealer_owes_a_burn_where_the_house_says_so(burn, expected):
    table = Script(PROFILES["monte-carlo"].extended(burn_at_dealer_change=True), shoe=True)
    play(table)
    table.sweep()
    table.say(DealerChanged(table.time, "Dealer 2"))
    table.draw(burn)
    table.wait(2)
    play(table, "9D", "9S", "KS 8H")
    assert codes(table.sweep()) == expected


def test_a_change_of_dealer_that_staff_report_a_round_late_owes_no_second_burn():
    table = Script(PROFILES["monte-carlo"].extended(burn_at_dealer_change=True), shoe=True)
    for step in (lambda: None, lambda: table.draw("2C"), lambda: table.say(DealerChanged(table.time, "B"))):
        step()
        table.wait(2)
        play(table)
        assert table.sweep().verdict == "clean"


def test_cards_that_make_no_round_degrade_the_table_until_one_is_followed():
    table = Script("monte-carlo")
    for first, second in zip(DECK[:26:2], DECK[1:26:2], strict=True):  # as if the row were out of view
        table.deal(2, str(first))
        table.deal(2, str(second))
        table.sweep()
    assert "no round" in table.tracker.trouble
    play(table)
    assert (table.sweep().verdict, table.tracker.trouble) == ("clean", "")


def test_a_run_of_unverified_rounds_degrades_the_table_and_says_why():
    table, troubles = Script("monte-carlo"), []
    for _ in range(5):
        table.first_deal("TD", b1="TS 9H")
        table.deal(D, "8S", rival="9", doubt=0.45)
        table.sweep()
        troubles.append(table.tracker.trouble)
    assert troubles[:4] == [""] * 4 and "could not be read" in troubles[4]
    play(table)
    assert (table.sweep().verdict, table.tracker.trouble) == ("clean", "")


def test_a_flood_of_cards_ends_the_round_instead_of_growing_it():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="TS 9H")
    for place, card in enumerate(DECK[:12]):
        table.lay(str(card), complex(100 + 110 * place, 1100), 0)
        table.wait(1)
    assert [ended.report.verdict for ended in table.rounds] == ["unverified"]
