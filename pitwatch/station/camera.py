"""A station's frames, fetched on a thread of their own so that a lost camera holds nothing else up."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, Full, Queue
from typing import Self

from calibration.layout import Layout
from pitwatch.errors import InputError
from pitwatch.station.config import CameraConfig
from vision.camera.frames import Coded, Frame
from vision.camera.held_pictures import with_held_pictures
from vision.camera.sources import SourceError, camera_frames, video_frames

RETRY = 1.0  # seconds between attempts to reopen a camera


def fit(layout: Layout, frame: Frame, source: str) -> Layout:
    """The layout at the resolution that the camera really gives."""
    try:
        return layout.resized(frame.size, frame.stretch)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


class Camera:
    """Gives the frames of `config`, or else `frames`. Only a live camera is opened again after a failure."""

    def __init__(
        self,
        source: CameraConfig | Iterable[Frame],
        size: tuple[int, int],
        clock: Callable[[], float],
    ) -> None:
        self.ended = False
        self.fault = ""  # why there are no frames at the moment
        self.newest = 0.0  # the time of the last frame fetched
        self.on_packet: Callable[[Coded], None] | None = None  # gets an RTSP camera's own stream
        self._source, self._size, self._clock = source, size, clock
        self._is_live = isinstance(source, CameraConfig) and not isinstance(source.source, Path)
        self._seen: tuple[int, int] | None = None
        self._queue: Queue[Frame | Exception | None] = Queue(maxsize=1)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="frames", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(2)  # a stuck driver must not hold up the stop

    def take(self, timeout: float) -> Frame | None:
        """The next frame, if one comes in time. Raises InputError for a source that will give no more."""
        try:
            news = self._queue.get(timeout=timeout)
        except Empty:
            return None
        if isinstance(news, Frame):
            self.fault = ""
            return news
        if news is None:
            self.ended = True
        elif not isinstance(news, SourceError):
            raise news
        elif self._is_live and self._seen:
            self.fault = str(news)
        else:
            raise InputError(str(news))
        return None

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._fetch()
            except Exception as error:  # for the station's thread to deal with
                self._put(error)
                if isinstance(error, SourceError) and self._is_live and self._seen:
                    self._stopping.wait(RETRY)
                    continue
            self._put(None)
            return

    def _fetch(self) -> None:
        with closing(self._open()) as frames:
            for frame in frames:
                self._seen = self._seen or frame.size
                if frame.size != self._seen:
                    raise SourceError("the picture changed size to {}x{}".format(*frame.size))
                self.newest = frame.time
                self._put(frame)
                if self._stopping.is_set():
                    return

    def _open(self) -> Generator[Frame, None, None]:
        config = self._source
        if not isinstance(config, CameraConfig):
            yield from config
        elif isinstance(config.source, Path):
            yield from self._paced(with_held_pictures(video_frames(config.source)))
        else:
            yield from camera_frames(
                config.source, lambda: self._clock() - config.delay, self._size, tap=self._tap
            )

    def _tap(self, packet: Coded) -> None:
        if on_packet := self.on_packet:
            on_packet(packet)

    def _paced(self, recording: Iterator[Frame]) -> Iterator[Frame]:
        """A recording at its own speed, as if it were happening now."""
        start = self._clock()
        for frame in recording:
            self._stopping.wait(start + frame.time - self._clock())
            yield replace(frame, time=start + frame.time)

    def _put(self, news: Frame | Exception | None) -> None:
        while not self._stopping.is_set():
            with suppress(Full):
                return self._queue.put(news, timeout=0.1)
        return None
