from collections import Counter

import pytest

from pitwatch.simulator.dealer import Dealer
from pitwatch.simulator.errors import HOLE_CARD, dealer_play_errors, possible_errors
from pitwatch.simulator.style import ALL, Style
from table_state.integrity import DeckWatch
from table_state.referee import judge
from table_state.rules import PROFILES

US_SHOE = PROFILES["us-shoe"]
BOXES = range(1, 10)
STYLES = [Style(), Style(hole_first=True, peeks_by_choice=True)]
SPECIAL = {
    "ocean-downs": {"surrender"},
    "us-shoe": {"surrender"},
    "us-double-deck": {"down", "show"},
    "monte-carlo": {"even"},
    "blackjack-magic": {"fee", "discard"},
    "blackjack-switch": {"switch"},
    "spanish-21": {"rescue", "surrender"},
    "free-bet": set(),
    "double-exposure": set(),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("game", PROFILES)
def test_the_referee_finds_nothing_in_varied_clean_rounds(game, style):
    rules = PROFILES[game]
    dealer, decks = Dealer(rules, BOXES, 1, 9, style, ALL), DeckWatch(rules, transcript=True)
    rounds = [dealer.deal().moves for _ in range(300)]
    assert {judge(moves, rules).verdict for moves in rounds} == {"clean"}
    assert not [finding for moves in rounds for finding in decks.check(moves)]
    actions = {move.action for moves in rounds for move in moves}
    assert {"split", "double", "burn", "cut"} | SPECIAL[game] <= actions
    assert ("insure" in actions) == (rules.insurance != "none")


@pytest.mark.parametrize(
    ("game", "error"), [(game, error) for game, rules in PROFILES.items() for error in possible_errors(rules)]
)
def test_a_round_has_just_the_error_asked_for(game, error):
    rules = PROFILES[game]
    for seed in range(6):
        moves = Dealer(rules, BOXES, seed, 7, STYLES[seed % 2]).deal(error).moves
        assert [finding.code for finding in judge(moves, rules).findings] == [error]
        if error != HOLE_CARD:  # only its timing tells a face-up hole card from one turned early
            cards = [move for move in moves if move.action not in ("fee", "insure")]
            assert [finding.code for finding in judge(cards, rules, camera=True).findings] == [error]


def test_a_shoe_gives_no_card_more_often_than_it_holds_it():
    dealer, seen = Dealer(US_SHOE.extended(decks=1), BOXES, players=7), Counter()
    for error in [None, *dealer_play_errors(US_SHOE)] * 8:
        for move in dealer.deal(error).moves:
            if move.action == "shuffle":
                seen.clear()
            elif move.action in ("deal", "down", "double", "burn"):
                seen[move.card] += 1
        assert max(seen.values()) == 1


def test_a_seed_fixes_the_rounds():
    first, again, other = (Dealer(US_SHOE, BOXES, seed).deal() for seed in (3, 3, 4))
    assert first == again != other


def test_what_cannot_be_dealt_is_refused():
    with pytest.raises(ValueError, match="dealer_hit_soft_17 cannot happen at us-shoe"):
        Dealer(US_SHOE, BOXES).deal("dealer_hit_soft_17")
    with pytest.raises(ValueError, match="allows card_out_of_turn"):
        Dealer(US_SHOE, BOXES, players=1).deal("card_out_of_turn")
