"""Commands, the roster, closed tables, notifications, and when each round began."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op
from pydantic import TypeAdapter

revision = "v2_floor"
down_revision = "v1"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
LEAD = 3.0  # seconds of a round's clip before it starts
TIME = TypeAdapter(datetime)


def upgrade() -> None:
    op.create_table(
        "commands",
        sa.Column("key", KEY, primary_key=True),
        *(sa.Column(name, sa.String(64), nullable=False) for name in ("id", "table_id")),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Index("commands_by_id", "id", unique=True),
        sa.Index("commands_by_status", "status"),
    )
    _create_periods(
        "assignments",
        sa.Column("dealer", sa.Text),
        sa.Column("journal", sa.String(64)),
        *(sa.Column(name, sa.Integer) for name in ("first", "last")),
    )
    _create_periods("closures")
    op.create_table(
        "roster",
        sa.Column("key", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("badge", "name")),
    )
    op.create_table(
        "spellings",
        sa.Column("spelling", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_table(
        "notified",
        sa.Column("recipient", sa.String(64), primary_key=True),
        sa.Column("subject", sa.String(128), primary_key=True),
    )
    op.add_column("incidents", sa.Column("closed", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("rounds", sa.Column("began", sa.DateTime))
    _fill_began()


def _create_periods(name: str, *more: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("key", KEY, primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        *(sa.Column(end, sa.DateTime, nullable=False) for end in ("since", "before")),
        *more,
        sa.Index(f"{name}_by_end", "table_id", "before"),
    )


def _fill_began() -> None:
    db, last = op.get_bind(), 0
    rounds = sa.table("rounds", sa.column("message"), sa.column("began", sa.DateTime))
    fill = rounds.update().where(rounds.c.message == sa.bindparam("key"))
    batch = sa.text(
        "SELECT message, payload FROM rounds JOIN messages ON messages.key = message"
        " WHERE message > :last ORDER BY message LIMIT 2000"
    )
    while found := db.execute(batch, {"last": last}).all():
        db.execute(fill, [{"key": key, "began": _began(json.loads(payload))} for key, payload in found])
        last = found[-1].message


def _began(ended: dict[str, Any]) -> datetime:
    end, *moves = (TIME.validate_python(each["time"]) for each in (ended, *ended["moves"]))
    played = timedelta(seconds=min(max(float(ended.get("duration") or 0) - LEAD, 0), 86_400))
    return min([end - played, *moves]).astimezone(UTC).replace(tzinfo=None)
