"""The file in which `pitwatch learn` keeps what it learned of one deck."""

import hashlib
import zipfile
from pathlib import Path

import numpy as np

from vision.images import Floats
from vision.reading.runtime import ModelError

VERSION = 1


def save_deck(path: Path, weights: Floats, classifier: Path) -> None:
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        np.savez(file, version=VERSION, weights=weights.astype(np.float32), classifier=_digest(classifier))
    unfinished.replace(path)


def load_deck(path: Path, classifier: Path) -> Floats:
    try:
        with np.load(path) as stored:
            if stored["version"] > VERSION:
                raise ModelError(f"{path}: version {stored['version']} needs a newer Pitwatch")
            if stored["classifier"] != _digest(classifier):
                raise ModelError(f"{path}: it was learned on another classifier than {classifier}")
            return np.asarray(stored["weights"])
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
        raise ModelError(f"{path}: not a learned deck, or damaged") from None


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
