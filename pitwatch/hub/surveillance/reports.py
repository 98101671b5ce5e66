"""Dealer scorecards and the shift report. An error counts only once staff have confirmed it."""

import csv
import io
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from pitwatch.hub.pit import incidents
from pitwatch.hub.storage.database import Json, Query, rows
from pitwatch.hub.storage.schema import incidents as stored
from pitwatch.hub.storage.schema import rounds

Group = Literal["dealers", "tables"]

BREAK = 600  # seconds between rounds beyond which the table was idle, not slow
PATTERN = 3  # errors in one box's favour before they are worth a look
Z = 1.96


def rate_per_thousand(errors: int, observed: int) -> Json | None:
    """With the 95% score interval for a Poisson count, which holds up at few errors or none."""
    if not observed:
        return None
    middle, reach = errors + Z * Z / 2, Z * math.sqrt(errors + Z * Z / 4)
    counts = {"rate": errors, "low": max(middle - reach, 0), "high": middle + reach}
    return {name: round(1000 * count / observed, 2) for name, count in counts.items()}


@dataclass
class Score:
    rounds: int = 0
    verified: int = 0
    paced: int = 0  # rounds that followed another without a break
    seconds: float = 0
    waiting: int = 0
    dismissed: int = 0
    deck_faults: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    favoured: Counter[str] = field(default_factory=Counter)
    boxes: Counter[tuple[str, int]] = field(default_factory=Counter)

    def add_rounds(self, row: Any) -> None:
        self.rounds += row.rounds
        self.verified += row.verified
        self.paced += row.paced
        self.seconds += float(row.seconds or 0)

    def add_finding(self, incident: Json) -> None:
        finding = incident["finding"]
        if incident["review"] == "dismissed":
            self.dismissed += 1
        elif incident["review"] != "confirmed":
            self.waiting += 1
        elif finding.get("against_dealer") is False and finding.get("severity") != "discrepancy":
            self.deck_faults += 1
        else:
            self.kinds[finding["code"]] += 1
            self.favoured[finding.get("favoured") or "neither"] += 1
            if finding.get("favoured") == "player" and (box := _box_of(incident)):
                self.boxes[incident["table"], box] += 1

    def as_json(self) -> Json:
        return {
            "rounds": self.rounds,
            "verified_share": round(self.verified / self.rounds, 4) if self.rounds else None,
            "rounds_an_hour": round(3600 * self.paced / self.seconds, 1) if self.seconds else None,
            "confirmed": self.kinds.total(),
            "per_thousand": rate_per_thousand(self.kinds.total(), self.rounds),
            "waiting": self.waiting,
            "dismissed": self.dismissed,
            "deck_faults": self.deck_faults,
            "kinds": dict(self.kinds.most_common()),
            "favoured": {side: self.favoured[side] for side in ("player", "house", "neither")},
            "favoured_boxes": [
                {"table": table, "box": box, "errors": errors}
                for (table, box), errors in self.boxes.most_common()
                if errors >= PATTERN
            ],
        }


def _box_of(incident: Json) -> int | None:
    """An error in the dealer's own hand names no box, but can favour only one that plays alone."""
    boxes = incident["view"]["boxes"]
    box: int | None = incident["finding"].get("box") or (boxes[0]["box"] if len(boxes) == 1 else None)
    return box


def report(engine: sa.Engine, since: datetime, before: datetime, tables: list[str] | None) -> Json:
    span = 3600 if (before - since).days < 3 else 86_400
    start = int(since.timestamp())
    floor = Score()
    groups: dict[str, dict[Any, Score]] = {
        name: defaultdict(Score) for name in ("dealers", "tables", "spans")
    }

    def scores(dealer: str | None, table: str, place: int) -> Iterable[Score]:
        return floor, groups["dealers"][dealer], groups["tables"][table], groups["spans"][place]

    def within(source: sa.Table) -> list[sa.ColumnElement[bool]]:
        among = [] if tables is None else [source.c.table_id.in_(tables)]
        return [source.c.time >= since, source.c.time < before, *among]

    for row in rows(engine, _tally(within(rounds), start, span)):
        for score in scores(row.dealer, row.table_id, row.place):
            score.add_rounds(row)
    standing = incidents.select().where(stored.c.type == "finding", stored.c.withdrawal.is_(None))
    for row in rows(engine, standing.where(*within(stored))):
        incident = incidents.as_json(row)
        for score in scores(row.dealer, row.table_id, (int(row.time.timestamp()) - start) // span):
            score.add_finding(incident)
    return {
        "since": since,
        "before": before,
        "floor": floor.as_json(),
        "dealers": _named(groups["dealers"]),
        "tables": _named(groups["tables"]),
        "span": span,
        "spans": [
            {"time": datetime.fromtimestamp(start + place * span, UTC)} | groups["spans"][place].as_json()
            for place in range(math.ceil((before - since).total_seconds() / span))
        ],
    }


def _named(scores: dict[str | None, Score]) -> list[Json]:
    return [{"name": name} | scores[name].as_json() for name in sorted(scores, key=lambda name: name or "")]


def _tally(conditions: list[sa.ColumnElement[bool]], start: int, span: int) -> Query:
    second = sa.cast(sa.func.floor(sa.extract("epoch", rounds.c.time)), sa.BigInteger)
    earlier = sa.func.lag(second).over(partition_by=rounds.c["table_id", "dealer"], order_by=rounds.c.time)
    each = (
        sa.select(*rounds.c["dealer", "table_id", "verdict"])
        .add_columns(((second - start) // span).label("place"), (second - earlier).label("gap"))
        .where(*conditions)
        .subquery()
    )
    pace = sa.case((each.c.gap <= BREAK, each.c.gap))
    return sa.select(
        *each.c["dealer", "table_id", "place"],
        sa.func.count().label("rounds"),
        sa.func.count(sa.case((each.c.verdict != "unverified", 1))).label("verified"),
        sa.func.count(pace).label("paced"),
        sa.func.sum(pace).label("seconds"),
    ).group_by(*each.c["dealer", "table_id", "place"])


def as_csv(whole: Json, group: Group) -> str:
    kinds = sorted(whole["floor"]["kinds"])
    counts = (
        "rounds",
        "verified_share",
        "rounds_an_hour",
        "confirmed",
        "waiting",
        "dismissed",
        "deck_faults",
    )
    rates = {"per_thousand": "rate", "per_thousand_low": "low", "per_thousand_high": "high"}
    sides = [f"favoured_{side}" for side in whole["floor"]["favoured"]]
    text = io.StringIO("\ufeff")  # without the mark, Excel misreads accents
    text.seek(0, io.SEEK_END)
    sheet = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    sheet.writerow([group.removesuffix("s"), *counts, *rates, *sides, "favoured_boxes", *kinds])
    for score in whole[group]:
        boxes = (f"{each['table']} box {each['box']} ({each['errors']})" for each in score["favoured_boxes"])
        sheet.writerow(
            [
                _as_text(score["name"] or ""),
                *(score[name] for name in counts),
                *((score["per_thousand"] or {}).get(name) for name in rates.values()),
                *score["favoured"].values(),
                ", ".join(boxes),
                *(score["kinds"].get(kind, 0) for kind in kinds),
            ]
        )
    return text.getvalue()


def _as_text(name: str) -> str:
    """A spreadsheet would run `=...` as a formula, and make a number or a date of `007` or `MAR-1`."""
    is_safe = not name or (
        name[0].isalpha() and not any(mark.isdigit() or mark in ";\t\r\n" for mark in name)
    )
    return name if is_safe else f"'{name}"
