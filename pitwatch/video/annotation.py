"""Copies of a recording for whoever checks it: with what was seen drawn on it, or one round by itself."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
import cv2
import numpy as np

from calibration.layout import Layout
from pitwatch.files import file_errors
from pitwatch.video.clip import MAX_WIDTH, X264
from pitwatch.video.overlay import SURE, Spot, label_places, percent
from pitwatch.video.pictures import planar, with_strip
from pitwatch.video.segments import FPS
from vision.camera.frames import Frame, Pixels
from vision.camera.sources import SourceError

Colour = tuple[int, int, int]
Draw = Callable[[Pixels, float], object]

_SURE, _DOUBTFUL, _FACE_DOWN, _WHITE = (164, 240, 127), (101, 194, 242), (245, 194, 156), (255, 255, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def write_video(
    path: Path, frames: Iterable[Frame], caption: Callable[[float], str], draw: Draw | None = None
) -> None:
    """An MP4 that begins at the first of these frames. `caption` and `draw` are given each one's time."""
    draft, first, written = path.with_name(f"{path.name}.part"), None, -1
    try:
        with file_errors(path, "write"), av.open(f"file:{draft}", "w", "mp4") as file:
            stream = file.add_stream("libx264", rate=FPS, options=X264)
            with suppress(SourceError):  # the analysis has told of it
                for frame in frames:
                    first = frame.time if first is None else first
                    if (tick := int((frame.time - first) * FPS + 0.25)) > written:
                        image = _fitted(frame)
                        if draw:
                            draw(image, frame.time)
                        picture = av.VideoFrame.from_ndarray(with_strip(image, caption(frame.time)), "bgr24")
                        if written < 0:
                            stream.width, stream.height = picture.width, picture.height
                        picture.pts, picture.time_base, written = tick, Fraction(1, FPS), tick
                        file.mux(stream.encode(picture))
            file.mux(stream.encode())
        with file_errors(path, "write"):
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _fitted(frame: Frame) -> Pixels:
    width = min(max(frame.size[0], MAX_WIDTH // 2), MAX_WIDTH)  # a small picture has no room for words
    height = round(frame.size[1] * width / frame.size[0]) & ~1
    return np.array(planar(frame).reformat(width, height, "bgr24").to_ndarray(), np.uint8)


class Annotator:
    """Outlines the cards, and lists each box's beside it."""

    def __init__(self, spots: Sequence[Spot], layout: Layout) -> None:
        self._layout, self._places = layout, label_places(layout)
        self._coming = sorted(spots, key=lambda spot: -spot.since)
        self._lying: list[Spot] = []

    def __call__(self, image: Pixels, time: float) -> None:
        while self._coming and self._coming[-1].since <= time:
            self._lying.append(self._coming.pop())
        self._lying = [spot for spot in self._lying if time < spot.until]
        scale = image.shape[1] / self._layout.image_size[0]
        for spot in self._lying:
            outline = np.rint(spot.outline(self._layout) * scale).astype(np.int32)
            cv2.polylines(image, [outline], True, _colour(spot), 2 - spot.is_covered(time), cv2.LINE_AA)
            if not spot.owner and not spot.is_covered(time):
                _list(image, outline.mean(axis=0), [("No hand", _WHITE), _row(spot)])
        owned = [(spot.owner, spot) for spot in self._lying if spot.owner]
        for box, pairs in groupby(sorted(owned, key=lambda pair: pair[0]), lambda pair: pair[0].box):
            rows = [
                row
                for owner, hand in groupby(pairs, lambda pair: pair[0])
                for row in ((owner.name, _WHITE), *(_row(spot) for _, spot in hand))
            ]
            _list(image, self._places[box] * scale, rows)


def _colour(spot: Spot) -> Colour:
    return _FACE_DOWN if spot.face != "up" else _SURE if spot.read[1] >= SURE else _DOUBTFUL


def _row(spot: Spot) -> tuple[str, Colour]:
    card, confidence = spot.read
    name = {"down": "back", "cut": "cut card"}.get(spot.face, card.replace("T", "10"))
    return f"{name} {percent(confidence)}", _colour(spot)


def _list(image: Pixels, middle: np.ndarray, rows: list[tuple[str, Colour]]) -> None:
    line = max(image.shape[1] // 64, 18)
    size = line / 38
    width = max(cv2.getTextSize(text, _FONT, size, 1)[0][0] for text, _ in rows) + line // 2
    extent = np.array([width, line * len(rows) + line // 3])
    left, top = (
        np.clip(middle - extent / 2, 0, np.maximum(image.shape[1::-1] - extent, 0)).astype(int).tolist()
    )
    image[top : top + extent[1], left : left + width] //= 4
    for number, (text, colour) in enumerate(rows, 1):
        cv2.putText(
            image, text, (left + line // 4, top + number * line - 2), _FONT, size, colour, 1, cv2.LINE_AA
        )
