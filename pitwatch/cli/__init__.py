"""The `pitwatch` command. Each subcommand is a module here that imports heavy things only when it runs."""

import io
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any

import typer

from pitwatch.cli import (
    analyze,
    audit,
    backup,
    calibrate,
    cases,
    demo,
    doctor,
    enrol,
    evaluate,
    evidence,
    fit,
    hub,
    importing,
    learn,
    read,
    replay,
    roster,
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
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Try it": [demo.demo, importing.import_, simulate.simulate],
    "Rounds and rules": [analyze.analyze, audit.audit, rules.rules, fit.fit],
    "At a table": [calibrate.calibrate, doctor.doctor, run.run],
    "At the hub": [hub.hub, enrol.enrol, enrol.retire],
    "Records": [replay.replay, verify.verify, verify.export, backup.backup, backup.restore],
    "The card reader": [read.read, evaluate.evaluate, learn.learn, train.train],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(_command.__name__.rstrip("_"), rich_help_panel=_panel)(_command)
app.add_typer(cases.app, name="cases", rich_help_panel="Rounds and rules")
app.add_typer(shoe.app, name="shoe", rich_help_panel="At a table")
app.add_typer(roster.app, name="roster", rich_help_panel="At the hub")
app.add_typer(users.app, name="users", rich_help_panel="At the hub")
app.add_typer(evidence.app, name="evidence", rich_help_panel="Records")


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


def _with_plain_switches(command: Any, parent: typer.Context | None = None) -> Any:
    """Typer's help would show `--json <bool>`, though a switch takes no value."""
    context = typer.Context(command, parent, **command.context_settings)
    for parameter in command.get_params(context):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _with_plain_switches(subcommand, context)
    return command


def main() -> None:
    """Run a command. Bad input gets one message and exit status 2. Typer handles Ctrl-C and closed pipes."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every terminal has suit signs
    try:
        _with_plain_switches(typer.main.get_command(app))(prog_name="pitwatch")
    except InputError as error:
        note(f"pitwatch: {error}")
        sys.exit(2)
    except ModuleNotFoundError as error:
        note(f"pitwatch: this needs the package {error.name}; a table has only what a table needs")
        sys.exit(2)
