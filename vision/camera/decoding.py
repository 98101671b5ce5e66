"""From FFmpeg's packets to frames as a player would show them."""

import math
from collections.abc import Iterator

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange
from av.video.stream import VideoStream

from vision.camera.frames import Frame, Pixels

Packets = Iterator["av.Packet[VideoStream]"]

MAX_PIXELS = 8192 * 8192
_MOST_BARREN = 3  # packets for which a decoder may hold its pictures back
_MOST_STRETCH = 3.0  # past this, a pixel's stated shape is a mistake


class SourceError(Exception):
    """A video or camera is missing, broken or lost. The message names it and the cause."""


def video_stream(container: InputContainer, name: str, threads: str) -> VideoStream:
    stream = next(iter(container.streams.video), None)
    if stream is None or stream.codec_context is None or container.format.name == "tty":  # FFmpeg plays text
        raise SourceError(f"{name}: it holds no video that can be decoded")
    if stream.width * stream.height > MAX_PIXELS:
        raise SourceError(
            f"{name}: {stream.width}x{stream.height} is past the limit of {MAX_PIXELS:,} pixels"
        )
    stream.thread_type = threads
    return stream


def decoded(packets: Packets, stream: VideoStream) -> Iterator[tuple[av.VideoFrame | None, bool]]:
    """Each picture, or None for one that was lost, and whether it is whole.

    Pictures up to the next key frame are built on a damaged one, and go on showing what it left behind.
    """
    is_whole, torn = True, set[int]()
    barren = -math.inf  # packets in a row that gave nothing, counted from the first picture
    for packet in packets:
        if packet.is_corrupt and packet.pts is not None:
            torn.add(packet.pts)
        try:
            pictures = stream.decode(packet)
            barren = 0 if pictures else barren + 1
        except av.InvalidDataError:
            pictures, barren = [], math.inf
        if barren > _MOST_BARREN:  # the H.265 decoder drops what it cannot build, and says nothing
            is_whole = False
            yield None, False
        for picture in pictures:
            is_whole = (is_whole or picture.key_frame) and not picture.is_corrupt and picture.pts not in torn
            torn.discard(picture.pts or 0)
            yield picture, is_whole


def pixel_shape(stream: VideoStream) -> float:
    """A pixel's width over its height."""
    shape = float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
    return shape if 1.01 < max(shape, 1 / shape) <= _MOST_STRETCH else 1.0


def to_frame(time: float, picture: av.VideoFrame, shape: float, *, follows_break: bool = False) -> Frame:
    """Upright, and with square pixels: the side that was squeezed is stretched back."""
    turns = round(picture.rotation / 90)  # a phone stores its film sideways, with a note to turn it
    width, height = picture.width & ~1, picture.height & ~1
    if picture.format.name != "yuv420p" or picture.color_range == ColorRange.JPEG:
        picture = picture.reformat(format="yuv420p", dst_color_range=ColorRange.MPEG)
    half = round(width * max(shape, 1) / 2), round(height / min(shape, 1) / 2)
    planes: list[Pixels] = []
    for plane, by in zip(picture.planes, (1, 2, 2), strict=True):
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
        pixels: Pixels = rows[: height // by, : width // by]
        if shape != 1:
            pixels = np.asarray(cv2.resize(pixels, (2 * half[0] // by, 2 * half[1] // by)), np.uint8)
        planes.append(np.rot90(pixels, turns) if turns else pixels)
    y, u, v = planes
    return Frame(time, y, u, v, stretch=1 / shape if turns % 2 else shape, follows_break=follows_break)
