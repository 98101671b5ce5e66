"""The latest drawn scenes, kept where the network trains while other processes draw more."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import count
from typing import Self

import cv2
import numpy as np
import torch
from torch import Tensor

from vision.images import Floats

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_CHUNK = 16  # scenes that a process draws at a time
_FEWEST_USES, _MOST_USES = 5, 30  # of a scene, on average: more, and it would be learnt by heart

Draw = Callable[[int], tuple[Floats, Floats]]  # from a seed to a picture and its labels

_draw: Draw  # in a drawing process


class ScenePool:
    """Scenes are never stored on disk. Once `size` have been drawn, each new one replaces the oldest."""

    def __init__(self, draw: Draw, size: int, workers: int, first_seed: int = 0) -> None:
        self.drawn = self._used = 0
        self._size, self._seeds = -(-size // _CHUNK) * _CHUNK, count(first_seed, _CHUNK)
        self._arrays = [
            torch.from_numpy(part).to(DEVICE).new_empty((self._size, *part.shape))
            for part in draw(first_seed)
        ]
        # Forked, so that each process has the artwork without loading it again.
        self._workers = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (draw,))
        self._coming = deque(self._order() for _ in range(3 * workers))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.shutdown(cancel_futures=True)

    def sample(self, number: int) -> tuple[Tensor, Tensor]:
        """Scenes at random. It waits if drawing falls far behind, and drawing waits if it is far ahead."""
        self._used += number
        least, most = 2 * number + self._used / _MOST_USES, 20 * number + self._used / _FEWEST_USES
        while self.drawn < least or (self.drawn < most and self._coming[0].done()):
            start = self.drawn % self._size
            for array, chunk in zip(self._arrays, self._coming.popleft().result(), strict=True):
                array[start : start + _CHUNK] = torch.from_numpy(chunk)
            self.drawn += _CHUNK
            self._coming.append(self._order())
        chosen = torch.randint(min(self.drawn, self._size), (number,), device=DEVICE)
        return self._arrays[0][chosen], self._arrays[1][chosen]

    def _order(self) -> Future[list[Floats]]:
        return self._workers.submit(_draw_chunk, next(self._seeds))


def _begin(draw: Draw) -> None:
    global _draw
    _draw = draw
    cv2.setNumThreads(0)
    os.nice(5)  # training comes first


def _draw_chunk(first_seed: int) -> list[Floats]:
    scenes = [_draw(seed) for seed in range(first_seed, first_seed + _CHUNK)]
    return [np.stack(parts) for parts in zip(*scenes, strict=True)]
