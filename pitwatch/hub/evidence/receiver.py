"""Taking in what tables upload. Nothing that has been taken in can be undone, even by its own table."""

import hashlib
import hmac
import shutil
import threading
import time
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from pitwatch.files import sync
from pitwatch.hub.evidence import devices
from pitwatch.hub.evidence.ages import SECONDS_RUN
from pitwatch.hub.evidence.contents import contents
from pitwatch.hub.evidence.queries import READS, Evidence, put, round_key
from pitwatch.hub.evidence.schema import checkpoints, files, holds, keys, logins, reads, requests
from pitwatch.messaging.payloads import Hold, SendClip
from pitwatch.records.bundle import CLIP, verify_export
from pitwatch.records.signing import Checkpoint, file_digest
from pitwatch.records.sync import Held, Sync
from pitwatch.records.verify import TamperError

_ASK_FOR = 7 * 86400  # seconds, after which a table that has not answered is taken to have nothing
MAX_EXPORTS = 10  # of one round


class ConflictError(Exception):
    """The upload contradicts what the hub already holds."""


class Receiver:
    """Transactions begin by writing: on SQLite, one that began by reading could not wait its turn."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._rows = evidence, evidence.rows
        self._lock = threading.Lock()

    def admits(self, table: str, password: str) -> bool:
        digest = hashlib.sha256(password.encode()).hexdigest()
        known = self._rows(sa.select(logins).filter_by(table_id=table)) if table.isprintable() else []
        return any(hmac.compare_digest(row.digest, digest) for row in known)

    def sync(self, table: str, journal: str, sync: Sync) -> Held:
        place = {"table_id": table, "journal": journal}
        with self._lock:
            self._witness(table, journal, sync.key, sync.checkpoints)
            last = self._highest(reads.c.round, place)
            rows = [
                place | {"round": number, "reads": READS.dump_json(cards).decode()}
                for number, cards in sync.unsealed.items()
                if number > last
            ]
            self._insert(reads, rows)
        self._repeat_commands(table, journal, set(sync.holds))
        held: dict[str, list[int]] = {}
        for row in self._rows(sa.select(*holds.c["journal", "round"]).filter_by(table_id=table, held=True)):
            held.setdefault(row.journal, []).append(row.round)
        checkpoint = self._highest(checkpoints.c.record, place)
        return Held(checkpoint=checkpoint, unsealed=max([last, *sync.unsealed]), holds=held)

    def take_still(self, table: str, journal: str, number: int, alert: int, path: Path) -> None:
        with path.open("rb") as file:
            if file.read(3) != b"\xff\xd8\xff":
                raise TamperError("This is not a JPEG.")
        # A still is not signed, so it counts under the key with which its journal has spoken.
        if not (known := self._rows(sa.select(keys).filter_by(table_id=table, journal=journal))):
            raise ConflictError("The hub knows no key for this journal.")
        self._check_key(table, known[0].key)
        self.keep(table, journal, number, {f"{journal}-round-{number}-alert-{alert}": path})

    def take_export(self, table: str, journal: str, number: int, path: Path) -> None:
        intact, about = verify_export(path)
        if (intact.table, intact.journal, about.round) != (table, journal, number):
            raise ConflictError("This is the export of another round.")
        with self._lock:
            self._witness(table, journal, intact.key, [about.checkpoint])
        parts = {"export": path}
        with zipfile.ZipFile(path) as bundle:
            if CLIP in bundle.namelist():
                parts["clip"] = path.with_name(CLIP)
                with bundle.open(CLIP) as packed, parts["clip"].open("wb") as clip:
                    shutil.copyfileobj(packed, clip)
        with self._lock:
            self._make_way(table, journal, number, path)
        self.keep(table, journal, number, parts)
        with self._evidence.engine.begin() as db:
            db.execute(requests.delete().filter_by(**round_key(table, journal, number)))

    def _make_way(self, table: str, journal: str, number: int, new: Path) -> None:
        """An export that tells all that the last one did, and more, takes its place. Both are kept."""
        place, last = round_key(table, journal, number), self._evidence.export(table, journal, number)
        earlier = self._rows(sa.select(files).filter_by(**place).where(files.c.name.like("export%")))
        if last and len(earlier) < MAX_EXPORTS and contents(new).adds_to(contents(last)):
            name, digest = f"export-{len(earlier)}", _settle(new)
            (aside := self._evidence.path(table, journal, number, name)).unlink(missing_ok=True)
            aside.hardlink_to(last)
            [row] = (row._asdict() for row in earlier if row.name == "export")
            with self._evidence.engine.begin() as db:
                db.execute(files.insert().values(row | {"name": name}))
                put(db, files, place | {"name": "export"}, sha256=digest, **_just_received())
                (draft := new.with_name("fuller")).hardlink_to(new)
                draft.replace(last)
                sync(last.parent)

    def _check_key(self, table: str, key: str) -> None:
        if not devices.admit(self._evidence.engine, table, key):
            raise ConflictError(f"Key {key} is not the one that is enrolled for this table.")

    def _witness(self, table: str, journal: str, key: str, new: list[Checkpoint]) -> None:
        place = {"table_id": table, "journal": journal}
        if any(
            (each.table, each.journal, each.key) != (table, journal, key) or not each.is_genuine
            for each in new
        ):
            raise TamperError("A checkpoint is not signed by this journal's key.")
        self._check_key(table, key)
        if not (known := self._rows(sa.select(keys).filter_by(**place))):
            self._insert(keys, [place | {"key": key}])
        elif known[0].key != key:
            raise ConflictError("The hub knows this journal by another key.")
        fresh = {each.record: each for each in new}
        for row in self._rows(
            sa.select(checkpoints).filter_by(**place).where(checkpoints.c.record.in_(fresh))
        ):
            if Checkpoint.model_validate_json(row.checkpoint).chain != fresh.pop(row.record).chain:
                raise ConflictError(
                    f"The hub holds another history of this journal, up to record {row.record}."
                )
        stamped = place | {"received": int(time.time())}
        self._insert(
            checkpoints,
            [
                stamped | {"record": record, "checkpoint": each.model_dump_json()}
                for record, each in fresh.items()
            ],
        )

    def keep(self, table: str, journal: str, number: int, parts: dict[str, Path]) -> None:
        place, digests = (
            round_key(table, journal, number),
            {name: _settle(path) for name, path in parts.items()},
        )
        with self._lock:
            here = {row.name for row in self._rows(sa.select(files).filter_by(**place, expired=None))}
            with self._evidence.engine.begin() as db:
                for name, draft in parts.items():
                    path = self._evidence.path(table, journal, number, name)
                    if name not in here or not path.exists():
                        path.parent.mkdir(parents=True, exist_ok=True)
                        draft.replace(path)
                        sync(path.parent)
                        put(db, files, place | {"name": name}, sha256=digests[name], **_just_received())

    def _repeat_commands(self, table: str, journal: str, their_holds: set[int]) -> None:
        """A table hears no command while it is away."""
        place = {"table_id": table, "journal": journal}
        for row in self._rows(sa.select(holds).filter_by(**place)):
            if row.held != (row.round in their_holds):
                self._evidence.send(Hold.model_validate_json(row.command))
            elif row.at_table is None:
                with self._evidence.engine.begin() as db:
                    same = holds.update().filter_by(**place, round=row.round, command=row.command)
                    db.execute(same.values(at_table=row.held))
        recent = requests.c.asked > time.time() - _ASK_FOR
        for row in self._rows(sa.select(requests).filter_by(**place).where(recent)):
            self._evidence.send(
                SendClip(table=table, time=datetime.now(UTC), journal=journal, round=row.round)
            )

    def _highest(self, column: sa.Column[int], place: dict[str, str]) -> int:
        same = (column.table.c[name] == value for name, value in place.items())
        return int(self._rows(sa.select(sa.func.max(column)).where(*same))[0][0] or 0)

    def _insert(self, table: sa.Table, rows: list[dict[str, object]]) -> None:
        if rows:
            with self._evidence.engine.begin() as db:
                db.execute(table.insert(), rows)


def _just_received() -> dict[str, object]:
    return {"received": int(time.time()), "run": SECONDS_RUN, "expired": None}


def _settle(path: Path) -> str:
    """Sync a file to disk, and give its digest."""
    path.chmod(0o600)
    sync(path)
    return file_digest(path)
