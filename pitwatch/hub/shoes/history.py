"""Reading a table's stored rounds back, in the order in which it played them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import sqlalchemy as sa

from pitwatch.hub.storage.database import Query, rows
from pitwatch.hub.storage.schema import messages, rounds
from pitwatch.messaging.payloads import RoundEnded, ShoeShuffled
from pitwatch.messaging.topics import TOPICS
from table_state.moves import Move
from table_state.notation import MAX_MOVES, parse_round
from table_state.public import public_moves
from table_state.rules import Rules
from table_state.shoe_history.shoes import Played, Shoe

Games = Mapping[str, Rules]


class Stored(NamedTuple):
    key: int  # of its message
    game: str | None
    ended: RoundEnded
    played: Played


class History(NamedTuple):
    rounds: list[Stored]
    shuffled: bool  # staff marked a shuffle after the last


def events(*columns: Any) -> Query:
    """Of the ends of rounds, and of the events that belong to no round, such as a shuffle."""
    is_wanted = rounds.c.message.is_not(None) | messages.c.round.is_(None)
    query = sa.select(*columns).select_from(messages.outerjoin(rounds))
    return query.where(messages.c.topic == "events", is_wanted)


def read(engine: sa.Engine, games: Games, table: str, journal: str, *within: Any) -> History:
    query = events(*messages.c["key", "payload"], rounds.c.game).order_by(messages.c.seq)
    query = query.where(messages.c.table_id == table, messages.c.journal == journal, *within)
    found, shuffled = [], False
    for key, payload, game in rows(engine, query):
        message = TOPICS["events"].payload.validate_json(payload)
        if isinstance(message, RoundEnded):
            found.append(Stored(key, game, message, _played(message, games.get(game or ""), shuffled)))
            shuffled = False
        shuffled |= isinstance(message, ShoeShuffled)
    return History(found, shuffled)


def read_shoe(engine: sa.Engine, games: Games, row: Any) -> tuple[Shoe, list[Stored]]:
    """From its row in `shoes`."""
    within = messages.c.seq.between(row.first_seq, row.last_seq)
    stored = read(engine, games, row.table_id, row.journal, within).rounds
    return Shoe([each.played for each in stored], row.start, row.end), stored


def _played(ended: RoundEnded, rules: Rules | None, shuffled: bool) -> Played:
    moves: list[Move] = []
    for step in ended.moves[:MAX_MOVES]:
        with suppress(ValueError):  # a newer table may know moves that this hub does not
            moves += parse_round(step.move)
    began = min((step.time for step in ended.moves), default=ended.time)
    times = began.timestamp(), ended.time.timestamp()
    return Played(ended.round, *times, public_moves(moves), rules, len(ended.shoe_reads), shuffled)
