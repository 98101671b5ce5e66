"""The pit display's routes. None gives more than anyone at the table could see."""

from datetime import UTC, datetime
from typing import Annotated, Self

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, model_validator

from pitwatch.hub.access import audit_log
from pitwatch.hub.pit import incidents
from pitwatch.hub.storage.database import Json, Key, Text
from pitwatch.hub.surveillance import search
from pitwatch.hub.web.console import NO_ROUND, ROUND, Hub, Round
from pitwatch.hub.web.guard import Answerer, Watcher
from pitwatch.messaging.payloads import DealerChange, Identifier, Shuffle

router = APIRouter(tags=["pit"])


class Answer(BaseModel):
    answer: incidents.Answer
    text: Annotated[Text, Field(max_length=2000)] = ""

    @model_validator(mode="after")
    def _has_reason(self) -> Self:
        if self.answer == "dismissed" and not self.text:
            raise ValueError("give a reason for dismissing it")
        return self


class Dealer(BaseModel):
    name: Annotated[Text, Field(min_length=1, max_length=80)]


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
    return hub.feed.alerts()


@router.get("/stream", response_class=StreamingResponse)
def stream(hub: Hub, who: Watcher) -> StreamingResponse:
    """Server-sent events. One marked `whole` has everything; the rest have changed `tables` and `alerts`,
    the keys of alerts that are `gone`, or the `status`, which comes every two seconds."""
    events = hub.broadcast.follow(lambda: not who.token or hub.accounts.holder(who.token) is not None)
    return StreamingResponse(events, media_type="text/event-stream")


@router.post("/alerts/{key}/answer", status_code=204)
def answer(hub: Hub, who: Answerer, key: Key, given: Answer) -> None:
    """Only surveillance may answer a finding that has been decided or passed on."""
    try:
        incidents.answer(
            hub.store.engine, who.actor, key, given.answer, given.text, who.user.may("investigate")
        )
    except incidents.NotAnswerableError as error:
        raise HTTPException(409, str(error)) from None
    hub.store.revise()


@router.get("/dealers")
def dealers(hub: Hub, who: Watcher) -> list[str]:
    """Everyone who has dealt a stored round."""
    return search.dealers(hub.store.engine)


@router.post("/tables/{table}/dealer", status_code=202)
def change_dealer(hub: Hub, who: Answerer, table: Identifier, dealer: Dealer) -> None:
    """The table shows the new name once it has journalled it."""
    hub.check_reachable(table)
    command = DealerChange(table=table, time=datetime.now(UTC), dealer_name=dealer.name)
    audit_log.note(hub.store.engine, who.actor, "change dealer", table, dealer.name)
    hub.intake.send(command)


@router.post("/tables/{table}/shuffle", status_code=202)
def mark_shuffle(hub: Hub, who: Answerer, table: Identifier) -> None:
    hub.check_reachable(table)
    audit_log.note(hub.store.engine, who.actor, "mark shuffle", table)
    hub.intake.send(Shuffle(table=table, time=datetime.now(UTC)))


@router.get("/tables/{table}/last-round")
def last_round(hub: Hub, who: Watcher, table: Identifier) -> Json:
    """The latest `round_ended` message. Each box's `net` is what it is owed."""
    if not (found := search.find(hub.store.engine, search.Search(table=table, limit=1))):
        raise HTTPException(404, "No round has ended at this table yet.")
    return found[0]


@router.get(ROUND)
def one_round(hub: Hub, who: Watcher, at: Round) -> Json:
    """The round's `round_ended` message."""
    held = hub.store.round_messages(at)
    if not (keys := [row.key for row in held if row.verdict]):
        raise HTTPException(404, "This round has not ended." if held else NO_ROUND)
    return search.ended(hub.store.engine, keys)[0]
