"""Telling the displays what has changed. It is worked out once, however many are open."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from time import monotonic

from pydantic_core import to_json
from sqlalchemy.exc import SQLAlchemyError

from pitwatch.hub.pit.feed import Feed
from pitwatch.hub.pit.floor import Floor, Status, Table
from pitwatch.hub.pit.incidents import is_notice
from pitwatch.hub.storage.database import Json

HEARTBEAT = 2.0
TICK = 0.08  # seconds between looks at the tables; an alert does not wait for one
SWEEP = 0.5  # seconds between looks for what time alone changes
KEPT = 100  # a display that falls further behind is sent everything again
RECHECK = 5.0  # seconds for which a stream outlives its session


@dataclass(frozen=True)
class _Picture:
    number: int = 0
    status: Json = field(default_factory=dict)
    tables: dict[str, Json] = field(default_factory=dict)
    alerts: dict[int, Json] = field(default_factory=dict)
    changes: tuple[tuple[bytes, bytes], ...] = ()  # those that led here, without and with notices

    def whole(self, with_notices: bool) -> bytes:
        lists = {"tables": list(self.tables.values()), "alerts": list(self.alerts.values())}
        return _events({"whole": True, "status": self.status} | lists)[with_notices]


class Broadcast:
    def __init__(self, feed: Feed, floor: Floor, stopping: threading.Event) -> None:
        self.displays = 0
        self._feed, self._floor, self._stopping = feed, floor, stopping
        self._picture = _Picture()
        self._seen: dict[str, tuple[Table, Status]] = {}
        self._beat = self._swept = float("-inf")
        self._loop: asyncio.AbstractEventLoop | None = None  # the streams'
        self._published = asyncio.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            has_news = self._feed.wait(TICK)
            if not self.displays:  # forget all, so that nobody is shown old news
                self._picture, self._seen = _Picture(), {}
                self._beat = self._swept = float("-inf")
                continue
            try:
                self._look(has_news)
            except SQLAlchemyError:
                status = self._picture.status | {"problem": "The hub cannot read its database"}
                self._publish(replace(self._picture, status=status), {"status": status})
                self._stopping.wait(1)
        self._wake_streams()

    async def follow(
        self, is_allowed: Callable[[], bool], with_notices: bool = False
    ) -> AsyncIterator[bytes]:
        """Server-sent events: the whole picture, and then each change."""
        self._loop = asyncio.get_running_loop()
        self.displays += 1
        try:
            yield b"retry: 1000\n\n"
            sent, checked = 0, monotonic()
            while True:
                published, picture = self._published, self._picture  # in this order, or news could be missed
                if self._stopping.is_set():
                    return
                if behind := picture.number - sent:
                    is_near = sent and 0 < behind <= len(picture.changes)
                    changes = (change[with_notices] for change in picture.changes[-behind:])
                    yield b"".join(changes) if is_near else picture.whole(with_notices)
                    sent = picture.number
                if monotonic() - checked > RECHECK:
                    if not await asyncio.to_thread(is_allowed):
                        return
                    checked = monotonic()
                await published.wait()
        finally:
            self.displays -= 1

    def _look(self, has_news: bool) -> None:
        old, now, beat = self._picture, monotonic(), {}
        if now - self._beat >= HEARTBEAT:
            beat, self._beat = {"status": self._feed.status()}, now
        if is_sweep := now - self._swept >= SWEEP:
            self._swept = now
        alerts = (
            {alert["key"]: alert for alert in self._feed.alerts()} if has_news or is_sweep else old.alerts
        )
        tables = {new["table"]: new for new in self._glances(is_sweep) if new != old.tables.get(new["table"])}
        lists: Json = {"tables": list(tables.values())}
        if alerts is not old.alerts:
            lists["alerts"] = [new for key, new in alerts.items() if new != old.alerts.get(key)]
            lists["gone"] = [key for key in old.alerts if key not in alerts]
        if changes := beat | {name: items for name, items in lists.items() if items}:
            status = beat.get("status", old.status)
            self._publish(replace(old, status=status, tables=old.tables | tables, alerts=alerts), changes)

    def _glances(self, is_sweep: bool) -> Iterator[Json]:
        """Of the tables that may have changed."""
        for table in self._floor.all():
            seen = self._seen.get(table.id)
            if (
                not seen
                or seen[0] is not table
                or (is_sweep and (seen[1] != table.status or table.is_in_shadow))
            ):
                glance = table.glance()
                self._seen[table.id] = table, glance["status"]
                yield glance

    def _publish(self, picture: _Picture, change: Json) -> None:
        changes = (*picture.changes[1 - KEPT :], _events(change))
        self._picture = replace(picture, number=picture.number + 1, changes=changes)
        self._wake_streams()

    def _wake_streams(self) -> None:
        published, self._published = self._published, asyncio.Event()
        if self._loop:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(published.set)


def _events(news: Json) -> tuple[bytes, bytes]:
    """As the pit gets it, and as surveillance does."""
    whole, alerts = _event(news), news.get("alerts", ())
    if not any(map(is_notice, alerts)):
        return whole, whole
    return _event(news | {"alerts": [alert for alert in alerts if not is_notice(alert)]}), whole


def _event(news: Json) -> bytes:
    return b"data: %b\n\n" % to_json(news, inf_nan_mode="null")  # a browser cannot read NaN
