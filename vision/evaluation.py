"""Scoring the reader on pictures whose cards are known."""

from collections import Counter
from dataclasses import dataclass, field

import cv2
import numpy as np

from table_state.cards import Card
from vision.annotate import annotate
from vision.images import Image, resize
from vision.reader import CardRead

_TILE, _COLUMNS, MOST_MISSES = 480, 4, 48


@dataclass
class Score:
    """Counts of face-up cards. A label with no suit is matched on its rank."""

    pictures: int = 0
    labelled: int = 0
    right: int = 0
    wrong: int = 0  # misread, or not there at all
    sure_right: int = 0
    sure_wrong: int = 0
    _misses: list[Image] = field(default_factory=list, repr=False)

    def add(
        self, image: Image, reads: list[CardRead], cards: list[Card], *, incomplete: bool = False
    ) -> None:
        """An `incomplete` picture holds unlisted cards, so reads of other cards are not counted."""
        left, extra = Counter(cards), []
        for read in sorted((read for read in reads if read.face == "up"), key=lambda read: -read.confidence):
            names = read.card, Card(read.card.rank, "?")
            if label := next((name for name in names if left[name]), None):
                left[label] -= 1
                self.right += 1
                self.sure_right += not read.doubtful
            elif not incomplete or any(name in cards for name in names):
                extra.append(read.card)
                self.wrong += 1
                self.sure_wrong += not read.doubtful
        self.pictures += 1
        self.labelled += len(cards)
        if (extra or +left) and len(self._misses) < MOST_MISSES:
            words = [f"missed {card}" for card in left.elements()] + [f"wrong {card}" for card in extra]
            self._misses.append(_tile(annotate(image, reads), ", ".join(words)))

    def sheet(self) -> Image | None:
        """The first pictures with a miss, side by side."""
        if not self._misses:
            return None
        tiles = self._misses + [np.zeros_like(self._misses[0])] * (-len(self._misses) % _COLUMNS)
        return np.vstack(
            [np.hstack(tiles[start : start + _COLUMNS]) for start in range(0, len(tiles), _COLUMNS)]
        )

    def as_json(self) -> dict[str, int]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __str__(self) -> str:
        share = self.right / max(self.labelled, 1)
        return (
            f"{self.right} of {self.labelled} cards read ({share:.1%}), {self.wrong} wrong; "
            f"of the sure reads {self.sure_right} right, {self.sure_wrong} wrong"
        )


def _tile(image: Image, caption: str) -> Image:
    scale = _TILE / max(image.shape[:2])
    small = resize(image, image.shape[1] * scale, image.shape[0] * scale)
    tile = np.zeros((_TILE + 24, _TILE, 3), np.uint8)
    tile[24 : 24 + len(small), : small.shape[1]] = small
    cv2.putText(tile, caption, (4, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return tile
