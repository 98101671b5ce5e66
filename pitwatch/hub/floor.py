"""What every table is doing now. This lives in memory: tables repeat it every few seconds."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from time import monotonic
from typing import Any, Literal

from pitwatch.messaging.payloads import Availability, Health, State

SILENT_AFTER = 10.0  # seconds, or five missed health messages

Status = Literal["watching", "degraded", "blind", "silent", "stopped", "offline"]


@dataclass(frozen=True)
class Table:
    id: str
    name: str
    availability: Availability | None = None
    health: Health | None = None
    state: State | None = None
    heard: float = float("-inf")  # on our own clock, since a table's may be wrong
    missing: int = 0  # messages that the broker accepted but we do not have

    @property
    def status(self) -> Status:
        """Only a table that keeps telling us that all is well is `watching`."""
        if self.availability == "stopped" or self.availability == "offline":
            return self.availability
        if not self.health or monotonic() - self.heard > SILENT_AFTER:
            return "silent"
        if self.health.camera.status != "ok":
            return "blind"
        parts = (self.health.shoe, self.health.recorder, self.health.calibration, self.health.delivery)
        return "degraded" if self.missing or any(part.status == "fault" for part in parts) else "watching"

    @property
    def live_state(self) -> State | None:
        """The felt, unless what we hold of it may be out of date."""
        return self.state if self.status in ("watching", "degraded") else None

    def as_json(self) -> dict[str, Any]:
        return {
            "table": self.id,
            "name": self.name,
            "status": self.status,
            "missing": self.missing,
            "health": self.health and self.health.model_dump(mode="json"),
            "state": (state := self.live_state) and state.model_dump(mode="json"),
        }


class Floor:
    """One thread writes and many read, so a change replaces a whole `Table`."""

    def __init__(self, names: dict[str, str]) -> None:
        self.tables = {table: Table(table, name) for table, name in names.items()}

    def update(self, table: str, **changes: Any) -> None:
        self.tables[table] = replace(self.tables.get(table) or Table(table, table), **changes)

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
