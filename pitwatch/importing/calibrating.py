"""A layout for a recording that came without one."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from pathlib import Path

from calibration.layout import Layout
from pitwatch.calibrate.draft import Draft
from pitwatch.calibrate.play import LONGEST, layout_from_play
from pitwatch.calibrate.source import Source
from pitwatch.calibrate.web import serving
from pitwatch.layouts import load_layout, save_layout
from pitwatch.video.recording import Recording
from vision.camera.frames import Frame
from vision.camera.read_ahead import read_ahead
from vision.camera.sources import SourceError
from vision.reader import Reader


def propose(recording: Recording, path: Path, on_frame: Callable[[float, float], object]) -> Layout:
    """Work it out from the play, and save it. Raises ValueError with advice."""
    with closing(_as_far_as_it_goes(recording)) as frames:
        save_layout(
            path,
            layout_from_play(frames, Reader(), lambda time: on_frame(time, min(recording.seconds, LONGEST))),
        )
    return load_layout(path)


def check_on_page(
    recording: Recording, path: Path, on_url: Callable[[str], object], enough: threading.Event
) -> None:
    """Serve the calibration page until it has saved, or until the layout that is there is called `enough`."""
    longest = max(recording.parts, key=lambda part: part.seconds)
    old, before = load_layout(path) if path.exists() else None, _version(path)
    with (
        closing(Source(str(longest.path.resolve()), longest.size)) as pictures,
        serving(Draft(pictures, path, old), 0) as url,
    ):
        on_url(url)
        while _version(path) == before and not enough.wait(0.2):
            pass


def _as_far_as_it_goes(recording: Recording) -> Generator[Frame, None, None]:
    with suppress(SourceError), closing(recording.frames()) as frames:  # the import will tell of a fault
        yield from read_ahead(frames, recording.parts[0].size)


def _version(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
