"""A folder of photos whose cards are known: from its labels.jsonl, or from names such as `AS.jpg`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from pitwatch.errors import InputError
from pitwatch.files import file_errors, read_lines
from table_state.cards import UNKNOWN, Card, parse_card

LABELS = "labels.jsonl"
MOST_PHOTOS = 100_000
_PICTURES = {".jpg", ".jpeg", ".png", ".heic", ".heif", ".webp", ".tif", ".tiff", ".bmp"}


class Photo(NamedTuple):
    path: Path
    cards: list[Card] | None  # those face up, if known
    card_width: float | None = None
    incomplete: bool = False


class _Line(BaseModel):
    image: str = Field(min_length=1, pattern=r"^[^\x00]+$")
    cards: list[Annotated[str, AfterValidator(lambda text: str(parse_card(text.strip())))]] = Field(
        max_length=500
    )
    card_width: float | None = Field(None, ge=20, le=5000)
    incomplete: bool = False


def photos_in(place: Path) -> list[Photo]:
    """`place` is a folder, a folder of cases, or one photo."""
    if (place / LABELS).is_file():
        photos = list(_listed(place / LABELS))
    elif place.is_dir():
        with file_errors(place):
            paths = sorted(path for path in place.iterdir() if path.suffix.lower() in _PICTURES)
        photos = [_named(path) for path in paths if not path.name.startswith(".")]
        photos = photos or [
            photo for labels in sorted(place.glob(f"[!.]*/{LABELS}")) for photo in _listed(labels)
        ]
    else:
        with file_errors(place):
            place.stat()
        photos = [_named(place)]
    if not photos:
        raise InputError(f"{place}: it holds no photos")
    return photos


def _named(path: Path) -> Photo:
    """`AS.jpg` and `10h-2.png` are photos of one card."""
    try:
        card = parse_card(re.split(r"[-_ .]", path.stem)[0])
    except ValueError:
        card = UNKNOWN
    return Photo(path, None if "?" in card else [card])


def _listed(labels: Path) -> Iterator[Photo]:
    for number, text in enumerate(read_lines(labels), 1):
        if number > MOST_PHOTOS:
            raise InputError(f"{labels}: more than the limit of {MOST_PHOTOS:,} lines")
        if not text.strip():
            continue
        try:
            line = _Line.model_validate_json(text.strip())
        except ValidationError as error:
            problem = error.errors()[0]
            field = f"{problem['loc'][0]}: " if problem["loc"] else ""
            cause = problem["msg"].removeprefix("Value error, ")
            raise InputError(f"{labels}, line {number}: {field}{cause}") from None
        cards = [card for card in map(parse_card, line.cards) if card != UNKNOWN]
        yield Photo(labels.parent / line.image, cards, line.card_width, line.incomplete)
