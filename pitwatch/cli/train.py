"""`pitwatch train`: the networks, from nothing."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.photos import require_training
from pitwatch.errors import InputError


def train(
    models: Annotated[Path, typer.Argument(help="The folder for the new models.")],
    work: Annotated[
        Path, typer.Option(help="Keeps checkpoints, from which a run that was stopped carries on.")
    ] = Path("runs"),
    tiny: Annotated[
        bool, typer.Option("--tiny", help="Train for a minute, only to check the set-up.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Train the card reader, the felt network and the stack detector. It needs the `train` extra."""
    require_training()
    from vision.training.artwork import installed_artwork
    from vision.training.recipe import train_all

    art = installed_artwork()
    if not tiny and (len(art.fonts) < 50 or not art.decks or not art.photos):
        note("Some fonts or artwork are missing, so the reader will be weaker. models/README.md lists them.")
    try:
        with redirect_stdout(sys.stderr):  # where Ultralytics reports its progress
            train_all(art, work, models, tiny=tiny)
    except OSError as error:
        raise InputError(f"{error.filename or work}: {error.strerror}") from None
    show({"models": str(models)}, f"The new reader is in {models}.", as_json)
