"""`pitwatch calibrate`: make or mend a table's layout on the camera's picture."""

import os
import re
import threading
import webbrowser
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, show
from pitwatch.cli.service import on_stop_signal, progress_bar
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from pitwatch.calibrate.source import Source


def calibrate(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A table.toml; or a USB camera's number or device, an rtsp:// address, a video or a photo.",
        ),
    ],
    layout: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Save here, not in the table's layout or layout.toml. Reopened if it exists."
        ),
    ] = None,
    size: Annotated[
        str | None,
        typer.Option(metavar="WxH", help="Ask a USB camera for this, not the layout's size or 1920x1080."),
    ] = None,
    from_play: Annotated[
        bool,
        typer.Option("--from-play", help="Open no page: work the layout out from the play, and save it."),
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Serve on this port; 0 is any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Open a page on which to mark the table, place its boxes, check the reads and save the layout."""
    from pitwatch.calibrate.draft import Draft
    from pitwatch.calibrate.source import Source
    from pitwatch.calibrate.web import serving
    from pitwatch.layouts import load_layout
    from pitwatch.station.config import load_draft

    if source.lower().endswith(".toml"):
        table = load_draft(Path(source))
        source, layout = str(table.camera.source), layout or table.layout
    layout = layout or Path("layout.toml")
    if not os.access(layout.resolve().parent, os.W_OK):
        raise InputError(f"{layout}: its folder is missing, or this user may not write there")
    old = load_layout(layout) if layout.exists() else None
    wanted = _parse_size(size) if size else old.image_size if old else (1920, 1080)
    if from_play:
        with closing(Source(source, wanted)) as pictures:
            return _save_from_play(pictures, layout, as_json)
    with closing(Source(source, wanted)) as pictures, serving(Draft(pictures, layout, old), port) as url:
        signals: SimpleQueue[None] = SimpleQueue()
        on_stop_signal(lambda: signals.put(None))
        show({"url": url}, f"Calibrate the table at {url} and press Ctrl-C when it is saved.", as_json)
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        return signals.get()


def _save_from_play(pictures: "Source", path: Path, as_json: bool) -> None:
    from pitwatch.calibrate.checks import size_check
    from pitwatch.calibrate.play import layout_from_play
    from pitwatch.layouts import save_layout
    from vision.reader import Reader

    if pictures.kind == "photo":
        raise InputError("--from-play needs a video or a camera, not a photo")
    try:
        with progress_bar("Watching the play") as show_progress:
            layout = layout_from_play(
                pictures.following(), Reader(), lambda time: show_progress(time, pictures.length)
            )
        kept = save_layout(path, layout)
    except ValueError as error:
        raise InputError(pictures.fault or str(error)) from None
    lines = [
        f"Saved {path}, with {len(layout.boxes)} boxes."
        + (f" The old one is kept as {kept.name}." if kept else ""),
        size_check(layout, placed=True).as_json()["text"],
        "To check the boxes and their numbers, run this again without --from-play.",
    ]
    show(
        {"file": str(path), "boxes": len(layout.boxes), "kept": kept and kept.name}, "\n".join(lines), as_json
    )


def _parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{3,4})x(\d{3,4})", text.strip().lower())):
        raise InputError(f"--size {text}: give a width and a height, such as 2560x1440")
    return int(match[1]), int(match[2])
