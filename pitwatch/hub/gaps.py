"""Noticing messages that the broker took from a table but never gave to us."""

from datetime import UTC, datetime
from itertools import accumulate, islice, pairwise
from time import monotonic

from pitwatch.hub.store import Store
from pitwatch.messaging.payloads import MAX_RESEND, Health, Resend, Sequenced

ASK_EVERY = 5.0  # seconds, for what has been asked for already
MAX_REQUESTS = 10
MAX_ASKED = 1000  # messages at once, since that is all that Mosquitto queues for us


class Gaps:
    def __init__(self, store: Store) -> None:
        self._store = store
        # For each table's journal and topic: we hold every seq after one number, up to the other.
        self._whole: dict[tuple[str, str, str], dict[int, int]] = {}
        self._asked: dict[str, tuple[float, list[Resend]]] = {}

    def note(self, topic: str, stored: Sequenced) -> None:
        """While messages come in order, this spares `find` the database."""
        runs = self._whole.get((stored.table, stored.journal, topic), {})
        runs.update({after: stored.seq for after, last in runs.items() if stored.seq == last + 1})

    def find(self, health: Health) -> list[Resend]:
        """A request for each run of messages that is missing."""
        now = datetime.now(UTC)
        streams = [
            *(
                (health.journal, topic, health.expired.get(topic, 0), last)
                for topic, last in health.delivered.items()
            ),
            *((old.journal, old.topic, old.first - 1, old.last) for old in health.rescued),
        ]
        return [
            Resend(table=health.table, time=now, journal=journal, topic=topic, first=first, last=last)
            for journal, topic, after, delivered in streams
            for first, last in self._runs((health.table, journal, topic), after, delivered)
        ]

    def due(self, table: str, requests: list[Resend]) -> list[Resend]:
        """Those to send now, leaving the table time to answer the last ones."""
        when, asked = self._asked.get(table, (0.0, []))
        is_open = any(
            (old.journal, old.topic) == (new.journal, new.topic)
            and old.first <= new.last
            and new.first <= old.last
            for old in asked
            for new in requests
        )
        if not requests or (is_open and monotonic() - when < ASK_EVERY):
            return []
        parts = (
            request.model_copy(update={"first": first, "last": min(first + MAX_RESEND - 1, request.last)})
            for request in sorted(requests, key=lambda request: request.topic != "alerts")
            for first in range(request.first, request.last + 1, MAX_RESEND)
        )
        urgent = list(islice(parts, MAX_REQUESTS))
        sizes = accumulate(request.last - request.first + 1 for request in urgent)
        due = [request for request, size in zip(urgent, sizes, strict=True) if size <= MAX_ASKED]
        self._asked[table] = monotonic(), due
        return due

    def _runs(self, key: tuple[str, str, str], after: int, delivered: int) -> list[tuple[int, int]]:
        whole = self._whole.setdefault(key, {}).setdefault(after, after)
        if whole >= delivered:
            return []
        held = [
            whole,
            *(seq for seq in self._store.seqs(*key, after=whole) if seq <= delivered),
            delivered + 1,
        ]
        runs = [(one + 1, other - 1) for one, other in pairwise(held) if other > one + 1]
        self._whole[key][after] = runs[0][0] - 1 if runs else delivered
        return runs
