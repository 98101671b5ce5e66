"""Drawn scenes on disk as Ultralytics reads them, beside the fuller labels that it has no room for."""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from rich.console import Console
from rich.progress import track

from vision.images import Floats
from vision.reading.crops import INDEX, WHOLE_CARD_BOX
from vision.training.artwork import installed_artwork
from vision.training.scenes import SIZE, draw_scene

_CHUNK = 200
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]


def image_path(folder: Path, scene: int) -> Path:
    return folder / "images" / f"{scene:06}.jpg"


def draw_dataset(folder: Path, seeds: range, workers: int | None = None) -> None:
    """Draw a scene for each seed. Chunks that an earlier run finished are kept."""
    for part in ("images", "labels", "truth"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    chunks = [seeds[start : start + _CHUNK] for start in range(0, len(seeds), _CHUNK)]
    with ProcessPoolExecutor(workers or os.cpu_count()) as pool:
        done = pool.map(partial(_draw_chunk, folder), chunks)
        list(track(done, "Drawing scenes", total=len(chunks), console=Console(stderr=True)))


def load_labels(folder: Path) -> dict[int, Floats]:
    """The labels of each scene."""
    labels = np.concatenate([np.load(path) for path in sorted((folder / "truth").glob("*.npy"))])
    scenes, starts = np.unique(labels["scene"], return_index=True)
    empty = {int(path.stem): labels[:0] for path in sorted((folder / "images").glob("*.jpg"))}
    return empty | dict(zip(scenes.tolist(), np.split(labels, starts[1:]), strict=True))


def _draw_chunk(folder: Path, seeds: range) -> None:
    truth = folder / "truth" / f"{seeds[0]:06}.npy"
    if truth.exists():
        return
    cv2.setNumThreads(1)
    chunk = []
    for seed in seeds:
        image, labels = draw_scene(seed, installed_artwork())
        labels["scene"] = seed
        chunk.append(labels)
        cv2.imwrite(str(image_path(folder, seed)), image, _JPEG)
        (folder / "labels" / f"{seed:06}.txt").write_text("".join(_pose_lines(labels)))
    np.save(truth, np.concatenate(chunk))


def _pose_lines(labels: Floats) -> Iterator[str]:
    for label in labels[labels["kind"] >= INDEX]:
        if label["kind"] == INDEX:
            keypoints = label["keypoints"]
            side = 1.8 * np.hypot(*(keypoints[1] - keypoints[0]))
        else:  # a back has no way up, so both keypoints sit on its middle
            keypoints, side = np.array([label["center"]] * 2), WHOLE_CARD_BOX * label["width"]
        numbers = np.array([*keypoints.mean(axis=0), side, side, *keypoints.ravel()]) / SIZE
        if ((numbers >= 0) & (numbers <= 1)).all():
            yield f"{label['kind'] - INDEX} {' '.join(f'{number:.4f}' for number in numbers)}\n"
