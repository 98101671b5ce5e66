"""One entry on the feed for each mistake, however often its table corrected it, and staff's answers.

An incident is a chain of alerts, each of which `replaces` the one before. Its row is worked out afresh from
its round's alerts and remarks whenever either grows, so the order in which they came does not matter.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import TypeAdapter

from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.dealers import assignments, spellings
from pitwatch.hub.pit import closures
from pitwatch.hub.storage.database import Json, Query, plain, rows, writing
from pitwatch.hub.storage.schema import incidents, messages, remarks, rounds

Answer = Literal["acknowledged", "confirmed", "dismissed", "passed"]
Response = Literal[Answer, "dismissal_asked"]  # the last is the pit's dismissal, where duties are separate
Review = Literal["open", Response]
UNDECIDED = ("open", "acknowledged")  # beyond these, only surveillance may answer
WAITING = (*UNDECIDED, "passed", "dismissal_asked")

ENDING = messages.alias("ending")  # the message that withdrew an incident
_TIME = TypeAdapter(datetime)
_LINK = incidents.update().where(
    *(incidents.c[name] == sa.bindparam(f"at_{name}") for name in ("table_id", "journal", "round"))
)


class RoundId(NamedTuple):
    table_id: str
    journal: str
    round: int

    def __str__(self) -> str:
        return "/".join(map(str, self))

    def within(self, table: sa.Table) -> sa.ColumnElement[bool]:
        return sa.and_(*(table.c[name] == value for name, value in self._asdict().items()))


class NotAnswerableError(Exception):
    """The incident has moved on since the display drew it."""


def rebuild(db: sa.Connection, at: RoundId) -> None:
    stored = db.execute(sa.select(messages).where(at.within(messages))).all()
    stored = sorted(stored, key=lambda row: row.seq)  # asked to sort, SQLite reads the whole journal's index
    alerts = [
        json.loads(row.payload) | {"key": row.key, "received": row.received}
        for row in stored
        if row.topic == "alerts"
    ]
    answers = db.execute(sa.select(remarks).where(at.within(remarks)).order_by(remarks.c.key)).all()
    ended = db.execute(sa.select(rounds).where(rounds.c.message.in_([row.key for row in stored]))).first()
    began = (
        ended.began
        if ended
        else min(_TIME.validate_python(json.loads(row.payload)["time"]) for row in stored)
    )
    facts = {"ended": ended and ended.message, "closed": closures.was_closed(db, at.table_id, began)}
    db.execute(incidents.delete().where(at.within(incidents)))
    for chain in _chains(alerts):
        summary = _summary(chain, answers)
        summary["dealer"] = ended.dealer if ended else assignments.dealer_of(db, at, began, summary["dealer"])
        db.execute(incidents.insert(), at._asdict() | summary | facts)


def _chains(alerts: list[Json]) -> Iterator[list[Json]]:
    """From alerts in the order in which their table made them."""
    chains: dict[int, list[Json]] = {}
    start_of: dict[str, int] = {}
    for alert in alerts:
        start = start_of[alert["id"]] = start_of.get(alert.get("replaces") or "", int(alert["key"]))
        chains.setdefault(start, []).append(alert)
    # A withdrawal may be here before the alert that it withdraws.
    return (chain for chain in chains.values() if chain[0]["type"] != "withdrawal")


def _summary(chain: list[Json], answers: Sequence[Any]) -> Json:
    standing = [alert for alert in chain if alert["type"] != "withdrawal"][-1]
    raised = next(alert for alert in chain if alert["type"] == standing["type"])
    withdrawal = chain[-1] if chain[-1] is not standing else None
    ids = {alert["id"] for alert in chain}
    answer = next((remark for remark in reversed(answers) if remark.alert in ids), None)
    return {
        "first": chain[0]["key"],
        "message": standing["key"],
        "withdrawal": withdrawal and withdrawal["key"],
        "remark": answer and answer.key,
        "id": chain[0]["id"],
        "time": _TIME.validate_python(raised["time"]),
        "received": raised["received"],
        "type": standing["type"],
        "code": standing["finding"]["code"],
        "dealer": plain(raised.get("dealer_name") or "") or None,
        "review": answer.kind if answer else "open",
        "shadow": bool(chain[0].get("shadow")),
    }


def link(db: sa.Connection, at: RoundId, ended: int, dealer: str | None) -> None:
    place = {f"at_{name}": value for name, value in at._asdict().items()}
    db.execute(_LINK, place | {"ended": ended, "dealer": dealer})


def select() -> Query:
    """Incidents with all that `as_json` needs."""
    return (
        sa.select(incidents, messages.c.payload, remarks.c.user, remarks.c.text)
        .add_columns(remarks.c.time.label("answered"), ENDING.c.payload.label("end"))
        .add_columns(
            ENDING.c.received.label("withdrawn"), spellings.name_for(incidents.c.dealer).label("name")
        )
        .join_from(incidents, messages, messages.c.key == incidents.c.message)
        .outerjoin(ENDING, ENDING.c.key == incidents.c.withdrawal)
        .outerjoin(remarks, remarks.c.key == incidents.c.remark)
        .order_by(incidents.c.time.desc(), incidents.c.first.desc())
    )


def of(engine: sa.Engine, at: RoundId) -> list[Any]:
    """A round's incidents, oldest first."""
    return rows(engine, select().where(at.within(incidents)))[::-1]


def as_json(row: Any) -> Json:
    alert = json.loads(row.payload)
    answer = row.remark and {"user": row.user, "time": row.answered.isoformat(), "text": row.text}
    return {
        "key": row.first,
        "table": row.table_id,
        "journal": row.journal,
        "round": row.round,
        "id": alert["id"],
        "time": row.time.isoformat(),
        "dealer_name": row.name,
        "finding": alert["finding"],
        "view": alert["view"],
        "status": "withdrawn" if row.end else "proven" if row.type == "finding" else "lapsed",
        "withdrawal": row.end and json.loads(row.end)["reason"],
        "review": row.review,
        "answer": answer,
    } | {flag: True for flag in ("closed", "shadow") if getattr(row, flag)}


def is_notice(incident: Json) -> bool:
    """A notice is for surveillance alone, and is nobody's error."""
    return bool(incident["finding"].get("severity") == "notice")


def answer(engine: sa.Engine, actor: Actor, key: int, kind: Response, text: str, overrule: bool) -> None:
    with writing(engine) as db:
        row = db.execute(select().where(incidents.c.first == key, ~incidents.c.shadow)).first()
        if not row or row.type != "finding" or row.withdrawal or (is_notice(as_json(row)) and not overrule):
            raise NotAnswerableError("This is not a standing finding, so it needs no answer.")
        if row.review == kind == "acknowledged":
            return  # two people reached for it at once
        if row.review == kind or (row.review not in UNDECIDED and (kind == "acknowledged" or not overrule)):
            done = "put to surveillance" if row.review == "dismissal_asked" else row.review
            raise NotAnswerableError(f"This finding has already been {done}.")
        at = RoundId(row.table_id, row.journal, row.round)
        _append(db, actor, at, kind, text, row.id)
        rebuild(db, at)


def add_remark(engine: sa.Engine, actor: Actor, at: RoundId, kind: str, text: str) -> None:
    with writing(engine) as db:
        _append(db, actor, at, kind, text)


def remarks_on(engine: sa.Engine, at: RoundId) -> list[Json]:
    query = sa.select(*remarks.c["time", "user", "kind", "text", "alert"]).where(at.within(remarks))
    return [row._asdict() for row in rows(engine, query.order_by(remarks.c.key))]


def _append(
    db: sa.Connection, actor: Actor, at: RoundId, kind: str, text: str, alert: str | None = None
) -> None:
    remark = {"time": datetime.now(UTC), "user": actor.name, "kind": kind, "text": text, "alert": alert}
    db.execute(remarks.insert().values(at._asdict() | remark))
    audit_log.record(db, actor, kind, str(at), text)
