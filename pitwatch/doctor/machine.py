"""The device's clock and disk."""

import os
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from pitwatch.calibrate.checks import Check
from pitwatch.errors import InputError
from pitwatch.records.archive import Archive, beside
from pitwatch.records.signing import Key
from pitwatch.station.clock import STEP
from pitwatch.station.config import TableDraft

SYNCHRONISE = "Give the hub and every table the same time server: set NTP= in /etc/systemd/timesyncd.conf."
MAKE_ROOM = "Free some space, or put `journal` on a larger disk."


def clock_check(ahead: float | None, journal: Path) -> Check:
    """`ahead` is in seconds, of the hub's clock, if that is known."""
    if ahead is not None and abs(ahead) > STEP:
        way = "ahead of" if ahead > 0 else "behind"
        return Check("bad", f"It is {abs(ahead):.0f} s {way} the hub's.", SYNCHRONISE)
    if (last := _last_record(journal)) and (last - datetime.now(UTC)).total_seconds() > STEP:
        return Check("bad", f"It is behind the journal's last record, of {last:%F %T} UTC.", SYNCHRONISE)
    agrees = "" if ahead is None else "It agrees with the hub's. "
    if _is_synchronised():
        return Check("good", f"{agrees}A time server keeps it.")
    return Check("warn", f"{agrees}No time server is known to keep it.", SYNCHRONISE)


def disk_check(config: TableDraft) -> Check:
    folder = next(parent for parent in config.journal.absolute().parents if os.access(parent, os.F_OK))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        return Check(
            "bad", f"This user cannot write in {folder}.", "Run as the station's user, who must own it."
        )
    if trouble := _journal_trouble(config):
        return trouble
    storage, free = config.storage, shutil.disk_usage(folder).free
    fact = f"{free / 1e9:.1f} GB are free in {folder}"
    if free < 2 * storage.min_free + storage.reserve:
        return Check("bad", f"{fact}, which leaves no room for video.", MAKE_ROOM)
    if storage.video and free + _video_size(config.journal) < storage.max_video:
        remedy = "Use a larger disk, or lower `max_video_gb` under [storage]."
        return Check(
            "warn", f"{fact}, so video will expire before it fills {storage.max_video_gb:g} GB.", remedy
        )
    return Check("good", f"{fact}.")


def _journal_trouble(config: TableDraft) -> Check | None:
    journal, key = config.journal, beside(config.journal, "key")
    remedy = "Run `install.sh table` again to mend their owner. If the key is lost, copy it from a backup."
    try:
        public = Key(key).public if key.exists() else None
        if not journal.exists():
            return None
        with Archive(journal) as archive:
            if archive.table != config.table:
                return Check("bad", f"{journal} is table {archive.table}'s.", "Give `journal` another name.")
            if archive.key != public:
                return Check("bad", f"{key} is not this journal's key.", remedy)
    except InputError as error:
        return Check("bad", str(error), remedy)
    return None if os.access(journal, os.W_OK) else Check("bad", f"This user cannot write {journal}.", remedy)


def _last_record(journal: Path) -> datetime | None:
    try:
        with Archive(journal) as archive:
            return row.record.utc if (row := archive.latest("observations")) else None
    except (InputError, ValueError):  # which is for the disk's check to tell
        return None


def _video_size(journal: Path) -> int:
    try:
        with Archive(journal) as archive:
            return archive.highest(
                "SELECT sum(json_extract(body, '$.size')) FROM records"
                " WHERE kind = 'video' AND body IS NOT NULL"
            )
    except InputError:
        return 0


def _is_synchronised() -> bool:
    line = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
    try:
        return subprocess.run(line, capture_output=True, timeout=5).stdout.strip() == b"yes"
    except (OSError, subprocess.TimeoutExpired):
        return False
