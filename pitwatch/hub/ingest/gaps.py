"""Noticing messages that the broker took from a table but never gave to us."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import accumulate, islice, pairwise
from time import monotonic

from pitwatch.hub.storage.store import Run, Store
from pitwatch.messaging.payloads import MAX_RESEND, Health, Resend, Sequenced, Stream

ASK_EVERY = 5.0  # seconds, for what has been asked for already
MAX_REQUESTS = 10
MAX_ASKED = 1000  # messages at once, since that is all that Mosquitto queues for us
_BEYOND = 2**31  # every seq


class Gaps:
    """The database is asked once about each stream. A hub that is behind has no time to keep asking."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: dict[tuple[str, str, str], list[Run]] = {}  # by table, journal and topic
        self._asked: dict[str, tuple[float, list[Resend]]] = {}

    def note(self, topic: str, stored: Sequenced) -> None:
        if (stream := (stored.table, stored.journal, topic)) in self._held:
            self._held[stream] = _joined([*self._held[stream], (stored.seq, stored.seq)])

    def forget(self) -> None:
        """A database that has been away may have lost its last moments."""
        self._held.clear()

    def may_be_queued(self, gap: Resend) -> bool:
        """Whether these are events that no later one has overtaken."""
        held = self._held[gap.table, gap.journal, gap.topic]
        return gap.topic == "events" and (not held or held[-1][1] < gap.first)

    def affordable(self, healths: list[Health]) -> list[Health]:
        """Only one table at a time gets the database. The rest wait a heartbeat, so that no alert has to."""
        unknown = [
            health.table
            for health in healths
            for journal, topic, after, delivered in _streams(health)
            if after < delivered and (health.table, journal, topic) not in self._held
        ]
        later = set(unknown) - set(unknown[:1])
        return [health for health in healths if health.table not in later]

    def find(self, health: Health) -> list[Resend]:
        """A request for each run of messages that is missing."""
        now = datetime.now(UTC)
        return [
            Resend(table=health.table, time=now, journal=journal, topic=topic, first=first, last=last)
            for journal, topic, after, delivered in _streams(health)
            for first, last in self._missing(health, journal, topic, after, delivered)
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

    def _missing(self, health: Health, journal: str, topic: Stream, after: int, delivered: int) -> list[Run]:
        """It is no use asking for what the broker refuses: the table itself keeps trying."""
        stream, refused = (health.table, journal, topic), health.refused.get(topic, [])
        if after >= delivered:
            return []
        if stream not in self._held:
            self._held[stream] = self._store.runs(*stream)
        unaskable = [(seq, seq) for seq in refused if journal == health.journal]
        held = _joined([(0, after), *self._held[stream], *unaskable, (delivered + 1, _BEYOND)])
        return [(one[1] + 1, other[0] - 1) for one, other in pairwise(held)]


def _streams(health: Health) -> Iterator[tuple[str, Stream, int, int]]:
    """Each journal and topic, with the `seq` after which, and that up to which, we should have all."""
    for topic, last in health.delivered.items():
        yield health.journal, topic, health.expired.get(topic, 0), last
    for old in health.rescued:
        yield old.journal, old.topic, old.first - 1, old.last


def _joined(runs: list[Run]) -> list[Run]:
    joined: list[Run] = []
    for first, last in sorted(runs):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(joined[-1][1], last)
        else:
            joined.append((first, last))
    return joined
