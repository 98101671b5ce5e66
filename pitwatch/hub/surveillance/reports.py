"""Dealer scorecards and the shift report. An error counts only once staff have confirmed it."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, Literal

import sqlalchemy as sa

from pitwatch.hub import spreadsheet
from pitwatch.hub.dealers import spellings
from pitwatch.hub.house import House, Period
from pitwatch.hub.pit import incidents
from pitwatch.hub.storage.database import Json, Query, rows
from pitwatch.hub.storage.schema import incidents as stored
from pitwatch.hub.storage.schema import rounds
from table_state.findings import SETTLED_WRONGLY

Group = Literal["dealers", "tables", "shifts"]

BREAK = 600  # seconds between rounds beyond which the table was idle, not slow
PATTERN = 3  # errors in one box's favour before they are worth a look
Z = 1.96

_HOUR = timedelta(hours=1)
_COUNTED = sa.func.coalesce(rounds.c.time, stored.c.time)  # a finding's own time, until its round has ended
_COUNTS = ("rounds", "verified_share", "rounds_an_hour", "confirmed", "waiting", "dismissed", "deck_faults")
_SETTLEMENTS = ("wrong_settlements", "stakes_to_player", "stakes_to_house")
_RATES = {"per_thousand": "rate", "per_thousand_low": "low", "per_thousand_high": "high"}


def rate_per_thousand(errors: int, observed: int) -> Json | None:
    """With the 95% score interval for a Poisson count, which holds up at few errors or none."""
    if not observed:
        return None
    middle, reach = errors + Z * Z / 2, Z * math.sqrt(errors + Z * Z / 4)
    counts = {"rate": errors, "low": max(middle - reach, 0), "high": middle + reach}
    return {name: round(1000 * count / observed, 2) for name, count in counts.items()}


@dataclass
class Misdirected:
    """Wrong settlements, and the stakes that they sent to each side."""

    errors: int = 0
    to_player: float = 0
    to_house: float = 0

    def add(self, finding: Json) -> None:
        stakes = finding.get("stakes")
        stakes = stakes if isinstance(stakes, int | float) else 0
        self.errors += 1
        self.to_player += stakes * (finding.get("favoured") == "player")
        self.to_house += stakes * (finding.get("favoured") == "house")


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
    settlements: Misdirected = field(default_factory=Misdirected)
    settlements_by_box: dict[tuple[str, int], Misdirected] = field(default_factory=dict)

    def add_rounds(self, row: Any) -> None:
        self.rounds += row.rounds
        self.verified += row.verified
        self.paced += row.paced
        self.seconds += float(row.seconds or 0)

    def add_finding(self, incident: Json) -> None:
        finding = incident["finding"]
        if incidents.is_notice(incident):
            return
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
            if finding["code"] in SETTLED_WRONGLY:
                self.settlements.add(finding)
                where = incident["table"], _box_of(incident) or 0
                self.settlements_by_box.setdefault(where, Misdirected()).add(finding)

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
            "settlements": asdict(self.settlements),
            "settlements_by_box": [
                {"table": table, "box": box} | asdict(self.settlements_by_box[table, box])
                for table, box in sorted(self.settlements_by_box)
            ],
        }


def _box_of(incident: Json) -> int | None:
    """An error in the dealer's own hand names no box, but can favour only one that plays alone."""
    boxes = incident["view"]["boxes"]
    box: int | None = incident["finding"].get("box") or (boxes[0]["box"] if len(boxes) == 1 else None)
    return box


def report(
    engine: sa.Engine, since: datetime, before: datetime, tables: list[str] | None, house: House | None = None
) -> Json:
    """A round counts where its end falls, and its findings count with it."""
    house, names = house or House(), spellings.merged(engine)
    is_hourly = (before - since).days < 3
    spans = _hours(since, before) if is_hourly else house.days_in(since, before)
    shifts = house.shifts_in(since, before)
    edges = sorted({max(period.since, since) for period in (*spans, *shifts)})
    starts = {"spans": [span.since for span in spans], "shifts": [shift.since for shift in shifts]}
    floor = Score()
    groups: dict[str, dict[Any, Score]] = defaultdict(lambda: defaultdict(Score))

    def scores(dealer: str | None, table: str, time: datetime) -> Iterable[Score]:
        yield from (floor, groups["dealers"][names.get(dealer or "", dealer)], groups["tables"][table])
        yield from (groups[name][bisect_right(times, time) - 1] for name, times in starts.items())

    def within(time: Any, table: Any) -> list[sa.ColumnElement[bool]]:
        return [time >= since, time < before, *([] if tables is None else [table.in_(tables)])]

    for row in rows(engine, _tally([*within(rounds.c.time, rounds.c.table_id), ~rounds.c.shadow], edges)):
        for score in scores(row.dealer, row.table_id, edges[row.place]):
            score.add_rounds(row)
    for row in rows(engine, _findings().where(*within(_COUNTED, stored.c.table_id))):
        incident = incidents.as_json(row)
        for score in scores(row.dealer, row.table_id, row.counted):
            score.add_finding(incident)
    return {
        "since": since,
        "before": before,
        "floor": floor.as_json(),
        "dealers": _named(groups["dealers"]),
        "tables": _named(groups["tables"]),
        "span": 3600 if is_hourly else 86_400,
        "spans": [
            {"time": span.since} | groups["spans"][place].as_json() for place, span in enumerate(spans)
        ],
        "shifts": [
            {
                "name": shift.shift,
                "day": shift.day,
                "since": max(shift.since, since),
                "before": min(shift.before, before),
            }
            | groups["shifts"][place].as_json()
            for place, shift in enumerate(shifts)
        ],
    }


def _hours(since: datetime, before: datetime) -> list[Period]:
    starts = (since + number * _HOUR for number in range(math.ceil((before - since) / _HOUR)))
    return [Period(start.date(), None, start, start + _HOUR) for start in starts]


def _named(scores: dict[str | None, Score]) -> list[Json]:
    return [{"name": name} | scores[name].as_json() for name in sorted(scores, key=lambda name: name or "")]


def _findings() -> Query:
    """At a closed table, one counts only if staff have taken it up."""
    return (
        incidents.select()
        .add_columns(_COUNTED.label("counted"))
        .outerjoin(rounds, rounds.c.message == stored.c.ended)
        .where(stored.c.type == "finding", stored.c.withdrawal.is_(None), ~stored.c.shadow)
        .where(~stored.c.closed | (stored.c.review != "open"))
    )


def _tally(conditions: list[sa.ColumnElement[bool]], edges: list[datetime]) -> Query:
    second = sa.cast(sa.func.floor(sa.extract("epoch", rounds.c.time)), sa.BigInteger)
    earlier = sa.func.lag(second).over(partition_by=rounds.c.table_id, order_by=rounds.c.time)
    each = (
        sa.select(*rounds.c["dealer", "table_id", "verdict"])
        .add_columns(_place(edges, 0, len(edges)).label("place"), (second - earlier).label("gap"))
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


def _place(edges: list[datetime], low: int, high: int) -> sa.ColumnElement[int]:
    """The last edge at or before a round's end. Days and shifts differ in length, hence the search."""
    if high - low == 1:
        return sa.literal(low)
    middle = (low + high) // 2
    return sa.case(
        (rounds.c.time < edges[middle], _place(edges, low, middle)), else_=_place(edges, middle, high)
    )


def as_csv(whole: Json, group: Group, pit: str | None = None, zone: tzinfo = UTC) -> str:
    """Each row names its period and pit, so that it keeps its meaning when sheets are joined or sorted."""
    kinds = sorted(whole["floor"]["kinds"])
    has_settlements = whole["floor"]["settlements"]["errors"] > 0
    sides = [f"favoured_{side}" for side in whole["floor"]["favoured"]]
    sheet: list[list[object]] = [
        [
            group.removesuffix("s"),
            *_COUNTS,
            *_RATES,
            *sides,
            "favoured_boxes",
            *kinds,
            "since",
            "before",
            "pit",
            *(_SETTLEMENTS if has_settlements else ()),
        ]
    ]
    for score in whole[group]:
        boxes = (f"{each['table']} box {each['box']} ({each['errors']})" for each in score["favoured_boxes"])
        sheet.append(
            [
                score["name"] or "",
                *(score[name] for name in _COUNTS),
                *((score["per_thousand"] or {}).get(name) for name in _RATES.values()),
                *score["favoured"].values(),
                ", ".join(boxes),
                *(score["kinds"].get(kind, 0) for kind in kinds),
                *(score.get(end, whole[end]) for end in ("since", "before")),
                pit or "Whole floor",
                *(score["settlements"].values() if has_settlements else ()),
            ]
        )
    return spreadsheet.BOM + spreadsheet.lines(sheet, zone)
