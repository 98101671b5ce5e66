"""From corners to physical cards.

Each index says where it thinks its card's middle is. Indices that agree on that and on the face are one card,
unless they claim the same corner of it: then they are twins lying one over the other.
"""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from table_state.cards import RANKS
from vision.images import Floats
from vision.reading.classifier import Mark
from vision.reading.crops import INDEX

_MOST_APART = 0.62  # card widths between the middles that two indices of one card may claim
_ONE_MIDDLE = 0.25  # and between those that leave no doubt of it
_PARALLEL = np.cos(np.radians(45))  # generous, because perspective makes a card's sides converge
_DISAGREEMENT = 0.11  # card widths that one unit of log-disagreement on the face counts as


def distinct(marks: list[Mark]) -> list[Mark]:
    """One mark for each piece of print: the surest, with its face as all the good looks at it have it."""
    marks = sorted(marks, key=lambda mark: mark.certainty, reverse=True)
    looks = {mark: [mark] for mark in marks}
    for surer, mark in _pairs(marks, [mark.place for mark in marks], 0.5):
        if surer in looks and mark in looks and _same_print(mark, surer):
            looks[surer] += looks.pop(mark)
    return [_pooled(same) if len(same) > 1 else same[0] for same in looks.values()]


def _pooled(looks: list[Mark]) -> Mark:
    """The best of several looks flatters a doubtful index, so each counts by how sure it is."""
    weights = [look.certainty for look in looks]
    ranks = np.log(np.average([np.exp(look.ranks) for look in looks], axis=0, weights=weights))
    suits = np.log(np.average([np.exp(look.suits) for look in looks], axis=0, weights=weights))
    return replace(looks[0], ranks=ranks, suits=suits)


def group(marks: list[Mark]) -> list[list[Mark]]:
    """The marks of each physical card."""
    cards = {mark: [mark] for mark in marks}
    indices = [mark for mark in marks if mark.kind == INDEX]
    links = [(_apart(a, b), a, b) for a, b in _pairs(indices, [mark.center for mark in indices], 1.3)]
    for apart, a, b in sorted(links, key=lambda link: link[0]):
        ours, theirs = cards[a], cards[b]
        if apart < _MOST_APART and ours is not theirs and all(_fit(*pair) for pair in product(ours, theirs)):
            ours += theirs
            cards.update(dict.fromkeys(theirs, ours))
    return list({id(card): card for card in cards.values()}.values())


def side_by_side(a: Mark, b: Mark) -> bool:
    """Whether two indices of one size stand next to each other, the same way up."""
    near = 0.5 * a.pitch < math.dist(a.place, b.place) < 0.45 * b.width
    return near and 0.75 < a.pitch / b.pitch < 1.33 and float(a.down @ b.down) > 0.9


def _pairs(marks: list[Mark], places: list[Floats], reach: float) -> list[tuple[Mark, Mark]]:
    """Each mark with the later ones whose places lie within `reach` of its card's widths."""
    points = np.array([complex(*place) for place in places])
    near = np.abs(points[:, None] - points) < reach * np.array([mark.width for mark in marks])[:, None]
    return [(marks[a], marks[b]) for a, b in np.argwhere(np.triu(near, 1))]


def _same_print(a: Mark, b: Mark) -> bool:
    if (a.kind == INDEX) != (b.kind == INDEX):
        return False
    reach = 0.5 * max(a.pitch, b.pitch) if a.kind == INDEX else 0.3 * a.width
    return math.dist(a.place, b.place) < reach


def _distance(a: Mark, b: Mark) -> float:
    return float(np.hypot(*(a.center - b.center))) * 2 / (a.width + b.width)


def _apart(a: Mark, b: Mark) -> float:
    agreement = np.logaddexp.reduce(a.ranks + b.ranks) + np.logaddexp.reduce(a.suits + b.suits)
    # An index lying on another card may look for its middle on the wrong side. Its opposite corner knows.
    between = (a.place + b.place) / 2
    vouched = 0.35 + 2 * min(math.dist(between, mark.center) / mark.width for mark in (a, b))
    return min(_distance(a, b), vouched) - _DISAGREEMENT * float(agreement)


def _fit(a: Mark, b: Mark) -> bool:
    """Whether two indices could be different corners of one card."""
    facing = float(a.down @ b.down)
    step = (b.place - a.place) * 2 / (a.width + b.width)
    alike = a.ranks.argmax() == b.ranks.argmax() and a.suits.argmax() == b.suits.argmax()
    if abs(facing) < _PARALLEL:  # a no-peek ace may have one lying on its side
        is_ace = alike and RANKS[a.ranks.argmax()] == "A"
        return bool(is_ace and np.hypot(*step) > 0.4 and _distance(a, b) < _ONE_MIDDLE)
    if facing < 0:
        # Opposite ends point at each other. Shear can undo that, but leaves the middle between them.
        between = (a.place + b.place) / 2
        astride = all(math.dist(between, mark.center) < _ONE_MIDDLE * mark.width for mark in (a, b))
        return bool(step @ (a.down - b.down) / 2 > 0.25 or (astride and np.hypot(*step) > 0.5))
    # One end. The same corners of twins would claim middles as far apart as they are themselves.
    # Neighbours in a fan claim one middle too, so here the faces must agree.
    return bool(np.hypot(*step) > (0.3 if alike else 0.65) and _distance(a, b) < 0.7 * np.hypot(*step))
