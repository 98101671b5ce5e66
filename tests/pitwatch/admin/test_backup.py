import json
import shutil
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from benchmarks.harness.broker import free_port, program
from benchmarks.harness.scripted import CLEAN, DEPLOY, running, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.admin.backup import back_up
from pitwatch.admin.restore import restore
from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.storage.database import open_database
from pitwatch.messaging.settings import Broker
from pitwatch.records.archive import Archive
from pitwatch.records.verify import verify_journal
from pitwatch.station.config import load_config

TABLE = """version = 1\ntable = "t1"\nrules = "us-shoe"\nlayout = "layout.toml"
journal = "records/t1.journal"\ncamera.source = 0\nstorage.reserve_gb = 0.001"""


def machine(root):
    """Its folders as install.sh leaves them."""
    for name in ("etc", "var"):
        (root / name).mkdir(parents=True)
    (root / "etc/records").symlink_to(root / "var")
    return root / "etc"


def station(settings):
    changes = {"camera": None, "monitor": None, "broker": Broker(port=free_port())}
    return load_config(settings).model_copy(update=changes)


def test_a_table_is_backed_up_as_it_plays_and_goes_on_in_a_new_journal(tmp_path, pitwatch):
    old, new = machine(tmp_path / "old"), machine(tmp_path / "new")
    shutil.copy(DEPLOY / "layout.toml", old)
    (old / "table.toml").write_text(TABLE)
    with running(station(old / "table.toml")) as script:
        script.say(*whole_round(1, CLEAN))
        with Archive(old / "records/t1.journal") as archive:
            wait_for(lambda: archive.latest("video"))
        done = pitwatch("backup", old / "table.toml", tmp_path / "backup")
    assert done.returncode == 0, done.stderr
    for _ in range(2):
        assert restore(tmp_path / "backup", new) == new / "table.toml"
    [journal] = (tmp_path / "new/var").glob("t1.journal.until-*/t1.journal")
    intact = verify_journal(journal)
    with Archive(journal) as archive:
        assert archive.span(1) and archive.latest("video")
    with running(station(new / "table.toml")), Archive(new / "records/t1.journal") as archive:
        assert archive.key == intact.key and archive.id != intact.journal
    again = back_up(new / "table.toml", tmp_path / "again", video=False).files
    assert sum(name.endswith("/t1.journal") for name in again) == 2
    assert not any(name.endswith((".ts", "-wal", ".reserve")) for name in again)


def test_a_journal_never_takes_the_place_of_an_earlier_one_that_is_named_for_the_same_second(tmp_path):
    table = machine(tmp_path / "table")
    shutil.copy(DEPLOY / "layout.toml", table)
    (table / "table.toml").write_text(TABLE)
    with running(station(table / "table.toml")):
        for seconds in range(60):
            time = datetime.now(UTC) + timedelta(seconds=seconds - 1)
            (earlier := table / f"records/t1.journal.until-{time:%Y%m%dT%H%M%S}").mkdir(exist_ok=True)
            (earlier / "t1.journal").write_text("an earlier journal")
        files = back_up(table / "table.toml", tmp_path / "backup", video=False).files
    on_disk = list((tmp_path / "table/var").rglob("t1.journal"))
    assert sum(name.endswith("/t1.journal") for name in files) == len(on_disk)


@pytest.fixture
def hub(tmp_path):
    etc = machine(tmp_path / "old")
    (etc / "hub.toml").write_text('version = 1\ndatabase = "records/hub.sqlite"\nevidence = "records/files"')
    (etc / "ca.key").write_text("key")
    (etc / "records/files/t1").mkdir(parents=True)
    (etc / "records/files/t1/clip.mp4").write_text("clip")
    engine = open_database(
        etc / "records/hub.sqlite"
    )  # it stays open, so its newest rows are only in the log
    audit_log.note(engine, audit_log.COMMAND_LINE, "before")
    yield etc
    engine.dispose()


def actions(database):
    engine = open_database(database)
    try:
        return [line["action"] for line in audit_log.read(engine, 10)]
    finally:
        engine.dispose()


def test_a_hub_comes_back_with_its_keys_and_evidence(hub, tmp_path, pitwatch):
    back_up(hub / "hub.toml", tmp_path / "backup")
    new = machine(tmp_path / "new")
    assert json.loads(pitwatch("restore", tmp_path / "backup", new, "--json").stdout)["settings"]
    assert actions(tmp_path / "new/var/hub.sqlite") == ["before"]
    assert [(new / name).read_text() for name in ("ca.key", "records/files/t1/clip.mp4")] == ["key", "clip"]
    assert not any(path.stat().st_mode & 0o077 for path in (tmp_path / "backup", new / "ca.key"))


def test_files_that_come_and_go_during_a_backup(hub, tmp_path):
    def busy(names):
        yield from names
        (hub / "records/files/t1/clip.mp4").rename(hub / "records/files/t1/later.mp4")

    files = back_up(hub / "hub.toml", tmp_path / "backup", progress=busy).files
    assert [name for name in files if name.endswith(".mp4")] == ["files/records/files/t1/later.mp4"]


def test_evidence_outside_the_folder_goes_back_to_its_place(hub, tmp_path):
    outside = (hub / "records/files").rename(tmp_path / "outside")
    (hub / "hub.toml").write_text(f'version = 1\ndatabase = "records/hub.sqlite"\nevidence = "{outside}"')
    back_up(hub / "hub.toml", tmp_path / "backup")
    shutil.rmtree(outside)
    restore(tmp_path / "backup", tmp_path / "new")
    assert (outside / "t1/clip.mp4").read_text() == "clip"


def test_a_postgresql_hub_is_restored_only_into_an_empty_database(hub, tmp_path, postgres):
    program("pg_dump")
    url = postgres()
    (hub / "hub.toml").write_text(f'version = 1\ndatabase = "{url}"')
    audit_log.note(engine := open_database(url), audit_log.COMMAND_LINE, "in PostgreSQL")
    engine.dispose()
    back_up(hub / "hub.toml", tmp_path / "backup")
    with pytest.raises(InputError, match="empty database"):
        restore(tmp_path / "backup", tmp_path / "new")
    server, _, name = url.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as db:
        db.execute(f"DROP DATABASE {name}")
        db.execute(f"CREATE DATABASE {name}")
    restore(tmp_path / "backup", tmp_path / "new")
    assert actions(url) == ["in PostgreSQL"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("backup/files/ca.key", "other", "changed or damaged"),
        ("backup/files/ca.key", None, "No such file"),
        ("backup/backup.json", None, "unfinished"),
        ("backup/backup.json", "[", "damaged"),
        ("backup/backup.json", '{"version": 2}', "newer Pitwatch"),
        ("new/etc/ca.key", "other", "differs"),
        ("new/var/hub.sqlite-wal", "log", "another database"),
    ],
)
def test_a_restore_that_is_refused_writes_nothing(hub, tmp_path, name, text, message):
    back_up(hub / "hub.toml", tmp_path / "backup")
    new = machine(tmp_path / "new")
    (tmp_path / name).write_text(text) if text else (tmp_path / name).unlink()
    with pytest.raises(InputError, match=message):
        restore(tmp_path / "backup", new)
    assert not (new / "hub.toml").exists()


def test_a_backup_that_fails_leaves_nothing_and_never_replaces_another(hub, tmp_path):
    with pytest.raises(InputError, match="exists"):
        back_up(hub / "hub.toml", hub / "records")
    (hub / "hub.toml").write_text('version = 1\ndatabase = "ca.key"')
    with pytest.raises(InputError, match="cannot copy the database"):
        back_up(hub / "hub.toml", tmp_path / "backup")
    assert (hub / "records/hub.sqlite").exists() and not (tmp_path / "backup").exists()
