"""What the routes work with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from pitwatch.hub.access.accounts import Accounts
from pitwatch.hub.config import Site
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.ingest.intake import Intake
from pitwatch.hub.pit.broadcast import Broadcast
from pitwatch.hub.pit.feed import Feed
from pitwatch.hub.pit.floor import Floor
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.store import Store
from pitwatch.hub.web.attempts import Attempts
from pitwatch.messaging.payloads import Identifier


@dataclass(frozen=True)
class Console:
    site: Site
    demo: bool
    store: Store
    floor: Floor
    intake: Intake
    feed: Feed
    broadcast: Broadcast
    accounts: Accounts
    attempts: Attempts
    evidence: Evidence

    def check_reachable(self, table: str) -> None:
        """A command that came late could do harm, so none is queued for a table that is away."""
        if table not in self.floor.tables:
            raise HTTPException(404, "The hub knows no such table.")
        if not self.floor.tables[table].is_reporting or not self.intake.connection.ready.is_set():
            raise HTTPException(409, "The table cannot be reached now, so nothing was sent.")


async def _console(request: Request) -> Console:
    console: Console = request.app.state.console
    return console


async def _round(
    table: Identifier, journal: Identifier, number: Annotated[int, Path(ge=1, lt=2**31)]
) -> RoundId:
    return RoundId(table, journal, number)


Hub = Annotated[Console, Depends(_console)]
Round = Annotated[RoundId, Depends(_round)]
ROUND = "/rounds/{table}/{journal}/{number}"
NO_ROUND = "The hub has no record of this round."
