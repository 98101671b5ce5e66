from table_state.alerting import Alerting
from table_state.events import Alert, RoundEnded, Withdrawal
from table_state.notation import parse_round
from table_state.public import View
from table_state.report import Report
from table_state.rules import PROFILES

US_SHOE = PROFILES["us-shoe"]
QUEENS = "1:QH 2:KS D:9S 1:QH 2:KS D:?? D:show:KD"


def notices(line, **settings):
    moves = tuple(parse_round(line))
    end = RoundEnded(9, 1, Report.of(View(), reason="A card was hidden."), moves, (0,) * len(moves))
    *alerts, last = Alerting(US_SHOE.extended(**settings)).sift([end])
    assert last is end
    return [alert.finding for alert in alerts]


def test_a_prize_above_the_set_size_calls_surveillance_and_blames_nobody():
    [notice] = notices(QUEENS, side_bets=["lucky-ladies", "perfect-pairs"])
    assert (notice.box, notice.severity, notice.against_dealer) == (1, "notice", False)
    assert "Q♥ Q♥" in notice.message
    assert "Lucky Ladies at 125:1" in notice.message
    assert len(notices(QUEENS, side_bets=["perfect-pairs"], call_surveillance_above="24:1")) == 2
    assert not notices(QUEENS, side_bets=["perfect-pairs"], call_surveillance_above="25:1")
    assert not notices(QUEENS)
    assert not notices(QUEENS, side_bets=["lucky-ladies"], findings={"side_bet_prize": "off"})


def test_the_dealers_bust_is_one_notice_for_the_whole_table():
    line = "1:KH 2:KS D:2S 1:QH 2:KS D:?? D:show:2D D:2C D:2H D:3S D:3D D:2S D:KD"
    [notice] = notices(line, side_bets=["buster"])
    assert notice.box is None
    assert notice.message.startswith("The dealer's 2♠ 2♦")


def test_a_finding_that_is_turned_off_raises_no_alert_and_leaves_no_loose_end():
    rules = US_SHOE.extended(findings={"dealer_stood_short": "off"})
    off, on = (rules.finding(code, "") for code in ("dealer_stood_short", "dealer_stood_on_soft_17"))
    sift = Alerting(rules).sift
    assert sift([Alert(0, 1, 1, off, True, None)]) == []
    assert sift([Withdrawal(1, 1, 1, "Drew."), Alert(2, 1, 2, off, True, None)]) == []
    assert sift([Alert(3, 1, 3, on, True, 2)]) == [Alert(3, 1, 3, on, True, None)]
    [withdrawal] = sift([Alert(4, 1, 4, off, False, 3)])
    assert (type(withdrawal), withdrawal.replaces) == (Withdrawal, 3)
