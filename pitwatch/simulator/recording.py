"""A simulated table written to disk, as a camera and a shoe would have recorded it."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import av
import numpy as np

from pitwatch.simulator.dealer import Round
from pitwatch.simulator.motion import Scene
from pitwatch.simulator.shoe import shoe_reads
from pitwatch.simulator.simulation import FPS, Simulation
from shoe_driver.log import format_read
from vision.camera.frames import Frame

FILES = ("table.mp4", "layout.toml", "shoe.log", "truth.json")


def record(simulation: Simulation, rounds: Sequence[tuple[Round, Scene]], folder: Path) -> None:
    """Write `FILES`. The truth comes last, so a recording that has it is whole."""
    video, layout, log, truth = (folder / name for name in FILES)
    scenes = [scene for _, scene in rounds]
    layout.write_text(simulation.layout_toml, encoding="utf-8")
    log.write_text("".join(format_read(*read) for scene in scenes for read in shoe_reads(scene)))
    _encode(
        (frame for scene in scenes for frame in simulation.frames(scene)), simulation.layout.image_size, video
    )
    truth.write_text(json.dumps(simulation.truth(rounds), indent=1) + "\n")


def _encode(frames: Iterable[Frame], size: tuple[int, int], path: Path) -> None:
    with av.open(f"file:{path}", "w", format="mp4") as file:
        stream = file.add_stream("libx264", rate=FPS, options={"preset": "superfast", "crf": "23"})
        stream.width, stream.height = size
        stream.thread_type = "AUTO"
        for frame in frames:
            planes = np.concatenate([frame.y, frame.u, frame.v], axis=None).reshape(-1, size[0])
            picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
            picture.pts = round(frame.time * FPS)  # so that a dropped frame leaves a gap
            file.mux(stream.encode(picture))
        file.mux(stream.encode())
