"""Spanish 21, Free Bet, Double Exposure, house options, side bets and written payouts, case by case."""

import random

import pytest

from pitwatch.simulator.dealer import Dealer
from table_state.audit import audit_lines
from table_state.moves import Move
from table_state.notation import NotationError, parse_round, write_round
from table_state.referee import judge
from table_state.rules import PROFILES
from table_state.strategy import covers
from table_state.wording import describe, tell


def ruling(name, line, *, camera=False, **settings):
    return judge(parse_round(line), PROFILES[name].extended(**settings), camera=camera)


def outcome(report):
    """The codes of an error, the word `unverified`, or the nets of a clean round."""
    if report.verdict == "clean":
        return " ".join("null" if box.net is None else f"{float(box.net):g}" for box in report.boxes)
    return " ".join(finding.code for finding in report.findings) or report.verdict


def rows(text):
    return [[cell.strip() for cell in row.split("|")] for row in text.strip().splitlines()]


WRITTEN = """
spanish-21 | 1:A D:6 1:5 D:?? 1:5 D:show:9 | 1
spanish-21 | 1:A D:6 1:5 D:?? 1:5 D:show:9 D:4 | dealer_drew_needlessly
spanish-21 | 1:A D:6 1:5 D:?? 1:5 1:4 D:show:K D:4 | card_to_finished_hand
spanish-21 | 1:A D:9 1:5 D:?? 1:5 1:double:K D:show:K | illegal_double
spanish-21 | 1:K 2:K D:6 1:5 2:9 D:?? 1:6 D:show:K D:5 | 1 -1
spanish-21 | 1:A D:K 1:K D:?? | 1.5
spanish-21 | 1:A D:A 1:K D:?? 1:insure D:show:K | 2.5
spanish-21 | 1:A D:A 1:K D:?? 1:even D:show:9 | illegal_even_money
spanish-21 | 1:2 D:K 1:3 D:?? 1:2 1:3 1:2 1:9 D:show:K | 2
spanish-21 | 1:2 D:K 1:3 D:?? 1:2 1:3 1:2 1:3 1:A 1:5 D:show:K | 3
spanish-21 | 1:2 D:9 1:3 D:?? 1:4 1:5 1:6 D:show:K | 1
spanish-21 | 1:8H D:K 1:6H D:?? 1:7H D:show:K | 2
spanish-21 | 1:7S D:K 1:7H D:?? 1:7S D:show:K | 1.5
spanish-21 | 1:7S D:K 1:7H D:?? 1:7 D:show:K | 1.5
spanish-21 | 1:7S D:K 1:7S D:?? 1:7 D:show:K | null
spanish-21 | 1:7S D:K 1:7S D:?? 1:?? D:show:K | unverified
spanish-21 | 1:7S D:K 1:7H D:?? 1:split 1a:6S 1a:8S 1b:K D:show:K | 2
spanish-21 | 1:2 D:K 1:3 D:?? 1:4 1:5 1:double:7 D:show:K | 2
spanish-21 | 1:2 D:K 1:3 D:?? 1:double:4 1:double:K D:show:K | illegal_double
spanish-21 | 1:2 D:K 1:3 D:?? 1:double:4 1:K D:show:K | card_to_finished_hand
spanish-21 | 1:K D:K 1:6 D:?? 1:9 1:double:2 D:show:K | illegal_double
spanish-21 | 1:bet:10 1:6 D:6 1:5 D:?? 1:double:2:4 1:rescue D:show:K | -10
spanish-21 | 1:6 D:6 1:5 D:?? 1:double:2 1:rescue D:show:K D:5 | dealer_drew_needlessly
spanish-21 | 1:6 D:K 1:5 D:?? 1:2 1:rescue D:show:K | illegal_surrender
spanish-21 | 1:K D:K 1:5 D:?? 1:double:9 1:rescue D:show:K | illegal_surrender
spanish-21 | 1:6 D:K 1:5 D:?? 1:double:2 D:show:K 1:rescue | illegal_surrender
spanish-21 | 1:6 D:K 1:5 D:?? 1:double:2 1:surrender D:show:K | illegal_surrender
spanish-21 | 1:K D:K 1:6 D:?? 1:surrender D:show:K | -0.5
spanish-21 | 1:A D:7 1:A D:?? 1:split 1a:A 1a:split 1a:K 1b:5 1b:double:4 1c:2 1c:5 D:show:K | 4
spanish-21 | 1:T D:T 1:9 D:?? D:show:T | foreign_card
us-shoe | 1:6 D:K 1:5 D:?? 1:double:2 1:rescue D:show:K | illegal_surrender
free-bet | 1:A 2:K 3:K D:6 1:K 2:6 3:8 D:?? 2:K D:show:K D:6 | 1.5 -1 0
free-bet | 1:K D:6 1:8 D:?? D:show:K D:7 | 1
free-bet | 1:K D:K 1:6 D:?? 1:surrender D:show:K | illegal_surrender
free-bet | 1:K D:K 1:Q D:?? 1:split 1a:8 1b:8 D:show:K | -2
free-bet | 1:8 D:K 1:8 D:?? 1:split 1a:9 1b:9 D:show:K | -1
free-bet | 1:8 D:K 1:8 D:?? 1:split 1a:3 1a:double:2 1b:2 1b:double:3 D:show:K | -1
free-bet | 1:8 D:7 1:8 D:?? 1:split 1a:3 1a:double:9 1b:2 1b:double:9 D:show:K | 4
free-bet | 1:8 D:K 1:8 D:?? 1:split 1a:K 1b:4 1b:double:K D:show:K | -2
free-bet | 1:8 D:7 1:8 D:?? 1:split 1a:8 1a:split 1a:6 1a:K 1b:K 1c:6 1c:K D:show:K | 0
free-bet | 1:A D:K 1:9 D:?? 1:double:2 D:show:K | -2
free-bet | 1:5 D:K 1:3 D:?? 1:double:2 D:show:K | -2
free-bet | 1:A D:7 1:A D:?? 1:split 1a:A 1a:split 1a:9 1b:2 1c:9 D:show:K | 2
free-bet | 1:A D:7 1:A D:?? 1:split 1a:2 1a:5 1b:9 D:show:K | card_to_finished_hand
double-exposure | 1:A D:A 1:K D:K | 1
double-exposure | 1:K D:A 1:K D:K | -1
double-exposure | 1:K D:A 1:5 D:K 1:6 | missed_dealer_blackjack
double-exposure | 1:K D:6 1:5 D:5 1:6 D:K | -1
double-exposure | 1:K D:6 1:3 D:K D:2 1:6 | dealer_played_early
double-exposure | 1:K D:6 1:8 D:A | dealer_stood_on_soft_17
double-exposure | 1:K D:9 1:3 D:?? D:show:K 1:7 | hole_card_error
double-exposure | 1:K D:?? 1:3 D:9 1:7 D:show:K | hole_card_error
double-exposure | 1:K D:9 1:3 1:7 D:K | hole_card_error
double-exposure | 1:K D:9 D:K 1:K | deal_out_of_order
double-exposure | 1:8 D:7 1:8 D:K 1:split 1a:8 1a:split 1a:K 1b:K 1c:K | illegal_split
double-exposure | 1:K D:A 1:K D:8 1:insure | illegal_insurance
double-exposure | 1:K D:K 1:6 D:K 1:surrender | illegal_surrender
us-shoe | 1:side:21+3:2 1:QH D:AS 1:KD D:?? D:show:8 | 19
us-shoe | 1:side:21+3:2 1:KH D:AS 1:2D D:?? D:show:8 | -3
us-shoe | 1:side:21+3:2 1:KH D:9H 1:Q D:?? D:show:9 | null
us-shoe | 1:side:21+3:2 1:KH D:9S 1:Q D:?? D:show:9 | -1
us-shoe | 1:side:perfect-pairs:1 1:8H D:7 1:8D D:?? 1:split 1a:K 1b:K D:show:K | 14
us-shoe | 1:side:perfect-pairs:1 1:KH D:7 1:QH D:?? D:show:K | 0
us-shoe | 1:side:lucky-ladies:1 1:QH D:A 1:QH D:?? D:show:K | 999
us-shoe | 1:side:lucky-ladies:1 1:AH D:9 1:9H D:?? D:show:K | 10
us-shoe | 1:side:match-the-dealer:1 1:9H D:9H 1:9S D:?? D:show:K | 14
spanish-21 | 1:side:match-the-dealer:1 1:9H D:9H 1:K D:?? D:show:K | 9
us-shoe | 1:side:buster:1 1:K D:2 1:6 D:?? 1:K D:show:3 D:4 D:5 D:K | 3
us-shoe | 1:side:buster:1 1:K D:2 1:6 D:?? 1:K D:show:3 | dealer_stood_short
us-shoe | 1:side:buster:1 1:K D:2 1:6 D:?? 1:K | unverified
us-shoe | 1:K 1:side:21+3:1 D:7 1:K D:?? D:show:K | illegal_bet
us-shoe | 1:side:royal-match:1 1:K D:7 1:K D:?? D:show:K | illegal_bet
blackjack-switch | 1:side:perfect-pairs:1 1:9H 2:K D:7 1:9H 2:K 1:switch D:K | 26 1
us-shoe | 1:bet:10 1:6 D:7 1:5 D:?? 1:double:9 D:show:K 1:paid:20 | 20
us-shoe | 1:bet:10 1:6 D:7 1:5 D:?? 1:double:9 D:show:K 1:paid:10 1:paid:10 | 20
us-shoe | 1:bet:10 1:6 D:7 1:5 D:?? 1:double:9 D:show:K 1:paid:10 | wrong_amount
us-shoe | 1:bet:10 1:K D:7 1:9 D:?? D:show:K 1:paid:15 1:paid:10 | 10
us-shoe | 1:K D:7 1:9 D:?? D:show:K 1:taken 1:paid | 1
us-shoe | 1:8 D:9 1:8 D:?? 1:split 1a:K 1b:3 1b:9 D:show:K 1b:paid 1a:taken | 0
us-shoe | 1:8 D:9 1:8 D:?? 1:split 1a:K 1b:3 1b:9 D:show:K 1b:left 1a:left | left_unsettled left_unsettled
us-shoe | 1:K D:9 1:6 D:?? 1:K 1:paid | paid_in_error
us-shoe | 1:K D:9 1:6 D:?? 1:surrender 1:taken | -0.5
us-shoe | 1:K D:9 1:9 D:?? 1:paid | unverified
us-shoe | 1:A D:A 1:K D:?? 1:even 1:paid:1 D:show:K | 1
us-shoe | 1:K D:A 1:9 D:?? 1:insure D:show:K 1:left | 0
us-shoe | 1:K D:A 1:9 D:?? D:show:K 1:left | left_unsettled
us-shoe | 1:K D:7 1:8 D:?? D:show:K D:3 1:taken | dealer_overdrew
us-shoe | 1:K D:7 1:8 D:?? D:show:K D:3 1:paid | dealer_overdrew
us-shoe | 1:K D:7 1:8 D:?? D:show:K D:3 1:left | dealer_overdrew left_unsettled
us-shoe | 1:K D:6 1:5 D:?? D:show:K 1:taken | dealer_stood_short
us-shoe | 1:K 2:K D:6 1:6 2:8 D:?? 1:K D:show:K 1:paid | dealer_stood_short paid_in_error
us-shoe | 1:K D:7 1:5 D:?? 1:6 1:5 D:show:K 1:taken | card_to_finished_hand
us-shoe | 1:K D:7 1:5 D:?? 1:6 1:5 D:show:K 1:paid | card_to_finished_hand
us-shoe | 1:K D:7 1:9 D:?? D:show:K 2:paid | unverified
monte-carlo | 1:A D:K 1:K 1:paid:1.5 D:A | paid_in_error
ocean-downs | 1:8 D:K 1:8 D:?? 1:split 1a:K 1b:9 D:show:A 1b:taken 1a:left | -1
ocean-downs | 1:8 D:K 1:8 D:?? 1:split 1a:K 1b:9 D:show:A 1b:taken 1a:taken | taken_in_error
ocean-downs | 1:8 D:K 1:8 D:?? 1:split 1a:K 1b:9 D:show:A 1b:left 1a:left | left_unsettled
spanish-21 | 1:bet:10 1:6S D:K 1:7S D:?? 1:8S 1:paid:10 D:show:K | wrong_amount
free-bet | 1:K D:6 1:9 D:?? D:show:K D:6 1:paid | paid_in_error
free-bet | 1:8 D:K 1:8 D:?? 1:split 1a:9 1b:9 D:show:K 1b:taken 1a:taken | -1
double-exposure | 1:K D:9 1:9 D:K 1:left | left_unsettled
"""

SEEN = """
spanish-21 | 1:6 D:6 1:5 D:?? 1:2 1:surrender D:show:K | -1
spanish-21 | 1:6 D:6 1:5 D:?? 1:K 1:surrender D:show:K | 1
double-exposure | 1:K D:9 1:3 D:?? D:show:K 1:7 | 1
double-exposure | 1:K D:9 1:3 D:?? 1:7 | unverified
double-exposure | 1:K D:9 1:3 D:?? 1:7 D:show:K | hole_card_error
us-shoe | 1:K D:A 1:9 D:?? D:show:K 1:left | -1
us-shoe | 1:K D:9 1:8 D:?? D:show:K 1:paid | paid_in_error
"""

SEVENS = "1:7H D:7 1:7H D:?? 1:7H D:show:K"
ALL_BUST = "1:K D:6 1:6 D:?? 1:K D:show:K"


@pytest.mark.parametrize(("name", "line", "expected"), rows(WRITTEN))
def test_written_rounds(name, line, expected):
    assert outcome(ruling(name, line)) == expected
    assert parse_round(write_round(parse_round(line))) == parse_round(line)


@pytest.mark.parametrize(("name", "line", "expected"), rows(SEEN))
def test_rounds_seen_by_a_camera(name, line, expected):
    assert outcome(ruling(name, line, camera=True)) == expected


@pytest.mark.parametrize(
    ("name", "settings", "line", "expected"),
    [
        ("us-shoe", {"charlie": 5}, "1:2 D:K 1:3 D:?? 1:2 1:3 1:4 D:show:K", "1"),
        ("us-shoe", {"charlie": 6}, "1:2 D:K 1:3 D:?? 1:2 1:3 1:4 D:show:K", "-1"),
        ("us-shoe", {"charlie": 5}, "1:2 D:K 1:3 D:?? 1:4 1:5 1:K D:show:2", "-1"),
        ("us-shoe", {"charlie": 5}, "1:2 D:K 1:3 D:?? 1:2 1:3 1:4 1:2 D:show:K", "card_to_finished_hand"),
        ("us-shoe", {"charlie": 5}, "1:2 D:K 1:3 D:?? 1:2 1:3 1:4 D:show:2 D:K", "dealer_drew_needlessly"),
        ("us-shoe", {"hit_split_aces": True}, "1:A D:7 1:A D:?? 1:split 1a:2 1a:5 1b:9 D:show:K", "2"),
        (
            "us-shoe",
            {"surrender_against_ace": False},
            "1:K D:A 1:6 D:?? 1:surrender D:show:9",
            "illegal_surrender",
        ),
        ("us-shoe", {"surrender_against_ace": False}, "1:K D:K 1:6 D:?? 1:surrender D:show:9", "-0.5"),
        ("us-shoe", {"dealer_plays_out": "may"}, ALL_BUST, "-1"),
        ("us-shoe", {"dealer_plays_out": "may"}, f"{ALL_BUST} D:2", "-1"),
        ("us-shoe", {"dealer_plays_out": "may"}, f"{ALL_BUST} D:2 D:2", "dealer_drew_needlessly"),
        ("us-shoe", {"dealer_plays_out": "always"}, ALL_BUST, "dealer_stood_short"),
        ("us-shoe", {"side_bets": ["21+3"]}, "1:side:buster:1 1:K D:7 1:K D:?? D:show:K", "illegal_bet"),
        ("us-shoe", {"findings": {"dealer_drew_needlessly": "off"}}, f"{ALL_BUST} D:2", "-1"),
        ("us-shoe", {"rounding": "down", "smallest_chip": 1}, "1:bet:5 1:A D:9 1:K D:?? 1:paid:7", "7"),
        ("spanish-21", {"doubles_per_hand": 2}, "1:2 D:7 1:3 D:?? 1:double:4 1:double:K D:show:K", "4"),
        ("spanish-21", {"bonus_after_split": False}, "1:7 D:K 1:7 D:?? 1:split 1:6 1:8 1b:K D:show:7", "1"),
        ("spanish-21", {"suited_sevens_prize": 1000}, SEVENS, "1002"),
        ("spanish-21", {"suited_sevens_prize": 1000}, SEVENS.replace("D:7", "D:8"), "2"),
        ("free-bet", {"free_splits": "any"}, "1:K D:K 1:Q D:?? 1:split 1a:8 1b:8 D:show:K", "-1"),
    ],
)
def test_a_house_can_differ(name, settings, line, expected):
    assert outcome(ruling(name, line, **settings)) == expected


def test_a_camera_cannot_see_a_buster_stake_so_the_dealer_may_play_out():
    assert outcome(ruling("us-shoe", f"{ALL_BUST} D:K", camera=True, side_bets=["buster"])) == "-1"
    assert outcome(ruling("us-shoe", f"{ALL_BUST} D:K", side_bets=["buster"])) == "dealer_drew_needlessly"


@pytest.mark.parametrize(("severity", "verdict"), [("off", "clean"), ("critical", "error")])
def test_the_report_records_a_finding_at_the_houses_severity(severity, verdict):
    report = ruling("us-shoe", f"{ALL_BUST} D:2", findings={"dealer_drew_needlessly": severity}).as_json(1)
    [finding] = report["findings"]
    assert (report["verdict"], finding["severity"]) == (verdict, severity)
    assert finding["against_dealer"] == (severity != "off")


@pytest.mark.parametrize(
    ("line", "favoured", "message"),
    [
        ("1:KS D:9D 1:8H D:?? D:show:QS 1:paid", "player", "paid box 1 (K♠ 8♥), which lost against 9♦ Q♠"),
        ("1:KS D:9D 1:9H D:?? D:show:QS 1:taken", "house", "took the wager of box 1 (K♠ 9♥), which pushed"),
        ("1:KS D:9D 1:QH D:?? D:show:QS 1:left", "house", "left box 1 (K♠ Q♥) unsettled, which won"),
        ("1:KS D:9D 1:8H D:?? D:show:QS 1:left", "player", "left box 1 (K♠ 8♥) unsettled, which lost"),
        ("1:bet:10 1:AS D:9D 1:KH D:?? 1:paid:10", "house", "paid 10 to box 1 (A♠ K♥), which won 15"),
        ("1:bet:10 1:AS D:9D 1:KH D:?? 1:paid:20", "player", "paid 20 to box 1 (A♠ K♥), which won 15"),
    ],
)
def test_a_wrong_settlement_says_whom_it_favoured_and_what_to_do(line, favoured, message):
    [finding] = ruling("us-shoe", line).findings
    assert (finding.box, finding.favoured) == (1, favoured)
    assert message in finding.message
    assert finding.remedy != "The supervisor rules."


def test_each_hand_says_how_it_was_settled_once_any_does():
    line = "1:K 2:K D:9 1:8 2:K D:?? D:show:K"
    hands = [box["hands"][0] for box in ruling("us-shoe", f"{line} 2:paid").as_json(1)["boxes"]]
    assert [hand["settled"] for hand in hands] == [None, "paid"]
    assert "settled" not in ruling("us-shoe", line).as_json(1)["boxes"][0]["hands"][0]


def test_side_bets_on_offer_are_worked_out_without_a_stake():
    offered = ["21+3", "perfect-pairs"]
    report = ruling("us-shoe", "1:9H D:KS 1:9D D:?? D:show:7", camera=True, side_bets=offered)
    assert report.as_json(1)["boxes"][0]["side_bets"] == [
        {"name": "21+3", "stake": None, "pays": -1, "tiers": []},
        {"name": "perfect-pairs", "stake": None, "pays": 12, "tiers": ["same_colour"]},
    ]
    assert report.boxes[0].net == 1
    assert "Perfect Pairs pays 12:1 (same colour)" in "\n".join(tell(report))


@pytest.mark.parametrize(
    "token", ["1:side:5", "1:side:21+3", "1:side:<b>:1", "1:paid:0", "1:taken:5", "D:paid"]
)
def test_a_bad_token_is_refused(token):
    with pytest.raises(NotationError):
        parse_round(token)


def test_a_spanish_deck_in_new_order_is_unshuffled():
    line = "shuffle burn:4S 1:5S 2:6S D:7S 1:8S 2:9S D:down:JS 1:QS 2:KS D:show:JS"
    [result] = audit_lines([line], PROFILES["spanish-21"], same_shoe=True)
    assert "unshuffled_shoe" in [finding.code for finding in result.report.findings]


@pytest.mark.parametrize("name", ["spanish-21", "free-bet", "double-exposure"])
def test_the_new_games_say_that_they_have_no_strategy_guide(name):
    assert not covers(PROFILES[name])
    assert describe(PROFILES[name])[-1] == "Play is not marked against basic strategy."


OPTIONS = {
    "charlie": [5, 6, 7],
    "hit_split_aces": [True],
    "double_split_aces": [True],
    "surrender_against_ace": [False],
    "dealer_plays_out": ["may", "always"],
    "twenty_one_wins": [True],
    "natural_always_wins": [True],
    "double_cards": ["any"],
    "doubles_per_hand": [3],
    "rescue": [True],
    "ties": ["lose"],
    "free_splits": ["any"],
    "side_bets": [["21+3", "buster", "lucky-ladies"]],
}
RIGHTLY = {"push": "left", "lose": "taken", "bust": "taken", "surrender": "taken", "rescue": "taken"}


@pytest.mark.parametrize("name", PROFILES)
def test_legal_play_gives_no_finding_under_any_mix_of_options(name):
    rng = random.Random(name)
    for seed in range(12):
        settings = {key: rng.choice(values) for key, values in OPTIONS.items() if rng.random() < 0.4}
        rules = PROFILES[name].extended(**settings)
        dealer = Dealer(rules, range(1, 8), seed, players=4)
        for moves in (dealer.deal().moves for _ in range(30)):
            assert judge(moves, rules).verdict == "clean", (settings, write_round(moves))
            assert not judge(moves, rules, camera=True).findings, (settings, write_round(moves))


@pytest.mark.parametrize("name", PROFILES)
def test_only_the_right_way_to_settle_a_hand_gives_no_finding(name):
    rules, dealer = PROFILES[name], Dealer(PROFILES[name], range(1, 8), players=3)
    for moves in (dealer.deal().moves for _ in range(60)):
        insured = {move.box for move in moves if move.action == "insure"}
        for box in (
            box for box in judge(moves, rules).boxes if len(box.hands) == 1 and box.box not in insured
        ):
            for action in ("paid", "taken", "left"):
                findings = judge([*moves, Move(action, box.box)], rules).findings
                assert len(findings) == (action != RIGHTLY.get(box.hands[0].outcome, "paid")), write_round(
                    moves
                )
