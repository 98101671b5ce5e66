import json
import struct

import cv2
import pytest

from table_state.cards import parse_card
from vision.drawing.canvas import filled, paste
from vision.drawing.deck import Design, draw_face


@pytest.fixture
def read(pitwatch):
    return lambda *arguments: pitwatch("read", *arguments)


@pytest.fixture
def scene():
    image = filled(500, 300, (60, 110, 30))
    paste(image, draw_face(parse_card("KD"), Design(), 110).image, (120, 150), 0)
    return image


def test_a_line_for_each_photo_and_a_marked_copy(read, scene, tmp_path):
    photo, empty = tmp_path / "naïve hand.png", tmp_path / "empty.jpg"
    photo.write_bytes(cv2.imencode(".png", scene)[1])
    cv2.imwrite(str(empty), filled(200, 200, (60, 110, 30)))
    done = read(photo, empty, "--json", "--annotate", tmp_path)
    first, second = map(json.loads, done.stdout.splitlines())
    (card,) = first["cards"]
    assert (first["image"], card["card"], card["doubtful"], second["cards"]) == (str(photo), "KD", False, [])
    assert card["center"] == pytest.approx([120, 150], abs=10)
    assert sum(card["ranks"].values()) == pytest.approx(1, abs=0.01)
    assert (cv2.imread(str(tmp_path / "naïve hand.cards.jpg")).astype(int) - scene).max() > 100


def test_exif_rotation_is_honoured(read, scene, tmp_path):
    stored = cv2.imencode(".jpg", cv2.rotate(scene, cv2.ROTATE_90_COUNTERCLOCKWISE))[1].tobytes()
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, 6, 0, 0)
    photo = tmp_path / "turned.jpg"
    photo.write_bytes(stored[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + stored[2:])
    (card,) = json.loads(read(photo, "--json").stdout)["cards"]
    assert card["center"] == pytest.approx([120, 150], abs=10)


def test_bad_photos_are_named_and_the_rest_are_read(read, scene, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    (tmp_path / "nothing.png").touch()
    cv2.imwrite(str(tmp_path / "good.jpg"), scene)
    done = read(*(tmp_path / name for name in ("notes.jpg", "missing.jpg", "nothing.png", "good.jpg")))
    assert (done.returncode, done.stdout) == (2, f"{tmp_path / 'good.jpg'}: K♦\n")
    assert [line.split(": ")[1].split("/")[-1] for line in done.stderr.splitlines()] == [
        "notes.jpg",
        "missing.jpg",
        "nothing.png",
    ]
