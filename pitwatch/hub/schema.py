"""The hub's tables, in types that SQLite and PostgreSQL share. Every change here needs a migration."""

from datetime import UTC, datetime

import sqlalchemy as sa

# SQLite numbers rows by itself only in a column of plain INTEGER.
_Key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class _Utc(sa.TypeDecorator[datetime]):
    """SQLite forgets time zones, so every database holds UTC without one."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = sa.MetaData()

# One row: the name by which the broker knows this database's session.
identity = sa.Table("identity", metadata, sa.Column("hub", sa.String(64), primary_key=True))

# Every table ever heard from, so that one which has fallen silent is still shown.
tables = sa.Table(
    "tables",
    metadata,
    sa.Column("table_id", sa.String(64), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
)

# Events and alerts, byte for byte as they came. `rounds` and `alerts` are indexes over these.
messages = sa.Table(
    "messages",
    metadata,
    sa.Column("key", _Key, primary_key=True),
    sa.Column("table_id", sa.String(64), nullable=False),
    sa.Column("journal", sa.String(64), nullable=False),
    sa.Column("topic", sa.String(16), nullable=False),
    sa.Column("seq", sa.Integer, nullable=False),
    sa.Column("round", sa.Integer),
    sa.Column("received", _Utc, nullable=False),
    sa.Column("payload", sa.Text, nullable=False),
    sa.Index("messages_once", "table_id", "journal", "topic", "seq", unique=True),
    sa.Index("messages_by_round", "table_id", "journal", "round"),
)

rounds = sa.Table(
    "rounds",
    metadata,
    sa.Column("message", _Key, sa.ForeignKey("messages.key"), primary_key=True),
    sa.Column("table_id", sa.String(64), nullable=False),
    sa.Column("time", _Utc, nullable=False),
    sa.Column("verdict", sa.String(16), nullable=False),
    sa.Index("rounds_by_time", "time"),
    sa.Index("rounds_by_table", "table_id", "time"),
)

alerts = sa.Table(
    "alerts",
    metadata,
    sa.Column("message", _Key, sa.ForeignKey("messages.key"), primary_key=True),
    sa.Column("table_id", sa.String(64), nullable=False),
    sa.Column("time", _Utc, nullable=False),
    sa.Column("id", sa.String(128), nullable=False),
    sa.Column("type", sa.String(16), nullable=False),
    sa.Column("replaces", sa.String(128)),
    sa.Index("alerts_by_time", "time"),
    sa.Index("alerts_by_replaces", "table_id", "replaces"),
)

set_aside = sa.Table(
    "set_aside",
    metadata,
    sa.Column("key", _Key, primary_key=True),
    sa.Column("received", _Utc, nullable=False),
    sa.Column("topic", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("payload", sa.LargeBinary, nullable=False),
)
