"""A round's clip: an H.264 MP4 that any browser plays, with the date and time on the picture."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import chain
from pathlib import Path

import av
import numpy as np

from pitwatch.records.bodies import Span
from pitwatch.video.pictures import captioned
from pitwatch.video.segments import FPS, pictures, pixel_shape_in
from vision.camera.frames import Pixels

MAX_WIDTH = 1600
MAX_LENGTH = 1800.0  # seconds; the segments themselves go into an export whole
_STALE = 2.0  # seconds for which a picture may stand in for those that are missing
X264 = {"preset": "superfast", "crf": "26", "g": str(FPS), "bf": "0", "threads": "1"}

Timed = tuple[float, av.VideoFrame]


def make_clip(segments: Sequence[tuple[Path, float]], span: Span, label: str, path: Path) -> bool:
    """From segments and their starts. The clip's zero is the span's start, so what is missing is black."""
    timed = ((start + time, picture) for file, start in segments for time, picture in pictures(file))
    if not (first := next(timed, None)):
        return False
    shape = next(pixel_shape_in(file) for file, _ in segments if next(pictures(file), None))
    width = min(round(first[1].width * shape), MAX_WIDTH) & ~1
    size = width, round(first[1].height * width / (first[1].width * shape)) & ~1
    with av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"}) as file:
        stream = file.add_stream("libx264", rate=FPS, options=X264)
        for number, image in enumerate(_steady(chain([first], timed), span, size)):
            utc = span.utc + timedelta(seconds=number / FPS)
            if image is None:
                shown = captioned(np.zeros((size[1], size[0], 3), np.uint8), f"{label}  NO PICTURE", utc)
            else:
                shown = captioned(image, label, utc)
            if not number:
                stream.height, stream.width = shown.shape[:2]
            frame = av.VideoFrame.from_ndarray(shown, format="bgr24")
            frame.pts = number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return True


def _steady(timed: Iterator[Timed], span: Span, size: tuple[int, int]) -> Iterator[Pixels | None]:
    """The newest picture at each tick of the clip."""
    shown: Timed | None = None
    coming, image = next(timed, None), None
    for number in range(int(min(max(span.end - span.start, 0), MAX_LENGTH) * FPS) + 1):
        now = span.start + number / FPS
        while coming and coming[0] <= now + 0.5 / FPS:
            shown, coming, image = coming, next(timed, None), None
        if shown and now - shown[0] <= _STALE:
            if image is None:
                image = np.asarray(shown[1].reformat(*size, format="bgr24").to_ndarray(), np.uint8)
            yield image
        else:
            yield None
