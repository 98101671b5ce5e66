"""Decoding a recording ahead of the watcher, whose work comes in bursts, so that no core waits."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor

from vision.camera.frames import Frame

_PIXELS_AHEAD = 60_000_000  # about 90 MB
_MOST_AHEAD = 32  # frames


def read_ahead(frames: Iterator[Frame], size: tuple[int, int]) -> Generator[Frame, None, None]:
    """The same frames, and the same error after them. Close this before closing `frames`."""
    ahead = min(_PIXELS_AHEAD // (size[0] * size[1]) + 1, _MOST_AHEAD)
    with ThreadPoolExecutor(1, "decoder") as decoder:
        coming = deque(decoder.submit(next, frames, None) for _ in range(ahead))
        while frame := coming.popleft().result():
            coming.append(decoder.submit(next, frames, None))
            yield frame
