"""The recordings that have been imported. Each is a journal, at a table that exists only for imports."""

import hashlib
import json
import re
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import COMMAND_LINE
from pitwatch.hub.storage.database import INSERTS, Json, plain, rows, writing
from pitwatch.hub.storage.schema import incidents, recordings, rounds, shoes, tables


def table_for(name: str) -> str:
    """The id for a table that people call this."""
    folded = " ".join(name.casefold().split())
    digest = hashlib.sha256(folded.encode(errors="replace")).hexdigest()
    return "-".join(["recorded", *re.findall(r"[a-z0-9]+", folded[:40]), digest[:6]])


def holding(engine: sa.Engine, digests: Collection[str]) -> list[Any]:
    """The recordings that have any of these files."""
    return [row for row in rows(engine, sa.select(recordings)) if not set(files_of(row)).isdisjoint(digests)]


def files_of(row: Any) -> list[str]:
    return list(json.loads(row.files))


def begin(engine: sa.Engine, name: str, **recording: Any) -> None:
    table = {"table_id": recording["table_id"], "name": plain(f"{name} (recorded)"), "retired": False}
    progress = {"watched": 0, "is_finished": False, "problem": ""}
    with writing(engine) as db:
        db.execute(INSERTS[engine.name](tables).values(**table, shadow=True).on_conflict_do_nothing())
        db.execute(recordings.insert().values(recording | progress))
        subject = "{table_id}/{journal}".format_map(recording)
        audit_log.record(db, COMMAND_LINE, "import recording", subject, recording["source"])


def advance(engine: sa.Engine, journal: str, **progress: Any) -> None:
    with writing(engine, flush="is_finished" in progress) as db:
        db.execute(recordings.update().filter_by(journal=journal).values(progress))


def set_aside(engine: sa.Engine, row: Any) -> None:
    """Its rounds leave every list and count. Their messages, notes and evidence stay."""
    with writing(engine) as db:
        for index in (incidents, rounds, shoes, recordings):
            db.execute(index.delete().filter_by(table_id=row.table_id, journal=row.journal))
        audit_log.record(db, COMMAND_LINE, "replace recording", f"{row.table_id}/{row.journal}", row.source)


def at_table(engine: sa.Engine, table: str) -> list[Json]:
    shown = (column for column in recordings.c if column.name not in ("files", "table_id"))
    query = sa.select(*shown).filter_by(table_id=table).order_by(recordings.c.began)
    return [row._asdict() for row in rows(engine, query)]
