import sqlite3
from pathlib import Path
from shutil import copytree

import pytest

from benchmarks.harness.played import Game, play
from pitwatch.records.archive import Archive
from pitwatch.records.rejudge import compare
from pitwatch.records.replay import rounds
from table_state.rules import PROFILES
from table_state.tracker import Tracker


def outcomes(journal, number=None):
    with Archive(journal) as archive:
        return list(compare(archive, 1, list(rounds(archive, number)), None, to_end=number is None))


@pytest.fixture(scope="module")
def six_rounds(tmp_path_factory):
    """The same cards each time, so that the last round proves a sixth copy in five decks."""
    game = Game().shuffle()
    game.draw("2C")
    for _ in range(6):
        game.rest().clean()
    rules = PROFILES["us-shoe"].extended(decks=5)
    return play(game, tmp_path_factory.mktemp("six"), rules=rules).journal


def test_the_last_round_costs_no_more_than_an_early_one_and_still_knows_its_shoe(six_rounds, monkeypatch):
    observe, observed = Tracker.observe, []
    monkeypatch.setattr(Tracker, "observe", lambda self, news: observed.append(news) or observe(self, news))
    costs = []
    for number in (2, 6):
        observed.clear()
        assert [(each["result"], each["exact"]) for each in outcomes(six_rounds, number)] == [("same", True)]
        costs.append(len(observed))
    with Archive(six_rounds) as archive:
        assert [each.code for each in next(rounds(archive, 6)).ended.report.findings] == ["too_many_copies"]
    assert costs[1] < 1.2 * costs[0]


def test_a_round_that_has_lost_part_of_its_evidence_has_expired(six_rounds, tmp_path):
    journal = copytree(six_rounds.parent, tmp_path / "copy") / six_rounds.name
    with Archive(journal) as archive:
        third = next(rounds(archive, 3))
    with sqlite3.connect(journal) as db:
        for [name] in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        middle = (third.span.first + third.last) // 2
        db.execute("UPDATE records SET body = NULL WHERE kind = 'observations' AND number < ?", [middle])
    db.close()
    assert [each["result"] for each in outcomes(journal)] == ["expired"] * 3 + ["same"] * 3
    assert [each["result"] for each in outcomes(journal, 3)] == ["expired"]


def test_ten_rounds_kept_from_version_1_are_judged_alike(tmp_path):
    """Never make this journal again. Its video is left out. Rounds 6 and 7 were unverified."""
    journal = copytree(Path(__file__).with_name("kept-1-rounds"), tmp_path / "kept") / "t1.journal"
    again = outcomes(journal)
    assert [each["round"] for each in again] == list(range(1, 11))
    changed = {
        each["round"] for each in again if each["differences"].keys() & {"verdict", "findings", "boxes"}
    }
    assert changed <= {6, 7} and "verdict" not in again[5]["differences"]
    assert outcomes(journal, 9)[0]["differences"] == again[8]["differences"]
