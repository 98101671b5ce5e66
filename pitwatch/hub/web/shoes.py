"""Shoes, evidence of counting, and decks. The count is for surveillance only."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.shoes import decks, views
from pitwatch.hub.storage.database import Json, Key, Text
from pitwatch.hub.web.console import Console, Hub, Round
from pitwatch.hub.web.guard import Investigator, Operator
from pitwatch.messaging.payloads import Identifier, Time

router = APIRouter(tags=["shoes"])

SHIFT = timedelta(hours=8)
LONGEST_PERIOD = timedelta(days=7)


def _up_to_date(hub: Hub, who: Investigator) -> Console:
    hub.shoes.catch_up()
    return hub


Indexed = Annotated[Console, Depends(_up_to_date)]


class Listing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    table: Identifier | None = None
    after: Key | None = Field(default=None, description="The `key` of the last shoe on the page before.")
    limit: int = Field(default=50, ge=1, le=500)


class Stretch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    since: Time | None = Field(default=None, description="By default, eight hours before `before`.")
    before: Time = Field(default_factory=lambda: datetime.now(UTC))


class Outcome(BaseModel):
    text: Annotated[Text, Field(min_length=1, max_length=2000)]


@router.get("/shoes")
def find_shoes(hub: Indexed, wanted: Annotated[Listing, Query()]) -> list[Json]:
    """Newest first. One whose `end` is null is still being dealt."""
    return views.latest(hub.store.engine, hub.site.games, wanted.table, wanted.after, wanted.limit)


@router.get("/shoes/{table}/{journal}/{number}")
def shoe(hub: Indexed, who: Investigator, at: Round) -> Json:
    """The shoe that this round was dealt from: its rounds, its cards by rank, its depth and its count."""
    if not (whole := views.whole(hub.store.engine, hub.site.games, at, hub.evidence.sealed_cards)):
        raise HTTPException(404, "The hub has no finished round of that number.")
    detail = "with sealed cards" if whole["is_unsealed"] else ""
    audit_log.note(hub.store.engine, who.actor, "view shoe", str(at._replace(round=whole["first"])), detail)
    return whole


@router.get("/tables/{table}/counting")
def counting(
    hub: Indexed, who: Investigator, table: Identifier, stretch: Annotated[Stretch, Query()]
) -> Json:
    """How each box's play followed the count, the least likely by chance first. Never a finding."""
    hub.table(table)
    since = stretch.since or stretch.before - SHIFT
    if not timedelta(0) < stretch.before - since <= LONGEST_PERIOD:
        raise InputError(f"the period ends after it begins, and covers at most {LONGEST_PERIOD.days} days")
    audit_log.note(hub.store.engine, who.actor, "view counting", table)
    return views.evidence_of_counting(hub.store.engine, hub.site.games, table, since, stretch.before)


@router.get("/tables/{table}/decks")
def decks_in_use(hub: Indexed, table: Identifier) -> Json:
    """The cards by rank in the shoes that have ended since the last change, and the table's notices."""
    hub.table(table)
    return decks.in_use(hub.store.engine, hub.site.games, table)


@router.post("/tables/{table}/decks", status_code=204)
def change_decks(hub: Hub, who: Operator, table: Identifier) -> None:
    """Mark a change of decks. It closes no notice."""
    hub.table(table)
    hub.shoes.catch_up()  # the old decks are checked one last time
    decks.mark_change(hub.store.engine, who.actor, table)


@router.get("/deck-notices")
def deck_notices(hub: Indexed) -> list[Json]:
    """Cards that come up too seldom or too often, where surveillance has not yet said what it found."""
    return decks.notices(hub.store.engine)


@router.post("/deck-notices/{key}/outcome", status_code=204)
def close_notice(hub: Hub, who: Investigator, key: Key, outcome: Outcome) -> None:
    if not decks.close(hub.store.engine, who.actor, key, outcome.text):
        raise HTTPException(404, "The hub has no such open notice.")
