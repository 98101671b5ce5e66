"""`pitwatch analyze`: judge the rounds in a recording."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.service import log_to_stderr, progress_bar
from pitwatch.errors import InputError
from shoe_driver import PROTOCOLS

if TYPE_CHECKING:
    from pitwatch.inspection import Inspection
    from table_state.events import Event


def analyze(
    video: Annotated[
        Path, typer.Argument(help="A recording from the table's camera, or a folder of its files.")
    ],
    layout: Annotated[Path, typer.Option(metavar="FILE", help="The table's layout.")],
    rules: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="The house rules.")],
    shoe_log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What the shoe sent, on the video's clock.")
    ] = None,
    shoe_protocol: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"The shoe's protocol: {', '.join(PROTOCOLS)}.")
    ] = None,
    shoe_codes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A code table, for the lines protocol.")
    ] = None,
    models: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Other models than the shipped ones.")
    ] = None,
    parameters: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tracker's parameters, as `fit` writes them.")
    ] = None,
    clips: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write a clip of each finding here.")
    ] = None,
    annotated: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an MP4 with what was seen drawn on it.")
    ] = None,
    chips: Annotated[
        bool, typer.Option("--chips", help="Watch the wagers too, and judge how they are settled.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run a recording through the same pipeline as a live table, and report each round."""
    from pitwatch.inspection import Inspection
    from pitwatch.layouts import load_layout
    from pitwatch.parameters import load_parameters
    from pitwatch.profiles import load_rules
    from pitwatch.station import analysis
    from pitwatch.station.pipeline import CardWatchers
    from pitwatch.video.recording import Recording
    from table_state.events import RoundEnded
    from table_state.tracker import Tracker

    if (shoe_log is None) != (shoe_protocol is None):
        raise InputError("--shoe-log and --shoe-protocol go together; give both or neither")
    if shoe_codes and not shoe_log:
        raise InputError("--shoe-codes needs --shoe-log")
    log_to_stderr()
    shoe = (shoe_log, shoe_protocol) if shoe_log and shoe_protocol is not None else None
    table, game, recording = load_layout(layout), load_rules(rules), Recording(video)
    seconds = recording.seconds
    _make_room(clips, annotated)
    inspection, problems = Inspection(recording, CardWatchers(models, chips=chips)), list[str]()
    with progress_bar("Analyzing") as show_progress:
        events = analysis.analyze(
            recording,
            table,
            game,
            shoe,
            codes=shoe_codes,
            on_frame=lambda time: show_progress(time, seconds),
            make_watcher=inspection.watcher,
            make_tracker=partial(Tracker, parameters=load_parameters(parameters)) if parameters else Tracker,
            record=inspection.hear,
            on_break=problems.append,  # the rounds before a break are still worth their clips
        )
        for ended in (event for event in events if isinstance(event, RoundEnded)):
            inspection.rounds.append(ended)
            show_round(ended, as_json, with_times=True)
    if not inspection.rounds and not problems:
        note(f"No round was seen in {video}. Is {layout} the layout for this camera?")
    _write_videos(inspection, clips, annotated, seconds)
    if problems:
        raise InputError(*problems)


def _make_room(clips: Path | None, annotated: Path | None) -> None:
    """Before the long work."""
    from pitwatch.files import file_errors

    if clips:
        with file_errors(clips, "create"):
            clips.mkdir(parents=True, exist_ok=True)
    if annotated and (annotated.exists() or not annotated.parent.is_dir()):  # it could be the original
        raise InputError(f"--annotated {annotated}: name a new file in a folder that exists")


def _write_videos(
    inspection: "Inspection", clips: Path | None, annotated: Path | None, seconds: float
) -> None:
    if clips:
        with progress_bar("Writing clips"):
            written = list(inspection.write_clips(clips))
        note("\n".join(f"Wrote {path}" for path in written) or "Nothing was found, so there are no clips.")
    if annotated:
        with progress_bar("Annotating") as show_progress:
            inspection.write_annotated(annotated, lambda time: show_progress(time, seconds))
        note(f"Wrote {annotated}")


def show_round(event: "Event", as_json: bool, *, with_times: bool = False) -> None:
    """Print the report if this event ends a round. Only in a recording can a reader use its times."""
    from table_state.events import RoundEnded
    from table_state.timing import clock_time, finding_time, start_of
    from table_state.wording import tell

    if not isinstance(event, RoundEnded):
        return
    report, start = event.report, start_of(event)
    record = report.as_json(event.round)
    record |= {"start": round(start, 2), "end": round(event.time, 2)}
    lines = [f"Round {event.round}: {report.verdict}", *tell(report)]
    lines += [f"* {notice.code} (notice): {notice.message}" for notice in event.notices]
    record |= {"notices": [notice.as_json() for notice in event.notices]} if event.notices else {}
    for written, finding in zip(record["findings"], report.findings, strict=True):
        written["time"] = round(finding_time(event, finding), 2)
    if with_times:
        moments = "".join(f"; {each['code']} at {clock_time(each['time'])}" for each in record["findings"])
        lines.append(f"From {clock_time(start)} to {clock_time(event.time)}{moments}")
    show(record, "\n  ".join(lines), as_json)
