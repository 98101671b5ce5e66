"""Drawing what was read over the picture."""

from collections.abc import Iterable

import cv2
import numpy as np

from vision.images import Image
from vision.reader import CardRead
from vision.reading.stacks import StackRead

_SURE, _DOUBTFUL, _FACE_DOWN = (80, 220, 60), (0, 170, 255), (255, 190, 90)
_STACK = (255, 80, 255)
_OUTLINE = np.array([(-0.5, -0.7), (0.5, -0.7), (0.5, 0.7), (-0.5, 0.7)])


def annotate(image: Image, cards: list[CardRead], stacks: Iterable[StackRead] = ()) -> Image:
    """A copy with each card outlined, and named beside its first corner, and each stack's top ringed."""
    marked = image.copy()
    for stack in stacks:
        x, y = stack.top.round().astype(int).tolist()
        cv2.circle(
            marked, (x, y), round(stack.width / 2), _STACK, max(2, round(stack.width / 30)), cv2.LINE_AA
        )
    for card in cards:
        across = np.array([card.axis[1], -card.axis[0]])
        outline = card.center + _OUTLINE @ np.array([across, card.axis]) * card.width
        cv2.polylines(marked, [outline.astype(np.int32)], True, _colour(card), _stroke(card), cv2.LINE_AA)
    for card in cards:
        _label(marked, card)
    return marked


def _colour(card: CardRead) -> tuple[int, int, int]:
    return _DOUBTFUL if card.doubtful else _SURE if card.face == "up" else _FACE_DOWN


def _stroke(card: CardRead) -> int:
    return max(1, round(card.width / 90))


def _label(image: Image, card: CardRead) -> None:
    text = (str(card.card) if card.face == "up" else card.face) + "?" * card.doubtful
    font, size = cv2.FONT_HERSHEY_SIMPLEX, max(0.4, card.width / 230)
    (width, height), _ = cv2.getTextSize(text, font, size, _stroke(card))
    mark = card.marks[0]
    x, y = (
        int(value) for value in mark.place + (mark.keypoints[1] - mark.keypoints[0]) * 1.6 - (width / 2, 0)
    )
    cv2.rectangle(image, (x - 2, y - height - 2), (x + width + 2, y + 3), _colour(card), -1)
    cv2.putText(image, text, (x, y), font, size, (0, 0, 0), _stroke(card), cv2.LINE_AA)
