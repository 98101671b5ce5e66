"""The evidence tables. Times are Unix seconds on the hub's clock. Every change here needs a migration."""

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()


def _table(name: str, key: str, *more: Any) -> sa.Table:
    columns = (
        sa.Column(part, sa.Integer if part == "round" else sa.String(64), primary_key=True)
        for part in key.split()
    )
    return sa.Table(f"evidence_{name}", metadata, *columns, *more)


# A table's password is 32 random bytes, so a plain digest of it is safe to keep.
logins = _table("logins", "table_id", sa.Column("digest", sa.String(64), nullable=False))

# The `key` of a table's device, that of a `successor` that has been enrolled, and the last one `refused`.
devices = _table(
    "devices",
    "table_id",
    sa.Column("key", sa.String(64), nullable=False),
    *(sa.Column(name, sa.String(64)) for name in ("successor", "refused")),
)

# One row: how long hubs have run on this database. Age is counted by this, and not by the clock.
run_time = sa.Table("evidence_run_time", metadata, sa.Column("seconds", sa.BigInteger, nullable=False))

# The key with which a journal first spoke is the only one accepted for it.
keys = _table("keys", "table_id journal", sa.Column("key", sa.String(64), nullable=False))

checkpoints = _table(
    "checkpoints",
    "table_id journal",
    sa.Column("record", sa.BigInteger, primary_key=True),
    sa.Column("received", sa.BigInteger, nullable=False),
    sa.Column("checkpoint", sa.Text, nullable=False),
)

# `name` is `export`, `clip`, `export-N` for one that a fuller export has followed, or the id of a still's
# alert. `run` is the run time at which it came. The row outlives the file.
files = _table(
    "files",
    "table_id journal round",
    sa.Column("name", sa.String(128), primary_key=True),
    sa.Column("sha256", sa.String(64), nullable=False),
    sa.Column("received", sa.BigInteger, nullable=False),
    sa.Column("expired", sa.BigInteger),
    sa.Column("run", sa.BigInteger, nullable=False, server_default="0"),
    sa.Index("evidence_files_by_name", "table_id", "name"),
    sa.Index("evidence_files_by_age", "expired", "run"),
)

requests = _table("requests", "table_id journal round", sa.Column("asked", sa.BigInteger, nullable=False))

holds = _table(
    "holds",
    "table_id journal round",
    sa.Column("held", sa.Boolean, nullable=False),
    sa.Column("command", sa.Text, nullable=False),
    sa.Column("command_id", sa.String(64)),  # by which the table answers it
    sa.Column("at_table", sa.Boolean),  # whether the table has since listed the round as held
)

reads = _table("reads", "table_id journal round", sa.Column("reads", sa.Text, nullable=False))
