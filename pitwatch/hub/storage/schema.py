"""The hub's tables, in types that SQLite and PostgreSQL share. Every change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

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


def _shadow() -> sa.Column[bool]:
    """In shadow mode, or imported: for surveillance alone, and on nobody's score."""
    return sa.Column("shadow", sa.Boolean, nullable=False, server_default=sa.false())


metadata = sa.MetaData()

# One row: the name by which the broker knows this database's session, and the key that signs exported notes.
identity = sa.Table(
    "identity",
    metadata,
    sa.Column("hub", sa.String(64), primary_key=True),
    sa.Column("secret", sa.String(64), nullable=False),
)

# Every table ever heard from, so that one which has fallen silent is still shown.
tables = sa.Table(
    "tables",
    metadata,
    sa.Column("table_id", sa.String(64), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("retired", sa.Boolean, nullable=False),
    _shadow(),
)

# Events and alerts, byte for byte as they came. `rounds` and `incidents` are indexes over these.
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


def _round() -> list[sa.Column[Any]]:
    names = [sa.Column(name, sa.String(64), nullable=False) for name in ("table_id", "journal")]
    return [*names, sa.Column("round", sa.Integer, nullable=False)]


rounds = sa.Table(
    "rounds",
    metadata,
    sa.Column("message", _Key, sa.ForeignKey("messages.key"), primary_key=True),
    *_round(),
    sa.Column("time", _Utc, nullable=False),
    sa.Column("verdict", sa.String(16), nullable=False),
    sa.Column("dealer", sa.Text),
    sa.Column("game", sa.Text),
    sa.Column("faces", sa.Text, nullable=False),
    sa.Column("began", _Utc),  # at its first card, where `time` is its end
    sa.Column("place", _Utc),  # what lists are ordered by: `time`, unless that is out of sequence
    _shadow(),
    # A search for cards or a verdict reads one of these two alone.
    sa.Index("rounds_by_time", "time", "message", "verdict", "faces", "place"),
    sa.Index("rounds_by_place", "place", "message", "verdict", "faces"),
    sa.Index("rounds_in_sequence", "table_id", "place"),
    sa.Index("rounds_by_table", "table_id", "time"),
    sa.Index("rounds_by_dealer", "dealer", "time"),
)

# The columns `first`, `message`, `withdrawal` and `ended` are keys of messages: the alert that began it, the
# one that stands, the one that withdrew that, and the round's end. `remark` is staff's latest answer.
incidents = sa.Table(
    "incidents",
    metadata,
    sa.Column("first", _Key, primary_key=True, autoincrement=False),
    sa.Column("message", _Key, nullable=False),
    sa.Column("withdrawal", _Key),
    sa.Column("ended", _Key),
    sa.Column("remark", _Key),
    *_round(),
    sa.Column("id", sa.String(128), nullable=False),
    sa.Column("time", _Utc, nullable=False),
    sa.Column("received", _Utc, nullable=False),
    sa.Column("type", sa.String(16), nullable=False),
    sa.Column("code", sa.String(64), nullable=False),
    sa.Column("dealer", sa.Text),
    sa.Column("review", sa.String(16), nullable=False),
    sa.Column("closed", sa.Boolean, nullable=False, server_default=sa.false()),  # its table was
    _shadow(),
    sa.Index("incidents_by_time", "time", "first"),
    sa.Index("incidents_by_round", "table_id", "journal", "round"),
    sa.Index("incidents_by_end", "ended"),
    sa.Index("incidents_by_review", "review", "type", "withdrawal"),
)

# Staff's notes on a round, and answers to its `alert`. Here and in `audit`, triggers let no row change or go.
remarks = sa.Table(
    "remarks",
    metadata,
    sa.Column("key", _Key, primary_key=True),
    *_round(),
    sa.Column("time", _Utc, nullable=False),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("alert", sa.String(128)),
    sa.Index("remarks_by_round", "table_id", "journal", "round"),
)

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("key", _Key, primary_key=True),
    sa.Column("time", _Utc, nullable=False),
    *(
        sa.Column(name, sa.Text, nullable=False)
        for name in ("user", "address", "action", "subject", "detail")
    ),
    sa.Index("audit_by_user", "user", "key"),
)

users = sa.Table(
    "users",
    metadata,
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("role", sa.String(16), nullable=False),
    sa.Column("password", sa.Text, nullable=False),
    sa.Column("enabled", sa.Boolean, nullable=False),
)

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("digest", sa.String(64), primary_key=True),
    sa.Column("user", sa.String(64), sa.ForeignKey("users.name"), nullable=False),
    sa.Column("expires", _Utc, nullable=False),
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

# Commands that a table must answer. A later one of the same `type` and `subject` replaces one still pending.
commands = sa.Table(
    "commands",
    metadata,
    sa.Column("key", _Key, primary_key=True),
    sa.Column("id", sa.String(64), nullable=False),
    sa.Column("table_id", sa.String(64), nullable=False),
    sa.Column("payload", sa.Text, nullable=False),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Index("commands_by_id", "id", unique=True),
    sa.Index("commands_by_status", "status"),
)

# Imported video. `files` is a JSON list of digests, and `watched` the seconds whose rounds are stored.
recordings = sa.Table(
    "recordings",
    metadata,
    sa.Column("journal", sa.String(64), primary_key=True),
    sa.Column("table_id", sa.String(64), nullable=False),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("source", "files", "game", "problem")),
    sa.Column("began", _Utc, nullable=False),
    *(sa.Column(name, sa.Float, nullable=False) for name in ("seconds", "watched")),
    sa.Column("is_finished", sa.Boolean, nullable=False),
)

# The latest review of the round that `message` ended; the audit log has the earlier ones. `label` is what
# really happened, as JSON, and is null where the video could not tell. One `is_drawn` once its turn has come.
round_reviews = sa.Table(
    "round_reviews",
    metadata,
    sa.Column("message", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("time", _Utc, nullable=False),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("label", sa.Text),
    sa.Column("is_drawn", sa.Boolean, nullable=False),
    sa.Column("is_exact", sa.Boolean),
    *(sa.Column(name, sa.Integer) for name in ("true_findings", "false_findings", "missed")),
)

# The `before` of a period that has not ended.
NO_END = datetime(9999, 1, 1, tzinfo=UTC)


def _period() -> list[sa.Column[Any]]:
    """A stretch of one table's own clock. A round is in it if its first card is."""
    times = [sa.Column(name, _Utc, nullable=False) for name in ("since", "before")]
    return [
        sa.Column("key", _Key, primary_key=True),
        sa.Column("table_id", sa.String(64), nullable=False),
        *times,
    ]


# Who really dealt, whatever name the table had. The highest key wins. One made by hand also names its rounds.
assignments = sa.Table(
    "assignments",
    metadata,
    *_period(),
    sa.Column("dealer", sa.Text),
    sa.Column("journal", sa.String(64)),
    sa.Column("first", sa.Integer),
    sa.Column("last", sa.Integer),
    sa.Index("assignments_by_end", "table_id", "before"),
)

closures = sa.Table("closures", metadata, *_period(), sa.Index("closures_by_end", "table_id", "before"))

# `key` is the badge as it is matched, and `badge` as it was written.
roster = sa.Table(
    "roster",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("badge", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
)

# Merged names. They are applied when reading, so that a merge can be undone.
spellings = sa.Table(
    "spellings",
    metadata,
    sa.Column("spelling", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
)

# What each recipient has been told and is still so, lest a restart tell them again.
notified = sa.Table(
    "notified",
    metadata,
    sa.Column("recipient", sa.String(64), primary_key=True),
    sa.Column("subject", sa.String(128), primary_key=True),
)

# An index over `messages`, as far as the key `through`. `message` is the key of the shoe's first round,
# `mark` the round before which staff marked its shuffle, and `seen` a JSON tally of the cards shown.
shoes = sa.Table(
    "shoes",
    metadata,
    *(sa.Column(name, sa.String(64), primary_key=True) for name in ("table_id", "journal")),
    sa.Column("first_seq", sa.Integer, primary_key=True, autoincrement=False),
    *(sa.Column(name, _Key, nullable=False) for name in ("message", "through")),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("last_seq", "first", "last", "rounds")),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("dealt", "unread")),
    *(sa.Column(name, _Utc, nullable=False) for name in ("began", "ended")),
    sa.Column("mark", sa.Integer),
    sa.Column("game", sa.Text),
    sa.Column("start", sa.String(16), nullable=False),
    sa.Column("end", sa.String(16)),
    sa.Column("seen", sa.Text, nullable=False),
    sa.Index("shoes_by_message", "message"),
    sa.Index("shoes_by_table", "table_id", "message"),
)

# `after` is the key of the last message stored before the change. A table's clock has no say in it.
deck_changes = sa.Table(
    "deck_changes",
    metadata,
    sa.Column("key", _Key, primary_key=True),
    sa.Column("table_id", sa.String(64), nullable=False),
    sa.Column("time", _Utc, nullable=False),
    sa.Column("user", sa.Text, nullable=False),
    sa.Column("after", _Key, nullable=False),
    sa.Index("deck_changes_by_table", "table_id", "key"),
)

# `decks` is the key of the change that brought them to the table, or 0.
deck_notices = sa.Table(
    "deck_notices",
    metadata,
    sa.Column("key", _Key, primary_key=True),
    sa.Column("table_id", sa.String(64), nullable=False),
    sa.Column("decks", _Key, nullable=False),
    sa.Column("time", _Utc, nullable=False),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("ranks", "suit", "message")),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("shoes", "seen", "unread")),
    sa.Column("expected", sa.Float, nullable=False),
    sa.Column("could_be_unread", sa.Boolean, nullable=False),
    *(sa.Column(name, sa.Text) for name in ("closed_by", "outcome")),
)
