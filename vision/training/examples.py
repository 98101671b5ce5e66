"""Batches for the classifier: labelled things, aimed at as loosely as the detector aims, and decoys."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vision.images import Floats, Image, read_image
from vision.reading.crops import CARD_WIDTH, INDEX, NOTHING, Cropper, index_frame, shake, whole_card_keypoints
from vision.reading.detector import Detector
from vision.training.dataset import image_path, load_labels

_MOST_FALSE_HITS = 3  # from one scene, each time round


class Example(NamedTuple):
    close: Image
    wide: Image
    classes: Floats  # kind, rank, suit
    geometry: Floats  # as the classifier gives it


def batches(
    folder: Path, size: int, rng: np.random.Generator, detector: Detector | None
) -> Iterator[Example]:
    """Endless stacks of examples. With a detector, its own false hits are among the decoys."""
    scenes = list(load_labels(folder).items())
    false_hits: dict[int, list[Floats]] = {}
    waiting: list[Example] = []
    while True:
        for place in rng.permutation(len(scenes)):
            scene, labels = scenes[place]
            image = read_image(image_path(folder, scene))
            if scene not in false_hits:
                # At the wrong scale too, as when a photo's cards are of unknown size.
                hits = detector.find(image, CARD_WIDTH * rng.lognormal(0, 0.3)) if detector else []
                false_hits[scene] = [hit for hit in hits if _is_decoy(hit, labels)]
            waiting += examples(image, labels, false_hits[scene], rng)
            if len(waiting) >= size:
                yield Example(*map(np.stack, zip(*waiting[:size], strict=True)))
                del waiting[:size]


def examples(
    image: Image, labels: Floats, false_hits: list[Floats], rng: np.random.Generator
) -> Iterator[Example]:
    cropper = Cropper(image)
    for label in labels[labels["kind"] >= INDEX]:
        aim = _aim_at(label, rng)
        classes = np.array([label["kind"], label["rank"], label["suit"]], np.int64)
        yield Example(*cropper.views(aim), classes, _geometry(label, aim))
    decoys = [_jog(false_hits[place], rng) for place in rng.permutation(len(false_hits))[:_MOST_FALSE_HITS]]
    if len(labels) and rng.random() < 0.6:
        decoys.append(_stray(labels[rng.integers(len(labels))], rng))
    if rng.random() < 0.3:
        decoys.append(whole_card_keypoints(rng.uniform(0, len(image), 2), rng.uniform(55, 130)))
    for aim in decoys:
        if _is_decoy(aim, labels):
            yield Example(*cropper.views(aim), np.array([NOTHING, 0, 0]), np.zeros(9, np.float32))


def _aim_at(label: Floats, rng: np.random.Generator) -> Floats:
    if label["kind"] == INDEX:
        return shake(label["keypoints"], rng, 1.8 if rng.random() < 0.15 else 0.9)
    width = float(label["width"])
    return whole_card_keypoints(
        label["center"] + rng.normal(0, 0.08 * width, 2), width * rng.lognormal(0, 0.14)
    )


def _jog(keypoints: Floats, rng: np.random.Generator) -> Floats:
    return np.asarray(keypoints + rng.normal(0, 0.7, 2))


def _stray(label: Floats, rng: np.random.Generator) -> Floats:
    """The right place the wrong way round, or some other place on or near the card."""
    kind, width = rng.random(), float(label["width"])
    if kind < 0.3:
        return shake(label["keypoints"], rng, 1, turn=rng.choice([180, rng.uniform(60, 300)]))
    if kind < 0.5:
        return whole_card_keypoints(label["center"] + rng.normal(0, width, 2) * rng.random(), width)
    moved = (
        label["keypoints"] - label["keypoints"].mean(axis=0) + label["center"] + rng.normal(0, width / 2, 2)
    )
    return shake(moved, rng, 2, turn=rng.choice([0, rng.uniform(0, 360)]))


def _is_decoy(aim: Floats, labels: Floats) -> bool:
    """Whether nothing labelled, even doubtfully, lies where this aims."""
    pitches = np.linalg.norm(labels["keypoints"][:, 1] - labels["keypoints"][:, 0], axis=1)
    misses = np.linalg.norm(labels["keypoints"] - aim, axis=2).max(axis=1) / pitches
    return bool((misses > np.where(labels["kind"] == INDEX, 0.65, 0.65 + 2 * (labels["kind"] > INDEX))).all())


def _geometry(label: Floats, aim: Floats) -> Floats:
    inverse = cv2.invertAffineTransform(index_frame(aim))
    points = np.vstack([label["keypoints"], label["center"]]) @ inverse[:, :2].T + inverse[:, 2]
    x, y = inverse[:, :2] @ label["axis"]
    twice = 2 * np.arctan2(y, x)  # a card is the same either way up
    width = label["width"] * np.hypot(*inverse[0, :2])
    return np.array([*points.ravel(), np.cos(twice), np.sin(twice), np.log(width)], np.float32)
