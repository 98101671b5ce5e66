"""Putting a backup back. All is checked before anything is written, and nothing is ever overwritten."""

import shutil
from pathlib import Path

from pitwatch.admin.backup import Progress
from pitwatch.admin.manifest import DUMP, place_of, read_manifest
from pitwatch.errors import InputError
from pitwatch.files import file_errors, sync
from pitwatch.records.signing import file_digest


def restore(backup: Path, home: Path, *, progress: Progress = iter) -> Path:
    """Restore the settings into `home`, and the records to where those say. Gives the settings file."""
    manifest = read_manifest(backup)
    missing = {}
    for name in progress(list(manifest.files)):
        with file_errors(backup / name):
            if file_digest(backup / name) != manifest.files[name]:
                raise InputError(f"{backup / name}: it has been changed or damaged since the backup")
        if name != DUMP and _is_missing(place := place_of(name, home), manifest.files[name]):
            missing[name] = place
    with file_errors(home, "write in"):
        home.mkdir(0o700, parents=True, exist_ok=True)
    if DUMP in manifest.files:
        from pitwatch.admin.hub_database import (  # which a table lacks the packages for
            load_postgresql,
            parse_url,
        )
        from pitwatch.hub.config import load_config

        load_postgresql(parse_url(load_config(backup / manifest.settings).database), backup / DUMP)
    for name in progress(list(missing)):
        _put(backup / name, missing[name])
    return place_of(manifest.settings, home)


def _is_missing(place: Path, digest: str) -> bool:
    """One that is already there as it was is left alone, so a restore that broke off can be run again."""
    with file_errors(place):
        if place.exists():
            if file_digest(place) != digest:
                raise InputError(f"{place}: it differs from the backup's; stop the service and move it aside")
            return False
        if (log := Path(f"{place}-wal")).exists():  # SQLite would apply it to the restored database
            raise InputError(f"{log}: it belongs to another database; move it aside")
    return True


def _put(copy: Path, place: Path) -> None:
    with file_errors(place, "write"):
        place.parent.mkdir(0o700, parents=True, exist_ok=True)
        draft = place.with_name(f"{place.name}.part")
        draft.touch(0o600)  # whatever the backup's disk made of its mode
        shutil.copyfile(copy, draft)
        sync(draft)
        draft.replace(place)
        sync(place.parent)
