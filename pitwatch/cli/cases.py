"""`pitwatch cases`: reviewed rounds as tests for any later version."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.hub_side import HubToml, opened_hub
from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.service import log_to_stderr, progress_bar
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from pitwatch.cases.label import Report
    from pitwatch.cases.scoring import Scored

app = typer.Typer(
    no_args_is_help=True, help="Export reviewed rounds as cases, or score this version on them."
)


@app.command()
def export(
    config: HubToml,
    folder: Annotated[Path, typer.Argument(help="Gets a folder for each round. Other cases there stay.")],
    table: Annotated[str | None, typer.Option(metavar="ID", help="Only this table's.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Write each reviewed round as a case, for `cases score`, `learn` and `fit`."""
    from pitwatch.files import file_errors
    from pitwatch.hub.access import audit_log
    from pitwatch.hub.evidence.queries import Evidence
    from pitwatch.hub.review.cases import reviewed, write_case

    with opened_hub(config) as (hub, engine), file_errors(folder, "write in"):
        if not (reviews := reviewed(engine, table)):
            raise InputError(f"no round {f'of table {table} ' if table else ''}has been reviewed")
        audit_log.note(engine, audit_log.COMMAND_LINE, "export cases", table or "")
        evidence, written = Evidence(engine, hub.evidence or config.parent, lambda command: None), 0
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with progress_bar("Exporting") as show_progress:
            for number, review in enumerate(reviews, 1):
                written += write_case(evidence, review, folder) is not None
                show_progress(number, len(reviews))
    if lacking := len(reviews) - written:
        note(f"Left out, since the hub does not have their video: {lacking}.")
    show(
        {"folder": str(folder), "cases": written, "left_out": lacking},
        f"Cases written in {folder}: {written}.",
        as_json,
    )


@app.command()
def score(
    folders: Annotated[list[Path], typer.Argument(help="Cases, or folders of them.")],
    models: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Other models than the shipped ones.")
    ] = None,
    parameters: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tracker's parameters, as `fit` writes them.")
    ] = None,
    rules: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="The game, if not the one that a case names.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Judge each case's video again. Exits with 1 if a round that its table had exactly right now is not."""
    from pitwatch.cases import scoring
    from pitwatch.cases.case import cases_in
    from pitwatch.parameters import load_parameters
    from pitwatch.station.pipeline import CardWatchers
    from table_state.tracking.parameters import SHIPPED

    log_to_stderr()
    cases, tuning = cases_in(folders, rules), load_parameters(parameters) if parameters else SHIPPED
    watchers = {chips: CardWatchers(models, chips=chips) for chips in {case.chips for case in cases}}
    total = Counter[str]()
    with progress_bar("Scoring") as show_progress:
        for done, case in enumerate(cases, 1):
            for scored in scoring.score(case, watchers[case.chips], tuning):
                total.update(_show_round(case.folder, scored, as_json))
            show_progress(done, len(cases))
    text = (
        "{exact} of {rounds} rounds are exact. False findings: {false_findings}. Errors missed: {missed}. "
        "Against their tables, {better} got better and {worse} worse."
    )
    show({"type": "total", **total}, text.format_map(total), as_json)
    if total["worse"]:
        raise typer.Exit(1)


def _show_round(folder: Path, scored: "Scored", as_json: bool) -> dict[str, int]:
    """Gives what it adds to the totals."""
    label, report, outcome = scored
    counts = {"exact": outcome.is_exact} | {name: getattr(outcome, name) for name in outcome._fields[1:]}
    counts["better"] = label.was_exact is False and outcome.is_exact
    counts["worse"] = label.was_exact is True and not outcome.is_exact
    change = "".join(f", which is {word} than at its table" for word in ("better", "worse") if counts[word])
    lines = [f"{folder}, from {label.start:g} s: {'exact' if outcome.is_exact else 'NOT exact'}{change}"]
    if not outcome.is_exact:
        lines += [f"Label   {_in_a_line(label.model_dump())}", f"Judged  {_in_a_line(report)}"]
    show(
        {"type": "round", "case": str(folder), "start": label.start, **counts, "report": report},
        "\n  ".join(lines),
        as_json,
    )
    return {"rounds": 1} | {name: int(count) for name, count in counts.items()}


def _in_a_line(report: "Report | None") -> str:
    from pitwatch.cases.label import codes_in
    from pitwatch.video.overlay import hands_in

    hands = (
        [f"{owner.name} {' '.join(cards)}" for owner, cards in hands_in(report).items() if cards]
        if report
        else []
    )
    return ", ".join([*hands, *codes_in(report)]) if report and hands else "no round"
