"""Looks after a table's disk, on a thread of its own: the reserve, expiry, and a patrol for damage."""

import os
import shutil
import threading
from contextlib import suppress
from time import monotonic
from typing import Self

from pitwatch.errors import InputError
from pitwatch.records.archive import Archive, beside
from pitwatch.records.bodies import Expiry
from pitwatch.records.chain import Record, genesis
from pitwatch.records.journal import Journal
from pitwatch.records.retention import Retention
from pitwatch.station.clock import Clock
from pitwatch.station.config import StorageConfig

EVERY = 2.0  # seconds
SIZE_EVERY, AGE_EVERY = 60.0, 3600.0
_PATROL = 500  # records at a time, which is 20 million a day


class DiskCleanup:
    def __init__(self, journal: Journal, config: StorageConfig, clock: Clock) -> None:
        self._journal, self._config, self._clock = journal, config, clock
        self._shortage = self._breach = ""
        self._number, self._chain = 0, genesis(journal.table, journal.id, journal.key)
        self._size_due = self._age_due = 0.0
        self._cleared = 0  # the last note of expiry whose files are gone
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="disk_cleanup", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(10)

    @property
    def problem(self) -> str:
        return self._shortage or self._breach

    def _work(self) -> None:
        while True:
            try:
                self._shortage = self._keep_reserve()
                with Archive(self._journal.path) as archive:
                    self._patrol(archive)
                    self._expire(archive)
                    self._journal.damaged = self._journal.damaged or archive.damaged
            except (InputError, OSError, ValueError) as error:
                # A ValueError's own words could quote a record.
                cause = "a record is malformed" if isinstance(error, ValueError) else error
                self._shortage = f"The records cannot be looked after ({cause})."
            if self._stopping.wait(EVERY):
                return

    def _keep_reserve(self) -> str:
        """A file of nothing, which the journal deletes when the disk is full."""
        path, size = beside(self._journal.path, "reserve"), self._config.reserve
        if (
            size
            and not self._journal.problem
            and not path.exists()
            and self._free() > size + self._config.min_free
        ):
            with suppress(OSError), path.open("wb") as file:
                path.chmod(0o600)
                try:
                    os.posix_fallocate(file.fileno(), 0, size)
                except OSError:
                    path.unlink()
        if size and not path.exists():
            return "The disk is full, and the journal has no space left in reserve."
        return "The disk is nearly full." if self._free() < self._config.min_free else ""

    def _patrol(self, archive: Archive) -> None:
        rows = list(archive.rows(first=self._number + 1, last=self._number + _PATROL))
        for row in rows:
            if not self._breach and (row.number != self._number + 1 or not row.follows(self._chain)):
                self._breach = f"Record {self._number + 1} of the journal has been changed or damaged."
            self._number, self._chain = row.number, row.chain if isinstance(row.chain, bytes) else b""
        if not rows:
            self._number, self._chain = 0, genesis(archive.table, archive.id, archive.key)

    def _expire(self, archive: Archive) -> None:
        self._clear_files(archive)
        # By a clock that has just jumped, everything might seem old; and a hold may be waiting to be written.
        if (
            monotonic() < min(self._size_due, self._age_due)
            or self._clock.is_suspect
            or self._journal.is_behind
        ):
            return
        config, now = self._config, self._clock.now()
        holds = archive.latest("hold")
        retention = Retention(archive, self._clock.utc(now), config.routine_days, config.flagged_days)
        note = retention.by_age() if monotonic() >= self._age_due else None
        if not note:
            self._age_due = self._age_due if monotonic() < self._age_due else monotonic() + AGE_EVERY
            note = retention.by_size(self._excess(archive))
        self._size_due = monotonic() + (0 if note else SIZE_EVERY)
        with self._journal.lock:
            if note and not self._journal.is_behind and self._journal.latest("hold") == holds:
                self._journal.append(Record(now, self._clock.utc(now), "expiry", note.model_dump_json()))
        self._clear_files(archive)

    def _excess(self, archive: Archive) -> int:
        """Bytes of video to give up. The margin keeps the recorder from ever reaching its limit."""
        used = archive.highest(
            "SELECT sum(json_extract(body, '$.size')) FROM records WHERE kind = 'video' AND body IS NOT NULL"
        )
        room = 2 * self._config.min_free + self._config.reserve
        return max(used - self._config.max_video, room - self._free())

    def _clear_files(self, archive: Archive) -> None:
        """A file goes only once the note that says so is on disk."""
        if (row := archive.latest("expiry")) and row.number > self._cleared:
            for name in Expiry.model_validate_json(row.record.body).files:
                (archive.video / name.rpartition("/")[2]).unlink(missing_ok=True)
            self._cleared = row.number

    def _free(self) -> int:
        return shutil.disk_usage(self._journal.path.parent).free
