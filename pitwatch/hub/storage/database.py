"""Opening the hub's database, bringing it up to date, and what may go into it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from pydantic import AfterValidator, Field
from sqlalchemy.dialects import postgresql, sqlite

from pitwatch.errors import InputError
from pitwatch.files import file_errors

Json = dict[str, Any]
Query = sa.Select[*tuple[Any, ...]]


def plain(text: str) -> str:
    """Text that every database can hold: PostgreSQL takes no NUL, and none takes half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode().strip()


Text = Annotated[str, AfterValidator(plain)]
Key = Annotated[int, Field(ge=1, lt=2**63)]

# Each database has an INSERT of its own that can say what to do about a row that is already there.
INSERTS: dict[str, Callable[[sa.Table], Any]] = {"sqlite": sqlite.insert, "postgresql": postgresql.insert}

_writer = threading.Lock()


@contextmanager
def writing(engine: sa.Engine, *, flush: bool = True) -> Iterator[sa.Connection]:
    """One transaction at a time, so that what it has read is still true when it writes.

    Without `flush` it does not wait for the disk. It then survives our crash, but a power cut may undo it.
    """
    with _writer, engine.connect() as db, db.execution_options(writing=True, flush=flush).begin():
        if not flush and engine.name == "postgresql":
            db.exec_driver_sql("SET LOCAL synchronous_commit = off")
        yield db


def rows(engine: sa.Engine, query: sa.Executable) -> list[Any]:
    with engine.connect() as db:
        return list(db.execute(query))


def open_database(where: str | Path) -> sa.Engine:
    """`where` is a SQLite file, created if need be, or a SQLAlchemy URL."""
    try:
        url = sa.make_url(str(where)) if "://" in str(where) else _sqlite_file(Path(where))
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
        if url.get_backend_name() not in INSERTS:
            raise InputError("the database must be a SQLite file or a postgresql:// URL")
        engine = sa.create_engine(url, pool_pre_ping=not url.drivername.startswith("sqlite"))
    except (sa.exc.ArgumentError, ValueError):  # not repeated back, since a URL may hold a password
        raise InputError("the database URL is not valid") from None
    except ImportError as error:
        package = "pitwatch[postgresql]" if error.name == "psycopg" else error.name
        raise InputError(f"this database needs the Python package {package}") from None
    name = url.render_as_string()
    if engine.name == "sqlite":
        name = str(url.database)
        sa.event.listen(engine, "connect", _configure_sqlite)
        sa.event.listen(engine, "begin", _begin_sqlite)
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
    connection.execute(f"PRAGMA mmap_size = {2**40}")  # all that SQLite allows: a search may read every round


def _begin_sqlite(db: sa.Connection) -> None:
    options = db.get_execution_options()
    if db.info.get("flush") != (flush := options.get("flush", True)):
        db.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
        db.info["flush"] = flush
    # A transaction that reads first fails at once, without waiting, if another process has written since.
    db.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writing") else "BEGIN")


def _migrate(engine: sa.Engine, name: str) -> None:
    config = Config()
    config.set_main_option("script_location", "pitwatch.hub.storage:migrations")
    try:
        with writing(engine) as connection:
            present = sa.inspect(connection).get_table_names()
            if present and "alembic_version" not in present:
                raise InputError(f"{name}: this database is in use for something else")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except CommandError:
        raise InputError(f"{name}: this database needs a newer Pitwatch") from None
    except sa.exc.DBAPIError as error:
        raise InputError(f"{name}: cannot open the database: {error.orig}") from None
