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
    from table_state.events import Event


def analyze(
    video: Annotated[Path, typer.Argument(help="A recording from the table's camera.")],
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
    as_json: JsonOption = False,
) -> None:
    """Run a recording through the same pipeline as a live table, and report each round."""
    from pitwatch.layouts import load_layout
    from pitwatch.parameters import load_parameters
    from pitwatch.profiles import load_rules
    from pitwatch.station import analysis
    from pitwatch.station.pipeline import CardWatchers
    from table_state.tracker import Tracker

    if (shoe_log is None) != (shoe_protocol is None):
        raise InputError("--shoe-log and --shoe-protocol go together; give both or neither")
    if shoe_codes and not shoe_log:
        raise InputError("--shoe-codes needs --shoe-log")
    log_to_stderr()
    shoe = (shoe_log, shoe_protocol) if shoe_log and shoe_protocol is not None else None
    with progress_bar("Analyzing") as show_progress:
        seconds = analysis.length(video)
        events = analysis.analyze(
            video,
            load_layout(layout),
            load_rules(rules),
            shoe,
            codes=shoe_codes,
            on_frame=lambda time: show_progress(time, seconds),
            make_watcher=CardWatchers(models),
            make_tracker=partial(Tracker, parameters=load_parameters(parameters)) if parameters else Tracker,
        )
        rounds = sum(show_round(event, as_json) for event in events)
    if not rounds:
        note(f"No round was seen in {video}. Is {layout} the layout for this camera?")


def show_round(event: "Event", as_json: bool) -> bool:
    """Print the report if this event ends a round, and say whether it did."""
    from table_state.events import RoundEnded
    from table_state.wording import tell

    if not isinstance(event, RoundEnded):
        return False
    report = event.report
    lines = [f"Round {event.round}: {report.verdict}", *tell(report)]
    span = {"start": round(min(event.times, default=event.time), 2), "end": round(event.time, 2)}
    show(report.as_json(event.round) | span, "\n  ".join(lines), as_json)
    return True
