"""Teaching both stages of the reader a design or a back that it does not find, from pictures of the cards."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from vision.drawing.canvas import die_cut, filled, paste
from vision.drawing.deck import Face
from vision.images import Image
from vision.learning.cutouts import Pictures
from vision.learning.fitting import Marks
from vision.reader import CardRead, Reader
from vision.reading.models_folder import SHIPPED
from vision.training.artwork import installed_artwork, pick
from vision.training.clutter import FELTS
from vision.training.loop import Schedule, load_weights, train
from vision.training.recipe import ReaderTraining
from vision.training.scenes import HouseDeck, draw_cards

FOR_FACES = Schedule(steps=1600, batch=8, rate=0.001, minutes=25, pool=4000)
FOR_BACKS = Schedule(steps=300, batch=8, rate=0.0002, minutes=25, pool=4000)
# Wherever a design shows its face, it is given an index here: x, y, width and height in card widths.
# The close view of so large an index takes in most of the card.
_INDEX = np.array([(0.2, 0.22, 0.28, 0.32), (0.2, 0.58, 0.28, 0.32)])
_TEST_WIDTHS = (55, 70, 100)


def teach(faces: Pictures, backs: Sequence[Image], schedule: Schedule, work: Path) -> None:
    """Leaves the new reader's ONNX files in `work`."""
    house = HouseDeck(
        {card: [_with_indices(picture) for picture in pictures] for card, pictures in faces.items()},
        [die_cut(back) for back in backs],
    )
    reader = ReaderTraining()
    load_weights(reader, SHIPPED / "reader.weights")
    draw = partial(draw_cards, art=installed_artwork(), house=house)
    train(reader, reader.losses, draw, schedule, work / "reader.weights")
    reader.export(work, work)


def examine(reader: Reader, faces: Pictures, backs: Sequence[Image]) -> Marks:
    """Each card is laid anew at several sizes and angles. The pictures are those that were taught."""
    rng, chances = np.random.default_rng(0), []
    named = [(str(card), pictures[0]) for card, pictures in faces.items()] + [
        ("??", back) for back in backs[:4]
    ] * 3
    for name, picture in named:
        for width in _TEST_WIDTHS:
            scene = filled(3 * width, 3 * width, pick(rng, FELTS[:4]))
            paste(scene, die_cut(picture), (1.5 * width,) * 2, rng.uniform(0, 360), width / picture.shape[1])
            chances.append(_chance(reader.read(scene, width), name))
    return Marks.of(chances)


def _chance(reads: list[CardRead], name: str) -> float:
    is_right = len(reads) == 1 and reads[0].face != "cut" and str(reads[0].card) == name
    return reads[0].confidence if is_right else 0


def _with_indices(picture: Image) -> Face:
    height, width = picture.shape[:2]
    top = _INDEX * width
    return Face(die_cut(picture), np.array([top, top * (-1, -1, 1, 1) + (width, height, 0, 0)]))
