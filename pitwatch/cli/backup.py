"""`pitwatch backup` and `pitwatch restore`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, show
from pitwatch.cli.service import progress_bar


def backup(
    config: Annotated[Path, typer.Argument(metavar="SETTINGS", help="A table.toml or a hub.toml.")],
    folder: Annotated[Path, typer.Argument(help="A new folder. It will hold keys and sealed cards.")],
    video: Annotated[bool, typer.Option(help="Copy a table's video, or the hub's evidence files.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Copy a table's or hub's settings, keys and records, while it runs."""
    from pitwatch.admin.backup import back_up

    count = len(back_up(config, folder, video=video, progress=_progress).files)
    show({"folder": str(folder), "files": count}, f"Backed up {count:,} files to {folder}", as_json)


def restore(
    backup: Annotated[Path, typer.Argument(help="A folder that `pitwatch backup` made.")],
    folder: Annotated[Path, typer.Argument(help="Where the settings belong, such as /etc/pitwatch.")],
    as_json: JsonOption = False,
) -> None:
    """Check a backup and put it back. Nothing is ever overwritten."""
    from pitwatch.admin import restore as restoring

    settings = restoring.restore(backup, folder, progress=_progress)
    show({"settings": str(settings)}, f"Restored {settings} and its records.", as_json)


def _progress(names: list[str]) -> Iterable[str]:
    with progress_bar("Files") as show_progress:
        for done, name in enumerate(names):
            show_progress(done, len(names))
            yield name
