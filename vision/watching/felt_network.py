"""What covers each place on the felt, going by a frame and a picture of the same felt when empty."""

from pathlib import Path

import cv2
import numpy as np

from vision.images import Floats, Image
from vision.reading.models_folder import FELT_NETWORK
from vision.reading.runtime import load_model

FELT, CARD, ARM, CHIP = range(4)  # a banknote or a glass counts as an arm: it can hide a card
STRIDE = 16  # the sides of a picture must be multiples of this


class FeltNetwork:
    def __init__(self, path: Path = FELT_NETWORK) -> None:
        self._model = load_model(path, "felt network", [np.zeros((1, 32, 48, 6), np.uint8)], [4], threads=1)

    def __call__(self, now: Image, empty: Image) -> Floats:
        """A plane of probabilities for each cover. The pictures are YUV."""
        return np.asarray(self._model(cv2.merge([now, empty])[None])[0][0])
