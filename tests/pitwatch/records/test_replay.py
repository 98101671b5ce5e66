import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from shutil import copytree

import pytest

from benchmarks.harness.scripted import RULES
from pitwatch.records.archive import Archive
from pitwatch.records.bundle import verify_export
from pitwatch.records.rejudge import compare, rejudge
from pitwatch.records.replay import rounds
from pitwatch.records.verify import verify_journal


def printed(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_judging_again_gives_exactly_the_live_verdicts(pitwatch, recorded):
    results = printed(pitwatch("replay", recorded, "--rejudge", "--json"))
    assert [(each["round"], each["result"], each["exact"]) for each in results] == [
        (number, "same", True) for number in (1, 2, 3, 4)
    ]


def test_other_rules_show_what_would_differ(recorded):
    with Archive(recorded) as archive:
        results = list(
            compare(archive, 1, list(rounds(archive)), RULES.model_copy(update={"soft_17": "stand"}))
        )
    assert [each["result"] for each in results] == ["same", "differs", "same", "same"]
    assert results[1]["differences"]["verdict"] == {"then": "error", "now": "clean"}


def test_rounds_are_found_by_finding_and_shown_move_by_move(pitwatch, recorded):
    [found] = printed(pitwatch("replay", recorded.parent, "--table", "T1", "--finding", "any", "--json"))
    assert " ".join(step["move"] for step in found["moves"]) == "1:TS D:6D 1:8H D:?? D:show:AS"
    assert [step["view"]["dealer"] for step in found["moves"][-2:]] == [["6D", "??"], ["6D", "AS"]]


def test_rounds_are_found_by_time(recorded):
    with Archive(recorded) as archive:
        third = next(rounds(archive, 3)).ended.time
        assert [each.ended.round for each in rounds(archive, since=third)] == [3, 4]
        assert [each.ended.round for each in rounds(archive, until=third)] == [1, 2, 3]
        assert not list(rounds(archive, since=datetime.now(UTC) + timedelta(1)))


def test_replay_shows_a_sealed_card_only_after_its_shoe(pitwatch, recorded):
    text = pitwatch("replay", recorded).stdout
    assert "The shoe read QH" in text and "4C" not in text and text.count("stays sealed") == 1


@pytest.mark.parametrize("option", ["--since=tuesday", "--finding=nonsense", "none.journal"])
def test_bad_input_gets_one_message(pitwatch, recorded, option):
    result = pitwatch("replay", option, recorded)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_the_journal_and_export_kept_from_version_1_still_open(tmp_path):
    """Never make these again. Judged again today, the dealer must still have stood on a soft 17."""
    kept = copytree(Path(__file__).with_name("kept-1"), tmp_path / "kept")
    assert verify_journal(kept / "t1.journal").key == verify_export(kept / "t1-round-1.zip")[0].key
    assert verify_export(kept / "t1-round-1-notes.zip")[0].hub_key.startswith("4d842b6c")
    with Archive(kept / "t1.journal") as archive:
        [found] = rounds(archive)
        assert [each.code for each in found.ended.report.findings] == ["dealer_stood_on_soft_17"]
        assert [read.card for read in found.reads] == ["TS", "6D", "8H", "AS"]
        [again] = rejudge(archive, 1)
    assert (again.exact, again.ended.report.dealer) == (True, ["6D", "AS"])
    assert [each.code for each in again.ended.report.findings] == ["dealer_stood_on_soft_17"]
