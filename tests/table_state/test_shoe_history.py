import random
from dataclasses import replace
from statistics import fmean, pvariance

import pytest

from benchmarks.harness.shoe_play import RULES, Player, Table
from benchmarks.shoes import TEN_VALUES, counter_at_table
from table_state.cards import Card, parse_card
from table_state.notation import parse_round
from table_state.rules import PROFILES
from table_state.shoe_history.composition import Tally, suspicions
from table_state.shoe_history.count import Count
from table_state.shoe_history.counting import stays
from table_state.shoe_history.shoes import Played, shoes


def dealt(count, seed=0, players=None, **table):
    """Each shoe's rounds."""
    table = Table(random.Random(seed), players or {box: Player() for box in range(1, 5)}, **table)
    return [table.shoe() for _ in range(count)]


def joined(each_shoe):
    return [played for rounds in each_shoe for played in rounds]


def firsts(found):
    return [(shoe.rounds[0].number, shoe.start) for shoe in found]


def test_staffs_marks_divide_the_shoes():
    truth = dealt(4)
    found = list(shoes(joined(truth)))
    assert firsts(found) == [(rounds[0].number, "marked") for rounds in truth]
    assert [shoe.end for shoe in found] == ["marked"] * 3 + [None]


def test_a_mark_that_comes_two_rounds_late_is_put_back_at_the_pause():
    truth = dealt(2)
    late = [replace(played, shuffled=played is truth[1][2]) for played in joined(truth)]
    assert firsts(shoes(late)) == [(1, "unknown"), (truth[1][0].number, "marked")]


def test_unmarked_shuffles_are_inferred_even_when_watching_begins_in_mid_shoe():
    truth = dealt(30, marks=0)
    found = {number for number, start in firsts(shoes(joined(truth)[11:])) if start == "inferred"}
    assert len(found & {rounds[0].number for rounds in truth}) >= 26
    assert len(found) <= 30


def test_a_change_of_game_ends_a_shoe():
    rounds = dealt(1)[0]
    rounds[5:] = [replace(played, rules=PROFILES["free-bet"]) for played in rounds[5:]]
    assert firsts(shoes(rounds)) == [(1, "marked"), (6, "inferred")]


def test_the_count_leaves_out_the_hole_card_until_it_is_shown():
    played = Played(1, 0, 1, parse_round("1:2S D:5D 1:KH D:down:3C 1:4C D:show:3C D:9S"), RULES)
    assert Count().after(played, 5) == (2, 4)
    assert Count().after(played) == (3, 6)
    assert Count(6, 156).true(RULES) == 2


@pytest.mark.parametrize("name", ["us-shoe", "spanish-21"])
def test_the_true_count_wanders_as_its_variance_says(name):
    rules, rng = PROFILES[name], random.Random(name)
    counts = [Count().plus(rng.sample(rules.deck * 6, 200)).true(rules) for _ in range(1500)]
    assert fmean(counts) == pytest.approx(0, abs=0.3)
    assert pvariance(counts) == pytest.approx(Count(0, 200).variance(rules), rel=0.1)


def suspected(count, **table):
    found = suspicions(
        [Tally.of(shoe) for shoe in shoes(joined(dealt(count + 1, **table))) if shoe.end], RULES
    )
    return [(each.subject.name, each.too_seldom, each.could_be_unread) for each in found]


def test_missing_cards_are_noticed_and_named_as_narrowly_as_the_evidence_allows():
    assert suspected(10, missing=TEN_VALUES, unread=lambda card: 0.02) == [("Ten-values", True, False)]
    assert suspected(10, missing=[Card("A", suit) for suit in "SHDC"] * 2) == [("Aces", True, False)]
    assert suspected(20, missing=[parse_card("QH")] * 3) == [("Q♥", True, False)]


def test_extra_cards_are_noticed():
    table = Table(random.Random(0), {1: Player(), 2: Player()})
    table.cards += [Card("5", suit) for suit in "SHDC"] * 2
    found = shoes(joined(table.shoe() for _ in range(12)))
    [fives] = suspicions([Tally.of(shoe) for shoe in found if shoe.end], RULES)
    assert fives.message.startswith("5s came up too often")


def test_whole_decks_raise_nothing_and_cards_that_the_reader_fails_on_are_not_called_missing():
    assert suspected(60, marks=0.5, unread=lambda card: 0.02, misread=0.003) == []
    assert suspected(15, unread=lambda card: 0.5 * (card.rank == "K")) == [("Kings", True, True)]


@pytest.mark.parametrize("counter", ["plays by indices", "leaves below -1"])
def test_a_box_that_plays_by_the_count_ranks_first(counter):
    (kind, stay), *others = counter_at_table(random.Random(1), counter, 30)
    assert (kind, stay.is_lead) == (counter, True)
    assert not any(other.is_lead for _, other in others)


def test_the_chance_given_to_players_who_ignore_the_count_is_honest():
    players = {
        1: Player(slips=0.2),
        2: Player(timid=True),
        3: Player(breaks=0.1),
        4: Player(breaks=0.3, slips=0.1),
    }
    every = list(shoes(joined(dealt(160, players=players))))
    found = [stay for first in range(0, 160, 4) for stay in stays(every[first : first + 4])]
    chances = [
        each.chance for stay in found for each in (stay.departures, stay.coming_and_going) if each.chance
    ]
    assert fmean(chances) == pytest.approx(0.5, abs=0.07)
    assert 0.05 < fmean(chance < 0.1 for chance in chances) < 0.16


def test_a_long_absence_ends_a_stay_and_a_continuous_shuffler_has_no_count():
    rounds = dealt(1, players={1: Player()})[0]
    rounds[9:] = [
        replace(played, began=played.began + 3600, ended=played.ended + 3600) for played in rounds[9:]
    ]
    assert sorted(len(stay.rounds) for stay in stays(shoes(rounds))) == [9, len(rounds) - 9]
    continuous = RULES.extended(dealt_from="continuous-shuffler")
    assert stays(shoes(replace(played, rules=continuous) for played in rounds)) == []
