"""Scenes for the felt network: a table now, the same table when empty, and what covers each place."""

import cv2
import numpy as np

from table_state.cards import DECK
from vision.drawing.backs import draw_cut_card
from vision.drawing.canvas import Colour, any_colour, blend, colour, die_cut, filled
from vision.drawing.deck import draw_face
from vision.drawing.hands import any_skin, draw_forearm
from vision.images import Floats, Image, Mask, resize
from vision.training.artwork import Artwork, pick
from vision.training.camera import night_mode, smooth_noise
from vision.training.clutter import FELTS, chip_rack, notice
from vision.training.felt_print import any_print, draw_arcs
from vision.training.scenes import hand_poses
from vision.training.tabletop import Pose, Tabletop, any_sleeve, smeared
from vision.watching.felt_network import ARM, CARD, CHIP, FELT

SIZE = 256  # drawn at twice the resolution of the watcher's grid, as frames are sampled
_CARD_WIDTH = 21.0
_BLACK = np.array([16, 128, 128])


class _Table(Tabletop):
    def __init__(self, rng: np.random.Generator, art: Artwork, image: Image, cloth: Colour) -> None:
        super().__init__(rng, art, image, _CARD_WIDTH * rng.uniform(0.85, 1.15), oversample=1.9)
        self.up = rng.normal(0, 0.65, 2)
        self._cloth = cloth
        self._covers = [FELT]  # of each layer
        self.printed: list[Floats] = []  # the middles of the print, where wagers are often put

    @property
    def covers(self) -> Mask:
        return np.asarray(np.array(self._covers, np.uint8)[self.top])

    def _call_it(self, cover: int) -> None:
        self._covers += [cover] * (self.layers + 1 - len(self._covers))

    def lay_furniture(self) -> None:
        rng, width = self.rng, self.drawn_width
        for _ in range(pick(rng, [0, 1, 2, 4])):
            center, shade = (
                rng.integers(-20, SIZE + 20, 2).tolist(),
                pick(rng, [(230, 230, 230), any_colour(rng)]),
            )
            cv2.circle(
                self.image,
                center,
                pick(rng, [15, 15, int(rng.integers(12, 220))]),
                shade,
                int(rng.integers(1, 3)),
                16,
            )
        if rng.random() < 0.6:
            draw_arcs(self.image, rng, self.art, self.card_width)
        prints = [any_print(rng, self.art, width) for _ in range(pick(rng, [0, 2, 4, 6]))]
        for thing in prints * int(rng.integers(1, 7)):
            self.lay(thing, pose := self.anywhere(), shadow=False)
            self.printed.append(pose[0])
        if rng.random() < 0.5:  # the rail, or the tray with its chips
            pose = self._from_outside(rng.uniform(0, 45) - 75)
            self.lay(die_cut(filled(900, 290, colour(rng.uniform(0, 90) + rng.normal(0, 12, 3)))), pose)
            for _ in range(rng.integers(3)):
                self.lay(chip_rack(rng, width), (pose[0] + rng.normal(0, 40, 2), pose[1]))

    def lay_play(self, hands: int, wagers: int, arms: int) -> None:
        rng = self.rng
        design, back = self.art.design(rng), self.any_back()
        if rng.random() < 0.15:  # a back in the colour of the felt
            back[..., :3] = np.clip(
                (back[..., :3] - back[..., :3].mean(axis=(0, 1))) * 0.5 + self._cloth, 0, 255
            )
        faces = [draw_face(pick(rng, DECK), design, self.drawn_width).image for _ in range(4 * bool(hands))]
        places = []
        for _ in range(hands):
            for pose in hand_poses(rng, self.anywhere(), self.card_width, 0.35):
                places.append(pose[0])
                cut = rng.random() < 0.03
                self.lay(draw_cut_card(rng, self.drawn_width) if cut else pick(rng, [*faces, back]), pose)
        self._call_it(CARD)
        for _ in range(wagers):
            turn = rng.uniform(0, 2 * np.pi)
            aside = np.array([np.cos(turn), np.sin(turn)]) * self.card_width * rng.uniform(0.7, 1.4)
            on_print = [pick(rng, self.printed) + aside / 5] if self.printed else []
            by_a_card = [pick(rng, places) + aside] if places else []  # as side bets lie
            list(self.lay_stacks(pick(rng, [self.anywhere()[0], *(on_print + by_a_card) * 2])))
        self._call_it(CHIP)
        if arms and rng.random() < 0.15:  # a banknote, a phone
            self.lay(notice(rng, self.art, self.drawn_width), self.anywhere())
        for _ in range(arms):
            self._lay_arm()
        self._call_it(ARM)

    def cast_shadow(self, thing: Image, pose: Pose) -> None:
        rng = self.rng
        silhouette = _Table(rng, self.art, filled(SIZE, SIZE, (0, 0, 0)), self._cloth)
        silhouette.lay(thing, pose, shadow=False)
        shape = cv2.GaussianBlur((silhouette.top > 0).astype(np.float32), (0, 0), np.exp(rng.uniform(0, 2.4)))
        dark = cv2.transform(self.image, np.diag(rng.uniform(0.4, 0.9) * rng.normal(1, 0.03, 3)))
        blend(self.image, dark, shape * 255)

    def any_arm(self) -> Image:
        """A third of them are as near the felt's colour as can be."""
        rng, width = self.rng, self.drawn_width * self.rng.uniform(1.1, 1.9)
        like_felt = colour(
            np.multiply(self._cloth, pick(rng, [1, rng.uniform(0.45, 1.4), rng.uniform(0.5, 0.8)]))
        )
        camouflaged = rng.random() < 0.35
        sleeve = like_felt if camouflaged else any_sleeve(rng)
        if rng.random() < (0.4 if camouflaged else 0.1):  # no hand shows
            arm = np.zeros((round(width * 9), round(width * 1.2) + 4, 4), np.uint8)
            arm[..., :3] = sleeve or any_skin(rng)
            middle = arm.shape[1] // 2
            cv2.line(
                arm, (middle, middle), (middle, len(arm)), (*arm[0, 0, :3].tolist(), 255), 2 * middle - 4
            )
            return arm
        arm = draw_forearm(rng, width, like_felt if rng.random() < 0.1 else any_skin(rng), sleeve)
        return cv2.copyMakeBorder(arm, 0, len(arm) // 2, 0, 0, cv2.BORDER_REPLICATE)

    def _lay_arm(self) -> None:
        rng, arm = self.rng, self.any_arm()
        length = len(arm) * self.card_width / self.drawn_width
        center, angle = self._from_outside(length * (0.1 + 0.9 * rng.random() ** 1.5 - 0.5))
        if rng.random() < 0.7:
            self.cast_shadow(arm, (center + rng.normal(0, pick(rng, [3, 12]), 2), angle + rng.normal(0, 4)))
        if rng.random() < 0.25:
            arm = smeared(arm, rng.uniform(2, 22), rng.uniform(0, 180))
        self.lay(arm, (center, angle), shadow=rng.random() < 0.5)

    def _from_outside(self, depth: float) -> Pose:
        """A place this far in from the edge, and the angle at which a thing's top points inward."""
        bearing = self.rng.uniform(0, 2 * np.pi)
        inward = np.array([np.sin(bearing), -np.cos(bearing)])
        edge = SIZE / 2 - inward * SIZE / 2 / np.abs(inward).max()
        return edge + inward * depth + inward[::-1] * (1, -1) * self.rng.normal(0, 45), np.degrees(bearing)


def draw_felt(seed: int, art: Artwork) -> tuple[Image, Mask]:
    """Planes as the felt network takes them, and the cover of each sample."""
    rng = np.random.default_rng(seed)
    cloth = colour(np.add(pick(rng, [*FELTS, any_skin(rng), any_colour(rng)]), rng.normal(0, 16, 3)))
    weave = sum(
        smooth_noise(rng, cells, SIZE) * rng.uniform(0, most) ** 2 for cells, most in ((12, 2), (128, 2.2))
    )
    image = np.clip(np.add(cloth, np.asarray(weave)[..., None]), 0, 255).astype(np.uint8)
    (bare := _Table(rng, art, image, cloth)).lay_furniture()
    now, empty = (_Table(rng, art, image.copy(), cloth) for _ in range(2))
    now.printed = empty.printed = bare.printed
    now.lay_play(pick(rng, [0, 1, 2, 3, 5]), pick(rng, [0, 2, 3, 5]), pick(rng, [0, 1, 1, 2, 3]))
    if rng.random() < 0.35:  # what was taken for the empty felt was not quite
        empty.lay_play(pick(rng, [0, 0, 1]), pick(rng, [0, 1, 3]), pick(rng, [0, 1]))
    for table, chance in ((now, 0.55), (empty, 0.25)):
        if rng.random() < chance:  # of someone out of the picture
            shape = _any_body(rng) if rng.random() < 0.75 else table.any_arm()
            table.cast_shadow(shape, table.anywhere(margin=30))
    pictures = _film(now.image, empty.image, rng)
    _patch_together(pictures[1], rng)
    _forget_places(pictures[1], rng)
    return np.dstack(pictures), now.covers[::2, ::2]


def _any_body(rng: np.random.Generator) -> Image:
    body = die_cut(filled(int(rng.integers(50, 300)), int(rng.integers(80, 600)), (0, 0, 0)))
    if rng.random() < 0.6:  # a head, or round shoulders
        middle, body[..., 3] = (body.shape[1] // 2, len(body) // 2), 0
        cv2.ellipse(body, middle, middle, 0, 0, 360, (0, 0, 0, 255), -1)
    return body


def _film(now: Image, empty: Image, rng: np.random.Generator) -> list[Image]:
    """Both pictures through one camera, whose light, aim and mode may have changed between them."""
    lamp = rng.uniform(0.45, 1.15) * (1 + smooth_noise(rng, 3, SIZE) * rng.uniform(0, 0.2))
    blur, noise, quality = 0.2 + rng.random() ** 2, rng.uniform(0, 2) ** 2, int(rng.integers(35, 98))
    grey, mode = night_mode(rng), rng.random()
    change = pick(rng, [0.01, 0.03, 0.1, 0.25])
    pictures = []
    for image, is_grey in ((now, mode < 0.14), (empty, mode < 0.11 or mode > 0.97)):
        light = lamp * rng.lognormal(0, change) * (1 + smooth_noise(rng, 3, SIZE) * change * 0.3)
        mix = np.diag(rng.normal(1, change * 0.2, 3)) if not is_grey else grey
        lit = cv2.transform(image, mix) * light[..., None].astype(np.float32)
        shake = np.column_stack([np.eye(2), rng.normal(0, pick(rng, [0, 0.1, 0.5]), 2)])
        lit = cv2.warpAffine(cv2.GaussianBlur(lit, (0, 0), blur), shake, (SIZE, SIZE), borderMode=1)
        lit = lit + rng.standard_normal((SIZE, SIZE, 1), np.float32) * noise
        jpeg = cv2.imencode(
            ".jpg", np.clip(lit, 0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, quality]
        )
        coded = cv2.cvtColor(np.asarray(cv2.imdecode(jpeg[1], cv2.IMREAD_COLOR)), cv2.COLOR_BGR2YCrCb)
        in_video_range = np.array([[0.859, 0, 0, 16], [0, 0, 0.878, 15.6], [0, 0.878, 0, 15.6]])
        pictures.append(cv2.transform(resize(coded, SIZE / 2, SIZE / 2), in_video_range))
    return pictures


def _patch_together(empty: Image, rng: np.random.Generator) -> None:
    """The empty felt is learnt a place at a time, each in the light of its moment."""
    for _ in range(pick(rng, [0, 0, 1, 2])):
        ragged = smooth_noise(rng, int(rng.integers(3, 14)), SIZE) + smooth_noise(rng, 60, SIZE) / 4
        patch, gain = ragged[::2, ::2] > rng.uniform(0.3, 1.5), rng.lognormal(0, 0.15)
        empty[patch] = np.clip((empty[patch] - _BLACK) * gain + _BLACK, 0, 255)


def _forget_places(empty: Image, rng: np.random.Generator) -> None:
    """Plain cloth stands in where the empty felt has not been seen: under a few cards, or everywhere."""
    cloth = np.median(empty, axis=(0, 1))
    if rng.random() < 0.05:
        empty[:] = cloth
    for _ in range(pick(rng, [0, 0, 0, 3, 8])):
        box = tuple(rng.uniform(0, len(empty), 2)), tuple(rng.uniform(10, 28, 2)), rng.uniform(0, 180)
        cv2.fillConvexPoly(empty, cv2.boxPoints(box).astype(np.int32), cloth.tolist())
