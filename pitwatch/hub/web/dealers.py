"""The roster, merged spellings, and giving rounds to the right dealer."""

from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Annotated, Self

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, model_validator

from pitwatch.errors import InputError
from pitwatch.hub.dealers import assignments, roster, roster_file, spellings
from pitwatch.hub.storage.database import Json, Text
from pitwatch.hub.surveillance import search
from pitwatch.hub.web.console import Hub
from pitwatch.hub.web.guard import Investigator, Reporter, Watcher
from pitwatch.hub.web.tables import Words
from pitwatch.messaging.payloads import Identifier, Serial

MAX_RUN = 5000  # rounds, which is several days of one table

router = APIRouter(tags=["dealers"])


class Entry(BaseModel):
    badge: Text
    name: Text


class Merge(BaseModel):
    spelling: Words
    name: Words


class Reassignment(BaseModel):
    table: Identifier
    journal: Identifier
    first: Serial
    last: Serial
    dealer: Words
    reason: Annotated[Text, Field(min_length=1, max_length=2000)]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not 0 <= self.last - self.first < MAX_RUN:
            raise ValueError(f"the last round cannot come before the first, and a run is at most {MAX_RUN:,}")
        return self


@router.get("/dealers")
def dealers(hub: Hub, who: Watcher) -> list[str]:
    """Everyone who has dealt a stored round."""
    return search.dealers(hub.store.engine)


@router.get("/roster")
def list_roster(hub: Hub, who: Watcher) -> list[Json]:
    """Each dealer's `badge` and `name`. A wall display has no use for it."""
    if not (who.user.may("answer") or who.user.may("report")):
        raise HTTPException(403, f"The {who.user.role} role may not do this.")
    return [dealer._asdict() for dealer in roster.dealers(hub.store.engine)]


@router.post("/roster")
def enter_dealer(hub: Hub, who: Reporter, entry: Entry) -> Json:
    try:
        dealer = roster_file.checked(entry.badge, entry.name)
    except ValueError as error:
        raise InputError(str(error)) from None
    return roster.enter(hub.store.engine, who.actor, [dealer])


@router.post("/roster/file", max_body_size=roster_file.MAX_BYTES)
async def import_roster(
    hub: Hub, who: Reporter, request: Request, name: Annotated[Text, Query(max_length=255)] = "roster.csv"
) -> Json:
    """The body is a CSV or .xlsx file, called `name`. All of it is taken, or none."""
    with TemporaryDirectory(prefix="pitwatch-") as folder:
        path = Path(folder, f"roster{PurePath(name).suffix[:10]}")
        path.write_bytes(await request.body())
        found = await run_in_threadpool(roster_file.read_roster, path, name)
    return await run_in_threadpool(roster.enter, hub.store.engine, who.actor, found)


@router.delete("/roster", status_code=204)
def remove_dealer(hub: Hub, who: Reporter, badge: Words) -> None:
    roster.remove(hub.store.engine, who.actor, badge)


@router.get("/spellings")
def list_spellings(hub: Hub, who: Reporter) -> list[Json]:
    """Each `spelling` that has been merged into a `name`."""
    return [{"spelling": key, "name": name} for key, name in spellings.merged(hub.store.engine).items()]


@router.post("/spellings", status_code=204)
def merge_spelling(hub: Hub, who: Reporter, merge: Merge) -> None:
    """From now on, all that bears the `spelling` counts for the `name`."""
    spellings.merge(hub.store.engine, who.actor, merge.spelling, merge.name)
    hub.store.revise()


@router.delete("/spellings", status_code=204)
def separate_spelling(hub: Hub, who: Reporter, spelling: Words) -> None:
    spellings.separate(hub.store.engine, who.actor, spelling)
    hub.store.revise()


@router.post("/reassignments")
def reassign(hub: Hub, who: Investigator, run: Reassignment) -> Json:
    """Give a run of rounds, with their findings, to a dealer. What the table recorded stays as it is."""
    engine = hub.store.engine
    name, rounds = roster.as_known(engine, run.dealer), (run.first, run.last)
    count = assignments.reassign(engine, who.actor, run.table, run.journal, rounds, name, run.reason)
    hub.store.revise()
    return {"rounds": count, "dealer": name}
