import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from pitwatch.errors import InputError
from pitwatch.records.journal import Journal, Record
from pitwatch.records.outbox import Outbox

NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new" / "t1.journal"


def queue(journal, *topics, round=1):
    outbox = Outbox(journal)
    with journal.transaction():
        for topic in topics:
            seq = outbox.next_seq(topic)
            outbox.add(Record(0, NOW, topic, f"{topic} {seq}", round), seq)
    return outbox


def test_a_reopened_journal_carries_on(path):
    with Journal(path, "t1") as first:
        assert first.next_round() == 1
        outbox = queue(first, "events", "alerts", "events", round=7)
        outbox.mark_delivered([outbox.waiting(1)[0].record])
    with Journal(path, "t1") as second:
        assert (second.id, second.next_round()) == (first.id, 8)
        texts = [letter.text for letter in queue(second, "alerts", "events").waiting(10)]
    assert texts == ["alerts 1", "events 2", "alerts 2", "events 3"]


def test_a_failed_transaction_leaves_no_record_and_no_gap(path):
    with Journal(path, "t1") as journal:
        with pytest.raises(KeyError), journal.transaction():
            Outbox(journal).add(Record(0, NOW, "events", "lost"), 1)
            raise KeyError
        queue(journal, "events")
        assert list(journal.records()) == [Record(0, NOW, "events", "events 1", 1)]


def test_delivered_stops_at_the_first_message_still_waiting(path):
    with Journal(path, "t1") as journal:
        outbox = queue(journal, "events", "events", "events")
        one, two, three = (letter.record for letter in outbox.waiting(10))
        outbox.mark_delivered([one, three])
        assert (outbox.delivered("events"), outbox.delivered("alerts"), outbox.depth()) == (1, 0, 1)
        outbox.mark_delivered([two])
        assert outbox.delivered("events") == 3
        outbox.resend("events", 2, 99)
        assert [letter.text for letter in outbox.waiting(10)] == ["events 2", "events 3"]


@pytest.mark.parametrize("statement", ["UPDATE records SET body = ''", "DELETE FROM records"])
def test_records_cannot_be_changed(path, statement):
    with Journal(path, "t1") as journal:
        queue(journal, "events")
        with pytest.raises(sqlite3.IntegrityError, match="append only"):
            journal.db.execute(statement)


def test_every_file_is_private(path):
    with Journal(path, "t1") as journal:
        queue(journal, "events")
        assert [file.stat().st_mode & 0o777 for file in path.parent.iterdir()] == [0o600] * 3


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
        ("DROP TABLE identity", "cannot open"),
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
