"""What the commands that work on a hub's database share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from pitwatch.hub.config import HubConfig


def _table_id(table: str) -> str:
    from pitwatch.messaging.payloads import check_identifier

    try:
        return check_identifier(table)
    except ValueError:
        raise InputError(f"{table!r}: a table's id is 1 to 64 letters, digits, - and _") from None


HubToml = Annotated[Path, typer.Argument(metavar="HUB.TOML", help="The hub's settings.")]
TableId = Annotated[str, typer.Argument(metavar="TABLE", help="The table's id.", callback=_table_id)]


@contextmanager
def opened_hub(config: Path | None) -> Iterator[tuple["HubConfig", "Engine"]]:
    from sqlalchemy.exc import DBAPIError

    from pitwatch.hub.config import load_config
    from pitwatch.hub.storage.database import open_database

    settings = load_config(config)
    engine = open_database(settings.database)
    try:
        yield settings, engine
    except DBAPIError as error:
        raise InputError(f"cannot use the hub's database: {error.orig}") from None
    finally:
        engine.dispose()
