"""What every table is doing now. This lives in memory: tables repeat it every few seconds."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Any, Literal, NamedTuple

from pitwatch.messaging.payloads import Availability, Condition, Health, State

SILENT_AFTER = 10.0  # seconds, or five missed health messages
CLOCKS_AGREE = 10.0  # seconds of difference that are let pass

Status = Literal[
    "watching", "degraded", "blind", "silent", "stopped", "offline", "closed", "retired", "shadow"
]


class Named(NamedTuple):
    """The dealer, while the table has another name: until it is told, or until this `round` ends."""

    dealer: str | None
    round: int | None = None


@dataclass(frozen=True)
class Table:
    id: str
    name: str
    pit: str | None = None
    availability: Availability | None = None
    health: Health | None = None
    state: State | None = None
    heard: float = float("-inf")  # on our own clock, since a table's may be wrong
    missing: int = 0  # messages that the broker accepted but we do not have
    ahead: float | None = None  # seconds by which its last health seemed ahead of our clock
    clock_fault: str = ""
    key_fault: str = ""
    is_retired: bool = False
    is_closed: bool = False
    is_in_shadow: bool = False
    named: Named | None = None
    commands: tuple[dict[str, Any], ...] = ()  # those that staff have lately given it
    latest_round: tuple[str, int] | None = None  # the journal and number of the last seen on the felt
    parts: dict[str, dict[str, str]] = field(default_factory=dict)  # `changed` works these two out
    has_fault: bool = False

    def changed(self, changes: dict[str, Any]) -> "Table":
        """A floor makes 500 of these a second, which `dataclasses.replace` is too slow for."""
        table = object.__new__(Table)
        vars(table).update(vars(self), **changes)
        if not changes.keys().isdisjoint(("health", "clock_fault", "key_fault")):
            vars(table).update(table._conditions())
        return table

    def _conditions(self) -> dict[str, Any]:
        fields = vars(self.health) if self.health else {}
        parts = {name: vars(part) for name, part in fields.items() if type(part) is Condition}
        for name, reason in (("clock", self.clock_fault), ("uploads", self.key_fault)):
            if reason:  # which the table cannot know of
                parts[name] = {"status": "fault", "reason": reason}
        return {"parts": parts, "has_fault": "fault" in [part["status"] for part in parts.values()]}

    @property
    def status(self) -> Status:
        if self.is_retired or not (self.is_in_shadow or self.is_closed):
            return self._status_if_open
        return "shadow" if self.is_in_shadow else "closed"

    @property
    def is_resting(self) -> bool:
        return self.is_closed or self.is_retired

    @property
    def _status_if_open(self) -> Status:
        """Only a table that keeps telling us that all is well is `watching`."""
        if self.is_retired:
            return "retired"
        if self.availability == "stopped" or self.availability == "offline":
            return self.availability
        if not self.health or monotonic() - self.heard > SILENT_AFTER:
            return "silent"
        if self.health.camera.status != "ok":
            return "blind"
        return "degraded" if self.missing or self.has_fault else "watching"

    @property
    def is_reporting(self) -> bool:
        return self._status_if_open in ("watching", "degraded", "blind")

    @property
    def live_state(self) -> State | None:
        """The felt, unless what we hold of it may be out of date."""
        is_watched = self._status_if_open in ("watching", "degraded")
        return self.state if is_watched and not self.is_in_shadow else None

    @property
    def dealer(self) -> str | None:
        state = self.state if self.state and self.is_reporting else None
        if self.named and self.named.round in (None, state and state.round):
            return self.named.dealer
        return state.dealer_name if state else None

    def as_json(self) -> dict[str, Any]:
        return self.glance() | {"health": self.health}

    def glance(self) -> dict[str, Any]:
        """What a display shows, which a mere heartbeat does not change."""
        parts = self.parts if self.is_reporting else {}
        return {
            "table": self.id,
            "name": self.name,
            "pit": self.pit,
            "status": self.status,
            "missing": self.missing,
            "game": self.game,
            "dealer_name": self.dealer,
            "parts": parts,
            "last_heard": self.health.time.isoformat() if self.health and not parts else None,
            "state": self.live_state,
            **({"commands": self.commands} if self.commands else {}),
            **({"status_in_shadow": self._status_if_open} if self.is_in_shadow else {}),
        }

    @property
    def game(self) -> str | None:
        return self.health.rules if self.health else None


class Floor:
    """Readers take no lock, so a change replaces a whole `Table`."""

    def __init__(self, names: dict[str, str], pit_of: Callable[[str], str | None] = lambda _: None) -> None:
        self._pit_of, self._lock = pit_of, threading.Lock()
        self.tables = {table: Table(table, name, pit_of(table)) for table, name in names.items()}

    def update(self, table: str, **changes: Any) -> None:
        if (state := changes.get("state")) and state.round:
            changes["latest_round"] = state.journal, state.round
        with self._lock:
            known = self.tables.get(table) or Table(table, table, self._pit_of(table))
            self.tables[table] = known.changed(changes)

    def time_at(self, table: str) -> datetime:
        """What the table's own clock says now. Its rounds bear that time, right or wrong."""
        known = self.tables.get(table)
        if not known or not known.health:
            return datetime.now(UTC)
        return known.health.time + timedelta(seconds=monotonic() - known.heard)

    def retire_only(self, retired: set[str]) -> None:
        for table in self.all():
            if table.is_retired != (table.id in retired):
                self.update(table.id, is_retired=not table.is_retired)

    def put_in_shadow(self, names: dict[str, str]) -> None:
        for table, name in names.items():
            if table not in self.tables or not self.tables[table].is_in_shadow:
                self.update(table, name=name, is_in_shadow=True)

    def show_key_faults(self, tables: set[str], reason: str) -> None:
        for table in self.all():
            if bool(table.key_fault) != (table.id in tables):
                self.update(table.id, key_fault="" if table.key_fault else reason)

    def game_at(self, table: str) -> str | None:
        return self.tables[table].game if table in self.tables else None

    def hear(self, health: Health, retained: bool) -> None:
        if retained:  # the broker may have held it for days
            age = abs((datetime.now(UTC) - health.time).total_seconds())
            self.update(health.table, name=health.name, health=health, heard=monotonic() - age)
        else:
            news = {"name": health.name, "health": health, "heard": monotonic(), "availability": "online"}
            self.update(health.table, **news, **self._compare_clocks(health))

    def _compare_clocks(self, health: Health) -> dict[str, Any]:
        """A health that was held up also seems behind, but the next does not seem so by the same amount."""
        ahead, known = (health.time - datetime.now(UTC)).total_seconds(), self.tables.get(health.table)
        fault = known.clock_fault if known and abs(ahead) > CLOCKS_AGREE else ""
        if known and known.ahead is not None and abs(ahead) > CLOCKS_AGREE:
            drift, apart = abs(ahead - known.ahead), monotonic() - known.heard
            if apart > 1 and drift < apart / 4:
                way = "ahead of" if ahead > 0 else "behind"
                fault = f"Its clock is {_roughly(abs(ahead))} {way} the hub's."
        return {"ahead": ahead, "clock_fault": fault}

    def all(self) -> list[Table]:
        return list(self.tables.values())

    def is_playing(self, table: str, journal: str, number: int) -> bool:
        """Whether this very round is under the camera now."""
        state = self.tables[table].live_state if table in self.tables else None
        return state is not None and (state.journal, state.round) == (journal, number)


def _roughly(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"about {round(seconds, -1):.0f} seconds"
