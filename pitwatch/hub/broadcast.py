"""Telling the displays what has changed. It is worked out once, however many are open."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field, replace
from time import monotonic

from pydantic_core import to_json
from sqlalchemy.exc import SQLAlchemyError

from pitwatch.hub.database import Json
from pitwatch.hub.feed import Feed
from pitwatch.hub.floor import Floor, Table

HEARTBEAT = 2.0
TICK = 0.04
KEPT = 100  # a display that falls further behind is sent everything again
RECHECK = 5.0  # seconds for which a stream outlives its session


@dataclass(frozen=True)
class _Picture:
    number: int = 0
    status: Json = field(default_factory=dict)
    tables: dict[str, Json] = field(default_factory=dict)
    alerts: dict[int, Json] = field(default_factory=dict)
    changes: tuple[bytes, ...] = ()  # those that led here, the latest last

    def whole(self) -> bytes:
        lists = {"tables": list(self.tables.values()), "alerts": list(self.alerts.values())}
        return _event({"whole": True, "status": self.status} | lists)


class Broadcast:
    def __init__(self, feed: Feed, floor: Floor, stopping: threading.Event) -> None:
        self.displays = 0
        self._feed, self._floor, self._stopping = feed, floor, stopping
        self._picture = _Picture()
        self._glances: dict[str, tuple[Table, Json]] = {}
        self._beat = float("-inf")

    def run(self) -> None:
        while not self._stopping.wait(TICK):
            if not self.displays:
                self._picture, self._beat = _Picture(), float("-inf")  # so that nobody is shown old news
                continue
            try:
                self._look()
            except SQLAlchemyError:
                status = self._picture.status | {"problem": "The hub cannot read its database"}
                self._publish(replace(self._picture, status=status), {"status": status})
                self._stopping.wait(1)

    async def follow(self, is_allowed: Callable[[], bool]) -> AsyncIterator[bytes]:
        """Server-sent events: the whole picture, and then each change."""
        self.displays += 1
        try:
            yield b"retry: 1000\n\n"
            sent, checked = 0, monotonic()
            while not self._stopping.is_set():
                picture = self._picture
                if behind := picture.number - sent:
                    is_near = sent and 0 < behind <= len(picture.changes)
                    yield b"".join(picture.changes[-behind:]) if is_near else picture.whole()
                    sent = picture.number
                if monotonic() - checked > RECHECK:
                    if not await asyncio.to_thread(is_allowed):
                        return
                    checked = monotonic()
                await asyncio.sleep(TICK / 2)
        finally:
            self.displays -= 1

    def _look(self) -> None:
        old, news = self._picture, {}
        status = old.status
        if monotonic() - self._beat >= HEARTBEAT:
            status, self._beat = self._feed.status(), monotonic()
            news["status"] = status
        tables = {table.id: self._glance(table) for table in self._floor.all()}
        alerts = {alert["key"]: alert for alert in self._feed.alerts()}
        lists = {
            "tables": [new for key, new in tables.items() if not _same(new, old.tables.get(key))],
            "alerts": [new for key, new in alerts.items() if new != old.alerts.get(key)],
            "gone": [key for key in old.alerts if key not in alerts],
        }
        if changes := news | {name: items for name, items in lists.items() if items}:
            self._publish(replace(old, status=status, tables=tables, alerts=alerts), changes)

    def _glance(self, table: Table) -> Json:
        held = self._glances.get(table.id)
        if not held or held[0] is not table or held[1]["status"] != table.status:
            held = self._glances[table.id] = table, table.glance()
        return held[1]

    def _publish(self, picture: _Picture, change: Json) -> None:
        changes = (*picture.changes[1 - KEPT :], _event(change))
        self._picture = replace(picture, number=picture.number + 1, changes=changes)


def _same(one: Json, other: Json | None) -> bool:
    return one is other or one == other


def _event(news: Json) -> bytes:
    return b"data: %b\n\n" % to_json(news, inf_nan_mode="null")  # a browser cannot read NaN
