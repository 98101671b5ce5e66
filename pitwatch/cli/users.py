"""`pitwatch users`: the hub's logins."""

import getpass
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pitwatch.cli.hub_side import opened_hub
from pitwatch.cli.output import JsonOption, note, show
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import Engine

app = typer.Typer(help="Add and change the hub's logins.", no_args_is_help=True)

Role = Literal["display", "pit", "surveillance", "administrator"]
Name = Annotated[str, typer.Argument(help="What they sign in with. Letter case does not matter.")]
Config = Annotated[
    Path | None,
    typer.Option(
        metavar="HUB.TOML", help="The hub's settings. Without them, hub.sqlite in this folder is used."
    ),
]


@app.command()
def add(
    name: Name,
    role: Annotated[
        Role,
        typer.Option(
            case_sensitive=False,
            help="Display watches, pit answers, surveillance investigates, administrator gives out logins.",
        ),
    ],
    config: Config = None,
) -> None:
    """Add a login. The password is asked for, or read from a pipe."""
    from pitwatch.hub.access.accounts import Accounts
    from pitwatch.hub.access.audit_log import COMMAND_LINE

    with opened_hub(config) as (_, engine):
        Accounts(engine).add(COMMAND_LINE, name, role, _password())
    note(f"Added {name}, as {role}, to {_place(engine)}")


@app.command()
def change(
    name: Name,
    role: Annotated[Role | None, typer.Option(case_sensitive=False, help="A new role.")] = None,
    password: Annotated[bool, typer.Option("--password", help="Ask for a new password.")] = False,
    enabled: Annotated[bool | None, typer.Option("--enable/--disable", help="Whether it works.")] = None,
    config: Config = None,
) -> None:
    """Change a login, and sign it out everywhere."""
    from pitwatch.hub.access.accounts import Accounts
    from pitwatch.hub.access.audit_log import COMMAND_LINE

    with opened_hub(config) as (_, engine):
        Accounts(engine).change(COMMAND_LINE, name, role, _password() if password else None, enabled)
    note(f"Changed {name}.")


@app.command("list")
def list_logins(config: Config = None, as_json: JsonOption = False) -> None:
    """List the logins."""
    from pitwatch.hub.access.accounts import Accounts

    with opened_hub(config) as (_, engine):
        logins = Accounts(engine).all()
    if not logins:
        note(f"There are no logins in {_place(engine)}")
    for user in logins:
        show(user, f"{user['name']:24} {user['role']}{'' if user['enabled'] else ' (disabled)'}", as_json)


def _place(engine: "Engine") -> str:
    """Said aloud, because without --config it may not be the database that was meant."""
    return str(Path(engine.url.database or "").resolve()) if engine.name == "sqlite" else str(engine.url)


def _password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.buffer.readline(4096).decode("utf-8-sig", "replace").rstrip("\r\n")
    password = getpass.getpass("Password: ")
    if password != getpass.getpass("Again: "):
        raise InputError("the two passwords differ")
    return password
