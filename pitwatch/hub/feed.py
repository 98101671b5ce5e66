"""What the displays are told: the error feed, and a stream of whatever has changed."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from time import monotonic

from pitwatch.hub.floor import Floor, Table
from pitwatch.hub.intake import Intake
from pitwatch.hub.store import Json, Store

FEED_LENGTH = 100
LINGER = timedelta(seconds=8)  # a warning that simply vanished would leave staff wondering
HEARTBEAT = 2.0
POLL = 0.05


@dataclass(frozen=True)
class Feed:
    store: Store
    floor: Floor
    intake: Intake
    stopping: threading.Event

    def alerts(self) -> list[Json]:
        standing = self.store.standing_alerts(FEED_LENGTH, datetime.now(UTC) - LINGER)
        return [
            alert | {"status": self._status(alert, withdrawal), "withdrawal": withdrawal}
            for alert, withdrawal in standing
        ]

    def status(self) -> Json:
        connection = self.intake.connection
        waiting = "" if connection.ready.is_set() else "The hub is not connected to the broker"
        return {
            "problem": self.intake.problem or connection.problem or waiting,
            "set_aside": self.store.count_aside(),
        }

    async def changes(self) -> AsyncIterator[str]:
        """Server-sent events: everything at first and at each heartbeat, and changes as they come."""
        sent: dict[str, Table] = {}
        stored, beat = -1, float("-inf")
        yield "retry: 1000\n\n"
        while not self.stopping.is_set():
            news: Json = {}
            if is_beat := monotonic() - beat >= HEARTBEAT:
                beat = monotonic()
                news["status"] = await asyncio.to_thread(self.status)
            if is_beat or stored != self.intake.stored:
                news["stored"] = stored = self.intake.stored
                news["alerts"] = await asyncio.to_thread(self.alerts)
            if tables := [table for table in self.floor.all() if is_beat or sent.get(table.id) is not table]:
                sent |= {table.id: table for table in tables}
                news["tables"] = [table.as_json() for table in tables]
            if news:
                yield f"data: {json.dumps(news)}\n\n"
            await asyncio.sleep(POLL)

    def _status(self, alert: Json, withdrawal: Json | None) -> str:
        if withdrawal:
            return "withdrawn"
        if alert["type"] == "finding":
            return "proven"
        is_live = self.floor.is_playing(alert["table"], alert["journal"], alert["round"])
        return "provisional" if is_live else "lapsed"
