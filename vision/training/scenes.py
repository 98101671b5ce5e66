"""Training scenes: cards lying as they do on tables, with a label for each index and back."""

from collections.abc import Iterator

import cv2
import numpy as np

from table_state.cards import DECK, RANKS, SUITS
from vision.drawing.backs import draw_back, draw_cut_card
from vision.drawing.canvas import placement, stamp
from vision.drawing.deck import Design, draw_face
from vision.drawing.props import draw_arm, draw_chip
from vision.images import Floats, Image, resize
from vision.reading.crops import BACK, CUT, INDEX, NOTHING, whole_card_keypoints
from vision.training.artwork import Artwork, pick, sheet
from vision.training.camera import photograph
from vision.training.clutter import background, bet_circle, chip_rack, joker, notice

SIZE = 256
UNSURE = -1  # partly covered: taught neither as a card nor as nothing
LABEL = np.dtype(
    [
        ("scene", np.int32),
        ("kind", np.int8),
        ("rank", np.int8),
        ("suit", np.int8),
        ("keypoints", np.float32, (2, 2)),
        ("center", np.float32, 2),
        ("axis", np.float32, 2),  # along the card's long side
        ("width", np.float32),
    ]
)
_OVERSAMPLE = 1.4
_GRID = np.mgrid[-0.45:0.45:6j, -0.45:0.45:6j].reshape(2, -1).T

Pose = tuple[Floats, float]  # centre and angle


class Scene:
    """A picture being built up, which remembers what lies on top at each pixel."""

    def __init__(self, rng: np.random.Generator, art: Artwork) -> None:
        self.rng, self.art = rng, art
        self.card_width = float(np.clip(np.exp(rng.normal(np.log(80), 0.25)), 50, 140))
        if rng.random() < 0.08:  # a close-up: sharper than any card seen at the working scale
            self.card_width = rng.uniform(140, 200)
        self.image = background(rng, art, SIZE)
        self._top = np.zeros((SIZE, SIZE), np.uint8)
        self._layers = 0
        self._labels: list[tuple[int, list[Floats], Floats]] = []
        self._shadow = rng.uniform(0, 0.45)
        self._drawn_width = round(self.card_width * _OVERSAMPLE)
        self._tilt = _tilt(rng)

    def lay(self, thing: Image, pose: Pose) -> Floats:
        """Put a thing on top of all else; give the map from its pixels to the scene's."""
        matrix = self._tilt @ np.vstack(
            [placement(thing, tuple(pose[0]), pose[1], 1 / _OVERSAMPLE), (0, 0, 1)]
        )
        window, alpha = stamp(self.image, thing, matrix, self._shadow)
        self._layers += 1
        self._top[window][alpha > 127] = self._layers
        return np.asarray(matrix)

    def lay_face(self, design: Design, number: int, pose: Pose) -> None:
        card = DECK[number]
        face = draw_face(card, design, self._drawn_width)
        matrix = self.lay(face.image, pose)
        for boxes in face.indices:
            label = self._label(INDEX, face.image, matrix)
            label["rank"], label["suit"] = RANKS.index(card.rank), SUITS.index(card.suit)
            label["keypoints"] = _apply(matrix, boxes[:, :2])
            self._labels.append(
                (self._layers, [_apply(matrix, box[:2] + _GRID * box[2:]) for box in boxes], label)
            )

    def lay_whole(self, kind: int, image: Image, pose: Pose) -> None:
        matrix = self.lay(image, pose)
        label = self._label(kind, image, matrix)
        label["keypoints"] = whole_card_keypoints(label["center"], float(label["width"]))
        self._labels.append((self._layers, [_apply(matrix, (_GRID + 0.5) * image.shape[1::-1])], label))

    def lay_group(self) -> None:
        rng = self.rng
        design, back = self.art.design(rng), self._back()
        face_down = pick(rng, [0.0, 0.0, 0.0, 0.0, 0.1, 0.2, 0.4, 0.7])
        number = int(rng.integers(52))
        for pose in _poses(rng, self.card_width, design):
            kind = rng.random()
            number = number if rng.random() < 0.08 else int(rng.integers(52))
            if rng.random() < face_down:
                self.lay_whole(BACK, back, pose)
            elif kind < 0.03:
                self.lay_whole(CUT, draw_cut_card(rng, self._drawn_width), pose)
            elif kind < 0.055:
                self.lay(joker(rng, self.art, self._drawn_width), pose)
            else:
                self.lay_face(design, number, pose)

    def lay_props(self, chips: float, arms: float, notices: float) -> None:
        rng, width = self.rng, self._drawn_width
        for _ in range(rng.poisson(notices)):
            self.lay(
                notice(rng, self.art, width) if rng.random() < 0.75 else chip_rack(rng, width), _anywhere(rng)
            )
        for _ in range(rng.poisson(chips)):
            chip, (center, angle) = draw_chip(rng, round(width * rng.uniform(0.5, 0.7))), _anywhere(rng)
            if notices and rng.random() < 0.5:
                self.lay(bet_circle(rng, width), (center + rng.normal(0, 5, 2), angle))
            lean = rng.normal(0, pick(rng, [2, 2, 16]), 2)
            for height in range(rng.integers(4)):
                self.lay(chip, (center + height * lean, angle + height * 40))
        for _ in range(rng.poisson(arms)):
            self.lay(draw_arm(rng, round(width * rng.uniform(0.9, 1.4))), _anywhere(rng, margin=90))

    def labels(self) -> Floats:
        for layer, parts, label in self._labels:
            shown = [self._share_showing(layer, points) for points in parts]
            clear, hidden = ((0.85, 0.66), (0.62, 0.3)) if label["kind"] == INDEX else ((0.55,), (0.25,))
            if np.less(shown, hidden).any():
                label["kind"] = NOTHING
            elif np.less(shown, clear).any():
                label["kind"] = UNSURE
        return np.array([label for *_, label in self._labels if label["kind"] != NOTHING], LABEL)

    def _back(self) -> Image:
        width = self._drawn_width
        if self.art.decks and self.rng.random() < 0.3:
            image = resize(sheet(pick(self.rng, self.art.decks))[4][2], width, width * 1.43)
            return np.ascontiguousarray(image[..., [*self.rng.permutation(3), 3]])
        return draw_back(self.rng, width)

    def _label(self, kind: int, image: Image, matrix: Floats) -> Floats:
        label = np.zeros((), LABEL)
        label["kind"], label["axis"] = kind, matrix[:, 1] / np.hypot(*matrix[:, 1])
        label["center"] = _apply(matrix, (np.array(image.shape[1::-1]) - 1) / 2)
        label["width"] = np.hypot(*matrix[:, 0]) * image.shape[1]
        return label

    def _share_showing(self, layer: int, points: Floats) -> float:
        x, y = np.rint(points[((points >= 0) & (points <= SIZE - 1)).all(axis=1)]).astype(int).T
        return float((self._top[y, x] == layer).sum() / len(points))


def draw_scene(seed: int, art: Artwork) -> tuple[Image, Floats]:
    rng = np.random.default_rng(seed)
    scene = Scene(rng, art)
    scene.lay_props(chips=0.9, arms=0.05, notices=0.25)
    for _ in range(pick(rng, [0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3])):
        scene.lay_group()
    scene.lay_props(chips=0.15, arms=0.17, notices=0)
    return photograph(scene.image, rng, scene.card_width), scene.labels()


def _apply(matrix: Floats, points: Floats) -> Floats:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def _turn(degrees: float) -> Floats:
    return cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2]


def _tilt(rng: np.random.Generator) -> Floats:
    """Foreshortening about the middle; over so small a scene perspective is as good as affine."""
    squash = np.sqrt(1 - 0.4 * rng.random() ** 2.2)
    turn = _turn(rng.uniform(0, 180))
    linear = turn @ np.diag([squash, 1 / squash]) @ turn.T
    return np.column_stack([linear, (np.eye(2) - linear) @ (SIZE / 2, SIZE / 2)])


def _anywhere(rng: np.random.Generator, margin: float = 0) -> Pose:
    return rng.uniform(-margin, SIZE + margin, 2), rng.uniform(0, 360)


def _poses(rng: np.random.Generator, width: float, design: Design) -> Iterator[Pose]:
    """A lone card, a player's staircase, a dealer's row, a tight fan or a heap."""
    center, angle = _anywhere(rng, margin=-55)
    index = design.margins[0] + design.rank_size[0] * 1.15
    count, bend, untidy = int(rng.integers(2, 5)), 0.0, 0.05
    step, signs = np.zeros(2), rng.choice([-1, 1], 2)
    match pick(rng, ["alone", "staircase", "row", "fan", "heap"]):
        case "alone":
            count = 1
        case "staircase":
            step = rng.uniform(0.2, 0.55, 2) * signs
        case "row":
            step[0] = rng.uniform(0.55, 1.25) * signs[0]
        case "fan":
            count, bend, untidy = int(rng.integers(4, 11)), rng.uniform(0, 10), 0.012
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
