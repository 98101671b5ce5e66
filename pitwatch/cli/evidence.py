"""`pitwatch evidence`: a table's checkpoints and key at the hub, and the date that evidence expires by."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.hub_side import HubToml, TableId, opened_hub
from pitwatch.cli.output import JsonOption, note, show
from pitwatch.errors import InputError

app = typer.Typer(no_args_is_help=True, help="Fetch checkpoints, accept a table's key, or confirm the date.")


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


@app.command()
def accept_key(
    config: HubToml,
    table: TableId,
    key: Annotated[str, typer.Argument(help="As the audit log and the table's own health give it.")],
    reason: Annotated[str, typer.Option(help="For the audit log.")],
) -> None:
    """End the alarm about a table's key: take the refused key from now on, or name its own to keep that."""
    from pitwatch.hub.access.audit_log import COMMAND_LINE
    from pitwatch.hub.evidence import devices

    with opened_hub(config) as (_, engine):
        devices.accept(engine, COMMAND_LINE, table, key.strip().lower(), reason)
    note(f"The hub takes evidence from {table} under that key alone.")


@app.command()
def confirm_date(
    config: Annotated[Path, typer.Argument(metavar="SETTINGS", help="A table's or the hub's.")],
    today: Annotated[
        datetime, typer.Argument(formats=["%Y-%m-%d"], help="From a calendar, not this machine.")
    ],
) -> None:
    """Say that this machine's date is right, so that time spent switched off counts towards expiry."""
    from pitwatch.files import load_toml

    if today.date() not in (datetime.now().date(), datetime.now(UTC).date()):
        raise InputError(f"this machine's date is {datetime.now():%F}, not {today:%F}; set its clock first")
    (_confirm_at_table if "table" in load_toml(config, dict) else _confirm_at_hub)(config)
    note("Confirmed. What is past its time by this date will expire within the hour.")


def _confirm_at_table(config: Path) -> None:
    from pitwatch.files import file_errors
    from pitwatch.records.ages import Ages, restored_journals
    from pitwatch.records.archive import Archive
    from pitwatch.station.config import load_draft

    journal = load_draft(config).journal
    with file_errors(journal.parent, "write in"):
        for path in [journal, *restored_journals(journal)]:
            with Archive(path) as archive:
                Ages(archive).confirm()


def _confirm_at_hub(config: Path) -> None:
    from pitwatch.hub.access import audit_log
    from pitwatch.hub.evidence import ages
    from pitwatch.hub.storage.database import writing

    with opened_hub(config) as (_, engine), writing(engine) as db:
        ages.confirm(db)
        audit_log.record(db, audit_log.COMMAND_LINE, "confirm date", "")
