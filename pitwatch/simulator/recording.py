"""A simulated table written to disk, as a camera and a shoe would have recorded it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
from av.video.stream import VideoStream

from pitwatch.simulator.dealer import Round
from pitwatch.simulator.motion import Scene
from pitwatch.simulator.shoe import shoe_reads
from pitwatch.simulator.simulation import FPS, Simulation
from pitwatch.simulator.troubles import NONE, RAW, Gap, Trouble, decimated, gaps_in, spoiled
from pitwatch.video.pictures import planar
from shoe_driver.log import format_read
from vision.camera.frames import Frame

_FORMATS = {NONE: "mp4", Trouble.RAW_H264: "h264", Trouble.RAW_H265: "hevc"}
_WIDE = Fraction(4, 3)


def file_names(troubles: Trouble = NONE) -> tuple[str, ...]:
    return f"table.{_FORMATS[troubles & RAW]}", "layout.toml", "shoe.log", "truth.json"


def record(
    simulation: Simulation, rounds: Sequence[tuple[Round, Scene]], folder: Path, troubles: Trouble = NONE
) -> None:
    """Write the four files. The truth comes last, so a recording that has it is whole."""
    video, layout, log, truth = (folder / name for name in file_names(troubles))
    scenes = [scene for _, scene in rounds]
    gaps = gaps_in(scenes, troubles)
    layout.write_text(simulation.layout_toml, encoding="utf-8")
    log.write_text("".join(format_read(*read) for scene in scenes for read in shoe_reads(scene)))
    frames = spoiled((frame for scene in scenes for frame in simulation.frames(scene)), troubles, gaps)
    if Trouble.VARIABLE_RATE in troubles:
        frames = decimated(frames)
    with av.open(f"file:{video}", "w", format=_FORMATS[troubles & RAW]) as file:
        stream = _stream(file, simulation.layout.image_size, troubles)
        for packet in _packets(stream, _steady(frames) if troubles & RAW else frames):
            file.mux(_damaged(packet, gaps) if Trouble.DAMAGE in troubles else packet)
    facts = simulation.truth(rounds) | {"video": video.name, "gaps": gaps, "doubtful": bool(gaps)}
    truth.write_text(json.dumps(facts, indent=1) + "\n")


def _stream(file: av.container.OutputContainer, size: tuple[int, int], troubles: Trouble) -> VideoStream:
    options = {"preset": "superfast", "crf": "23"}
    if Trouble.SPARSE_KEYS in troubles:
        options |= {"g": str(25 * FPS), "sc_threshold": "0"}
    elif Trouble.DAMAGE in troubles:  # so that it ends about when its gap does
        options["g"] = str(FPS)
    if Trouble.RAW_H265 in troubles:
        options |= {"preset": "ultrafast", "x265-params": "log-level=none"}
    stream = file.add_stream("libx265" if Trouble.RAW_H265 in troubles else "libx264", FPS, options)
    assert isinstance(stream, VideoStream)
    stream.width, stream.height = size
    stream.thread_type = "AUTO"
    if Trouble.WIDE_PIXELS in troubles:
        stream.width, stream.codec_context.sample_aspect_ratio = round(size[0] / _WIDE), _WIDE
    return stream


def _steady(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A raw stream is timed by counting, so a dropped frame is made up by repeating the next."""
    count = 0
    for frame in frames:
        while count <= round(frame.time * FPS):
            yield Frame(count / FPS, frame.y, frame.u, frame.v)
            count += 1


def _packets(stream: VideoStream, frames: Iterable[Frame]) -> Iterator["av.Packet[VideoStream]"]:
    for frame in frames:
        picture = planar(frame)
        picture.pts = round(frame.time * FPS)  # so that a dropped frame leaves a gap
        yield from stream.encode(picture)
    yield from stream.encode()


def _damaged(packet: "av.Packet[VideoStream]", gaps: Sequence[Gap]) -> "av.Packet[VideoStream]":
    """In a gap, all but the start of each packet is overwritten."""
    if any(start <= (packet.pts or 0) / FPS < end for start, end in gaps):
        packet.update(bytes(packet)[:6].ljust(packet.size, b"\xff"))
    return packet
