"""The pit display's routes. None gives more than anyone at the table could see."""

from typing import Annotated, Self

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, model_validator

from pitwatch.hub.pit import incidents, later_rounds
from pitwatch.hub.storage.database import Json, Key, Text
from pitwatch.hub.surveillance import search
from pitwatch.hub.web.console import NO_ROUND, ROUND, Hub, Round
from pitwatch.hub.web.guard import Answerer, Watcher, still_allowed
from pitwatch.messaging.payloads import Identifier

router = APIRouter(tags=["pit"])


class Answer(BaseModel):
    answer: incidents.Answer
    text: Annotated[Text, Field(max_length=2000)] = ""

    @model_validator(mode="after")
    def _has_reason(self) -> Self:
        if self.answer == "dismissed" and not self.text:
            raise ValueError("give a reason for dismissing it")
        return self


@router.get("/status")
def status(hub: Hub, who: Watcher) -> Json:
    """The hub's `problem`, if any; messages ever `set_aside`; findings `waiting` for a decision."""
    return hub.feed.status()


@router.get("/tables")
def tables(hub: Hub, who: Watcher) -> list[Json]:
    """Every table's `status`, `health` and, while it is live, `state`."""
    return [table.as_json() for table in hub.floor.all()]


@router.get("/alerts")
def alerts(hub: Hub, who: Watcher) -> list[Json]:
    """The feed, newest first."""
    return [
        each for each in hub.feed.alerts() if who.user.may("investigate") or not incidents.is_notice(each)
    ]


@router.get("/stream", response_class=StreamingResponse)
def stream(hub: Hub, who: Watcher) -> StreamingResponse:
    """Server-sent events. One marked `whole` has everything; the rest have changed `tables` and `alerts`,
    the keys of alerts that are `gone`, or the `status`, which comes every two seconds."""
    events = hub.broadcast.follow(still_allowed(hub, who), with_notices=who.user.may("investigate"))
    return StreamingResponse(events, media_type="text/event-stream")


@router.post("/alerts/{key}/answer", status_code=204)
def answer(hub: Hub, who: Answerer, key: Key, given: Answer) -> None:
    """Only surveillance may answer a finding that has been decided or passed on.

    Where duties are separate, a dismissal from the pit becomes `dismissal_asked`."""
    decides = who.user.may("investigate")
    must_wait = given.answer == "dismissed" and hub.site.separate_duties and not decides
    kind: incidents.Response = "dismissal_asked" if must_wait else given.answer
    try:
        incidents.answer(hub.store.engine, who.actor, key, kind, given.text, decides)
    except incidents.NotAnswerableError as error:
        raise HTTPException(409, str(error)) from None
    hub.store.revise()


@router.get("/tables/{table}/last-round")
def last_round(hub: Hub, who: Watcher, table: Identifier) -> Json:
    """The latest `round_ended` message. Each box's `net` is what it is owed.

    `later` says whether there is, or may be, a later round than this."""
    found = search.find(hub.store.engine, search.Search(table=table, limit=1))
    if not found or (found[0].get("shadow") and not who.user.may("investigate")):
        raise HTTPException(404, "No round has ended at this table yet.")
    return found[0] | {"later": later_rounds.after(hub.store.engine, hub.table(table), found[0])}


@router.get(ROUND)
def one_round(hub: Hub, who: Watcher, at: Round) -> Json:
    """The round's `round_ended` message."""
    is_hidden = not who.user.may("investigate") and hub.store.is_in_shadow(at)
    held = [] if is_hidden else hub.store.round_messages(at)
    if not (keys := [row.key for row in held if row.verdict]):
        raise HTTPException(404, "This round has not ended." if held else NO_ROUND)
    return search.ended(hub.store.engine, keys)[0]
