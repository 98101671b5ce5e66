"""A recording through the pipeline, as fast as the machine allows."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import av

from calibration.layout import Layout
from pitwatch.errors import InputError
from pitwatch.shoes import load_decoder, read_shoe_log
from pitwatch.station.camera import fit
from pitwatch.station.pipeline import Input, MakeTracker, MakeWatcher, Pipeline, card_watcher
from pitwatch.video.recording import Recording
from shoe_driver import CardDrawn
from shoe_driver.log import Read
from table_state.events import Event
from table_state.felt import Felt
from table_state.observations import Sensor
from table_state.rules import Rules
from table_state.timing import clock_time
from table_state.tracker import Tracker
from vision.camera.read_ahead import read_ahead
from vision.camera.sources import SourceError

log = logging.getLogger(__name__)

MAX_READS = 5_000_000


def analyze(
    video: Path | Recording,
    layout: Layout,
    rules: Rules,
    shoe: tuple[Path, str] | None = None,
    *,
    codes: Path | None = None,
    on_frame: Callable[[float], object] = lambda time: None,
    make_watcher: MakeWatcher = card_watcher,
    make_tracker: MakeTracker = Tracker,
    record: Callable[[Sequence[Input]], None] = lambda inputs: None,
    start: float = 0,
    on_break: Callable[[str], object] | None = None,
) -> Generator[Event, None, None]:
    """`shoe` is a log and its protocol. A video that breaks off gives what it has, and then the cause:
    to `on_break`, or else as an InputError."""
    recording = video if isinstance(video, Recording) else Recording(video)
    reads = _load_reads(*shoe, codes) if shoe else []
    with closing(recording.frames(start)) as frames:
        try:
            first = next(frames)
        except SourceError as error:
            raise InputError(str(error)) from None
        pipeline = Pipeline(
            make_watcher(fit(layout, first, str(recording.path))),
            make_tracker(rules, Felt(layout.dealer, layout.boxes), 1),
            load_decoder(shoe[1], codes) if shoe else None,
            record,
        )
        if reads:
            pipeline.hear(Sensor(min(first.time, reads[0].time), "shoe", True))
        for read in reads:
            pipeline.hear(read)
        yield from pipeline.see(first)
        problem, told = "", set[str]()
        try:
            with closing(read_ahead(frames, first.size)) as following:
                for frame in following:
                    if frame.size != first.size:
                        raise SourceError(f"{recording.path}: the picture changes size at {frame.time:.1f} s")
                    yield from pipeline.see(frame)
                    _warn_once(pipeline, told)
                    on_frame(frame.time)
        except SourceError as error:
            problem = str(error)
    # What the shoe read after the recording ended is no evidence about anything in it.
    yield from pipeline.tracker.finish(pipeline.time)
    if problem and on_break:
        on_break(problem)
    elif problem:
        raise InputError(problem)


def _warn_once(pipeline: Pipeline, told: set[str]) -> None:
    """Of what a live table would show in its health."""
    for trouble in (
        pipeline.trouble,
        *(sensor.reason for sensor in pipeline.sensors.values() if not sensor.ok),
    ):
        if trouble and (kind := trouble.partition(".")[0]) not in told:
            told.add(kind)
            log.warning("At %s in the recording: %s", clock_time(pipeline.time), trouble)


def length(video: Path) -> float | None:
    """In seconds, if the file says. What is wrong with it is for `analyze` to tell."""
    with suppress(av.FFmpegError, OSError):
        if video.is_file():
            options = {"protocol_whitelist": "file"}
            with av.open(f"file:{video}", options=options, metadata_errors="ignore") as file:
                return file.duration and file.duration / av.time_base
    return None


def _load_reads(path: Path, protocol: str, codes: Path | None) -> list[Read]:
    """The whole log at once, so that a fault in it is found before the long work starts."""
    trial = load_decoder(protocol, codes)
    reads = list(islice(read_shoe_log(path), MAX_READS + 1))
    if len(reads) > MAX_READS:
        raise InputError(f"{path}: more than the limit of {MAX_READS:,} reads")
    if not reads:
        log.warning("%s is empty, so only the camera is used.", path)
    elif not any(isinstance(message, CardDrawn) for read in reads for message in trial.feed(read.data)):
        raise InputError(f"{path}: it holds no card in the {protocol} protocol; is that the shoe's protocol?")
    return reads
