"""Messages, with the rounds and alerts among them."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    identity = op.create_table("identity", sa.Column("hub", sa.String(64), primary_key=True))
    op.bulk_insert(identity, [{"hub": uuid.uuid4().hex}])
    op.create_table(
        "tables",
        sa.Column("table_id", sa.String(64), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_table(
        "messages",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        sa.Column("journal", sa.String(64), nullable=False),
        sa.Column("topic", sa.String(16), nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("round", sa.Integer),
        sa.Column("received", sa.DateTime, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Index("messages_once", "table_id", "journal", "topic", "seq", unique=True),
        sa.Index("messages_by_round", "table_id", "journal", "round"),
    )
    op.create_table(
        "rounds",
        sa.Column("message", KEY, sa.ForeignKey("messages.key"), primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("verdict", sa.String(16), nullable=False),
        sa.Index("rounds_by_time", "time"),
        sa.Index("rounds_by_table", "table_id", "time"),
    )
    op.create_table(
        "alerts",
        sa.Column("message", KEY, sa.ForeignKey("messages.key"), primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("id", sa.String(128), nullable=False),
        sa.Column("type", sa.String(16), nullable=False),
        sa.Column("replaces", sa.String(128)),
        sa.Index("alerts_by_time", "time"),
        sa.Index("alerts_by_replaces", "table_id", "replaces"),
    )
    op.create_table(
        "set_aside",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("received", sa.DateTime, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("payload", sa.LargeBinary, nullable=False),
    )
