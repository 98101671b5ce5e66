"""`pitwatch audit`: judging rounds written in the notation."""

import gc
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, note, printable

if TYPE_CHECKING:
    from table_state.audit import Audited

MAX_COMPLAINTS = 100


def audit(
    file: Annotated[Path, typer.Argument(help="Rounds, one a line; - reads standard input.")],
    rules: Annotated[str, typer.Option(help="A shipped game (see `pitwatch rules`) or a TOML file.")],
    same_shoe: Annotated[
        bool, typer.Option("--same-shoe", help="The rounds follow one another: check the shoe too.")
    ] = False,
    strategy: Annotated[
        bool, typer.Option("--strategy", help="Mark players' choices against basic strategy.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Find dealer errors in written rounds, and settle each box."""
    from pydantic_core import to_json  # twice as fast as the standard library's

    from pitwatch.files import read_lines
    from pitwatch.profiles import load_rules
    from table_state.audit import Unreadable, audit_lines
    from table_state.strategy import covers

    game = load_rules(rules)
    if strategy and not covers(game):
        note(f"There is no basic strategy chart for {game.name}, so hits, stands and the like go unmarked.")
    lines = read_lines(Path("/dev/stdin") if str(file) == "-" else file)
    if isinstance(sys.stdout, io.TextIOWrapper) and file.is_file():
        sys.stdout.reconfigure(write_through=False)  # PYTHONUNBUFFERED would cost a system call a round
    gc.freeze()  # or the collector looks through every module again and again, and once more at exit
    tally = dict.fromkeys(("clean", "error", "unverified", "unreadable"), 0)
    for result in audit_lines(lines, game, same_shoe=same_shoe, strategy=strategy):
        if isinstance(result, Unreadable):
            tally["unreadable"] += 1
            if tally["unreadable"] <= MAX_COMPLAINTS:
                sys.stdout.flush()
                note(f"pitwatch: {file}, line {result.line}, column {result.column}: {result.cause}")
        else:
            tally[result.report.verdict] += 1
            if as_json:
                sys.stdout.write(to_json(result.as_json(), ensure_ascii=True).decode() + "\n")
            else:
                print(printable("\n  ".join(_text(result))))
    sys.stdout.flush()
    if not as_json or tally["unreadable"] > MAX_COMPLAINTS or not any(tally.values()):
        counts = ", ".join(f"{count:,} {kind}" for kind, count in tally.items() if count)
        note(f"Rounds under {game.name}: {counts}." if counts else f"{file} holds no rounds.")
    if tally["unreadable"]:
        raise typer.Exit(2)


def _text(result: "Audited") -> Iterator[str]:
    from table_state.wording import tell, tell_decision

    yield f"Round {result.round} (line {result.line}): {result.report.verdict}"
    yield from tell(result.report)
    yield from (tell_decision(decision) for decision in result.decisions or () if not decision.followed)
