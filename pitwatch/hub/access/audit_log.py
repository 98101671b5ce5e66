"""The audit log: who did or looked at what. The database itself refuses to change a line of it."""

from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from pitwatch.hub.storage.database import Json, rows, writing
from pitwatch.hub.storage.schema import audit


class Actor(NamedTuple):
    name: str
    address: str


# No login has a space in its name.
COMMAND_LINE = Actor("command line", "")
THE_HUB = Actor("the hub", "")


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


def read(engine: sa.Engine, limit: int, user: str | None = None, after: int | None = None) -> list[Json]:
    """Newest first, going on from the line whose key is `after`."""
    query = sa.select(audit).order_by(audit.c.key.desc()).limit(limit)
    if user:
        query = query.where(audit.c.user == user)
    if after:
        query = query.where(audit.c.key < after)
    return [row._asdict() for row in rows(engine, query)]
