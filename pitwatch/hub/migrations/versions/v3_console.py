"""Search, incidents, staff's remarks, logins and the audit log."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "v3"
down_revision = "v2"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _round() -> list[sa.Column[Any]]:
    return [*_required(sa.String(64), "table_id", "journal"), *_required(sa.Integer, "round")]


def upgrade() -> None:
    _indexes()
    _staff()
    _forbid_changes("remarks", "audit")


def _indexes() -> None:
    # No release ever filled these two, so there is nothing to carry over.
    op.drop_table("alerts")
    op.drop_table("rounds")
    op.create_table(
        "rounds",
        sa.Column("message", KEY, sa.ForeignKey("messages.key"), primary_key=True),
        *_round(),
        *_required(sa.DateTime, "time"),
        *_required(sa.String(16), "verdict"),
        sa.Column("dealer", sa.Text),
        sa.Column("game", sa.Text),
        *_required(sa.Text, "faces"),
        sa.Index("rounds_by_time", "time", "message", "verdict", "faces"),
        sa.Index("rounds_by_table", "table_id", "time"),
        sa.Index("rounds_by_dealer", "dealer", "time"),
    )
    op.create_table(
        "incidents",
        sa.Column("first", KEY, primary_key=True, autoincrement=False),
        *_required(KEY, "message"),
        *(sa.Column(name, KEY) for name in ("withdrawal", "ended", "remark")),
        *_round(),
        *_required(sa.String(128), "id"),
        *_required(sa.DateTime, "time", "received"),
        *_required(sa.String(16), "type", "review"),
        *_required(sa.String(64), "code"),
        sa.Column("dealer", sa.Text),
        sa.Index("incidents_by_time", "time", "first"),
        sa.Index("incidents_by_round", "table_id", "journal", "round"),
        sa.Index("incidents_by_end", "ended"),
        sa.Index("incidents_by_review", "review", "type", "withdrawal"),
    )


def _staff() -> None:
    op.create_table(
        "remarks",
        sa.Column("key", KEY, primary_key=True),
        *_round(),
        *_required(sa.DateTime, "time"),
        *_required(sa.Text, "user", "text"),
        *_required(sa.String(16), "kind"),
        sa.Column("alert", sa.String(128)),
        sa.Index("remarks_by_round", "table_id", "journal", "round"),
    )
    op.create_table(
        "audit",
        sa.Column("key", KEY, primary_key=True),
        *_required(sa.DateTime, "time"),
        *_required(sa.Text, "user", "address", "action", "subject", "detail"),
        sa.Index("audit_by_user", "user", "key"),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.String(64), primary_key=True),
        *_required(sa.String(16), "role"),
        *_required(sa.Text, "password"),
        *_required(sa.Boolean, "enabled"),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("user", sa.String(64), sa.ForeignKey("users.name"), nullable=False),
        *_required(sa.DateTime, "expires"),
    )


def _forbid_changes(*tables: str) -> None:
    refusal = "'this table can only be added to'"
    if op.get_bind().dialect.name == "sqlite":
        changes, action = ["UPDATE", "DELETE"], f"BEGIN SELECT RAISE(ABORT, {refusal}); END"
    else:
        body = f"BEGIN RAISE EXCEPTION {refusal}; END"
        op.execute(f"CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
        changes, action = ["UPDATE", "DELETE", "TRUNCATE"], "EXECUTE FUNCTION refuse_change()"
    for table in tables:
        for change in changes:
            op.execute(f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} {action}")
