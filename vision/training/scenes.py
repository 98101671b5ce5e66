"""Training scenes: cards and chips lying as they do on tables, with each index, back and stack labelled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from table_state.cards import DECK, RANKS, SUITS, Card
from vision.drawing.backs import draw_cut_card
from vision.drawing.chips import DIAMETER
from vision.drawing.deck import Face, draw_face
from vision.drawing.hands import any_skin, draw_forearm
from vision.drawing.props import draw_arm
from vision.images import Floats, Image, resize
from vision.reading.crops import BACK, CUT, INDEX, NOTHING
from vision.training.artwork import FOREIGN, Artwork, pick
from vision.training.camera import photograph
from vision.training.clutter import background, chip_rack, joker, notice
from vision.training.felt_print import any_print
from vision.training.tabletop import Pose, Tabletop, any_sleeve, smeared

SIZE = 256
MOST_LABELS = 48
UNSURE = -1  # partly covered: taught neither as a card nor as nothing
STACK = CUT + 1
# The columns of a label. A stack's keypoints are its top and its foot, and its width is a chip's.
KIND, RANK, SUIT, WIDTH = 0, 1, 2, 3
KEYPOINTS, CENTER, AXIS = slice(4, 8), slice(8, 10), slice(10, 12)
_STUDIO_PITCH = 0.42  # of the way from a studio card's rank to the suit at its far end
_STEEPEST = np.radians(58)
_GRID = np.mgrid[-0.45:0.45:6j, -0.45:0.45:6j].reshape(2, -1).T
# The shares of its parts that must show for a thing to be labelled, and below which it is not there.
_CLEAR = {INDEX: (0.85, 0.66), BACK: (0.45,), CUT: (0.5,), STACK: (0.4,)}
_HIDDEN = {INDEX: (0.62, 0.3), BACK: (0.2,), CUT: (0.25,), STACK: (0.4,)}


@dataclass(frozen=True)
class HouseDeck:
    """Pictures of a casino's own cards, to be dealt among the drawn ones."""

    faces: Mapping[Card, Sequence[Face]] = field(default_factory=dict)
    backs: Sequence[Image] = ()


class _Laid(NamedTuple):
    layer: int
    parts: list[list[Floats]]  # points on each part that must show, in each of the places where it may
    label: Floats


class Scene(Tabletop):
    def __init__(self, rng: np.random.Generator, art: Artwork, house: HouseDeck) -> None:
        width = float(np.clip(np.exp(rng.normal(np.log(74), 0.25)), 46, 140))
        if rng.random() < 0.06:  # a close-up: sharper than any card seen at the working scale
            width = rng.uniform(140, 200)
        super().__init__(rng, art, background(rng, art, SIZE), width, oversample=1.4)
        self._house = house
        self._laid: list[_Laid] = []
        self._tilt(_STEEPEST * rng.random() ** 0.8 * (rng.random() < 0.75))

    def _tilt(self, angle: float) -> None:
        """Foreshortening about the middle; over so small a scene perspective is as good as affine."""
        squash, turn = np.sqrt(np.cos(angle)), _turn(self.rng.uniform(0, 360))
        linear = turn @ np.diag([squash, 1 / squash]) @ turn.T
        self.view = np.column_stack([linear, (np.eye(2) - linear) @ (SIZE / 2, SIZE / 2)])
        self.up = self.up * np.cos(angle) + turn[:, 0] * np.sin(angle) / squash

    def lay_face(self, face: Face, rank: int, suit: int, pose: Pose) -> None:
        matrix = self.lay(face.image, pose)
        for number, boxes in enumerate(face.indices):
            label = self._label(INDEX, face.image, matrix)
            label[RANK], label[SUIT] = rank, suit
            start, step = boxes[0, :2], boxes[1, :2] - boxes[0, :2]
            parts = [[box] for box in boxes]
            if np.hypot(*step) > 0.65 * face.image.shape[1]:  # a studio card: either of its suits will do
                step = step * _STUDIO_PITCH
                parts[1].append(face.indices[1 - number][1])
            label[KEYPOINTS] = _apply(matrix, np.array([start, start + step])).ravel()
            points = [[_apply(matrix, box[:2] + _GRID * box[2:]) for box in places] for places in parts]
            self._laid.append(_Laid(self.layers, points, label))

    def lay_whole(self, kind: int, image: Image, pose: Pose) -> None:
        matrix = self.lay(image, pose)
        label = self._label(kind, image, matrix)
        label[KEYPOINTS] = np.tile(label[CENTER], 2)  # it has no way up
        self._laid.append(_Laid(self.layers, [[_apply(matrix, (_GRID + 0.5) * image.shape[1::-1])]], label))

    def lay_court(self) -> None:
        """Its picture is small and round, and the likeliest thing to pass for a chip."""
        rng = self.rng
        card = pick(rng, [card for card in DECK if card.rank in "JQK"])
        design = replace(self.art.design(rng), court=lambda _: _any_court(rng, self.art, card))
        self.lay(draw_face(card, design, self.drawn_width).image, self.anywhere(margin=-40))

    def lay_hand(self) -> None:
        rng, house = self.rng, self._house
        design, back = self.art.design(rng), self.any_back()
        design, letters = self.art.in_foreign_letters(rng, design) if rng.random() < 0.14 else (design, {})
        face_down = pick(rng, [0.0, 0.0, 0.0, 0.0, 0.1, 0.2, 0.4, 0.7])
        if house.backs and rng.random() < 0.3:
            back, face_down = self._to_scale(Face(pick(rng, house.backs), np.zeros(0))).image, 0.5
        from_house = bool(house.faces) and rng.random() < 0.6
        deck = list(house.faces) if from_house else DECK
        if letters or design.ace_index != "usual":  # more of the cards that are out of the ordinary
            deck = [*deck, *(card for card in deck if card.rank in (letters or "A"))]
        card = pick(rng, deck)
        index = 0.38 if design.studio or from_house else design.margins[0] + design.rank_size[0] * 1.15
        for pose in hand_poses(rng, self.anywhere(margin=-55), self.card_width, index):
            kind, card = rng.random(), card if rng.random() < 0.1 else pick(rng, deck)
            rank, suit = RANKS.index(card.rank), SUITS.index(card.suit)
            if rng.random() < face_down:
                self.lay_whole(BACK, back, pose)
            elif kind < 0.06:
                self.lay_whole(CUT, draw_cut_card(rng, self.drawn_width), pose)
            elif kind < 0.075:
                self.lay(joker(rng, self.art, self.drawn_width), pose)
            elif from_house:
                self.lay_face(self._to_scale(pick(rng, house.faces[card])), rank, suit, pose)
            else:
                rank = len(RANKS) + FOREIGN.index(letters[card.rank]) if card.rank in letters else rank
                self.lay_face(draw_face(card, design, self.drawn_width), rank, suit, pose)

    def lay_furniture(self) -> None:
        """Print on the felt, and the signs and the rack that stand on it."""
        rng, width = self.rng, self.drawn_width
        for _ in range(pick(rng, [0, 1, 2, 3, 4])):
            self.lay(any_print(rng, self.art, width), self.anywhere(), shadow=False)
        for _ in range(rng.poisson(0.2)):
            self.lay(
                notice(rng, self.art, width) if rng.random() < 0.5 else chip_rack(rng, width), self.anywhere()
            )

    def lay_chips(self, wagers: float) -> None:
        for _ in range(self.rng.poisson(wagers)):
            center, angle = self.anywhere(margin=-10)
            for _ in range(pick(self.rng, [0, 0, 1, 1, 2])):  # a bet circle, and the house's name across it
                circle = center + self.rng.normal(0, self.card_width / 5, 2)
                self.lay(any_print(self.rng, self.art, self.drawn_width), (circle, angle), shadow=False)
            for top, foot in self.lay_stacks(center):
                label = np.zeros(AXIS.stop, np.float32)
                label[KIND], label[WIDTH] = STACK, DIAMETER * self.card_width
                label[KEYPOINTS], label[CENTER] = [*top, *foot], top
                points = top + _GRID * 0.75 * label[WIDTH] @ self.view[:, :2].T
                self._laid.append(_Laid(self.layers, [[points]], label))

    def lay_arms(self, arms: float) -> None:
        rng = self.rng
        for _ in range(rng.poisson(arms)):
            width = round(self.drawn_width * rng.uniform(0.9, 1.7))
            plain = rng.random() < 0.15
            arm = draw_arm(rng, width) if plain else draw_forearm(rng, width, any_skin(rng), any_sleeve(rng))
            if rng.random() < 0.2:
                arm = smeared(arm, width * rng.uniform(0.05, 0.2), rng.uniform(0, 180))
            # The hand and the cuff are what may pass for cards, so that end goes into the picture.
            center, angle = self.anywhere(margin=20)
            self.lay(arm, (center + _turn(angle) @ (0, self.card_width * rng.uniform(0.5, 3.2)), angle))

    def labels(self) -> Floats:
        """A row for each thing that shows, and then rows of NOTHING."""
        rows = np.zeros((MOST_LABELS, AXIS.stop), np.float32)
        showing = [label for label in map(self._as_it_shows, self._laid) if label[KIND] != NOTHING]
        rows[: len(showing)] = np.reshape(showing[:MOST_LABELS], (-1, AXIS.stop))
        return rows

    def _as_it_shows(self, laid: _Laid) -> Floats:
        shown = [max(self._share_showing(laid.layer, points) for points in places) for places in laid.parts]
        label, kind = laid.label, int(laid.label[KIND])
        if np.less(shown, _HIDDEN[kind]).any():
            label[KIND] = NOTHING
        elif np.less(shown, _CLEAR[kind]).any():
            label[KIND] = UNSURE
        return label

    def _to_scale(self, face: Face) -> Face:
        scale = self.drawn_width / face.image.shape[1]
        return Face(resize(face.image, self.drawn_width, len(face.image) * scale), face.indices * scale)

    def _label(self, kind: int, image: Image, matrix: Floats) -> Floats:
        label = np.zeros(AXIS.stop, np.float32)
        label[KIND], label[AXIS] = kind, matrix[:, 1] / np.hypot(*matrix[:, 1])
        label[CENTER] = _apply(matrix, (np.array(image.shape[1::-1]) - 1) / 2)
        # Averaged over how it may be turned, as `Layout.card_width` is.
        label[WIDTH] = self.card_width
        return label

    def _share_showing(self, layer: int, points: Floats) -> float:
        x, y = np.rint(points[((points >= 0) & (points <= SIZE - 1)).all(axis=1)]).astype(int).T
        return float((self.top[y, x] == layer).sum() / len(points))


def draw_cards(seed: int, art: Artwork, house: HouseDeck | None = None) -> tuple[Image, Floats]:
    """A scene for the reader, and its labels."""
    scene = Scene(rng := np.random.default_rng(seed), art, house or HouseDeck())
    scene.lay_furniture()
    scene.lay_chips(0.35)
    for _ in range(pick(rng, [0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3])):
        scene.lay_hand()
    scene.lay_arms(0.3)
    return photograph(scene.image, rng, scene.card_width), scene.labels()


def draw_chips(seed: int, art: Artwork) -> tuple[Image, Floats]:
    """A scene for the stack detector, and its labels."""
    scene = Scene(rng := np.random.default_rng(seed), art, HouseDeck())
    scene.lay_furniture()
    for lay in pick(rng, [[], [scene.lay_hand], [scene.lay_court], [scene.lay_court] * 2]):
        lay()
    scene.lay_chips(2.2)
    scene.lay_arms(0.7)  # for their watches
    # A camera that exposes for dark felt burns out a chip's pattern.
    burnt = cv2.convertScaleAbs(scene.image, alpha=rng.uniform(1.2, 2) if rng.random() < 0.15 else 1)
    return photograph(burnt, rng, scene.card_width), scene.labels()


def _any_court(rng: np.random.Generator, art: Artwork, card: Card) -> Image:
    """Half of a court picture, cut closer or with paper around it, and the same again upside down."""
    picture = resize(art.design(rng).court(card), 90, 150)
    left, top = rng.integers(0, (30, 45))
    half = picture[top : top + int(rng.integers(45, 90)), left : left + int(rng.integers(60, 90))]
    x, y = (rng.uniform(0, 0.25, 2) * half.shape[1]).astype(int).tolist()
    whole = np.vstack([half, half[::-1, ::-1]])
    return cv2.copyMakeBorder(whole, y, y, x, x, cv2.BORDER_CONSTANT, value=(255, 255, 255))


def _apply(matrix: Floats, points: Floats) -> Floats:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def _turn(degrees: float) -> Floats:
    return cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2]


def hand_poses(rng: np.random.Generator, start: Pose, width: float, index: float) -> Iterator[Pose]:
    """A lone card, a player's staircase, a dealer's row, a tight fan or a heap. `index` is its width."""
    center, angle = start
    count, bend, untidy = int(rng.integers(2, 5)), 0.0, 0.05
    step, signs = np.zeros(2), rng.choice([-1, 1], 2)
    match pick(rng, ["alone", "staircase", "staircase", "row", "fan", "heap"] + ["row"] * (index > 0.3)):
        case "alone":
            count = 1
        case "staircase":
            step = rng.uniform(0.2, 0.62, 2) * signs
        case "row":
            step[0], untidy = pick(rng, [rng.uniform(0.38, 0.65), rng.uniform(0.55, 1.25)]) * signs[0], 0.03
        case "fan":
            count, bend, untidy = int(rng.integers(4, 11 if index < 0.3 else 7)), rng.uniform(0, 10), 0.012
            # Leaning a card further over moves its top corner on, so its centre steps less.
            lean = min(np.radians(bend) * 0.5, index * 0.7)
            step[:] = index + rng.uniform(0, 0.12) - lean, rng.uniform(-0.06, 0.1)
        case _:
            bend, untidy = rng.uniform(0, 120), 0.5
    stride = step * width
    center = center - _turn(angle) @ stride * (count - 1) / 2
    for place in range(count):
        sideways = 90 if place == count - 1 and rng.random() < 0.12 else 0
        yield center + rng.normal(0, untidy * width, 2), angle + sideways + rng.normal(0, untidy * 80)
        center, angle = center + _turn(angle) @ stride, angle + bend
