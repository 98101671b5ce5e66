import pytest

from benchmarks.harness.console import Speaker, client, get
from benchmarks.harness.scripted import CLEAN
from benchmarks.harness.waiting import wait_for
from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import COMMAND_LINE
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.pit import known_tables
from pitwatch.hub.server import Hub


def statuses(hub):
    return [table["status"] for table in get(client(hub), "tables")]


def test_a_retired_table_keeps_its_rounds_and_returns_when_it_reports(mosquitto, listener, store, database):
    def publish(topic, message):
        listener.publish(f"pitwatch/t1/{topic}", message.model_dump_json(), retain=topic == "health")

    table = Speaker(publish)
    with Hub(mosquitto.broker, database, demo=True) as hub:
        table.health()
        table.play(CLEAN)
        wait_for(lambda: get(client(hub), "rounds"))
        known_tables.retire(store.engine, COMMAND_LINE, "t1")
        wait_for(lambda: statuses(hub) == ["retired"])
    with Hub(mosquitto.broker, database, demo=True) as hub:
        wait_for(lambda: get(client(hub), "tables")[0]["health"])  # what the broker kept is no sign of life
        assert statuses(hub) == ["retired"]
        assert len(get(client(hub), "rounds", table="t1")) == 1
        table.health()
        wait_for(lambda: statuses(hub) != ["retired"])
    lines = [(line["user"], line["action"], line["subject"]) for line in audit_log.read(store.engine, 9)]
    assert lines == [("the hub", "reinstate table", "t1"), ("command line", "retire table", "t1")]


def test_only_a_table_that_reported_or_was_enrolled_can_be_retired(store, tmp_path):
    with pytest.raises(InputError, match="no table with the id t1"):
        known_tables.retire(store.engine, COMMAND_LINE, "t1")
    Evidence(store.engine, tmp_path, print).enrol("t1")
    known_tables.retire(store.engine, COMMAND_LINE, "t1")
    assert known_tables.retired(store.engine) == {"t1"}
    for _ in range(2):
        known_tables.reinstate(store.engine, COMMAND_LINE, "t1")
    assert (known_tables.retired(store.engine), len(audit_log.read(store.engine, 9))) == (set(), 2)
