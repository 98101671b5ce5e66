"""`pitwatch train`: the card reader, from nothing."""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.errors import InputError


def train(
    models: Annotated[Path, typer.Argument(help="The folder for the new models.")],
    work: Annotated[
        Path, typer.Option(help="Keeps scenes and checkpoints; finished stages are skipped.")
    ] = Path("runs"),
    tiny: Annotated[
        bool, typer.Option("--tiny", help="Train for a minute, only to check the set-up.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Train the card reader from drawn scenes. It takes hours, and needs the `train` extra."""
    if not (find_spec("ultralytics") and find_spec("torch")):
        raise InputError("training needs PyTorch and Ultralytics; in a checkout, run: pip install '.[train]'")
    from vision.training.artwork import installed_artwork
    from vision.training.recipe import TINY, Recipe, train_reader

    art = installed_artwork()
    if not tiny and (len(art.fonts) < 50 or not art.decks or not art.photos):
        note("Some fonts or artwork are missing, so the reader will be weaker. models/README.md lists them.")
    try:
        with redirect_stdout(sys.stderr):  # where Ultralytics reports its progress
            train_reader(TINY if tiny else Recipe(), work, models)
    except OSError as error:
        raise InputError(f"{error.filename or work}: {error.strerror}") from None
    show({"models": str(models)}, f"The new reader is in {models}.", as_json)
