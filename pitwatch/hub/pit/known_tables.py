"""The tables that the hub knows. One that is retired leaves the pit display and keeps its records.

Any process may change this. A running hub follows within a few seconds.
"""

import sqlalchemy as sa

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.evidence.schema import logins
from pitwatch.hub.storage.database import INSERTS, plain, rows, writing
from pitwatch.hub.storage.schema import tables


def names(engine: sa.Engine) -> dict[str, str]:
    return dict(rows(engine, sa.select(tables.c.table_id, tables.c.name)))


def retired(engine: sa.Engine) -> set[str]:
    return {row.table_id for row in rows(engine, sa.select(tables.c.table_id).where(tables.c.retired))}


def in_shadow(engine: sa.Engine) -> dict[str, str]:
    """With their names, since an import makes such a table without the hub hearing from it."""
    return dict(rows(engine, sa.select(tables.c.table_id, tables.c.name).where(tables.c.shadow)))


def set_shadow(engine: sa.Engine, actor: Actor, table: str, shadow: bool) -> None:
    change = tables.update().filter_by(table_id=table, shadow=not shadow).values(shadow=shadow)
    with writing(engine) as db:
        if db.execute(change).rowcount:
            audit_log.record(db, actor, "begin shadow mode" if shadow else "go live", table)


def name(engine: sa.Engine, new: dict[str, str]) -> None:
    """Enter or rename these tables. A whole floor may appear at once, so it takes one statement."""
    insert = INSERTS[engine.name](tables)
    upsert = insert.on_conflict_do_update(index_elements=["table_id"], set_={"name": insert.excluded.name})
    entries = [{"table_id": table, "name": plain(text), "retired": False} for table, text in new.items()]
    with writing(engine, flush=False) as db:
        db.execute(upsert, entries)


def retire(engine: sa.Engine, actor: Actor, table: str) -> None:
    """Give the table the status `retired`, until it reports again or its enrolment calls `reinstate`."""
    with writing(engine) as db:
        if not db.execute(tables.update().filter_by(table_id=table).values(retired=True)).rowcount:
            if not db.scalar(sa.select(logins.c.table_id).filter_by(table_id=table)):
                raise InputError(f"the hub knows no table with the id {table}")
            db.execute(tables.insert().values(table_id=table, name=table, retired=True))  # it never reported
        audit_log.record(db, actor, "retire table", table)


def reinstate(engine: sa.Engine, actor: Actor, table: str) -> None:
    """Put a retired table back on the display. Any other is left as it is."""
    with writing(engine) as db:
        if db.execute(tables.update().filter_by(table_id=table, retired=True).values(retired=False)).rowcount:
            audit_log.record(db, actor, "reinstate table", table)
