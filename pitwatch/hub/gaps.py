"""Noticing messages that the broker took from a table but never gave to us."""

from datetime import UTC, datetime
from itertools import pairwise
from time import monotonic

from pitwatch.hub.store import Store
from pitwatch.messaging.payloads import Health, Resend, Stream

ASK_EVERY = 5.0  # seconds
MAX_REQUESTS = 10


class Gaps:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._whole: dict[tuple[str, str, str], int] = {}  # we hold every seq up to this
        self._asked: dict[str, float] = {}

    def find(self, health: Health) -> list[Resend]:
        """A request for each run of messages that is missing."""
        now = datetime.now(UTC)
        return [
            Resend(table=health.table, time=now, journal=health.journal, topic=topic, first=first, last=last)
            for topic, delivered in health.delivered.items()
            for first, last in self._runs(health, topic, delivered)
        ]

    def due(self, table: str, requests: list[Resend]) -> list[Resend]:
        """Those to send now, leaving the table time to answer the last ones."""
        if not requests or monotonic() - self._asked.get(table, float("-inf")) < ASK_EVERY:
            return []
        self._asked[table] = monotonic()
        return sorted(requests, key=lambda request: request.topic != "alerts")[:MAX_REQUESTS]

    def _runs(self, health: Health, topic: Stream, delivered: int) -> list[tuple[int, int]]:
        key = (health.table, health.journal, topic)
        whole = self._whole.get(key, 0)
        if whole >= delivered:
            return []
        held = [
            whole,
            *(seq for seq in self._store.seqs(*key, after=whole) if seq <= delivered),
            delivered + 1,
        ]
        runs = [(before + 1, after - 1) for before, after in pairwise(held) if after > before + 1]
        self._whole[key] = runs[0][0] - 1 if runs else delivered
        return runs
