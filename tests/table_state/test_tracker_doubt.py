"""Legal rounds whose evidence is weak or misleading. Each is either followed exactly, or left unverified."""

import pytest

from benchmarks.harness.felt_script import D, Script, codes, hands
from table_state.observations import Covered, Shuffled

with_and_without_shoe = pytest.mark.parametrize("shoe", [False, True], ids=["camera", "camera and shoe"])


def assert_harmless(table, truth):
    report = table.sweep(2)
    assert [code for code in table.alerts if not code.endswith("?")] in (
        [],
        ["withdrawn"],
        ["card_unaccounted"],
    )
    assert report.verdict == "unverified" or (report.verdict, hands(report)) == ("clean", truth)
    return report


def lay_late(table, box, card, hidden_for):
    hand = table.hands.setdefault((box, 0), [])
    hand.append(table.lay(card, *table.place(box, len(hand)), hidden_for=hidden_for))


@with_and_without_shoe
@pytest.mark.parametrize("hidden_for", [0.3, 0.8, 2.6], ids=["nudged", "slid", "under an arm"])
@pytest.mark.parametrize("boxes", [[3], [2, 5]])
def test_the_up_card_is_seen_before_the_cards_that_were_dealt_before_it(boxes, hidden_for, shoe):
    table, cards = Script(shoe=shoe), dict(zip(boxes, (("TS", "8H"), ("9C", "QH")), strict=False))
    for first, _ in cards.values():
        table.draw(first)
    table.deal(D, "9D")
    for box, (first, _) in cards.items():
        lay_late(table, box, first, hidden_for)
    for box, (_, second) in cards.items():
        table.deal(box, second)
    table.deal(D, "??", read="TC")
    table.wait(2)
    table.turn_up("TC")
    assert_harmless(table, {D: "9D TC"} | {box: [" ".join(hand)] for box, hand in cards.items()})


@with_and_without_shoe
def test_a_buy_in_after_the_first_card_does_not_put_the_deal_out_of_order(shoe):
    table = Script(shoe=shoe)
    table.deal(3, "TS")
    table.wait(14)
    for box, card in ((5, "9C"), (D, "9D"), (3, "8H"), (5, "QH")):
        table.deal(box, card)
    table.deal(D, "??", read="TC")
    table.wait(2)
    table.turn_up("TC")
    assert_harmless(table, {D: "9D TC", 3: ["TS 8H"], 5: ["9C QH"]})


@pytest.mark.parametrize("rules", ["us-shoe", "monte-carlo"])
@pytest.mark.parametrize("burn", ["2C", "TS", "8H", "KC"], ids=["a stranger", "first", "second", "dealer's"])
@pytest.mark.parametrize("place", range(8))
def test_a_burn_in_or_just_before_a_round_accuses_nobody(place, burn, rules):
    table = Script(rules, shoe=True)
    steps = [(2, "TS"), (4, "5C"), (D, "9D"), (2, "8H"), (4, "7S"), (4, "6H"), (D, "KC")]
    if rules == "us-shoe":
        steps = [*steps[:5], (D, "??", "KC"), steps[5]]
    steps.insert(place, None)
    for step in steps:
        table.deal(*step) if step else table.draw(burn)
    if rules == "us-shoe":
        table.turn_up("KC")
    report = assert_harmless(table, {D: "9D KC", 2: ["TS 8H"], 4: ["5C 7S 6H"]})
    assert place or report.verdict == "clean"


@pytest.mark.parametrize("lag", [0, 1.2])
def test_a_burn_that_the_first_card_follows_at_once_is_not_missing(lag):
    table = Script(shoe=True)
    table.first_deal("9D", "TC", b3="TS 8H")
    table.turn_up("TC")
    table.sweep()
    table.say(Shuffled(table.time))
    table.wait(20)
    dealt = [(None, "2C"), (3, "KH"), (D, "8C"), (3, "9S"), (D, "??"), (None, None), (None, None)]
    reads = [None] * round(lag / 0.6) + ["2C", "KH", "8C", "9S", "JD", None, None]
    for (box, card), read in zip(dealt, reads, strict=False):
        table.draw(read) if box is None else table.deal(box, card, read=read)
    table.turn_up("JD")
    assert table.sweep().verdict == "clean"


@pytest.mark.parametrize("unseen", [1, 3, 6])
def test_a_box_that_the_camera_never_saw_makes_no_draw_needless(unseen):
    table = Script()
    for cards, dealers in (({2: "TS", 5: "9C"}, "6D"), ({2: "6H", 5: "7H"}, "??")):
        for box in sorted([*cards, unseen]):
            table.deal(box, cards[box]) if box in cards else table.wait(0.8)
        table.deal(D, dealers)
    for box, card in ((2, "KS"), (5, "QS")):
        table.deal(box, card)
        table.collect(box)
    table.turn_up("TC")
    table.deal(D, "5S")
    assert_harmless(table, None)


def test_a_box_that_both_passes_paused_for_leaves_the_round_unverified():
    table = Script("monte-carlo")
    for box, card in ((2, "TS"), (3, None), (5, "9C"), (D, "9D"), (2, "8H"), (3, None), (5, "QH")):
        table.deal(box, card) if card else table.wait(0.8)
    table.wait(2)
    table.deal(D, "KC")
    assert_harmless(table, None)


@with_and_without_shoe
@pytest.mark.parametrize("rules", ["us-shoe", "spanish-21"])
@pytest.mark.parametrize("hits", ["2C 4D 6S", "2C 2D 9S", "AC 2D 3H 6S"])
def test_a_long_hands_last_card_may_lie_sideways_for_want_of_room(hits, rules, shoe):
    table = Script(rules, shoe=shoe)
    table.first_deal("9D", "KC", b4="3S 4H")
    for card in hits.split():
        table.deal(4, card, turn=90 * (card == hits[-2:]))
    table.turn_up("KC")
    report = assert_harmless(table, {D: "9D KC", 4: [f"3S 4H {hits}"]})
    assert rules == "spanish-21" or (report.verdict, report.boxes[0].hands[0].doubled) == ("clean", False)


@with_and_without_shoe
@pytest.mark.parametrize("was_read", [True, False], ids=["read at its hand", "first read on its way"])
@pytest.mark.parametrize("rest", [0.3, 1.5, 5])
@pytest.mark.parametrize("box", [2, 4])
def test_a_bust_card_that_slides_on_toward_another_hand_stays_its_own_hands(box, rest, was_read, shoe):
    table = Script(shoe=shoe)
    table.first_deal("7D", "TC", b2="9H 3D", b3="TS 4H", b4="AH KD")
    table.deal(2, "6C")
    table.deal(3, "KS") if was_read else table.draw("KS")
    table.wait(0.3)
    table.remove(*table.hands.pop((3, 0)))
    resting = table.lay("KS", *table.place(box, len(table.hands[box, 0])))
    table.wait(rest)
    table.remove(resting)
    table.wait(1)
    table.turn_up("TC")
    assert_harmless(table, {D: "7D TC", 2: ["9H 3D 6C"], 3: ["TS 4H KS"], 4: ["AH KD"]})


@with_and_without_shoe
@pytest.mark.parametrize(("doubt", "presence"), [(0.45, 1), (0.2, 0.98), (0.3, 0.9), (0.05, 0.7)])
@pytest.mark.parametrize("hole", ["TC", "5C"])
def test_a_back_that_is_read_as_a_doubtful_face_is_no_exposed_hole_card(hole, doubt, presence, shoe):
    table = Script(shoe=shoe)
    table.first_deal("9D", b3="7S 5H", b5="TS 9H")
    table.deal(D, "8D", read=hole, rival="9", doubt=doubt, presence=presence)
    table.wait(2)
    table.deal(3, "6C")
    table.wait(1)
    table.turn_up(hole)
    if hole == "5C":
        table.deal(D, "4S")
    truth = {D: "9D 5C 4S" if hole == "5C" else "9D TC", 3: ["7S 5H 6C"], 5: ["TS 9H"]}
    assert_harmless(table, truth)


@pytest.mark.parametrize("doubt", [0.4, 0.2, 0.1, 0.05])
@pytest.mark.parametrize("box", [3, D])
def test_a_blurred_king_that_is_read_as_a_doubtful_eight_makes_no_clean_round(box, doubt):
    table = Script("monte-carlo")
    for place, card in ((3, "TS"), (D, "TD"), (3, "9H"), (D, "9C")):
        is_blurred = place == box and card[0] == "9"
        spot = table.deal(place, "8C", rival="K", doubt=doubt) if is_blurred else table.deal(place, card)
        for _ in range(4 * is_blurred):
            table.look(spot, "8C", rival="K", doubt=doubt)
    assert_harmless(table, None)


def glare_blanks_it(table):
    table.deal(D, "??")
    table.wait(2)


def it_lies_squarely_on_the_card_before(table):
    table.wait(0.6)
    table.say(Covered(table.time, table.hands[D, 0][-1]))
    table.wait(2)


def it_is_swept_as_it_lands(table):
    table.wait(0.3)
    table.hidden |= set(table.lying)
    table.survey()


def it_shows_only_in_the_pile(table):
    table.wait(2)
    table.remove(*table.hands.pop((3, 0)), *table.hands.pop((D, 0)))
    table.remove(table.lay("6S", 1100 + 150j, 40))


@pytest.mark.parametrize(
    "last_card",
    [
        glare_blanks_it,
        it_lies_squarely_on_the_card_before,
        it_is_swept_as_it_lands,
        it_shows_only_in_the_pile,
    ],
)
def test_a_last_card_that_left_any_trace_proves_no_stand(last_card):
    table = Script("monte-carlo")
    table.first_deal("TD", b3="TS 8H")
    table.deal(D, "4C")
    last_card(table)
    report = table.sweep(0.3)
    assert (report.verdict, codes(report)) == ("unverified", [])


@with_and_without_shoe
def test_the_half_of_a_split_that_holds_the_second_card_may_be_played_first(shoe):
    table = Script(shoe=shoe)
    table.first_deal("9D", "TC", b2="TS 9H", b4="8S 8H", b6="KS QH")
    table.split(4, "8S", "8H")
    table.deal(4, "TD", aside=45)
    table.deal(4, "JC", aside=-45)
    table.turn_up("TC")
    report = table.sweep()
    assert (report.verdict, hands(report)[4]) == ("clean", ["8H TD", "8S JC"])


def test_a_plain_overdraw_survives_a_doubt_at_another_box():
    table = Script()
    table.first_deal("TD", "9C", b2="TS 6H", b5="TH 9D")
    table.deal(2, "5D", rival="3", doubt=0.02)
    table.deal(2, "2C")
    table.collect(2)
    table.turn_up("9C")
    table.deal(D, "2S")
    assert "dealer_overdrew" in codes(table.sweep(3))
