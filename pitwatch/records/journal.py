"""Writing the table's journal: one SQLite file, private to its user because it holds sealed cards.

Every write is one transaction that is synced to disk and ends in a signed checkpoint. What the disk refuses
waits in memory, so that the table stays watched. docs/records.md describes the format.
"""

import fcntl
import json
import logging
import os
import sqlite3
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic
from typing import Any

from pitwatch.errors import InputError
from pitwatch.records.archive import APPLICATION_ID, VERSION, Archive, DamagedError, beside, is_damage
from pitwatch.records.bodies import Expiry
from pitwatch.records.chain import INPUTS, MESSAGES, Record, Row, genesis, link, stamp
from pitwatch.records.signing import Checkpoint, Key

log = logging.getLogger(__name__)

RETRY = 1.0  # seconds between attempts on a disk that refuses
MAX_PENDING = 200_000  # records in memory, past which inputs are dropped and only conclusions kept
CHECKPOINT_EVERY = 300.0  # seconds at most between the checkpoints that stay
_CARRIED_AGAIN = 2000  # messages that the broker accepted, but that the hub may yet ask for

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE identity (journal TEXT NOT NULL, table_id TEXT NOT NULL, key TEXT NOT NULL);
CREATE TABLE records (
    number INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    utc TEXT NOT NULL,
    kind TEXT NOT NULL,
    round INTEGER,
    digest BLOB NOT NULL,
    chain BLOB NOT NULL,
    salt BLOB,
    body TEXT
);
CREATE INDEX records_by_round ON records (round) WHERE round IS NOT NULL;
CREATE INDEX records_by_kind ON records (kind) WHERE body IS NOT NULL;
CREATE TRIGGER no_update BEFORE UPDATE OF number, time, utc, kind, round, digest, chain ON records
    BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER only_expiry BEFORE UPDATE OF salt, body ON records
    WHEN coalesce(NEW.salt, NEW.body) IS NOT NULL BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON records BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TABLE checkpoints (
    record INTEGER PRIMARY KEY, chain TEXT NOT NULL, utc TEXT NOT NULL, signature TEXT NOT NULL
);
CREATE TABLE outbox (
    record INTEGER PRIMARY KEY REFERENCES records,
    topic TEXT NOT NULL,
    seq INTEGER NOT NULL,
    waiting INTEGER NOT NULL DEFAULT 1,
    UNIQUE (topic, seq)
);
CREATE INDEX outbox_waiting ON outbox (record) WHERE waiting;
CREATE TABLE uploads (record INTEGER PRIMARY KEY REFERENCES records);
"""


class Journal(Archive):
    """Opens or creates the journal of one table. Only one station at a time may hold it.

    Any thread may `append`. `problem` says why records are not reaching the disk, and `mishap` that a
    damaged journal was set aside for this one.
    """

    _number: int
    _chain: bytes
    _checkpoint_due: float
    _passing: int | None  # the newest checkpoint, if the next is to take its place

    def __init__(self, path: Path, table: str) -> None:
        self.path, self.table, self.problem, self.mishap = path, table, "", ""
        self.lock, self._retry = threading.RLock(), 0.0
        self._pending: list[Row] = []
        try:
            self._claim = _claim(path)
        except BlockingIOError:
            raise InputError(f"{path}: another station is using this journal") from None
        except OSError as error:
            raise InputError(f"{path}: cannot open the journal: {error.strerror}") from None
        try:
            self._open_or_replace()
        except BaseException:
            os.close(self._claim)
            raise

    def __exit__(self, *_: object) -> None:
        self._retry = 0.0
        if not self.flush():
            log.warning("%d records never reached the journal.", len(self._pending))
        self.db.close()
        os.close(self._claim)

    @property
    def is_behind(self) -> bool:
        return bool(self._pending)

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.lock:  # or it might show what another thread has written but not yet synced
            return super().query(sql, *values)

    def append(self, *records: Record) -> int:
        """Add these, all or none, and give the number of the last. Messages join the outbox."""
        with self.lock:
            for record in records:
                if record.kind not in INPUTS or len(self._pending) < MAX_PENDING:
                    self._pending.append(row := link(self._number + 1, self._chain, record))
                    self._number, self._chain = row.number, row.chain
            self.flush()
            return self._number

    def flush(self) -> bool:
        """Write what is waiting in memory, and say whether all is on disk."""
        with self.lock:
            if self._pending:
                stays = monotonic() >= self._checkpoint_due or any(
                    row.kind in ("run", "stop", "round", "hold", "expiry") for row in self._pending
                )
                if self.write(self._store):
                    self._pending, self._passing = [], None if stays else self._number
                    self._checkpoint_due = monotonic() + CHECKPOINT_EVERY if stays else self._checkpoint_due
            return not self._pending

    def write(self, change: Callable[[], object], *, durable: bool = True) -> bool:
        """Make a change in one transaction, if the disk allows, giving up the reserve for it if need be."""
        with self.lock:
            while not self.damaged and monotonic() >= self._retry:
                try:
                    self.db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                    with self.db:
                        self.db.execute("BEGIN IMMEDIATE")
                        change()
                except sqlite3.DatabaseError as error:
                    if not self._make_room(error):
                        break
                else:
                    self.problem = self.problem if self._pending and not durable else ""
                    return True
            return False

    def start_afresh(self) -> None:
        """Set a damaged journal aside, whole, and begin another with the messages that had not gone out."""
        with self.lock:
            cause, unwritten = self.damaged, [row for row in self._pending if _is_letter(row)]
            self.db.close()
            aside = beside(self.path, f"damaged-{datetime.now(UTC):%Y%m%dT%H%M%S%f}")
            try:
                for side_file in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{side_file}").rename(f"{aside}{side_file}")
                beside(aside, "video").symlink_to(beside(self.path, "video").name)
            except OSError as error:
                raise InputError(
                    f"{self.path}: cannot set the damaged journal aside: {error.strerror}"
                ) from None
            self._open()
            self.mishap = (
                f"The journal was damaged ({cause}). It is kept as {aside.name}, and a new one begun."
            )
            letters = [(row.kind, row.body) for row in [*_undelivered(aside), *unwritten]]
            bodies = (body if kind == "carried" else json.dumps([kind, body]) for kind, body in letters)
            self.append(*(Record(0, datetime.now(UTC), "carried", body or "") for body in bodies))

    def _open_or_replace(self) -> None:
        try:
            self._open()
        except DamagedError as error:
            if not beside(self.path, "key").exists():  # then it never was a journal
                raise
            self.damaged = str(error).rpartition(": ")[2]
        if self.damaged:
            self.start_afresh()

    def _open(self) -> None:
        table = self.table
        super().__init__(self.path)
        if self.table != table:
            self.db.close()
            raise InputError(f"{self.path}: this is the journal of table {self.table}, not {table}")
        self.signer = Key(beside(self.path, "key"), create=True)
        self._pending, self._checkpoint_due, self._passing = [], 0.0, None
        last = self.latest()
        self._number = last.number if last else 0
        self._chain = last.chain if last else genesis(table, self.id, self.key)
        if self.signer.public != self.key:
            self.damaged = "its key is lost"
        elif not all(row.is_whole or row.body is None for row in self._foundations()):
            self.damaged = "a record has been changed"
        elif not self.damaged and not self._ends_as_signed():
            self.damaged = "its end is not as it was signed"  # and to carry on would be to sign for that

    def _foundations(self) -> list[Row]:
        """The records that a new run reads back. The disk cleanup's patrol checks the others."""
        latest = (self.latest(kind) for kind in ("run", "observations", "command"))
        return [*filter(None, latest), *self.rows(round=self.last_round())]

    def _ends_as_signed(self) -> bool:
        try:
            signed = [(each.record, each.chain, each.is_genuine) for each in self.checkpoints(self._number)]
            return signed == ([(self._number, self._chain.hex(), True)] if self._number else [])
        except (ValueError, AttributeError):
            return False

    def _connect(self) -> None:
        while True:
            try:
                os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
                self.db = sqlite3.connect(self.path, 1, isolation_level=None, check_same_thread=False)
                return self._prepare()
            except OSError as error:
                raise InputError(f"{self.path}: cannot open the journal: {error.strerror}") from None
            except sqlite3.DatabaseError as error:
                if is_damage(error) or not self._release_reserve():
                    kind = DamagedError if is_damage(error) else InputError
                    raise kind(f"{self.path}: cannot open the journal: {error}") from None

    def _prepare(self) -> None:
        self.db.execute("PRAGMA secure_delete = ON")  # so that what has expired is really gone
        if not self.db.execute("SELECT 1 FROM sqlite_master").fetchall():
            key = Key(beside(self.path, "key"), create=True)
            self.db.executescript("BEGIN;" + _SCHEMA)
            identity = (uuid.uuid4().hex, self.table, key.public)
            self.db.execute("INSERT INTO identity VALUES (?, ?, ?)", identity)
            self.db.execute("COMMIT")
        if self.db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            for side_file in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    Path(f"{self.path}{side_file}").chmod(0o600)
            self.db.execute("PRAGMA journal_mode = WAL")

    def _store(self) -> None:
        # A commit that reported a failure may have reached the disk all the same: hence OR IGNORE.
        self.db.executemany("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", self._pending)
        for row in self._pending:
            if _is_letter(row):
                self.db.execute(
                    "INSERT OR IGNORE INTO outbox VALUES (?, ?, ?, 1)", (row.number, *_place(row))
                )
            elif row.kind in ("still", "request"):
                self.db.execute("INSERT OR IGNORE INTO uploads VALUES (?)", (row.number,))
            elif row.kind == "expiry":
                self.db.executemany(
                    "UPDATE records SET salt = NULL, body = NULL WHERE number BETWEEN ? AND ?",
                    Expiry.model_validate_json(row.record.body).records,
                )
        state: dict[str, Any] = {
            "record": self._number,
            "chain": self._chain.hex(),
            "utc": stamp(datetime.now(UTC)),
        }
        signed = Checkpoint(table=self.table, journal=self.id, key=self.key, **state).signed(self.signer)
        self.db.execute("DELETE FROM checkpoints WHERE record = ?", (self._passing,))
        self.db.execute("REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", (*state.values(), signed.signature))

    def _make_room(self, error: sqlite3.DatabaseError) -> bool:
        """Whether it is worth trying again at once."""
        if is_damage(error):
            self.damaged = str(error)
        elif error.sqlite_errorcode != sqlite3.SQLITE_BUSY and self._release_reserve():
            return True
        else:
            self._retry = monotonic() + RETRY
            self.problem = f"The journal cannot be written ({error}). Records and alerts wait in memory."
        return False

    def _release_reserve(self) -> bool:
        with suppress(OSError):
            beside(self.path, "reserve").unlink()
            return True
        return False


def _is_letter(row: Row) -> bool:
    return row.kind in (*MESSAGES, "carried")


def _place(row: Row) -> tuple[str, int]:
    """A message's stream and `seq`. The stream of one from an earlier journal is `JOURNAL/TOPIC`."""
    if row.kind != "carried":
        return row.kind, json.loads(row.record.body)["seq"]
    topic, text = json.loads(row.record.body)
    message = json.loads(text)
    return f"{message.get('journal')}/{topic}", message["seq"]


def _undelivered(path: Path) -> list[Row]:
    """The messages that can still be read in a damaged journal and may not have reached the hub."""
    try:
        with Archive(path) as old:
            newest = old.query("SELECT record FROM outbox ORDER BY 1 DESC LIMIT ?", _CARRIED_AGAIN)
            waiting = old.query("SELECT record FROM outbox WHERE waiting ORDER BY 1 LIMIT 1")
            first = 0 if old.damaged else min(newest + waiting, default=(0,))[0]
            return [row for row in old.rows(first=first) if _is_letter(row) and row.is_whole]
    except InputError:
        return []


def _claim(path: Path) -> int:
    """Lock the journal for as long as the returned descriptor is open."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(beside(path, "lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
