"""The watcher, on drawn frames, with the real reader."""

import numpy as np
import pytest

from calibration.layout import parse_layout
from table_state.cards import RANKS, SUITS, parse_card
from table_state.observations import Clear, Covered, Gone, Seen
from vision.camera.frames import Frame
from vision.drawing.backs import draw_back
from vision.drawing.canvas import die_cut, filled, paste
from vision.drawing.deck import Design, draw_face
from vision.reader import Reader
from vision.watching.watcher import Watcher

PER_MM = 1.25
CORNERS = [(0, 0), (800, 0), (800, 560), (0, 560)]
LAYOUT = parse_layout(
    {
        "version": 1,
        "image_size": [1000, 700],
        "points": [{"mm": [x, y], "pixel": [x * PER_MM, y * PER_MM]} for x, y in CORNERS],
        "dealer": {"center": [400, 130]},
        "boxes": [{"number": 1, "center": [600, 480]}, {"number": 2, "center": [200, 480]}],
    }
)
SLEEVE = die_cut(filled(130, 600, (30, 28, 28)))
BLANK = die_cut(filled(79, 110, (240, 240, 240)))


def face(card):
    return draw_face(parse_card(card), Design(), 79).image


class Camera:
    def __init__(self, *things):
        self.reader, self.reads, self.time = Reader(), 0, 0.0
        self.watcher = Watcher(self, LAYOUT)
        self.first = self.show(*things)

    def read(self, image, width):
        self.reads += 1
        return self.reader.read(image, width)

    def show(self, *things, seconds=1.0, light=1.0):
        """Hold these things, each a picture and its place in millimetres, before the camera."""
        scene = filled(1000, 700, (60, 110, 30))
        for image, place in things:
            paste(scene, image, np.multiply(place, PER_MM), 0)
        picture, news = Frame.from_bgr(0, (scene * light).astype(np.uint8)), []
        for _ in range(round(seconds * 15)):
            self.time += 1 / 15
            news += self.watcher.see(Frame(self.time, picture.y, picture.u, picture.v))
        return news


def of(kind, news):
    return [observation for observation in news if isinstance(observation, kind)]


def named(news):
    return {
        (seen.spot, RANKS[np.argmax(seen.ranks)] + SUITS[np.argmax(seen.suits)] if seen.ranks else seen.face)
        for seen in of(Seen, news)
    }


def test_a_card_lands_is_left_alone_and_is_swept():
    camera = Camera()
    news = camera.show((face("9H"), (400, 130)))
    first, *later = of(Seen, news)
    assert (named(news), bool(later), of(Clear, news)[-1].spots) == ({(1, "9H")}, True, (1,))
    assert first.center == pytest.approx((400, 130), abs=5)
    assert first.angle == pytest.approx(90, abs=6)
    assert 0.4 < first.since <= 1.01 < first.time < 1.3
    reads = camera.reads
    assert (camera.show((face("9H"), (400, 130)), seconds=5), camera.reads) == ([], reads)
    assert [gone.spot for gone in of(Gone, camera.show())] == [1]


def test_a_card_passing_over_is_not_seen():
    camera = Camera()
    news = [o for x in range(100, 700, 25) for o in camera.show((face("9H"), (x, 300)), seconds=1 / 15)]
    assert news + camera.show() == []


def test_a_card_under_a_sleeve_is_covered_and_not_gone():
    camera, card = Camera(), (face("KS"), (400, 130))
    camera.show(card)
    news = camera.show(card, (SLEEVE, (400, 100)), seconds=3)
    assert (len(of(Covered, news)), of(Gone, news), of(Clear, news)[-1].spots) == (1, [], ())
    assert named(camera.show(card)) == {(1, "KS")}


def test_a_hole_card_is_turned_where_it_lies():
    camera = Camera()
    assert named(camera.show((draw_back(np.random.default_rng(1), 79), (330, 130)))) == {(1, "down")}
    assert named(camera.show((face("AS"), (330, 130)))) == {(2, "AS")}


def test_a_card_that_cannot_be_read_keeps_its_neighbour_from_being_clear():
    camera, card = Camera(), (face("6D"), (400, 130))
    camera.show(card)
    assert of(Clear, camera.show(card, (BLANK, (330, 130))))[-1].spots == ()


def test_cards_there_from_the_start_have_no_landing_time():
    camera = Camera((face("4C"), (560, 400)))
    assert {seen.since for seen in of(Seen, camera.first)} == {None}
    assert len(of(Gone, camera.show())) == 1


def test_a_change_of_light_moves_nothing():
    camera, card = Camera(), (face("QD"), (240, 400))
    camera.show(card)
    news = camera.show(card, light=0.55)
    assert (named(news), of(Gone, news)) == ({(1, "QD")}, [])
    assert len(of(Gone, camera.show(light=0.55))) == 1


def test_another_card_in_the_very_same_place_is_another_spot():
    camera = Camera()
    camera.show((face("KS"), (400, 130)))
    news = camera.show((face("6S"), (400, 130)))
    assert (named(news), [covered.spot for covered in of(Covered, news)]) == ({(2, "6S")}, [1])


def test_a_card_missed_at_first_is_looked_for_again_though_nothing_moves():
    camera = Camera()
    real = camera.read
    camera.read = lambda image, width: real(image, width) if camera.time > 1.3 else []
    assert named(camera.show((face("9H"), (400, 130)))) == {(1, "9H")}


def test_a_card_long_known_is_reported_again_beside_its_twin():
    camera, first = Camera(), (face("5D"), (400, 130))
    for light in (1, 0.7) * 8:
        camera.show(first, seconds=0.4, light=light)
    assert named(camera.show(first, (face("5D"), (364, 130)), light=0.7)) == {(1, "5D"), (2, "5D")}
