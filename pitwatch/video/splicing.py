"""Segments joined into an MP4 without encoding, which is quick and leaves every picture as it was."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import av
from av.video.stream import VideoStream

from vision.camera.decoding import pixel_shape

_TICKS = 90_000  # a second, in a transport stream


def plays_in_a_browser(segment: Path) -> bool:
    return _kind(segment)[:3] == ("h264", "yuv420p", 1)


def splice(segments: Sequence[tuple[Path, float]], start: float, end: float, path: Path) -> bool:
    """The file's zero is `start`. The pictures from the key frame before it are kept, but not shown."""
    kind = _kind(segments[-1][0]) if segments else ()
    if not kind:
        return False
    # A station encodes frames until its camera's own stream can be copied, and one file holds one kind.
    alike = [(segment, begins) for segment, begins in segments if _kind(segment) == kind]
    with (
        av.open(f"file:{alike[0][0]}", format="mpegts") as first,
        av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"}) as file,
    ):
        stream, last = file.add_stream_from_template(first.streams.video[0], opaque=True), None
        for segment, begins in alike:
            for packet in _shifted(segment, begins - start):
                decoded = packet.dts or 0
                if decoded <= (end - start) * _TICKS and (last is None or decoded > last):
                    packet.stream, last = stream, decoded
                    file.mux(packet)
    return last is not None


def _kind(segment: Path) -> tuple[object, ...]:
    with suppress(av.FFmpegError, IndexError), av.open(f"file:{segment}", format="mpegts") as file:
        stream = file.streams.video[0]
        if stream.width:
            return stream.codec_context.name, stream.pix_fmt, pixel_shape(stream), stream.width, stream.height
    return ()


def _shifted(segment: Path, begins: float) -> Iterator["av.Packet[VideoStream]"]:
    """Its packets, with the first shown at `begins`."""
    with suppress(av.FFmpegError), av.open(f"file:{segment}", format="mpegts") as file:
        shift = None
        for packet in file.demux(file.streams.video[0]):
            if packet.pts is not None and packet.dts is not None:
                shift = round(begins * _TICKS) - packet.pts if shift is None else shift
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                yield packet
