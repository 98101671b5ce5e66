"""Records, and the hash chain that ties each to all before it.

A record's `digest` is of a random salt and its body; the `chain` takes in only that digest. So a body can be
withheld or expire without breaking the chain, and a withheld card cannot be found by trying all 52.
"""

import hashlib
import os
from datetime import UTC, datetime
from typing import Literal, NamedTuple

Kind = Literal[
    "run", "stop", "observations", "shoe_bytes", "shoe_read", "command", "hold",
    "events", "alerts", "carried", "round", "dealt", "unseal", "request", "video", "still", "expiry",
]  # fmt: skip

INPUTS: tuple[Kind, ...] = ("observations", "shoe_bytes", "shoe_read")
SEALED: tuple[Kind, ...] = ("shoe_bytes", "shoe_read", "dealt")  # these name cards that may be face down
MESSAGES: tuple[Kind, ...] = ("events", "alerts")
FILES: tuple[Kind, ...] = ("video", "still")


class Record(NamedTuple):
    time: float  # on its run's clock
    utc: datetime
    kind: Kind
    body: str = "{}"
    round: int | None = None


class Row(NamedTuple):
    """A record as it is stored. `body` and `salt` are None once it has expired, or where it is withheld."""

    number: int
    time: float
    utc: str
    kind: Kind
    round: int | None
    digest: bytes
    chain: bytes
    salt: bytes | None
    body: str | None

    @property
    def heading(self) -> str:
        """All that the chain takes in of this record."""
        number = "-" if self.round is None else self.round
        return f"{self.number} {self.time!r} {self.utc} {self.kind} {number} {self.digest.hex()}"

    @property
    def record(self) -> Record:
        return Record(self.time, datetime.fromisoformat(self.utc), self.kind, self.body or "", self.round)

    @property
    def is_whole(self) -> bool:
        """Whether the body is there, and is the one that the digest was made of."""
        if not isinstance(self.salt, bytes) or not isinstance(self.body, str):
            return False
        return self.digest == _hash(f"{self.salt.hex()} {self.body}")

    def follows(self, chain: bytes) -> bool:
        """Whether this is, unchanged, the record that was chained after `chain`."""
        if not isinstance(self.digest, bytes):  # SQLite lets any column hold any type
            return False
        is_withheld = self.body is None and self.salt is None
        return (is_withheld or self.is_whole) and self.chain == _hash(f"{chain.hex()} {self.heading}")


def genesis(table: str, journal: str, key: str) -> bytes:
    return _hash(f"pitwatch-journal 1 {table} {journal} {key}")


def link(number: int, chain: bytes, record: Record) -> Row:
    salt = os.urandom(16)
    digest = _hash(f"{salt.hex()} {record.body}")
    time = float(record.time) + 0.0  # SQLite would forget the sign of a negative zero
    row = Row(number, time, stamp(record.utc), record.kind, record.round, digest, b"", salt, record.body)
    return row._replace(chain=_hash(f"{chain.hex()} {row.heading}"))


def stamp(utc: datetime) -> str:
    """RFC 3339 of one length, so that it sorts as text."""
    return utc.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
