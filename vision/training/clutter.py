"""Backgrounds, and things that must never be read as cards."""

import cv2
import numpy as np

from table_state.cards import SUITS
from vision.drawing.canvas import Colour, any_colour, colour, die_cut, filled, ink, paste
from vision.drawing.props import lettering
from vision.drawing.suits import Pips
from vision.images import Image, Mask, resize
from vision.training.artwork import Artwork, pick, sheet, typeset
from vision.training.camera import smooth_noise

_FELTS = [(60, 110, 30), (80, 130, 20), (130, 80, 25), (40, 30, 120), (90, 35, 80), (35, 35, 35), (120, 160, 190)]
_WORDS = [
    *("BLACKJACK", "PAYS 3 TO 2", "INSURANCE", "2 TO 1", "Dealer must", "draw to 16", "stand on all 17", "21+3"),
    *("6:5", "SOFT 17", "MIN $10", "Lucky 8", "QUEENS", "A K Q J", "10 9 4", "CASINO", *"123456789AKQJ"),
]


def _word(rng: np.random.Generator, art: Artwork, text: str) -> Mask:
    return typeset(pick(rng, art.fonts[::4]), text) if art.fonts else lettering(text)


def background(rng: np.random.Generator, art: Artwork, size: int) -> Image:
    kind = rng.random()
    if art.photos and kind < 0.22:
        photo, side = pick(rng, art.photos), int(rng.integers(150, 690))
        x, y = rng.integers(0, (photo.shape[1] - side, photo.shape[0] - side))
        return resize(photo[y : y + side, x : x + side], size, size)
    shade = np.add(pick(rng, _FELTS), rng.normal(0, 18, 3))
    if kind > 0.75:
        shade = rng.uniform(20, 245) + rng.normal(0, 14, 3)
    weave = rng.normal(size=rng.choice([8, 40, 128, 256], 2)).astype(np.float32)
    texture = resize(weave, size, size) * rng.uniform(0, 4) ** 2 + smooth_noise(rng, 6, size) * 4
    image = np.clip(shade.astype(np.float32) + texture[..., None], 0, 255).astype(np.uint8)
    for _ in range(rng.integers(6)):
        _print_on(image, rng, art)
    return image


def _print_on(felt: Image, rng: np.random.Generator, art: Artwork) -> None:
    shade = pick(rng, [(235, 235, 235), (70, 200, 230), (20, 20, 20), (40, 40, 200), any_colour(rng)])
    x, y = (int(value) for value in rng.integers(len(felt), size=2))
    kind, thickness = rng.random(), int(rng.integers(1, 5))
    if kind < 0.25:
        cv2.circle(felt, (x, y), int(rng.integers(20, 300)), shade, thickness, cv2.LINE_AA)
    elif kind < 0.4:  # a printed box, the size of a card
        outline = cv2.boxPoints(((x, y), (rng.uniform(60, 130), rng.uniform(90, 170)), rng.uniform(0, 180)))
        cv2.polylines(felt, [outline.astype(np.int32)], True, shade, thickness, cv2.LINE_AA)
    else:
        glyph = Pips()(pick(rng, SUITS)) if kind < 0.48 else _word(rng, art, pick(rng, _WORDS))
        height = rng.uniform(9, 40)
        glyph = resize(glyph, height * glyph.shape[1] / len(glyph), height)
        paste(felt, cv2.merge([filled(*glyph.shape[::-1], shade), glyph]), (x, y), rng.uniform(0, 360))


def notice(rng: np.random.Generator, art: Artwork, width: int) -> Image:
    """A piece of print: a limit sign, a banknote, a keyboard."""
    paper, shade = pick(rng, [((240, 240, 240), (30, 30, 30)), ((25, 25, 25), (220, 220, 220))])
    if rng.random() < 0.3:
        paper, shade = any_colour(rng), any_colour(rng)
    image = filled(round(width * rng.uniform(0.6, 2.5)), round(width * rng.uniform(0.4, 2)), paper)
    line = width * rng.uniform(0.07, 0.2)
    for y in np.arange(line, len(image), line * 1.35):
        word = _word(rng, art, pick(rng, _WORDS))
        ink(image, word, rng.uniform(0, image.shape[1]), y, line * word.shape[1] / len(word), line, shade)
    return cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)


def joker(rng: np.random.Generator, art: Artwork, width: int) -> Image:
    height = round(width * 1.4)
    image = filled(width, height, (245, 245, 245))
    if art.decks:
        drawn = resize(sheet(pick(rng, art.decks))[4][rng.integers(2)], width, height)
        if rng.random() < 0.4:
            return drawn
        middle = slice(height // 7, -height // 7), slice(width // 5, -width // 5)
        image[middle] = np.minimum(drawn[..., :3][middle], 245)
    shade: Colour = colour(rng.uniform(0, (50, 50, 255)))
    step, seed = width * rng.uniform(0.1, 0.17), rng.integers(1000)
    for _ in range(2):
        for place, letter in enumerate("JOKER"):
            glyph = _word(np.random.default_rng(seed), art, letter)
            ink(image, glyph, width * 0.1, step * (place + 0.9), step * 0.7, step * 0.85, shade)
        image = cv2.rotate(image, cv2.ROTATE_180)
    return die_cut(image)
