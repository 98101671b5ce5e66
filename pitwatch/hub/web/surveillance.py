"""Search, replay, notes and reports."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, Self

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from pitwatch.hub.access import audit_log
from pitwatch.hub.house import House, Zone
from pitwatch.hub.pit import incidents
from pitwatch.hub.storage.database import Json, Text
from pitwatch.hub.surveillance import reports, search
from pitwatch.hub.surveillance.replay import replay
from pitwatch.hub.web.console import NO_ROUND, ROUND, Console, Hub, Round
from pitwatch.hub.web.guard import Investigator, Reporter
from pitwatch.messaging.payloads import Time

router = APIRouter(tags=["surveillance"])

LONGEST_PERIOD = timedelta(days=366)


class Remark(BaseModel):
    kind: Literal["note", "correction"] = "note"
    text: Annotated[Text, Field(min_length=1, max_length=2000)]


class Period(BaseModel):
    model_config = ConfigDict(extra="forbid")

    since: Time
    before: Time = Field(default_factory=lambda: datetime.now(UTC))
    pit: Text | None = None
    zone: Zone | None = Field(default=None, description="The time zone, if the house has set none.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not timedelta(0) < self.before - self.since <= LONGEST_PERIOD:
            raise ValueError(f"a report ends after it begins, and covers at most {LONGEST_PERIOD.days} days")
        return self


class Sheet(Period):
    by: reports.Group = "dealers"


@router.get("/rounds")
def find_rounds(hub: Hub, who: Investigator, wanted: Annotated[search.Search, Query()]) -> list[Json]:
    """The `round_ended` messages that match, newest first."""
    return search.find(hub.store.engine, wanted)


@router.get(f"{ROUND}/replay")
def replay_round(hub: Hub, who: Investigator, at: Round) -> Json:
    """The felt after each move, with the findings, gaps, players' choices and remarks."""
    if not (whole := replay(hub.store, at, hub.site.games)):
        raise HTTPException(404, NO_ROUND)
    audit_log.note(hub.store.engine, who.actor, "view replay", str(at))
    return whole


@router.post(f"{ROUND}/remarks", status_code=204)
def add_remark(hub: Hub, who: Investigator, at: Round, remark: Remark) -> None:
    """It stands beside the record, which it does not change. It cannot be edited or removed."""
    if not hub.store.has_round(at):
        raise HTTPException(404, NO_ROUND)
    incidents.add_remark(hub.store.engine, who.actor, at, remark.kind, remark.text)


@router.get("/report")
def report(hub: Hub, who: Reporter, period: Annotated[Period, Query()]) -> Json:
    """Scores for the floor or one pit, and for each dealer, table, shift and hour or gaming day."""
    tables = [table.id for table in hub.floor.all() if table.pit == period.pit] if period.pit else None
    return reports.report(hub.store.engine, period.since, period.before, tables, _house(hub, period))


@router.get("/report.csv", response_class=Response)
def report_as_csv(hub: Hub, who: Reporter, sheet: Annotated[Sheet, Query()]) -> Response:
    told = f"{sheet.since:%Y-%m-%d %H:%M} to {sheet.before:%Y-%m-%d %H:%M} UTC"
    audit_log.note(
        hub.store.engine, who.actor, "export report", f"{sheet.pit or 'floor'} by {sheet.by}", told
    )
    zone = _house(hub, sheet).zone
    name = f"{sheet.by}-{sheet.since.astimezone(zone):%Y-%m-%d}.csv"
    return Response(
        reports.as_csv(report(hub, who, sheet), sheet.by, sheet.pit, zone),
        media_type="text/csv",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _house(hub: Console, period: Period) -> House:
    return hub.site.model_copy(update={"time_zone": hub.site.time_zone or period.zone})
