"""Marking a table from cards. The reader tells a card from print, and its long side from its short one."""

from contextlib import suppress
from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from calibration.outlines import Outline
from calibration.survey import FEWEST, Survey, survey
from vision.images import Image
from vision.reader import Reader

SIZES = {"poker": (63.0, 88.0), "bridge": (57.0, 88.0)}
_LEAST_WIDTH = 30  # pixels, below which a card's edges cannot be measured well enough
_WIDTH, _LENGTH, _MARGIN = 80, 112, 24  # pixels, of a card laid flat for the reader
_FLAT = np.array([(0, 0), (_WIDTH, 0), (_WIDTH, _LENGTH), (0, _LENGTH)], np.float32) + _MARGIN


class OtherKindError(ValueError):
    """Bridge cards were taken for poker cards, or the other way round."""


def as_card(outline: Outline, image: Image, reader: Reader) -> Outline | None:
    """The outline with a short side first, if it is one card's face."""
    for turn in (0, 1):
        corners = np.roll(outline.corners, turn, axis=0)
        matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), _FLAT)
        flat = cv2.warpPerspective(image, matrix, (_WIDTH + 2 * _MARGIN, _LENGTH + 2 * _MARGIN))
        for read in reader.read(flat, _WIDTH):
            off_center = np.linalg.norm(read.center - _FLAT.mean(axis=0))
            if read.face == "up" and off_center < _WIDTH / 4 and abs(read.angle - 90) < 20:
                return replace(outline, corners=corners)
    return None


def cards_among(shapes: list[Outline], image: Image, reader: Reader) -> list[Outline]:
    return [card for shape in shapes if (card := as_card(shape, image, reader))]


def check_width(cards: list[Outline], shapes: list[Outline]) -> None:
    """Raises ValueError for cards too small to mark from. The reader may have confirmed only a few."""
    outlines = cards if len(cards) >= FEWEST else shapes if cards else []
    widths = [np.sqrt(cv2.contourArea(each.corners.astype(np.float32)) * 63 / 88) for each in outlines]
    if len(widths) >= FEWEST and median(widths) < _LEAST_WIDTH:
        raise ValueError(
            f"The cards are only about {median(widths):.0f} px wide, which is too small to measure or read. "
            "Zoom in or raise the resolution."
        )


def survey_cards(
    cards: list[Outline], kind: str, size: tuple[int, int], *, lens: bool, in_play: bool = False
) -> Survey:
    """As `survey`, but cards of the other kind than `kind` are named as such."""
    fits: dict[str, Survey] = {}
    (other,) = SIZES.keys() - {kind}
    with suppress(ValueError):
        fits[other] = survey(cards, SIZES[other], size, lens=lens, name="cards", in_play=in_play)
    try:
        found = survey(cards, SIZES[kind], size, lens=lens, name="cards", in_play=in_play)
    except ValueError:
        if not fits:
            raise
    else:
        rival = fits.get(other, found)
        if len(rival.outlines) < len(found.outlines) or rival.error > 0.6 * found.error:
            return found
    raise OtherKindError(
        f"These are {other} cards, {SIZES[other][0]:.0f} mm wide. Choose those, and mark again."
    )
