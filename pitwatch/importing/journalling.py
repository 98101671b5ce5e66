"""A recording through the pipeline and into a journal, a whole round at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from calibration.layout import Layout
from pitwatch.errors import InputError
from pitwatch.importing.filming import Filming
from pitwatch.inspection import warn_of_small_cards
from pitwatch.records.chain import Record
from pitwatch.records.journal import Journal
from pitwatch.records.signing import file_digest
from pitwatch.records.unpacked import layout_of
from pitwatch.station.analysis import analyze
from pitwatch.station.clock import Clock
from pitwatch.station.config import TableConfig
from pitwatch.station.journal_writer import JournalWriter
from pitwatch.station.pipeline import Input, MakeWatcher, Watcher
from pitwatch.video.recorder import describe
from pitwatch.video.recording import Recording
from pitwatch.video.segments import Segment
from table_state.alerting import Alerting
from table_state.events import Event, RoundEnded, RoundStarted
from table_state.felt import Felt
from table_state.observations import Gone, Observation, Seen
from table_state.rules import Rules
from table_state.tracker import Tracker
from vision.camera.frames import Frame


class RoundJournal(Journal):
    """Nothing reaches the disk until `commit`, so an interruption leaves no half of a round to be doubled."""

    def flush(self) -> bool:
        return True

    def commit(self) -> None:
        if not super().flush():
            raise InputError(f"{self.path}: {self.damaged or 'cannot write it; is the disk full?'}")

    @property
    def watched(self) -> float:
        """How far into the recording it reaches."""
        last = self.latest("observations")
        return last.time if last else 0.0

    def settings(self) -> tuple[Rules, Layout] | None:
        """Those with which it was begun."""
        run = self.latest("run")
        kept = json.loads(run.record.body) if run else None
        return kept and (Rules.model_validate(kept["rules"]), layout_of(kept))


class _GameClock(Clock):
    def __init__(self, began: datetime) -> None:
        self._began = began

    def utc(self, moment: float) -> datetime:
        return self._began + timedelta(seconds=moment)


class Journalling:
    """It goes on from wherever the journal has reached. `began` is the time of the recording's zero."""

    _watcher: Watcher
    _tracker: Tracker
    _filming: Filming

    def __init__(
        self,
        recording: Recording,
        began: datetime,
        config: TableConfig,
        journal: RoundJournal,
        watchers: MakeWatcher,
    ) -> None:
        self._recording, self._config, self._journal, self._watchers = recording, config, journal, watchers
        self._clock, self._start = _GameClock(began), journal.watched
        self._writer, self._alerting = JournalWriter(config, journal, self._clock), Alerting(config.rules)
        self._lying: dict[int, float] = {}  # since when each face has been on the felt
        self._last_move: float | None = None  # of a round that is over and not yet on disk
        self._time = self._start
        self.problem = ""  # with the video, which was watched as far as it goes

    def run(
        self, on_frame: Callable[[float], object], on_commit: Callable[[], object]
    ) -> Iterator[RoundEnded]:
        def turn(time: float) -> None:
            on_frame(time)
            # Only on a felt with none of the next round's cards could watching begin again.
            if self._last_move is not None and max(self._lying.values(), default=0) <= self._last_move:
                self._commit()
                on_commit()

        events = analyze(
            self._recording,
            self._config.layout,
            self._config.rules,
            on_frame=turn,
            on_break=self._note_break,
            make_watcher=self._begin,
            make_tracker=self._make_tracker,
            record=self._hear,
            start=self._start,
        )
        with closing(events):
            for event in events:
                self._conclude(event)
                yield from [event] if isinstance(event, RoundEnded) else []
        self._filming.close()
        self._writer.stop(self._time)
        self._commit()
        on_commit()

    def see(self, frame: Frame) -> Sequence[Observation]:
        self._time = frame.time
        self._enter(self._filming.see(frame))
        return self._watcher.see(frame)

    def _begin(self, layout: Layout) -> Watcher:
        warn_of_small_cards(layout)
        files: Sequence[Path] = getattr(self._watchers, "files", ())
        self._writer.begin(
            self._start, layout, {path.name: file_digest(path) for path in files}, self._config.rules.name
        )
        self._filming = Filming(self._recording, self._journal.video, self._writer.run)
        self._watcher = self._watchers(layout)
        return self

    def _make_tracker(self, rules: Rules, felt: Felt, _first_round: int) -> Tracker:
        self._tracker = Tracker(rules, felt, self._writer.first_round, self._config.parameters)
        return self._tracker

    def _note_break(self, problem: str) -> None:
        self.problem = problem

    def _hear(self, inputs: Sequence[Input]) -> None:
        self._writer.hear(inputs)
        for each in inputs:
            if isinstance(each, Seen) and each.face == "up":
                self._lying.setdefault(each.spot, each.time)
            elif isinstance(each, Gone):
                self._lying.pop(each.spot, None)

    def _conclude(self, event: Event) -> None:
        self._writer.announce(self._alerting.sift([event]), self._tracker.view().as_json())
        if isinstance(event, RoundStarted):
            self._last_move = None
        elif isinstance(event, RoundEnded):
            self._last_move = max(event.times, default=event.time)
            self._enter(self._filming.end_round(self._writer.message_builder.start, event.time))

    def _enter(self, segments: list[Segment]) -> None:
        for segment in segments:
            video = describe(
                segment.path, {"run": self._writer.run, "start": segment.start, "end": segment.end}
            )
            self._journal.append(
                Record(video.start, self._clock.utc(video.start), "video", video.model_dump_json())
            )

    def _commit(self) -> None:
        self._writer.announce([], {})
        self._journal.commit()
        self._last_move = None
