"""One segment of video, as an MPEG transport stream: having no index, it plays up to wherever it is cut."""

import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path

import av

from pitwatch.video.pictures import planar
from vision.camera.decoding import pixel_shape
from vision.camera.frames import Coded, Frame

FPS = 10  # at most, where frames have to be encoded
_TICK = Fraction(1, 90_000)
_SYNC_EVERY = 1.0  # seconds, which is what a power cut can cost
_X264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "26", "threads": "1"}


class Segment:
    """Takes frames, which it encodes, or a camera's own packets, which it copies: whichever `first` is."""

    def __init__(self, path: Path, first: Frame | Coded, *, is_synced: bool = True) -> None:
        self.path, self.start, self.end = path, first.time, first.time
        self.is_copy = isinstance(first, Coded)
        self._tick, self._synced = (
            -1,
            first.time if is_synced else math.inf,
        )  # as it grows, not just at its end
        with ExitStack() as stack:
            self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            stack.callback(os.close, self._descriptor)
            stack.callback(os.fsync, self._descriptor)
            options = {"flush_packets": "1"}
            self._file = stack.enter_context(av.open(f"file:{path}", "w", "mpegts", options=options))
            if isinstance(first, Coded):
                self._stream = self._file.add_mux_stream(first.codec, time_base=_TICK)
            else:
                self._stream = self._encoder = self._file.add_stream("libx264", rate=FPS, options=_X264)
                self._encoder.width, self._encoder.height = first.size
                self._encoder.codec_context.time_base = _TICK
            self.close = stack.pop_all().close

    def add(self, picture: Frame | Coded) -> None:
        self._tick = max(self._tick + 1, round((picture.time - self.start) / _TICK))
        if isinstance(picture, Coded):
            packet = av.Packet(picture.data)
            packet.stream, packet.time_base, packet.is_keyframe = self._stream, _TICK, picture.is_key
            packet.dts, packet.pts = self._tick, self._tick + round(picture.delay / _TICK)
            self._file.mux(packet)
        else:
            frame = planar(picture)
            frame.pts, frame.time_base = self._tick, _TICK
            self._file.mux(self._encoder.encode(frame))
        self.end = picture.time
        if self.end - self._synced >= _SYNC_EVERY:
            self._synced = self.end
            os.fsync(self._descriptor)


def pixel_shape_in(path: Path) -> float:
    """A pixel's width over its height, which in a camera's own stream need not be 1."""
    with suppress(av.FFmpegError, IndexError), av.open(f"file:{path}", format="mpegts") as file:
        return pixel_shape(file.streams.video[0])
    return 1.0


def pictures(path: Path) -> Iterator[tuple[float, av.VideoFrame]]:
    """As many of a segment's pictures as can be decoded, with their seconds from its start."""
    with suppress(av.FFmpegError), av.open(f"file:{path}", format="mpegts") as file:
        first = None
        for packet in file.demux(file.streams.video[0]) if file.streams.video else ():
            with suppress(av.InvalidDataError):
                for picture in packet.decode():
                    if (
                        isinstance(picture, av.VideoFrame)
                        and not picture.is_corrupt
                        and picture.pts is not None
                    ):
                        first = picture.time if first is None else first
                        yield picture.time - first, picture
