"""For the machines that watch the hub."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy.exc import SQLAlchemyError

from pitwatch.hub.pit.floor import Status
from pitwatch.hub.web.console import Console, Hub
from pitwatch.hub.web.guard import Watcher

router = APIRouter(tags=["monitoring"])


@router.get("/health")
def health(hub: Hub, response: Response) -> dict[str, bool]:
    """200 while the hub has its broker and database, else 503. It needs no login, so it says no more."""
    try:
        is_well = not hub.feed.status()["problem"]
    except SQLAlchemyError:
        is_well = False
    response.status_code = 200 if is_well else 503
    return {"ok": is_well}


@router.get("/metrics", response_class=Response)
def metrics(hub: Hub, who: Watcher) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(_Metrics(hub)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass(frozen=True)
class _Metrics:
    hub: Console

    def collect(self) -> Iterator[Metric]:
        hub, status, tables = self.hub, self.hub.feed.status(), self.hub.floor.all()
        gauges = {
            "hub_ok": ("1 while the hub has its broker and database.", not status["problem"]),
            "notify_ok": ("0 while a notification cannot be delivered.", not status["notify_problem"]),
            "displays": ("Open displays.", hub.broadcast.displays),
            "findings_waiting": ("Findings that await a decision.", status["waiting"]),
            "findings_escalated": (
                "Unanswered for too long.",
                sum(a["escalated"] for a in hub.feed.alerts()),
            ),
            "messages_missing": (
                "Sent by tables but not yet here.",
                sum(t.missing for t in tables if not t.is_resting),
            ),
            "messages_queued": ("Here but not yet stored.", hub.intake.connection.inbox.qsize()),
        }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"pitwatch_{name}", meaning, value)
        yield CounterMetricFamily("pitwatch_messages_set_aside", "Malformed messages.", status["set_aside"])
        counts = Counter(table.status for table in tables)
        by_status = GaugeMetricFamily("pitwatch_tables", "Tables in each status.", labels=["status"])
        for name in get_args(Status):
            by_status.add_metric([name], counts[name])
        yield by_status
