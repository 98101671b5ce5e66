from functools import cache
from itertools import combinations_with_replacement

import pytest

from table_state.cards import parse_card
from table_state.notation import parse_round
from table_state.rules import PROFILES
from table_state.strategy import basic_play, covers, decisions, magic_play


def marks(name, line):
    return [(d.played, d.advised) for d in decisions(parse_round(line), PROFILES[name])]


@pytest.mark.parametrize(
    ("name", "line", "expected"),
    [
        ("us-shoe", "1:T D:6 1:3 D:?? 1:4 D:show:K D:5", [("hit", "stand"), ("stand", "stand")]),
        ("us-shoe", "1:T D:A 1:6 D:?? 1:insure D:show:K", [("insure", "decline")]),
        ("us-shoe", "1:6 D:T 1:5 D:?? 1:double:9 D:show:K", [("double", "double")]),
        ("monte-carlo", "1:6 D:T 1:5 1:double:9 D:K", [("double", "hit")]),
        ("us-double-deck", "1:?? D:T 1:?? D:?? D:show:K 1:show:T 1:show:6", [("stand", "hit")]),
        ("us-double-deck", "1:down:T D:T 1:down:6 D:?? D:show:K", []),
        ("blackjack-switch", "1:T 2:T D:6 1:2 2:3 1:5 D:K D:5", []),
        ("blackjack-magic", "1:fee 1:T D:6 1:4 D:?? D:show:K D:5", [("stand", "discard the 4")]),
        ("blackjack-magic", "1:T D:6 1:4 D:?? D:show:K D:5", [("stand", "stand")]),
        ("blackjack-magic", "1:fee 1:T D:A 1:6 D:?? D:show:K 1:discard:6 1:A", []),
        (
            "blackjack-magic",
            "1:fee 1:T D:7 1:6 D:?? 1:discard:T 1:5 1:double:9 D:show:K",
            [("discard the 10", "discard the 6"), ("double", "double")],
        ),
    ],
)
def test_choices_are_marked(name, line, expected):
    assert marks(name, line) == expected


@pytest.mark.parametrize(
    ("cards", "up", "advice"),
    [
        ("93", "5", "discard the 3"),
        ("52", "5", "discard the 5"),
        ("88", "3", "split"),
        ("88", "2", "discard the 8"),
        ("77", "6", "split"),
        ("66", "5", "discard the 6"),
        ("33", "4", "split"),
        ("22", "7", "discard the 2"),
        ("44", "5", None),
        ("A4", "5", None),
        ("T7", "5", None),
    ],
)
def test_the_magic_guidelines(cards, up, advice):
    assert magic_play([parse_card(rank) for rank in cards], parse_card(up)) == advice


def expectations(first, second, up, rules):  # noqa: C901
    """What each play is worth, drawing with the odds that the three known cards leave."""
    left = {v: rules.decks * (16 if v == 10 else 4) - [first, second, up].count(v) for v in range(1, 11)}
    odds = {value: copies / sum(left.values()) for value, copies in left.items()}
    natural = odds.get(11 - up, 0) if up in (1, 10) else 0

    def best(hard, ace):
        return hard + 10 if ace and hard < 12 else hard

    @cache
    def dealer(hard, ace, mine):
        total = best(hard, ace)
        if total > 17 or (total == 17 and (hard == 17 or rules.soft_17 == "stand")):
            return 1 if total > 21 else (mine > total) - (mine < total)
        return sum(p * dealer(hard + v, ace or v == 1, mine) for v, p in odds.items())

    def worth(hard, ace, stakes=1):
        """Where no natural is ruled out, each stake also risks losing to one."""
        if hard > 21:
            return -stakes
        holes = [(v, p) for v, p in odds.items() if {v, up} != {1, 10}]
        value = sum(p * dealer(up + v, 1 in (up, v), max(best(hard, ace), 16)) for v, p in holes)
        return stakes * (value / (1 - natural) if rules.hole_card else value - natural)

    @cache
    def hit(hard, ace):
        return sum(p * play_on(hard + v, ace or v == 1) for v, p in odds.items())

    def play_on(hard, ace):
        return max(worth(hard, ace), hit(hard, ace)) if hard < 21 else worth(hard, ace)

    def double(hard, ace):
        return sum(p * worth(hard + v, ace or v == 1, 2) for v, p in odds.items())

    def after_split(v):
        hand = (first + v, 1 in (first, v))
        return worth(*hand) if first == 1 else max(play_on(*hand), double(*hand))

    hand = (first + second, 1 in (first, second))
    plays = {"stand": worth(*hand), "hit": hit(*hand), "double": double(*hand)}
    if first == second:
        plays["split"] = 2 * sum(p * after_split(v) for v, p in odds.items())
    return plays | ({"surrender": -0.5} if rules.surrender == "late" else {})


@pytest.mark.parametrize("name", ["us-shoe", "us-double-deck", "monte-carlo"])
def test_every_cell_of_the_chart_is_near_the_best_play(name):
    """The sums ignore resplits and later removals, and a chart goes by totals: hence the margin."""
    rules = PROFILES[name]
    assert covers(rules)
    cards = {value: parse_card("A" if value == 1 else str(value)) for value in range(1, 11)}
    for first, second in combinations_with_replacement(cards, 2):
        for up in cards if (first, second) != (1, 10) else ():
            plays = expectations(first, second, up, rules)
            advised = basic_play([cards[first], cards[second]], cards[up], rules)
            assert plays[advised] > max(plays.values()) - 0.025, (first, second, up, advised, plays)
