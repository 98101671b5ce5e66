"""What cameras and recorders do to a recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Flag, auto

import cv2
import numpy as np

from pitwatch.simulator.motion import Scene
from table_state.cards import Card
from vision.camera.frames import Frame

Gap = tuple[float, float]

_GAP = 5.5  # seconds
_NIGHT_FROM = 9.0


class Trouble(Flag):
    """docs/simulator.md says what each does."""

    MISSING_SECONDS = auto()
    FROZEN = auto()
    DAMAGE = auto()
    CLOCK = auto()
    VARIABLE_RATE = auto()
    WIDE_PIXELS = auto()
    RAW_H264 = auto()
    RAW_H265 = auto()
    SPARSE_KEYS = auto()
    NIGHT_MODE = auto()
    NIGHTFALL = auto()

    @classmethod
    def named(cls, names: Iterable[str]) -> "Trouble":
        """Raises ValueError for an unknown name, or for troubles that no one recording can have."""
        kinds, troubles = {key.lower().replace("_", "-"): kind for key, kind in cls.__members__.items()}, NONE
        for name in names:
            if (key := name.lower().replace("_", "-")) not in kinds:
                raise ValueError(f"no trouble is called {name!r}; choose from {', '.join(kinds)}")
            troubles |= kinds[key]
        if RAW in troubles or (troubles & RAW and troubles & (cls.MISSING_SECONDS | cls.VARIABLE_RATE)):
            raise ValueError(
                "a raw stream has one codec, and no timestamps to miss seconds or vary its rate by"
            )
        return troubles


NONE = Trouble(0)
RAW = Trouble.RAW_H264 | Trouble.RAW_H265


def gaps_in(scenes: Sequence[Scene], troubles: Trouble) -> list[Gap]:
    """Where they do most harm: from just before a round's last card, in the last round and every third."""
    if not troubles & (Trouble.MISSING_SECONDS | Trouble.FROZEN | Trouble.DAMAGE):
        return []
    gaps = []
    for scene in scenes[(len(scenes) - 1) % 3 :: 3]:
        last_card = max(track.keys[0][0] for track in scene.tracks if isinstance(track.thing, Card))
        start = max(last_card - 0.1, scene.start + 0.1)
        gaps.append((round(start, 2), round(min(start + _GAP, scene.end - 1), 2)))
    return gaps


def spoiled(frames: Iterable[Frame], troubles: Trouble, gaps: Sequence[Gap]) -> Iterator[Frame]:
    """The troubles that show in the pictures. The others are made by the encoder."""
    last = None
    for frame in frames:
        if last and any(start <= frame.time < end for start, end in gaps):
            if Trouble.MISSING_SECONDS in troubles:
                continue
            frame = replace(last, time=frame.time) if Trouble.FROZEN in troubles else frame
        last = frame
        if Trouble.NIGHT_MODE in troubles or (Trouble.NIGHTFALL in troubles and frame.time >= _NIGHT_FROM):
            frame = replace(frame, u=np.full_like(frame.u, 128), v=np.full_like(frame.v, 128))
        yield _clocked(frame) if Trouble.CLOCK in troubles else frame


def decimated(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Without the frames that differ from the last one kept by no more than noise."""
    kept = None
    for frame in frames:
        if kept is None or cv2.norm(frame.y, kept.y, cv2.NORM_INF) > 12:
            yield (kept := frame)


def _clocked(frame: Frame) -> Frame:
    minutes, seconds = divmod(frame.time, 60)
    text, luma = f"{21 + minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}", frame.y.copy()
    size = len(luma) // 18
    cv2.putText(luma, text, (size // 2, size), cv2.FONT_HERSHEY_DUPLEX, size / 43, 235, 2, cv2.LINE_AA)
    return replace(frame, y=luma)
