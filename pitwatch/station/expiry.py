"""Letting a table's records and video expire, once it is sure that the hub wants none of them held."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from time import monotonic

from pitwatch.errors import InputError
from pitwatch.records.ages import Ages, restored_journals
from pitwatch.records.archive import Archive
from pitwatch.records.bodies import Expiry
from pitwatch.records.chain import Record, Row
from pitwatch.records.journal import Journal
from pitwatch.records.retention import Retention
from pitwatch.station.clock import Clock
from pitwatch.station.config import StorageConfig

SIZE_EVERY, AGE_EVERY = 60.0, 3600.0  # seconds
GRACE = 120.0  # seconds after a start in which even a full disk waits for word of holds

# The rounds that the hub holds, by journal. None while a hold could be on its way.
HubHolds = Callable[[], Mapping[str, list[int]] | None]


class Expirer:
    """Call `turn` often. It also sees to the journals that a restore has left beside this one."""

    def __init__(self, journal: Journal, config: StorageConfig, clock: Clock, hub_holds: HubHolds) -> None:
        self._journal, self._config, self._clock, self._hub_holds = journal, config, clock, hub_holds
        self._began = self._counted = monotonic()
        self._size_due = self._age_due = 0.0
        self._cleared: dict[Path, int] = {}  # each journal's last note of expiry whose files are gone

    def turn(self, archive: Archive, free: int) -> None:
        self._clear_files(archive)
        holds, now = self._hub_holds(), monotonic()
        if self._journal.is_behind or (holds is None and now < self._began + GRACE):
            return
        by_age = holds is not None and now >= self._age_due
        if not by_age and now < self._size_due:
            return
        # The margin keeps the recorder from ever reaching its limit. A limit that we set ourselves can wait.
        shortage = 2 * self._config.min_free + self._config.reserve - free
        excess = shortage if holds is None else max(shortage, _video_size(archive) - self._config.max_video)
        idle, self._counted = now - self._counted, now
        has_expired = False
        for path in restored_journals(archive.path):  # the oldest video goes first
            with suppress(InputError), Archive(path) as old:  # one that is damaged is simply kept
                Ages(old).add_idle(idle)
                has_expired = has_expired or self._expire(old, holds or {}, by_age, shortage)
        if not has_expired and not self._expire(archive, holds or {}, by_age, excess):
            self._size_due = now + SIZE_EVERY
            self._age_due = now + AGE_EVERY if by_age else self._age_due

    def _expire(self, archive: Archive, holds: Mapping[str, list[int]], by_age: bool, excess: int) -> bool:
        """Whether anything was due."""
        config, last_hold = self._config, archive.latest("hold")
        retention = Retention(archive, config.routine_days, config.flagged_days, holds.get(archive.id, ()))
        if note := (by_age and retention.by_age()) or retention.by_size(excess):
            is_live = archive.path == self._journal.path
            with nullcontext(self._journal) if is_live else Journal(archive.path, archive.table) as journal:
                self._write(journal, note, last_hold)
        self._clear_files(archive)
        return bool(note)

    def _write(self, journal: Journal, note: Expiry, last_hold: Row | None) -> None:
        now = self._clock.now()
        with journal.lock:
            if not journal.is_behind and journal.latest("hold") == last_hold:
                journal.append(Record(now, self._clock.utc(now), "expiry", note.model_dump_json()))

    def _clear_files(self, archive: Archive) -> None:
        """A file goes only once the note that says so is on disk."""
        if (row := archive.latest("expiry")) and row.number > self._cleared.get(archive.path, 0):
            for name in Expiry.model_validate_json(row.record.body).files:
                (archive.video / name.rpartition("/")[2]).unlink(missing_ok=True)
            self._cleared[archive.path] = row.number


def _video_size(archive: Archive) -> int:
    return archive.highest(
        "SELECT sum(json_extract(body, '$.size')) FROM records WHERE kind = 'video' AND body IS NOT NULL"
    )
