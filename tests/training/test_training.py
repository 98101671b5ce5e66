"""A tiny reader is trained, exported and loaded. Needs the `train` extra."""

import json
import subprocess
import sys

import numpy as np
import pytest

from table_state.cards import DECK
from tests.vision import symbol_deck
from vision.drawing.canvas import filled, paste
from vision.drawing.deck import Design, draw_face
from vision.reader import Reader
from vision.reading.runtime import ModelError, load_model
from vision.training.house_deck import teach
from vision.training.loop import Schedule

# Any connection that the run tried would end it.
NO_NETWORK = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from pitwatch.cli import main
main()
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    command = [sys.executable, "-c", NO_NETWORK, "train", "models", "--tiny", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-2000:]
    assert json.loads(done.stdout) == {"models": "models"}
    return folder


def test_the_exported_reader_loads_and_runs(trained):
    reader = Reader(trained / "models")
    assert {file.parent for file in reader.files[:2]} == {trained / "models"}
    (mark,) = reader.classifier.read(filled(200, 200, (60, 110, 30)), [np.array([(90.0, 90), (90, 104)])])
    assert np.exp(mark.ranks).sum() == pytest.approx(1, abs=1e-4)
    assert str(trained).encode() not in (trained / "models/detector.onnx").read_bytes()


def test_ultralytics_weights_give_what_their_export_gives(trained):
    picture = [np.random.default_rng(0).random((1, 3, 96, 160), np.float32)]
    weights = trained / "runs/detector.pt"
    direct, exported = (
        load_model(path, "card detector", picture, [11], 1)(*picture)[0]
        for path in (weights, trained / "models/detector.onnx")
    )
    assert direct == pytest.approx(exported, abs=0.01)
    assert Reader(weights).files.detector == weights


def test_damaged_weights_are_refused_by_name(tmp_path):
    (tmp_path / "broken.pt").write_bytes(b"PK\3\4 and no more")
    with pytest.raises(ModelError, match=r"broken\.pt: not Ultralytics weights"):
        Reader(tmp_path / "broken.pt")


def test_a_new_design_and_a_back_retrain_both_of_the_shipped_networks(tmp_path):
    faces = {card: [symbol_deck.face(card)[..., :3]] for card in DECK[:4]}
    teach(faces, [symbol_deck.back()[..., :3]], Schedule(steps=3, batch=2, rate=1e-5, pool=16), tmp_path)
    taught = Reader(tmp_path)
    for new, shipped in zip(taught.files[:2], Reader().files[:2], strict=True):
        assert new.parent == tmp_path
        assert new.read_bytes() != shipped.read_bytes()
    scene = filled(240, 240, (60, 110, 30))
    paste(scene, draw_face(DECK[8], Design(), 80).image, (120, 120), 20)
    assert [read.card for read in taught.read(scene, 80)] == [DECK[8]]
