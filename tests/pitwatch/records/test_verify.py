"""Every way of altering a journal that we can think of, by somebody who has the file and knows the format."""

import hashlib
import json
import sqlite3
from contextlib import closing

import pytest

from pitwatch.records.archive import Archive, beside
from pitwatch.records.chain import genesis, link
from pitwatch.records.signing import Key
from pitwatch.records.verify import TamperError, verify_journal

SWAP = (
    "UPDATE records SET number = -1 WHERE number = 40; UPDATE records SET number = 40 WHERE number = 41;"
    "UPDATE records SET number = 41 WHERE number = -1"
)


def alter(path, script):
    with closing(sqlite3.connect(path)) as db:
        for trigger in ("no_update", "only_expiry", "no_delete"):
            db.execute(f"DROP TRIGGER IF EXISTS {trigger}")
        db.create_function("sha256", 1, lambda text: hashlib.sha256(text.encode()).digest())
        db.executescript(script)


def caught(path, hubs=()):
    with pytest.raises(TamperError) as error:
        verify_journal(path, hubs)
    return error.value


@pytest.fixture
def hubs(recorded):
    with Archive(recorded) as archive:
        return archive.checkpoints()


def rewrite(path, key=None):
    """Change record 40 and work out the whole chain again; with a key, sign it again too."""
    with Archive(path) as archive:
        rows, checkpoints = list(archive.rows()), archive.checkpoints()
    public = key.public if key else archive.key
    alter(path, f"UPDATE identity SET key = '{public}'")
    chain = genesis(archive.table, archive.id, public)
    with closing(sqlite3.connect(path)) as db, db:
        for row in rows:
            if row.number >= 40 or public != archive.key:
                row = link(
                    row.number, chain, row.record._replace(body="[]") if row.number == 40 else row.record
                )
                db.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            chain = row.chain
            for old in (each for each in checkpoints if key and each.record == row.number):
                new = old.model_copy(update={"chain": chain.hex(), "key": public}).signed(key)
                db.execute(
                    "REPLACE INTO checkpoints VALUES (?, ?, ?, ?)",
                    (new.record, new.chain, new.utc, new.signature),
                )


def test_an_untouched_journal_verifies(journal, hubs):
    intact = verify_journal(journal, hubs)
    assert intact.witnessed == intact.last > 100


@pytest.mark.parametrize(
    "change",
    [
        "body = body || ' '",
        "body = '[]', digest = sha256(lower(hex(salt)) || ' []')",
        "body = CAST(body AS BLOB)",
        "body = CAST(x'ff' AS TEXT)",
        "body = NULL",
        "salt = NULL",
        "body = NULL, salt = NULL",
        "salt = randomblob(16)",
        "time = time + 0.001",
        "time = 'noon'",
        "utc = '2020' || substr(utc, 5)",
        "kind = 'command'",
        "round = 9",
        "digest = randomblob(32)",
        "chain = randomblob(32)",
        "chain = 7",
        "number = 100000",
    ],
)
def test_a_changed_record_is_named(journal, change):
    alter(journal, f"UPDATE records SET {change} WHERE number = 40")
    assert caught(journal).record == 40


@pytest.mark.parametrize(
    ("script", "record"),
    [
        ("DELETE FROM records WHERE number = 40", 40),
        ("DELETE FROM records WHERE number < 40", 1),
        ("DELETE FROM records WHERE number >= 40", 40),
        ("DELETE FROM records; DELETE FROM checkpoints", 1),
        (
            "DELETE FROM records WHERE number = 40; UPDATE records SET number = number - 1 WHERE number > 40",
            40,
        ),
        (SWAP, 40),
        (
            "INSERT INTO records SELECT -5, 0, utc, kind, 1, digest, chain, salt, body FROM records LIMIT 1",
            -5,
        ),
        ("DELETE FROM checkpoints", 1),
        ("UPDATE checkpoints SET utc = '2020' || substr(utc, 5)", 1),
        ("UPDATE checkpoints SET signature = 'no'", None),
        ("UPDATE identity SET table_id = 't2'", 1),
    ],
)
def test_removing_reordering_and_adding_are_caught(journal, script, record):
    alter(journal, script)
    assert caught(journal).record == record


def test_a_record_added_at_the_end_is_not_signed(journal):
    with Archive(journal) as archive:
        last = archive.latest()
    with closing(sqlite3.connect(journal)) as db, db:
        db.execute(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            link(last.number + 1, last.chain, last.record),
        )
    assert caught(journal).record == last.number + 1


def test_a_chain_worked_out_again_does_not_fit_the_signatures(journal):
    rewrite(journal)
    assert "not as they were signed" in str(error := caught(journal)) and error.record <= 40


@pytest.mark.parametrize("stolen", [True, False])
def test_only_the_hub_exposes_a_journal_signed_again(journal, hubs, tmp_path, stolen):
    rewrite(journal, Key(beside(journal, "key") if stolen else tmp_path / "other.key", create=True))
    verify_journal(journal)
    assert ("not as they were signed" if stolen else "another key") in str(caught(journal, hubs))


def test_only_the_hub_exposes_a_cut_at_a_checkpoint(journal, hubs):
    end = hubs[2].record
    alter(journal, f"DELETE FROM records WHERE number > {end}; DELETE FROM checkpoints WHERE record > {end}")
    assert verify_journal(journal).last == end
    assert caught(journal, hubs).record == end + 1


@pytest.mark.parametrize("share", [0.3, 0.7, 0.99])
def test_a_file_cut_short_is_caught(journal, share):
    data = journal.read_bytes()
    journal.write_bytes(data[: int(len(data) * share)])
    caught(journal)


@pytest.mark.parametrize(
    "harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-188])]
)
@pytest.mark.parametrize("pattern", ["*.ts", "*.jpg"])
def test_a_changed_or_missing_video_file_is_named(journal, harm, pattern):
    harm(file := next(beside(journal, "video").glob(pattern)))
    assert file.name in str(caught(journal))
    verify_journal(journal, video=False)


def test_the_command_says_what_it_found(pitwatch, journal, hubs, tmp_path):
    file = tmp_path / "checkpoints.txt"
    file.write_text("\r\n\r\n".join(each.model_dump_json() for each in hubs), encoding="utf-16")
    good = pitwatch("verify", journal, "--checkpoints", file, "--key", hubs[0].key.upper())
    assert (good.returncode, "checkpoints agree" in good.stdout) == (0, True)
    alter(journal, SWAP)
    bad = pitwatch("verify", journal, "--json")
    assert (bad.returncode, json.loads(bad.stdout)["record"]) == (1, 40)
    neither = pitwatch("verify", file)
    assert (neither.returncode, neither.stderr.count("\n")) == (2, 1)
