"""Where the weights are."""

from pathlib import Path
from typing import NamedTuple

from vision.reading.runtime import ModelError

# Inside this package in a wheel, beside it in a checkout.
_HERE = Path(__file__).parents[1]
SHIPPED = _HERE / "models" if (_HERE / "models").is_dir() else _HERE.parent / "models"
FELT_NETWORK, STACK_DETECTOR = SHIPPED / "felt.onnx", SHIPPED / "stacks.onnx"
DECK_FILE = "deck.npz"


class ModelFiles(NamedTuple):
    detector: Path
    classifier: Path
    deck: Path | None  # what `pitwatch learn` adds


def model_files(models: Path) -> ModelFiles:
    """`models` is a folder, or one file. Whatever it leaves out comes from the shipped reader."""
    if not models.exists():
        raise ModelError(f"{models}: no such model file or folder")
    if models.is_dir():
        names = "detector.onnx", "detector.pt", "classifier.onnx", DECK_FILE
        onnx, weights, classifier, deck = (
            models / name if (models / name).exists() else None for name in names
        )
        detector = onnx or weights
        if not (detector or classifier or deck):
            raise ModelError(f"{models}: it holds none of {', '.join(names)}")
    else:
        reads = "classifier" in models.name.lower()
        detector, classifier, deck = (None, models, None) if reads else (models, None, None)
    return ModelFiles(detector or SHIPPED / "detector.onnx", classifier or SHIPPED / "classifier.onnx", deck)
