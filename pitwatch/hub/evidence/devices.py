"""The one key under which each table's evidence is taken. Every change of it is in the audit log."""

import logging

import sqlalchemy as sa

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import THE_HUB, Actor
from pitwatch.hub.evidence.schema import devices
from pitwatch.hub.storage.database import rows, writing

log = logging.getLogger(__name__)

ALARM = "Evidence from this table is refused: it is signed by a key that was never enrolled."


def enrol(db: sa.Connection, table: str, key: str) -> None:
    """A device that takes only the new logins keeps its key, so that holds until the new one is used."""
    if not db.execute(
        devices.update().filter_by(table_id=table).values(successor=key, refused=None)
    ).rowcount:
        db.execute(devices.insert().values(table_id=table, key=key))


def admit(engine: sa.Engine, table: str, key: str) -> bool:
    """Whether evidence under this key is the table's. If not, the alarm is raised."""
    query = sa.select(devices).filter_by(table_id=table)
    if any(row.key == key for row in rows(engine, query)):
        return True
    with writing(engine) as db:
        known = db.execute(query).first()
        if not known:  # its login was made without a key
            db.execute(devices.insert().values(table_id=table, key=key))
            audit_log.record(db, THE_HUB, "pin key", table, f"key {key}")
        elif key == known.successor:
            _pin(db, THE_HUB, table, known.key, key, "as enrolled")
        elif key != known.key:
            if key != known.refused:
                db.execute(devices.update().filter_by(table_id=table).values(refused=key))
                audit_log.record(db, THE_HUB, "refuse key", table, f"key {key}")
                log.warning("Refused evidence from table %s under key %s, which is not its own.", table, key)
            return False
    return True


def accept(engine: sa.Engine, actor: Actor, table: str, key: str, reason: str) -> None:
    """End an alarm: take the refused key in place of the table's own, or name its own to keep that."""
    with writing(engine) as db:
        known = db.execute(sa.select(devices).filter_by(table_id=table)).first()
        if not known or key not in (known.key, known.refused):
            raise InputError(
                f"that is neither table {table}'s key, nor the last that the hub refused from it"
            )
        _pin(db, actor, table, known.key, key, reason)


def alarmed(engine: sa.Engine) -> set[str]:
    return {row.table_id for row in rows(engine, sa.select(devices).where(devices.c.refused.is_not(None)))}


def _pin(db: sa.Connection, actor: Actor, table: str, old: str, key: str, reason: str) -> None:
    db.execute(devices.update().filter_by(table_id=table).values(key=key, successor=None, refused=None))
    action, was = ("keep key", "") if key == old else ("replace device", f" in place of {old}")
    audit_log.record(db, actor, action, table, f"key {key}{was}: {reason}")
