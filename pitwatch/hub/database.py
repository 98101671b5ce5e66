"""Opening the hub's database and bringing it up to date."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from pitwatch.errors import InputError
from pitwatch.files import file_errors


def open_database(where: str | Path) -> sa.Engine:
    """`where` is a SQLite file, created if need be, or a SQLAlchemy URL."""
    try:
        url = sa.make_url(str(where)) if "://" in str(where) else _sqlite_file(Path(where))
        engine = sa.create_engine(url, pool_pre_ping=True)
    except (sa.exc.ArgumentError, ValueError):  # not repeated back, since a URL may hold a password
        raise InputError("the database URL is not valid, or names an unknown kind of database") from None
    except ImportError as error:
        raise InputError(f"this database needs the Python package {error.name}") from None
    name = url.render_as_string()
    if engine.name == "sqlite":
        name = str(url.database)
        sa.event.listen(engine, "connect", _configure_sqlite)
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    try:
        _migrate(engine, name)
    except BaseException:
        engine.dispose()
        raise
    return engine


def _sqlite_file(path: Path) -> sa.URL:
    with file_errors(path, "open"):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    return sa.URL.create("sqlite", database=str(path))


def _configure_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves, so that a migration is all or nothing
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


def _migrate(engine: sa.Engine, name: str) -> None:
    config = Config()
    config.set_main_option("script_location", "pitwatch.hub:migrations")
    try:
        with engine.begin() as connection:
            present = sa.inspect(connection).get_table_names()
            if present and "alembic_version" not in present:
                raise InputError(f"{name}: this database is in use for something else")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except CommandError:
        raise InputError(f"{name}: this database needs a newer Pitwatch") from None
    except sa.exc.DBAPIError as error:
        raise InputError(f"{name}: cannot open the database: {error.orig}") from None
