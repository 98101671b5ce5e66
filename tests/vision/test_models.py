import shutil
from pathlib import Path

import numpy as np
import pytest

from vision.images import read_image
from vision.reader import Reader
from vision.reading.deck_file import save_deck
from vision.reading.models_folder import SHIPPED
from vision.reading.runtime import ModelError

DETECTOR, CLASSIFIER = SHIPPED / "detector.onnx", SHIPPED / "classifier.onnx"


def test_the_shipped_weights_are_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 15_000_000


def test_one_model_replaces_just_its_own_stage(tmp_path):
    shutil.copy(DETECTOR, tmp_path / "mine.onnx")
    assert Reader(tmp_path / "mine.onnx").files == (tmp_path / "mine.onnx", CLASSIFIER, None)
    shutil.copy(CLASSIFIER, tmp_path)
    assert Reader(tmp_path).files == (DETECTOR, tmp_path / "classifier.onnx", None)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("detector.onnx", b"", "not an ONNX model"),
        ("detector.onnx", DETECTOR.read_bytes()[:5000], "not an ONNX model"),
        ("detector.onnx", CLASSIFIER.read_bytes(), "not a card detector"),
        ("classifier.onnx", DETECTOR.read_bytes(), "not a card classifier"),
        ("detector.pt", b"junk", "Ultralytics weights"),
        ("deck.npz", b"junk", "not a learned deck"),
        ("deck.npz", b"", "not a learned deck"),
    ],
    ids=range(7),
)
def test_a_wrong_or_damaged_file_is_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=f"{name}: .*{cause}"):
        Reader(tmp_path)


def test_a_deck_learned_on_another_classifier_is_refused(tmp_path):
    save_deck(tmp_path / "deck.npz", np.zeros((320, 21)), DETECTOR)
    with pytest.raises(ModelError, match="learned on another classifier"):
        Reader(tmp_path)


def test_no_models_at_all(tmp_path):
    with pytest.raises(ModelError, match="holds none of"):
        Reader(tmp_path)
    with pytest.raises(ModelError, match="no such model"):
        Reader(tmp_path / "missing")


def test_a_deck_that_the_first_release_learnt_still_reads_its_courts():
    """They are lettered V, D and R, and the networks beside the deck are no longer the shipped ones."""
    kept = Path(__file__).parent / "kept-1"
    reads = Reader(kept / "french").read(read_image(kept / "courts.jpg"), 90)
    assert sorted(str(read.card) for read in reads) == ["JH", "JS", "KH", "KS", "QH", "QS"]
