"""Stage 2: what each candidate is, and where the card that it belongs to lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from table_state.cards import RANKS, SUITS
from vision.images import Floats, Image
from vision.reading.crops import (
    BACK,
    FIRST_VIEWS,
    INDEX,
    NOTHING,
    VIEWS,
    Cropper,
    View,
    index_frame,
    whole_card_keypoints,
)
from vision.reading.runtime import Model, ModelError, load_model

_BATCH = 64


@dataclass(frozen=True, eq=False)
class Mark:
    """An index, a back or a cut card, with what it says of its card. Lengths are in pixels."""

    kind: int
    presence: float  # how likely it is to be that kind of thing at all
    ranks: Floats  # log-probabilities
    suits: Floats
    keypoints: Floats
    center: Floats
    axis: Floats  # unit vector along the card's long side
    width: float

    @cached_property
    def place(self) -> Floats:
        return np.asarray(self.keypoints.mean(axis=0) if self.kind == INDEX else self.center)

    @cached_property
    def pitch(self) -> float:
        return float(np.hypot(*(self.keypoints[1] - self.keypoints[0])))

    @cached_property
    def down(self) -> Floats:
        """The unit vector from rank to suit."""
        return np.asarray((self.keypoints[1] - self.keypoints[0]) / self.pitch)

    @cached_property
    def certainty(self) -> float:
        return self.presence * (
            float(np.exp(self.ranks.max() + self.suits.max())) if self.kind == INDEX else 1
        )


class Classifier:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        self.path = path
        self.deck: Floats | None = None  # weights on the features that adapt it to one deck
        try:
            self.views, self._model = VIEWS, _load(path, VIEWS, threads)
        except ModelError:
            self.views, self._model = FIRST_VIEWS, _load(path, FIRST_VIEWS, threads)

    def outputs(self, views: Sequence[tuple[Image, Image]]) -> list[Floats]:
        """The network's own logits of kind, rank and suit, the geometry, and the features behind them."""
        batches = (zip(*views[start : start + _BATCH], strict=True) for start in range(0, len(views), _BATCH))
        results = [self._model(np.stack(close), np.stack(wide)) for close, wide in batches]
        return [np.concatenate(parts) for parts in zip(*results, strict=True)]

    def read(self, image: Image, candidates: list[Floats]) -> list[Mark]:
        """A mark for each candidate. One that leaves any doubt is read again from where it says it is."""
        cropper = Cropper(image, self.views)
        marks = self._read(cropper, candidates)
        doubtful = [
            place for place, mark in enumerate(marks) if mark.presence > 0.02 and mark.certainty < 0.985
        ]
        for place, again in zip(
            doubtful, self._read(cropper, [marks[p].keypoints for p in doubtful]), strict=True
        ):
            marks[place] = again
        return marks

    def _read(self, cropper: Cropper, candidates: list[Floats]) -> list[Mark]:
        if not candidates:
            return []
        kinds, ranks, suits, geometry, *features = self.outputs([cropper.views(aim) for aim in candidates])
        logits = (
            [kinds, ranks, suits]
            if self.deck is None
            else adapted([kinds, ranks, suits], features[0], self.deck)
        )
        return list(map(_mark, candidates, *map(log_softmax, logits), geometry))


def _load(path: Path, views: tuple[View, View], threads: int | None) -> Model:
    trial = [np.zeros((2, *view.size[::-1], 3), np.uint8) for view in views]
    return load_model(path, "card classifier", trial, [4, len(RANKS), len(SUITS), 9], threads)


def adapted(logits: Sequence[Floats], features: Floats, deck: Floats) -> list[Floats]:
    shifts = np.split(features @ deck, np.cumsum([part.shape[1] for part in logits[:-1]]), axis=1)
    return [part + shift for part, shift in zip(logits, shifts, strict=True)]


def log_softmax(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def _mark(aim: Floats, kinds: Floats, ranks: Floats, suits: Floats, geometry: Floats) -> Mark:
    kind = int(np.argmax(kinds[NOTHING + 1 :])) + 1
    frame = index_frame(aim)
    linear, pitch = frame[:, :2], float(np.hypot(*frame[:, 0]))
    points = geometry[:6].reshape(3, 2) @ linear.T + frame[:, 2]
    angle = np.arctan2(geometry[7], geometry[6]) / 2
    axis = linear @ (np.cos(angle), np.sin(angle)) / pitch
    width = float(np.exp(np.clip(geometry[8], 0, 3))) * pitch
    keypoints = whole_card_keypoints(points[2], width) if kind >= BACK else points[:2]
    return Mark(kind, float(np.exp(kinds[kind])), ranks, suits, keypoints, points[2], axis, width)
