"""What the commands that use the card reader share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from pitwatch.errors import InputError

if TYPE_CHECKING:
    from vision.reader import Reader

_T = TypeVar("_T")

ModelsOption = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Other models than the shipped ones, such as a learned deck."),
]


@contextmanager
def vision_errors() -> Iterator[None]:
    from vision.camera.sources import SourceError
    from vision.images import ImageError
    from vision.reading.runtime import ModelError

    try:
        yield
    except (ImageError, ModelError, SourceError) as error:
        raise InputError(str(error)) from None


def load_reader(models: Path | None) -> "Reader":
    from vision.reader import Reader

    with vision_errors():
        return Reader(models) if models else Reader()


def require_training() -> None:
    if not (find_spec("ultralytics") and find_spec("torch")):
        raise InputError("training needs PyTorch and Ultralytics; in a checkout, run: pip install '.[train]'")


def progress(things: Iterable[_T], doing: str) -> Iterable[_T]:
    """A progress bar on stderr."""
    from rich.console import Console
    from rich.progress import track

    return track(things, doing, console=Console(stderr=True))
