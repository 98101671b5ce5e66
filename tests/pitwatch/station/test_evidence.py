"""From a station to a real hub and back: evidence, holds, the dealer's name, and what stays secret."""

import logging
import re
import time
from dataclasses import replace

import cv2
import httpx
import pytest
import time_machine

from benchmarks.harness.broker import Listener
from benchmarks.harness.played import Game, play
from benchmarks.harness.scripted import CLEAN, SOFT_17, deal, running, sweep, table_config, warning
from benchmarks.harness.waiting import wait_for
from calibration.view_check import MOVED
from pitwatch.hub.config import Site
from pitwatch.hub.evidence import ages
from pitwatch.hub.server import Hub
from pitwatch.records.archive import Archive
from pitwatch.records.bundle import verify_export
from pitwatch.records.message_builder import CUT_SHORT, MessageBuilder, read_message
from pitwatch.records.replay import any_day
from pitwatch.records.signing import Checkpoint, Key
from pitwatch.records.sync import Sync
from pitwatch.records.verify import verify_journal
from pitwatch.station.config import HubLink, StorageConfig
from table_state.observations import Sensor

COMMAND = {"version": 1, "table": "t1", "time": "2026-01-01T00:00:00Z"}


@pytest.fixture
def hub(tmp_path, mosquitto, database):
    with Hub(mosquitto.broker, database, site=Site(evidence=tmp_path / "evidence")) as hub:
        yield hub


@pytest.fixture
def link(hub, tmp_path):
    (tmp_path / "password").write_text(hub.evidence.enrol("t1") + "\r\n")
    return HubLink(url=hub.url, password_file=tmp_path / "password")


def health(listener, part):
    return next((each[part]["reason"] for each in reversed(listener.on("health"))), "")


def test_evidence_reaches_the_hub_and_outlives_the_device(hub, link, mosquitto, listener, tmp_path):
    game = Game().soft_17().never_shown("QH").shuffle().rest().never_shown("4C")
    config, evidence = play(game, tmp_path, mosquitto.broker, hub=link), hub.evidence
    with Archive(config.journal) as archive:
        journal = archive.id
    evidence.hold("t1", journal, 2, "Ana", "A dispute")  # while the table is away
    evidence.ask("t1", journal, 3)
    assert [evidence.status("t1", journal, number) for number in (2, 3)] == ["absent", "asked"]
    assert [evidence.hold_at_table("t1", journal, number) for number in (2, 3)] == ["waiting", None]
    with running(config.model_copy(update={"shoe": None})):
        wait_for(lambda: all(evidence.status("t1", journal, number) == "here" for number in (1, 2, 3)))
    hubs = [Checkpoint.model_validate_json(line) for line in evidence.checkpoints("t1").splitlines()]
    assert (intact := verify_journal(config.journal, hubs)).witnessed == intact.last
    assert verify_export(evidence.export("t1", journal, 1), hubs)[0].witnessed
    assert evidence.clip("t1", journal, 1).read_bytes()[4:8] == b"ftyp"
    assert {cv2.imread(evidence.still("t1", alert["id"])).shape for alert in listener.on("alerts")} == {
        (102, 160, 3)  # with the date and time below
    }
    assert [read.card for read in evidence.sealed_cards("t1", journal, 2)] == ["TS", "7D", "6H", "QH", "KC"]
    assert evidence.sealed_cards("t1", journal, 3) is None
    with Archive(config.journal) as archive:
        assert (archive.holds(), evidence.held("t1", journal, 2).by) == ({2}, "Ana")

    assert evidence.hold_at_table("t1", journal, 2) == "confirmed"

    with time_machine.travel(time.time() + 400 * 86400):
        evidence.expire()
    assert evidence.status("t1", journal, 1) == "here"
    with evidence.engine.begin() as db:
        ages.add_run_time(db, 366 * 86400)
    evidence.expire()
    assert [evidence.status("t1", journal, number) for number in (1, 2)] == ["expired", "here"]
    assert {file.parent.name for file in evidence.folder.rglob("*.*")} == {"2"}


def test_a_table_speaks_only_for_itself_and_cannot_change_its_story(hub, tmp_path):
    key, other = Key(tmp_path / "key", create=True), Key(tmp_path / "other", create=True)
    own, theirs = ("t1", hub.evidence.enrol("t1")), ("t2", hub.evidence.enrol("t2"))

    def put(path, body, login=own):
        return httpx.put(
            f"{hub.url}uploads/v1/t1/j{path}", content=body, auth=login, trust_env=False
        ).status_code

    def sync(chain, key=key, signer=None):
        utc = "2026-01-01T00:00:00.000Z"
        point = Checkpoint(table="t1", journal="j", record=5, chain=chain * 64, utc=utc, key=key.public)
        return Sync(key=key.public, checkpoints=[point.signed(signer or key)]).model_dump_json()

    for path in ("", "/1/stills/1", "/1/export"):
        assert {put(path, sync("a"), login) for login in (None, theirs, ("t1", theirs[1]))} == {401}
        assert put(path, b"nonsense") == 422
    stories = [sync("a", signer=other), sync("a"), sync("a"), sync("b"), sync("a", other)]
    assert [put("", story) for story in stories] == [422, 200, 200, 409, 409]
    assert [put("/1/stills/1", b"\xff\xd8\xff" + word) for word in (b"first", b"second")] == [200, 200]
    assert hub.evidence.still("t1", "j-round-1-alert-1").read_bytes().endswith(b"first")


def test_a_refused_login_at_the_hub_shows_in_health(hub, link, mosquitto, listener, tmp_path):
    hub.evidence.enrol("t1")
    with running(table_config(tmp_path, mosquitto.broker, hub=link)):
        wait_for(lambda: "refuses this table's login" in health(listener, "uploads"))


def test_a_password_is_never_sent_in_the_clear_to_another_machine(tmp_path):
    with pytest.raises(ValueError, match="needs https"):
        HubLink(url="http://hub.example", password_file=tmp_path)


def test_a_round_stays_with_the_dealer_who_began_it_and_a_restart_keeps_the_name(
    tmp_path, mosquitto, listener
):
    config = table_config(tmp_path, mosquitto.broker)

    def change(name):
        listener.publish("pitwatch/t1/commands", COMMAND | {"type": "dealer_change", "dealer_name": name})
        wait_for(lambda: any(event.get("dealer_name") == name for event in listener.on("events")))

    with running(config) as script:
        wait_for(lambda: listener.on("availability"))
        change("Ana")
        script.say(*deal(1, SOFT_17))
        wait_for(lambda: listener.on("state")[-1]["round"])
        change("Bo")
        script.at_finish = sweep(1, SOFT_17)
    wait_for(lambda: "stopped" in listener.on("availability"))
    assert listener.on("events")[-1]["dealer_name"] == listener.on("alerts")[0]["dealer_name"] == "Ana"
    with running(config) as script:
        script.say(*deal(2, CLEAN))
        wait_for(lambda: listener.on("state")[-1]["round"] == 2)
        assert listener.on("state")[-1]["dealer_name"] == "Bo"


def test_a_round_cut_off_keeps_what_was_proved_and_withdraws_its_warning():
    message_builder = MessageBuilder("t1", "j", {"events": 1, "alerts": 1}, any_day)
    early, view = warning(1, SOFT_17), {"dealer": [], "boxes": []}
    story = [message_builder.tell(event, view) for event in [*deal(1, SOFT_17), early]]
    withdrawal, ended = map(read_message, message_builder.cut_short(story, 9))
    assert withdrawal.replaces == read_message(story[-1]).id
    assert (ended.report.verdict, ended.report.reason, ended.report.dealer) == (
        "unverified",
        CUT_SHORT,
        ["6D", "AS"],
    )
    story.append(message_builder.tell(replace(early, number=2, provisional=False, replaces=1), view))
    assert [read_message(record).report.verdict for record in message_builder.cut_short(story, 9)] == [
        "error"
    ]


def test_video_stops_first_and_a_bump_shows_as_calibration(tmp_path, mosquitto, listener):
    config = table_config(tmp_path, mosquitto.broker, storage=StorageConfig(min_free_gb=1e6, reserve_gb=0))
    with running(config) as script:
        wait_for(lambda: "Video has stopped" in health(listener, "recorder"))
        script.say(*deal(1, CLEAN), *sweep(1, CLEAN))
        wait_for(lambda: any(event["type"] == "round_ended" for event in listener.on("events")))
        script.sights.append(Sensor(0, "camera", False, MOVED))
        wait_for(lambda: health(listener, "calibration") == MOVED)
    assert "nearly full" in health(listener, "storage") and not list(tmp_path.glob("*.video/*"))


def test_two_games_that_differ_only_in_the_hole_card_look_the_same(tmp_path, mosquitto, caplog):
    caplog.set_level(logging.DEBUG, "pitwatch")
    outputs = []
    for hole in ("QH", "2C"):
        (folder := tmp_path / hole).mkdir()
        mosquitto.restart()
        with Listener(mosquitto.port) as listener:
            play(Game().never_shown(hole).clean("8S" if hole == "QH" else "9C"), folder, mosquitto.broker)
            wait_for(lambda: "stopped" in listener.on("availability"))
        assert hole not in repr(listener.messages)
        # State and health are sampled, so which of them are sent is a matter of timing.
        healths = {
            str(
                {part: each[part] for part in each if isinstance(each[part], dict) and "status" in each[part]}
            )
            for each in listener.on("health")
        }
        events = [str(event) for event in listener.on("events")]
        reveal = next(place for place, event in enumerate(events) if "D:show" in event)
        public = [*events[:reveal], *map(str, listener.on("alerts")), *sorted(healths), *caplog.messages]
        varying = rf"{re.escape(str(folder))}|[0-9a-f]{{32}}|20\d\d-[\d:.TZ-]+|'(at|duration)': [\d.-]+"
        outputs.append([re.sub(varying, "", text) for text in public])
        assert {file.stat().st_mode & 0o077 for file in folder.rglob("*.*")} == {0}
        caplog.clear()
    assert outputs[0] == outputs[1] and len(outputs[0]) > 12


def test_a_station_whose_recording_has_ended_waits_for_its_uploads(mosquitto, tmp_path, monkeypatch):
    monkeypatch.setattr("pitwatch.station.uploader.FAREWELL", 0)
    with Hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        (password := tmp_path / "password").write_text(hub.evidence.enrol("t1"))
        config = play(
            Game().soft_17(), tmp_path, mosquitto.broker, hub=HubLink(url=hub.url, password_file=password)
        )
        with Archive(config.journal) as archive:
            assert (archive.query("SELECT * FROM uploads"), hub.evidence.status("t1", archive.id, 1)) == (
                [],
                "here",
            )
