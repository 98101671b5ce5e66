"""Cards that come to rest on a hand that is not theirs."""

import pytest

from benchmarks.harness.felt_script import D, Script, codes


def played(shoe=False, b4="AS KH"):
    table = Script(shoe=shoe)
    table.first_deal("6D", "QS", b3="7C 9C", b4=b4)
    table.turn_up("QS")
    table.deal(D, "4S")
    table.wait(2)
    return table


def lift(table, *hands):
    table.remove(*(spot for hand in hands for spot in table.hands.pop(hand)))
    table.wait(0.4)


def assert_swept_innocently(table, top, stay, asides=(0,)):
    """The pile stops on box 3, where the reader may place its top card twice."""
    pile = [table.lay(top, *table.place(3, 2, aside)) for aside in asides]
    table.wait(stay)
    table.remove(*pile, *table.hands.pop((3, 0)))
    assert (codes(table.sweep(0.3)), table.alerts) == ([], [])


@pytest.mark.parametrize("shoe", [False, True])
@pytest.mark.parametrize("stay", [0.3, 1.3])
def test_a_21_is_swept_onto_the_next_hand(stay, shoe):
    table = played(shoe)
    lift(table, (4, 0))
    assert_swept_innocently(table, "KH", stay)


@pytest.mark.parametrize(
    ("top", "stay", "asides"),
    [("4S", 1.3, [0]), ("4C", 0.3, [0]), ("QS", 0.3, [0, 25])],
    ids=["resting", "its suit misread", "placed twice"],
)
def test_the_dealers_cards_are_swept_onto_a_hand(top, stay, asides):
    table = played(b4="TS KH")
    lift(table, (D, 0), (D, "under"))
    assert_swept_innocently(table, top, stay, asides)


def test_a_blackjack_that_is_collected_rests_on_an_earlier_hand():
    table = Script()
    table.first_deal("9D", "8S", b2="7C 9C", b3="AS KH", b5="5D 4D")
    table.deal(5, "QD")
    table.wait(1)
    lift(table, (3, 0))
    pile = table.lay("KH", *table.place(2, 2))
    table.wait(1.3)
    table.remove(pile)
    table.wait(1)
    table.turn_up("8S")
    assert (codes(table.sweep(2)), table.alerts) == ([], [])
