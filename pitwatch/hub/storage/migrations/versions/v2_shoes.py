"""Shoes, changes of decks, and notices about decks. The hub fills `shoes` from its rounds as it runs."""

import sqlalchemy as sa
from alembic import op

revision = "v2_shoes"
down_revision = "v2_floor"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "shoes",
        *(sa.Column(name, sa.String(64), primary_key=True) for name in ("table_id", "journal")),
        sa.Column("first_seq", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(name, KEY, nullable=False) for name in ("message", "through")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("last_seq", "first", "last", "rounds")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("dealt", "unread")),
        *(sa.Column(name, sa.DateTime, nullable=False) for name in ("began", "ended")),
        sa.Column("mark", sa.Integer),
        sa.Column("game", sa.Text),
        sa.Column("start", sa.String(16), nullable=False),
        sa.Column("end", sa.String(16)),
        sa.Column("seen", sa.Text, nullable=False),
        sa.Index("shoes_by_message", "message"),
        sa.Index("shoes_by_table", "table_id", "message"),
    )
    op.create_table(
        "deck_changes",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("after", KEY, nullable=False),
        sa.Index("deck_changes_by_table", "table_id", "key"),
    )
    op.create_table(
        "deck_notices",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        sa.Column("decks", KEY, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("ranks", "suit", "message")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("shoes", "seen", "unread")),
        sa.Column("expected", sa.Float, nullable=False),
        sa.Column("could_be_unread", sa.Boolean, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("closed_by", "outcome")),
    )
