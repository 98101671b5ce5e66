"""Fitting a deck's own weights on the classifier's features, and testing them on cards kept back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from table_state.cards import RANKS, SUITS
from vision.images import Floats, Image, resize
from vision.learning.lessons import Lesson
from vision.reader import Reader
from vision.reading.classifier import Classifier, adapted, log_softmax
from vision.reading.crops import INDEX, NOTHING, Cropper, shake

_VIEWS = 12_000  # in all, however many lessons there are
_STEPS, _RATE, _CAUTION = 300, 0.01, 0.002
_TEST_WIDTHS = (np.inf, 70, 55)

Progress = Callable[[Sequence[Lesson], str], Iterable[Lesson]]


@dataclass(frozen=True)
class Marks:
    """How a reader did in a test."""

    looks: int
    right: int
    surprise: float  # the mean of -log(chance given to the true card)

    @classmethod
    def of(cls, chances: Sequence[float]) -> "Marks":
        surprise = float(np.mean(-np.log(np.maximum(chances, 1e-4))))
        return cls(len(chances), sum(chance > 0.5 for chance in chances), surprise)

    def beats(self, other: "Marks") -> bool:
        return self.right >= other.right and self.surprise < other.surprise - 0.002


def split(lessons: Sequence[Lesson]) -> tuple[list[Lesson], list[Lesson]]:
    """Those to learn from, and one in four of each rank to keep back. Raises ValueError if too few."""
    taught: list[Lesson] = []
    kept: list[Lesson] = []
    for number, rank in enumerate(RANKS):
        same = sorted(
            (lesson for lesson in lessons if lesson.card.rank == rank), key=lambda lesson: lesson.card
        )
        for place, lesson in enumerate(same):
            (kept if len(same) > 1 and (place + number) % 4 == 0 else taught).append(lesson)
    seen = {sign for lesson in taught for sign in lesson.card}
    if missing := [sign for sign in RANKS + SUITS if sign not in seen]:
        raise ValueError(f"{len(lessons)} cards were named, with none of rank or suit {', '.join(missing)}")
    if len(kept) < 8:
        raise ValueError(f"{len(lessons)} cards were named, too few to keep some back for a test")
    return taught, kept


def examine(reader: Reader, lessons: Iterable[Lesson]) -> Marks:
    """Read each card as it is, and again as smaller cameras would see it."""
    chances = []
    for lesson in lessons:
        for scale in {min(1, width / lesson.width) for width in _TEST_WIDTHS}:
            image = resize(lesson.image, lesson.image.shape[1] * scale, lesson.image.shape[0] * scale)
            chances.append(_chance(reader, image, lesson, scale))
    return Marks.of(chances)


def _chance(reader: Reader, image: Image, lesson: Lesson, scale: float) -> float:
    faces = [read for read in reader.read(image, lesson.width * scale) if read.face == "up"]
    offsets = [np.hypot(*(read.center / scale - lesson.center)) / lesson.width for read in faces]
    if min(offsets, default=1) > 0.3:
        return 0
    read = faces[int(np.argmin(offsets))]
    return read.presence * float(
        read.ranks[RANKS.index(lesson.card.rank)] * read.suits[SUITS.index(lesson.card.suit)]
    )


def fit(reader: Reader, lessons: Sequence[Lesson], progress: Progress) -> Floats:
    """Weights for `Classifier.deck`. Raises ValueError if the classifier gives no features."""
    rng = np.random.default_rng(0)
    repeats = max(2, _VIEWS // sum(len(lesson.indices) + 1 for lesson in lessons))
    studied = [_study(reader, lesson, repeats, rng) for lesson in progress(lessons, "Studying")]
    *logits, features, truth = (np.concatenate(parts) for parts in zip(*studied, strict=True))
    return _descend(logits, features, truth)


def _study(reader: Reader, lesson: Lesson, repeats: int, rng: np.random.Generator) -> list[Floats]:
    """The classifier's outputs for many looks at one card and at decoys near it, and the right answers."""
    answer = INDEX, RANKS.index(lesson.card.rank), SUITS.index(lesson.card.suit)
    marks = reader.classifier.read(lesson.image, reader.detector.find(lesson.image, lesson.width))
    decoys = [mark.keypoints for mark in marks if mark.presence < 0.02 and _is_apart(mark.keypoints, lesson)]
    views, truth = [], []
    for image in _retakes(lesson, repeats, rng):
        cropper = Cropper(image, reader.classifier.views)
        views += [cropper.views(shake(keypoints, rng, 0.7)) for keypoints in lesson.indices]
        upside_down = shake(lesson.indices[0], rng, 1, turn=180)
        views.append(cropper.views([upside_down, *decoys][rng.integers(len(decoys) + 1)]))
        truth += [answer] * len(lesson.indices) + [(NOTHING, -1, -1)]
    return [*_outputs(reader.classifier, views), np.array(truth)]


def _is_apart(keypoints: Floats, lesson: Lesson) -> bool:
    return all(np.abs(keypoints - index).max() > lesson.width / 6 for index in lesson.indices)


def _outputs(classifier: Classifier, views: list[tuple[Image, Image]]) -> list[Floats]:
    kinds, ranks, suits, _, *features = classifier.outputs(views)
    if not features:
        raise ValueError(f"{classifier.path} has no output for its features")
    return [kinds, ranks, suits, features[0]]


def _retakes(lesson: Lesson, count: int, rng: np.random.Generator) -> Iterator[Image]:
    """The picture as other cameras in other light might take it."""
    height, width = lesson.image.shape[:2]
    for _ in range(count):
        scale = min(1, rng.uniform(50, 130) / lesson.width)
        small = cv2.GaussianBlur(
            resize(lesson.image, width * scale, height * scale), (0, 0), rng.uniform(0.2, 0.9)
        )
        lit = small * (rng.uniform(0.5, 1.1) * rng.normal(1, 0.05, 3)) + rng.normal(
            0, 3, (*small.shape[:2], 1)
        )
        yield resize(np.clip(lit, 0, 255).astype(np.uint8), width, height)


def _descend(logits: list[Floats], features: Floats, truth: Floats) -> Floats:
    """Adam on the cross-entropy, held near zero so that the deck only corrects the network."""
    targets = [
        np.arange(part.shape[1]) == answers[:, None] for part, answers in zip(logits, truth.T, strict=True)
    ]
    weights = np.zeros((features.shape[1], sum(part.shape[1] for part in logits)), np.float32)
    drift, spread = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(_STEPS):
        errors = [
            (np.exp(log_softmax(part)) - target) * target.any(axis=1, keepdims=True)
            for part, target in zip(adapted(logits, features, weights), targets, strict=True)
        ]
        slope = features.T @ np.hstack(errors) / len(features) + _CAUTION * weights
        drift += 0.1 * (slope - drift)
        spread += 0.05 * (slope**2 - spread)
        weights -= _RATE * (1 - step / _STEPS) * drift / (np.sqrt(spread) + 1e-6)
    return weights
