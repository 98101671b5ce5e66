"""What happens after a round has gone to the hub: corrections, unsealing, holds, and another device."""

import io
import zipfile

import pytest

from benchmarks.harness.broker import free_port
from benchmarks.harness.console import client, get, staffed_hub
from benchmarks.harness.played import Game, play
from benchmarks.harness.scripted import SOFT_17, running, table_config, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.access import audit_log
from pitwatch.hub.evidence import devices
from pitwatch.hub.evidence.contents import contents
from pitwatch.hub.storage.database import writing
from pitwatch.records.archive import Archive, beside
from pitwatch.records.bundle import verify_export
from pitwatch.records.signing import Key
from pitwatch.station.config import HubLink
from table_state.events import Withdrawal
from tests.pitwatch.records.test_retention import filmed, run_for


@pytest.fixture
def hub(tmp_path, mosquitto):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        yield hub


@pytest.fixture
def link(hub, tmp_path):
    (tmp_path / "password").write_text(hub.evidence.enrol("t1"))
    return HubLink(url=hub.url, password_file=tmp_path / "password")


def journal_of(config):
    with Archive(config.journal) as archive:
        return archive.id


def downloaded(api, journal, tmp_path):
    data = api.get(f"rounds/t1/{journal}/1/export").raise_for_status().content
    (tmp_path / "export.zip").write_bytes(data)
    verify_export(tmp_path / "export.zip")
    with zipfile.ZipFile(io.BytesIO(data)) as bundle:
        return {name: bundle.read(name).decode() for name in bundle.namelist() if name.endswith(".txt")}


def test_the_export_gains_the_reads_of_a_shoe_that_ends_after_a_restart(hub, link, mosquitto, tmp_path):
    journal, api = (
        journal_of(play(Game().soft_17(), tmp_path, mosquitto.broker, hub=link)),
        client(hub, "surveillance"),
    )
    assert "stays sealed" in downloaded(api, journal, tmp_path)["report.txt"]
    first = hub.evidence.export("t1", journal, 1).read_bytes()
    play(Game().shuffle().rest(), tmp_path, mosquitto.broker, hub=link)
    parts = downloaded(api, journal, tmp_path)
    assert "The shoe read AS" in parts["report.txt"] and "notes.txt" not in parts
    assert hub.evidence.path("t1", journal, 1, "export-1").read_bytes() == first
    assert hub.evidence.still("t1", "export-1") is None

    hub.evidence.export("t1", journal, 1).write_bytes(first)  # as if the table had never sent another
    assert "The shoe read AS" in downloaded(api, journal, tmp_path)["notes.txt"]


@pytest.mark.parametrize("can_upload", [True, False])
def test_the_export_gains_a_late_withdrawal(hub, link, mosquitto, tmp_path, can_upload):
    config, api = table_config(tmp_path, mosquitto.broker, hub=link), client(hub, "surveillance")
    with running(config) as script:
        script.say(*whole_round(1, SOFT_17))
        at = "t1", journal_of(config), 1
        wait_for(lambda: hub.evidence.export(*at))
        if not can_upload:
            hub.evidence.enrol("t1")
        script.say(Withdrawal(time=0, round=1, replaces=2, reason="It was a seven."))
        wait_for(lambda: get(api, "alerts")[0]["status"] == "withdrawn")
        wait_for(lambda: not can_upload or len(contents(hub.evidence.export(*at)).alerts) == 2)
    assert "It was a seven." in downloaded(api, at[1], tmp_path)["report.txt" if can_upload else "notes.txt"]


def test_a_hold_placed_while_the_table_is_away_wins_when_it_returns(hub, link, mosquitto, tmp_path):
    config = play(Game().clean().rest().rest().clean(), tmp_path, mosquitto.broker, hub=link)
    config, api = config.model_copy(update={"shoe": None}), client(hub, "surveillance")
    path = f"rounds/t1/{journal_of(config)}/2"
    wait_for(lambda: len(get(api, "rounds")) == 2)
    api.put(f"{path}/hold", json={"held": True, "reason": "A dispute."}).raise_for_status()
    run_for(config.journal, 8)
    away = link.model_copy(update={"url": f"http://127.0.0.1:{free_port()}"})
    with running(
        config.model_copy(
            update={"hub": away, "broker": config.broker.model_copy(update={"port": free_port()})}
        )
    ):
        assert get(api, f"{path}/evidence")["hold_at_table"] == "waiting"
    assert filmed(config.journal) == [1, 2]
    with running(config), Archive(config.journal) as archive:
        wait_for(
            lambda: get(api, f"{path}/evidence")["hold_at_table"] == "confirmed" and archive.latest("expiry")
        )
    assert filmed(config.journal) == [2]


def test_another_key_is_refused_with_an_alarm_until_it_is_accepted(
    hub, link, mosquitto, tmp_path, monkeypatch
):
    monkeypatch.setattr("pitwatch.station.uploader.RETRY_ITEM", 0.5)
    engine, api = hub.evidence.engine, client(hub, "surveillance")
    with writing(engine) as db:
        devices.enrol(db, "t1", "0" * 64)

    def uploads():
        return next((table["parts"].get("uploads", {}).get("reason") for table in get(api, "tables")), None)

    with running(config := table_config(tmp_path, mosquitto.broker, hub=link)) as script:
        script.say(*whole_round(1, SOFT_17))
        wait_for(lambda: uploads() == devices.ALARM)
        assert not hub.evidence.checkpoints("t1") and not list(hub.evidence.folder.glob("t1/*/*/*"))
        devices.accept(
            engine, audit_log.COMMAND_LINE, "t1", Key(beside(config.journal, "key")).public, "A new disk."
        )
        wait_for(lambda: hub.evidence.export("t1", journal_of(config), 1) and uploads() == "")
    assert [line["action"] for line in audit_log.read(engine, 9) if line["subject"] == "t1"] == [
        "replace device",
        "refuse key",
    ]


def test_a_device_keeps_its_key_until_the_one_enrolled_after_it_is_used(hub):
    engine, (old, new) = hub.evidence.engine, ("a" * 64, "b" * 64)
    with writing(engine) as db:
        devices.enrol(db, "t1", old)
        devices.enrol(db, "t1", new)
    assert [devices.admit(engine, "t1", key) for key in (old, new, old, new)] == [True, True, False, True]
    assert devices.alarmed(engine) == {"t1"}
    devices.accept(engine, audit_log.COMMAND_LINE, "t1", new, "The old one has been switched off.")
    assert not devices.alarmed(engine)
