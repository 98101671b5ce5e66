"""Writing and reading the hub's records. No answer depends on the order in which messages arrived."""

import itertools
import json
import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from pitwatch.hub.dealers import assignments
from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import INSERTS, plain, rows, writing
from pitwatch.hub.storage.schema import identity, messages, rounds, set_aside
from pitwatch.hub.storage.sequence import place_of
from pitwatch.hub.surveillance.search import faces
from pitwatch.messaging.payloads import Alert, RoundEnded, Sequenced, Withdrawal
from pitwatch.messaging.topics import MalformedError
from pitwatch.records.message_builder import LEAD

KEPT_ASIDE = 1000
KEPT_BYTES = 16_384

_PLACE = ("table_id", "journal", "topic", "seq")
_INSERTS = {
    name: insert(messages).on_conflict_do_nothing().returning(*messages.c["key", *_PLACE])
    for name, insert in INSERTS.items()
}
_SEQS = sa.select(messages.c.seq).where(*(messages.c[name] == sa.bindparam(name) for name in _PLACE[:3]))
_EXTENT = _SEQS.with_only_columns(sa.func.count(), sa.func.min(messages.c.seq), sa.func.max(messages.c.seq))
_LAG = messages.c.seq - sa.func.row_number().over(order_by=messages.c.seq)  # the same all along a run
_LAGS = _SEQS.add_columns(_LAG.label("lag")).subquery()
_RUNS = (
    sa.select(sa.func.min(_LAGS.c.seq), sa.func.max(_LAGS.c.seq)).group_by(_LAGS.c.lag).order_by(_LAGS.c.lag)
)

Run = tuple[int, int]  # its first and last


class Letter(NamedTuple):
    """An event or alert, and its `text` as it came."""

    topic: str
    message: Sequenced
    text: str

    @property
    def place(self) -> dict[str, Any]:
        message = self.message
        return {
            "table_id": message.table,
            "journal": message.journal,
            "topic": self.topic,
            "seq": message.seq,
        }

    def as_row(self, received: datetime) -> dict[str, Any]:
        number = getattr(self.message, "round", None)
        return self.place | {"round": number, "received": received, "payload": self.text}


class Store:
    """`game_at` names a table's rules as they now are.

    Whenever an incident changes, so does `revision`, and `revised` is set.
    """

    def __init__(self, engine: sa.Engine, game_at: Callable[[str], str | None] = lambda _: None) -> None:
        self.engine, self.game_at = engine, game_at
        self.revision, self._revisions, self.revised = 0, itertools.count(1), threading.Event()

    def revise(self) -> None:
        self.revision = next(self._revisions)
        self.revised.set()

    def hub_id(self) -> str:
        return str(rows(self.engine, sa.select(identity))[0].hub)

    def add(self, *letters: Letter, are_imported: bool = False) -> None:
        """Store all or none. One that is here already is passed over, if it says the same."""
        if not letters:
            return
        now, has_alert = datetime.now(UTC), any(letter.topic == "alerts" for letter in letters)
        # A floor makes more events than a disk can flush. What a power cut undoes is a gap, which is filled.
        with writing(self.engine, flush=has_alert) as db:
            new = db.execute(_INSERTS[self.engine.name], [letter.as_row(now) for letter in letters])
            keys = {tuple(place): key for key, *place in new}
            for letter in letters:
                message, key = letter.message, keys.pop(tuple(letter.place.values()), None)
                if key is None:
                    _check_repeat(db, letter)
                elif isinstance(message, RoundEnded):
                    self._index(db, key, message, None if are_imported else now)
                elif isinstance(message, Alert | Withdrawal):
                    incidents.rebuild(db, RoundId(message.table, message.journal, message.round))
        if has_alert:
            self.revise()

    def _index(self, db: sa.Connection, key: int, ended: RoundEnded, received: datetime | None) -> None:
        at = RoundId(ended.table, ended.journal, ended.round)
        began = _began(ended)
        dealer = assignments.dealer_of(db, at, began, plain(ended.dealer_name or "") or None)
        facts = {
            "began": began,
            "message": key,
            "time": ended.time,
            "place": place_of(db, at, ended.time, received) if received else ended.time,
            "verdict": ended.report.verdict,
            "dealer": dealer,
            "game": plain(ended.game or self.game_at(ended.table) or "") or None,
            "faces": faces(ended.report),
            "shadow": ended.shadow,
        }
        db.execute(rounds.insert(), at._asdict() | facts)
        incidents.link(db, at, key, dealer)

    def put_aside(self, topic: str, reason: str, payload: bytes) -> int:
        """Keep the start of a malformed message while it is among the latest. Gives the count so far."""
        row = {
            "received": datetime.now(UTC),
            "topic": plain(topic),
            "reason": reason,
            "payload": payload[:KEPT_BYTES],
        }
        with writing(self.engine, flush=False) as db:
            key = db.execute(set_aside.insert().values(row).returning(set_aside.c.key)).scalar_one()
            db.execute(set_aside.delete().where(set_aside.c.key <= key - KEPT_ASIDE))
        return int(key)

    def count_aside(self) -> int:
        return int(rows(self.engine, sa.select(sa.func.max(set_aside.c.key)))[0][0] or 0)

    def runs(self, table: str, journal: str, topic: str) -> list[Run]:
        """The unbroken runs of `seq` that are stored, in order."""
        place = {"table_id": table, "journal": journal, "topic": topic}
        [(count, first, last)] = rows(self.engine, _EXTENT.params(place))
        if not count or count == last - first + 1:  # the usual case, which needs no sorting
            return [(first, last)] if count else []
        return [(first, last) for first, last in rows(self.engine, _RUNS.params(place))]

    def has_round(self, at: RoundId) -> bool:
        return bool(rows(self.engine, sa.select(messages.c.key).where(at.within(messages)).limit(1)))

    def is_in_shadow(self, at: RoundId) -> bool:
        first = sa.select(messages.c.payload).where(at.within(messages)).limit(1)
        return any(json.loads(row.payload).get("shadow") for row in rows(self.engine, first))

    def round_messages(self, at: RoundId) -> list[Any]:
        """Each with its `key`, `topic` and `payload`, in order. The end has a `verdict` and `game`."""
        query = sa.select(
            *messages.c["key", "topic", "seq", "payload"], *rounds.c["verdict", "game"]
        ).outerjoin(rounds)
        return sorted(
            rows(self.engine, query.where(at.within(messages))), key=lambda row: (row.topic, row.seq)
        )


def _began(ended: RoundEnded) -> datetime:
    """When the table said that the round had started, or its first move if that was earlier."""
    played = timedelta(seconds=min(max((ended.duration or 0) - LEAD, 0), 86_400))
    return min([ended.time - played, *(step.time for step in ended.moves)])


def _check_repeat(db: sa.Connection, letter: Letter) -> None:
    earlier = db.execute(sa.select(messages.c.payload).filter_by(**letter.place)).scalar_one()
    if json.loads(earlier) != json.loads(letter.text):
        raise MalformedError(f"seq {letter.message.seq} is already stored with other contents")
