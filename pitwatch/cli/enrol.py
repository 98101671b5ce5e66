"""`pitwatch enrol` and `pitwatch retire`: on the hub's machine, a table's first and last day."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.hub_side import HubToml, TableId, opened_hub
from pitwatch.cli.output import JsonOption, note, show
from pitwatch.errors import InputError
from shoe_driver import PROTOCOLS

if TYPE_CHECKING:
    from pitwatch.messaging.mosquitto import Mosquitto

_BROKER = "mosquitto.conf"  # beside the hub's settings


def enrol(
    config: HubToml,
    table: TableId,
    rules: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="The house rules at this table.")],
    shoe: Annotated[
        str | None,
        typer.Option(metavar="PROTOCOL", help=f"If it has a reading shoe: {', '.join(PROTOCOLS)}."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder; by default, TABLE.")
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST", help="The hub's, if not the first name on its certificate.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="End the logins that this table has, and make new ones.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Add a table: make its signing key, its logins at the hub and broker, and its first settings."""
    from pitwatch.admin.enrolment import Registrar
    from pitwatch.admin.table_folder import Table
    from pitwatch.profiles import load_rules
    from table_state.rules import PROFILES

    if shoe is not None and shoe.lower() not in PROTOCOLS:
        raise InputError(f"--shoe {shoe}: choose from {', '.join(PROTOCOLS)}")
    house, folder = load_rules(rules), output or Path(table)
    new = Table(
        table, house.name if house is PROFILES.get(house.name) else Path(rules), shoe and shoe.lower()
    )
    with opened_hub(config) as (hub, engine):
        broker = _broker(config)
        key = Registrar(hub, engine, broker).enrol(new, folder, address, replace=replace)
    text = f"Enrolled {table}, with signing key {key}\nMove {folder} to its device. It holds the passwords."
    show({"table": table, "folder": str(folder), "key": key}, text, as_json)
    if broker:
        _reload(broker)
    else:
        note(f"No {_BROKER} is beside {config}. At your broker, add {table} with {table}.broker-password.")


def retire(config: HubToml, table: TableId) -> None:
    """Take a table off the floor: its logins end and it leaves the pit display. Its records stay."""
    from pitwatch.admin.enrolment import Registrar

    with opened_hub(config) as (hub, engine):
        broker = _broker(config)
        Registrar(hub, engine, broker).retire(table)
    note(f"Retired {table}. Its records stay.")
    if broker:
        _reload(broker)
    else:
        note(f"No {_BROKER} is beside {config}. At your broker, end the login {table}.")


def _broker(config: Path) -> "Mosquitto | None":
    from pitwatch.messaging.mosquitto import Mosquitto

    path = config.with_name(_BROKER)
    return Mosquitto(path) if path.exists() else None


def _reload(broker: "Mosquitto") -> None:
    if not broker.reload():
        note("No running broker could be told. The change holds once it is started or reloaded.")
