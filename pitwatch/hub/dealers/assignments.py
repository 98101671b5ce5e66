"""Giving rounds to the dealer who dealt them, where the table had another name or none."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.dealers import spellings
from pitwatch.hub.storage.database import rows, writing
from pitwatch.hub.storage.schema import NO_END, assignments, incidents, messages, rounds

_PLACE = ("table_id", "journal", "round")
_COVERING = (
    sa.select(assignments.c.dealer)
    .where(
        assignments.c.table_id == sa.bindparam("table_id"),
        assignments.c.before > sa.bindparam("began"),
        assignments.c.since <= sa.bindparam("began"),
        assignments.c.journal.is_(None)
        | (assignments.c.journal == sa.bindparam("journal"))
        & sa.bindparam("round", type_=sa.Integer).between(assignments.c.first, assignments.c.last),
    )
    .order_by(assignments.c.key.desc())
    .limit(1)
)


def dealer_of(
    db: sa.Connection, at: tuple[str, str, int], began: datetime, recorded: str | None
) -> str | None:
    """For the round at this table, journal and number, to which the table gave the name `recorded`."""
    place = dict(zip(_PLACE, at, strict=True))
    found = db.execute(_COVERING, place | {"began": began}).first()
    return found.dealer if found else recorded


def name_on_round(
    engine: sa.Engine, at: tuple[str, str, int], began: datetime, recorded: str | None
) -> str | None:
    """The dealer as reports name them. `began` serves only until the round has ended."""
    with engine.connect() as db:
        place = dict(zip(_PLACE, at, strict=True))
        ended = db.execute(
            sa.select(rounds.c.dealer).join(messages).where(*(messages.c[key] == place[key] for key in place))
        ).first()
        dealer = ended.dealer if ended else dealer_of(db, at, began, recorded)
        return dealer and db.scalar(sa.select(spellings.name_for(sa.literal(dealer))))


def begin(db: sa.Connection, table: str, since: datetime, dealer: str | None) -> None:
    """From now on, and until `end`, the table's own name for its dealer is out of date."""
    end(db, table, since)
    db.execute(assignments.insert().values(table_id=table, since=since, before=NO_END, dealer=dealer))


def end(db: sa.Connection, table: str, before: datetime) -> None:
    db.execute(assignments.update().filter_by(table_id=table, before=NO_END).values(before=before))


def unended(engine: sa.Engine) -> dict[str, str | None]:
    """Each table whose own name for its dealer is out of date, with the right one."""
    return dict(rows(engine, sa.select(*assignments.c["table_id", "dealer"]).filter_by(before=NO_END)))


def reassign(
    engine: sa.Engine, actor: Actor, table: str, journal: str, run: tuple[int, int], dealer: str, reason: str
) -> int:
    """Give the rounds from the first of `run` to its last to this dealer, and say how many are stored."""
    first, last = run

    def within(source: sa.Table) -> sa.ColumnElement[bool]:
        return (source.c.table_id == table) & (source.c.journal == journal) & source.c.round.between(*run)

    with writing(engine) as db:
        stored = db.execute(sa.select(*rounds.c["round", "began", "dealer"]).where(within(rounds))).all()
        if absent := {first, last} - {row.round for row in stored}:
            raise InputError(f"round {min(absent)} has not ended, or has not reached the hub")
        times = [row.began for row in stored]
        period = {"since": min(times), "before": max(times) + timedelta(microseconds=1)}
        place = {"table_id": table, "journal": journal, "first": first, "last": last}
        db.execute(assignments.insert().values(place | period | {"dealer": dealer}))
        for source in (rounds, incidents):
            db.execute(source.update().where(within(source)).values(dealer=dealer))
        were = ", ".join(sorted({row.dealer or "nobody" for row in stored}))
        detail = f"From {were} to {dealer}: {reason}"
        audit_log.record(db, actor, "reassign rounds", f"{table}/{journal}/{first}-{last}", detail)
    return len(stored)
