from collections import Counter

import pytest

from pitwatch.simulator.dealer import Collect, Dealer, possible_errors
from table_state.referee import judge
from table_state.rules import PROFILES

GAMES = [PROFILES[name] for name in ("us-shoe", "ocean-downs", "monte-carlo", "blackjack-magic")]
BOXES = range(1, 8)


@pytest.mark.parametrize("rules", GAMES, ids=lambda rules: rules.name)
def test_the_referee_finds_nothing_in_varied_clean_rounds(rules):
    dealer = Dealer(rules, BOXES, seed=1)
    rounds = [dealer.deal() for _ in range(400)]
    assert {judge(round_.moves, rules).verdict for round_ in rounds} == {"clean"}
    assert {"split", "double", "burn"} <= {move.action for round_ in rounds for move in round_.moves}
    assert any(isinstance(step, Collect) for round_ in rounds for step in round_.steps)


@pytest.mark.parametrize(
    ("rules", "error"),
    [
        pytest.param(rules, error, id=f"{rules.name} {error}")
        for rules in GAMES
        for error in possible_errors(rules)
    ],
)
def test_cards_alone_prove_just_the_error_asked_for(rules, error):
    dealer = Dealer(rules, BOXES, seed=2)
    for _ in range(10):
        report = judge(dealer.deal(error).moves, rules, camera=True)
        assert [finding.code for finding in report.findings] == [error]


def test_a_shoe_gives_no_card_more_often_than_it_holds_it():
    dealer, seen = Dealer(GAMES[0].extended(decks=1), BOXES, players=7), Counter()
    for error in [None, *possible_errors(GAMES[0])] * 8:
        for move in dealer.deal(error).moves:
            if move.action == "shuffle":
                seen.clear()
            elif move.action not in ("show", "split"):
                seen[move.card] += 1
        assert max(seen.values()) == 1


def test_a_seed_fixes_the_rounds():
    first, again, other = (Dealer(GAMES[0], BOXES, seed).deal() for seed in (3, 3, 4))
    assert first == again != other


def test_what_cannot_be_dealt_is_refused():
    with pytest.raises(ValueError, match="dealer_hit_soft_17 cannot happen at us-shoe"):
        Dealer(GAMES[0], BOXES).deal("dealer_hit_soft_17")
    with pytest.raises(ValueError, match="cannot deal blackjack-switch"):
        Dealer(PROFILES["blackjack-switch"], BOXES)
