"""A video file, or a folder of a recorder's consecutive files, as one recording on one clock."""

import logging
import math
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import av
from av.container import InputContainer

from pitwatch.errors import InputError
from pitwatch.files import file_errors
from vision.camera.frames import LONGEST_WAIT, Coded, Frame
from vision.camera.held_pictures import with_held_pictures
from vision.camera.sources import SourceError, video_frames

log = logging.getLogger(__name__)

MOST_FILES = 5000
_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".asf", ".wmv", ".flv", ".dav", ".mpg", ".mpeg"}
_SUFFIXES |= {".ts", ".mts", ".m2ts", ".h264", ".264", ".h265", ".265", ".hevc"}
_SLACK = 2.0  # seconds by which files that adjoin may seem not to, since their times are in whole seconds
_SEEK_SLACK = 12.0  # seconds, since a file with no index is not entered at a key frame
_IN_NAME = re.compile(r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)[-_ T]*(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(Z?)")


@dataclass(frozen=True)
class Part:
    """One file."""

    path: Path
    size: tuple[int, int]
    seconds: float
    named: datetime | None  # when it begins, going by its name
    tagged: datetime | None  # and by its metadata
    can_be_copied: bool  # its packets alone give the same pictures at the same times
    offset: float = 0.0  # on the recording's clock
    follows_gap: bool = False


class Recording:
    """Raises InputError. One file is not looked into until it has to be."""

    def __init__(self, path: Path, files: list[Path] | None = None) -> None:
        self.path, self.files = path, files or (_videos_in(path) if path.is_dir() else [path])

    @cached_property
    def parts(self) -> list[Part]:
        parts = [_examine(file) for file in self.files]
        if odd := next((part for part in parts if part.size != parts[0].size), None):
            raise InputError(f"{odd.path}: its picture has another size than that of {parts[0].path.name}")
        return list(_laid_out(parts))

    @property
    def seconds(self) -> float:
        return self.parts[-1].offset + self.parts[-1].seconds

    def began(self, zone: tzinfo | None) -> datetime | None:
        """If the files say. The name counts first, since the metadata may give the time of the export."""
        stated = self.parts[0].named or self.parts[0].tagged
        return stated and in_zone(stated, zone)

    def frames(self, start: float = 0) -> Generator[Frame, None, None]:
        """A file that breaks off gives what it has, and SourceError follows the last file's frames."""
        with closing(with_held_pictures(self._joined(start))) as frames:
            yield from (frame for frame in frames if frame.time >= start or not start)

    def packets(self, start: float = 0) -> Generator[Coded, None, None]:
        """From the key frame before `start`. Only where every part `can_be_copied`."""
        packets, group = self._joined_packets(start - _SEEK_SLACK), list[Coded]()
        with closing(packets):
            for packet in packets:
                is_past = packet.time + packet.delay > start
                group = [packet] if packet.is_key and not is_past else [*group, packet]
                if is_past:
                    break
            yield from group
            yield from packets

    def _joined_packets(self, start: float) -> Generator[Coded, None, None]:
        last = -math.inf
        for part in self._parts_from(start):
            has_begun = False
            for packet in _packets(part, max(start - part.offset, 0)):
                if has_begun := has_begun or (packet.is_key and packet.time + packet.delay > last):
                    last = max(last, packet.time + packet.delay)
                    yield packet

    def _parts_from(self, start: float) -> list[Part]:
        return [part for part in self.parts if part.offset + part.seconds >= start]

    def _joined(self, start: float) -> Generator[Frame, None, None]:
        if len(self.files) == 1:
            yield from video_frames(self.files[0], start)
            return
        last, problems, is_broken = -math.inf, [], False
        for part in self._parts_from(start):
            is_broken |= part.follows_gap
            try:
                for frame in video_frames(part.path, max(start - part.offset, 0)):
                    if (time := part.offset + frame.time) > last:  # a recorder may repeat its last seconds
                        yield replace(frame, time=time, follows_break=frame.follows_break or is_broken)
                        last, is_broken = time, False
            except SourceError as error:
                problems.append(str(error))
                is_broken = True
        if problems:
            raise SourceError("; ".join(problems))


def in_zone(time: datetime, zone: tzinfo | None) -> datetime:
    """In UTC. A time with no zone of its own is in `zone`, or else in this machine's."""
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)


def _videos_in(folder: Path) -> list[Path]:
    """In order of name, with `part2` before `part10`."""
    with file_errors(folder):
        found = [
            path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES and path.name[0] != "."
        ]
    if not found:
        raise InputError(f"{folder}: it holds no video file")
    if len(found) > MOST_FILES:
        raise InputError(f"{folder}: more than the limit of {MOST_FILES:,} video files")
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path.name.casefold()))


def _laid_out(parts: list[Part]) -> Iterator[Part]:
    """Each where its stated time puts it, or else straight after the one before."""
    timed, end = _by_stated_times(parts), 0.0
    for stated, part in timed or [(0.0, part) for part in parts]:
        offset = stated if timed and abs(stated - end) > _SLACK else end
        if offset > end:
            log.warning(
                "%s of video is missing before %s.", timedelta(seconds=round(offset - end)), part.path
            )
        yield replace(part, offset=offset, follows_gap=offset != end)
        end = offset + part.seconds


def _by_stated_times(parts: list[Part]) -> list[tuple[float, Part]]:
    """With the seconds from the first one's start to its own; empty if the files do not all say."""
    is_named = all(part.named for part in parts)
    starts = [(time.timestamp(), part) for part in parts if (time := part.named if is_named else part.tagged)]
    if len(starts) < len(parts):
        return []
    starts.sort(key=lambda pair: pair[0])
    for (start, part), (following, other) in pairwise(starts):
        overlap = start + part.seconds - following
        if overlap > min(_SLACK, part.seconds / 2) and not is_named:
            return []  # these are the times of their export
        if overlap > max(_SLACK, min(part.seconds, other.seconds) / 2):
            raise InputError(
                f"{other.path}: it shows the same time as {part.path.name}; put each camera in its own folder"
            )
    return [(start - starts[0][0], part) for start, part in starts]


def _open(path: Path) -> InputContainer:
    return av.open(f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="ignore")


def _examine(path: Path) -> Part:
    try:
        with closing(video_frames(path)) as frames:
            first = next(frames)
    except SourceError as error:
        raise InputError(str(error)) from None
    with _open(path) as file:
        stream, tag = file.streams.video[0], file.metadata.get("creation_time", "")
        codec = stream.codec_context
        # Only what the stream itself says of its pixels' shape goes with its packets.
        is_plain = codec.name in ("h264", "hevc") and math.isclose(
            codec.sample_aspect_ratio or 1, first.stretch, rel_tol=0.02
        )
        usual = 1 / float(codec.framerate or stream.average_rate or 25)
        times: list[float | None] = []
        with suppress(av.FFmpegError):  # what is wrong with the rest is for `frames` to tell
            for packet in file.demux(stream):
                if is_plain and not times:
                    is_plain = not any(picture.rotation for picture in packet.decode() or stream.decode())
                if packet.size:
                    times.append(None if packet.pts is None else float(packet.pts * packet.time_base))
    # Pictures may be stored a little out of order, but only a clock that starts again goes far back.
    stamps = [time for time in times if time is not None]
    has_one_clock = len(stamps) == len(times) and all(b > a - _SLACK for a, b in pairwise(stamps))
    steps = [b - a for a, b in pairwise(sorted(stamps))] if has_one_clock else [usual] * (len(times) - 1)
    is_steady = has_one_clock and max(steps, default=0) <= LONGEST_WAIT
    seconds = sum(steps) + (steps[-1] if steps else usual)
    return Part(path, first.size, seconds, _time_in(path.stem), _tagged(tag), is_plain and is_steady)


def _time_in(name: str) -> datetime | None:
    if match := _IN_NAME.search(name):
        with suppress(ValueError):
            return datetime.fromisoformat("{}-{}-{}T{}:{}:{}{}".format(*match.groups()))
    return None


def _tagged(tag: str) -> datetime | None:
    with suppress(ValueError):
        if 2000 < (time := datetime.fromisoformat(tag)).year < 2100:  # a clock that was never set is earlier
            return time
    return None


def _packets(part: Part, near: float) -> Iterator[Coded]:
    with suppress(av.FFmpegError), _open(part.path) as file:
        stream = file.streams.video[0]
        codec, tick = stream.codec_context.name, float(stream.time_base or 0)
        start = (stream.start_time or 0) * tick
        if near:
            file.seek(round((start + near) * av.time_base))
        headed = av.BitStreamFilterContext(f"{codec}_mp4toannexb", stream)  # so any key frame can come first
        for packet in (
            each for stored in file.demux(stream) if stored.size for each in headed.filter(stored)
        ):
            shown = (packet.pts or 0) * tick
            # Matroska gives its first packets no decoding time.
            decoded = shown - 0.5 if packet.dts is None else packet.dts * tick
            yield Coded(
                part.offset + decoded - start, codec, bytes(packet), packet.is_keyframe, shown - decoded
            )
