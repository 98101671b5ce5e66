"""tests/deploy/test_broker.py has an enrolled table at work."""

import json

import pytest

from pitwatch.admin.enrolment import Registrar
from pitwatch.admin.table_folder import Table
from pitwatch.errors import InputError
from pitwatch.hub.config import load_config
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.evidence.receiver import Receiver
from pitwatch.hub.storage.database import open_database
from pitwatch.messaging.mosquitto import Mosquitto
from pitwatch.station.config import load_draft
from tests.fixtures.site import DEPLOY


@pytest.fixture
def engine(database):
    yield (engine := open_database(database))
    engine.dispose()


@pytest.fixture
def enrol(tmp_path, engine):
    (tmp_path / "mosquitto.conf").write_text(f"password_file logins\nacl_file {DEPLOY}/hub/mosquitto.acl")
    (tmp_path / "logins").write_text("hub:hash\n")
    registrar = Registrar(load_config(None), engine, Mosquitto(tmp_path / "mosquitto.conf"))

    def enrol(table, folder, address=None, replace=False):
        registrar.enrol(Table(table, "us-shoe", None), tmp_path / folder, address, replace=replace)
        return (tmp_path / folder / f"{table}.hub-password").read_text().strip()

    return enrol


def test_only_replace_ends_a_tables_logins(enrol, engine, tmp_path):
    admits = Receiver(Evidence(engine, tmp_path, print)).admits
    first, logins = enrol("t1", "first"), (tmp_path / "logins").read_text()
    refusals = {
        ("t1", "new"): "--replace",
        ("T1", "new"): "only in case",
        ("hub", "new"): "no table may have",
        ("display", "new"): "no table may have",
        ("t1", "first", None, True): "exists",
        ("t1", "new", "https://hub.example", True): "--address",
        ("t1", "new", "hub.example", True): "tls",
    }
    for arguments, message in refusals.items():
        with pytest.raises(InputError, match=message):
            enrol(*arguments)
    assert admits("t1", first) and (tmp_path / "logins").read_text() == logins
    assert (tmp_path / "first/table.toml").exists() and not (tmp_path / "new").exists()
    second = enrol("t1", "second", replace=True)
    assert [admits("t1", first), admits("t1", second), admits("t2", second)] == [False, True, False]
    assert [line.partition(":")[0] for line in (tmp_path / "logins").read_text().split()] == ["hub", "t1"]


def test_a_site_with_its_own_broker_and_rules(pitwatch, tmp_path):
    (tmp_path / "hub.toml").write_text('version = 1\nbroker = { host = "mqtt.example", prefix = "a/b" }')
    (tmp_path / "house.toml").write_text('extends = "us-shoe"')
    line = "enrol hub.toml t1 --rules house.toml --shoe Star --json"
    done = pitwatch(*line.split(), cwd=tmp_path)
    assert json.loads(done.stdout)["folder"] == "t1" and "At your broker, add t1" in done.stderr
    (tmp_path / "house.toml").unlink()
    table = load_draft(tmp_path / "t1/table.toml")
    assert (table.rules.name, table.shoe.protocol) == ("house", "star")
    assert (table.broker.host, table.broker.prefix, table.broker.username) == ("mqtt.example", "a/b", "t1")
    unknown = pitwatch("retire", tmp_path / "hub.toml", "t2")
    assert unknown.returncode == 2 and "no table" in unknown.stderr
