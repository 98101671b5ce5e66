"""Rounds with a known answer. cases.jsonl holds the rule sheets' own cases, model-labelled."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from table_state.notation import parse_round
from table_state.referee import judge
from table_state.rules import PROFILES

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases.jsonl").read_text().splitlines()]


def ruling(name, line, *, swept=True, camera=False, **settings):
    return judge(parse_round(line), PROFILES[name].extended(**settings), swept=swept, camera=camera)


def outcome(report):
    """The codes of an error, the word `unverified`, or the nets of a clean round."""
    if report.verdict == "clean":
        return " ".join(f"{float(box.net):g}" for box in report.boxes)
    return " ".join(finding.code for finding in report.findings) or report.verdict


def rows(text):
    return [[cell.strip() for cell in row.split("|")] for row in text.strip().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])
def test_the_rule_sheets_cases(case):
    report = ruling(case["rules"], case["round"]).as_json(1)
    assert [finding["code"] for finding in report["findings"]] == case["findings"]
    assert report["verdict"] == ("error" if case["findings"] else "clean")
    assert case.get("net", {}).items() <= {str(box["box"]): box["net"] for box in report["boxes"]}.items()


WRITTEN = """
us-shoe | 1:T D:?? 1:9 D:7 D:show:K | 1
us-shoe | 1:T D:?? 1:2 D:?? D:show:7 1:8 D:show:K | 1
us-shoe | 1:T D:7 1:9 D:K | hole_card_error
us-shoe | 1:T D:7 1:2 D:K 1:8 | hole_card_error
us-shoe | 1:T D:7 1:2 1:8 D:K | hole_card_error
us-shoe | 1:T D:7 1:9 | hole_card_error
us-shoe | 1:T D:7 1:9 D:?? D:?? D:show:K | hole_card_error
us-shoe | 1:T D:7 1:9 D:?? D:?? D:show:K D:show:5 | hole_card_error
us-shoe | 1:T D:7 D:?? 1:9 D:show:K | deal_out_of_order
us-shoe | 1:T 1:9 D:7 D:?? D:show:K | deal_out_of_order
us-shoe | 1:T 2:9 D:7 1:9 D:?? D:show:K | deal_out_of_order
us-shoe | 1:T 2:9 D:7 2:4 D:?? 2:5 1:9 D:show:K | deal_out_of_order
us-shoe | 1:T 2:9 D:7 1:2 1:5 2:9 D:?? D:show:K | deal_out_of_order
us-shoe | 2:bet:5 1:T D:7 1:9 D:?? D:show:K | deal_out_of_order
us-shoe | 1:T D:6 1:9 D:?? | unverified
us-shoe | 1:T D:6 1:9 D:?? D:show:K D:?? | unverified
us-shoe | 1:T D:T 1:6 D:?? 1:K | -1
us-shoe | 1:A D:9 1:K D:?? | 1.5
us-shoe | 1:A D:T 1:K D:?? | unverified
us-shoe | 1:T D:7 1:9 D:?? 1b:2 D:show:K | unverified
us-shoe | 1:A D:7 1:K D:?? 1:double:9 D:show:K | 2
us-shoe | 1:A D:7 1:K D:?? 1:9 D:show:K | card_to_finished_hand
us-shoe | 1:T D:6 1:5 D:?? 1:6 1:5 1:5 D:show:K | card_to_finished_hand
us-shoe | 1:A D:7 1:5 D:?? 1:5 1:9 D:show:K | 1
us-shoe | 1:bet:10 1:6 D:7 1:5 D:?? 1:double:9:4 D:show:K | 14
us-shoe | 1:bet:10 1:6 D:7 1:5 D:?? 1:double:9:11 D:show:K | illegal_double
us-shoe | 1:A D:7 1:A D:?? 1:split 1a:9 1a:double:A 1b:9 D:show:K | illegal_double
us-shoe | 1:A D:7 1:5 D:?? 1:split 1a:2 1a:5 1b:T D:show:K | illegal_split
us-shoe | 1:8 D:7 1:8 D:?? 1:split 1a:T D:show:K | card_out_of_turn
us-shoe | 1:2 2:2 D:7 1:3 2:3 D:?? 2:K 1:4 1:5 2:2 D:show:K | card_out_of_turn
us-shoe | 1:2 2:2 D:7 1:3 2:3 D:?? D:show:K 1:K 2:K | dealer_played_early
us-shoe | 1:8 D:7 1:8 D:?? 1:split 1a:8 1a:surrender 1b:T D:show:K | illegal_surrender
us-shoe | 1:T D:A 1:6 D:?? 1:surrender D:show:K | missed_dealer_blackjack
us-shoe | 1:T D:A 1:9 D:?? 1:insure:0.6 D:show:9 | illegal_insurance
us-shoe | 1:T 2:T D:A 1:2 2:9 D:?? 1:5 2:insure D:show:9 | illegal_insurance
us-shoe | 1:T D:A 1:9 1:insure D:?? D:show:9 | illegal_insurance
us-shoe | 1:A D:T 1:K D:?? 1:even D:show:9 | illegal_even_money
us-shoe | 1:T D:7 1:9 D:?? D:show:K D:2 D:5 D:9 | dealer_overdrew
us-shoe | 1:T D:7 1:6 D:?? 1:K D:show:K D:2 D:5 | dealer_drew_needlessly
us-shoe | 1:fee 1:T D:7 1:9 D:?? D:show:K | illegal_bet
ocean-downs | 1:8 D:T 1:8 D:?? 1:split 1a:6 1a:K 1b:3 1b:double:9 D:show:A | -1
ocean-downs | 1:8 D:T 1:8 D:?? 1:split 1a:6 1a:K 1b:6 1b:K | unverified
ocean-downs | 1:T D:T 1:6 D:?? 1:surrender D:show:A | -1
us-double-deck | 1:?? D:6 1:?? D:?? D:show:T | unverified
us-double-deck | 1:?? D:6 1:?? D:?? D:show:T 1:show:A 1:show:K | 1.5
us-double-deck | 1:?? D:6 1:?? D:?? 1:K 1:5 D:show:T D:2 1:show:T 1:show:6 | -1
us-double-deck | 1:?? D:6 1:?? D:?? 1:K 1:Q D:show:T D:2 | -1
us-double-deck | 1:?? D:7 1:?? D:?? 1:split 1a:9 1b:9 D:show:T 1a:show:8 1b:show:9 | illegal_split
monte-carlo | 1:A D:T 1:K | dealer_stood_short
monte-carlo | 1:A D:T 1:K 1:even | 1
monte-carlo | 1:A D:T 1:K D:4 D:5 | dealer_drew_needlessly
monte-carlo | 1:A D:9 1:K D:4 | dealer_drew_needlessly
monte-carlo | 1:T D:A 1:6 1:K D:4 | dealer_drew_needlessly
monte-carlo | 1:T D:7 1:2 D:K 1:8 | dealer_played_early
monte-carlo | 1:T D:7 1:2 D:?? 1:8 D:show:K | hole_card_error
monte-carlo | 1:T D:7 D:K 1:2 1:8 | deal_out_of_order
monte-carlo | 1:bet:10 1:6 D:7 1:5 1:double:9:4 D:K | illegal_double
blackjack-magic | 1:fee 1:A D:A 1:K D:?? D:show:K | -0.2
blackjack-magic | 1:fee 1:A D:A 1:K D:?? D:show:K 1:discard:K 1:5 | -1.2
blackjack-magic | 1:fee 1:T D:A 1:6 D:?? D:show:K 1:discard:T 1:A | illegal_discard
blackjack-magic | 1:fee 1:T D:7 1:6 D:?? 1:discard:6 1:5 1:discard:5 1:T D:show:K | illegal_discard
blackjack-magic | 1:fee 1:T 2:T D:7 1:6 2:2 D:?? 2:7 1:discard:6 1:9 D:show:K | illegal_discard
blackjack-magic | 1:fee 1:8 D:7 1:6 D:?? 1:discard:6 1:8 1:split 1a:T 1b:T D:show:K | 1.8
blackjack-magic | 1:T 1:fee D:7 1:6 D:?? 1:discard:6 1:9 D:show:K | illegal_bet
blackjack-switch | 1:bet:5 2:bet:10 1:T 2:T D:7 1:9 2:8 D:K | illegal_bet
blackjack-switch | 1:A 2:T D:6 1:?? 2:9 D:7 D:K | 1 1
blackjack-switch | 1:T D:7 1:9 D:K | illegal_bet
blackjack-switch | 1:T 2:9 D:7 1:9 2:8 1:switch 2:switch D:K | illegal_switch
blackjack-switch | 1:T 2:9 D:7 1:2 2:8 1:5 2:switch D:K | illegal_switch
blackjack-switch | 1:T 2:9 D:A 1:9 2:T 1:insure:1 1:switch D:K | 1 -1
blackjack-switch | 1:T 2:9 D:A 1:9 2:T 1:insure:1 2:insure D:K | illegal_insurance
blackjack-switch | 1:T 2:9 D:6 1:9 2:T D:7 D:K | 1 1
"""

SEEN = """
us-shoe | 1:A D:7 1:K D:?? 1:9 D:show:K | 2
us-shoe | 1:A D:7 1:K D:?? 1:2 1:2 D:show:K | card_to_finished_hand
ocean-downs | 1:A D:7 1:K D:?? 1:9 D:show:K | card_to_finished_hand
us-shoe | 1:A D:7 1:A D:?? 1:split 1a:double:9 1b:double:9 D:show:K | 2
us-shoe | 1:T D:7 1:9 D:K | 1
us-shoe | 1:T D:7 1:9 D:show:K | 1
us-shoe | 1:T D:6 1:8 D:A | dealer_stood_on_soft_17
us-shoe | 1:T D:6 1:8 | unverified
us-shoe | 1:T D:6 1:8 D:?? D:?? | unverified
us-shoe | 1:A D:6 1:K D:?? 1:surrender D:show:K | 1.5
us-shoe | 1:T D:6 1:6 D:?? 1:surrender D:show:K | -0.5
monte-carlo | 1:T D:6 1:6 1:surrender | unverified
monte-carlo | 1:T D:A 1:6 1:K D:4 | -1
monte-carlo | 1:T D:A 1:6 1:K D:4 D:4 | dealer_drew_needlessly
monte-carlo | 1:A D:T 1:K | 1
monte-carlo | 1:T D:6 1:9 D:?? | unverified
blackjack-magic | 1:T D:7 1:6 D:?? 1:discard:6 1:9 D:show:K | 1
blackjack-magic | 1:K D:?? 1:7 D:?? D:show:A 1:discard:7 1:A | unverified
blackjack-magic | 1:K D:A 1:7 D:?? D:show:?? 1:discard:7 1:A | unverified
"""


@pytest.mark.parametrize(("name", "line", "expected"), rows(WRITTEN))
def test_written_rounds(name, line, expected):
    assert outcome(ruling(name, line)) == expected


@pytest.mark.parametrize(("name", "line", "expected"), rows(SEEN))
def test_rounds_seen_by_a_camera(name, line, expected):
    assert outcome(ruling(name, line, camera=True)) == expected


@pytest.mark.parametrize(
    ("settings", "line", "expected"),
    [
        ({"peek": "ace"}, "1:T D:T 1:2 D:?? 1:5 D:show:A", "-1"),
        ({"surrender": "early"}, "1:T D:A 1:6 D:?? 1:surrender D:show:K", "-0.5"),
        ({"double_totals": [10, 11]}, "1:5 D:7 1:4 D:?? 1:double:T D:show:K", "illegal_double"),
        (
            {"double_after_split": False},
            "1:5 D:7 1:5 D:?? 1:split 1:6 1:double:T 1b:T D:show:K",
            "illegal_double",
        ),
        ({"resplit_aces": True}, "1:A D:7 1:A D:?? 1:split 1:A 1:split 1:9 1b:9 1c:9 D:show:K", "3"),
        ({"insurance": "none"}, "1:T D:A 1:9 D:?? 1:insure D:show:9", "illegal_insurance"),
        ({"rounding": "down", "smallest_chip": 1}, "1:bet:5 1:A D:9 1:K D:??", "7"),
        ({"rounding": "up", "smallest_chip": "2.5"}, "1:bet:7 1:A D:9 1:K D:??", "12.5"),
        ({"rounding": "nearest", "smallest_chip": 2}, "1:bet:7 1:A D:9 1:K D:??", "10"),
        ({"magic": True, "natural_pays": "6:5"}, "1:fee 1:T D:A 1:6 D:?? D:show:K 1:discard:6 1:A", "1.3"),
    ],
)
def test_a_house_can_differ(settings, line, expected):
    assert outcome(ruling("us-shoe", line, **settings)) == expected


@pytest.mark.parametrize(
    ("insurance", "expected"), [("1:insure:3", "illegal_insurance"), ("1:insure:3 2:insure:2", "-4 -6")]
)
def test_switch_insurance_reaches_the_minimum_as_a_pair(insurance, expected):
    line = f"1:bet:10 2:bet:10 1:T 2:9 D:A 1:9 2:T {insurance} D:K"
    assert outcome(ruling("blackjack-switch", line, table_minimum=5)) == expected


def test_money_is_exact():
    assert ruling("ocean-downs", "1:bet:0.1 1:A D:9 1:K D:??").boxes[0].net == Fraction(12, 100)


def test_standing_short_is_proved_only_by_the_sweep():
    line = "1:TS D:6D 1:8H D:?? D:show:AS"
    assert not ruling("us-shoe", line, swept=False).findings
    assert ruling("us-shoe", line).findings[0].message == "Dealer stood on 6♦ A♠; this table hits soft 17."


@pytest.mark.parametrize(("card", "favoured"), [("3C", "house"), ("KC", None)])
def test_a_finding_says_what_a_pit_boss_needs(card, favoured):
    remedies = {"dealer_overdrew": "Call the floor."}
    report = ruling("us-shoe", f"1:TS D:7D 1:8H D:?? D:show:KS D:{card}", remedies=remedies)
    expected = {"card": card, "favoured": favoured, "remedy": "Call the floor.", "severity": "major"}
    assert expected.items() <= report.findings[0].as_json().items()


def test_a_discrepancy_counts_against_no_dealer():
    discrepancy = PROFILES["us-shoe"].finding("shoe_mismatch", "The shoe read another card.", box=1)
    report = ruling("us-shoe", "1:T D:7 1:9 D:?? D:show:K").amended([discrepancy])
    assert (report.verdict, discrepancy.against_dealer) == ("unverified", False)
