"""Looks after a table's disk, on a thread of its own: the reserve, expiry, and a patrol for damage."""

import os
import shutil
import threading
from contextlib import suppress
from typing import Self

from pitwatch.errors import InputError
from pitwatch.records.archive import Archive, beside
from pitwatch.records.chain import genesis
from pitwatch.records.journal import Journal
from pitwatch.station.clock import Clock
from pitwatch.station.config import StorageConfig
from pitwatch.station.expiry import Expirer, HubHolds

EVERY = 2.0  # seconds
_PATROL = 500  # records at a time, which is 20 million a day


class DiskCleanup:
    def __init__(self, journal: Journal, config: StorageConfig, clock: Clock, hub_holds: HubHolds) -> None:
        self._journal, self._config = journal, config
        self._expirer = Expirer(journal, config, clock, hub_holds)
        self._shortage = self._breach = ""
        self._number, self._chain = 0, genesis(journal.table, journal.id, journal.key)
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
                    self._expirer.turn(archive, self._free())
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

    def _free(self) -> int:
        return shutil.disk_usage(self._journal.path.parent).free
