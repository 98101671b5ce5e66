"""One import, from the files that the hub does not have yet to their rounds in its database."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path
from time import monotonic
from typing import Any, Self

import sqlalchemy as sa

from pitwatch.errors import InputError
from pitwatch.export import export
from pitwatch.files import file_errors, write_safely
from pitwatch.hub import recordings
from pitwatch.hub.evidence import devices
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.evidence.receiver import Receiver
from pitwatch.hub.storage.database import plain, writing
from pitwatch.hub.storage.store import Letter, Store
from pitwatch.importing.journalling import Journalling, RoundJournal
from pitwatch.messaging import payloads
from pitwatch.messaging.topics import TOPICS
from pitwatch.records.archive import beside, media
from pitwatch.records.outbox import Outbox
from pitwatch.records.signing import Key, file_digest
from pitwatch.station.config import TableConfig
from pitwatch.station.pipeline import MakeWatcher
from pitwatch.video.recording import Recording
from table_state.events import RoundEnded

log = logging.getLogger(__name__)

_PROGRESS_EVERY = 2.0  # seconds
_STILL_NEEDED = 60.0  # seconds of video before the last round's end, which the next round may reach back to
_ALL = 10**9


class Import:
    """A file is known by its contents, so under whatever name it comes again, it is not judged twice.

    `earlier` is the hub's row for these very files, if they have been begun. Raises InputError.
    """

    journal: RoundJournal

    def __init__(
        self, engine: sa.Engine, evidence: Path, recording: Recording, name: str, *, replace: bool
    ) -> None:
        self._engine, self._evidence, self._name = engine, evidence, name
        files = {_digest(path): path for path in reversed(recording.files)}  # a copy of a file is that file
        overlapping = recordings.holding(engine, files)
        self._replaced, kept = (overlapping, []) if replace else ([], overlapping)
        done = {digest for row in kept if row.is_finished for digest in recordings.files_of(row)}
        self._digests = sorted(files.keys() - done)
        self.is_done = not self._digests
        new = {files[digest] for digest in self._digests}
        self.recording = Recording(recording.path, [path for path in recording.files if path in new])
        self.skipped = len(files) - len(new)
        self.earlier: Any = next((row for row in kept if row.is_finished == self.is_done), None)
        if self.earlier and not self.is_done and recordings.files_of(self.earlier) != self._digests:
            raise InputError(
                f"{recording.path}: part of it is in the unfinished import of {self.earlier.source}; "
                "finish that one first, or give --replace"
            )
        self.table: str = self.earlier.table_id if self.earlier else recordings.table_for(name)
        self.fingerprint = hashlib.sha256("".join(self._digests).encode()).hexdigest()[:16]
        self._folder = evidence / f".import-{self.fingerprint}"

    def __enter__(self) -> Self:
        """Takes the working journal, which no other import of these files can then have."""
        path = self._folder / f"{self.table}.journal"
        with ExitStack() as stack, file_errors(self._evidence, "write in"):
            if self._replaced or not self.earlier:
                self._clear(path)
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            write_safely(beside(path, "key"), self._key().read_bytes())
            self.journal = stack.enter_context(RoundJournal(path, self.table))
            if self.earlier and self.earlier.journal != self.journal.id:  # its working journal is lost
                self._replaced, self.earlier = [self.earlier], None
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()
        if self.is_done:
            shutil.rmtree(self._folder)

    def begin(self, began: datetime, game: str) -> None:
        """Enter it at the hub, unless it is being taken up again."""
        for row in self._replaced:
            recordings.set_aside(self._engine, row)
        if not self.earlier:
            source = plain(self.recording.path.resolve().name)
            facts = {"source": source, "files": json.dumps(self._digests), "game": game, "began": began}
            place = {"table_id": self.table, "journal": self.journal.id}
            recordings.begin(self._engine, self._name, **place, **facts, seconds=self.recording.seconds)

    def run(
        self, began: datetime, config: TableConfig, watchers: MakeWatcher, on_frame: Callable[[float], object]
    ) -> Iterator[RoundEnded]:
        """Gives each new round. What is wrong with the video is raised once the rest is stored."""
        told, problem = monotonic(), ""

        def turn(time: float) -> None:
            nonlocal told
            on_frame(time)
            if monotonic() > told + _PROGRESS_EVERY:
                told = monotonic()
                recordings.advance(self._engine, self.journal.id, watched=time)

        with file_errors(self._evidence, "write in"):
            self._deliver()
            if not self.journal.latest("stop"):
                journalling = Journalling(self.recording, began, config, self.journal, watchers)
                yield from journalling.run(turn, self._deliver)
                problem = journalling.problem
        whole = {"watched": self.recording.seconds, "problem": plain(problem)}
        recordings.advance(self._engine, self.journal.id, **whole, is_finished=True)
        self.is_done = True
        if problem:
            raise InputError(problem)

    def guess_start(self) -> datetime:
        """A recorder closes its file as the last picture is taken."""
        closed = datetime.fromtimestamp(self.recording.parts[-1].path.stat().st_mtime).astimezone()
        return closed - timedelta(seconds=self.recording.seconds)

    def _clear(self, path: Path) -> None:
        if self._folder.exists():
            for old in self._folder.glob("*.journal"):
                with RoundJournal(old, old.stem):  # which refuses, if another import is at work on it
                    pass
            shutil.rmtree(path.parent)

    def _key(self) -> Path:
        """A table signs all its journals with one key."""
        path = self._evidence / self.table / "import.key"
        path.parent.mkdir(0o700, exist_ok=True)
        is_new, key = not path.exists(), Key(path, create=True)
        if is_new:
            with writing(self._engine) as db:
                devices.enrol(db, self.table, key.public)
        return path

    def _deliver(self) -> None:
        """Each step may be taken twice without harm. Evidence goes first, so no round is ever without it."""
        journal, outbox = self.journal, Outbox(self.journal)
        waiting = outbox.waiting(_ALL)
        letters = [
            Letter(topic, TOPICS[topic].payload.validate_json(text), text) for _, topic, text in waiting
        ]
        receiver = Receiver(Evidence(self._engine, self._evidence, lambda command: None))
        for _, message, _ in letters:
            if isinstance(message, payloads.RoundEnded):
                export(
                    journal,
                    journal.signer,
                    message.round,
                    path := self._folder / "export.zip",
                    with_clip=False,
                )
                receiver.take_export(self.table, journal.id, message.round, path)
        Store(self._engine).add(*letters, are_imported=True)
        outbox.mark_delivered(letter.record for letter in waiting)
        self._free_video(journal.watched - _STILL_NEEDED)

    def _free_video(self, before: float) -> None:
        for video in map(media, self.journal.rows("video")):
            if video.end < before:
                (self.journal.video / video.file).unlink(missing_ok=True)


def _digest(path: Path) -> str:
    with file_errors(path):
        return file_digest(path)
