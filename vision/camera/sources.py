"""Frames from a video file, a USB camera or an RTSP stream."""

import re
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange
from av.video.stream import VideoStream

from vision.camera.frames import Coded, Frame

Clock = Callable[[], float]
Packets = Iterator["av.Packet[VideoStream]"]
Tap = Callable[[Coded], None]
Shot = Callable[[], Frame]  # a picture that is converted only if somebody wants it

TIMEOUT = 5.0  # seconds without a picture before a camera counts as lost
MAX_PIXELS = 8192 * 8192
# Left to probe a stream, FFmpeg holds its first two seconds back and then delivers them as if new.
_RTSP_OPTIONS = {"rtsp_transport": "tcp", "probesize": "32", "fpsprobesize": "0"}
_MISSING_TAIL = 1.0  # seconds by which a file may end before its stated length


class SourceError(Exception):
    """A video or camera is missing, broken or lost. The message names it and the cause."""


def video_frames(path: Path) -> Generator[Frame, None, None]:
    """Every frame of a file, timed in seconds from its start.

    Damaged frames are left out. A file that is cut short gives what it has, then raises SourceError.
    """
    if not path.is_file():
        raise SourceError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    try:
        # A playlist could otherwise name addresses on the network.
        with av.open(
            f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        ) as file:
            yield from _whole_film(file, str(path))
    except av.FFmpegError as error:
        cause = (
            error.strerror if isinstance(error, OSError) else "not a video, or a damaged or unfinished one"
        )
        raise SourceError(f"{path}: {cause}") from None


def camera_frames(
    source: str | int,
    clock: Clock,
    size: tuple[int, int] | None = None,
    timeout: float = TIMEOUT,
    tap: Tap | None = None,
) -> Generator[Frame, None, None]:
    """The newest frame each time one is asked for, stamped by `clock` as it arrived.

    `source` is an `rtsp://` address, a USB camera's number, or its device. A USB camera is asked for `size`.
    `tap` gets every packet of an RTSP stream in H.264 or H.265, on the camera's thread.
    Raises SourceError when the camera cannot be opened or stops; call again to reconnect.
    """
    name = "camera " + re.sub(r"(?<=://).*@|\?.*", "", str(source))  # no password in a message
    if re.match(r"rtsps?://", str(source), re.IGNORECASE):
        shots = _rtsp_shots(str(source), name, clock, timeout, tap)
    else:
        shots = _usb_shots(str(source), name, clock, size)
    with closing(_Drain(shots)) as drain:
        patience = 3 * timeout  # opening, then waiting for a key frame
        while shot := drain.take(patience):
            yield shot()
            patience = timeout
    raise SourceError(f"{name}: no picture for {patience:g} s")


class _Drain:
    """Reads a camera at its full rate and keeps the last shot, so that a slow reader never falls behind."""

    def __init__(self, shots: Generator[Shot, None, None]) -> None:
        self._newest: deque[Shot] = deque(maxlen=1)
        self._failure: Exception | None = None
        self._news = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._run, args=(shots,), name="camera", daemon=True)
        self._thread.start()

    def take(self, timeout: float) -> Shot | None:
        with self._news:
            self._news.wait_for(lambda: self._newest or self._failure, timeout)
            if self._newest:
                return self._newest.pop()
            if self._failure:
                raise self._failure
            return None

    def close(self) -> None:
        self._closed = True
        self._thread.join(1)  # a stuck driver must not hold up the station

    def _run(self, shots: Generator[Shot, None, None]) -> None:
        try:
            with closing(shots):
                for shot in shots:
                    if self._closed:
                        return
                    with self._news:
                        self._newest.append(shot)
                        self._news.notify()
        except Exception as failure:
            with self._news:
                self._failure = failure
                self._news.notify()


def _usb_shots(
    source: str, name: str, clock: Clock, size: tuple[int, int] | None
) -> Generator[Shot, None, None]:
    if not source.isdecimal() and not Path(source).is_char_device():
        raise SourceError(f"{name}: no such device; give a number, a /dev/video path or an rtsp:// address")
    capture = cv2.VideoCapture(int(source)) if source.isdecimal() else cv2.VideoCapture(source)
    try:
        if not capture.isOpened():
            raise SourceError(
                f"{name}: cannot open it; is it plugged in, free, and this user in group video?"
            )
        if size:
            # Uncompressed, USB 2 carries only about five full-HD pictures a second.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        while True:
            ok, image = capture.read()
            if not ok:
                raise SourceError(f"{name}: it stopped giving pictures")
            yield partial(Frame.from_bgr, clock(), np.asarray(image, np.uint8))
    finally:
        capture.release()


def _rtsp_shots(
    address: str, name: str, clock: Clock, timeout: float, tap: Tap | None
) -> Generator[Shot, None, None]:
    try:
        # On timing out FFmpeg gives up one last, stale picture, so the reader's own timeout must come first.
        with av.open(address, options=_RTSP_OPTIONS, timeout=(timeout, 2 * timeout)) as feed:
            # Decoding several frames at once would hold each back by as many.
            stream = _video_stream(feed, name, threads="SLICE")
            packets = feed.demux(stream)
            for picture in _pictures(_tapped(packets, stream, clock, tap) if tap else packets, stream):
                yield partial(_frame, clock(), picture)
    except av.FFmpegError as error:
        silent = isinstance(error, av.ExitError | av.InvalidDataError)  # a timeout shows as either
        cause = f"no RTSP answer within {timeout:g} s" if silent else error.strerror
        raise SourceError(f"{name}: {cause}") from None
    raise SourceError(f"{name}: the stream ended")


def _tapped(packets: Packets, stream: VideoStream, clock: Clock, tap: Tap) -> Packets:
    codec = stream.codec_context.name
    for packet in packets:
        if packet.size and codec in ("h264", "hevc"):
            # Many cameras describe their stream once, when asked; a recording must be able to start anywhere.
            header = (packet.is_keyframe and stream.codec_context.extradata) or b""
            ahead = 0 if packet.pts is None or packet.dts is None else packet.pts - packet.dts
            delay = min(max(float(ahead * (stream.time_base or 0)), 0), 1)
            tap(Coded(clock(), codec, header + bytes(packet), packet.is_keyframe, delay))
        yield packet


def _whole_film(file: InputContainer, name: str) -> Iterator[Frame]:
    stream = _video_stream(file, name, threads="AUTO")
    tick = float(stream.time_base or 0)
    start = (stream.start_time or 0) * tick
    step = 1 / float(stream.average_rate or stream.guessed_rate or 25)
    time = None
    for picture in _pictures(file.demux(stream), stream):
        expected = 0.0 if time is None else time + step
        stamp = expected if picture.pts is None else picture.pts * tick - start
        if time is not None and stamp < time:  # recordings joined end to end start their clocks again
            start, stamp = start + stamp - expected, expected
        time, shown = stamp, (picture.duration or 0) * tick
        yield _frame(time, picture)
    if time is None:
        raise SourceError(f"{name}: no frame of it can be decoded")
    length = _stated_length(file, stream)
    if time + shown + _MISSING_TAIL < length:
        raise SourceError(f"{name}: cut short; it ends at {time:.1f} s of {length:.1f} s")


def _stated_length(file: InputContainer, stream: VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if file.duration and len(file.streams) == 1:  # with sound, the file's length may be the sound's
        return (file.duration - (file.start_time or 0)) / av.time_base
    return 0.0


def _video_stream(container: InputContainer, name: str, threads: str) -> VideoStream:
    stream = next(iter(container.streams.video), None)
    if stream is None or stream.codec_context is None or container.format.name == "tty":  # FFmpeg plays text
        raise SourceError(f"{name}: it holds no video that can be decoded")
    if stream.width * stream.height > MAX_PIXELS:
        raise SourceError(
            f"{name}: {stream.width}x{stream.height} is past the limit of {MAX_PIXELS:,} pixels"
        )
    stream.thread_type = threads
    return stream


def _pictures(packets: Packets, stream: VideoStream) -> Iterator[av.VideoFrame]:
    for packet in packets:
        try:
            pictures = stream.decode(packet)
        except av.InvalidDataError:
            continue
        yield from (picture for picture in pictures if not picture.is_corrupt)


def _frame(time: float, picture: av.VideoFrame) -> Frame:
    turns = round(picture.rotation / 90)  # a phone stores its film sideways, with a note to turn it
    width, height = picture.width & ~1, picture.height & ~1
    if picture.format.name != "yuv420p" or picture.color_range == ColorRange.JPEG:
        picture = picture.reformat(format="yuv420p", dst_color_range=ColorRange.MPEG)
    y, u, v = (
        np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[: height // by, : width // by]
        for plane, by in zip(picture.planes, (1, 2, 2), strict=True)
    )
    return Frame(time, *(np.rot90(plane, turns) for plane in (y, u, v))) if turns else Frame(time, y, u, v)
