"""Training the reader from nothing. Each stage leaves its result in the work folder, and runs only once."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.reading.detector import Detector
from vision.training.classifier import BATCH, export_classifier, train_classifier
from vision.training.dataset import draw_dataset
from vision.training.detector import export_detector, train_detector
from vision.training.examples import batches

_VALIDATION_SEEDS = 900_000


@dataclass(frozen=True)
class Recipe:
    scenes: int = 60_000
    epochs: int = 6
    steps: int = 24_000


TINY = Recipe(scenes=48, epochs=1, steps=20)


def train_reader(recipe: Recipe, work: Path, models: Path) -> None:
    """Draw scenes, train both stages, and put the two ONNX files in `models`."""
    draw_dataset(work / "train", range(recipe.scenes))
    draw_dataset(work / "val", range(_VALIDATION_SEEDS, _VALIDATION_SEEDS + min(400, recipe.scenes // 3)))
    detector, classifier = work / "detector.onnx", work / "classifier.onnx"
    if not detector.exists():
        export_detector(train_detector(work, recipe.epochs), detector)
    if not classifier.exists():
        examples = batches(work / "train", BATCH, np.random.default_rng(0), Detector(detector))
        train_classifier(examples, recipe.steps, work / "classifier.pt")
        export_classifier(work / "classifier.pt", classifier)
    models.mkdir(parents=True, exist_ok=True)
    for model in (detector, classifier):
        shutil.copy(model, models)
