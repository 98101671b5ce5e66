"""Writing and reading the hub's records. No answer depends on the order in which messages arrived."""

import itertools
import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from pitwatch.hub import incidents
from pitwatch.hub.database import plain, rows, writing
from pitwatch.hub.incidents import RoundId
from pitwatch.hub.schema import identity, messages, rounds, set_aside
from pitwatch.hub.search import faces
from pitwatch.messaging.payloads import Alert, RoundEnded, Sequenced, Withdrawal
from pitwatch.messaging.topics import MalformedError

KEPT_ASIDE = 1000
KEPT_BYTES = 16_384

# Every message runs these, and building a statement takes longer than running it.
_AT_PLACE = [messages.c[name] == sa.bindparam(name) for name in ("table_id", "journal", "topic")]
_EARLIER = sa.select(messages.c.payload).where(*_AT_PLACE, messages.c.seq == sa.bindparam("seq"))
_SEQS = sa.select(messages.c.seq).where(*_AT_PLACE, messages.c.seq > sa.bindparam("after"))
_INSERT = messages.insert().returning(messages.c.key)


class Store:
    """`game_at` names a table's rules as they now are. `revision` changes whenever an incident does."""

    def __init__(self, engine: sa.Engine, game_at: Callable[[str], str | None] = lambda _: None) -> None:
        self.engine, self.game_at = engine, game_at
        self.revision, self._revisions = 0, itertools.count(1)

    def revise(self) -> None:
        self.revision = next(self._revisions)

    def hub_id(self) -> str:
        return str(self._rows(sa.select(identity))[0].hub)

    def add(self, topic: str, message: Sequenced, text: str) -> bool:
        """Store an event or alert. False if it was here already."""
        place = {"table_id": message.table, "journal": message.journal, "topic": topic, "seq": message.seq}
        content = {"round": getattr(message, "round", None), "received": datetime.now(UTC), "payload": text}
        # A floor makes more events than a disk can flush. What a power cut undoes is a gap, which is filled.
        with writing(self.engine, flush=topic == "alerts") as db:
            if earlier := db.scalar(_EARLIER, place):
                if json.loads(earlier) != json.loads(text):
                    raise MalformedError(f"seq {message.seq} is already stored with other contents")
                return False
            key = db.execute(_INSERT, place | content).scalar_one()
            if isinstance(message, RoundEnded):
                self._index(db, key, message)
            elif isinstance(message, Alert | Withdrawal):
                incidents.rebuild(db, RoundId(message.table, message.journal, message.round))
        if topic == "alerts":
            self.revise()
        return True

    def _index(self, db: sa.Connection, key: int, ended: RoundEnded) -> None:
        at = RoundId(ended.table, ended.journal, ended.round)
        facts = {
            "message": key,
            "time": ended.time,
            "verdict": ended.report.verdict,
            "dealer": plain(ended.dealer_name or "") or None,
            "game": plain(self.game_at(ended.table) or "") or None,
            "faces": faces(ended.report),
        }
        db.execute(rounds.insert(), at._asdict() | facts)
        incidents.link(db, at, key)

    def put_aside(self, topic: str, reason: str, payload: bytes) -> None:
        """Keep the start of a malformed message, for as long as it is among the latest."""
        row = {
            "received": datetime.now(UTC),
            "topic": plain(topic),
            "reason": reason,
            "payload": payload[:KEPT_BYTES],
        }
        with writing(self.engine, flush=False) as db:
            key = db.execute(set_aside.insert().values(row).returning(set_aside.c.key)).scalar_one()
            db.execute(set_aside.delete().where(set_aside.c.key <= key - KEPT_ASIDE))

    def count_aside(self) -> int:
        return int(self._rows(sa.select(sa.func.max(set_aside.c.key)))[0][0] or 0)

    def seqs(self, table: str, journal: str, topic: str, after: int) -> list[int]:
        with self.engine.connect() as db:
            return sorted(
                db.scalars(_SEQS, {"table_id": table, "journal": journal, "topic": topic, "after": after})
            )

    def has_round(self, at: RoundId) -> bool:
        return bool(self._rows(sa.select(messages.c.key).where(at.within(messages)).limit(1)))

    def round_messages(self, at: RoundId) -> list[Any]:
        """Each with its `key`, `topic` and `payload`, in order. The end has a `verdict` and `game`."""
        query = sa.select(
            *messages.c["key", "topic", "seq", "payload"], *rounds.c["verdict", "game"]
        ).outerjoin(rounds)
        return sorted(self._rows(query.where(at.within(messages))), key=lambda row: (row.topic, row.seq))

    def _rows(self, query: sa.Executable) -> list[Any]:
        return rows(self.engine, query)
