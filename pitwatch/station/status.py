"""A table's retained topics, health and state, posted when they change."""

import logging
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from time import monotonic
from typing import Any

from calibration.view_check import MOVED
from pitwatch.messaging.payloads import Answer, Condition, Health, State
from pitwatch.records.outbox import Outbox
from pitwatch.station.broker_link import BrokerLink
from pitwatch.station.config import TableConfig
from table_state.observations import Sensor, SensorName

log = logging.getLogger(__name__)

HEARTBEAT = 2.0  # seconds
_BARE: dict[str, Any] = {"dealer": [], "boxes": [], "round": None}


class Status:
    """`on_change` hears of each piece of the table's own equipment that fails or recovers."""

    def __init__(
        self,
        config: TableConfig,
        journal: str,
        outbox: Outbox,
        broker_link: BrokerLink,
        on_change: Callable[[str, bool, str], None],
    ) -> None:
        self._config, self._journal, self._outbox, self._broker_link = config, journal, outbox, broker_link
        self._on_change = on_change
        self.health: Health | None = None
        self._felt: dict[str, Any] | None = None
        self._parts: dict[str, Condition] = {}
        self._answers: list[Answer] = []
        self._beat = 0.0

    def show_felt(self, round_number: int | None, view: dict[str, Any]) -> None:
        felt = _BARE if self._config.shadow else view | {"round": round_number}
        if felt != self._felt:
            self._felt = felt
            self._broker_link.post("state", State.model_validate(self._envelope() | felt))

    def show_answers(self, answers: list[Answer]) -> None:
        """They go with the next health, which a new one makes due at once."""
        if not set(answers) <= set(self._answers):
            self._beat = float("-inf")
        self._answers = answers

    def show_health(
        self, sensors: Mapping[SensorName, Sensor], problems: Mapping[str, str | None], *, now: bool = False
    ) -> None:
        """A problem is empty for a part that is well, and None for one that the table does not have."""
        camera, shoe = _problem(sensors.get("camera")), _problem(sensors.get("shoe"))
        bump = camera if camera and camera.startswith(MOVED) else ""
        everything = {"camera": camera, "shoe": shoe, "calibration": bump, **problems}
        parts = {name: _condition(problem) for name, problem in everything.items()}
        if now or parts != self._parts or monotonic() - self._beat >= HEARTBEAT:
            self._tell_changes(parts)
            self._parts, self._beat = parts, monotonic()
            details = {
                "name": self._config.name or self._config.table,
                "rules": self._config.rules.name,
                "answers": self._answers,
                "shadow": self._config.shadow,
                "rescued": self._outbox.rescued(),
                "outbox": self._outbox.depth(),
                "delivered": {topic: self._outbox.delivered(topic) for topic in ("events", "alerts")},
                "refused": {
                    topic: seqs for topic in ("events", "alerts") if (seqs := self._outbox.passed_over(topic))
                },
                "expired": {topic: self._outbox.expired(topic) for topic in ("events", "alerts")},
            }
            self.health = Health.model_validate(self._envelope() | parts | details)
            self._broker_link.post("health", self.health)

    def _envelope(self) -> dict[str, Any]:
        return {"table": self._config.table, "time": datetime.now(UTC), "journal": self._journal}

    def _tell_changes(self, parts: dict[str, Condition]) -> None:
        for name, part in parts.items():
            was = self._parts[name].reason if name in self._parts else ""
            # The broker link and the camera report their own faults.
            if part.reason == was or name in ("delivery", "calibration"):
                continue
            if part.reason:
                log.warning("Fault in the %s: %s", name, part.reason)
            else:
                log.info("No more fault in the %s.", name)
            if name != "uploads":
                self._on_change(name, not part.reason, part.reason)


def _problem(sensor: Sensor | None) -> str | None:
    return None if sensor is None else "" if sensor.ok else sensor.reason or "out of service"


def _condition(problem: str | None) -> Condition:
    return Condition(
        status="absent" if problem is None else "fault" if problem else "ok", reason=problem or ""
    )
