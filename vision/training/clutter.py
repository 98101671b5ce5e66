"""Backgrounds, and things that must never be read as cards."""

import cv2
import numpy as np

from table_state.cards import SUITS
from vision.drawing.backs import back_pattern
from vision.drawing.canvas import Colour, any_colour, colour, die_cut, filled, ink, paste
from vision.drawing.suits import Pips
from vision.images import Floats, Image, Mask, resize
from vision.training.artwork import Artwork, pick, sheet
from vision.training.camera import smooth_noise

FELTS = [
    (60, 110, 30),
    (80, 130, 20),
    (130, 80, 25),
    (40, 30, 120),
    (90, 35, 80),
    (35, 35, 35),
    (120, 160, 190),
    (125, 130, 55),
    (175, 200, 210),
]
_WORDS = [
    *(
        "BLACKJACK",
        "PAYS 3 TO 2",
        "INSURANCE",
        "2 TO 1",
        "Dealer must",
        "draw to 16",
        "stand on all 17",
        "21+3",
    ),
    *("6:5", "SOFT 17", "MIN $10", "Lucky 8", "QUEENS", "A K Q J", "10 9 4", "CASINO", *"123456789AKQJ"),
]


def _word(rng: np.random.Generator, art: Artwork, text: str) -> Mask:
    return art.word(art.any_font(rng), text)


def background(rng: np.random.Generator, art: Artwork, size: int) -> Image:
    kind = rng.random()
    if art.photos and kind < 0.1:
        photo, side = pick(rng, art.photos), int(rng.integers(150, 690))
        x, y = rng.integers(0, (photo.shape[1] - side, photo.shape[0] - side))
        return resize(photo[y : y + side, x : x + side], size, size)
    if kind < 0.16:
        return _jumble(rng, size)
    shade = np.add(pick(rng, FELTS), rng.normal(0, 18, 3))
    if rng.random() < 0.3:
        shade = rng.uniform(20, 245) + rng.normal(0, 14, 3)
    texture = (_cloth if kind < 0.24 else _grain if kind < 0.34 else _weave)(rng, size)
    tint = rng.uniform(0.5, 1.3, 3).astype(np.float32) if kind < 0.34 else np.float32(1)
    image = np.clip(shade.astype(np.float32) + texture[..., None] * tint, 0, 255).astype(np.uint8)
    for _ in range(rng.integers(4)):
        _print_on(image, rng, art)
    return image


def _weave(rng: np.random.Generator, size: int) -> Floats:
    threads = rng.normal(size=rng.choice([8, 40, 128, 256], 2)).astype(np.float32)
    return np.asarray(resize(threads, size, size) * rng.uniform(0, 4) ** 2 + smooth_noise(rng, 6, size) * 4)


def _cloth(rng: np.random.Generator, size: int) -> Floats:
    """Patterned like a card's back, but with no edges."""
    pattern = back_pattern(rng)
    turn = cv2.getRotationMatrix2D((90, 126), rng.uniform(0, 360), rng.uniform(0.5, 2.5))
    spread = cv2.warpAffine(pattern, turn, (size, size), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(spread * rng.uniform(-0.4, 0.65), np.float32)


def _grain(rng: np.random.Generator, size: int) -> Floats:
    """Wood or carpet."""
    if rng.random() < 0.4:
        return smooth_noise(rng, int(rng.integers(25, 140)), size) * rng.uniform(10, 45)
    y, x = np.mgrid[:size, :size].astype(np.float32)
    across = x * rng.normal() + y * rng.normal() + smooth_noise(rng, 4, size) * rng.uniform(2, 25)
    rings = rng.normal(size=64)
    return np.asarray(
        np.interp(across * rng.uniform(0.1, 0.4) % 63, range(64), rings) * rng.uniform(8, 40), np.float32
    )


def _jumble(rng: np.random.Generator, size: int) -> Image:
    """A desk: boxes, discs, cables and rows of keys."""
    image = filled(size, size, any_colour(rng))
    for reach in np.sort(rng.uniform(2, 11, 30) ** 2)[::-1]:
        shade = colour(rng.uniform(0, 255) + rng.normal(0, 35, 3))
        x, y = (int(value) for value in rng.integers(size, size=2))
        outline = cv2.boxPoints(((x, y), tuple(rng.uniform(0.1, 2, 2) * reach), rng.uniform(0, 180)))
        if rng.random() < 0.3:
            cv2.circle(image, (x, y), int(reach / 2), shade, int(rng.choice([-1, 2])), cv2.LINE_AA)
            continue
        for repeat in range(pick(rng, [1, 1, 1, 8])):
            key = outline + (outline[1] - outline[0]) * 1.2 * repeat
            cv2.fillPoly(image, [key.astype(np.int32)], shade, cv2.LINE_AA)
    return image


def chip_rack(rng: np.random.Generator, card_width: int) -> Image:
    """Rows of chips on edge."""
    row, chip = round(card_width * 0.7), max(2, card_width // 18)
    image = filled(row * 4, card_width * 2, (22, 22, 25))
    for left in range(0, row * 4, row):
        shade = pick(rng, [(40, 40, 200), (60, 140, 40), (40, 40, 40), (235, 235, 235), any_colour(rng)])
        for top in range(int(rng.integers(card_width)), len(image), chip):
            image[top : top + chip - 1, left + 3 : left + row - 3] = shade
            for mark in rng.integers(3, row * 3 // 4, 2):
                image[top : top + chip - 1, left + mark : left + mark + row // 7] = 235
    return cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)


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
        paste(
            felt, cv2.merge([filled(glyph.shape[1], len(glyph), shade), glyph]), (x, y), rng.uniform(0, 360)
        )


def notice(rng: np.random.Generator, art: Artwork, width: int) -> Image:
    """A piece of print: a limit sign, a banknote, a keyboard."""
    paper, shade = pick(rng, [((240, 240, 240), (30, 30, 30)), ((25, 25, 25), (220, 220, 220))])
    if rng.random() < 0.3:
        paper, shade = any_colour(rng), any_colour(rng)
    image = filled(round(width * rng.uniform(1.6, 2.8)), round(width * rng.uniform(0.4, 2)), paper)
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
