"""What staff tell tables. A command is stored first, and repeated at each heartbeat until it is answered."""

import threading
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Literal

import sqlalchemy as sa

from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.dealers import assignments
from pitwatch.hub.pit import closures
from pitwatch.hub.pit.floor import Floor, Named
from pitwatch.hub.storage.database import Json, plain, rows, writing
from pitwatch.hub.storage.schema import commands
from pitwatch.messaging.payloads import Command, DealerChange, GameChange, Health, Hold, SendClip, SendPicture
from pitwatch.messaging.topics import TOPICS, encode

# `sent` is as far as it goes with a table whose software answers no command.
Status = Literal["pending", "done", "failed", "replaced", "sent"]

REPEAT_AFTER = 1.5  # seconds
# By then another dealer may have come on. A hold is never given up.
PATIENCE = {
    "dealer_change": timedelta(minutes=30),
    "send_picture": timedelta(seconds=15),
    "hold": timedelta.max,
}
USUAL_PATIENCE = timedelta(minutes=2)
SHOWN_FOR = {"done": 10.0, "sent": 10.0, "failed": 600.0}  # seconds on the table's tile
NO_ANSWER = "The table did not answer."
_UNSHOWN = (Hold, SendClip, SendPicture)


@dataclass
class _Given:
    command: Command
    status: Status = "pending"
    reason: str = ""
    changed: float = field(default_factory=monotonic)
    sent: float = float("-inf")

    @property
    def subject(self) -> tuple[object, ...]:
        """A later command with the same subject takes this one's place."""
        command = self.command
        return command.type, getattr(command, "journal", None), getattr(command, "round", None)

    def as_json(self) -> Json:
        command = self.command
        name = command.rules.get("name") if isinstance(command, GameChange) else None
        what = {"id": command.id, "type": command.type, "name": getattr(command, "dealer_name", name)}
        return what | {"time": command.time.isoformat(), "status": self.status, "reason": self.reason}


class Commands:
    """Every method is safe on any thread. `send` publishes a command, while `connected` is set."""

    def __init__(
        self, engine: sa.Engine, floor: Floor, send: Callable[[Command], object], connected: threading.Event
    ) -> None:
        self._engine, self._floor, self._send, self._connected = engine, floor, send, connected
        self._lock = threading.RLock()
        self._latest: dict[str, dict[tuple[object, ...], _Given]] = defaultdict(dict)  # by table and subject
        for row in rows(engine, sa.select(commands).filter_by(status="pending").order_by(commands.c.key)):
            self._remember(_Given(TOPICS["commands"].payload.validate_json(row.payload)))
        for table, dealer in assignments.unended(engine).items():
            floor.update(table, named=Named(dealer))
        for table in closures.closed_now(engine):
            floor.update(table, is_closed=True)

    def give(self, command: Command, actor: Actor | None = None, action: str = "", detail: str = "") -> str:
        """Gives its id. With an `action`, the audit log gets its line in the same transaction."""
        table, id = command.table, uuid.uuid4().hex
        with self._lock:
            now = self._floor.time_at(table)
            given = _Given(command.model_copy(update={"id": id, "table_time": now}))
            earlier = self._latest[table].get(given.subject)
            with writing(self._engine) as db:
                if earlier and earlier.status == "pending":
                    _store(db, earlier, "replaced")
                row = {"id": id, "table_id": table, "payload": encode(given.command)}
                db.execute(commands.insert().values(row | {"status": "pending", "reason": ""}))
                if isinstance(command, DealerChange):
                    assignments.begin(db, table, now, command.dealer_name)
                if actor and action:
                    audit_log.record(db, actor, action, table, detail)
            if isinstance(command, DealerChange):
                self._floor.update(table, named=Named(command.dealer_name))
            self._remember(given)
            known = self._floor.tables.get(table)
            if known and known.health and known.is_reporting and self._connected.is_set():
                self._repeat(given, known.health)
        return id

    def outcome(self, id: str) -> Json | None:
        """The command's `status`, and the `reason` why it failed."""
        found = rows(self._engine, sa.select(*commands.c["id", "status", "reason"]).filter_by(id=id))
        return found[0]._asdict() if found else None

    def set_closed(self, actor: Actor, table: str, closed: bool) -> None:
        """Closing signs the dealer off, so that whoever opens the table does not deal under that name."""
        with self._lock:
            if self._floor.tables[table].is_closed == closed:
                return
            now = self._floor.time_at(table)
            change = self._latest[table].pop(("dealer_change", None, None), None) if closed else None
            with writing(self._engine) as db:
                (closures.begin if closed else closures.end)(db, table, now)
                if closed:
                    assignments.begin(db, table, now, None)
                if change and change.status == "pending":
                    _store(db, change, "replaced")
                audit_log.record(db, actor, "close table" if closed else "open table", table)
            self._floor.update(table, is_closed=closed, **({"named": Named(None)} if closed else {}))
            self._show(table)

    def hear(self, health: Health, retained: bool) -> None:
        if not self._latest.get(health.table):  # nearly always
            return
        refusals = {answer.id: answer.refusal for answer in health.answers or ()}
        with self._lock:
            for given in list(self._latest[health.table].values()):
                is_open = given.status == "pending" or given.reason == NO_ANSWER
                if is_open and (refusal := refusals.get(given.command.id or "")) is not None:
                    self._settle(given, "failed" if refusal else "done", plain(refusal))
                elif given.status == "pending" and not retained and not self._gives_up(given):
                    self._repeat(given, health)

    def expire(self) -> None:
        """Give up on commands that have waited too long, and clear tiles of old news."""
        with self._lock:
            for table, latest in self._latest.items():
                for subject, given in list(latest.items()):
                    if given.status == "pending":
                        self._gives_up(given)
                    elif monotonic() - given.changed > SHOWN_FOR[given.status]:
                        del latest[subject]
                        self._show(table)

    def _gives_up(self, given: _Given) -> bool:
        patience = PATIENCE.get(given.command.type, USUAL_PATIENCE)
        if is_late := datetime.now(UTC) - given.command.time > patience:
            self._settle(given, "failed", NO_ANSWER)
        return is_late

    def _repeat(self, given: _Given, health: Health) -> None:
        if monotonic() - given.sent > REPEAT_AFTER:
            given.sent = monotonic()
            self._send(given.command)
            if health.answers is None:  # it would obey a repeat again
                self._settle(given, "sent")

    def _settle(self, given: _Given, status: Status, reason: str = "") -> None:
        command, table = given.command, given.command.table
        now = self._floor.time_at(table)
        with writing(self._engine) as db:
            _store(db, given, status, reason)
            if isinstance(command, DealerChange) and status == "failed":
                assignments.begin(db, table, now, None)  # nobody is charged while nobody is known
            elif isinstance(command, DealerChange):
                assignments.end(db, table, now)
        given.status, given.reason, given.changed = status, reason, monotonic()
        if isinstance(command, DealerChange):
            self._floor.update(table, named=self._named(command, status))
        self._show(table)

    def _named(self, change: DealerChange, status: Status) -> Named | None:
        if status == "failed":
            return Named(None)
        state = self._floor.tables[change.table].state
        return Named(change.dealer_name, state.round) if state and state.round else None

    def _remember(self, given: _Given) -> None:
        self._latest[given.command.table][given.subject] = given
        self._show(given.command.table)

    def _show(self, table: str) -> None:
        """The pit is not told which rounds surveillance holds."""
        shown = (given for given in self._latest[table].values() if not isinstance(given.command, _UNSHOWN))
        if table in self._floor.tables:
            self._floor.update(table, commands=tuple(given.as_json() for given in shown))


def _store(db: sa.Connection, given: _Given, status: Status, reason: str = "") -> None:
    db.execute(commands.update().filter_by(id=given.command.id).values(status=status, reason=reason))
