import json
import math
import socket
import sqlite3
import subprocess
from contextlib import closing

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.harness.broker import free_port
from benchmarks.harness.console import client
from benchmarks.harness.scripted import CLEAN, DEPLOY, SOFT_17, running, table_config, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.errors import InputError
from pitwatch.hub.config import load_config
from pitwatch.hub.evidence.schema import metadata as evidence
from pitwatch.hub.server import Hub
from pitwatch.hub.storage.database import open_database, writing
from pitwatch.hub.storage.schema import metadata
from pitwatch.messaging.settings import Broker

VIEW = {"dealer": ["6D"], "boxes": []}
FINDING = {"code": "dealer_stood_short", "message": "Stood."}


@pytest.fixture
def hub(mosquitto, database):
    with Hub(mosquitto.broker, database, demo=True) as hub:
        yield hub


def get(hub, path):
    return client(hub).get(path).raise_for_status().json()


def message(type, seq, **more):
    envelope = {"version": 1, "table": "t1", "time": "2026-01-01T00:00:00Z", "journal": "j", "round": 1}
    return envelope | {"type": type, "id": f"m{seq}", "seq": seq} | more


def ended(seq, moves=("D:6D",), **more):
    report = VIEW | {"round": 1, "verdict": "clean", "findings": []}
    steps = [{"move": move, "time": "2026-01-01T00:00:00Z"} for move in moves]
    return message("round_ended", seq, report=report, moves=steps, **more)


def test_each_message_is_stored_once_and_junk_stops_nothing(hub, listener):
    junk = [b"{", b"\xff" * 300_000, ended(1, round=2), ended(2, table="t2")]
    for payload in [ended(1), ended(1), *junk, ended(2, round=3)]:
        listener.publish("pitwatch/t1/events", payload)
    listener.publish("pitwatch/<b>/availability", b"online")
    wait_for(lambda: get(hub, "status")["set_aside"] == 5)
    assert [each["round"] for each in get(hub, "rounds")] == [3, 1]
    assert [table["table"] for table in get(hub, "tables")] == ["t1"]
    metrics = client(hub).get(f"{hub.url}metrics").text.splitlines()
    assert {"pitwatch_messages_set_aside_total 5.0", 'pitwatch_tables{status="silent"} 1.0'} <= set(metrics)
    assert client(hub).get(f"{hub.url}health").json() == {"ok": True}


def test_a_move_that_the_hub_cannot_follow_does_not_cost_the_round(hub, listener):
    for seq, move in enumerate(["1:juggle", "3c:split", "D:show:KH", ""], 1):
        listener.publish("pitwatch/t1/events", ended(seq, ["D:6D", move, "D:AS"], round=seq))
        wait_for(lambda seq=seq: len(get(hub, "rounds")) == seq)
        steps = get(hub, f"rounds/t1/j/{seq}/replay")["steps"]
        assert [step["view"]["dealer"] for step in steps] == [["6D"], ["6D"], ["6D", "AS"]]


def test_a_number_that_json_lacks_does_not_reach_a_display(hub, listener):
    listener.publish(
        "pitwatch/t1/alerts", message("finding", 1, finding=FINDING | {"odds": math.nan}, view=VIEW)
    )
    assert wait_for(lambda: get(hub, "alerts"))[0]["finding"]["odds"] is None
    with client(hub).stream("GET", "stream") as stream:
        assert '"odds":null' in next(line for line in stream.iter_lines() if "odds" in line)


def test_text_that_a_database_cannot_hold_does_not_cost_the_round(hub, listener):
    listener.publish("pitwatch/t1/events", ended(1, dealer_name="A\0nn"))
    assert wait_for(lambda: get(hub, "dealers")) == ["Ann"]


def test_rounds_played_before_the_hub_first_ran_are_fetched(mosquitto, listener, tmp_path):
    with running(table_config(tmp_path, mosquitto.broker)) as script:
        script.say(*whole_round(1, SOFT_17), *whole_round(2, CLEAN))
        wait_for(lambda: len(listener.on("events")) == 14)
        with Hub(mosquitto.broker, tmp_path / "hub.sqlite", demo=True) as hub:
            wait_for(lambda: len(get(hub, "rounds")) == 2 and get(hub, "tables")[0]["status"] == "watching")
            assert [alert["status"] for alert in get(hub, "alerts")] == ["proven"]
            assert [each["round"] for each in get(hub, "rounds?verdict=error&table=t1")] == [1]


def test_the_broker_holds_messages_for_a_hub_that_is_restarting(mosquitto, listener, tmp_path):
    with Hub(mosquitto.broker, tmp_path / "hub.sqlite", demo=True) as hub:
        listener.publish("pitwatch/t1/events", ended(1))
        wait_for(lambda: get(hub, "rounds"))
    listener.publish("pitwatch/t1/events", ended(2, round=2))
    with Hub(mosquitto.broker, tmp_path / "hub.sqlite", demo=True) as hub:
        wait_for(lambda: len(get(hub, "rounds")) == 2)
        assert get(hub, "tables")[0]["status"] == "silent"


def test_a_message_waits_while_the_database_cannot_take_it(hub, listener, store):
    with writing(store.engine) as db:
        db.exec_driver_sql("ALTER TABLE rounds RENAME TO away")
    listener.publish("pitwatch/t1/events", ended(1))
    assert "database" in wait_for(lambda: get(hub, "status")["problem"])
    assert client(hub).get(f"{hub.url}health").status_code == 503
    with writing(store.engine) as db:
        db.exec_driver_sql("ALTER TABLE away RENAME TO rounds")
    wait_for(lambda: get(hub, "rounds") and not get(hub, "status")["problem"])


def test_old_retained_news_is_not_live(mosquitto, listener, tmp_path):
    with running(table_config(tmp_path, mosquitto.broker)):
        health = wait_for(lambda: listener.on("health"))[0]
    wait_for(lambda: "stopped" in listener.on("availability"))
    listener.publish("pitwatch/t1/availability", b"online", retain=True)
    listener.publish("pitwatch/t1/state", message("state", 1) | VIEW, retain=True)
    listener.publish("pitwatch/t1/health", health | {"time": "2020-01-01T00:00:00Z"}, retain=True)
    with Hub(mosquitto.broker, tmp_path / "hub.sqlite", demo=True) as hub:
        listener.publish("pitwatch/t1/alerts", message("warning", 1, finding=FINDING, view=VIEW))
        assert wait_for(lambda: get(hub, "alerts"))[0]["status"] == "lapsed"
        [table] = get(hub, "tables")
        assert (table["status"], table["state"], table["health"]["rules"]) == ("silent", None, "us-shoe")


def test_a_write_waits_for_the_disk_unless_told_otherwise(store):
    ask = "PRAGMA synchronous" if store.engine.name == "sqlite" else "SHOW synchronous_commit"
    for flush in (True, False, True, False):
        with writing(store.engine, flush=flush) as db:
            assert (db.exec_driver_sql(ask).scalar() in (2, "on")) == flush
    with store.engine.begin() as db:
        assert db.exec_driver_sql(ask).scalar() in (2, "on")


def test_events_that_a_power_cut_undid_are_fetched_again(mosquitto, store, database, tmp_path):
    with running(table_config(tmp_path, mosquitto.broker)) as script:
        script.say(*whole_round(1, CLEAN))
        for _ in range(2):
            with Hub(mosquitto.broker, database, demo=True) as hub:
                wait_for(lambda: get(hub, "rounds"))
            with writing(store.engine) as db:
                db.exec_driver_sql("DELETE FROM rounds")
                assert db.exec_driver_sql("DELETE FROM messages WHERE seq > 2").rowcount


def test_the_migrations_build_the_schema(store):
    with store.engine.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), [metadata, evidence]) == []


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE wages (a)", "in use for something else"),
        ("CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('x99')", "newer"),
    ],
)
def test_a_database_that_is_not_ours_to_write_is_refused(tmp_path, script, cause):
    with closing(sqlite3.connect(tmp_path / "other")) as db:
        db.executescript(script)
    with pytest.raises(InputError, match=cause):
        open_database(tmp_path / "other")


def test_a_broken_database_is_named(tmp_path):
    (tmp_path / "notes").write_text("hello\n" * 100)
    with pytest.raises(InputError, match=r"notes: .*not a database"):
        open_database(tmp_path / "notes")


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        hub = Hub(Broker(port=free_port()), tmp_path / "hub.sqlite", port=taken.getsockname()[1])
        with pytest.raises(InputError, match="already in use"), hub:
            pass


def test_bad_requests_are_refused(hub):
    with httpx.Client(base_url=hub.url, trust_env=False) as client:
        paths = ["rounds/t1/j/1", "rounds/t1/j/" + "9" * 30, "rounds?limit=9999", "rounds?before=soon"]
        assert [client.get(f"api/v1/{path}").status_code for path in paths] == [404, 422, 422, 422]
        assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
        assert client.post("api/v1/session", json={"name": "x" * 40_000}).status_code == 413
        assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]


def test_the_example_settings_load():
    config = load_config(DEPLOY / "hub.toml")
    assert (config.database, config.host) == (str(DEPLOY / "hub.sqlite"), "127.0.0.1")


def test_settings_name_pits_house_rules_and_a_folder_beside_them(tmp_path):
    (tmp_path / "house.toml").write_text('extends = "us-shoe"\nsoft_17 = "stand"')
    (tmp_path / "hub.toml").write_text('version = 1\nrules = ["house.toml"]\n[pits]\nNorth = ["BJ-?"]')
    config = load_config(tmp_path / "hub.toml")
    assert (config.games["house"].soft_17, config.evidence) == ("stand", tmp_path / "evidence")
    assert [config.pit_of(table) for table in ("bj-1", "bj-10")] == ["North", None]
    (tmp_path / "hub.toml").write_text('version = 1\nevidence = ""')
    with pytest.raises(InputError, match=r"line 2: .*name a folder"):
        load_config(tmp_path / "hub.toml")


def test_the_command_serves_without_its_broker_and_stops_cleanly(command, tmp_path):
    (tmp_path / "hub.toml").write_text(f"version = 1\n[broker]\nport = {free_port()}")
    adding = [*command, "users", "add", "Wall", "--role", "display", "--config", tmp_path / "hub.toml"]
    subprocess.run(adding, input=b"\xef\xbb\xbfcorrect horse\r\n", check=True)
    line = [*command, "hub", tmp_path / "hub.toml", "--port", "0", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert httpx.get(f"{url}api/v1/tables", trust_env=False, timeout=30).status_code == 401
            options = {"auth": ("wall", "correct horse"), "trust_env": False, "timeout": 30}
            with httpx.stream("GET", f"{url}api/v1/stream", **options) as display:
                lines = display.iter_lines()
                assert "cannot be reached" in next(line for line in lines if line.startswith("data"))
                process.terminate()
                complaints = process.communicate(timeout=60)[1].splitlines()
        finally:
            process.kill()
    assert (process.returncode, len(complaints)) == (0, 1)
    assert (tmp_path / "hub.sqlite").exists()
