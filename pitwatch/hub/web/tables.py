"""Running a table from the pit: its dealer, its shoe, its game, and whether it is open."""

from datetime import UTC, datetime
from typing import Annotated, Self

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from pitwatch.errors import InputError
from pitwatch.hub.dealers import roster
from pitwatch.hub.storage.database import Json, Text
from pitwatch.hub.web.console import Hub
from pitwatch.hub.web.guard import Operator, Watcher
from pitwatch.messaging.payloads import DealerChange, GameChange, Identifier, MessageId, Shuffle

router = APIRouter(tags=["tables"])

Words = Annotated[Text, Field(min_length=1, max_length=80)]


class Dealer(BaseModel):
    name: Words | None = None
    badge: Words | None = None
    queue: bool = Field(default=False, description="Take it even if the table cannot be reached now.")

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if bool(self.name) == bool(self.badge):
            raise ValueError("give either a name or a badge")
        return self


class Game(BaseModel):
    game: Annotated[Text, Field(max_length=100)]


class Closing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    closed: bool


@router.post("/tables/{table}/dealer", status_code=202)
def change_dealer(hub: Hub, who: Operator, table: Identifier, dealer: Dealer, response: Response) -> None:
    """Rounds that begin from now on are this dealer's, however late the table hears of it."""
    hub.table(table) if dealer.queue else hub.check_reachable(table)
    engine = hub.store.engine
    name = (
        roster.name_on(engine, dealer.badge) if dealer.badge else roster.as_known(engine, dealer.name or "")
    )
    change = DealerChange(table=table, time=datetime.now(UTC), dealer_name=name)
    detail = f"{name}, badge {dealer.badge}" if dealer.badge else name
    _point_to(response, hub.commands.give(change, who.actor, "change dealer", detail))


@router.post("/tables/{table}/shuffle", status_code=202)
def mark_shuffle(hub: Hub, who: Operator, table: Identifier, response: Response) -> None:
    hub.check_reachable(table)
    shuffle = Shuffle(table=table, time=datetime.now(UTC))
    _point_to(response, hub.commands.give(shuffle, who.actor, "mark shuffle"))


@router.get("/games")
def games(hub: Hub, who: Watcher) -> list[str]:
    """The shipped games, and the house's own."""
    return list(hub.site.games)


@router.post("/tables/{table}/game", status_code=202)
def change_game(hub: Hub, who: Operator, table: Identifier, wanted: Game, response: Response) -> None:
    """The table refuses unless it is between shoes."""
    hub.check_reachable(table, must_answer=True)
    if not (rules := hub.site.games.get(wanted.game)):
        raise InputError(f"the hub knows no game named {wanted.game}")
    change = GameChange(table=table, time=datetime.now(UTC), rules=rules.model_dump(mode="json"))
    _point_to(response, hub.commands.give(change, who.actor, "change game", rules.name))


@router.put("/tables/{table}/closed", status_code=204)
def close_or_open(hub: Hub, who: Operator, table: Identifier, change: Closing) -> None:
    """A closed table raises no alarm. It is still recorded."""
    hub.commands.set_closed(who.actor, hub.table(table).id, change.closed)


@router.get("/commands/{id}")
def command(hub: Hub, who: Watcher, id: MessageId) -> Json:
    """`status` is `pending`, `done`, `failed` (with a `reason`), `replaced` or `sent`."""
    if not (outcome := hub.commands.outcome(id)):
        raise HTTPException(404, "The hub knows no such command.")
    return outcome


def _point_to(response: Response, command: str) -> None:
    response.headers["Location"] = f"/api/v1/commands/{command}"
