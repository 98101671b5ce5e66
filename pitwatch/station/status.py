"""A table's retained topics, health and state, posted when they change."""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime
from time import monotonic
from typing import Any

from pitwatch.messaging.payloads import Condition, Health, State
from pitwatch.records.outbox import Outbox
from pitwatch.station.config import TableConfig
from pitwatch.station.courier import Courier
from table_state.observations import Sensor, SensorName

log = logging.getLogger(__name__)

HEARTBEAT = 2.0  # seconds


class Status:
    def __init__(self, config: TableConfig, journal: str, outbox: Outbox, courier: Courier) -> None:
        self._config, self._journal, self._outbox, self._courier = config, journal, outbox, courier
        self._felt: dict[str, Any] | None = None
        self._parts: dict[str, Condition] = {}
        self._beat = 0.0

    def show_felt(self, round_number: int | None, view: dict[str, Any]) -> None:
        felt = view | {"round": round_number}
        if felt != self._felt:
            self._felt = felt
            self._courier.post("state", State.model_validate(self._envelope() | felt))

    def show_health(self, sensors: Mapping[SensorName, Sensor], *, now: bool = False) -> None:
        problem = self._courier.problem
        parts = {
            "camera": _condition(sensors.get("camera")),
            "shoe": _condition(sensors.get("shoe")),
            "recorder": Condition(status="absent"),
            "calibration": Condition(status="ok"),  # a station whose layout does not fit never starts
            "delivery": Condition(status="fault" if problem else "ok", reason=problem),
        }
        if now or parts != self._parts or monotonic() - self._beat >= HEARTBEAT:
            self._log_changes(parts)
            self._parts, self._beat = parts, monotonic()
            details = {
                "name": self._config.name or self._config.table,
                "rules": self._config.rules.name,
                "outbox": self._outbox.depth(),
                "delivered": {topic: self._outbox.delivered(topic) for topic in ("events", "alerts")},
            }
            self._courier.post("health", Health.model_validate(self._envelope() | parts | details))

    def _envelope(self) -> dict[str, Any]:
        return {"table": self._config.table, "time": datetime.now(UTC), "journal": self._journal}

    def _log_changes(self, parts: dict[str, Condition]) -> None:
        for name in ("camera", "shoe"):
            was_out = name in self._parts and self._parts[name].status == "fault"
            if parts[name].status == "fault" and not was_out:
                log.warning("The %s is out of service: %s", name, parts[name].reason)
            elif parts[name].status == "ok" and was_out:
                log.info("The %s is back.", name)


def _condition(sensor: Sensor | None) -> Condition:
    if sensor is None:
        return Condition(status="absent")
    return Condition(status="ok" if sensor.ok else "fault", reason=sensor.reason)
