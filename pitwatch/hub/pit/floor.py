"""What every table is doing now. This lives in memory: tables repeat it every few seconds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from time import monotonic
from typing import Any, Literal

from pitwatch.messaging.payloads import Availability, Condition, Health, State

SILENT_AFTER = 10.0  # seconds, or five missed health messages

Status = Literal["watching", "degraded", "blind", "silent", "stopped", "offline", "retired"]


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
    is_retired: bool = False

    @property
    def status(self) -> Status:
        """Only a table that keeps telling us that all is well is `watching`."""
        if self.is_retired:
            return "retired"
        if self.availability == "stopped" or self.availability == "offline":
            return self.availability
        if not self.health or monotonic() - self.heard > SILENT_AFTER:
            return "silent"
        if self.health.camera.status != "ok":
            return "blind"
        return "degraded" if self.missing or self._has_fault else "watching"

    @property
    def is_reporting(self) -> bool:
        return self.status in ("watching", "degraded", "blind")

    @cached_property
    def _parts(self) -> dict[str, Condition]:
        fields = vars(self.health) if self.health else {}
        return {name: part for name, part in fields.items() if type(part) is Condition}

    @cached_property
    def _has_fault(self) -> bool:
        return any(part.status == "fault" for part in self._parts.values())

    @property
    def live_state(self) -> State | None:
        """The felt, unless what we hold of it may be out of date."""
        return self.state if self.status in ("watching", "degraded") else None

    def as_json(self) -> dict[str, Any]:
        return self.glance() | {"health": self.health}

    def glance(self) -> dict[str, Any]:
        """What a display shows, which a mere heartbeat does not change."""
        parts = self._parts if self.is_reporting else {}
        return {
            "table": self.id,
            "name": self.name,
            "pit": self.pit,
            "status": self.status,
            "missing": self.missing,
            "game": self.game,
            "dealer_name": self.state.dealer_name if self.state and parts else None,
            "parts": {name: {"status": part.status, "reason": part.reason} for name, part in parts.items()},
            "last_heard": self.health.time.isoformat() if self.health and not parts else None,
            "state": self.live_state,
        }

    @property
    def game(self) -> str | None:
        return self.health.rules if self.health else None


class Floor:
    """One thread writes and many read, so a change replaces a whole `Table`."""

    def __init__(self, names: dict[str, str], pit_of: Callable[[str], str | None] = lambda _: None) -> None:
        self._pit_of = pit_of
        self.tables = {table: Table(table, name, pit_of(table)) for table, name in names.items()}

    def update(self, table: str, **changes: Any) -> None:
        known = self.tables.get(table) or Table(table, table, self._pit_of(table))
        self.tables[table] = replace(known, **changes)

    def retire_only(self, retired: set[str]) -> None:
        for table in self.all():
            if table.is_retired != (table.id in retired):
                self.update(table.id, is_retired=not table.is_retired)

    def game_at(self, table: str) -> str | None:
        return self.tables[table].game if table in self.tables else None

    def hear(self, health: Health, retained: bool) -> None:
        if retained:  # the broker may have held it for days
            age = abs((datetime.now(UTC) - health.time).total_seconds())
            self.update(health.table, name=health.name, health=health, heard=monotonic() - age)
        else:
            self.update(
                health.table, name=health.name, health=health, heard=monotonic(), availability="online"
            )

    def all(self) -> list[Table]:
        return list(self.tables.values())

    def is_playing(self, table: str, journal: str, number: int) -> bool:
        """Whether this very round is under the camera now."""
        state = self.tables[table].live_state if table in self.tables else None
        return state is not None and (state.journal, state.round) == (journal, number)
