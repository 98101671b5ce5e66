"""The audit log: who did or looked at what. The database itself refuses to change a line of it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from pitwatch.hub.storage.database import Json, Text, rows, writing
from pitwatch.hub.storage.schema import audit
from pitwatch.messaging.payloads import Identifier, Time


class Actor(NamedTuple):
    name: str
    address: str


# No login has a space in its name.
COMMAND_LINE = Actor("command line", "")
THE_HUB = Actor("the hub", "")

_NOT_OF_A_TABLE = ("add login", "change login", "merge dealer", "separate dealer", "export report")


def record(db: sa.Connection, actor: Actor, action: str, subject: str = "", detail: str = "") -> None:
    """Part of the caller's transaction, so that no change is made without its line."""
    line = {"user": actor.name, "address": actor.address, "action": action, "subject": subject}
    db.execute(audit.insert().values(line | {"detail": detail, "time": datetime.now(UTC)}))


def note(
    engine: sa.Engine, actor: Actor, action: str, subject: str = "", detail: str = "", *, flush: bool = True
) -> None:
    """For a look, which changes nothing. Call it first: what cannot be logged is not shown."""
    with writing(engine, flush=flush) as db:
        record(db, actor, action, subject, detail)


class Filter(BaseModel):
    user: Text | None = None
    action: Text | None = None
    table: Identifier | None = None
    since: Time | None = None
    before: Time | None = None

    def conditions(self) -> Iterator[sa.ColumnElement[bool]]:
        equal = {"user": self.user and self.user.casefold(), "action": self.action}
        yield from (audit.c[column] == value for column, value in equal.items() if value)
        if self.table:
            # A line is about a table, or one of its rounds, unless it is about a person of that name.
            of_round = sa.func.substr(audit.c.subject, 1, len(self.table) + 1) == f"{self.table}/"
            yield ((audit.c.subject == self.table) | of_round) & audit.c.action.not_in(_NOT_OF_A_TABLE)
        if self.since:
            yield audit.c.time >= self.since
        if self.before:
            yield audit.c.time < self.before


def read(engine: sa.Engine, limit: int, wanted: Filter | None = None, after: int | None = None) -> list[Json]:
    """Newest first, going on from the line whose key is `after`."""
    query = (
        sa.select(audit).where(*(wanted or Filter()).conditions()).order_by(audit.c.key.desc()).limit(limit)
    )
    if after:
        query = query.where(audit.c.key < after)
    return [row._asdict() for row in rows(engine, query)]


def actions(engine: sa.Engine) -> list[str]:
    return sorted(row.action for row in rows(engine, sa.select(audit.c.action).distinct()))
