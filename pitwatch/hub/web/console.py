"""What the routes work with."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from pitwatch.hub.access.accounts import Accounts
from pitwatch.hub.config import Site
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.ingest.intake import Intake
from pitwatch.hub.pit.broadcast import Broadcast
from pitwatch.hub.pit.commands import Commands
from pitwatch.hub.pit.feed import Feed
from pitwatch.hub.pit.floor import Floor, Table
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.shoes.index import ShoeIndex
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
    shoes: ShoeIndex
    pictures: dict[str, tuple[datetime, bytes]] = field(default_factory=dict)  # by table

    @property
    def commands(self) -> Commands:
        return self.intake.commands

    def table(self, table: str) -> Table:
        if table not in self.floor.tables:
            raise HTTPException(404, "The hub knows no such table.")
        return self.floor.tables[table]

    def check_reachable(self, table: str, *, must_answer: bool = False) -> None:
        """For a command that is of no use late. `must_answer` is for those that old software lacks."""
        known = self.table(table)
        if not known.is_reporting or not self.intake.connection.ready.is_set():
            raise HTTPException(409, "The table cannot be reached now, so nothing was sent.")
        if must_answer and known.health and known.health.answers is None:
            raise HTTPException(409, "This table's software must be upgraded before it can do that.")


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
