"""`pitwatch fit`: refit the tracker's parameters from labelled recordings."""

from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.service import log_to_stderr
from pitwatch.errors import InputError


def fit(
    folders: Annotated[
        list[Path],
        typer.Argument(help="Cases, or folders of them, as `cases export` and `simulate` write them."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the parameters.")],
    start: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Parameters to start from, instead of the shipped ones."),
    ] = None,
    rules: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="The house rules, if not those that the labels name."),
    ] = None,
    models: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Other models than the shipped ones.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Fit where and how this house's dealers lay cards, from recordings whose rounds are known."""
    from pitwatch.cases.case import cases_in
    from pitwatch.files import file_errors
    from pitwatch.fitting import lessons_of
    from pitwatch.parameters import load_parameters, write_parameters
    from pitwatch.station.pipeline import CardWatchers
    from table_state.tracking.fitting import refit
    from table_state.tracking.parameters import SHIPPED

    log_to_stderr()
    parameters = load_parameters(start) if start else SHIPPED
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out {out}: name a file in a folder that exists")
    cases = cases_in(folders, rules)  # all are checked before the long work
    watchers, terms, used = CardWatchers(models), [], 0
    for case in cases:
        lessons = lessons_of(case, watchers, parameters)
        note(f"{case.folder}: {lessons.rounds} of {len(case.rounds)} rounds were seen as labelled.")
        terms += lessons.terms
        used += lessons.rounds
    if not used:
        raise InputError("no round was seen as it is labelled, so there is nothing to fit")
    with file_errors(out, "write"):
        out.write_text(write_parameters(refit(parameters, terms)), encoding="utf-8")
    labelled = sum(len(case.rounds) for case in cases)
    show(
        {"out": str(out), "rounds": used, "labelled": labelled}, f"Wrote {out}, from {used} rounds.", as_json
    )
