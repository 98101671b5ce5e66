"""Lessons from a recording: the shoe names each card just before it lands."""

from collections.abc import Iterable, Sequence

import numpy as np

from calibration.layout import Layout
from table_state.cards import Card
from table_state.observations import Seen
from vision.camera.frames import Frame
from vision.learning.lessons import Lesson
from vision.reader import Reader
from vision.watching.watcher import Watcher

MOST_CARDS = 1000
_FRESH = 1.0  # seconds since bare felt: an older card was turned up in place, long after it was drawn
_IN_STEP = 0.35  # seconds by which a landing may stray from the usual lag

Timed = tuple[float, Card]


def from_recording(
    frames: Iterable[Frame], draws: Sequence[Timed], layout: Layout, reader: Reader
) -> list[Lesson]:
    """Cards are paired with reads by time alone, or the reader would only be taught what it knows."""
    landings = _landings(frames, layout, reader)
    lags = [time - drawn for time, lesson in landings for drawn, card in draws if card == lesson.card]
    lags = [lag for lag in lags if abs(lag) < 3]
    if len(lags) < max(len(landings) / 4, 1):
        return []  # the log is not of this recording
    lag = float(np.median(lags))
    apart = np.subtract.outer([time - lag for time, _ in landings], [time for time, _ in draws])
    near = np.abs(apart) < _IN_STEP
    alone = near & (near.sum(axis=0) == 1) & (near.sum(axis=1, keepdims=True) == 1)
    pairs = [(landings[landing][1], draws[draw][1]) for landing, draw in np.argwhere(alone)]
    return [lesson._replace(card=card) for lesson, card in pairs if "?" not in card]


def _landings(frames: Iterable[Frame], layout: Layout, reader: Reader) -> list[tuple[float, Lesson]]:
    watcher, last_spot = Watcher(reader, layout), 0
    landings: list[tuple[float, Lesson]] = []
    for frame in frames:
        for seen in watcher.see(frame):
            if isinstance(seen, Seen) and seen.spot > last_spot:
                last_spot = seen.spot
                fresh = seen.face == "up" and seen.since is not None and seen.time - seen.since < _FRESH
                if fresh and (lesson := _picture(frame, seen, layout, reader)):
                    landings.append((seen.time, lesson))
        if len(landings) >= MOST_CARDS:
            break
    return landings


def _picture(frame: Frame, seen: Seen, layout: Layout, reader: Reader) -> Lesson | None:
    middle = layout.to_pixels([seen.center])[0]
    width = layout.card_width(middle)
    left, top, right, bottom = np.maximum([middle - 2 * width, middle + 2 * width], 0).astype(int).ravel()
    image = frame.region(left, top, right, bottom)
    for read in reader.read(image, width):
        if read.face == "up" and np.hypot(*(read.center + np.array([left, top]) - middle)) < width / 6:
            return Lesson.of(read.card, image, read)
    return None
