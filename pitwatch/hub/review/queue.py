"""Which round to review next, and keeping the reviews.

A table's flagged rounds and its others each stand in a random order that is fixed by a hash. A review counts
towards accuracy only once every round before it in that order has one too. So nobody can choose the sample,
by skipping the hard rounds or by seeking them out.
"""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from pitwatch.cases.label import Label, Outcome, compare
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import INSERTS, Json, Query, rows, writing
from pitwatch.hub.storage.schema import incidents, messages, recordings, round_reviews, rounds
from table_state.findings import KINDS

AHEAD = 4  # rounds that are named at once, so that their video can be fetched before it is wanted

IS_FINDING = sa.and_(
    incidents.c.type == "finding",
    incidents.c.withdrawal.is_(None),
    incidents.c.code.not_in([code for code, kind in KINDS.items() if kind.severity == "notice"]),
)
IS_FLAGGED = (rounds.c.verdict == "error") | sa.exists().where(
    incidents.c.ended == rounds.c.message, IS_FINDING
)
WITH_REVIEWS = rounds.outerjoin(round_reviews, round_reviews.c.message == rounds.c.message)


def waiting(engine: sa.Engine, table: str, days: float) -> Json:
    """How many rounds of each kind have no review, and the `next` of them, the flagged first."""
    line = [row for row in _in_order(rows(engine, _pool(table, days))) if row.is_drawn is None]
    flagged = sum(bool(row.is_flagged) for row in line)
    coming = [
        {"table": table, "journal": row.journal, "round": row.round, "is_flagged": bool(row.is_flagged)}
        for row in line[:AHEAD]
    ]
    return {"flagged": flagged, "others": len(line) - flagged, "next": coming}


def review(engine: sa.Engine, actor: Actor, at: RoundId, label: Label | None, days: float) -> None:
    """Without a label, the video could not tell. Raises LookupError for a round that has not ended."""
    with writing(engine) as db:
        if not (ended := db.execute(_ended(at)).first()):
            raise LookupError
        outcome = compare(json.loads(ended.payload)["report"], label) if label else None
        said = {"time": datetime.now(UTC), "user": actor.name, "label": label and label.model_dump_json()}
        said |= outcome._asdict() if outcome else dict.fromkeys(Outcome._fields)
        insert = INSERTS[engine.name](round_reviews).values(**said, message=ended.key, is_drawn=False)
        db.execute(insert.on_conflict_do_update(index_elements=["message"], set_=said))
        audit_log.record(db, actor, "review round", str(at), _in_words(label, outcome))
        _draw(db, at.table_id, days)


def review_of(engine: sa.Engine, at: RoundId) -> Json | None:
    key = _ended(at).with_only_columns(messages.c.key).scalar_subquery()
    for row in rows(engine, sa.select(round_reviews).filter_by(message=key)):
        said = {name: value for name, value in row._asdict().items() if name != "message"}
        return said | {"label": json.loads(row.label or "null")}
    return None


def _ended(at: RoundId) -> Query:
    return sa.select(*messages.c["key", "payload"]).join(rounds).where(at.within(messages))


def _pool(table: str, days: float) -> Query:
    """A table keeps the video of an ordinary round only for some days. That of an imported one is here."""
    is_recent = rounds.c.time >= datetime.now(UTC) - timedelta(days=days)
    is_imported = rounds.c.journal.in_(sa.select(recordings.c.journal))
    return (
        sa.select(
            *rounds.c["message", "journal", "round"], IS_FLAGGED.label("is_flagged"), round_reviews.c.is_drawn
        )
        .select_from(WITH_REVIEWS)
        .where(rounds.c.table_id == table, is_recent | is_imported | IS_FLAGGED)
    )


def _in_order(pool: Any) -> list[Any]:
    """A journal's id is itself random."""
    return sorted(
        pool,
        key=lambda row: (not row.is_flagged, hashlib.sha256(f"{row.journal} {row.round}".encode()).digest()),
    )


def _draw(db: sa.Connection, table: str, days: float) -> None:
    stopped, drawn = set(), []
    for row in _in_order(db.execute(_pool(table, days))):
        if row.is_drawn is None:
            stopped.add(row.is_flagged)
        elif not row.is_drawn and row.is_flagged not in stopped:
            drawn.append(row.message)
    db.execute(round_reviews.update().where(round_reviews.c.message.in_(drawn)).values(is_drawn=True))


def _in_words(label: Label | None, outcome: Outcome | None) -> str:
    if not label or not outcome:
        return "The video does not tell."
    hands = (f"box {box.box} {' '.join(hand.cards)}" for box in label.boxes for hand in box.hands)
    truth = ", ".join([f"dealer {' '.join(label.dealer)}", *hands, *(error.code for error in label.findings)])
    return "Right." if outcome.is_exact else f"Corrected to: {truth}"
