import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from shutil import copytree

import pytest

from benchmarks.harness.scripted import CLEAN, RULES, sweep
from pitwatch.records.archive import Archive
from pitwatch.records.bundle import verify_export
from pitwatch.records.rejudge import compare
from pitwatch.records.replay import rounds
from pitwatch.records.sealing import Sealing
from pitwatch.records.verify import verify_journal
from table_state.events import RoundStarted, ShoeShuffled
from table_state.rules import PROFILES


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


def test_a_shoe_ends_with_a_shuffle_or_when_more_cards_have_come_than_it_holds():
    sealing = Sealing(PROFILES["us-double-deck"])
    unsealed = [sealing.unseals(*sweep(number, CLEAN)) for number in range(1, 30)]
    assert unsealed == [0] * 27 + [1, 2]  # four cards a round, and 104 in the shoe
    assert sealing.unseals(ShoeShuffled(0)) == 29


def test_a_continuous_shuffler_unseals_each_round_unless_it_may_still_be_on_the_felt():
    sealing = Sealing(RULES.model_copy(update={"dealt_from": "continuous-shuffler"}))
    lines = [CLEAN, "1:TS D:KD 1:9H D:??", CLEAN]
    assert [sealing.unseals(sweep(number, line)[-1]) for number, line in enumerate(lines, 1)] == [1, 0, 3]


@pytest.mark.parametrize(
    ("story", "unsealed"),
    [
        ("start clean shuffle", [0, 0, 1]),
        ("start clean start shuffle clean", [0, 0, 0, 0, 1]),
        ("start doubt shuffle start clean", [0, 0, 0, 0, 1]),
        # A camera that fails twice ends two rounds over one hole card.
        ("start doubt start doubt shuffle start doubt start clean", [0] * 8 + [2]),
    ],
)
def test_a_mistaken_shuffle_unseals_nothing_while_a_card_may_lie_face_down(story, unsealed):
    sealing, number, answers = Sealing(RULES), 0, []
    for word in story.split():
        number += word == "start"
        ended = sweep(number, "1:TS D:KD 1:9H D:??" if word == "doubt" else CLEAN)[-1]
        event = {"start": RoundStarted(0, number), "shuffle": ShoeShuffled(0)}.get(word, ended)
        answers.append(sealing.unseals(event))
    assert answers == unsealed


def test_the_journal_and_export_kept_from_version_1_still_open(tmp_path):
    """Never make these again. Today's verdicts may differ, so only the stored ones are compared."""
    kept = copytree(Path(__file__).with_name("kept-1"), tmp_path / "kept")
    assert verify_journal(kept / "t1.journal").key == verify_export(kept / "t1-round-1.zip")[0].key
    assert verify_export(kept / "t1-round-1-notes.zip")[0].hub_key.startswith("4d842b6c")
    with Archive(kept / "t1.journal") as archive:
        [found] = rounds(archive)
        assert [each.code for each in found.ended.report.findings] == ["dealer_stood_on_soft_17"]
        assert [read.card for read in found.reads] == ["TS", "6D", "8H", "AS"]
        assert {each["result"] for each in compare(archive, 1, [found], None)} <= {"same", "differs", "new"}
