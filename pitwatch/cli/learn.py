"""`pitwatch learn`: adapt the reader to a casino's own deck."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.photos import load_reader, progress, require_training, vision_errors
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from vision.learning.fitting import Marks
    from vision.learning.lessons import Lesson
    from vision.reader import Reader


def learn(
    models: Annotated[
        Path,
        typer.Option(metavar="FOLDER", help="Gets the adapted reader. One already there must be beaten."),
    ],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="SOURCE...", help="Photos of the deck, folders of photos or cases, or a recording."
        ),
    ] = None,
    layout: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a recording: the table's layout.")
    ] = None,
    shoe_log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a recording: what the shoe sent.")
    ] = None,
    shoe_protocol: Annotated[str, typer.Option(metavar="NAME", help="The shoe's protocol.")] = "bee-tek",
    new_design: Annotated[
        bool, typer.Option("--new-design", help="The reader does not find these faces at all: retrain it.")
    ] = False,
    back: Annotated[
        list[Path] | None, typer.Option(metavar="PHOTO", help="Also teach the backs in this photo.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Adapt the reader to your deck, from photos with each suit in a row, or a recording and its shoe log."""
    from pitwatch.layouts import load_layout
    from pitwatch.learning import photo_lessons, recording_lessons

    sources = sources or []
    if not sources and (new_design or not back):
        raise InputError("give photos of the deck, a recording, or --back")
    if (layout or shoe_log) and not (layout and shoe_log and len(sources) == 1):
        raise InputError("to learn from a recording, give one video with both --layout and --shoe-log")
    if models.is_file():
        raise InputError(f"{models}: --models must be a folder")
    in_use = models.is_dir() and any(path.suffix in (".onnx", ".pt", ".npz") for path in models.iterdir())
    if new_design or back:
        if shoe_log or (sources and not new_design):
            raise InputError(
                "--new-design takes photos, and --back goes with it or alone; learn the rest afterwards"
            )
        if in_use:
            raise InputError(f"{models}: retraining starts from the shipped reader, so name a new folder")
        _retrain(sources, back or [], models, as_json)
        return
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
    heading = f"Learned from {len(taught)} cards, and tested on {len(kept)} others at several sizes."
    _report(
        heading, {"cards": len(taught), "kept_back": len(kept)}, (before, after), saved and folder, as_json
    )


def _retrain(sources: list[Path], back_photos: list[Path], folder: Path, as_json: bool) -> None:
    from pitwatch.learning import back_pictures, face_pictures, keep
    from vision.images import write_image
    from vision.learning.cutouts import contact_sheet

    with vision_errors():
        faces, backs = face_pictures(sources, progress) if sources else {}, back_pictures(back_photos)
        require_training()
        write_image(sheet := folder / "taught.jpg", contact_sheet(faces, backs))
    note(f"While this runs, check in {sheet} that every card has its right name.")
    from vision.training.house_deck import FOR_BACKS, FOR_FACES, examine, teach

    with TemporaryDirectory() as work:
        with redirect_stdout(sys.stderr):
            teach(faces, backs, FOR_FACES if faces else FOR_BACKS, Path(work))
        reader = load_reader(Path(work))
        before, after = (examine(each, faces, backs) for each in (load_reader(None), reader))
        if saved := after.beats(before):
            keep(folder, reader)
    heading = f"Learned {len(faces)} faces and {len(backs)} backs, and tested on them at several sizes."
    counts = {"cards": len(faces), "backs": len(backs), "kept_back": 0}
    _report(heading, counts, (before, after), saved and folder, as_json)


def _report(
    heading: str, counts: dict[str, int], marks: tuple["Marks", "Marks"], saved: Path | bool, as_json: bool
) -> None:
    """`saved` is the folder, or False."""
    before, after = marks
    outcome = (
        f'Saved. Set models = "{saved}" in the table\'s config.'
        if saved
        else "No better, so nothing was changed."
    )
    lines = [heading, f"Before: {_tell(before)}", f"After:  {_tell(after)}", outcome]
    record = {**counts, "before": asdict(before), "after": asdict(after), "saved": bool(saved)}
    show(record, "\n".join(lines), as_json)


def _tell(marks: "Marks") -> str:
    return (
        f"{marks.right} of {marks.looks} right, with a mean surprise of {marks.surprise:.3f} (lower is surer)"
    )
