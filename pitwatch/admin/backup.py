"""Backing up a table or a hub while it runs: the settings' folder, the database, and video or evidence."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib.metadata import version
from pathlib import Path

from pitwatch.admin.manifest import DUMP, NAME, Manifest, stored_name
from pitwatch.errors import InputError
from pitwatch.files import file_errors, load_toml, sync
from pitwatch.records.archive import beside
from pitwatch.records.signing import file_digest
from pitwatch.station.config import load_draft

Progress = Callable[[list[str]], Iterable[str]]

_PASSING = (".upload-", ".export-", ".import-")  # folders of work in progress


@dataclass(frozen=True)
class _Belongings:
    settings: Path
    database: Path | Callable[[Path], None]  # a SQLite file, or what dumps PostgreSQL
    video: Path
    journal: Path | None = None


def back_up(settings: Path, folder: Path, *, video: bool = True, progress: Progress = iter) -> Manifest:
    """`folder` must be new. If the backup fails, it is removed."""
    own, folder = _belongings(_absolute(settings)), _absolute(folder)
    if isinstance(own.database, Path) and not os.path.isfile(own.database):  # noqa: PTH113 (never raises)
        raise InputError(f"{own.database}: it does not exist yet, or this user may not read it")
    with file_errors(folder, "create"):
        folder.mkdir(0o700, parents=True)
    try:
        return _Backup(own, folder, video).make(progress)
    except BaseException:
        shutil.rmtree(folder)
        raise


class _Backup:
    def __init__(self, own: _Belongings, folder: Path, video: bool) -> None:
        self._own, self._folder, self._video = own, folder, video
        self._time = datetime.now(UTC).replace(microsecond=0)
        self._copied: dict[str, tuple[int, int]] = {}  # each original's size and time
        self._digests: dict[str, str] = {}

    def make(self, progress: Progress) -> Manifest:
        """Files come and expire during a long copy. Going over them on both sides of the database's copy
        means that the backup has every file that its database names."""
        self._copy_files(progress)
        for name in self._copied.keys() - self._files().keys():
            (self._folder / name).unlink()
            del self._copied[name], self._digests[name]
        self._copy_database()
        self._copy_files(iter)
        settings = self._name(self._own.settings)
        manifest = Manifest(
            software=version("pitwatch"), time=self._time, settings=settings, files=self._digests
        )
        with file_errors(self._folder, "write in"):
            for path in self._folder.rglob("*"):
                sync(path)
            (self._folder / NAME).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
            for path in (self._folder / NAME, self._folder):
                sync(path)
        return manifest

    def _copy_files(self, progress: Progress) -> None:
        files = self._files()
        for name in progress(list(files)):
            with file_errors(files[name], "copy"), suppress(FileNotFoundError):  # it has just expired
                state = files[name].stat()
                if self._copied.get(name) != (state.st_size, state.st_mtime_ns):
                    shutil.copy2(files[name], self._room_for(name))
                    self._copied[name] = state.st_size, state.st_mtime_ns
                    self._digests[name] = file_digest(self._folder / name)

    def _copy_database(self) -> None:
        database = self._own.database
        name = self._name(database) if isinstance(database, Path) else DUMP
        with file_errors(self._folder, "write in"):
            if isinstance(database, Path):
                _copy_sqlite(database, self._room_for(name))
            else:
                database(self._folder / name)
            self._digests[name] = file_digest(self._folder / name)

    def _files(self) -> dict[str, Path]:
        """All but the database, by their names in the backup."""
        own = self._own
        roots = [own.settings.parent, *([own.video] if self._video else [])]
        if journal := own.journal:  # its key, and the journals that came before it
            near = (path for path in journal.parent.iterdir() if path.name.startswith(f"{journal.name}."))
            roots += [path for path in near if path != own.video and not path.is_symlink()]
        live = {f"{own.database}{end}" for end in ("", "-wal", "-shm", ".lock", ".reserve")}
        found = [
            own.settings,
            *(path for root in roots for path in self._walk(root) if str(path) not in live),
        ]
        files = {self._name(path): path for path in found}
        if journal:  # the next journal is signed with the same key
            files[stored_name(beside(journal, "key"), own.settings.parent)] = beside(journal, "key")
        return files

    def _walk(self, root: Path) -> Iterator[Path]:
        with file_errors(root):
            if not root.is_dir():
                yield from [root] if root.is_file() else []
                return
            for path in sorted(root.iterdir()):
                if path.is_file() or not self._is_left_out(path):
                    yield from self._walk(path)

    def _is_left_out(self, folder: Path) -> bool:
        if not self._video and folder.name.endswith(".video"):  # also that of an earlier journal
            return True
        is_backup = folder == self._folder or (folder / NAME).exists()
        return (
            is_backup or folder.is_symlink() or folder == self._own.video or folder.name.startswith(_PASSING)
        )

    def _name(self, path: Path) -> str:
        """A journal goes into a folder of its own. Were it carried on from an old copy, it would use again
        numbers that the hub already holds, and the hub would drop those rounds as repeats."""
        journal = self._own.journal
        if journal and path.is_relative_to(journal.parent):
            rest = path.relative_to(journal.parent)
            if rest.parts[0] in (journal.name, f"{journal.name}.key", f"{journal.name}.video"):
                path = _free_folder(journal, self._time) / rest
        return stored_name(path, self._own.settings.parent)

    def _room_for(self, name: str) -> Path:
        (path := self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        return path


def _free_folder(journal: Path, time: datetime) -> Path:
    """An earlier journal may have this very second in its name, as when the clock has been set back."""
    while (folder := beside(journal, f"until-{time:%Y%m%dT%H%M%S}")).exists():
        time += timedelta(seconds=1)
    return folder


def _belongings(settings: Path) -> _Belongings:
    if "table" in load_toml(settings, dict):
        journal = _absolute(load_draft(settings).journal)
        return _Belongings(settings, journal, beside(journal, "video"), journal)
    from pitwatch.admin.hub_database import dump_postgresql, parse_url  # which a table lacks the packages for
    from pitwatch.hub.config import load_config

    hub = load_config(settings)
    url = parse_url(hub.database)
    database = (
        _absolute(Path(url.database or ""))
        if url.get_backend_name() == "sqlite"
        else partial(dump_postgresql, url)
    )
    return _Belongings(settings, database, _absolute(hub.evidence or settings.with_name("evidence")))


def _copy_sqlite(source: Path, copy: Path) -> None:
    """In one read transaction, which does not hold up the writer."""
    copy.touch(0o600)
    try:
        with (
            closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", 30, uri=True)) as live,
            closing(sqlite3.connect(copy)) as new,
        ):
            live.backup(new)
            new.execute("PRAGMA journal_mode = DELETE")  # one file, which reading leaves as it is
            [verdict] = new.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        raise InputError(f"{source}: cannot copy the database: {error}") from None
    if verdict != "ok":
        raise InputError(f"{source}: the database is damaged")


def _absolute(path: Path) -> Path:
    """Links stay as they are, so that what lies behind one is restored behind it."""
    return Path(os.path.normpath(path.absolute()))
