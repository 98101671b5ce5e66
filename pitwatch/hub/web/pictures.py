"""A recent picture from a table's camera. It is not evidence, so only the latest few are held, in memory."""

import asyncio
from datetime import UTC, datetime, timedelta
from time import monotonic

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from pitwatch.hub.access import audit_log
from pitwatch.hub.evidence.receiver import Receiver
from pitwatch.hub.evidence.routes import Login
from pitwatch.hub.storage.database import Json
from pitwatch.hub.web.console import Console, Hub
from pitwatch.hub.web.guard import Caller, Watcher
from pitwatch.messaging.payloads import Identifier, SendPicture
from pitwatch.records.sync import ROUTE

MAX_BYTES = 8 * 2**20
KEPT = 20  # tables
FRESH = timedelta(seconds=2)  # so no table is asked more often than this
WAIT = 10.0  # seconds

router = APIRouter(tags=["tables"])
uploads = APIRouter(prefix=ROUTE, tags=["uploads"], max_body_size=MAX_BYTES)


@router.post("/tables/{table}/picture")
async def ask_for_picture(hub: Hub, who: Watcher, table: Identifier) -> Json:
    """Waits until the table has sent a new one, and gives its `time`."""
    _check_open_to(hub, who, table)
    hub.check_reachable(table, must_answer=True)
    asked, deadline = datetime.now(UTC), monotonic() + WAIT
    if table in hub.pictures and asked - hub.pictures[table][0] < FRESH:
        return {"time": hub.pictures[table][0]}
    command = await run_in_threadpool(hub.commands.give, SendPicture(table=table, time=asked))
    while monotonic() < deadline:
        await asyncio.sleep(0.1)
        if table in hub.pictures and (time := hub.pictures[table][0]) >= asked:
            return {"time": time}
        if (outcome := await run_in_threadpool(hub.commands.outcome, command)) and outcome["reason"]:
            raise HTTPException(409, outcome["reason"])
    raise HTTPException(409, "The table sent no picture.")


@router.get("/tables/{table}/picture", response_class=Response)
def picture(hub: Hub, who: Watcher, table: Identifier) -> Response:
    """The latest that was asked for, as a JPEG that bears its time."""
    _check_open_to(hub, who, table)
    if not (latest := hub.pictures.get(table)):
        raise HTTPException(404, "The hub has no picture of this table.")
    audit_log.note(hub.store.engine, who.actor, "view picture", table, flush=False)
    return Response(latest[1], media_type="image/jpeg")


def _check_open_to(hub: Console, who: Caller, table: str) -> None:
    if hub.table(table).is_in_shadow and not who.user.may("investigate"):
        raise HTTPException(403, "This table is in shadow mode, so only surveillance may see it.")


@uploads.put("/{table}/{journal}/picture")
async def take_picture(
    hub: Hub, table: Identifier, journal: Identifier, login: Login, request: Request
) -> None:
    """What the camera sees now."""
    admits = Receiver(hub.evidence).admits
    if login.username != table or not await run_in_threadpool(admits, table, login.password):
        raise HTTPException(401, "This is not that table's login.", {"WWW-Authenticate": "Basic"})
    if not (jpeg := await request.body()).startswith(b"\xff\xd8\xff"):
        raise HTTPException(422, "This is not a JPEG.")
    hub.pictures[table] = datetime.now(UTC), jpeg
    if len(hub.pictures) > KEPT:
        del hub.pictures[min(hub.pictures, key=lambda each: hub.pictures[each][0])]
