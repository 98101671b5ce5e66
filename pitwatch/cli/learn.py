"""`pitwatch learn`: adapt the reader to a casino's own deck."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, show
from pitwatch.cli.photos import load_reader, progress, vision_errors
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from vision.learning.fitting import Marks
    from vision.learning.lessons import Lesson
    from vision.reader import Reader


def learn(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE...", help="Photos of the deck, folders of them, or one recording."),
    ],
    models: Annotated[
        Path,
        typer.Option(metavar="FOLDER", help="Gets the adapted reader. One already there must be beaten."),
    ],
    layout: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a recording: the table's layout.")
    ] = None,
    shoe_log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a recording: what the shoe sent.")
    ] = None,
    shoe_protocol: Annotated[str, typer.Option(metavar="NAME", help="The shoe's protocol.")] = "bee-tek",
    as_json: JsonOption = False,
) -> None:
    """Adapt the reader to your deck, from photos with each suit in a row, or a recording and its shoe log."""
    from pitwatch.layouts import load_layout
    from pitwatch.learning import photo_lessons, recording_lessons

    if (layout or shoe_log) and not (layout and shoe_log and len(sources) == 1):
        raise InputError("to learn from a recording, give one video with both --layout and --shoe-log")
    if models.is_file():
        raise InputError(f"{models}: --models must be a folder")
    in_use = models.is_dir() and any(path.suffix in (".onnx", ".pt", ".npz") for path in models.iterdir())
    reader = load_reader(models if in_use else None)
    with vision_errors():
        if layout and shoe_log:
            lessons = recording_lessons(
                sources[0], load_layout(layout), shoe_log, shoe_protocol, reader, progress
            )
        else:
            lessons = photo_lessons(sources, reader, progress)
    _adapt(reader, lessons, models, as_json)


def _adapt(reader: "Reader", lessons: list["Lesson"], folder: Path, as_json: bool) -> None:
    from pitwatch.learning import keep
    from vision.learning.fitting import examine, fit, split

    try:
        taught, kept = split(lessons)
        before = examine(reader, progress(kept, "Testing the present reader"))
        deck = reader.classifier.deck = fit(reader, taught, progress)
    except ValueError as error:
        raise InputError(f"cannot learn: {error}") from None
    after = examine(reader, progress(kept, "Testing the new one"))
    if saved := after.beats(before):
        keep(folder, reader, deck)
    record = {"cards": len(taught), "kept_back": len(kept), "before": asdict(before), "after": asdict(after)}
    lines = [
        f"Learned from {len(taught)} cards, and tested on {len(kept)} others at several sizes.",
        f"Before: {_tell(before)}",
        f"After:  {_tell(after)}",
        f'Saved. Set models = "{folder}" in the table\'s config.'
        if saved
        else "No better, so nothing was changed.",
    ]
    show(record | {"saved": saved}, "\n".join(lines), as_json)


def _tell(marks: "Marks") -> str:
    return (
        f"{marks.right} of {marks.looks} right, with a mean surprise of {marks.surprise:.3f} (lower is surer)"
    )
