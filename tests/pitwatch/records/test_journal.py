import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from pitwatch.errors import InputError
from pitwatch.records.archive import Archive
from pitwatch.records.chain import Record
from pitwatch.records.journal import Journal
from pitwatch.records.outbox import Outbox
from pitwatch.records.verify import verify_journal

NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new" / "t1.journal"


def queue(journal, *topics, round=1):
    outbox = Outbox(journal)
    for topic in topics:
        journal.append(Record(0, NOW, topic, json.dumps({"seq": outbox.next_seq(topic)}), round))
    return outbox


def waiting(outbox):
    return [f"{letter.topic} {json.loads(letter.text)['seq']}" for letter in outbox.waiting(10_000)]


def test_a_reopened_journal_carries_on(path):
    with Journal(path, "t1") as first:
        assert first.last_round() == 0
        outbox = queue(first, "events", "alerts", "events", round=7)
        outbox.mark_delivered([outbox.waiting(1)[0].record])
    with Journal(path, "t1") as second:
        assert (second.id, second.last_round(), second.mishap) == (first.id, 7, "")
        assert waiting(queue(second, "alerts", "events")) == ["alerts 1", "events 2", "alerts 2", "events 3"]
    assert verify_journal(path).last == 5


def test_what_the_disk_refuses_waits_in_memory_and_is_not_published(path, monkeypatch):
    monkeypatch.setattr("pitwatch.records.journal.RETRY", 0)
    with Journal(path, "t1") as journal:
        (reserve := path.with_name("t1.journal.reserve")).touch()
        journal.db.execute("PRAGMA max_page_count = 1")
        journal.append(Record(0, NOW, "events", json.dumps({"seq": 1, "padding": "x" * 50_000})))
        assert ("disk is full" in journal.problem, reserve.exists(), waiting(Outbox(journal))) == (
            True,
            False,
            [],
        )
        journal.db.execute("PRAGMA max_page_count = 1000")
        assert (journal.flush(), journal.problem, waiting(Outbox(journal))) == (True, "", ["events 1"])
    assert verify_journal(path).last == 1


@pytest.mark.parametrize("harm", ["header", "last page", "cut short", "key lost"])
def test_a_damaged_journal_is_kept_and_its_messages_go_on(path, harm):
    with Journal(path, "t1") as old:
        old.append(*(Record(0, NOW, "events", json.dumps({"seq": n, "x": "x" * 300})) for n in range(1, 101)))
        last_page = old.highest("PRAGMA page_count") - 1
    data = bytearray(path.read_bytes())
    if harm == "key lost":
        path.with_name("t1.journal.key").unlink()
    elif harm == "cut short":
        del data[last_page * 4096 :]
    else:
        start = 0 if harm == "header" else data.index(b'{"seq": 100') // 4096 * 4096
        data[start : start + 4096] = b"\xff" * 4096
    path.write_bytes(data)
    with Journal(path, "t1") as new:
        assert (new.id != old.id, "was damaged" in new.mishap) == (True, True)
        carried = waiting(Outbox(new))
    assert [file.read_bytes() == data for file in path.parent.glob("*.damaged-*[0-9]")] == [True]
    assert carried == [f"events {n}" for n in range(1, len(carried) + 1)]
    assert len(carried) >= (0 if harm == "header" else 90)  # a page holds nine


def test_reading_goes_on_past_a_damaged_page(path):
    with Journal(path, "t1") as journal:
        journal.append(*(Record(0, NOW, "command", f'"{n:04}{"x" * 300}"') for n in range(1, 101)))
    data = bytearray(path.read_bytes())
    start = data.index(b'"0050x') // 4096 * 4096
    lost = {n for n in range(1, 101) if b'"%04dx' % n in data[start : start + 4096]}
    data[start : start + 4096] = bytes(4096)
    path.write_bytes(data)
    with Archive(path) as archive:
        assert [row.number for row in archive.rows()] == [n for n in range(1, 101) if n not in lost]
        assert "malformed" in archive.damaged


def test_delivered_stops_at_the_first_message_still_waiting(path):
    with Journal(path, "t1") as journal:
        outbox = queue(journal, "events", "events", "events")
        one, two, three = (letter.record for letter in outbox.waiting(10))
        outbox.mark_delivered([one, three])
        assert (outbox.delivered("events"), outbox.delivered("alerts"), outbox.depth()) == (1, 0, 1)
        outbox.mark_delivered([two])
        assert outbox.delivered("events") == 3
        outbox.resend("events", 2, 99)
        assert waiting(outbox) == ["events 2", "events 3"]


@pytest.mark.parametrize(
    "statement", ["UPDATE records SET body = ''", "UPDATE records SET time = 1", "DELETE FROM records"]
)
def test_records_cannot_be_changed(path, statement):
    with Journal(path, "t1") as journal:
        queue(journal, "events")
        with pytest.raises(sqlite3.IntegrityError, match="append only"):
            journal.db.execute(statement)


def test_every_file_is_private(path):
    with Journal(path, "t1") as journal:
        queue(journal, "events")
        assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}


def test_one_station_and_one_table_to_a_journal(path):
    with Journal(path, "t1"), pytest.raises(InputError, match="another station"):
        Journal(path, "t1")
    with pytest.raises(InputError, match="of table t1, not t2"):
        Journal(path, "t2")


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 2", "newer Pitwatch"),
        ("PRAGMA application_id = 0", "not a Pitwatch journal"),
    ],
)
def test_a_database_that_is_not_ours_to_write_is_refused(path, statement, cause):
    with Journal(path, "t1"):
        pass
    with closing(sqlite3.connect(path)) as db:
        db.execute(statement)
    with pytest.raises(InputError, match=cause):
        Journal(path, "t1")


def test_another_kind_of_file_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("version = 1\n" * 50)
    with pytest.raises(InputError, match="not a database"):
        Journal(tmp_path / "notes", "t1")
    assert (tmp_path / "notes").read_text() == "version = 1\n" * 50
