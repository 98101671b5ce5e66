"""The shipped Mosquitto settings, against a real Mosquitto, hub and enrolled station."""

import json
import socket
import ssl
import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.harness.scripted import SOFT_17, running, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.access import audit_log
from pitwatch.hub.pit import known_tables
from pitwatch.hub.storage.database import open_database
from pitwatch.messaging.connection import Connection, Receipt, Received
from pitwatch.messaging.mosquitto import Mosquitto
from pitwatch.messaging.settings import Broker
from pitwatch.messaging.topics import TOPICS
from pitwatch.records.archive import Archive
from pitwatch.station.config import load_config
from pitwatch.station.uploader import HubClient
from tests.fixtures.site import DEPLOY, Site

OWN = set(TOPICS) - {"commands"}


@pytest.fixture
def site(tmp_path, pitwatch):
    with Site(tmp_path / "hub", pitwatch) as site:
        logins = Mosquitto(site.folder / "mosquitto.conf")
        for table in ("t8", "t9"):
            (site.folder / f"{table}.password").write_text(table)
            logins.set_login(table, table)
        assert logins.reload()
        yield site


def login(site, name, **changes):
    password_file, ca_file = site.folder / f"{name}.password", site.folder / "ca.pem"
    usual = {"username": name, "password_file": password_file, "tls": True, "ca_file": ca_file}
    return Broker(port=site.port, **usual | changes)


@contextmanager
def connected(broker, client_id="test", **options):
    with Connection(broker, client_id, {("+", "#"): 1}, **options) as connection:
        assert connection.ready.wait(30), connection.problem
        yield connection


def accepts(connection, table, topic):
    connection.publish(table, topic, "text")
    while not isinstance(news := connection.inbox.get(timeout=30), Receipt):
        connection.acknowledge(news)
    return not news.refusal


def next_message(connection):
    while not isinstance(news := connection.inbox.get(timeout=30), Received):
        pass
    return news.table, news.topic


def test_each_login_writes_only_what_is_its_own(site):
    places = [(table, topic) for table in ("t8", "t9", "hub", "display") for topic in TOPICS]
    allowed = {}
    for name in ("t8", "hub", "display"):
        with connected(login(site, name)) as connection:
            allowed[name] = {place for place in places if accepts(connection, *place)}
    assert allowed == {
        "t8": {("t8", topic) for topic in OWN},
        "hub": {(table, "commands") for table in ("t8", "t9", "display")},
        "display": set(),
    }


def test_a_table_hears_only_its_commands_and_a_display_hears_none(site):
    with (
        connected(login(site, "t8")) as table,
        connected(login(site, "t9")) as other,
        connected(login(site, "hub")) as hub,
        connected(login(site, "display")) as display,
    ):
        assert accepts(hub, "t9", "commands") and accepts(other, "t9", "events")
        assert accepts(hub, "t8", "commands")
        assert (next_message(table), next_message(display)) == (("t8", "commands"), ("t9", "events"))
        assert hub.connects == table.connects == 1  # though all four gave the same client id


@pytest.mark.parametrize(
    "changes",
    [{"username": None, "password_file": None}, {"username": "hub"}, {"tls": False, "ca_file": None}],
    ids=["anonymous", "wrong password", "no TLS"],
)
def test_nobody_else_gets_in(site, changes):
    with Connection(login(site, "t8", **changes), "test", {("+", "#"): 1}) as connection:
        wait_for(lambda: connection.problem)
        assert not connection.connects


def test_what_waits_for_the_hub_outlives_a_restart(site):
    with connected(login(site, "hub"), durable=True):
        pass
    with connected(login(site, "t8")) as table:
        assert accepts(table, "t8", "alerts")
    site.__exit__()
    site.__enter__()
    with connected(login(site, "hub"), durable=True) as hub:
        assert next_message(hub) == ("t8", "alerts")


def test_a_renewed_certificate_keeps_the_authority_and_the_logins(site):
    kept = {name: (site.folder / name).read_bytes() for name in ("ca.pem", "mosquitto.logins", "hub.toml")}
    subprocess.run(
        [DEPLOY / "hub/set-up.sh", site.folder, "hub.example", "192.0.2.7", "2001:db8::7"], check=True
    )
    assert kept == {name: (site.folder / name).read_bytes() for name in kept}
    site.__exit__()
    site.__enter__()
    trust = ssl.create_default_context(cafile=site.folder / "ca.pem")
    trust.verify_flags |= ssl.VERIFY_X509_STRICT  # as from Python 3.13
    with trust.wrap_socket(socket.socket(), server_hostname="hub.example") as line:
        line.connect(("127.0.0.1", site.port))
        assert ("IP Address", "192.0.2.7") in line.getpeercert()["subjectAltName"]


def test_a_table_is_enrolled_plays_and_is_retired(site, tmp_path, pitwatch, caplog):
    config = load_config(site.enrol("t1", tmp_path / "t1")).model_copy(update={"camera": None})
    with site.hub() as hub, running(config) as script:
        script.say(*whole_round(1, SOFT_17))
        with Archive(config.journal) as archive:
            journal, key = archive.id, archive.key
        wait_for(lambda: hub.evidence.status("t1", journal, 1) == "here")
        wait_for(lambda: "t1" in known_tables.names(hub.evidence.engine))
        assert not caplog.messages[1:], "only that nobody can sign in yet"
        assert pitwatch("retire", site.settings, "t1").returncode == 0
        wait_for(lambda: any("refused the connection" in message for message in caplog.messages))
        assert HubClient(config.hub, "t1").greet(30).status == 401
        assert known_tables.retired(hub.evidence.engine) == {"t1"}
        assert hub.evidence.export("t1", journal, 1).is_file()
    assert json.loads(hub.evidence.checkpoints("t1").splitlines()[0])["key"] == key
    site.enrol("t1", tmp_path / "again")
    engine = open_database(site.folder / "records/hub.sqlite")
    log = audit_log.read(engine, 10)[::-1]
    assert [line["action"].split()[0] for line in log] == ["enrol", "retire", "enrol", "reinstate"]
    assert (log[0]["subject"], log[0]["detail"]) == ("t1", f"key {key}")
    engine.dispose()
    hub.evidence.engine.dispose()
