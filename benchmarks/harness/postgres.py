"""A real PostgreSQL on loopback, and the `database` with which a test runs on both kinds."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from benchmarks.harness.broker import free_port


@contextmanager
def running_postgres(*options):
    """Gives a function that makes an empty database and returns its URL."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    server = f"postgresql://pitwatch@127.0.0.1:{port}"

    def create():
        name = f"hub_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    with TemporaryDirectory(prefix="pitwatch-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(name, *arguments):
            line = [Path(initdb).resolve().with_name(name), "-D", "data", *arguments]
            subprocess.run(line, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=pitwatch", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        settings = [
            f"port={port}",
            "listen_addresses=127.0.0.1",
            f"unix_socket_directories={folder}",
            *options,
        ]
        run("pg_ctl", "start", "--log=log", "-o", " ".join(f"-c {each}" for each in settings))
        try:
            yield create
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="session")
def postgres():
    with running_postgres("fsync=off") as create:
        yield create


@pytest.fixture(scope="session")
def shared_database(postgres):
    """Emptied for each test: a database is hundreds of files, which take long to make and to delete."""
    return postgres()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "hub.sqlite"
    with psycopg.connect(url := request.getfixturevalue("shared_database")) as db:
        db.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return url
