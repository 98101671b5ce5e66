"""Legal play that looks like an error."""

import pytest

from benchmarks.harness.felt_script import D, Script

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
