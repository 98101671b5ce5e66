"""Seeded properties of the referee, on every profile, against a dealer that shares no code with it."""

import json
import random
from itertools import islice
from typing import get_args

import pytest

from benchmarks.harness.dealer import GAMES, Round, legal_rounds, shuffled
from table_state.audit import audit_lines
from table_state.cards import DECK, UNKNOWN, Card
from table_state.findings import KINDS
from table_state.integrity import DeckWatch
from table_state.moves import Action, Move
from table_state.notation import parse_round, write_round
from table_state.pay_tables import SIDE_BETS
from table_state.public import public_moves, public_view
from table_state.referee import judge
from table_state.rules import PROFILES
from table_state.strategy import decisions
from table_state.wording import tell

every_profile = pytest.mark.parametrize("name", PROFILES)
ROUND_CODES = list(KINDS)[: list(KINDS).index("paid_in_error")]


def legal(name, count):
    return list(islice(legal_rounds(GAMES[name], random.Random(name)), count))


def codes(report):
    return [finding.code for finding in report.findings]


def can_happen(code, game):
    return {
        "dealer_stood_on_soft_17": game.hits_17,
        "dealer_hit_soft_17": not game.hits_17,
        "missed_dealer_blackjack": game.must_peek,
        "illegal_switch": not game.face_down,
    }.get(code, True)


@every_profile
def test_legal_play_is_clean_and_settled_as_the_dealer_settles_it(name):
    rounds = legal(name, 1500)
    results = audit_lines((line for line, _ in rounds), PROFILES[name], same_shoe=True)
    for (line, nets), result in zip(rounds, results, strict=True):
        assert result.report.verdict == "clean", line
        assert {box.box: box.net for box in result.report.boxes} == nets, line


@every_profile
@pytest.mark.parametrize("camera", [False, True])
def test_legal_play_raises_nothing_while_it_is_going(name, camera):
    for line, _ in legal(name, 100):
        moves = parse_round(line)
        for end in range(len(moves) + 1):
            assert not judge(moves[:end], PROFILES[name], swept=False, camera=camera).findings, (line, end)


@every_profile
def test_legal_play_raises_nothing_when_only_the_cards_are_seen(name):
    rng = random.Random(1)
    for line, _ in legal(name, 800):
        moves = [
            move._replace(action="deal" if move.action == "double" else move.action, amount=None)
            for move in public_moves(parse_round(line))
            if move.action not in ("bet", "insure", "even", "fee", "match")
        ]
        assert not judge(moves, PROFILES[name], camera=True).findings, line
        unread = rng.choice([place for place, move in enumerate(moves) if move.card != UNKNOWN])
        moves[unread] = moves[unread]._replace(card=UNKNOWN)
        assert not judge(moves, PROFILES[name], camera=True).findings, write_round(moves)


@pytest.mark.parametrize(
    ("name", "code"),
    [(name, code) for name in GAMES for code in ROUND_CODES if can_happen(code, GAMES[name])],
)
def test_each_mistake_raises_its_own_code_once(name, code):
    rng, game = random.Random(name + code), GAMES[name]
    cards = shuffled(game, rng)
    rounds = (Round(game, rng.sample(cards, 70), rng, code) for _ in range(20_000))
    faulty = list(islice((played for played in rounds if played.made), 12))
    assert len(faulty) == 12
    for played in faulty:
        moves = parse_round(played.line)
        report = judge(moves, PROFILES[name])
        assert codes(report) == [code], played.line
        assert report.verdict == "error"
        assert report.findings[0].message.endswith(".")
        if code in ("dealer_overdrew", "dealer_hit_soft_17"):
            assert {box.box: box.net for box in report.boxes} == played.nets, played.line
        for end in range(len(moves)):
            assert codes(judge(moves[:end], PROFILES[name], swept=False)) in ([], [code]), (played.line, end)


def any_move(rng):
    action = rng.choice(["deal"] * 10 + list(get_args(Action)))
    card = rng.choice([UNKNOWN, Card("A", "?"), Card("8", "S"), Card("K", "H"), rng.choice(DECK)])
    hand, amount = rng.choice([0] * 12 + [1, 2]), rng.choice([None, None, 1, 7])
    return Move(
        action, rng.randrange(4), card, hand, amount, rng.choice(list(SIDE_BETS)) * (action == "side")
    )


def mangled(moves, rng):
    for _ in range(rng.randrange(1, 4)):
        place = rng.randrange(len(moves))
        choice = rng.choice([[], [any_move(rng), moves[place]], [rng.choice(moves), moves[place]]])
        moves = [*moves[:place], *choice, *moves[place + 1 :]]
    return moves


@every_profile
def test_no_sequence_of_moves_crashes_it(name):
    rng, rules = random.Random(name), PROFILES[name]
    watch = DeckWatch(rules, transcript=True)
    for line, _ in legal(name, 500):
        for moves in (mangled(parse_round(line), rng), [any_move(rng) for _ in range(rng.randrange(14))]):
            report = judge(moves, rules, swept=rng.random() < 0.8, camera=rng.random() < 0.4)
            assert (report.verdict == "error") == bool(report.findings)
            assert report.verdict != "unverified" or report.reason
            suits_known = all(move.card.suit != "?" or move.card == UNKNOWN for move in moves)
            assert report.verdict != "clean" or not suits_known or None not in [b.net for b in report.boxes]
            json.dumps([report.as_json(1), public_view(moves).as_json(), list(tell(report))])
            decisions(moves, rules)
            watch.check(moves)


@every_profile
def test_an_unseen_card_changes_nothing_public(name):
    rng, rules = random.Random(name), PROFILES[name]

    def published(moves):
        report = judge(moves, rules, swept=False).as_json(1)
        return (
            public_view(moves).as_json(),
            report,
            write_round(public_moves(moves)),
            DeckWatch(rules).check(moves),
        )

    for line, _ in legal(name, 40):
        moves = [Move("shuffle"), Move("burn", card=rng.choice(DECK)), *parse_round(line)]
        other = [m._replace(card=rng.choice(DECK)) if m.action in ("down", "burn") else m for m in moves]
        for end in range(len(moves) + 1):
            assert published(moves[:end]) == published(other[:end])


@every_profile
def test_a_round_is_written_back_as_it_was_read(name):
    for line, _ in legal(name, 300):
        assert write_round(parse_round(line)) == line
