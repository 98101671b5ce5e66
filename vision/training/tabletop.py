"""A picture of a table being built up, and the props that every kind of scene lays on it."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np

from vision.drawing.backs import draw_back, draw_house_back
from vision.drawing.canvas import any_colour, placement, stamp
from vision.drawing.chips import DIAMETER, THICKNESS, Chip, draw_any_chip
from vision.images import Floats, Image, resize
from vision.training.artwork import Artwork, pick, sheet

Pose = tuple[Floats, float]  # centre and angle
_VALUES = ["1", "5", "10", "25", "100", "$5", "$25", "50", "$100", "500"]
_HOUSES = ["Grand Casino", "Resort", "LUCKY", "Club", "Palace Hotel"]


class Tabletop:
    """Remembers what lies on top at each pixel. Things are drawn `drawn_width` to a card, and shrunk."""

    def __init__(
        self, rng: np.random.Generator, art: Artwork, image: Image, card_width: float, oversample: float
    ) -> None:
        self.rng, self.art, self.image, self.card_width = rng, art, image, card_width
        self.drawn_width = round(card_width * oversample)
        self.top = np.zeros(image.shape[:2], np.uint16)
        self.layers = 0
        self.view = np.eye(2, 3)  # from the felt to the picture
        self.up = rng.normal(0, 0.3, 2)  # where in the picture a rise of one pixel's length leads
        self._shadow = max(rng.uniform(-0.12, 0.45), 0)

    def lay(self, thing: Image, pose: Pose, height: float = 0, shadow: bool = True) -> Floats:
        """Put a thing on top of all else; give the map from its pixels to the picture's."""
        placed = placement(thing, tuple(pose[0]), pose[1], self.card_width / self.drawn_width)
        matrix = self.view @ np.vstack([placed, (0, 0, 1)])
        matrix[:, 2] += self.up * height
        window, alpha = stamp(self.image, thing, matrix, self._shadow * shadow)
        self.layers += 1
        self.top[window][alpha > 100] = self.layers
        return np.asarray(matrix)

    def anywhere(self, margin: float = 0) -> Pose:
        return self.rng.uniform(-margin, len(self.image) + margin, 2), self.rng.uniform(0, 360)

    def any_back(self) -> Image:
        rng, art, width = self.rng, self.art, self.drawn_width
        if rng.random() < 0.45:
            logo = (
                art.any_symbol(rng) if rng.random() < 0.3 else art.word(art.any_font(rng), pick(rng, _HOUSES))
            )
            return draw_house_back(rng, width, logo)
        if art.decks and rng.random() < 0.25:
            image = resize(sheet(pick(rng, art.decks))[4][2], width, width * 1.43)
            return np.ascontiguousarray(image[..., [*rng.permutation(3), 3]])
        return draw_back(rng, width)

    def lay_stacks(self, center: Floats) -> Iterator[tuple[Floats, Floats]]:
        """A wager, or a few side by side. Gives each stack's top and foot in the picture, as it is laid."""
        rng, diameter = self.rng, DIAMETER * self.card_width
        places = [center]
        for _ in range(pick(rng, [0, 0, 0, 1, 1, 2, 3])):
            turn = rng.uniform(0, 2 * np.pi)
            apart = diameter * pick(rng, [1.0, 1.03, rng.uniform(1, 1.7), rng.uniform(0.7, 1)])
            place = pick(rng, places) + apart * np.array([np.cos(turn), np.sin(turn)])
            places += [place] * all(np.hypot(*(place - other)) > 0.69 * diameter for other in places)
        makes = [self._any_chip() for _ in range(2)]
        for place in sorted(places, key=lambda place: -place @ self.up):  # the furthest first
            yield self._lay_stack(place, makes)

    def _any_chip(self) -> Chip:
        rng, art = self.rng, self.art
        words = [art.word(art.any_font(rng), pick(rng, _VALUES)), art.any_symbol(rng)]
        return draw_any_chip(
            rng, round(self.drawn_width * DIAMETER * rng.uniform(0.92, 1.12)), words[:: pick(rng, [1, -1])]
        )

    def _lay_stack(self, place: Floats, makes: list[Chip]) -> tuple[Floats, Floats]:
        rng, thickness = self.rng, THICKNESS * self.card_width
        chips = pick(rng, [1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 12, 18])
        untidy = thickness * pick(rng, [0.03, 0.15, 0.4])
        chip, here, angle = pick(rng, makes), place, 0.0
        for level in range(chips):
            chip = pick(rng, makes) if rng.random() < 0.15 else chip
            here, angle = place + rng.normal(0, untidy, 2), rng.uniform(0, 360)
            self.lay(chip.rim, (here, angle), (level + 0.3) * thickness, shadow=level < 8)
        self.lay(chip.top, (here, angle), chips * thickness, shadow=False)
        top, foot = (self.view @ (*point, 1) for point in (here, place))
        return top + self.up * chips * thickness, foot


def any_sleeve(rng: np.random.Generator) -> tuple[int, int, int] | None:
    return pick(rng, [None, (25, 22, 22), (232, 230, 228), any_colour(rng)])


def smeared(thing: Image, length: float, degrees: float) -> Image:
    """A BGRA thing that moved while the shutter was open."""
    reach = max(1, round(length / 2))
    padded = cv2.copyMakeBorder(thing, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    padded[:reach, :, 3] = padded[-reach:, :, 3] = padded[:, :reach, 3] = padded[:, -reach:, 3] = 0
    return cv2.filter2D(padded, -1, _streak(reach, round(degrees)))


@lru_cache(maxsize=1024)
def _streak(reach: int, degrees: int) -> Floats:
    dx, dy = (round(reach * share(np.radians(degrees))) for share in (np.cos, np.sin))
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(kernel, (reach - dx, reach - dy), (reach + dx, reach + dy), 1)
    return np.asarray(kernel / kernel.sum())
