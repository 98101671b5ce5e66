"""Records a table's video and stills on a thread of its own, and journals the digest of each file."""

import math
import os
import re
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Self

import av

from pitwatch.records.bodies import Media
from pitwatch.records.chain import Record
from pitwatch.records.journal import Journal
from pitwatch.records.signing import file_digest
from pitwatch.video.pictures import still
from pitwatch.video.segments import FPS, Segment, pictures
from vision.camera.frames import Coded, Frame

SEGMENT = 10.0  # seconds
RETRY = 2.0  # seconds after a failure, and without a picture before a segment is closed
_KEY_WAIT = 4.0  # seconds that a cut waits for a key frame
_MOST_FRAMES, _MOST_PACKETS = 8, 1000  # waiting for the disk
_UNFINISHED = re.compile(r"(\w+)-(\d+)-(-?\d+)\.ts\.part")


class Recorder:
    """Never makes its caller wait. It writes nothing while less than `min_free` bytes are free."""

    def __init__(self, journal: Journal, run: int, utc: Callable[[float], datetime], min_free: int) -> None:
        self.problem = ""
        self._journal, self._run, self._utc, self._min_free = journal, run, utc, min_free
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._segment: Segment | None = None
        self._copying = False
        self._cut = math.inf  # when the segment was asked to end
        self._slot, self._resume = -math.inf, 0.0
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._jobs.put(None)
        self._thread.join(20)

    def add_frame(self, frame: Frame) -> None:
        slot = math.floor(frame.time * FPS + 0.25)
        if not self._copying and slot > self._slot and self._jobs.qsize() < _MOST_FRAMES:
            self._slot = slot
            self._jobs.put(partial(self._write, frame))

    def add_packet(self, packet: Coded) -> None:
        """From a camera whose own stream can be kept.

        A copy can begin only at a key frame, which may be half a minute away. Until then frames are encoded.
        """
        self._copying = (self._copying or packet.is_key) and self._jobs.qsize() < _MOST_PACKETS
        if self._copying:
            self._jobs.put(partial(self._write, packet))

    def add_still(self, frame: Frame, round_number: int, alert: str) -> None:
        self._jobs.put(partial(self._write_still, frame, round_number, alert))

    def cut(self) -> None:
        """End the segment as soon as may be, so that what it shows can be exported."""
        self._jobs.put(self._ask_for_cut)

    def _ask_for_cut(self) -> None:
        if self._segment:
            self._cut = min(self._cut, self._segment.end)

    def _work(self) -> None:
        while True:
            try:
                job = self._jobs.get(timeout=RETRY)
            except Empty:
                job = self._close
            try:
                (job or self._close)()
            except (OSError, ValueError, av.FFmpegError) as error:
                self._fail(f"Video cannot be written ({getattr(error, 'strerror', None) or error}).")
            if not job:
                return

    def _fail(self, problem: str) -> None:
        self.problem, self._resume = problem, monotonic() + RETRY
        with suppress(OSError):
            self._close(torn=True)

    def _write(self, picture: Frame | Coded) -> None:
        is_copy = isinstance(picture, Coded)
        can_begin = not isinstance(picture, Coded) or picture.is_key
        if now := self._segment:
            is_due = picture.time >= min(self._cut, now.start + SEGMENT) or is_copy != now.is_copy
            if (is_due and can_begin) or picture.time >= self._cut + _KEY_WAIT:
                self._close()
        if not self._segment and can_begin and monotonic() >= self._resume and self._has_room():
            name = f"{self._journal.id[:8]}-{self._run}-{round(picture.time * 1000)}.ts.part"
            self._segment, self._cut = Segment(self._journal.video / name, picture), math.inf
        if self._segment and is_copy == self._segment.is_copy:
            self._segment.add(picture)
            if self._segment.end - self._segment.start > RETRY:  # so not for the first bytes that fit
                self.problem = ""
        elif is_copy:
            self._copying = False

    def _has_room(self) -> bool:
        self._journal.video.mkdir(mode=0o700, exist_ok=True)
        if shutil.disk_usage(self._journal.video).free < self._min_free:
            self._fail("Video has stopped because the disk is nearly full. Rounds are still recorded.")
            return False
        return True

    def _close(self, *, torn: bool = False) -> None:
        segment, self._segment = self._segment, None
        if segment:
            try:
                segment.close()
            except (OSError, av.FFmpegError):
                torn = True
            where = {"run": self._run, "start": segment.start, "end": segment.end, "torn": torn}
            _enter(self._journal, segment.path, self._utc(segment.start), where)

    def _write_still(self, frame: Frame, round_number: int, alert: str) -> None:
        if self._has_room():
            utc, path = self._utc(frame.time), self._journal.video / f"{alert}.jpg"
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                file.write(still(frame, f"{self._journal.table}  round {round_number}", utc))
                file.flush()
                os.fsync(file.fileno())
            where = {"run": self._run, "start": frame.time, "end": frame.time, "alert": alert}
            body = describe(path, where).model_dump_json()
            self._journal.append(Record(frame.time, utc, "still", body, round_number))


def recover(journal: Journal) -> str:
    """Keep what a crash left of the segment that was being written, and say so."""
    news = ""
    for path in sorted(journal.video.glob(f"{journal.id[:8]}-*.part")):
        name = _UNFINISHED.fullmatch(path.name)
        run = name and next(journal.rows("run", first=int(name[2]), last=int(name[2])), None)
        if not name or not run:
            continue
        with suppress(OSError):
            if journal.latest("video", where=f"number > {run.number} AND instr(body, '\"{path.stem}\"')"):
                path.rename(path.with_suffix(""))
                continue
            start, length = int(name[3]) / 1000, max((time for time, _ in pictures(path)), default=0)
            where = {"run": run.number, "start": start, "end": start + length, "torn": True}
            _enter(journal, path, run.record.utc + timedelta(seconds=start - run.time), where)
            news = f"A crash or power cut tore the video segment {path.stem}; {length:.1f} s is kept."
    return news


def _enter(journal: Journal, path: Path, utc: datetime, where: dict[str, float]) -> None:
    """A segment loses its `.part` only once the journal has it, so a crash leaves none unaccounted for."""
    if not path.stat().st_size:
        return path.unlink()
    media = describe(path, where).model_copy(update={"file": path.stem})
    journal.append(Record(media.start, utc, "video", media.model_dump_json()))
    path.rename(path.with_suffix(""))
    return None


def describe(path: Path, where: dict[str, object] | dict[str, float]) -> Media:
    return Media.model_validate(
        {"file": path.name, "sha256": file_digest(path), "size": path.stat().st_size} | where
    )
