"""How old a journal's records surely are. A clock can be set, so age is the time that has really been run."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pitwatch.files import write_safely
from pitwatch.messaging.payloads import Time
from pitwatch.records.archive import END, Archive, beside
from pitwatch.records.chain import Row


class AgeFile(BaseModel):
    """What is known of a journal's age beyond what its records show. Losing it only keeps them longer."""

    version: Literal[1] = 1
    journal: str
    idle: float = 0  # seconds that a station has run with a later journal
    confirmed: Time | None = None  # a person has said that the clock was right at this time
    record: int = 0  # the journal's last, then
    run: float = 0  # the seconds that had been run by then


class _Run(NamedTuple):
    first: int  # record
    start: float
    end: float
    ended: datetime  # by the clock
    before: float  # seconds in earlier runs
    is_dated: bool  # false if the clock was surely behind, as on a device that has lost the date


class Ages:
    """Each run's own clock only counts seconds, and every record bears it."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._known, self._runs = archive, _load(archive), list(_runs(archive))
        self._total = sum(run.end - run.start for run in self._runs) + self._known.idle

    def of(self, row: Row) -> timedelta:
        if (place := bisect_right(self._runs, row.number, key=lambda run: run.first)) == 0:
            return timedelta(seconds=self._total)  # it was carried over from a damaged journal
        run, known = self._runs[place - 1], self._known
        time = min(max(row.time, run.start), run.end)
        age = timedelta(seconds=self._total - run.before - (time - run.start))
        if not (known.confirmed and run.is_dated and row.number <= known.record):
            return age
        made = max(row.record.utc, run.ended - timedelta(seconds=run.end - time))
        return max(age, known.confirmed - made + timedelta(seconds=self._total - known.run))

    def confirm(self) -> None:
        """Take a person's word that the clock is right now, so that time spent switched off counts too."""
        last = self._archive.highest("SELECT max(number) FROM records")
        self._save(confirmed=datetime.now(UTC), record=last, run=self._total)

    def add_idle(self, seconds: float) -> None:
        self._save(idle=self._known.idle + seconds)
        self._total += seconds

    def _save(self, **changes: object) -> None:
        self._known = self._known.model_copy(update=changes)
        write_safely(beside(self._archive.path, "age"), self._known.model_dump_json().encode())


def restored_journals(journal: Path) -> list[Path]:
    """Those that came before this one, as a restore leaves them."""
    folders = (path for path in journal.parent.iterdir() if path.name.startswith(f"{journal.name}.until-"))
    return sorted(path for folder in folders if (path := folder / journal.name).is_file())


def _runs(archive: Archive) -> Iterator[_Run]:
    starts = archive.query(
        "SELECT number, time FROM records WHERE kind = 'run' AND body IS NOT NULL ORDER BY 1"
    )
    # Video is entered a little late, so the very last record need not have the latest time.
    sql = (
        "SELECT time, utc FROM records WHERE number >= ? AND number < ? AND kind != 'expiry'"
        " ORDER BY number DESC LIMIT 20"
    )
    before, latest = 0.0, ""
    for (first, start), (after, _) in pairwise([*starts, (END, 0)]):
        end, utc = max(archive.query(sql, first, after), default=(start, "1970-01-01T00:00:00.000Z"))
        end = max(start, end)
        yield _Run(first, start, end, datetime.fromisoformat(utc), before, utc >= latest)
        before, latest = before + end - start, max(latest, utc)


def _load(archive: Archive) -> AgeFile:
    try:
        known = AgeFile.model_validate_json(beside(archive.path, "age").read_bytes())
    except (OSError, ValueError):
        return AgeFile(journal=archive.id)
    return known if known.journal == archive.id else AgeFile(journal=archive.id)
