"""A station's health and metrics, over HTTP. Nothing here is ever given a card."""

import json
import logging
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from time import monotonic
from typing import get_args

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from pitwatch.errors import InputError
from pitwatch.messaging.payloads import Health, Verdict
from pitwatch.station.config import MonitorConfig

log = logging.getLogger(__name__)

STALLED = 10.0  # seconds without a turn of the station's loop


class Vitals:
    """The station's loop writes these, and the server's threads read them."""

    def __init__(self) -> None:
        self.picture: tuple[int, int] | None = None
        self.stretch = 1.0
        self.frames, self.frame_seconds = 0, 0.0
        self.verdicts = Counter(dict.fromkeys(get_args(Verdict), 0))
        self._health: Health | None = None
        self._turned = monotonic()

    def turn(self, health: Health | None) -> None:
        self._health, self._turned = health, monotonic()

    def report(self) -> dict[str, object]:
        is_stalled, health = monotonic() - self._turned > STALLED, self._health
        is_well = health and not is_stalled and all(part.status != "fault" for part in health.parts.values())
        own = {"ok": bool(is_well), "stalled": is_stalled, "picture": self.picture, "stretch": self.stretch}
        return own | (health.model_dump(mode="json") if health else {})

    def collect(self) -> Iterator[Metric]:
        name = "pitwatch_station_{}".format
        yield GaugeMetricFamily(name("ok"), "1 while it runs with no fault.", bool(self.report()["ok"]))
        yield CounterMetricFamily(name("frames"), "Frames looked at.", self.frames)
        yield CounterMetricFamily(name("frame_seconds"), "Time spent on them.", self.frame_seconds)
        rounds = CounterMetricFamily(name("rounds"), "Rounds that have ended.", labels=["verdict"])
        for verdict, count in self.verdicts.items():
            rounds.add_metric([verdict], count)
        yield rounds
        if health := self._health:
            yield GaugeMetricFamily(name("outbox"), "Messages that await the broker.", health.outbox)
            parts = GaugeMetricFamily(name("part_ok"), "1 for a part with no fault.", labels=["part"])
            for part, condition in health.parts.items():
                if condition.status != "absent":
                    parts.add_metric([part], condition.status == "ok")
            yield parts


@contextmanager
def serving(vitals: Vitals, config: MonitorConfig) -> Iterator[None]:
    """An address that was asked for must be free. The default one is not worth leaving a table unwatched."""
    try:
        server = _Server(config, vitals)
    except OSError as error:
        problem = f"cannot serve health on {config.host}:{config.port}: {error.strerror}"
        if config.model_fields_set:
            raise InputError(problem) from None
        log.warning("The station %s. Set monitor.port to a free one.", problem)
        server = None
    if server is None:
        yield
        return
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), name="monitor", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, config: MonitorConfig, vitals: Vitals) -> None:
        self.vitals, self.address_family = vitals, socket.AF_INET6 if ":" in config.host else socket.AF_INET
        super().__init__((config.host, config.port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 5

    def handle(self) -> None:
        with suppress(OSError):  # the caller hung up
            super().handle()

    def do_GET(self) -> None:
        match self.path.partition("?")[0]:
            case "/health":
                report = self.server.vitals.report()
                self._answer(200 if report["ok"] else 503, "application/json", json.dumps(report).encode())
            case "/metrics":
                self._answer(200, CONTENT_TYPE_PLAIN_0_0_4, generate_latest(self.server.vitals))
            case _:
                self._answer(404, "text/plain", b"There are /health and /metrics.\n")

    def log_message(self, format: str, *args: object) -> None:
        """A scrape is no news."""

    def _answer(self, status: int, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
