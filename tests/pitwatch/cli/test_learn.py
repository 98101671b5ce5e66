"""`learn` and `evaluate`, on a deck whose courts are lettered V, D and R."""

import json
from collections import Counter

import cv2
import numpy as np
import pytest

from pitwatch.errors import InputError
from pitwatch.labels import photos_in
from pitwatch.layouts import load_layout
from pitwatch.learning import recording_lessons
from table_state.cards import DECK, Card
from vision.drawing.canvas import filled, paste
from vision.drawing.deck import Design, draw_face
from vision.drawing.props import lettering
from vision.drawing.ranks import Pen
from vision.reader import Reader

LETTERS = {"J": "V", "Q": "D", "K": "R"}
FRENCH = Design(letter=lambda rank: lettering(LETTERS[rank]) if rank in LETTERS else Pen()(rank))


@pytest.fixture
def pitwatch(pitwatch):
    return lambda *arguments: pitwatch(*arguments, "--json", timeout=600)


def photograph(path, cards, columns, turn):
    rng = np.random.default_rng(len(cards))
    scene = filled(columns * 165, -(-len(cards) // columns) * 175, (60, 110, 30))
    for place, card in enumerate(cards):
        center = place % columns * 165 + 82, place // columns * 175 + 88
        paste(scene, draw_face(card, FRENCH, 140).image, center, rng.uniform(-turn, turn), 0.65)
    cv2.imwrite(str(path), scene)


def test_a_laid_out_deck_is_learned_and_never_replaced_by_one_no_better(pitwatch, tmp_path):
    photograph(tmp_path / "deck.jpg", DECK, 13, turn=4)
    courts = [card for card in DECK if card.rank in "JQK789"]
    photograph(tmp_path / "courts.jpg", courts, 6, turn=180)
    line = {"image": "courts.jpg", "card_width": 90, "cards": list(map(str, courts))}
    (tmp_path / "labels.jsonl").write_text(json.dumps(line))
    models, sheet = tmp_path / "french", tmp_path / "misses.png"

    before = json.loads(pitwatch("evaluate", tmp_path, "--misses", sheet).stdout)
    assert before["right"] < before["labelled"] == 24
    assert cv2.imread(str(sheet)) is not None

    report = json.loads(pitwatch("learn", tmp_path / "deck.jpg", "--models", models).stdout)
    assert (report["saved"], report["cards"] + report["kept_back"]) == (True, 52)
    assert report["after"]["right"] > report["before"]["right"]
    after = json.loads(pitwatch("evaluate", tmp_path, "--models", models, "--misses", sheet).stdout)
    assert (after["right"], after["wrong"]) == (24, 0)

    learned = (models / "deck.npz").stat().st_mtime_ns
    assert not json.loads(pitwatch("learn", tmp_path / "deck.jpg", "--models", models).stdout)["saved"]
    assert (models / "deck.npz").stat().st_mtime_ns == learned


def test_too_few_cards_to_learn_from(pitwatch, tmp_path):
    photograph(tmp_path / "spades.jpg", DECK[:13], 13, turn=3)
    done = pitwatch("learn", tmp_path / "spades.jpg", "--models", tmp_path / "new")
    assert (done.returncode, (tmp_path / "new").exists()) == (2, False)
    assert "none of rank or suit H, D, C" in done.stderr


def test_labels_as_people_save_them(tmp_path):
    text = '\r\n{"image": "a.jpg", "cards": ["10h", " q♠", "9?", "??"]}\r\n\r\n'
    (tmp_path / "labels.jsonl").write_text(text, "utf-8-sig", newline="")
    (photo,) = photos_in(tmp_path)
    assert photo.cards == [Card("T", "H"), Card("Q", "S"), Card("9", "?")]


def test_a_bad_label_names_its_line(tmp_path):
    (tmp_path / "labels.jsonl").write_text('\n{"image": "a.jpg", "cards": ["1X"]}\n')
    with pytest.raises(InputError, match=r"labels.jsonl, line 2: cards: '1X' is not a card"):
        photos_in(tmp_path)


def test_photos_named_for_their_cards(tmp_path):
    for name in ("10h-2.PNG", "AS.jpg", "IMG_7.jpg", "notes.txt"):
        (tmp_path / name).touch()
    assert [photo.cards for photo in photos_in(tmp_path)] == [[Card("T", "H")], [Card("A", "S")], None]


def test_a_recording_is_labelled_by_its_shoe_log(pitwatch, tmp_path):
    film = tmp_path / "film"
    assert pitwatch("simulate", film, "--rounds", 1).returncode == 0
    layout = load_layout(film / "layout.toml")
    lessons = recording_lessons(
        film / "table.mp4", layout, film / "shoe.log", "bee-tek", Reader(), lambda x, _: x
    )
    (truth,) = json.loads((film / "truth.json").read_text())["rounds"]
    dealt = [card for box in truth["boxes"] for hand in box["hands"] for card in hand["cards"]]
    hole_aside = truth["dealer"][:1] + truth["dealer"][2:]
    taught = Counter(str(lesson.card) for lesson in lessons)
    # A card that lands under an arm has no sure time, and is left out.
    assert taught <= Counter(dealt + hole_aside) and taught.total() >= 0.75 * len(dealt + hole_aside)
