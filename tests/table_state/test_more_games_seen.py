"""Spanish 21, Double Exposure, side bets and house options, as the tracker sees them."""

import pytest

from benchmarks.harness.felt_script import D, Script, codes
from table_state.rules import PROFILES


@pytest.fixture
def house(monkeypatch):
    def script(**settings):
        monkeypatch.setitem(PROFILES, "house", PROFILES["us-shoe"].extended(**settings))
        return Script("house")

    return script


def test_a_spanish_21_is_paid_at_once_with_its_bonus():
    table = Script("spanish-21")
    table.first_deal("5D", "KC", b1="6S 7S")
    table.deal(1, "8S")
    table.collect(1)
    table.turn_up("KC")
    report = table.sweep()
    assert (report.verdict, report.boxes[0].net) == ("clean", 3)


def test_a_ten_in_a_spanish_shoe_is_foreign():
    table = Script("spanish-21")
    table.first_deal("9D", "KC", b1="TS 9H")
    table.turn_up("KC")
    assert codes(table.sweep()) == ["foreign_card"]


def test_a_box_may_draw_against_two_exposed_cards():
    table = Script("double-exposure")
    table.first_deal("9D", b1="KS 4H")
    table.deal(D, "QS")
    table.deal(1, "5C")
    report = table.sweep()
    assert (report.verdict, report.boxes[0].net) == ("clean", -1)


def test_the_report_says_what_each_side_bet_would_pay(house):
    table = house(side_bets=["perfect-pairs"])
    table.first_deal("7D", "KC", b1="9H 9D")
    table.turn_up("KC")
    assert [(bet.name, bet.pays) for bet in table.sweep().boxes[0].side_bets] == [("perfect-pairs", 12)]


def test_a_finding_that_is_turned_off_is_still_recorded(house):
    table = house(findings={"dealer_overdrew": "off"})
    table.first_deal("7D", "KC", b1="KH 9D")
    table.turn_up("KC")
    table.deal(D, "3C")
    report = table.sweep()
    assert (report.verdict, [finding.severity for finding in report.findings]) == ("clean", ["off"])
