"""The watcher, on drawn frames, with the real reader."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from calibration.layout import parse_layout
from table_state.cards import RANKS, SUITS, parse_card
from table_state.observations import Clear, Covered, Gone, Seen
from vision.camera.frames import Frame
from vision.drawing.backs import draw_back
from vision.drawing.canvas import die_cut, filled, ink, paste
from vision.drawing.deck import Design, draw_face, plain_court
from vision.drawing.props import draw_chip, lettering
from vision.images import resize
from vision.reader import Reader
from vision.watching.watcher import Watcher

PER_MM = 1.25
GREEN, TAN, PALE = (60, 110, 30), (120, 160, 195), (185, 205, 212)
CORNERS = np.array([(0, 0), (800, 0), (800, 560), (0, 560)], np.float32)
SLEEVE = die_cut(filled(130, 600, (30, 28, 28)))
UNREADABLE = die_cut(filled(79, 110, (240, 240, 240)))
UNREADABLE[15:-15, 15:-15, :3] = resize(plain_court(parse_card("KS")), 49, 80)  # and no index


def face(card):
    return draw_face(parse_card(card), Design(), 79).image


def layout(pixels=CORNERS * PER_MM, mm=lambda place: place, **more):
    points = [
        {"mm": mm(at), "pixel": pixel} for at, pixel in zip(CORNERS.tolist(), pixels.tolist(), strict=True)
    ]
    boxes = [{"number": 1, "center": mm([600, 480])}, {"number": 2, "center": mm([200, 480])}]
    places = {"points": points, "dealer": {"center": mm([400, 130])}, "boxes": boxes}
    return parse_layout({"version": 1, "image_size": [1000, 700], **places, **more})


def printed_felt(cloth):
    felt = filled(1000, 700, cloth)
    ink(
        felt,
        lettering("BLACKJACK PAYS 3 TO 2"),
        500,
        330,
        700,
        34,
        (235, 235, 235) if sum(cloth) < 400 else (40, 40, 90),
    )
    for x in (250, 750):
        cv2.circle(felt, (x, 600), 55, (70, 200, 230), 3, cv2.LINE_AA)
    return felt


@cache
def reader():
    return Reader()


class Camera:
    def __init__(self, *things, cloth=GREEN, table=None, lens=lambda scene: scene):
        self.reads, self.time, self.felt, self.lens = 0, 0.0, printed_felt(cloth), lens
        self.watcher = Watcher(self, table or layout())
        self.first = self.show(*things)

    def read(self, image, width):
        self.reads += 1
        return reader().read(image, width)

    def show(self, *things, seconds=1.0, light=1.0, rate=15):
        """Hold these things, each a picture and its place in millimetres, before the camera."""
        scene = self.felt.copy()
        for image, place in things:
            paste(scene, image, np.multiply(place, PER_MM), 0)
        picture, news = Frame.from_bgr(0, self.lens((scene * light).astype(np.uint8))), []
        for _ in range(round(seconds * rate)):
            self.time += 1 / rate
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
    assert of(Clear, camera.show(card, (UNREADABLE, (330, 130))))[-1].spots == ()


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


@pytest.mark.parametrize("first", ["KS", "4C"])
def test_another_card_in_the_very_same_place_is_another_spot(first):
    camera = Camera()
    camera.show((face(first), (400, 130)), seconds=1.5)
    news = camera.show((face("6S"), (400, 130)), seconds=2.5)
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


@pytest.mark.parametrize("cloth", [GREEN, TAN, PALE])
@pytest.mark.parametrize("shade", [0.6, 0.85, 1.15])
def test_a_sleeve_in_a_shade_of_the_felt_takes_no_card_away(cloth, shade):
    camera, card = Camera(cloth=cloth), (face("KS"), (400, 130))
    assert named(camera.show(card)) == {(1, "KS")}
    sleeve = die_cut(filled(150, 800, tuple(min(round(part * shade), 255) for part in cloth)))
    news = camera.show(card, (sleeve, (400, 20)), seconds=2)
    assert (of(Gone, news), of(Clear, news)[-1].spots) == ([], ())
    assert named(camera.show(card)) == {(1, "KS")}
    assert [gone.spot for gone in of(Gone, camera.show())] == [1]


def test_a_card_that_was_called_gone_can_be_taken_back():
    camera, ours, theirs = Camera(), (face("KS"), (400, 130)), (face("4D"), (560, 400))
    number = next(spot for spot, card in named(camera.show(ours, theirs)) if card == "KS")
    assert [gone.spot for gone in of(Gone, camera.show(theirs, seconds=6))] == [number]  # a perfect disguise
    assert named(camera.show(ours, theirs)) == {(number, "KS")}


def test_the_same_face_in_the_same_place_a_round_later_is_another_card():
    camera, card = Camera(), (face("KS"), (400, 130))
    camera.show(card)
    camera.show(seconds=6)
    assert named(camera.show(card)) == {(2, "KS")}


def test_a_shadow_neither_hides_a_card_nor_keeps_it_from_going():
    camera, card = Camera(), (face("8C"), (400, 130))
    shadow = np.ones((700, 1000), np.float32)
    shadow[:420, 330:680] = 0.6
    light = cv2.GaussianBlur(shadow, (0, 0), 14)[..., None]
    news = camera.show(card, light=light)
    assert (named(news), of(Clear, news)[-1].spots) == ({(1, "8C")}, (1,))
    assert len(of(Gone, camera.show(light=light))) == 1


@pytest.mark.parametrize("thing", [UNREADABLE, SLEEVE], ids=["an unread card", "a sleeve"])
def test_nothing_becomes_felt_by_lying_still(thing):
    camera, lying = Camera(), (thing, (310, 110))
    camera.show(seconds=2)
    camera.show(lying, seconds=200, rate=1)
    news = camera.show(lying, (face("6D"), (400, 130)))
    number = next(spot for spot, card in named(news) if card == "6D")
    assert not any(number in clear.spots for clear in of(Clear, news))


def test_an_arm_in_the_first_picture_is_not_kept_as_felt():
    camera = Camera((SLEEVE, (400, 100)))
    camera.show((SLEEVE, (400, 100)), seconds=3)
    camera.show(seconds=14, rate=5)
    news = camera.show((face("9H"), (400, 130)))
    assert (of(Seen, news)[0].since, of(Clear, news)[-1].spots) == (pytest.approx(18, abs=0.1), (1,))
    assert len(of(Gone, camera.show())) == 1


def test_an_area_to_ignore_is_not_read_and_a_row_that_may_run_into_it_is_not_clear():
    table = layout(ignore=[{"polygon": [[0, 0], [340, 0], [340, 220], [0, 220]]}])
    news = Camera(table=table).show((face("9H"), (400, 130)), (face("2S"), (250, 130)))
    assert (named(news), of(Clear, news)) == ({(1, "9H")}, [])


def test_a_layout_whose_y_runs_up_the_picture():
    news = Camera(table=layout(mm=lambda place: [place[0], 560 - place[1]])).show((face("JD"), (560, 400)))
    assert named(news) == {(1, "JD")}
    assert of(Seen, news)[0].center == pytest.approx((560, 160), abs=4)


def test_a_card_far_to_the_side_of_a_tilted_camera_is_one_card_in_its_true_place():
    pixels = np.array([(190, 120), (810, 120), (1150, 600), (-150, 600)], np.float32)
    tilt = cv2.getPerspectiveTransform(CORNERS * PER_MM, pixels)
    camera = Camera(table=layout(pixels), lens=lambda scene: cv2.warpPerspective(scene, tilt, (1000, 700)))
    news = camera.show((face("7C"), (120, 380)))
    assert named(news) == {(1, "7C")}
    assert (*of(Seen, news)[0].center, of(Seen, news)[0].angle) == pytest.approx((120, 380, 90), abs=5)


def test_a_camera_that_goes_into_its_night_mode_loses_nothing():
    camera, card = Camera(), (face("QD"), (400, 130))
    camera.show(card)
    camera.lens = lambda scene: cv2.cvtColor(cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    news = camera.show(card, (face("5S"), (320, 130)))
    assert (of(Gone, news), of(Clear, news)[-1].spots) == ([], (1, 2))
    assert len(of(Gone, camera.show())) == 2


def test_chips_beside_a_card_leave_it_clear():
    camera, rng = Camera(), np.random.default_rng(0)
    chips = [(draw_chip(rng, 49), place) for place in [(345, 110), (345, 152)]]
    news = camera.show((face("6D"), (400, 130)), *chips)
    assert (named(news), of(Clear, news)[-1].spots) == ({(1, "6D")}, (1,))


@pytest.mark.parametrize("seed", range(4))
def test_a_card_laid_against_a_heap_of_chips_is_clear(seed):
    camera, rng = Camera(), np.random.default_rng(seed)
    chips = [(draw_chip(rng, 49), (x, y)) for x in (351, 449) for y in (110, 150)]
    camera.show(*chips)
    assert [clear.spots for clear in of(Clear, camera.show((face("6D"), (400, 130)), *chips))][-1:] == [(1,)]


def test_a_card_that_cannot_be_read_is_in_the_way_on_top_of_chips():
    camera, rng = Camera(), np.random.default_rng(0)
    lying = [(face("6D"), (400, 130)), *((draw_chip(rng, 49), (475, y)) for y in (110, 150))]
    camera.show(*lying[1:])
    camera.show(*lying)
    assert 1 not in of(Clear, camera.show(*lying, (UNREADABLE, (470, 130)), seconds=3))[-1].spots


def test_a_card_that_lands_mostly_on_another_is_dated():
    camera, first = Camera(), (face("6D"), (400, 300))
    camera.show(first, seconds=3)
    landed, news = camera.time, camera.show(first, (face("9S"), (411, 289)))
    assert next(seen.since for seen in of(Seen, news) if seen.spot == 2) == pytest.approx(landed, abs=0.1)


def test_a_card_has_a_landing_time_though_most_of_its_place_never_showed_felt():
    camera = Camera((SLEEVE, (378, 60)))
    landed, news = camera.time, camera.show((face("9H"), (415, 130)))
    assert of(Seen, news)[0].since == pytest.approx(landed, abs=0.1)


@pytest.mark.parametrize("nudge", [4, 8, 15])
def test_a_card_that_is_read_only_after_a_nudge_is_not_dated_by_the_nudge(nudge):
    camera, up = Camera(), (face("6D"), (400, 130))
    camera.show(up)
    landed = camera.time
    camera.show(up, (UNREADABLE, (328, 130)), seconds=1.5)
    news = camera.show(up, (face("2S"), (328, 130 + nudge)))
    assert next(seen.since for seen in of(Seen, news) if seen.spot == 2) <= landed


@pytest.mark.parametrize("place", [(402, 130), (260, 130)], ids=["on top of it", "well along its row"])
def test_a_card_that_cannot_be_read_is_in_the_way_wherever_it_lies(place):
    camera, card = Camera(), (face("6D"), (400, 130))
    camera.show(card)
    assert 1 not in of(Clear, camera.show(card, (UNREADABLE, place), seconds=3))[-1].spots


def test_the_middle_of_a_wide_plain_sleeve_is_no_felt():
    camera, card = Camera(), (face("KS"), (400, 130))
    camera.show(card)
    sleeve = die_cut(filled(300, 500, tuple(round(part * 0.8) for part in GREEN)))
    assert of(Gone, camera.show(card, (sleeve, (400, 80)), seconds=2)) == []


@pytest.mark.parametrize("aside", [-18, -10, 12])
def test_an_unread_card_that_lies_mostly_on_a_known_one_is_in_the_way(aside):
    camera, card = Camera(), (face("6D"), (400, 130))
    camera.show(card)
    assert 1 not in of(Clear, camera.show(card, (UNREADABLE, (400 + aside, 130)), seconds=3))[-1].spots


def test_a_deck_that_cannot_be_read_is_a_trouble_until_cards_are_read_again():
    camera, places = Camera(), [(x, y) for x in (200, 330, 460, 590) for y in (130, 380)]
    for dealt in range(len(places)):
        assert bool(camera.watcher.trouble) == (dealt >= 7)
        camera.show(*((UNREADABLE, place) for place in places[: dealt + 1]), seconds=1.2, rate=10)
    camera.show()
    camera.show(*((face("9H"), place) for place in places))
    assert not camera.watcher.trouble


def test_one_unread_thing_is_no_trouble_however_often_an_arm_passes_over_it():
    camera, thing = Camera(), (UNREADABLE, (400, 130))
    for _ in range(9):
        camera.show(thing, rate=10)
        camera.show(thing, (SLEEVE, (400, 100)), seconds=0.3, rate=10)
    assert not camera.watcher.trouble


def test_another_card_in_the_same_place_is_another_spot_though_only_one_index_shows():
    camera = Camera()
    camera.show((face("5C"), (400, 130)), seconds=1.5)
    news = camera.show((face("4H"), (400, 130)), (face("9S"), (425, 160)), seconds=2.5)
    assert {card: spot > 1 for spot, card in named(news)} == {"4H": True, "9S": True}


def test_another_card_in_the_same_place_is_another_spot_though_neither_was_ever_seen_whole():
    camera, over = Camera(), (face("9S"), (425, 160))
    camera.show((face("5C"), (400, 130)), over, seconds=1.5)
    news = camera.show((face("4H"), (400, 130)), over, seconds=2.5)
    assert [spot for spot, card in named(news) if card == "4H"] == [3]


def test_a_plain_index_of_another_rank_where_a_card_was_covered_is_another_spot():
    camera = Camera()
    camera.show((face("6C"), (400, 130)), seconds=1.5)
    camera.show((face("6C"), (400, 130)), (SLEEVE, (400, 100)))
    camera.read = lambda image, width: [
        replace(it, presence=0.8, marks=it.marks[:1]) for it in reader().read(image, width)
    ]
    news = camera.show((face("AC"), (400, 130)), seconds=2.5)
    assert named(news) == {(2, "AC")}


def test_a_poor_first_look_does_not_make_another_card_the_one_that_lay_there():
    camera = Camera()
    camera.show((face("2S"), (400, 130)), seconds=1.5)
    camera.show((face("2S"), (400, 130)), (SLEEVE, (400, 100)))
    looks = []

    def read(image, width):
        looks.extend(reads := reader().read(image, width))
        blurred = [replace(it, ranks=0.8 * it.ranks + 0.2 / 13, marks=it.marks[:1]) for it in reads]
        return blurred if len(looks) == 1 else reads

    camera.read = read
    news = camera.show((face("KC"), (400, 130)), seconds=2.5)
    assert named(news) == {(2, "KC")}
