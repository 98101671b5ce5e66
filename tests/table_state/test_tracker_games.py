"""The ways in which games and dealers differ, as the camera sees them."""

from benchmarks.harness.felt_script import D, Script, codes, hands
from table_state.cards import DECK
from table_state.notation import write_round


def test_switch_crosses_the_top_cards():
    table = Script("blackjack-switch")
    table.first_deal("7D", b1="TS 5H", b2="6C KD")
    table.remove(table.hands[1, 0].pop(), table.hands[2, 0].pop())
    for box, card in ((1, "KD"), (2, "5H")):
        table.hands[box, 0].append(table.lay(card, *table.place(box, 1)))
    table.deal(2, "9S", turn=90)
    table.deal(D, "TC")
    report = table.sweep()
    assert write_round(table.rounds[0].moves) == "1:TS 2:6C D:7D 1:5H 2:KD 1:switch 2:double:9S D:TC"
    assert (report.verdict, hands(report)[1]) == ("clean", ["TS KD"])


def test_a_magic_discard_leaves_its_hand():
    table = Script("blackjack-magic")
    table.first_deal("7D", "TC", b1="TS 5H")
    table.remove(table.hands[1, 0].pop())
    table.wait(0.5)
    table.deal(1, "AH")
    table.turn_up("TC")
    report = table.sweep()
    assert (report.verdict, hands(report)[1]) == ("clean", ["TS AH"])


def test_cards_held_in_the_hand():
    table = Script("us-double-deck")
    table.first_deal("7D", "TC", b1="?? ??", b3="?? ??")
    table.remove(*table.hands.pop((1, 0)), *table.hands.pop((3, 0)))
    table.wait(3)
    table.deal(1, "KH")
    table.wait(1)
    table.hands[1, 0] += [table.lay(card, *table.place(1, depth)) for depth, card in ((1, "9S"), (2, "6S"))]
    table.collect(1)
    table.deal(3, "4C")
    assert table.tracker.view().as_json()["boxes"][0]["hands"][0]["cards"] == ["??", "??", "4C"]
    table.turn_up("TC")
    for card in ("8H", "7H"):
        table.deal(3, card)
    report = table.sweep()
    assert hands(report) == {1: ["9S 6S KH"], 3: ["8H 7H 4C"], D: "7D TC"}
    assert (report.verdict, [box.net for box in report.boxes]) == ("clean", [-1, 1])


def test_the_hole_card_may_come_first_seen_or_unseen():
    for seen in (True, False):
        table = Script()
        table.deal(1, "TS")
        table.wait(0.8)
        table.hands[D, 0] = [table.lay("??", *table.place(D, 1))] if seen else []
        table.deal(1, "9H")
        table.wait(0.6)
        table.hands[D, 0].insert(0, table.lay("8D", *table.place(D, 0)))
        table.wait(3)
        table.turn_up("KC") if seen else table.deal(D, "KC")
        report = table.sweep()
        assert (report.verdict, hands(report)[D], table.alerts) == ("clean", "8D KC", [])


def test_a_hole_card_that_lands_face_up_is_one_error():
    table = Script()
    for box, card in [(1, "TS"), (2, "5S"), (D, "8D"), (1, "9H"), (2, "6H"), (D, "KC"), (2, "9C")]:
        table.deal(box, card)
    assert codes(table.sweep()) == ["hole_card_error"]


def test_a_hand_pushed_aside_hides_its_old_place_and_keeps_its_cards():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="4S 5H")
    old = table.hands[1, 0][:]
    table.hidden |= set(old)
    for spot in old:  # never seen again, and never seen to go until the sweep
        table.lying[spot] = (0j, *table.lying[spot][1:])
    table.hands[1, 0][:] = [table.lay(c, *table.place(1, n, aside=25)) for n, c in enumerate(["4S", "5H"])]
    table.deal(1, "KS")
    table.deal(D, "8S")
    assert hands(table.sweep())[1] == ["4S 5H KS"]


def test_a_card_nudged_before_the_up_card_keeps_its_turn():
    table = Script("monte-carlo")
    first = table.deal(1, "TS")
    table.deal(2, "9S")
    table.wait(1)
    table.hands[1, 0] = [table.move(first, "TS", 1, aside=10)]
    for box, card in [(D, "TD"), (1, "9H"), (2, "TH"), (D, "8C")]:
        table.deal(box, card)
    assert (table.sweep().verdict, table.alerts) == ("clean", [])


def test_a_twin_dealt_next_door_after_a_bust_is_a_new_card():
    table = Script("monte-carlo")
    table.first_deal("TD", b1="8S 8H")
    table.split(1, "8S", "8H")
    for card in ("6C", "KD"):
        table.deal(1, card, aside=-45)
    table.remove(*table.hands.pop((1, -45)))
    table.deal(1, "KD", aside=45)
    table.deal(D, "7S")
    assert hands(table.sweep())[1] == ["8S 6C KD", "8H KD"]


def test_play_goes_on_after_a_spread():
    table = Script("monte-carlo")
    for place, card in enumerate(DECK[:40]):
        table.lay(str(card), complex(450 + 13 * place, 420), 90)
    table.sweep()
    table.first_deal("TD", b1="TS 9H")
    table.deal(D, "8S")
    assert (table.sweep().verdict, len(table.rounds)) == ("clean", 1)
