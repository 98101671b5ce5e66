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

# The key with which a journal first spoke is the only one accepted for it.
keys = _table("keys", "table_id journal", sa.Column("key", sa.String(64), nullable=False))

checkpoints = _table(
    "checkpoints",
    "table_id journal",
    sa.Column("record", sa.BigInteger, primary_key=True),
    sa.Column("received", sa.BigInteger, nullable=False),
    sa.Column("checkpoint", sa.Text, nullable=False),
)

# `name` is `export`, `clip`, or the id of a still's alert. The row outlives the file.
files = _table(
    "files",
    "table_id journal round",
    sa.Column("name", sa.String(128), primary_key=True),
    sa.Column("sha256", sa.String(64), nullable=False),
    sa.Column("received", sa.BigInteger, nullable=False),
    sa.Column("expired", sa.BigInteger),
    sa.Index("evidence_files_by_name", "table_id", "name"),
    sa.Index("evidence_files_by_age", "expired", "received"),
)

requests = _table("requests", "table_id journal round", sa.Column("asked", sa.BigInteger, nullable=False))

holds = _table(
    "holds",
    "table_id journal round",
    sa.Column("held", sa.Boolean, nullable=False),
    sa.Column("command", sa.Text, nullable=False),
)

reads = _table("reads", "table_id journal round", sa.Column("reads", sa.Text, nullable=False))
