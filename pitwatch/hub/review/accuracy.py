"""How often each table was right, going by the reviews that were drawn at random."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from pitwatch.hub import recordings, spreadsheet
from pitwatch.hub.review.intervals import Sample, estimate
from pitwatch.hub.review.queue import IS_FINDING, IS_FLAGGED, WITH_REVIEWS
from pitwatch.hub.storage.database import Json, Query, rows
from pitwatch.hub.storage.schema import incidents, messages, round_reviews, rounds, tables
from pitwatch.messaging.payloads import Identifier, Time

MOST_REASONS = 1000  # the latest unverified rounds, whose reasons are counted

_SUMS = ("true_findings", "false_findings", "missed")
_MEASURES = {"exact": "exact", "false": "with_false_finding", "missed": "with_missed_error"}


class Question(BaseModel):
    """The claims are shares of rounds, in per cent."""

    model_config = ConfigDict(extra="forbid")

    table: Identifier | None = Field(default=None, description="By default, those in shadow or with reviews.")
    since: Time | None = None
    before: Time | None = None
    exact: float = Field(default=90, ge=1, le=99.999, description="At least this many are exact.")
    false: float = Field(default=0.2, ge=0.001, le=99, description="At most this many have a false finding.")
    missed: float = Field(default=1, ge=0.001, le=99, description="At most this many have a missed error.")


def report(engine: sa.Engine, question: Question) -> list[Json]:
    """One table's also has its `findings` by code, the `reasons` for doubt, and its `recordings`."""
    chosen = [question.table] if question.table else _on_trial(engine)
    within = [rounds.c.table_id.in_(chosen), *_period(question)]
    tallies: dict[str, dict[bool, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in rows(engine, _tally(within)):
        counts = {name: int(count or 0) for name, count in list(row._asdict().items())[2:]}
        tallies[row.table_id][bool(row.is_flagged)] = Counter(counts)
    details = _details(engine, question.table, within) if question.table else {}
    return [
        {"table": table} | _figures(tallies[table][True], tallies[table][False], question) | details
        for table in chosen
    ]


def _on_trial(engine: sa.Engine) -> list[str]:
    reviewed = sa.select(rounds.c.table_id).where(rounds.c.message.in_(sa.select(round_reviews.c.message)))
    in_shadow = sa.select(tables.c.table_id).where(tables.c.shadow, ~tables.c.retired)
    return sorted(row.table_id for row in rows(engine, sa.union(reviewed, in_shadow)))


def _period(question: Question) -> Iterator[sa.ColumnElement[bool]]:
    if question.since:
        yield rounds.c.time >= question.since
    if question.before:
        yield rounds.c.time < question.before


def _tally(within: list[sa.ColumnElement[bool]]) -> Query:
    said = round_reviews.c["label", "is_drawn", "is_exact", *_SUMS]
    facts = sa.select(*rounds.c["table_id", "verdict"], IS_FLAGGED.label("is_flagged"), *said)
    each = facts.select_from(WITH_REVIEWS).where(*within).subquery().c
    counts = each.is_drawn & each.label.is_not(None)
    conditions = {
        **{verdict: each.verdict == verdict for verdict in ("clean", "error", "unverified")},
        "reviewed": counts,
        "unclear": each.is_drawn & each.label.is_(None),
        "out_of_turn": ~each.is_drawn,
        "exact": counts & each.is_exact,
        "with_false": counts & (each.false_findings > 0),
        "with_missed": counts & (each.missed > 0),
    }
    return sa.select(
        each.table_id,
        each.is_flagged,
        sa.func.count().label("rounds"),
        *(sa.func.count(sa.case((holds, 1))).label(name) for name, holds in conditions.items()),
        *(sa.func.sum(sa.case((counts, each[name]))).label(name) for name in _SUMS),
    ).group_by(each.table_id, each.is_flagged)


def _figures(flagged: Counter[str], others: Counter[str], claims: Question) -> Json:
    both = flagged + others

    def measure(claim: float, *faulty: int) -> Json:
        kinds = zip((flagged, others), faulty, strict=False)
        samples = [Sample(kind["rounds"], kind["reviewed"], count) for kind, count in kinds]
        return estimate(samples, both["rounds"], claim / 100)._asdict() | {"claim": claim / 100}

    inexact = (kind["reviewed"] - kind["exact"] for kind in (flagged, others))
    return {
        "rounds": both["rounds"],
        "verdicts": {verdict: both[verdict] for verdict in ("clean", "error", "unverified")},
        "flagged": {name: flagged[name] for name in ("rounds", "reviewed")},
        "others": {name: others[name] for name in ("rounds", "reviewed")},
        "reviews": {name: both[name] for name in ("reviewed", "exact", *_SUMS, "unclear", "out_of_turn")},
        "exact": _complement(measure(100 - claims.exact, *inexact)),
        "false": measure(claims.false, flagged["with_false"]),  # no other round can have one
        "missed": measure(claims.missed, flagged["with_missed"], others["with_missed"]),
    }


def _complement(faulty: Json) -> Json:
    swapped = {"share": "share", "claim": "claim", "low": "high", "high": "low"}
    return faulty | {name: 1 - faulty[other] for name, other in swapped.items() if faulty[other] is not None}


def _details(engine: sa.Engine, table: str, within: list[sa.ColumnElement[bool]]) -> Json:
    findings = sa.select(incidents.c.code).join(rounds, rounds.c.message == incidents.c.ended)
    doubts = sa.select(messages.c.payload).join(rounds).where(*within, rounds.c.verdict == "unverified")
    latest = rows(engine, doubts.order_by(rounds.c.time.desc()).limit(MOST_REASONS))
    return {
        "findings": _commonest(row.code for row in rows(engine, findings.where(*within, IS_FINDING))),
        "reasons": _commonest(json.loads(row.payload)["report"].get("reason") or "" for row in latest),
        "recordings": recordings.at_table(engine, table),
    }


def _commonest(things: Iterator[str]) -> dict[str, int]:
    return dict(Counter(things).most_common())


def as_csv(figures: list[Json], question: Question, names: dict[str, str], zone: Any) -> str:
    parts = ("share", "low", "high", "claim", "status", "more_reviews", "more_rounds")
    lines = [
        {"table": names.get(each["table"], each["table"]), "rounds": each["rounds"]}
        | each["verdicts"]
        | {name: count for name, count in each["reviews"].items() if name != "exact"}
        | {f"{name}_{part}": _rounded(each[key][part]) for key, name in _MEASURES.items() for part in parts}
        | {"since": question.since, "before": question.before}
        for each in figures
    ]
    sheet = [*(list(line) for line in lines[:1]), *(list(line.values()) for line in lines)]
    return spreadsheet.BOM + spreadsheet.lines(sheet, zone)


def _rounded(value: object) -> object:
    return round(value, 6) if isinstance(value, float) else value
