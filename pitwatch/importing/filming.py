"""A recording's video, as the segments that a station would have kept of it."""

import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pitwatch.video.recorder import SEGMENT
from pitwatch.video.recording import Recording
from pitwatch.video.segments import FPS, Segment
from vision.camera.frames import Coded, Frame

_AFTER = 0.5  # seconds past a round's end, since pictures are stored a little out of order


class Filming:
    """Copies each round's packets where it can, since encoding takes as long as the analysis does."""

    def __init__(self, recording: Recording, folder: Path, run: int) -> None:
        self._recording, self._folder, self._run = recording, folder, run
        self._copies = all(part.can_be_copied for part in recording.parts)
        self._open: Segment | None = None
        self._slot, self._count = -math.inf, 0
        folder.mkdir(mode=0o700, exist_ok=True)

    def see(self, frame: Frame) -> list[Segment]:
        """Both methods give the segments that they have finished."""
        slot = math.floor(frame.time * FPS + 0.25)
        if self._copies or slot <= self._slot:
            return []
        finished = self.close() if self._open and frame.time >= self._open.start + SEGMENT else []
        self._slot, self._open = slot, self._open or self._begin(frame)
        self._open.add(frame)
        return finished

    def end_round(self, start: float, end: float) -> list[Segment]:
        if self._copies:
            with closing(self._recording.packets(start)) as packets:
                ahead = None  # a segment's start is when its first picture is shown, not decoded
                for stored in packets:
                    ahead = stored.delay if ahead is None else ahead
                    packet = replace(stored, time=stored.time + ahead)
                    if packet.time > end + _AFTER:
                        break
                    self._open = self._open or self._begin(packet)
                    self._open.add(packet)
        return self.close()

    def close(self) -> list[Segment]:
        finished, self._open = [self._open] if self._open else [], None
        for segment in finished:
            segment.close()
        return finished

    def _begin(self, first: Frame | Coded) -> Segment:
        self._count += 1
        path = self._folder / f"{self._run}-{self._count}.ts"
        path.unlink(missing_ok=True)  # an import that was interrupted may have left it
        return Segment(path, first, is_synced=False)
