"""What a person needs to check an analysis: when each thing happened, and video of it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import takewhile
from pathlib import Path

from calibration.layout import Layout
from pitwatch.calibrate.checks import size_check
from pitwatch.records.message_builder import LEAD
from pitwatch.station.pipeline import Input, MakeWatcher, Watcher
from pitwatch.video.annotation import Annotator, write_video
from pitwatch.video.overlay import give_owners, spots_in
from pitwatch.video.recording import Recording
from table_state.events import RoundEnded
from table_state.observations import Covered, Gone, Observation, Seen
from table_state.timing import clock_time, finding_time, start_of
from vision.camera.frames import Frame

log = logging.getLogger(__name__)


def warn_of_small_cards(layout: Layout) -> None:
    """`layout` is at the recording's own resolution."""
    if (check := size_check(layout, placed=True)).level != "good":
        log.warning("%s %s", check.fact, check.remedy)


class Inspection:
    """Give `watcher` and `hear` to the analysis, and put each round's end in `rounds`."""

    _layout: Layout

    def __init__(self, recording: Recording, watchers: MakeWatcher) -> None:
        self.rounds: list[RoundEnded] = []
        self._recording, self._watchers = recording, watchers
        self._looks: list[Observation] = []

    def watcher(self, layout: Layout) -> Watcher:
        warn_of_small_cards(layout)
        self._layout = layout
        return self._watchers(layout)

    def hear(self, inputs: Sequence[Input]) -> None:
        self._looks += [each for each in inputs if isinstance(each, Seen | Covered | Gone)]

    def write_clips(self, folder: Path) -> Iterator[Path]:
        """Each finding's whole round, since an error is known only by what came before it."""
        for ended in self.rounds:
            for number, finding in enumerate((*ended.report.findings, *ended.notices), 1):
                path = folder / f"round-{ended.round}-{number}-{finding.code}.mp4"
                text = f"{finding.code.replace('_', ' ')} at {clock_time(finding_time(ended, finding))}"
                self._write_clip(path, ended, f"round {ended.round}: {text}")
                yield path

    def write_annotated(self, path: Path, on_frame: Callable[[float], object]) -> None:
        spots = spots_in(self._looks)
        for ended in self.rounds:
            own = [spot for spot in spots if start_of(ended) - LEAD / 2 <= spot.since <= ended.time]
            give_owners(own, ended.report.as_json(ended.round), self._layout)

        def caption(time: float) -> str:
            on_frame(time)
            playing = (each for each in self.rounds if start_of(each) <= time <= each.time)
            return "  ".join([clock_time(time), *(_outcome(each, time) for each in playing)])

        with closing(self._recording.frames()) as frames:
            write_video(path, frames, caption, Annotator(spots, self._layout))

    def _write_clip(self, path: Path, ended: RoundEnded, text: str) -> None:
        with closing(self._recording.frames(max(start_of(ended) - LEAD, 0))) as frames:
            own: Iterator[Frame] = takewhile(lambda frame: frame.time <= ended.time, frames)
            write_video(path, own, lambda time: f"{clock_time(time)}  {text}")


def _outcome(ended: RoundEnded, time: float) -> str:
    if time < max(ended.times, default=0):  # a finding could give the hole card away
        return f"round {ended.round}"
    report = ended.report
    details = ", ".join(finding.code.replace("_", " ") for finding in report.findings) or report.reason
    return f"round {ended.round}: {report.verdict}" + (f" ({details.rstrip('.')})" if details else "")
