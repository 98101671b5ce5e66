"""Whether the last round that the hub has from a table is really that table's last."""

import sqlalchemy as sa

from pitwatch.hub.pit.floor import Table
from pitwatch.hub.storage.database import Json, rows
from pitwatch.hub.storage.schema import messages


def after(engine: sa.Engine, table: Table, ended: Json) -> Json | None:
    """None if there is surely no later round. Else its `round`, if known, and a `status`.

    That is `playing`, `not_arrived` (it is over, or may be, and its result is not here) or `unknown`.
    """
    journal = table.health.journal if table.health else ended["journal"]
    last = ended["round"] if journal == ended["journal"] else 0
    heard = sa.select(sa.func.max(messages.c.round)).filter_by(table_id=table.id, journal=journal)
    seen = table.latest_round[1] if table.latest_round and table.latest_round[0] == journal else 0
    latest, state = max(rows(engine, heard)[0][0] or 0, seen), table.live_state
    if latest > last:
        is_playing = state is not None and state.round == latest
        if is_playing and latest > last + 1:  # one between them is the round in dispute
            return {"round": latest - 1, "status": "not_arrived"}
        return {"round": latest, "status": "playing" if is_playing else "not_arrived"}
    is_behind = table.missing or (table.health and table.health.delivery.status == "fault")
    return {"round": None, "status": "unknown"} if state is None or is_behind else None
