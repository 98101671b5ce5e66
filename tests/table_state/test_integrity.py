import random

import pytest

from table_state.audit import Audited, audit_lines
from table_state.cards import DECK, RANKS, Card
from table_state.integrity import DeckWatch
from table_state.moves import Move
from table_state.notation import parse_round
from table_state.rules import PROFILES

PLAIN = "1:T D:7 1:9 D:?? D:show:K"
KING = "1:KS D:7 1:9 D:?? D:show:K"
TWO_DECKS = PROFILES["us-double-deck"]


def audit(lines, same_shoe=True, **settings):
    results = audit_lines(lines, TWO_DECKS.extended(**settings), same_shoe=same_shoe)
    return [" ".join(f.code for f in r.report.findings) for r in results if isinstance(r, Audited)]


def feed(watch, *lines):
    return [finding.code for line in lines for finding in watch.check(parse_round(line))]


@pytest.mark.parametrize(
    ("lines", "settings", "expected"),
    [
        ([PLAIN], {}, [""]),
        (["shuffle", "burn", PLAIN], {}, [""]),
        (["shuffle", PLAIN, PLAIN], {}, ["burn_missing", ""]),
        (["shuffle burn burn", PLAIN], {"burn": 5}, ["burn_missing"]),
        (["shuffle", PLAIN], {"burn": 0}, [""]),
        (["1:T cut D:7 1:9 D:?? D:show:K", PLAIN, PLAIN], {}, ["", "dealt_past_cut_card", ""]),
        ([PLAIN + " cut", "shuffle burn", PLAIN], {}, ["", ""]),
        (["cut", PLAIN, PLAIN], {}, ["", "dealt_past_cut_card"]),
        (["cut " + PLAIN], {"cut_card_first": "shuffle"}, ["dealt_past_cut_card"]),
        ([KING] * 4, {}, ["", "", "too_many_copies", ""]),
        ([KING, KING, "shuffle burn", KING], {}, ["", "", ""]),
        ([KING, KING, "shufle burn", KING], {}, ["", "", ""]),
        (["burn:KS", KING, KING], {}, ["", "too_many_copies"]),
        ([PLAIN] * 12, {}, [""] * 12),
        ([KING + " cut"] * 4, {"dealt_from": "continuous-shuffler"}, [""] * 4),
        (["1:KS D:KS 1:KS D:?? D:show:9"], {"dealt_from": "continuous-shuffler"}, ["too_many_copies"]),
    ],
)
def test_a_written_shoe(lines, settings, expected):
    assert audit(lines, **settings) == expected


def test_independent_rounds_answer_only_for_themselves():
    lines = ["shuffle " + KING, KING + " cut", KING, "1:KS D:KS 1:KS D:?? D:show:9"]
    assert audit(lines, same_shoe=False) == ["", "", "", "too_many_copies"]


def test_an_inferred_shuffle_accuses_nobody():
    watch = DeckWatch(TWO_DECKS)
    assert feed(watch, *[KING] * 5) == []
    watch.shuffle(inferred=True)
    assert feed(watch, *[KING] * 5, KING + " cut", KING, KING) == []


def test_a_shuffle_from_staff_can():
    watch = DeckWatch(TWO_DECKS)
    watch.shuffle()
    assert feed(watch, KING, KING, KING + " cut", PLAIN) == [
        "burn_missing",
        "too_many_copies",
        "dealt_past_cut_card",
    ]
    watch.shuffle(burns_seen=False)
    assert feed(watch, KING) == []


def test_a_live_table_does_not_count_sealed_cards():
    watch = DeckWatch(TWO_DECKS)
    assert feed(watch, "shuffle burn:KS", KING, KING, "1:T D:7 1:6 D:down:KS 1:K") == []


@pytest.mark.parametrize(("burns", "expected"), [(True, ["burn_missing"]), (False, [])])
def test_a_burn_at_a_change_of_dealer(burns, expected):
    watch = DeckWatch(TWO_DECKS.extended(burn_at_dealer_change=burns))
    watch.dealer_change()
    assert feed(watch, PLAIN) == expected


def deal(cards):
    """Four cards a round, the last of them turned up late."""
    watch, found = DeckWatch(PROFILES["us-shoe"]), []
    for a, b, c, d in zip(*[iter(cards)] * 4, strict=False):
        found += feed(watch, f"1:{a} D:{b} 1:{c} D:?? D:show:{d}")
    return found


@pytest.mark.parametrize(
    "cards",
    [DECK, DECK[::-1], DECK[8:20], [*DECK[8:13], *DECK[25:18:-1]], [Card(rank, "?") for rank in RANKS]],
    ids=["rising", "falling", "across suits", "turning at the kings", "ranks alone"],
)
def test_new_deck_order_is_one_finding(cards):
    assert deal(cards) == ["unshuffled_shoe"]


def test_shuffled_cards_and_short_runs_are_not_new_deck_order():
    assert deal([*DECK[:7], DECK[30]]) == []
    rng, watch = random.Random(3), DeckWatch(PROFILES["us-shoe"])
    assert watch.check([Move("deal", 1, rng.choice(DECK)) for _ in range(20_000)]) == []
