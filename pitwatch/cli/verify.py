"""`pitwatch verify` and `pitwatch export`: evidence that can be shown to be unaltered."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.service import progress_bar
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from pitwatch.records.signing import Checkpoint
    from pitwatch.records.verify import Intact


def verify(
    file: Annotated[Path, typer.Argument(help="A table's journal, or an export.")],
    checkpoints: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The hub's checkpoints for this table.")
    ] = None,
    key: Annotated[str | None, typer.Option(metavar="HEX", help="The key that must have signed it.")] = None,
    hub_key: Annotated[
        str | None, typer.Option(metavar="HEX", help="The key that must have signed an export's notes.")
    ] = None,
    video: Annotated[bool, typer.Option(help="Check a journal's video files too.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Check that a journal or an export is as its table signed it. Exits with 1 if it is not."""
    from pitwatch.records.verify import TamperError, one_line, read_checkpoints

    hubs = read_checkpoints(checkpoints) if checkpoints else []
    with _tampering(file, as_json):
        intact = _check(file, hubs, video)
        if key is not None and key.strip().lower() != intact.key:
            raise TamperError(f"It is signed by another key: {intact.key}")
        if hub_key is not None and hub_key.strip().lower() != intact.hub_key:
            other = f"Its notes are signed by another key: {intact.hub_key}"
            raise TamperError(other if intact.hub_key else "It holds no notes from a hub.")
    lines = [f"{file}: intact. Table {intact.table}, records {intact.first} to {intact.last}."]
    lines.append(f"Signed by key {intact.key}")
    if intact.witnessed:
        lines.append(f"The hub's checkpoints agree, up to record {intact.witnessed}.")
    if not hubs and key is None:
        lines.append("Nothing here shows whose key that is: give --key, or the hub's --checkpoints.")
    if intact.hub_key:
        lines.append(f"Staff's notes are signed by hub key {intact.hub_key}")
        lines += ["Nothing here shows whose key that is: give --hub-key."] if hub_key is None else []
    show({"file": str(file), "intact": True, **intact._asdict()}, "\n  ".join(map(one_line, lines)), as_json)


def export(
    journal: Annotated[Path, typer.Argument(help="The table's journal, with its key beside it.")],
    number: Annotated[
        int,
        typer.Option("--round", metavar="N", min=1, max=2**31 - 1, help="As `pitwatch replay` numbers it."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, TABLE-round-N.zip.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write one round's report, clip, stills, records and signatures as one file for a regulator."""
    from pitwatch import export as exporting
    from pitwatch.files import file_errors
    from pitwatch.records.archive import Archive, beside
    from pitwatch.records.signing import Key

    with Archive(journal) as archive, _tampering(journal, as_json):
        path = output or Path(Path(f"{archive.table}-round-{number}.zip").name)
        with file_errors(path, "write"), progress_bar("Exporting"):
            if path.exists():
                raise InputError(f"{path}: it already exists")
            done = exporting.export(archive, Key(beside(journal, "key")), number, path)
    for problem in [*done.problems, *([] if done.has_clip else ["There is no video of this round."])]:
        note(problem)
    record = {"file": str(path), "round": number, "clip": done.has_clip, "key": archive.key}
    show(record, f"Wrote {path}, signed by key {archive.key}", as_json)


def _check(file: Path, hubs: "list[Checkpoint]", video: bool) -> "Intact":
    from pitwatch.files import file_errors
    from pitwatch.records.archive import DamagedError, beside
    from pitwatch.records.bundle import verify_export
    from pitwatch.records.verify import TamperError, verify_journal

    with file_errors(file), file.open("rb") as opened:
        start = opened.read(6)
    if start.startswith(b"PK") or (start != b"SQLite" and file.suffix.lower() == ".zip"):
        with progress_bar("Checking"):
            return verify_export(file, hubs)[0]
    if start != b"SQLite" and not beside(file, "key").exists() and ".journal" not in file.name:
        raise InputError(f"{file}: neither a journal nor an export")
    try:
        with progress_bar("Checking") as advance:
            return verify_journal(file, hubs, video=video, progress=advance)
    except DamagedError:
        raise TamperError("The start of the file is damaged, so that no record can be read.", 1) from None


@contextmanager
def _tampering(file: Path, as_json: bool) -> Iterator[None]:
    from pitwatch.records.verify import TamperError, one_line

    try:
        yield
    except TamperError as error:
        record = {"file": str(file), "intact": False, "problem": str(error), "record": error.record}
        show(record, one_line(f"{file}: NOT INTACT. {error}"), as_json)
        raise typer.Exit(1) from None
