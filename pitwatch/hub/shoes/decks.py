"""A table's decks from one change to the next, and notices of cards that they seem to lack or to repeat."""

import json
from collections import Counter
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

import sqlalchemy as sa

from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.shoes.history import Games
from pitwatch.hub.storage.database import Json, rows, writing
from pitwatch.hub.storage.schema import deck_changes, deck_notices, messages, shoes
from table_state.cards import RANKS, Card, parse_card
from table_state.rules import Rules
from table_state.shoe_history.composition import Subject, Suspicion, Tally, doubt, expected_of, suspicions

MOST_SHOES = 200  # the latest from one set of decks
MOST_NOTICES = 200


def mark_change(engine: sa.Engine, actor: Actor, table: str) -> None:
    """Shoes whose first round reaches the hub from now on are from other decks."""
    with writing(engine) as db:
        after = db.scalar(sa.select(sa.func.max(messages.c.key))) or 0
        change = {"table_id": table, "time": datetime.now(UTC), "user": actor.name, "after": after}
        db.execute(deck_changes.insert(), change)
        audit_log.record(db, actor, "change decks", table)


def check(engine: sa.Engine, games: Games, table: str) -> None:
    """Raise a notice for whatever stands out now, or bring the figures of one already raised up to date."""
    change, rules, tallies = _in_use(engine, games, table)
    if not rules or not (found := suspicions(tallies, rules)):
        return
    place = {"table_id": table, "decks": change.key if change else 0}
    with writing(engine) as db:
        raised = db.execute(sa.select(deck_notices).filter_by(**place)).all()
        for each in found:
            same = [row for row in raised if each.subject.overlaps(Subject(row.ranks, row.suit))]
            # One that was closed as the reader's fault must not silence a sure one.
            same = [row for row in same if row.could_be_unread <= each.could_be_unread or not row.closed_by]
            if not same:
                db.execute(deck_notices.insert(), place | {"time": datetime.now(UTC)} | _figures(each))
            elif not same[0].closed_by and each.could_be_unread <= same[0].could_be_unread:
                db.execute(deck_notices.update().filter_by(key=same[0].key), _figures(each))


def _figures(suspicion: Suspicion) -> Json:
    names = ("shoes", "seen", "expected", "unread", "could_be_unread", "message")
    return suspicion.subject._asdict() | {name: getattr(suspicion, name) for name in names}


def _in_use(engine: sa.Engine, games: Games, table: str) -> tuple[Any, Rules | None, list[Tally]]:
    """The last change of decks, the game, and the shoes of that game that have ended since, oldest first."""
    changes = sa.select(deck_changes).filter_by(table_id=table).order_by(deck_changes.c.key.desc())
    change = next(iter(rows(engine, changes.limit(1))), None)
    query = (
        sa.select(shoes).filter_by(table_id=table).where(shoes.c.message > (change.after if change else 0))
    )
    found = rows(engine, query.order_by(shoes.c.message.desc()).limit(MOST_SHOES))
    ended = [row for row in takewhile(lambda row: row.game == found[0].game, found) if row.end]
    tallies = [Tally(_seen(row), row.unread, doubt(row.start, row.end)) for row in reversed(ended)]
    return change, games.get(found[0].game or "") if found else None, tallies


def _seen(row: Any) -> Counter[Card]:
    return Counter({parse_card(card): copies for card, copies in json.loads(row.seen).items()})


def in_use(engine: sa.Engine, games: Games, table: str) -> Json:
    change, rules, tallies = _in_use(engine, games, table)
    return {
        "table": table,
        "changed": change and {"time": change.time, "user": change.user},
        "is_checked": rules is not None or not tallies,
        "shoes": len(tallies),
        "unread": sum(tally.unread for tally in tallies),
        "ranks": by_rank(tallies, rules),
        "notices": notices(engine, deck_notices.c.table_id == table),
    }


def by_rank(tallies: list[Tally], rules: Rules | None) -> list[Json]:
    """The cards seen, with what whole decks give on average and 19 times in 20."""
    ranks = []
    for rank in RANKS:
        seen = sum(copies for tally in tallies for card, copies in tally.seen.items() if card.rank == rank)
        figures: Json = dict.fromkeys(("expected", "low", "high"))
        if rules:
            mean, spread = expected_of(rank, tallies, rules)
            limits = {"expected": mean, "low": max(mean - 2 * spread, 0), "high": mean + 2 * spread}
            figures = {name: round(value, 2) for name, value in limits.items()}
        ranks.append({"rank": rank, "seen": seen} | figures)
    return ranks


def notices(engine: sa.Engine, which: sa.ColumnElement[bool] | None = None) -> list[Json]:
    """Newest first; by default those that nobody has closed."""
    query = sa.select(deck_notices).where(deck_notices.c.closed_by.is_(None) if which is None else which)
    return [
        {"key": row.key, "table": row.table_id, "time": row.time, "message": row.message}
        | {"ranks": list(row.ranks), "suit": row.suit or None, "shoes": row.shoes, "seen": row.seen}
        | {"expected": round(row.expected, 1), "unread": row.unread, "could_be_unread": row.could_be_unread}
        | {"against_dealer": False, "closed": row.closed_by and {"user": row.closed_by, "text": row.outcome}}
        for row in rows(engine, query.order_by(deck_notices.c.key.desc()).limit(MOST_NOTICES))
    ]


def close(engine: sa.Engine, actor: Actor, key: int, text: str) -> bool:
    """Say what was found. False if there is no such notice, or it has been closed already."""
    change = (
        deck_notices.update().filter_by(key=key, closed_by=None).values(closed_by=actor.name, outcome=text)
    )
    with writing(engine) as db:
        if table := db.scalar(change.returning(deck_notices.c.table_id)):
            audit_log.record(db, actor, "close deck notice", table, text)
    return bool(table)
