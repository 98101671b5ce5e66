"""Shoes, and the evidence of counting in them, as the API gives them."""

from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

import sqlalchemy as sa

from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.shoes.decks import by_rank
from pitwatch.hub.shoes.history import Games, Stored, read_shoe
from pitwatch.hub.storage.database import Json, Query, rows
from pitwatch.hub.storage.schema import shoes
from pitwatch.messaging.payloads import ShoeRead
from table_state.shoe_history import counting
from table_state.shoe_history.composition import Tally
from table_state.shoe_history.count import Count, has_count
from table_state.shoe_history.shoes import Shoe, size

CAUTION = (
    "This is a lead for a person to look at, never a finding. Pitwatch sees boxes, not people or the size of"
    " bets, and about one stay in a hundred looks like this by chance."
)

SealedCards = Callable[[str, str, int], list[ShoeRead] | None]


def latest(engine: sa.Engine, games: Games, table: str | None, after: int | None, limit: int) -> list[Json]:
    query = sa.select(shoes).order_by(shoes.c.message.desc()).limit(limit)
    query = query.filter_by(table_id=table) if table else query
    return [
        _summary(row, games) for row in rows(engine, query.where(shoes.c.message < after) if after else query)
    ]


def _summary(row: Any, games: Games) -> Json:
    rules = games.get(row.game or "")
    return {
        "key": row.message,
        "table": row.table_id,
        **{name: getattr(row, name) for name in ("journal", "first", "last", "game", "began", "ended")},
        **{name: getattr(row, name) for name in ("start", "end", "dealt", "unread")},
        "rounds_missing": max(row.last - row.first + 1 - row.rounds, 0),
        "size": rules and size(rules),
        "depth": round(row.dealt / size(rules), 3) if rules and has_count(rules) else None,
    }


def whole(engine: sa.Engine, games: Games, at: RoundId, sealed: SealedCards) -> Json | None:
    """The shoe that a round was dealt from."""
    own = sa.select(shoes).filter_by(table_id=at.table_id, journal=at.journal)
    row = _first(engine, own.where(shoes.c.first <= at.round).order_by(shoes.c.first_seq.desc()))
    if not row or row.last < at.round:
        return None
    before = _first(engine, own.where(shoes.c.first_seq < row.first_seq).order_by(shoes.c.first_seq.desc()))
    after = _first(engine, own.where(shoes.c.first_seq > row.first_seq).order_by(shoes.c.first_seq))
    shoe, stored = read_shoe(engine, games, row)
    hidden = _never_shown(stored, sealed) if shoe.end else None
    return _summary(row, games) | {
        "previous": before and before.first,
        "next": after and after.first,
        "is_unsealed": hidden is not None,
        "ranks": [
            each | {"never_shown": None if hidden is None else hidden[each["rank"]]}
            for each in by_rank([Tally.of(shoe)], shoe.rules)
        ],
        "rounds": _rounds(shoe, stored),
    }


def _first(engine: sa.Engine, query: Query) -> Any:
    return next(iter(rows(engine, query.limit(1))), None)


def _never_shown(stored: list[Stored], sealed: SealedCards) -> Counter[str] | None:
    """By rank, what the shoe read and the felt did not show. None until every round is unsealed."""
    hidden: Counter[str] = Counter()
    for _, _, ended, played in stored:
        if (reads := sealed(ended.table, ended.journal, ended.round)) is None:
            return None
        hidden += Counter(read.card[0] for read in reads) - Counter(card.rank for card in played.cards)
    return hidden if any(each.ended.shoe_reads for each in stored) else None


def _rounds(shoe: Shoe, stored: list[Stored]) -> list[Json]:
    """Each with the depth and the count as they stood after it."""
    rules = shoe.rules if has_count(shoe.rules) else None
    found, now, dealt = [], Count(), 0
    for _, _, ended, played in stored:
        now, dealt = now.after(played), dealt + played.dealt
        found.append(
            {
                "round": ended.round,
                "time": ended.time,
                "verdict": ended.report.verdict,
                "dealer": ended.report.dealer,
                "boxes": sorted(played.boxes),
                "dealt": dealt,
                "running_count": rules and now.running,
                "true_count": rules and round(now.true(rules), 2),
            }
        )
    return found


def evidence_of_counting(
    engine: sa.Engine, games: Games, table: str, since: datetime, before: datetime
) -> Json:
    query = sa.select(shoes).filter_by(table_id=table).where(shoes.c.ended >= since, shoes.c.began < before)
    journals: dict[str, list[Shoe]] = {}
    for row in rows(engine, query.order_by(shoes.c.first_seq)):
        journals.setdefault(row.journal, []).append(read_shoe(engine, games, row)[0])
    period = since.timestamp(), before.timestamp()
    stays = [(stay, journal) for journal, dealt in journals.items() for stay in counting.stays(dealt, period)]
    every = [shoe for dealt in journals.values() for shoe in dealt]
    return {
        "table": table,
        "since": since,
        "before": before,
        "caution": CAUTION,
        "shoes": sum(has_count(shoe.rules) for shoe in every),
        "shoes_without_count": sum(not has_count(shoe.rules) for shoe in every),
        "stays": [_stay(*each) for each in sorted(stays, key=lambda each: each[0].rank)],
    }


def _stay(stay: counting.Stay, journal: str) -> Json:
    first, last = stay.rounds[0], stay.rounds[-1]
    return {
        "box": stay.box,
        "journal": journal,
        "first": first.number,
        "last": last.number,
        "began": datetime.fromtimestamp(first.began, UTC),
        "ended": datetime.fromtimestamp(last.ended, UTC),
        "hands": len(stay.rounds),
        "decisions": len(stay.plays),
        "departures": _evidence(stay.departures) if stay.guided else None,
        "coming_and_going": _evidence(stay.coming_and_going),
        "chance": stay.chance,
        "is_lead": stay.is_lead,
    }


def _evidence(evidence: counting.Evidence) -> Json:
    return {"high": _choices(evidence.high), "low": _choices(evidence.low), "chance": evidence.chance}


def _choices(choices: list[counting.Choice]) -> Json:
    return {
        "mean_true_count": round(fmean(each.true_count for each in choices), 2) if choices else None,
        "choices": [
            {"round": each.round, "what": each.what, "true_count": round(each.true_count, 2)}
            for each in choices
        ],
    }
