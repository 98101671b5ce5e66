"""Reading a journal, also while its station writes it, and around any part of it that is damaged."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from pitwatch.errors import InputError
from pitwatch.files import file_errors
from pitwatch.messaging.payloads import Hold
from pitwatch.records.bodies import Media, Span
from pitwatch.records.chain import Kind, Row
from pitwatch.records.signing import Checkpoint

VERSION = 1
APPLICATION_ID = int.from_bytes(b"PitJ")
END = 2**62

_COLUMNS = ", ".join(Row._fields)
_REACH = 5000  # records in a row that may be unreadable before the rest is given up for lost


class DamagedError(InputError):
    """The file is too badly damaged to say whose journal it is."""


def beside(journal: Path, suffix: str) -> Path:
    """The journal's `key`, `video` folder or `reserve`."""
    return journal.with_name(f"{journal.name}.{suffix}")


class Archive:
    """`damaged` says what SQLite found wrong, once it has. What could not be read is left out of answers."""

    def __init__(self, path: Path) -> None:
        self.path, self.video, self.damaged = path, beside(path, "video"), ""
        self._connect()
        try:
            self._identify()
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def query(self, sql: str, *values: object) -> list[Any]:
        try:
            return self.db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            self._note_damage(error)
            return []

    def highest(self, sql: str, *values: object) -> int:
        """The one number that a query gives, or 0."""
        return next((int(number or 0) for [number] in self.query(sql, *values)), 0)

    def rows(
        self, *kinds: Kind, first: int = -END, last: int = END, round: int | None = None
    ) -> Iterator[Row]:
        """In order. With `kinds`, only those that have not expired."""
        where = _of_kinds(kinds) + ("" if round is None else f" AND round = {round:d}")
        index = "" if round is None else "INDEXED BY records_by_round"
        while first <= last:
            try:
                sql = f"SELECT {_COLUMNS} FROM records {index} WHERE {where} AND number BETWEEN ? AND ?"
                for row in map(Row._make, self.db.execute(f"{sql} ORDER BY number", (first, last))):
                    first = row.number + 1
                    yield row
                return
            except sqlite3.DatabaseError as error:
                self._note_damage(error)
            stretch = range(max(first, 1), min(max(first, 1) + _REACH, last + 1))
            sql = f"SELECT {_COLUMNS}, {where} FROM records NOT INDEXED WHERE number = ?"
            found = [row for number in stretch for row in self.query(sql, number)]
            yield from (Row._make(row[:-1]) for row in found if row[-1])
            first = stretch.stop if found else last + 1

    def latest(self, *kinds: Kind, where: str = "1") -> Row | None:
        sql = f"SELECT {_COLUMNS} FROM records WHERE {_of_kinds(kinds)} AND {where}"
        return next(map(Row._make, self.query(f"{sql} ORDER BY number DESC LIMIT 1")), None)

    def checkpoints(self, first: int = 0, limit: int = -1) -> list[Checkpoint]:
        """Raises ValueError for one that is malformed."""
        sql = "SELECT record, chain, utc, signature FROM checkpoints WHERE record >= ? ORDER BY 1 LIMIT ?"
        who: dict[str, Any] = {"table": self.table, "journal": self.id, "key": self.key}
        return [
            Checkpoint(**who, record=record, chain=chain, utc=utc, signature=signature)
            for record, chain, utc, signature in self.query(sql, first, limit)
        ]

    def last_round(self) -> int:
        return self.highest(
            "SELECT round FROM records INDEXED BY records_by_round WHERE round IS NOT NULL"
            " AND kind IN ('events', 'alerts') ORDER BY round DESC LIMIT 1"
        )

    def span(self, number: int) -> tuple[Row, Span] | None:
        """Where a round that has ended lies."""
        row = next(self.rows("round", round=number), None)
        return row and (row, Span.model_validate_json(row.record.body))

    def footage(self, span: Span) -> list[tuple[Row, Media]]:
        """The video segments that show a round."""
        later = ((row, media(row)) for row in self.rows("video", first=span.first))
        so_far = takewhile(lambda pair: (pair[1].run, pair[1].start) <= (span.run, span.end), later)
        own = [(row, each) for row, each in so_far if each.run == span.run and each.end >= span.start]
        # An import keeps a segment for each round, which overlaps those of its neighbours.
        return [pair for pair in own if pair[1].start <= span.start and pair[1].end >= span.end][:1] or own

    def extent(self, row: Row, span: Span) -> tuple[int, int]:
        """The first and last record of a round, its video, its stills and any late alert."""
        sql = "SELECT max(number) FROM records WHERE round = ? AND kind IN ('still', 'alerts')"
        own = self.highest(sql, row.round)
        return span.first, max(row.number, own, *(video.number for video, _ in self.footage(span)))

    def holds(self) -> set[int]:
        last_word = {row.round: Hold.model_validate_json(row.record.body).held for row in self.rows("hold")}
        return {number for number, held in last_word.items() if number and held}

    def unsealed(self) -> int:
        """The last round whose shoe has ended, so that surveillance may see what the shoe read in it."""
        row = self.latest("unseal")
        return (row and row.round) or 0

    def _connect(self) -> None:
        # Not by opening it: closing any descriptor of a file drops the locks that SQLite holds on it.
        with file_errors(self.path):
            address = self.path.resolve(strict=True).as_uri()
        if not self.path.is_file() or not os.access(self.path, os.R_OK):
            raise InputError(f"{self.path}: not a file that this user may read")
        for mode in ("mode=ro", "immutable=1"):  # the second is for a copy on a disk that cannot be written
            self.db = sqlite3.connect(f"{address}?{mode}", uri=True, isolation_level=None)
            try:
                self.db.execute("PRAGMA writable_schema = ON")  # which lets it open a file that is cut short
                self.db.execute("PRAGMA user_version")
                return
            except sqlite3.DatabaseError as error:
                if is_damage(error) or mode == "immutable=1":
                    return
                self.db.close()

    def _identify(self) -> None:
        try:
            if self.db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise InputError(f"{self.path}: this database is not a Pitwatch journal")
            if (version := self.db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise InputError(
                    f"{self.path}: this journal has version {version} and needs a newer Pitwatch"
                )
            [identity] = self.db.execute("SELECT journal, table_id, key FROM identity").fetchall()
        except (sqlite3.DatabaseError, ValueError) as error:
            kind = DamagedError if is_damage(error) else InputError
            raise kind(f"{self.path}: cannot open the journal: {error}") from None
        self.id, self.table, self.key = map(str, identity)

    def _note_damage(self, error: sqlite3.DatabaseError) -> None:
        if not is_damage(error):
            raise InputError(f"{self.path}: cannot read the journal: {error}") from None
        # The message for text that is not UTF-8 quotes that text, which could be a sealed card.
        self.damaged = str(error).partition(" with text")[0]


def media(row: Row) -> Media:
    return Media.model_validate_json(row.record.body)


def _of_kinds(kinds: Sequence[Kind]) -> str:
    return f"kind IN ({', '.join(map(repr, kinds))}) AND body IS NOT NULL" if kinds else "1"


def is_damage(error: Exception) -> bool:
    """As opposed to a disk that is full, busy or failing."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
