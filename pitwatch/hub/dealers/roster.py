"""The house's dealers, by badge. Rounds bear a dealer's name, so no two on the roster share one."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.dealers import spellings
from pitwatch.hub.storage.database import INSERTS, Json, rows, writing
from pitwatch.hub.storage.schema import roster

MAX_BADGE, MAX_NAME = 20, 56  # together they fit the 80 characters of a name at a table


class Dealer(NamedTuple):
    badge: str
    name: str


def folded(text: str) -> str:
    """The same however it was capitalised and spaced."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def badge_key(badge: str) -> str:
    """A spreadsheet drops the leading zeros that a badge reader types."""
    return folded(badge).lstrip("0") or "0"


def dealers(engine: sa.Engine) -> list[Dealer]:
    found = rows(engine, sa.select(*roster.c["badge", "name"]))
    return sorted(map(Dealer._make, found), key=lambda dealer: folded(dealer.name))


def name_on(engine: sa.Engine, badge: str) -> str:
    query = sa.select(spellings.name_for(roster.c.name)).where(roster.c.key == badge_key(badge))
    if not (found := rows(engine, query)):
        raise InputError(f"no dealer on the roster has the badge {badge}")
    return str(found[0][0])


def as_known(engine: sa.Engine, typed: str) -> str:
    """A typed name as the roster, or a merge, spells it."""
    name = next((each.name for each in dealers(engine) if folded(each.name) == folded(typed)), typed)
    return spellings.merged(engine).get(name, name)


def enter(engine: sa.Engine, actor: Actor, new: Sequence[Dealer]) -> Json:
    """Add these, or rename those whose badges are known. Others stay.

    A renamed badge may have gone to another person, so its earlier rounds keep the earlier name.
    """
    insert = INSERTS[engine.name](roster)
    changes = {"badge": insert.excluded.badge, "name": insert.excluded.name}
    with writing(engine) as db:
        known = {row.key: row.name for row in db.execute(sa.select(roster))}
        entries = _told_apart(new, known)
        db.execute(insert.on_conflict_do_update(index_elements=["key"], set_=changes), entries)
        added = [entry for entry in entries if entry["key"] not in known]
        renamed = [
            {"badge": entry["badge"], "was": known[entry["key"]], "name": entry["name"]}
            for entry in entries
            if known.get(entry["key"], entry["name"]) != entry["name"]
        ]
        told = [f"Added {entry['name']} ({entry['badge']})" for entry in added]
        told += ["Badge {badge} was {was}, and is now {name}".format_map(each) for each in renamed]
        audit_log.record(db, actor, "change roster", "", _first_few(told))
    return {"added": len(added), "renamed": renamed, "unchanged": len(entries) - len(added) - len(renamed)}


def remove(engine: sa.Engine, actor: Actor, badge: str) -> None:
    """The badge no longer signs on. The dealer's rounds keep their name."""
    with writing(engine) as db:
        if not (name := db.scalar(roster.delete().filter_by(key=badge_key(badge)).returning(roster.c.name))):
            raise InputError(f"no dealer on the roster has the badge {badge}")
        audit_log.record(db, actor, "change roster", "", f"Removed {name} ({badge})")


def _told_apart(new: Sequence[Dealer], known: dict[str, str]) -> list[dict[str, str]]:
    """A newcomer who shares a name gets the badge after it. Nobody's name changes for another's coming."""
    names = known | {badge_key(badge): name for badge, name in new}
    bearers = Counter(map(folded, names.values()))
    entries = []
    for badge, name in new:
        key, marked = badge_key(badge), f"{name} ({badge})"
        if key in known and folded(known[key]) in (folded(name), folded(marked)):
            name = known[key]
        elif bearers[folded(name)] > 1:
            name = marked
        entries.append({"key": key, "badge": badge, "name": name})
    return entries


def _first_few(lines: list[str], most: int = 10) -> str:
    rest = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
    return "; ".join(lines[:most] + rest) or "Nothing changed"
