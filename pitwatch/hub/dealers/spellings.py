"""Merging the ways in which one dealer's name has been written."""

from typing import Any

import sqlalchemy as sa

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.storage.database import rows, writing
from pitwatch.hub.storage.schema import spellings


def merged(engine: sa.Engine) -> dict[str, str]:
    """Each spelling that has been merged, with the name that stands for it."""
    return dict(rows(engine, sa.select(spellings).order_by(spellings.c.spelling)))


def name_for(written: Any) -> sa.ColumnElement[Any]:
    """In SQL, the name that stands for this column or text."""
    name = sa.select(spellings.c.name).where(spellings.c.spelling == written).scalar_subquery()
    return sa.func.coalesce(name, written)


def all_of(engine: sa.Engine, written: str) -> list[str]:
    """Every spelling of this dealer's name."""
    names = merged(engine)
    name = names.get(written, written)
    return [name, *(spelling for spelling in names if names[spelling] == name)]


def merge(engine: sa.Engine, actor: Actor, spelling: str, name: str) -> None:
    with writing(engine) as db:
        name = db.scalar(sa.select(name_for(sa.literal(name)))) or name
        if spelling == name:
            raise InputError(f"those are already one dealer, {name}")
        db.execute(spellings.delete().filter_by(spelling=spelling))
        db.execute(spellings.update().filter_by(name=spelling).values(name=name))
        db.execute(spellings.insert().values(spelling=spelling, name=name))
        audit_log.record(db, actor, "merge dealer", spelling, f"Into {name}")


def separate(engine: sa.Engine, actor: Actor, spelling: str) -> None:
    with writing(engine) as db:
        name = db.scalar(spellings.delete().filter_by(spelling=spelling).returning(spellings.c.name))
        if not name:
            raise InputError(f"{spelling} has not been merged into another name")
        audit_log.record(db, actor, "separate dealer", spelling, f"From {name}")
