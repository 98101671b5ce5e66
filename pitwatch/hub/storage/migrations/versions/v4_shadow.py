"""Shadow mode, imported recordings, and reviews of rounds."""

import sqlalchemy as sa
from alembic import op

revision = "v4_shadow"
down_revision = "v3_evidence"


def upgrade() -> None:
    for table in ("tables", "rounds", "incidents"):
        op.add_column(table, sa.Column("shadow", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "recordings",
        sa.Column("journal", sa.String(64), primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("source", "files", "game", "problem")),
        sa.Column("began", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.Float, nullable=False) for name in ("seconds", "watched")),
        sa.Column("is_finished", sa.Boolean, nullable=False),
    )
    op.create_table(
        "round_reviews",
        sa.Column("message", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("is_drawn", sa.Boolean, nullable=False),
        sa.Column("is_exact", sa.Boolean),
        *(sa.Column(name, sa.Integer) for name in ("true_findings", "false_findings", "missed")),
    )
