"""How old the hub's files surely are. A clock can be set, so age is the time that the hub has really run."""

import time
from itertools import accumulate

import sqlalchemy as sa

from pitwatch.hub.evidence.schema import files, run_time

SECONDS_RUN = sa.select(run_time.c.seconds).scalar_subquery()


def add_run_time(db: sa.Connection, seconds: int) -> None:
    db.execute(run_time.update().values(seconds=run_time.c.seconds + seconds))


def confirm(db: sa.Connection) -> None:
    """Take a person's word that the clock is right now, so that time spent switched off counts too."""
    query = sa.select(*files.primary_key, *files.c["received", "run"]).filter_by(expired=None)
    kept = db.execute(query.order_by(files.c.run, files.c.received)).all()
    run, now = db.execute(sa.select(SECONDS_RUN)).scalar_one(), int(time.time())
    # No file is older than one that came before it, whatever the clock said then.
    for row, received in zip(kept, accumulate((row.received for row in kept), max), strict=True):
        if (earlier := run - (now - received)) < row.run:
            key = {column.name: getattr(row, column.name) for column in files.primary_key}
            db.execute(files.update().filter_by(**key).values(run=earlier))
