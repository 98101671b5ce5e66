"""Writing and reading the hub's records. No answer depends on the order in which messages arrived."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from pitwatch.hub.schema import alerts, identity, messages, rounds, set_aside, tables
from pitwatch.messaging.payloads import Alert, RoundEnded, Sequenced, Withdrawal
from pitwatch.messaging.topics import MalformedError

Json = dict[str, Any]

KEPT_ASIDE = 1000
KEPT_BYTES = 16_384


class Store:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def hub_id(self) -> str:
        return str(self._rows(sa.select(identity))[0].hub)

    def table_names(self) -> dict[str, str]:
        return {row.table_id: row.name for row in self._rows(sa.select(tables))}

    def name_table(self, table: str, name: str) -> None:
        name = name.replace("\0", "")  # PostgreSQL cannot hold one
        with self._engine.begin() as db:
            if not db.execute(tables.update().filter_by(table_id=table).values(name=name)).rowcount:
                db.execute(tables.insert().values(table_id=table, name=name))

    def add(self, topic: str, message: Sequenced, text: str) -> bool:
        """Store an event or alert. False if it was here already."""
        place = {"table_id": message.table, "journal": message.journal, "topic": topic, "seq": message.seq}
        if earlier := self._rows(sa.select(messages.c.payload).filter_by(**place)):
            if json.loads(earlier[0].payload) != json.loads(text):
                raise MalformedError(f"seq {message.seq} is already stored with other contents")
            return False
        content = {"round": getattr(message, "round", None), "received": datetime.now(UTC), "payload": text}
        with self._engine.begin() as db:
            key = db.scalar(messages.insert().values(place | content).returning(messages.c.key))
            index = {"message": key, "table_id": message.table, "time": message.time}
            if isinstance(message, RoundEnded):
                db.execute(rounds.insert().values(index | {"verdict": message.report.verdict}))
            elif isinstance(message, Alert | Withdrawal):
                link = message.model_dump(include={"id", "type", "replaces"})
                db.execute(alerts.insert().values(index | link))
        return True

    def put_aside(self, topic: str, reason: str, payload: bytes) -> None:
        """Keep the start of a malformed message, for as long as it is among the latest."""
        row = {
            "received": datetime.now(UTC),
            "topic": topic,
            "reason": reason,
            "payload": payload[:KEPT_BYTES],
        }
        with self._engine.begin() as db:
            key = db.execute(set_aside.insert().values(row).returning(set_aside.c.key)).scalar_one()
            db.execute(set_aside.delete().where(set_aside.c.key <= key - KEPT_ASIDE))

    def count_aside(self) -> int:
        return int(self._rows(sa.select(sa.func.max(set_aside.c.key)))[0][0] or 0)

    def seqs(self, table: str, journal: str, topic: str, after: int) -> list[int]:
        query = sa.select(messages.c.seq).filter_by(table_id=table, journal=journal, topic=topic)
        return [row.seq for row in self._rows(query.where(messages.c.seq > after).order_by(messages.c.seq))]

    def standing_alerts(self, limit: int, withdrawn_since: datetime) -> list[tuple[Json, Json | None]]:
        """The newest alerts that no other has taken the place of, each with its withdrawal if it has one.

        A withdrawn finding stays, since staff may have acted on it; a withdrawn warning soon goes.
        """
        later, later_message = alerts.alias(), messages.alias()
        still_shown = (alerts.c.type == "finding") | (later.c.time >= withdrawn_since)
        query = (
            sa.select(messages.c.payload, later_message.c.payload)
            .join_from(alerts, messages)
            .outerjoin(later, (later.c.table_id == alerts.c.table_id) & (later.c.replaces == alerts.c.id))
            .outerjoin(later_message, later_message.c.key == later.c.message)
            .where(alerts.c.type != "withdrawal")
            .where(later.c.message.is_(None) | ((later.c.type == "withdrawal") & still_shown))
            .order_by(alerts.c.time.desc(), messages.c.seq.desc())
            .limit(limit)
        )
        return [(json.loads(alert), end and json.loads(end)) for alert, end in self._rows(query)]

    def ended_rounds(
        self, limit: int, table: str | None = None, verdict: str | None = None, before: datetime | None = None
    ) -> list[Json]:
        """The `round_ended` messages that match, newest first."""
        query = sa.select(messages.c.payload).join_from(rounds, messages)
        if table:
            query = query.where(rounds.c.table_id == table)
        if verdict:
            query = query.where(rounds.c.verdict == verdict)
        if before:
            query = query.where(rounds.c.time < before)
        query = query.order_by(rounds.c.time.desc(), messages.c.seq.desc()).limit(limit)
        return [json.loads(row.payload) for row in self._rows(query)]

    def round_events(self, table: str, journal: str, number: int) -> list[str]:
        """One round's events, in the order in which its table made them."""
        query = sa.select(messages.c.payload).filter_by(table_id=table, journal=journal, round=number)
        return [row.payload for row in self._rows(query.filter_by(topic="events").order_by(messages.c.seq))]

    def _rows(self, query: sa.Executable) -> list[Any]:
        with self._engine.connect() as db:
            return list(db.execute(query))
