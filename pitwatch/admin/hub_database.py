"""Finding the hub's database, and copying it to and from PostgreSQL while it is in use."""

import os
import shutil
import subprocess
from pathlib import Path

import sqlalchemy as sa

from pitwatch.errors import InputError


def parse_url(database: str) -> sa.URL:
    """The hub's `database` setting, which is a SQLite file or a URL."""
    try:
        url = sa.make_url(database) if "://" in database else sa.URL.create("sqlite", database=database)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("the database URL is not valid") from None
    if url.get_backend_name() not in ("sqlite", "postgres", "postgresql"):
        raise InputError("only SQLite and PostgreSQL databases can be backed up")
    return url


def dump_postgresql(url: sa.URL, dump: Path) -> None:
    dump.touch(0o600)
    _run("pg_dump", url, "--format=custom", f"--file={dump}")


def load_postgresql(url: sa.URL, dump: Path) -> None:
    """All or nothing, so a database that is in use is refused and left as it was."""
    _run("pg_restore", url, "--single-transaction", "--no-owner", "--no-privileges", str(dump.absolute()))


def _run(program: str, url: sa.URL, *arguments: str) -> None:
    if not shutil.which(program):
        raise InputError(f"{program} is not installed; on Debian it is in postgresql-client")
    # Anybody can read a command line, so the password goes by the environment.
    bare = sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database, url.query)
    more = {"PGCONNECT_TIMEOUT": "10"} | ({"PGPASSWORD": url.password} if url.password else {})
    line = [program, "--no-password", f"--dbname={bare.render_as_string()}", *arguments]
    done = subprocess.run(line, env=os.environ | more, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise InputError(f"{cause}; restore into an empty database" if "already exists" in cause else cause)
