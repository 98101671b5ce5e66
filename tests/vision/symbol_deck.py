"""A deck with no corner index, which the reader does not find, and a back that it does not know."""

import cv2
import numpy as np

from table_state.cards import DECK, SUITS
from vision.drawing.canvas import die_cut, filled, ink, paste
from vision.drawing.props import lettering
from vision.drawing.suits import Pips

CLOTH = (60, 110, 30)
GROUNDS = dict(zip(SUITS, [(45, 40, 40), (50, 40, 190), (30, 130, 235), (150, 80, 30)], strict=True))


def face(card):
    """White on a coloured ground, the suit beside the rank and both lying on their sides."""
    image = filled(140, 196, GROUNDS[card.suit])
    for _ in range(2):
        ink(image, np.rot90(lettering(card.rank.replace("T", "10"))), 30, 36, 38, 44, (250, 250, 250))
        ink(image, np.rot90(Pips()(card.suit)), 30, 84, 32, 32, (250, 250, 250))
        image = cv2.rotate(image, cv2.ROTATE_180)
    return die_cut(image)


def back():
    image = filled(140, 196, (40, 40, 40))
    cv2.circle(image, (70, 98), 45, (60, 200, 235), -1, cv2.LINE_AA)
    ink(image, lettering("21"), 70, 98, 50, 36, (40, 40, 40))
    return die_cut(image)


def laid_out(cards=DECK, columns=13, draw=face):
    rng, photo = (
        np.random.default_rng(0),
        filled(columns * 150 + 40, -(-len(cards) // columns) * 190 + 40, CLOTH),
    )
    for place, card in enumerate(cards):
        paste(
            photo,
            draw(card),
            (95 + place % columns * 150, 115 + place // columns * 190),
            rng.uniform(-5, 5),
            0.8,
        )
    return photo
