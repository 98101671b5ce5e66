"""Reading and exporting the audit log."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, Field

from pitwatch.hub import spreadsheet
from pitwatch.hub.access import audit_log
from pitwatch.hub.storage.database import Json, Key
from pitwatch.hub.web.console import Console, Hub
from pitwatch.hub.web.guard import Auditor

router = APIRouter(tags=["audit"])

_COLUMNS = ("key", "time", "user", "action", "subject", "detail", "address")
_BATCH = 2000  # lines


class Page(audit_log.Filter):
    after: Key | None = Field(default=None, description="The `key` of the last line on the page before.")
    limit: int = Field(default=100, ge=1, le=500)


class Export(audit_log.Filter):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not pass for a match


@router.get("/audit")
def audit_log_lines(hub: Hub, who: Auditor, page: Annotated[Page, Query()]) -> list[Json]:
    """Newest first."""
    return audit_log.read(hub.store.engine, page.limit, page, page.after)


@router.get("/audit/actions")
def actions(hub: Hub, who: Auditor) -> list[str]:
    """Every action that is in the log."""
    return audit_log.actions(hub.store.engine)


@router.get("/audit.csv", response_class=StreamingResponse)
def audit_log_as_csv(hub: Hub, who: Auditor, wanted: Annotated[Export, Query()]) -> StreamingResponse:
    """Every line that matches, newest first."""
    told = ", ".join(f"{name}: {value}" for name, value in wanted if value)
    audit_log.note(hub.store.engine, who.actor, "export audit log", "", told)
    name = f"audit-{datetime.now(UTC).astimezone(hub.site.zone):%Y-%m-%d}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(_sheet(hub, wanted), media_type="text/csv", headers=headers)


def _sheet(hub: Console, wanted: audit_log.Filter) -> Iterator[str]:
    yield spreadsheet.BOM + spreadsheet.lines([_COLUMNS], UTC)
    after = None
    while found := audit_log.read(hub.store.engine, _BATCH, wanted, after):
        yield spreadsheet.lines(([line[name] for name in _COLUMNS] for line in found), hub.site.zone)
        after = found[-1]["key"]
