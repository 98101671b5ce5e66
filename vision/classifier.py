"""Stage 2: what each candidate is, and where the card that it belongs to lies."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from table_state.cards import RANKS, SUITS
from vision.crops import BACK, CLOSE, INDEX, NOTHING, WIDE, Cropper, index_frame, whole_card_keypoints
from vision.images import Floats, Image
from vision.runtime import Model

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

    @property
    def place(self) -> Floats:
        return np.asarray(self.keypoints.mean(axis=0) if self.kind == INDEX else self.center)

    @property
    def pitch(self) -> float:
        return float(np.hypot(*(self.keypoints[1] - self.keypoints[0])))


class Classifier:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        self._model = Model(path, threads)
        views = [np.zeros((2, height, width, 3), np.uint8) for width, height in (CLOSE, WIDE)]
        self._model.expect("card classifier", views, [4, len(RANKS), len(SUITS), 9])

    def read(self, image: Image, candidates: list[Floats]) -> list[Mark]:
        """A mark for each candidate. One that leaves any doubt is read again from where it says it is."""
        cropper = Cropper(image)
        marks = self._read(cropper, candidates)
        doubtful = [
            place for place, mark in enumerate(marks) if mark.presence > 0.02 and _certainty(mark) < 0.985
        ]
        for place, again in zip(
            doubtful, self._read(cropper, [marks[p].keypoints for p in doubtful]), strict=True
        ):
            marks[place] = again
        return marks

    def _read(self, cropper: Cropper, candidates: list[Floats]) -> list[Mark]:
        marks: list[Mark] = []
        for start in range(0, len(candidates), _BATCH):
            batch = candidates[start : start + _BATCH]
            close, wide = zip(*map(cropper.views, batch), strict=True)
            *logits, geometry = self._model(np.stack(close), np.stack(wide))
            marks += map(_mark, batch, *map(log_softmax, logits), geometry)
        return marks


def log_softmax(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def _certainty(mark: Mark) -> float:
    return mark.presence * (float(np.exp(mark.ranks.max() + mark.suits.max())) if mark.kind == INDEX else 1)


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
