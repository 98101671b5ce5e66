"""`pitwatch evidence`: on the hub's machine, a table's login for uploads and its checkpoints."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from pitwatch.hub.evidence import Evidence

app = typer.Typer(
    no_args_is_help=True, help="Let a table send evidence to the hub, and fetch its checkpoints."
)

Config = Annotated[Path, typer.Argument(metavar="HUB.TOML", help="The hub's settings.")]
Table = Annotated[str, typer.Argument(help="The table's id.")]


@app.command()
def enrol(config: Config, table: Table, as_json: JsonOption = False) -> None:
    """Print a new password for a table's uploads. Any earlier one stops working."""
    with _evidence(config, table) as evidence:
        password = evidence.enrol(table)
    show({"table": table, "password": password}, password, as_json)
    note("Save it on the table's device, in the file that hub.password_file names.")


@app.command()
def checkpoints(config: Config, table: Table, as_json: JsonOption = False) -> None:
    """Print the checkpoints that the hub holds for a table, for `pitwatch verify --checkpoints`."""
    with _evidence(config, table) as evidence:
        lines = evidence.checkpoints(table).splitlines()
    if not lines:
        raise InputError(f"the hub holds no checkpoint from table {table}")
    for line in lines:
        show(json.loads(line), line, as_json)


@contextmanager
def _evidence(config: Path, table: str) -> Iterator["Evidence"]:
    from pitwatch.hub.config import load_config
    from pitwatch.hub.database import open_database
    from pitwatch.hub.evidence import Evidence
    from pitwatch.messaging.payloads import check_identifier

    try:
        check_identifier(table)
    except ValueError:
        raise InputError(f"{table!r}: a table's id is 1 to 64 letters, digits, - and _") from None
    engine = open_database(load_config(config).database)
    try:
        yield Evidence(engine, config.parent, lambda command: None)  # neither files nor commands are touched
    finally:
        engine.dispose()
