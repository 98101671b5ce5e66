"""The shipped reader, on drawn scenes."""

import cv2
import numpy as np
import pytest

from table_state.cards import DECK, parse_card
from table_state.felt import turn_between
from vision.drawing.backs import draw_back, draw_cut_card
from vision.drawing.canvas import die_cut, filled, ink, paste
from vision.drawing.deck import Design, draw_face
from vision.drawing.hands import any_skin, draw_forearm
from vision.drawing.props import draw_arm, draw_chip, lettering
from vision.drawing.studio import Studio
from vision.images import resize
from vision.reader import Reader
from vision.reading.classifier import Mark
from vision.reading.crops import INDEX
from vision.reading.grouping import group

FELT = (60, 110, 30)
JUMBO = Design(rank_size=(0.19, 0.3), suit_size=(0.19, 0.21))
FOUR_COLOURS = Design(inks=((20, 20, 20), (40, 30, 205), (200, 80, 20), (40, 140, 20)))


@pytest.fixture(scope="module")
def reader():
    return Reader()


def lay(scene, card, center, angle=0, design=None):
    paste(scene, draw_face(parse_card(card), design or Design(), 140).image, center, angle, 90 / 140)


def names(cards):
    return sorted(str(card.card) if card.face == "up" else card.face for card in cards)


@pytest.mark.parametrize("design", [Design(), Design(corners=4), JUMBO, FOUR_COLOURS], ids=range(4))
def test_a_whole_deck_at_every_angle_with_its_centres(reader, design):
    scene = filled(13 * 165, 4 * 165, FELT)
    laid = {card: ((n % 13 * 165 + 82, n // 13 * 165 + 82), n * 37) for n, card in enumerate(DECK)}
    for card, (center, angle) in laid.items():
        lay(scene, str(card), center, angle, design)
    cards = reader.read(scene, 90)
    assert names(cards) == sorted(map(str, DECK))
    for card in cards:
        center, angle = laid[card.card]
        assert np.hypot(*(card.center - center)) < 10
        assert turn_between(card.angle, angle + 90) < 10


@pytest.mark.parametrize("corners", [2, 4])
@pytest.mark.parametrize("step", [(28, 34), (30, -40), (45, 0), (-32, -50)])
@pytest.mark.parametrize("count", [2, 3])
def test_overlapping_twins_are_counted(reader, corners, step, count):
    scene = filled(480, 480, FELT)
    for place in range(count):
        lay(
            scene,
            "8H",
            (240 + step[0] * (place - 1), 240 + step[1] * (place - 1)),
            place * 3,
            Design(corners=corners),
        )
    assert names(reader.read(scene, 90)) == ["8H"] * count


@pytest.mark.parametrize("corners", [2, 4])
def test_a_fan_that_shows_only_the_indices(reader, corners):
    scene, design = (
        filled(420, 300, FELT),
        Design(corners=corners, rank_size=(0.085, 0.16), suit_size=(0.085, 0.1)),
    )
    for place, card in enumerate(DECK[::4]):
        lay(scene, str(card), (120 + 12.5 * place, 150), place - 6, design)
    assert names(reader.read_photo(scene, 90)) == sorted(map(str, DECK[::4]))


def test_doubtful_neighbours_in_a_fan_are_not_one_card():
    def index(rank, x):
        ranks = np.log(np.where(np.arange(13) == rank, 0.7, 0.025))
        keypoints, center = np.array([(x, 0.0), (x, 14)]), np.array([40.0, 60])
        return Mark(
            INDEX, 1, ranks, np.log([0.97, 0.01, 0.01, 0.01]), keypoints, center, np.array([0, 1]), 90
        )

    assert len(group([index(6, 0), index(9, 40)])) == 2
    assert len(group([index(6, 0), index(6, 72)])) == 1


def test_backs_and_the_cut_card_are_found_and_props_are_not_cards(reader):
    rng = np.random.default_rng(3)
    scene = filled(900, 520, FELT)
    ink(scene, lettering("PAYS 3 TO 2  A K Q 10"), 450, 250, 600, 30, (235, 235, 235))
    back = draw_back(rng, 90)
    for center, angle in [((100, 110), 0), ((205, 110), 4), ((380, 110), 70)]:
        paste(scene, back, center, angle)
    paste(scene, draw_cut_card(rng, 90), (580, 110), 20)
    lay(scene, "QS", (770, 110), design=Design(corners=4))
    for x in range(80, 500, 90):
        paste(scene, draw_chip(rng, 55), (x, 400), x)
    paste(scene, draw_arm(rng, 110), (720, 500), 30)
    assert names(reader.read(scene, 90)) == ["QS", "cut", "down", "down", "down"]


@pytest.mark.parametrize("width", [55, 120, 400])
def test_a_photo_of_unknown_scale(reader, width):
    scene = filled(420, 300, FELT)
    lay(scene, "6C", (110, 150), 170)
    lay(scene, "9D", (300, 150), 20)
    assert names(reader.read_photo(resize(scene, 420 * width / 90, 300 * width / 90))) == ["6C", "9D"]


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (17, 900)])
def test_odd_shapes_hold_no_cards(reader, size):
    assert reader.read_photo(filled(*size, FELT)) == reader.read_photo(filled(*size, FELT), 80) == []


@pytest.mark.parametrize("corners", [2, 4])
@pytest.mark.parametrize("shear", [-0.6, 0.6])
def test_a_sheared_card_is_one_card(reader, corners, shear):
    """As it looks far to the side of a camera tilted by 50 degrees."""
    scene, cards = filled(1100, 330, FELT), ["6H", "2D", "7C", "5S", "KD"]
    for place, card in enumerate(cards):
        lay(scene, card, (190 + 180 * place, 165), 25 * place - 50, Design(corners=corners))
    view = np.array([[1.1, shear, -165 * shear], [0, 0.72, 0]])
    assert names(reader.read_photo(cv2.warpAffine(scene, view, (1210, 238), borderValue=FELT), 80)) == sorted(
        cards
    )


def test_a_studio_deck_in_an_overlapped_row(reader):
    scene, row = filled(460, 240, FELT), ["4D", "JH", "AS", "9C", "TS"]
    for place, card in enumerate(row):
        lay(scene, card, (120 + 48 * place, 120), design=Design(studio=Studio(), edge=0.95))
    assert names(reader.read(scene, 90)) == sorted(row)


@pytest.mark.parametrize("aces", ["opposite", "four", "sideways"])
def test_a_no_peek_deck(reader, aces):
    scene, cards = filled(660, 220, FELT), ["AH", "TC", "KD", "7S"]
    for place, card in enumerate(cards):
        lay(scene, card, (90 + 160 * place, 110), 40 * place, Design(lowered=0.15, ace_index=aces))
    assert names(reader.read(scene, 90)) == sorted(cards)


@pytest.mark.parametrize(("card", "letter"), [("AS", "T"), ("JH", "B"), ("QC", "D"), ("KD", "R")])
def test_a_letter_that_is_no_rank_is_doubtful(reader, card, letter):
    scene = filled(220, 220, FELT)
    lay(scene, card, (110, 110), 10, Design(letter=lambda rank: lettering(letter)))
    assert [(read.face, read.doubtful) for read in reader.read(scene, 90)] == [("up", True)]


def test_a_nearly_white_back_is_found_and_print_and_fists_are_not(reader):
    rng, scene = np.random.default_rng(5), filled(1000, 560, FELT)
    back = filled(90, 126, (236, 238, 242))
    for y, logo in ((28, lettering("Casino")), (98, lettering("Casino")[::-1, ::-1])):
        ink(back, logo, 45, y, 52, 11, (150, 150, 200))
    paste(scene, die_cut(back), (110, 110), 15)
    cv2.circle(scene, (300, 110), 48, (40, 215, 240), -1, cv2.LINE_AA)
    for line, words in enumerate(
        ["Flush  9 to 1", "Straight  9 to 1", "Any pair  5 to 1", "Trips  30 to 1"] * 2
    ):
        ink(scene, lettering(words), 500, 55 + 15 * line, 100, 11, (235, 235, 235))
    for x in (150, 400, 650, 880):
        paste(scene, draw_forearm(rng, 115, any_skin(rng), (30, 30, 30)), (x, 580), rng.normal(0, 10))
    assert [(read.face, round(read.center[0], -2)) for read in reader.read(scene, 90)] == [("down", 100)]


def test_an_unknown_letter_in_a_fan_is_doubtful_and_not_left_out(reader):
    scene = filled(300, 260, FELT)
    lay(scene, "JH", (130, 120), design=Design(letter=lambda rank: lettering("B")))
    lay(scene, "4S", (160, 135))
    assert sorted(read.doubtful for read in reader.read_photo(scene, 90)) == [False, True]
