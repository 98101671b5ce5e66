"""What casinos print on felt: pay tables, logos, side-bet circles and bands of lettering. None is a card."""

import cv2
import numpy as np

from vision.drawing.canvas import Colour, any_colour, blend, colour, filled, ink
from vision.images import Floats, Image, Mask, resize
from vision.training.artwork import Artwork, pick

_PHRASES = [
    *("Straight Flush", "Three of a Kind", "Suited Pair", "Any 20", "Royal Match", "Minimum $5", "Max Bet"),
    *(
        "BONUS",
        "LUCKY",
        "PERFECT PAIRS",
        "Side Bet",
        "Grand",
        "CASINO",
        "Resort",
        "JACKPOT",
        "Super 7",
        "BET",
    ),
    *("Pays", "Dealer busts with", "ONE MATCH PAYS", "Only the highest win is paid", "Club", "21+3", "Aces"),
]
_ODDS = ["2 to 1", "9 TO 1", "25:1", "100 to 1", "4 - 1", "1000:1", "3 to 2", "50"]
_BANDS = [
    "BLACKJACK PAYS 3 TO 2",
    "INSURANCE PAYS 2 TO 1",
    "DEALER MUST HIT SOFT 17",
    "Draw to 16, stand on 17",
]
_INKS = [(235, 235, 235), (200, 225, 235), (70, 200, 230), (110, 190, 240), (20, 20, 20), (40, 40, 200)]


def any_print(rng: np.random.Generator, art: Artwork, card_width: int) -> Image:
    """A BGRA piece of print, at the scale of cards this wide."""
    return pick(rng, [_pay_table, _pay_table, _emblem, _emblem, _emblem, _emblem, _band])(
        rng, art, card_width
    )


def _ink(rng: np.random.Generator) -> Colour:
    return colour(pick(rng, _INKS) + rng.normal(0, 14, 3)) if rng.random() < 0.7 else any_colour(rng)


def _in_ink(mask: Mask, shade: Colour) -> Image:
    return cv2.merge([filled(mask.shape[1], len(mask), shade), mask])


def _write(page: Mask, word: Mask, x: float, y: float, height: float) -> None:
    """From x rightward, or leftward from the right edge if x is negative."""
    word = resize(word, min(height * word.shape[1] / len(word), page.shape[1] - abs(x) - 2), height)
    left = round(x) if x >= 0 else page.shape[1] + round(x) - word.shape[1]
    under = page[round(y) : round(y) + len(word), left : left + word.shape[1]]
    np.maximum(under, word[: len(under), : under.shape[1]], out=under)


def _pay_table(rng: np.random.Generator, art: Artwork, card_width: int) -> Image:
    line, font = card_width * rng.uniform(0.06, 0.17), art.any_font(rng)
    lines, leading = int(rng.integers(3, 12)), rng.uniform(1.15, 1.6)
    page = np.zeros((round(line * leading * lines) + 10, round(card_width * rng.uniform(0.9, 2.6))), np.uint8)
    for y in 5 + np.arange(lines) * line * leading:
        _write(page, art.word(font, pick(rng, _PHRASES)), rng.choice([5, 5, 5, 20]), y, line)
        _write(page, art.word(font, pick(rng, _ODDS)), -5, y, line)
    if rng.random() < 0.3:
        cv2.rectangle(page, (1, 1), (page.shape[1] - 2, len(page) - 2), 255, 2)
    return _in_ink(page, _ink(rng))


def _band(rng: np.random.Generator, art: Artwork, card_width: int) -> Image:
    height = card_width * rng.uniform(0.2, 0.55)
    word = art.word(art.any_font(rng), pick(rng, _BANDS))
    page = np.zeros((round(height * 1.8), card_width * 5), np.uint8)
    start = int(rng.integers(word.shape[1] // 2))
    _write(page, word[:, start : start + round(len(word) * page.shape[1] / height)], 0, height * 0.4, height)
    if rng.random() < 0.6:
        page[: max(1, card_width // 30)] = page[-max(1, card_width // 30) :] = 255
    if rng.random() < 0.6:
        return _in_ink(page, _ink(rng))
    band = filled(page.shape[1], len(page), _ink(rng))  # outlined letters, or letters on a ribbon
    blend(band, filled(page.shape[1], len(page), any_colour(rng)), page)
    ribbon = np.full_like(page, 255) if rng.random() < 0.4 else cv2.dilate(page, np.ones((4, 4), np.uint8))
    return cv2.merge([band, ribbon])


def draw_arcs(felt: Image, rng: np.random.Generator, art: Artwork, card_width: float) -> None:
    """The bands of lettering that sweep round a table, between ruled lines."""
    side, font, shade = len(felt), art.any_font(rng), _ink(rng)
    center, radius = rng.uniform(-0.3, 1.3, 2) * side, rng.uniform(0.3, 0.9) * side
    y, x = np.mgrid[:side, :side].astype(np.float32) - center[::-1, None, None].astype(np.float32)
    distance, bearing = cv2.cartToPolar(x, y)
    for _ in range(rng.integers(1, 4)):
        height, word = card_width * rng.uniform(0.2, 0.5), art.word(font, pick(rng, _BANDS))
        strip = np.pad(resize(word, 2 * height * word.shape[1] / len(word), 2 * height), 6)
        strip[: rng.integers(4)] = 255
        along, out = bearing * np.float32(2 * radius) % strip.shape[1], (distance - np.float32(radius)) * 2
        blend(felt, filled(side, side, shade), cv2.remap(strip, along, out, cv2.INTER_LINEAR))
        radius, shade = radius + len(strip) / 2, shade if rng.random() < 0.6 else _ink(rng)


def _outline(rng: np.random.Generator) -> Floats:
    """A closed shape inside the unit circle: round, oval, a shield, a star or a polygon."""
    turn = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    match rng.integers(6):
        case 0 | 1:
            radius = np.ones_like(turn)
        case 2:
            radius = 1 + rng.uniform(0.05, 0.16) * np.sin(3 * turn)
        case 3:
            radius = 1 + rng.uniform(0.05, 0.3) * np.sin(rng.integers(5, 13) * turn)
        case _:
            sides = rng.choice([3, 4, 4, 4, 6, 8])
            radius = 1 / np.cos((turn + rng.choice([0, np.pi / sides])) % (2 * np.pi / sides) - np.pi / sides)
    squash = 1 if rng.random() < 0.75 else rng.uniform(0.5, 0.95)
    return np.asarray(
        np.column_stack([np.cos(turn), np.sin(turn) * squash]) * (radius / radius.max())[:, None]
    )


def _emblem(rng: np.random.Generator, art: Artwork, card_width: int) -> Image:
    """A bet circle, a side-bet circle or a logo: hollow or filled, with words or a picture in it."""
    side = round(card_width * np.exp(rng.uniform(np.log(0.5), np.log(2.2))))
    outline, line = _outline(rng), _ink(rng)
    image = np.zeros((side, side, 4), np.uint8)
    image[..., :3] = line
    thickness = max(1, round(card_width * rng.uniform(0.012, 0.06)))
    rings = [
        np.rint(side / 2 + outline * (side / 2 - thickness) * share).astype(np.int32) for share in (1, 0.84)
    ]
    if is_filled := rng.random() < 0.55:
        cv2.fillPoly(image, rings[:1], (*_ink(rng), 255), cv2.LINE_AA)
    cv2.polylines(
        image, rings[: rng.choice([0, 1, 1, 1, 2]) + (not is_filled)], True, (*line, 255), thickness, 16
    )
    font, count = art.any_font(rng), int(rng.integers(4))
    for row in range(count):
        word = (
            art.any_symbol(rng) if rng.random() < 0.7 / count else art.word(font, pick(rng, _PHRASES + _ODDS))
        )
        across = side * rng.uniform(0.4, 0.7)
        box = side / 2, side * (0.5 + (row - (count - 1) / 2) * 0.19), across
        down = min(across * len(word) / word.shape[1] * 1.3, side * 0.55 / count)
        paint, alpha = np.ascontiguousarray(image[..., :3]), cv2.merge([image[..., 3]] * 3)
        ink(paint, word, *box, down, any_colour(rng) if is_filled else line)
        ink(alpha, word, *box, down, (255, 255, 255))
        image = cv2.merge([paint, alpha[..., 0]])
    return image
