"""Where a round goes in a list of rounds. A table's rounds keep their sequence, whatever its clock says."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.schema import messages, rounds

_ROOM = timedelta(milliseconds=1)  # for each round that has yet to arrive between two others
_SET_BACK = timedelta(seconds=2)

_NEAR = (
    sa.select(*rounds.c["round", "place"])
    .join_from(messages, rounds)
    .where(messages.c.table_id == sa.bindparam("table_id"), messages.c.journal == sa.bindparam("journal"))
    .limit(1)
)
_BEFORE = _NEAR.where(messages.c.round < sa.bindparam("round")).order_by(messages.c.round.desc())
_AFTER = _NEAR.where(messages.c.round > sa.bindparam("round")).order_by(messages.c.round)
_LATEST = sa.select(sa.func.max(rounds.c.place)).where(rounds.c.table_id == sa.bindparam("table_id"))


def place_of(db: sa.Connection, at: RoundId, ended: datetime, received: datetime) -> datetime:
    """The time of its end if that fits between its neighbours'. Otherwise the hub's own time serves."""
    before, after = (db.execute(query, at._asdict()).first() for query in (_BEFORE, _AFTER))
    place, earliest = min(ended, received), None
    if before:
        earliest = before.place + _ROOM * (at.round - before.round)
    elif not after and (latest := db.scalar(_LATEST, at._asdict())):  # a new journal follows the others
        earliest = latest + _ROOM * at.round
    if earliest and place < earliest:
        place = max(earliest, received) if place < earliest - _SET_BACK else earliest
    return min(place, after.place - _ROOM * (after.round - at.round)) if after else place
