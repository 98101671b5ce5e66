"""`pitwatch roster`: the hub's list of dealers."""

from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.hub_side import opened_hub
from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.users import Config

app = typer.Typer(no_args_is_help=True, help="Import and list the dealers who sign on by badge.")


@app.command("import")
def import_roster(
    file: Annotated[Path, typer.Argument(help="CSV or .xlsx, with columns headed Badge and Name.")],
    config: Config = None,
    as_json: JsonOption = False,
) -> None:
    """Add the dealers in a spreadsheet, and rename those whose badges are known."""
    from pitwatch.hub.access.audit_log import COMMAND_LINE
    from pitwatch.hub.dealers import roster
    from pitwatch.hub.dealers.roster_file import read_roster

    dealers = read_roster(file)
    with opened_hub(config) as (_, engine):
        done = roster.enter(engine, COMMAND_LINE, dealers)
    lines = [f"{done['added']} added, {len(done['renamed'])} renamed, {done['unchanged']} unchanged."]
    lines += ["Badge {badge} was {was}, and is now {name}.".format_map(each) for each in done["renamed"]]
    show(done, "\n".join(lines), as_json)


@app.command("list")
def list_roster(config: Config = None, as_json: JsonOption = False) -> None:
    """List the dealers."""
    from pitwatch.hub.dealers import roster

    with opened_hub(config) as (_, engine):
        dealers = roster.dealers(engine)
    if not dealers:
        note("The roster is empty.")
    for dealer in dealers:
        show(dealer._asdict(), f"{dealer.badge:12} {dealer.name}", as_json)
