"""`pitwatch doctor`: check all that a table needs."""

from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show

_STATUS = {"good": "ok", "warn": "warning", "bad": "failed", "todo": "skipped"}


def doctor(
    config: Annotated[Path, typer.Argument(metavar="TABLE.TOML", help="The table's settings.")],
    as_json: JsonOption = False,
) -> None:
    """Check a table's camera, calibration, shoe, broker, hub, clock, disk and model; say how to mend each.

    It is safe while the station runs. Exits with 1 if a check fails.
    """
    import logging

    from pitwatch.doctor.examination import examine
    from pitwatch.station.config import load_draft

    logging.getLogger("pitwatch").addHandler(logging.NullHandler())  # the checks say all that it would
    failed = []
    for name, check in examine(load_draft(config)):
        status = _STATUS[check.level]
        lines = [f"{status.upper() if status == 'failed' else status:8} {name:12} {check.fact}"]
        lines += [f"{'':21} Mend: {check.remedy}"] if check.remedy else []
        record = {"check": name, "status": status, "detail": check.fact, "remedy": check.remedy or None}
        show(record, "\n".join(lines), as_json)
        failed += [name] if status == "failed" else []
    note(f"Failed: {', '.join(failed)}." if failed else "No check failed.")
    if failed:
        raise typer.Exit(1)
