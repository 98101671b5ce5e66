"""Age by time run, each table's key, whether a table has a hold, and rounds in their sequence."""

from datetime import datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "v3_evidence"
down_revision = "v2_shoes"


def upgrade() -> None:
    run_time = op.create_table("evidence_run_time", sa.Column("seconds", sa.BigInteger, nullable=False))
    op.bulk_insert(run_time, [{"seconds": 0}])
    op.add_column("evidence_files", sa.Column("run", sa.BigInteger, nullable=False, server_default="0"))
    op.drop_index("evidence_files_by_age", "evidence_files")
    op.create_index("evidence_files_by_age", "evidence_files", ["expired", "run"])
    op.add_column("evidence_holds", sa.Column("command_id", sa.String(64)))
    op.add_column("evidence_holds", sa.Column("at_table", sa.Boolean))
    _pin_keys()
    _place_rounds()


def _pin_keys() -> None:
    """A table keeps the key that it last used. One that was enrolled since may still take its place."""
    devices = op.create_table(
        "evidence_devices",
        sa.Column("table_id", sa.String(64), primary_key=True),
        sa.Column("key", sa.String(64), nullable=False),
        *(sa.Column(name, sa.String(64)) for name in ("successor", "refused")),
    )
    db = op.get_bind()
    used = db.execute(
        sa.text(
            "SELECT table_id, key FROM evidence_keys AS k ORDER BY coalesce((SELECT max(received)"
            " FROM evidence_checkpoints AS c WHERE c.table_id = k.table_id AND c.journal = k.journal), 0)"
        )
    ).all()
    logged = db.execute(
        sa.text("SELECT subject, detail FROM audit WHERE action = 'enrol table' ORDER BY key")
    )
    enrolled = [(table, detail.removeprefix("key ")) for table, detail in logged]
    spoken = [(table, key) for table, key in used]
    successors = {table: key for table, key in dict(enrolled).items() if (table, key) not in spoken}
    pinned = dict([*reversed(enrolled), *spoken])
    op.bulk_insert(
        devices,
        [
            {"table_id": table, "key": key, "successor": successors.get(table)}
            for table, key in pinned.items()
        ],
    )


def _place_rounds() -> None:
    op.add_column("rounds", sa.Column("place", sa.DateTime))
    op.execute(
        "UPDATE rounds SET place = (SELECT CASE WHEN received < time THEN received ELSE time END"
        " FROM messages WHERE key = message)"
    )
    names = ("message", "table_id", "journal", "round")
    rounds = sa.table("rounds", *map(sa.column, names), sa.column("place", sa.DateTime))
    first_heard = sa.func.min(rounds.c.message).over(partition_by=rounds.c["table_id", "journal"])
    query = sa.select(*rounds.c["message", "table_id", "place"])
    db, last = op.get_bind(), dict[str, datetime]()
    for row in db.execute(query.order_by(first_heard, rounds.c.round)).all():
        place = row.place
        if row.table_id in last and place <= last[row.table_id]:
            place = last[row.table_id] + timedelta(milliseconds=1)
            db.execute(rounds.update().where(rounds.c.message == row.message).values(place=place))
        last[row.table_id] = place
    op.drop_index("rounds_by_time", "rounds")
    op.create_index("rounds_by_time", "rounds", ["time", "message", "verdict", "faces", "place"])
    op.create_index("rounds_by_place", "rounds", ["place", "message", "verdict", "faces"])
    op.create_index("rounds_in_sequence", "rounds", ["table_id", "place"])
