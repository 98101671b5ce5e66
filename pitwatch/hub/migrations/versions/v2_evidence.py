"""Evidence from the tables: their logins and keys, checkpoints, files, holds and unsealed shoe reads."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "1"


def _keyed(*names: str) -> list[sa.Column[Any]]:
    return [
        sa.Column(name, sa.Integer if name == "round" else sa.String(64), primary_key=True) for name in names
    ]


def upgrade() -> None:
    op.create_table(
        "evidence_logins", *_keyed("table_id"), sa.Column("digest", sa.String(64), nullable=False)
    )
    op.create_table(
        "evidence_keys", *_keyed("table_id", "journal"), sa.Column("key", sa.String(64), nullable=False)
    )
    op.create_table(
        "evidence_checkpoints",
        *_keyed("table_id", "journal"),
        sa.Column("record", sa.BigInteger, primary_key=True),
        sa.Column("received", sa.BigInteger, nullable=False),
        sa.Column("checkpoint", sa.Text, nullable=False),
    )
    op.create_table(
        "evidence_files",
        *_keyed("table_id", "journal", "round"),
        sa.Column("name", sa.String(128), primary_key=True),
        sa.Column("sha256", sa.String(64), nullable=False),
        sa.Column("received", sa.BigInteger, nullable=False),
        sa.Column("expired", sa.BigInteger),
        sa.Index("evidence_files_by_name", "table_id", "name"),
        sa.Index("evidence_files_by_age", "expired", "received"),
    )
    op.create_table(
        "evidence_requests",
        *_keyed("table_id", "journal", "round"),
        sa.Column("asked", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "evidence_holds",
        *_keyed("table_id", "journal", "round"),
        sa.Column("held", sa.Boolean, nullable=False),
        sa.Column("command", sa.Text, nullable=False),
    )
    op.create_table(
        "evidence_reads", *_keyed("table_id", "journal", "round"), sa.Column("reads", sa.Text, nullable=False)
    )
