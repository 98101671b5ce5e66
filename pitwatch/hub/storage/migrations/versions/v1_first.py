"""The first version. Once released, a migration never changes."""

import secrets
import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "v1"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _round() -> list[sa.Column[Any]]:
    return [*_required(sa.String(64), "table_id", "journal"), *_required(sa.Integer, "round")]


def _keyed(*names: str) -> list[sa.Column[Any]]:
    return [
        sa.Column(name, sa.Integer if name == "round" else sa.String(64), primary_key=True) for name in names
    ]


def upgrade() -> None:
    _messages()
    _indexes()
    _staff()
    _evidence()
    _forbid_changes("remarks", "audit")


def _messages() -> None:
    identity = op.create_table(
        "identity", sa.Column("hub", sa.String(64), primary_key=True), *_required(sa.String(64), "secret")
    )
    op.bulk_insert(identity, [{"hub": uuid.uuid4().hex, "secret": secrets.token_hex(32)}])
    op.create_table(
        "tables",
        sa.Column("table_id", sa.String(64), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("retired", sa.Boolean, nullable=False),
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
        "set_aside",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("received", sa.DateTime, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("payload", sa.LargeBinary, nullable=False),
    )


def _indexes() -> None:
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


def _evidence() -> None:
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
