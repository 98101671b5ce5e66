"""`pitwatch evaluate`: score the reader on labelled photos."""

from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.photos import ModelsOption, load_reader, progress, vision_errors
from pitwatch.errors import InputError


def evaluate(
    folder: Annotated[
        Path, typer.Argument(help="Photos with a labels.jsonl, or named for their cards: AS.jpg.")
    ],
    misses: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the sheet of misses.")] = Path(
        "misses.jpg"
    ),
    models: ModelsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the card reader on labelled photos, and save a sheet of those that it got wrong."""
    from pitwatch.labels import LABELS, photos_in
    from vision.evaluation import Score
    from vision.images import read_image, write_image

    photos, score = photos_in(folder), Score()
    if unnamed := [photo.path for photo in photos if photo.cards is None]:
        raise InputError(f"{unnamed[0]}: its cards are not known; name it as in AS.jpg, or write {LABELS}")
    reader = load_reader(models)
    with vision_errors():
        for photo in progress(photos, "Reading"):
            image = read_image(photo.path)
            reads = reader.read_photo(image, photo.card_width)
            score.add(image, reads, photo.cards or [], incomplete=photo.incomplete)
        show(score.as_json(), f"{folder}: {score}", as_json)
        if (sheet := score.sheet()) is not None:
            write_image(misses, sheet)
            note(f"The first misses are in {misses}.")
