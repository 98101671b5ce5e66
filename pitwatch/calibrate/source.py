"""Pictures to calibrate on, one each time the page asks."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Literal

from pitwatch.errors import InputError
from pitwatch.station.analysis import length
from vision.camera.frames import Frame
from vision.camera.held_pictures import with_held_pictures
from vision.camera.sources import SourceError, camera_frames, video_frames
from vision.images import SUFFIXES, ImageError, read_image

Kind = Literal["camera", "video", "photo"]

_SIDES = range(240, 8193)
_STEP = 1.0  # seconds of a video between two looks


class Source:
    """Raises InputError if there is no first picture. A USB camera is asked for `size`."""

    def __init__(self, name: str, size: tuple[int, int]) -> None:
        is_camera = name.isdecimal() or "://" in name or name.startswith("/dev/")
        is_photo = Path(name).suffix.lower() in SUFFIXES
        self.kind: Kind = "camera" if is_camera else "photo" if is_photo else "video"
        self.fault = ""  # why the picture is not a new one
        self.length = length(Path(name)) if self.kind == "video" else None  # seconds, if the file says
        self._name, self._size = name, size
        self._frames = self._open()
        try:
            self.frame = next(self._frames)
        except (SourceError, ImageError) as error:
            raise InputError(str(error)) from None
        if any(side not in _SIDES for side in self.frame.size):
            self.close()
            raise InputError(
                "the picture is {}x{}; ".format(*self.frame.size)
                + f"each side must be {_SIDES[0]} to {_SIDES[-1]:,} pixels"
            )

    def advance(self) -> None:
        """Move on to a camera's newest picture, or a second of video. The last one stays if there is none."""
        until = self.frame.time + (_STEP if self.kind == "video" else 0)
        for frame in self.following():
            if frame.time >= until:
                return

    def following(self) -> Iterator[Frame]:
        """Move on picture by picture, until they end or fail."""
        try:
            for frame in self._frames:
                if frame.size != self.frame.size:
                    raise SourceError("The picture has changed size. Start `pitwatch calibrate` again.")
                self.frame, self.fault = frame, ""
                yield frame
        except SourceError as error:
            self.fault = str(error)
            if self.kind == "camera":
                self.close()
                self._frames = self._open()

    def seek(self, time: float) -> None:
        """To the first picture of a video from this time on, or else its last."""
        if self.kind == "video":
            self.close()
            self._frames = self._open(time)
            next((frame for frame in self.following() if frame.time >= time), None)

    def close(self) -> None:
        self._frames.close()

    def _open(self, start: float = 0) -> Generator[Frame, None, None]:
        if self.kind == "camera":
            yield from camera_frames(self._name, time.monotonic, self._size)
        elif self.kind == "video":
            yield from with_held_pictures(video_frames(Path(self._name), start))
        else:
            yield Frame.from_bgr(0, read_image(Path(self._name)))
