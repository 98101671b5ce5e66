"""Which of the journal's events and alerts the broker has yet to accept."""

import json
from collections.abc import Iterable
from heapq import nsmallest
from typing import NamedTuple

from pitwatch.messaging.payloads import Rescued
from pitwatch.records.journal import Journal

MOST_PASSED_OVER = 20  # refused messages that `delivered` goes past


class Letter(NamedTuple):
    record: int
    topic: str
    text: str


class Outbox:
    """Rows stay after delivery, so that `seq` never restarts and any message can be sent again."""

    def __init__(self, journal: Journal) -> None:
        self.refused: dict[int, str] = {}  # the topic of each record that the broker would not take
        self.resends = 0  # rises whenever delivered messages are made to wait again
        self._journal = journal
        self._accepted: set[int] = set()  # by the broker, while the disk would not take note of it
        self._expired: dict[str, int] = {}
        self._runs: list[tuple[str, int, int]] | None = None

    def next_seq(self, topic: str) -> int:
        return self._journal.highest("SELECT max(seq) FROM outbox WHERE topic = ?", topic) + 1

    def waiting(self, limit: int, after: int = 0) -> list[Letter]:
        """The oldest messages that are still to go, beyond the record `after`."""
        rows = self._journal.query(
            "SELECT record, topic, body FROM outbox INDEXED BY outbox_waiting"
            " JOIN records ON number = record WHERE waiting AND record > ? AND body IS NOT NULL"
            " ORDER BY record LIMIT ?",
            after,
            limit + len(self._accepted),
        )
        return [
            Letter(record, *(json.loads(body) if "/" in topic else (topic, body)))
            for record, topic, body in rows
            if record not in self._accepted
        ]

    def depth(self) -> int:
        return self._journal.highest("SELECT count(*) FROM outbox WHERE waiting")

    def delivered(self, topic: str) -> int:
        """The `seq` up to which the broker has accepted everything but what is `passed_over`."""
        first = self._journal.highest(
            "SELECT seq FROM outbox INDEXED BY outbox_waiting WHERE waiting AND topic = ?"
            " AND seq NOT IN (SELECT value FROM json_each(?)) ORDER BY record LIMIT 1",
            topic,
            json.dumps(self.passed_over(topic)),
        )
        return (first or self.next_seq(topic)) - 1

    def passed_over(self, topic: str) -> list[int]:
        """The `seq` of the first refused messages. The hub must still notice what it lacks beyond them."""
        sql = "SELECT seq FROM outbox WHERE record = ? AND topic = ?"
        records = nsmallest(
            MOST_PASSED_OVER, (record for record, each in self.refused.items() if each == topic)
        )
        return [seq for record in records for [seq] in self._journal.query(sql, record, topic)]

    def rescued(self) -> list[Rescued]:
        """The unbroken runs of messages from damaged journals that have gone out."""
        if self._runs is None:
            self._runs = self._journal.query(
                "SELECT topic, min(seq), max(seq) FROM (SELECT topic, seq,"
                " seq - row_number() OVER (PARTITION BY topic ORDER BY seq) AS run"
                " FROM records JOIN outbox ON number = record WHERE kind = 'carried' AND body IS NOT NULL)"
                " GROUP BY topic, run LIMIT 100"
            )
        runs = [
            (stream.split("/"), first, min(last, self.delivered(stream)))
            for stream, first, last in self._runs
        ]
        return [
            Rescued.model_validate({"journal": journal, "topic": topic, "first": first, "last": last})
            for (journal, topic), first, last in runs
            if first <= last
        ]

    def expired(self, topic: str) -> int:
        """The `seq` up to which messages may have expired. They go oldest first, so halving finds it."""
        sql = "SELECT body IS NULL FROM outbox JOIN records ON number = record WHERE topic = ? AND seq = ?"
        gone, kept = self._expired.get(topic, 0), self.next_seq(topic)
        while kept - gone > 1:
            middle = (gone + kept) // 2
            gone, kept = (middle, kept) if self._journal.highest(sql, topic, middle) else (gone, middle)
        self._expired[topic] = gone
        return gone

    def mark_delivered(self, records: Iterable[int]) -> None:
        self._accepted.update(records)
        sql, rows = "UPDATE outbox SET waiting = 0 WHERE record = ?", [(n,) for n in self._accepted]
        # Forgetting this only sends a message twice, so it need not be durable.
        if rows and self._journal.write(lambda: self._journal.db.executemany(sql, rows), durable=False):
            self._accepted.clear()

    def resend(self, topic: str, first: int, last: int) -> None:
        sql = (
            "UPDATE outbox SET waiting = 1 WHERE topic = ? AND seq BETWEEN ? AND ?"
            " AND (SELECT body IS NOT NULL FROM records WHERE number = record)"
        )
        self._journal.write(lambda: self._journal.db.execute(sql, (topic, first, last)), durable=False)
        self.resends += 1
