"""Frames from a video file, a USB camera or an RTSP stream."""

import logging
import math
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
from av.video.stream import VideoStream

from vision.camera.addresses import escaped, shown
from vision.camera.decoding import Packets, SourceError, decoded, pixel_shape, to_frame, video_stream
from vision.camera.frames import LONGEST_WAIT, Coded, Frame

__all__ = ["SourceError", "camera_frames", "video_frames"]

log = logging.getLogger(__name__)

Clock = Callable[[], float]
Tap = Callable[[Coded], None]
Shot = Callable[[], Frame]  # a picture that is converted only if somebody wants it

TIMEOUT = 5.0  # seconds without a picture before a camera counts as lost
# Left to probe a stream, FFmpeg holds its first two seconds back and then delivers them as if new.
_RTSP_OPTIONS = {"rtsp_transport": "tcp", "probesize": "32", "fpsprobesize": "0"}
_MISSING_TAIL = 1.0  # seconds by which a file may end before its stated length
_RAW = ("h264", "hevc")
_USUAL_RATE = 25
_CAUGHT_UP, _CATCHING_UP = 0.3, 2.0  # seconds late, and the longest that a backlog takes to arrive


def video_frames(path: Path, near: float = 0) -> Generator[Frame, None, None]:
    """Every frame of a file, timed in seconds from its start; or those from the key frame before `near`.

    Damaged frames are left out, up to the next key frame.
    A file that is cut short gives what it has, then raises SourceError.
    """
    if not path.is_file():
        raise SourceError(f"{shown(path)}: {'not a file' if path.exists() else 'no such file'}")
    try:
        # A playlist could otherwise name addresses on the network.
        with av.open(
            f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        ) as file:
            yield from _whole_film(file, str(path), near)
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
    name = f"camera {shown(source)}"
    if re.match(r"rtsps?://", str(source), re.IGNORECASE):
        shots = _rtsp_shots(escaped(str(source)), name, clock, timeout, tap)
        patience = 13 * timeout  # opening, then waiting for a key frame, which may be a minute away
    else:
        shots = _usb_shots(str(source), name, clock, size)
        patience = 3 * timeout
    with closing(_Drain(shots)) as drain:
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
            stream = video_stream(feed, name, threads="SLICE")
            packets = feed.demux(stream)
            pictures = decoded(_tapped(packets, stream, clock, tap) if tap else packets, stream)
            for time, picture in _timely(pictures, clock):
                yield partial(to_frame, time, picture, pixel_shape(stream))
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


def _timely(
    pictures: Iterator[tuple[av.VideoFrame | None, bool]], clock: Clock
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each whole picture and when it came, but not the backlog that follows a stall: that is old news."""
    last: tuple[float, float] | None = None  # by our clock and by the camera's
    late, stalled, awaits_key = 0.0, -math.inf, False
    for picture, is_whole in pictures:
        if picture is None:
            continue
        now, ends_stall = clock(), False
        if last and picture.pts is not None:
            waited, filmed = now - last[0], max(picture.time - last[1], 0)
            if ends_stall := waited > LONGEST_WAIT:
                late, stalled = 0.0, now
            late += waited - filmed
            awaits_key |= filmed > LONGEST_WAIT  # pictures that this one is built on may have been dropped
        last = None if picture.pts is None else (now, picture.time)
        awaits_key &= not picture.key_frame
        if not is_whole or awaits_key:
            continue
        if late < _CAUGHT_UP or now - stalled > _CATCHING_UP:
            yield now, picture
        elif ends_stall:  # at the time when it was due, to show that the link is alive
            yield now - late, picture


def _whole_film(file: InputContainer, name: str, near: float) -> Iterator[Frame]:
    stream = video_stream(file, name, threads="AUTO")
    tick, step = float(stream.time_base or 0), _frame_step(file, stream, name)
    start, shape = (stream.start_time or 0) * tick, pixel_shape(stream)
    if near and file.format.name not in _RAW:  # which can only be played from its start
        file.seek(round((start + near) * av.time_base))
    time, given, lasts, is_broken = None, None, 0.0, False
    for picture, is_whole in decoded(file.demux(stream), stream):
        is_broken |= not is_whole
        if picture is None:
            if time is not None and file.format.name in _RAW:  # only counting tells its time
                time += step
            continue
        expected = 0.0 if time is None else time + step
        stamp = expected if picture.pts is None else picture.pts * tick - start
        if time is not None and stamp < time:  # recordings joined end to end start their clocks again
            start, stamp, is_broken = start + stamp - expected, expected, True
        time, lasts = stamp, (picture.duration or 0) * tick
        if is_whole:
            yield to_frame(time, picture, shape, follows_break=is_broken)
            given, is_broken = time, False
    if time is None or given is None:
        raise SourceError(f"{name}: no frame of it can be decoded")
    length = _stated_length(file, stream)
    if time + lasts + _MISSING_TAIL < length:
        raise SourceError(f"{name}: cut short; it ends at {time:.1f} s of {length:.1f} s")
    if given + _MISSING_TAIL < time:
        log.warning("%s is damaged from %.1f s to its end, so that part was not watched.", name, given)


def _frame_step(file: InputContainer, stream: VideoStream, name: str) -> float:
    """Seconds a frame, for frames with no time of their own."""
    if file.format.name not in _RAW:
        return 1 / float(stream.average_rate or stream.guessed_rate or _USUAL_RATE)
    # FFmpeg gives every raw stream an average of 25 a second. The real rate is in the stream's own header.
    if not (rate := stream.codec_context.framerate):
        log.warning("%s does not state its frame rate, so it is taken to be %d a second.", name, _USUAL_RATE)
    return 1 / float(rate or _USUAL_RATE)


def _stated_length(file: InputContainer, stream: VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if file.duration and len(file.streams) == 1:  # with sound, the file's length may be the sound's
        return (file.duration - (file.start_time or 0)) / av.time_base
    return 0.0
