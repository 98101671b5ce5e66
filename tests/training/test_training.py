"""A tiny reader is trained, exported and loaded. Needs the `train` extra."""

import json
import subprocess
import sys

import numpy as np
import pytest

from vision.drawing.canvas import filled
from vision.reader import Reader
from vision.reading.runtime import ModelError, load_model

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
