"""The `pitwatch` command. Each subcommand is a module here that imports heavy things only when it runs."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from pitwatch.cli import (
    analyze,
    audit,
    calibrate,
    demo,
    evaluate,
    evidence,
    hub,
    learn,
    read,
    replay,
    rules,
    run,
    shoe,
    simulate,
    train,
    users,
    verify,
)
from pitwatch.cli.output import note
from pitwatch.errors import InputError

__all__ = ["main"]

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(simulate.simulate)
app.command()(calibrate.calibrate)
app.command()(run.run)
app.command()(hub.hub)
app.command()(analyze.analyze)
app.command()(replay.replay)
app.command()(verify.verify)
app.command()(verify.export)
app.command()(read.read)
app.command()(evaluate.evaluate)
app.command()(learn.learn)
app.command()(train.train)
app.command()(audit.audit)
app.command()(rules.rules)
app.add_typer(evidence.app, name="evidence")
app.add_typer(shoe.app, name="shoe")
app.add_typer(users.app, name="users")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pitwatch {version('pitwatch')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Watch blackjack tables through a camera and a shoe, and flag dealer errors."""


def main() -> None:
    """Run a command. Bad input gets one message and exit status 2. Typer handles Ctrl-C and closed pipes."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every terminal has suit signs
    try:
        app(prog_name="pitwatch")
    except InputError as error:
        note(f"pitwatch: {error}")
        sys.exit(2)
