"""The table's append-only journal: one SQLite file, private to its user because it holds sealed cards.

Everything is a row of `records`, in the order in which it happened, with a `kind` and a JSON `body`:

- `run`: the station started, with these rules, layout and software. Times count from here.
- `shoe_bytes`, `observation`, `command`, `stop`: inputs, written before they are judged.
- `events`, `alerts`: conclusions, byte for byte as published. The outbox points at these.
"""

import fcntl
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pitwatch.errors import InputError

VERSION = 1
APPLICATION_ID = int.from_bytes(b"PitJ")

Kind = Literal["run", "stop", "shoe_bytes", "observation", "command", "events", "alerts"]

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE identity (journal TEXT NOT NULL, table_id TEXT NOT NULL);
CREATE TABLE records (
    number INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    utc TEXT NOT NULL,
    kind TEXT NOT NULL,
    round INTEGER,
    body TEXT NOT NULL
);
CREATE INDEX records_by_round ON records (round) WHERE round IS NOT NULL;
CREATE TRIGGER no_update BEFORE UPDATE ON records BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON records BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TABLE outbox (
    record INTEGER PRIMARY KEY REFERENCES records,
    topic TEXT NOT NULL,
    seq INTEGER NOT NULL,
    waiting INTEGER NOT NULL DEFAULT 1,
    UNIQUE (topic, seq)
);
CREATE INDEX outbox_waiting ON outbox (record) WHERE waiting;
"""


class Record(NamedTuple):
    time: float  # on the station's clock
    utc: datetime
    kind: Kind
    body: str
    round: int | None = None


class Journal:
    """Opens or creates the journal of one table. Only one station at a time may hold it."""

    def __init__(self, path: Path, table: str) -> None:
        self.path = path
        with ExitStack() as stack:
            try:
                stack.callback(os.close, _claim(path))
                self.db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
                stack.callback(self.db.close)
                self.id = self._identify(table)
                self.db.execute("PRAGMA journal_mode = WAL")
            except BlockingIOError:
                raise InputError(f"{path}: another station is using this journal") from None
            except OSError as error:
                raise InputError(f"{path}: cannot open the journal: {error.strerror}") from None
            except sqlite3.Error as error:
                raise InputError(f"{path}: cannot open the journal: {error}") from None
            self._close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing. A durable transaction, and all before it, also survives a power cut."""
        try:
            self.db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: cannot write to the journal: {error}") from None

    def append(self, record: Record) -> int:
        """Add a record, inside a transaction, and return its number."""
        row = self.db.execute(
            "INSERT INTO records (time, utc, kind, body, round) VALUES (?, ?, ?, ?, ?) RETURNING number",
            (record.time, record.utc.isoformat(), record.kind, record.body, record.round),
        )
        return int(row.fetchone()[0])

    def records(self) -> Iterator[Record]:
        rows = self.db.execute("SELECT time, utc, kind, body, round FROM records ORDER BY number")
        return (Record(time, datetime.fromisoformat(utc), *rest) for time, utc, *rest in rows)

    def next_round(self) -> int:
        [last] = self.db.execute("SELECT max(round) FROM records WHERE round IS NOT NULL").fetchone()
        return int(last or 0) + 1

    def _identify(self, table: str) -> str:
        if not self.db.execute("SELECT 1 FROM sqlite_master").fetchall():
            self.db.executescript("BEGIN;" + _SCHEMA)
            self.db.execute("INSERT INTO identity VALUES (?, ?)", (uuid.uuid4().hex, table))
            self.db.execute("COMMIT")
        if self.db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError(f"{self.path}: this database is not a Pitwatch journal")
        if (version := self.db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
            raise InputError(f"{self.path}: this journal has version {version} and needs a newer Pitwatch")
        journal, owner = self.db.execute("SELECT journal, table_id FROM identity").fetchone()
        if owner != table:
            raise InputError(f"{self.path}: this is the journal of table {owner}, not {table}")
        self.path.chmod(0o600)  # SQLite gives its side files the same mode
        return str(journal)


def _claim(path: Path) -> int:
    """Create the file if need be, and lock it for as long as the returned descriptor is open."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
