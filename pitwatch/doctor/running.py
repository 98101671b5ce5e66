"""Asking a station that is running, since it holds the camera, the shoe's port and the broker's login."""

import fcntl
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from pitwatch.messaging.payloads import Health
from pitwatch.records.archive import beside
from pitwatch.station.config import TableDraft


class Report(Health):
    """What a station serves at /health."""

    stalled: bool
    picture: tuple[int, int]
    stretch: float = 1.0


def is_running(journal: Path) -> bool:
    try:
        with beside(journal, "lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def ask(config: TableDraft) -> Report | None:
    """None if this table's station does not answer."""
    if not config.monitor:
        return None
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.monitor.host, config.monitor.host)
    try:
        with closing(HTTPConnection(host, config.monitor.port, timeout=5)) as line:
            line.request("GET", "/health")
            report = Report.model_validate_json(line.getresponse().read(100_000))
    except (OSError, HTTPException, ValueError):
        return None
    return report if report.table == config.table else None
