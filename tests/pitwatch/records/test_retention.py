import time
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from pitwatch.cli.evidence import confirm_date
from pitwatch.messaging.payloads import Hold
from pitwatch.records.ages import Ages
from pitwatch.records.archive import Archive
from pitwatch.records.chain import Record
from pitwatch.records.journal import Journal
from pitwatch.records.outbox import Outbox
from pitwatch.records.rejudge import compare
from pitwatch.records.replay import rounds
from pitwatch.records.verify import TamperError, verify_journal
from pitwatch.station import expiry
from pitwatch.station.clock import Clock
from pitwatch.station.config import StorageConfig
from pitwatch.station.disk_cleanup import DiskCleanup
from pitwatch.station.expiry import Expirer
from tests.pitwatch.records.test_export import export_round
from tests.pitwatch.records.test_verify import alter

LATER = datetime.now(UTC) + timedelta(400)


def hold(path, number, held=True):
    with Journal(path, "t1") as journal:
        command = Hold(table="t1", time=datetime.now(UTC), journal=journal.id, round=number, held=held)
        journal.append(Record(0, command.time, "hold", command.model_dump_json(), number))


def run_for(path, days, utc=None):
    """Add a run of this length, as a station at an idle table would."""
    with Journal(path, "t1") as journal:
        run, now = journal.latest("run").record, utc or datetime.now(UTC)
        journal.append(run._replace(time=0, utc=now), Record(days * 86400, now, "stop"))


def clean_up(path, holds=dict, **settings):
    """Let the cleanup make its first pass."""
    config = StorageConfig(reserve_gb=0, **{"min_free_gb": 0} | settings)
    with Journal(path, "t1") as opened, DiskCleanup(opened, config, Clock(lambda: 0, None), holds) as cleanup:
        pass
    return cleanup


@pytest.fixture
def keep(journal):
    def run(days, **settings):
        run_for(journal, days)
        return clean_up(journal, **settings)

    return run


def filmed(path):
    """The rounds whose video is all there."""
    with Archive(path) as archive:
        assert {file.name for file in archive.video.glob("*.ts")} == {
            name
            for [name] in archive.query(
                "SELECT json_extract(body, '$.file') FROM records WHERE kind = 'video'"
            )
            if name
        }
        return [
            each.ended.round
            for each in rounds(archive)
            if (film := archive.footage(each.span))
            and film[0][1].start <= max(each.span.start, 0) + 1
            and film[-1][1].end >= each.span.end - 1
        ]


def test_nothing_expires_early_or_by_a_clock_that_has_jumped(journal, keep):
    keep(6.9)
    with time_machine.travel(LATER):
        keep(0.05)
    assert filmed(journal) == [1, 2, 3, 4]
    with time_machine.travel(datetime(2001, 1, 1, tzinfo=UTC)):  # nor does a clock set back put it off
        keep(0.1)
    assert filmed(journal) == [2]


def test_a_person_can_confirm_that_the_time_has_passed(journal, pitwatch):
    (settings := journal.with_name("table.toml")).write_text(
        'version = 1\ntable = "t1"\nrules = "us-shoe"\nlayout = "none"\n[camera]\nsource = 0\n'
    )
    refused = pitwatch("evidence", "confirm-date", settings, f"{LATER:%F}")
    assert refused.returncode == 2 and "set its clock first" in refused.stderr
    with time_machine.travel(later := datetime.now(UTC) + timedelta(8)):
        confirm_date(settings, later)
        clean_up(journal)
    assert filmed(journal) == [2]


def test_a_confirmed_date_does_not_age_what_a_device_recorded_when_it_had_lost_the_date(journal):
    run_for(journal, 0.01, datetime(1970, 1, 2, tzinfo=UTC))
    with Archive(journal) as archive:
        Ages(archive).confirm()
        assert Ages(archive).of(archive.latest("run")) == timedelta(0.01)


def test_a_hold_that_only_the_hub_knows_of_wins(journal, keep):
    keep(8, holds=lambda: None, max_video_gb=1e-9, min_free_gb=1e6)
    assert filmed(journal) == [1, 2, 3, 4]
    with Archive(journal) as archive:
        clean_up(journal, holds=lambda: {archive.id: [4], "another": [1]})
    assert filmed(journal) == [2, 4]


def test_a_restored_journal_expires_by_the_time_that_its_successor_runs(journal, tmp_path, monkeypatch):
    live = tmp_path / "t1.journal"
    old = journal.parent.rename(tmp_path / "t1.journal.until-20260101T000000") / journal.name
    (damaged := tmp_path / "t1.journal.until-20250101T000000").mkdir()
    (damaged / journal.name).write_bytes(bytes(5000))
    with Journal(live, "t1") as opened, Archive(old) as archive:
        expirer = Expirer(
            opened, StorageConfig(min_free_gb=0), Clock(lambda: 0, None), lambda: {archive.id: [4]}
        )
        for days, kept in ((6, [1, 2, 3, 4]), (8, [2, 4])):
            monkeypatch.setattr(expiry, "monotonic", lambda days=days: time.monotonic() + days * 86400)
            expirer.turn(opened, 10**12)
            assert filmed(old) == kept
    verify_journal(old)


def test_routine_rounds_expire_and_flagged_and_held_ones_stay_whole(journal, keep, tmp_path):
    hold(journal, 4)
    records = verify_journal(journal).last
    keep(8)
    assert (filmed(journal), verify_journal(journal).last) == ([2, 4], records + 3)  # a run, and the note
    with Archive(journal) as archive:
        results = [each["result"] for each in compare(archive, 1, list(rounds(archive)), None)]
    assert (results[1], results[3], "expired" in results) == ("same", "same", True)
    assert export_round(journal, 2, tmp_path)[0] == (True, [])


def test_after_a_year_only_a_hold_keeps_a_round(journal, keep):
    hold(journal, 4)
    hold(journal, 3)
    hold(journal, 3, held=False)
    keep(366)
    with Journal(journal, "t1") as opened:
        outbox = Outbox(opened)
        waiting = outbox.waiting(1000)
        assert len(waiting) == outbox.depth() > 20  # what has not been delivered never expires
        outbox.mark_delivered(letter.record for letter in waiting)
    keep(366)
    with Journal(journal, "t1") as opened:
        assert [each.ended.round for each in rounds(opened)] == filmed(journal) == [4]
        assert Outbox(opened).expired("events") > 10
    verify_journal(journal)


@pytest.mark.parametrize("limit", [{"max_video_gb": 1e-9}, {"min_free_gb": 1e6}])
def test_want_of_space_takes_only_routine_video(journal, keep, limit):
    hold(journal, 4)
    disk_cleanup = keep(1, **limit)
    assert (filmed(journal), "nearly full" in disk_cleanup.problem) == ([2, 4], "min_free_gb" in limit)
    verify_journal(journal)


def test_a_note_of_expiry_cannot_be_stretched(journal, keep):
    keep(8)
    alter(
        journal,
        "UPDATE records SET body = NULL, salt = NULL WHERE kind = 'alerts';"
        """UPDATE records SET body = '{"reason":"age","records":[[1,99999]]}' WHERE kind = 'expiry'""",
    )
    with pytest.raises(TamperError, match="has been changed"):
        verify_journal(journal, video=False)


def test_the_patrol_finds_a_changed_record(journal, keep):
    alter(journal, "UPDATE records SET time = 0 WHERE number = 40")
    assert keep(0).problem == "Record 40 of the journal has been changed or damaged."
