"""Which of the journal's events and alerts the broker has yet to accept."""

from collections.abc import Iterable
from typing import NamedTuple

from pitwatch.records.journal import Journal, Record


class Letter(NamedTuple):
    record: int
    topic: str
    text: str


class Outbox:
    """Rows stay after delivery, so that `seq` never restarts and any message can be sent again."""

    def __init__(self, journal: Journal) -> None:
        self._journal, self._db = journal, journal.db

    def next_seq(self, topic: str) -> int:
        [last] = self._db.execute("SELECT max(seq) FROM outbox WHERE topic = ?", (topic,)).fetchone()
        return int(last or 0) + 1

    def add(self, record: Record, seq: int) -> None:
        """Journal a message and queue it on the topic of its kind. Call inside a transaction."""
        number = self._journal.append(record)
        self._db.execute(
            "INSERT INTO outbox (record, topic, seq) VALUES (?, ?, ?)", (number, record.kind, seq)
        )

    def waiting(self, limit: int) -> list[Letter]:
        """The oldest messages that are still to go."""
        rows = self._db.execute(
            "SELECT record, topic, body FROM outbox JOIN records ON number = record"
            " WHERE waiting ORDER BY record LIMIT ?",
            (limit,),
        )
        return [Letter(*row) for row in rows]

    def depth(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM outbox WHERE waiting").fetchone()[0])

    def delivered(self, topic: str) -> int:
        """The `seq` up to which the broker has accepted everything."""
        first = self._db.execute(
            "SELECT seq FROM outbox INDEXED BY outbox_waiting WHERE waiting AND topic = ? ORDER BY record",
            (topic,),
        ).fetchone()
        return int(first[0] if first else self.next_seq(topic)) - 1

    def mark_delivered(self, records: Iterable[int]) -> None:
        with self._journal.transaction(durable=False):  # forgetting this only sends a message twice
            self._db.executemany("UPDATE outbox SET waiting = 0 WHERE record = ?", [(n,) for n in records])

    def resend(self, topic: str, first: int, last: int) -> None:
        with self._journal.transaction(durable=False):
            self._db.execute(
                "UPDATE outbox SET waiting = 1 WHERE topic = ? AND seq BETWEEN ? AND ?", (topic, first, last)
            )
