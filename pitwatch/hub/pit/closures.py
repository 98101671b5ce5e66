"""When tables were closed. What a closed table reports is kept, and raises no alarm."""

from datetime import datetime

import sqlalchemy as sa

from pitwatch.hub.storage.database import rows
from pitwatch.hub.storage.schema import NO_END, closures


def closed_now(engine: sa.Engine) -> set[str]:
    return {row.table_id for row in rows(engine, sa.select(closures.c.table_id).filter_by(before=NO_END))}


def was_closed(db: sa.Connection, table: str, time: datetime) -> bool:
    covers = (closures.c.before > time) & (closures.c.since <= time)
    return db.scalar(sa.select(closures.c.key).filter_by(table_id=table).where(covers).limit(1)) is not None


def begin(db: sa.Connection, table: str, since: datetime) -> None:
    end(db, table, since)
    db.execute(closures.insert().values(table_id=table, since=since, before=NO_END))


def end(db: sa.Connection, table: str, before: datetime) -> None:
    db.execute(closures.update().filter_by(table_id=table, before=NO_END).values(before=before))
