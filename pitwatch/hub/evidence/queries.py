"""What the console may ask about evidence. Who may ask is the console's affair."""

import hashlib
import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import TypeAdapter

from pitwatch.hub.evidence.ages import SECONDS_RUN
from pitwatch.hub.evidence.schema import checkpoints, files, holds, logins, reads, requests
from pitwatch.hub.storage.schema import commands
from pitwatch.messaging.payloads import Command, Hold, SendClip, ShoeRead

Status = Literal["here", "asked", "absent", "expired"]
HoldStatus = Literal["waiting", "confirmed", "refused"]

READS = TypeAdapter(list[ShoeRead])


class Evidence:
    """Files lie in `folder` for `keep_days`, or while held. `send` publishes a command to its table.
    `give` also repeats it until it is answered, and returns its id.

    A round is named by its `table`, `journal` and `number`. Every method is safe on any thread.
    """

    def __init__(
        self,
        engine: sa.Engine,
        folder: Path,
        send: Callable[[Command], object],
        keep_days: float = 365,
        give: Callable[[Command], str] | None = None,
    ) -> None:
        self.engine, self.folder, self.send, self._keep_days = engine, folder, send, keep_days
        self._give = give

    def enrol(self, table: str) -> str:
        """A new password for this table's uploads, in place of any earlier one."""
        password = secrets.token_urlsafe(32)
        with self.engine.begin() as db:
            set_login(db, table, password)
        return password

    def status(self, table: str, journal: str, number: int) -> Status:
        """Whether the round's export is `here`. Flagged and held rounds come unasked, soon after they end."""
        place = round_key(table, journal, number)
        if self.rows(sa.select(requests).filter_by(**place)):
            return "asked"
        found = self.rows(sa.select(files.c.expired).filter_by(**place, name="export"))
        return "absent" if not found else "expired" if found[0].expired else "here"

    def ask(self, table: str, journal: str, number: int) -> None:
        """Ask the table for a round's clip and export. One that is away is asked again when it is back."""
        if self.status(table, journal, number) != "here":
            self._put(requests, round_key(table, journal, number), asked=int(time.time()))
            self.send(SendClip(table=table, time=datetime.now(UTC), journal=journal, round=number))

    def clip(self, table: str, journal: str, number: int) -> Path | None:
        """An H.264 MP4 on whose clock every `at` of the round lies. An export can be here without one."""
        return self._file(**round_key(table, journal, number), name="clip")

    def export(self, table: str, journal: str, number: int) -> Path | None:
        """The ZIP file for a regulator: the fullest that the table has signed."""
        return self._file(**round_key(table, journal, number), name="export")

    def still(self, table: str, alert: str) -> Path | None:
        """The JPEG for the warning or finding with this `id`. It comes a moment after the alert."""
        return None if _suffix(alert) != ".jpg" else self._file(table_id=table, name=alert)

    def hold(
        self, table: str, journal: str, number: int, by: str, reason: str = "", *, held: bool = True
    ) -> None:
        """Keep a round's evidence here and at the table for good; or, with `held=False`, no longer."""
        now = datetime.now(UTC)
        hold = Hold(table=table, time=now, journal=journal, round=number, held=held, by=by, reason=reason)
        place = round_key(table, journal, number)
        self._put(holds, place, held=held, command=hold.model_dump_json(), command_id=None, at_table=None)
        if self._give:
            self._put(holds, place, command_id=self._give(hold))
        else:
            self.send(hold)

    def hold_at_table(self, table: str, journal: str, number: int) -> HoldStatus | None:
        """What has become of the round's latest hold or release. None if it has had none."""
        answer = sa.select(commands.c.status).where(commands.c.id == holds.c.command_id).scalar_subquery()
        place = (holds.c[name] == value for name, value in round_key(table, journal, number).items())
        if not (found := self.rows(sa.select(holds.c.held, holds.c.at_table, answer).where(*place))):
            return None
        held, at_table, answer = found[0]
        return (
            "confirmed"
            if answer == "done" or at_table == held
            else "refused"
            if answer == "failed"
            else "waiting"
        )

    def held(self, table: str, journal: str, number: int) -> Hold | None:
        """The hold that is in force on this round, with its `by`, `reason` and `time`."""
        found = self.rows(sa.select(holds).filter_by(**round_key(table, journal, number), held=True))
        return Hold.model_validate_json(found[0].command) if found else None

    def sealed_cards(self, table: str, journal: str, number: int) -> list[ShoeRead] | None:
        """For surveillance only: the round's `shoe_reads` with their cards. None until the shoe has ended."""
        found = self.rows(sa.select(reads).filter_by(**round_key(table, journal, number)))
        return READS.validate_json(found[0].reads) if found else None

    def checkpoints(self, table: str) -> str:
        """The table's checkpoints, one a line, as `pitwatch verify --checkpoints` reads them."""
        query = sa.select(checkpoints.c.checkpoint).filter_by(table_id=table)
        ordered = query.order_by(checkpoints.c.journal, checkpoints.c.record)
        return "".join(f"{row.checkpoint}\n" for row in self.rows(ordered))

    def expire(self) -> None:
        """Delete files that are past their time and not held. Their digests stay."""
        now = int(time.time())
        same_round = (holds.c[name] == files.c[name] for name in ("table_id", "journal", "round"))
        due = files.c.expired.is_(None) & (files.c.run < SECONDS_RUN - round(self._keep_days * 86400))
        change = files.update().where(due, ~sa.exists().where(holds.c.held, *same_round)).values(expired=now)
        with self.engine.begin() as db:
            gone = db.execute(change.returning(*files.primary_key)).all()
        for row in gone:
            self.path(row.table_id, row.journal, row.round, row.name).unlink(missing_ok=True)
        for draft in self.folder.glob(".upload-*"):  # left by a crash
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime < now - 86400:
                    shutil.rmtree(draft)

    def path(self, table: str, journal: str, number: int, name: str) -> Path:
        return self.folder / table / journal / str(number) / (name + _suffix(name))

    def rows(self, query: sa.Executable) -> list[Any]:
        with self.engine.connect() as db:
            return list(db.execute(query))

    def _file(self, **where: object) -> Path | None:
        found = self.rows(sa.select(*files.primary_key).filter_by(**where, expired=None))
        return path if found and (path := self.path(*found[0])).is_file() else None

    def _put(self, table: sa.Table, key: dict[str, Any], **values: object) -> None:
        with self.engine.begin() as db:
            put(db, table, key, **values)


def _suffix(name: str) -> str:
    return ".mp4" if name == "clip" else ".zip" if re.fullmatch(r"export(-\d+)?", name) else ".jpg"


def set_login(db: sa.Connection, table: str, password: str) -> None:
    put(db, logins, {"table_id": table}, digest=hashlib.sha256(password.encode()).hexdigest())


def round_key(table: str, journal: str, number: int) -> dict[str, Any]:
    return {"table_id": table, "journal": journal, "round": number}


def put(db: sa.Connection, table: sa.Table, key: dict[str, Any], **values: object) -> None:
    if not db.execute(table.update().filter_by(**key).values(values)).rowcount:
        db.execute(table.insert().values(key | values))
