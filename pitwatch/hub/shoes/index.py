"""Keeping `shoes`, an index over the stored rounds, up to date. It is no part of taking a message in."""

import json
import logging
import threading
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from pitwatch.hub.shoes import decks, history
from pitwatch.hub.shoes.history import Games, Stored
from pitwatch.hub.storage.database import Json, rows, writing
from pitwatch.hub.storage.schema import messages, shoes
from table_state.shoe_history import shoes as dividing
from table_state.shoe_history.shoes import Shoe

log = logging.getLogger(__name__)

EVERY = 1.0  # seconds: little and often, since a long burst of work would hold up an alert
AFTER_A_FAULT = 30.0  # seconds
BATCH = 50_000  # messages


class ShoeIndex:
    def __init__(self, engine: sa.Engine, games: Games) -> None:
        self._engine, self._games = engine, games
        self._lock = threading.Lock()
        self._through = int(rows(engine, sa.select(sa.func.max(shoes.c.through)))[0][0] or 0)
        self._unchecked: set[str] = set()  # tables with a shoe that has ended since their decks were checked

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(EVERY):
            try:
                self.catch_up()
            except sa.exc.SQLAlchemyError as error:
                log.warning("Cannot index shoes (%s); still trying.", getattr(error, "orig", error))
                stopping.wait(AFTER_A_FAULT)

    def catch_up(self) -> bool:
        """Take in one batch of new messages, and say whether that was the last."""
        with self._lock:
            newest = int(rows(self._engine, sa.select(sa.func.max(messages.c.key)))[0][0] or 0)
            self._index(min(newest, self._through + BATCH))
            if self._through < newest:
                return False
            for table in sorted(self._unchecked):
                decks.check(self._engine, self._games, table)
                self._unchecked.remove(table)
            return True

    def _index(self, through: int) -> None:
        news = history.events(*messages.c["table_id", "journal", "seq"])
        earliest: dict[tuple[str, str], int] = {}
        for table, journal, seq in rows(
            self._engine, news.where(messages.c.key.between(self._through + 1, through))
        ):
            earliest[table, journal] = min(seq, earliest.get((table, journal), seq))
        changes = [self._divide(*place, seq, through) for place, seq in earliest.items()]
        if changes:
            with writing(self._engine, flush=False) as db:
                for outdated, new in changes:
                    db.execute(shoes.delete().where(outdated))
                    if new:
                        db.execute(shoes.insert(), new)
        self._unchecked |= {row["table_id"] for _, new in changes for row in new if row["end"]}
        self._through = through

    def _divide(self, table: str, journal: str, seq: int, through: int) -> tuple[Any, list[Json]]:
        """Afresh from the shoe that `seq` falls in, so the order in which messages came does not matter."""
        own = sa.and_(shoes.c.table_id == table, shoes.c.journal == journal)
        query = sa.select(shoes).where(own, shoes.c.first_seq <= seq).order_by(shoes.c.first_seq.desc())
        resumed = next(iter(rows(self._engine, query.limit(1))), None)
        since = resumed.first_seq if resumed else 0
        within = messages.c.seq >= since, messages.c.key <= through
        stored, shuffled = history.read(self._engine, self._games, table, journal, *within)
        # A mark that came late has begun this shoe already, and must not end it too.
        played = [
            replace(each.played, shuffled=False)
            if resumed and each.played.number == resumed.mark
            else each.played
            for each in stored
        ]
        new = []
        for shoe in dividing.shoes(played, resumed.start if resumed else "unknown", shuffled=shuffled):
            held, stored = stored[: len(shoe.rounds)], stored[len(shoe.rounds) :]
            new.append(_as_row(shoe, held) | {"through": through})
        return sa.and_(own, shoes.c.first_seq >= since), new


def _as_row(shoe: Shoe, stored: list[Stored]) -> Json:
    first, last = stored[0], stored[-1]
    return {
        "table_id": first.ended.table,
        "journal": first.ended.journal,
        "first_seq": first.ended.seq,
        "last_seq": last.ended.seq,
        "message": first.key,
        "first": first.ended.round,
        "last": last.ended.round,
        "rounds": len(stored),
        "mark": next((each.played.number for each in stored if each.played.shuffled), None),
        "began": datetime.fromtimestamp(first.played.began, UTC),
        "ended": last.ended.time,
        "game": first.game,
        "start": shoe.start,
        "end": shoe.end,
        "dealt": shoe.dealt,
        "unread": shoe.unread,
        "seen": json.dumps({str(card): copies for card, copies in shoe.seen.items()}),
    }
