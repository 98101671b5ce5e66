"""`pitwatch evidence`: on the hub's machine, what it holds from a table."""

import json

import typer

from pitwatch.cli.hub_side import HubToml, TableId, opened_hub
from pitwatch.cli.output import JsonOption, show
from pitwatch.errors import InputError

app = typer.Typer(no_args_is_help=True, help="Fetch a table's signed checkpoints from the hub's database.")


@app.command()
def checkpoints(config: HubToml, table: TableId, as_json: JsonOption = False) -> None:
    """Print the checkpoints that the hub holds for a table, for `pitwatch verify --checkpoints`."""
    from pitwatch.hub.evidence.queries import Evidence

    with opened_hub(config) as (_, engine):
        evidence = Evidence(engine, config.parent, lambda command: None)  # no file or command is touched
        lines = evidence.checkpoints(table).splitlines()
    if not lines:
        raise InputError(f"the hub holds no checkpoint from table {table}")
    for line in lines:
        show(json.loads(line), line, as_json)
