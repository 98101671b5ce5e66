"""The error feed: every finding that awaits a decision, and the latest of the rest."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from pitwatch.hub.ingest.intake import Intake
from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.floor import Floor
from pitwatch.hub.storage.database import Json, Query, rows
from pitwatch.hub.storage.schema import incidents as stored
from pitwatch.hub.storage.store import Store

MAX_WAITING = 500
LATEST = 100
LINGER = timedelta(seconds=8)  # a warning that simply vanished would leave staff wondering


class Feed:
    def __init__(self, store: Store, floor: Floor, intake: Intake, escalate_after: float) -> None:
        self._store, self._floor, self._intake = store, floor, intake
        self._patience = timedelta(seconds=escalate_after)
        self.notify_problem: Callable[[], str] = lambda: ""
        self._held: tuple[int, list[tuple[Any, Json]]] = (-1, [])

    def status(self) -> Json:
        waiting = sa.select(sa.func.count()).select_from(stored).where(_is_waiting())
        return {
            "problem": self.problem(),
            "set_aside": self._store.count_aside(),
            "waiting": rows(self._store.engine, waiting)[0][0],
            "notify_problem": self.notify_problem(),
        }

    def problem(self) -> str:
        connection = self._intake.connection
        away = "" if connection.ready.is_set() else "The hub is not connected to the broker"
        return self._intake.problem or connection.problem or away

    def wait(self, seconds: float) -> bool:
        """Until an incident changes, and whether one has. It is for one thread only."""
        if has_changed := self._store.revised.wait(seconds):
            self._store.revised.clear()
        return has_changed

    def alerts(self) -> list[Json]:
        """Newest first. A withdrawn finding stays, since staff may have acted on it."""
        return self._as_now(self._standing())

    def last_known_alerts(self) -> list[Json]:
        """Even while the database is away."""
        with suppress(SQLAlchemyError):
            self._standing()
        return self._as_now(self._held[1])

    def _as_now(self, standing: list[tuple[Any, Json]]) -> list[Json]:
        now = datetime.now(UTC)
        return [
            incident | {"status": self._status(incident), "escalated": self._is_overdue(row, now)}
            for row, incident in standing
            if not (row.type == "warning" and row.withdrawn and now - row.withdrawn > LINGER)
        ]

    def _standing(self) -> list[tuple[Any, Json]]:
        if (revision := self._store.revision) != self._held[0]:
            recent = datetime.now(UTC) - LINGER
            found = {row.first: row for query in _queries(recent) for row in rows(self._store.engine, query)}
            newest = sorted(found.values(), key=lambda row: (row.time, row.first), reverse=True)
            self._held = revision, [(row, incidents.as_json(row)) for row in _in_sequence(newest)]
        return self._held[1]

    def _status(self, incident: Json) -> str:
        at = incident["table"], incident["journal"], incident["round"]
        status: str = incident["status"]
        return "provisional" if status == "lapsed" and self._floor.is_playing(*at) else status

    def _is_overdue(self, row: Any, now: datetime) -> bool:
        is_unanswered = row.type == "finding" and row.review == "open" and not row.withdrawal
        return bool(is_unanswered and not row.closed and now - row.received > self._patience)


def _is_waiting() -> sa.ColumnElement[bool]:
    return sa.and_(
        stored.c.review.in_(incidents.WAITING),
        stored.c.type == "finding",
        stored.c.withdrawal.is_(None),
        ~stored.c.closed,
        ~stored.c.shadow,
    )


def _queries(recent: datetime) -> list[Query]:
    query = incidents.select().where(~stored.c.shadow)
    is_shown = (
        (stored.c.type == "finding") | stored.c.withdrawal.is_(None) | (incidents.ENDING.c.received > recent)
    )
    return [query.where(_is_waiting()).limit(MAX_WAITING), query.where(is_shown).limit(LATEST)]


def _in_sequence(newest: list[Any]) -> list[Any]:
    """A table's clock may have been set back, so its later rounds take the first of its places."""
    own: dict[tuple[str, str], list[Any]] = {}
    for row in sorted(newest, key=lambda row: (row.round, row.first)):
        own.setdefault((row.table_id, row.journal), []).append(row)
    return [own[row.table_id, row.journal].pop() for row in newest]
