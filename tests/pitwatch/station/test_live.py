import json
import logging
import time
from datetime import UTC, datetime

import cv2
import pytest

from benchmarks.harness.broker import Listener
from benchmarks.harness.cable import Cable, at_wrong_speed
from benchmarks.harness.scripted import (
    CLEAN,
    PICTURE,
    SOFT_17,
    deal,
    running,
    sweep,
    table_config,
    warning,
    whole_round,
)
from benchmarks.harness.waiting import wait_for
from pitwatch.records.archive import Archive
from pitwatch.station.config import CameraConfig, ShoeConfig
from table_state.events import CardPlayed, RoundStarted
from table_state.notation import parse_round
from table_state.observations import Drawn, Sensor, Shuffled


@pytest.fixture
def config(tmp_path, mosquitto):
    return table_config(tmp_path, mosquitto.broker)


def records(config, *kinds):
    with Archive(config.journal) as archive:
        return [json.loads(row.body) for row in archive.rows(*kinds)]


def health(listener, part):
    return [each[part]["status"] for each in listener.on("health")][-1:]


def sensor_story(script, name):
    return [each.ok for each in script.observed if isinstance(each, Sensor) and each.sensor == name]


def test_a_round_is_published_exactly_as_journalled(config, listener):
    with running(config) as script:
        script.say(*deal(1, SOFT_17), warning(1, SOFT_17))
        wait_for(lambda: any(state["dealer"] == ["6D", "AS"] for state in listener.on("state")))
        script.at_finish = sweep(1, SOFT_17, replaces=1)
    wait_for(lambda: listener.on("availability") == ["online", "stopped"])
    events, (early, final) = listener.on("events"), listener.on("alerts")
    assert (events, [early, final]) == (records(config, "events"), records(config, "alerts"))
    assert [event["seq"] for event in events] == [1, 2, 3, 4, 5, 6, 7]
    assert " ".join(step["move"] for step in events[-1]["moves"]) == SOFT_17
    assert (early["type"], final["type"], final["replaces"]) == ("warning", "finding", early["id"])
    assert final["view"]["dealer"] == ["6D", "AS"]  # though the felt is bare by now
    assert abs(datetime.fromisoformat(final["time"]) - datetime.now(UTC)).total_seconds() < 120
    assert (listener.on("state")[-1]["round"], listener.on("health")[-1]["outbox"]) == (None, 0)
    [run] = records(config, "run")
    assert (run["rules"]["name"], run["layout"]["dealer"]) == ("us-shoe", [800, 200])


def test_what_was_made_without_a_broker_arrives_in_order_after_a_restart(config, mosquitto, caplog):
    mosquitto.stop()
    concluded = []
    with running(config, on_event=concluded.append) as script:
        script.say(*(event for number in range(1, 51) for event in whole_round(number, CLEAN)))
        wait_for(lambda: len(concluded) == 350 and caplog.messages)
    assert ["cannot be reached" in message for message in caplog.messages] == [True]
    mosquitto.start()
    with Listener(mosquitto.port) as listener, running(config) as script:
        script.say(RoundStarted(0, script.first_round))
        wait_for(lambda: len(listener.on("events")) >= 351)
        assert [event["seq"] for event in listener.on("events")] == list(range(1, 352))
        assert listener.on("events")[-1]["round"] == 51


def test_a_denied_publish_shows_in_health_and_is_kept(config, mosquitto, tmp_path, monkeypatch):
    monkeypatch.setattr("pitwatch.station.broker_link.RETRY", 0.2)
    (tmp_path / "acl").write_text("topic read #\ntopic write pitwatch/t1/health\n")
    mosquitto.restart(f"acl_file {tmp_path / 'acl'}")
    with Listener(mosquitto.port) as listener, running(config) as script:
        script.say(RoundStarted(0, 1))
        wait_for(lambda: health(listener, "delivery") == ["fault"] and listener.on("health")[-1]["outbox"])
        assert "Not authorized" in listener.on("health")[-1]["delivery"]["reason"]
    mosquitto.restart()
    with Listener(mosquitto.port) as listener, running(config):
        assert wait_for(lambda: listener.on("events"))[0]["seq"] == 1


def test_a_restarted_broker_gets_the_retained_topics_again(config, mosquitto):
    with running(config) as script:
        script.say(*deal(1, "1:TS"))
        mosquitto.restart()
        with Listener(mosquitto.port) as listener:
            wait_for(lambda: listener.on("availability") == ["online"])
            wait_for(lambda: any(state["round"] == 1 for state in listener.on("state")))


def test_a_shoe_is_replugged_and_its_reads_stay_in_the_journal(tmp_path, mosquitto, listener, caplog):
    caplog.set_level(logging.DEBUG)
    cable = Cable(tmp_path / "shoe")
    config = table_config(
        tmp_path, mosquitto.broker, shoe=ShoeConfig(port=str(cable.link), protocol="bee-tek")
    )
    with running(config) as script:
        wait_for(lambda: health(listener, "shoe") == ["ok"])
        cable.unplug()
        wait_for(lambda: health(listener, "shoe") == ["fault"])
        cable.plug()
        wait_for(lambda: health(listener, "shoe") == ["ok"])
        cable.send(b"<Card:QH>")
        wait_for(lambda: any(isinstance(each, Drawn) for each in script.observed))
        script.say(CardPlayed(0, 1, *parse_round("D:down:QH")))  # even from a careless tracker
        wait_for(lambda: len(listener.on("events")) == 3)
    lost, back, card = listener.on("events")
    assert [(each["part"], each["ok"]) for each in (lost, back)] == [("shoe", False), ("shoe", True)]
    assert card["move"] == "D:??"
    cable.unplug()
    assert sensor_story(script, "shoe") == [True, False, True]
    assert "".join(read["hex"] for read in records(config, "shoe_bytes")) == b"<Card:QH>".hex()
    public = repr(listener.messages) + caplog.text
    assert "QH" not in public and b"Card".hex() not in public


def test_a_shoe_at_the_wrong_speed_is_a_fault_until_it_is_understood(tmp_path, mosquitto, listener):
    cable = Cable(tmp_path / "shoe")
    shoe = ShoeConfig(port=str(cable.link), protocol="bee-tek")
    with running(table_config(tmp_path, mosquitto.broker, shoe=shoe)) as script:
        cable.send(at_wrong_speed(b" [Game]<Card:4S> " * 4, 4800, 9600))
        wait_for(lambda: health(listener, "shoe") == ["fault"])
        assert "not 9600 baud" in listener.on("health")[-1]["shoe"]["reason"]
        cable.send(b"<Card:QH>")
        wait_for(lambda: health(listener, "shoe") == ["ok"])
    cable.unplug()
    assert [each.card for each in script.observed if isinstance(each, Drawn)] == ["QH"]
    assert sensor_story(script, "shoe") == [True, False, True]


class Webcam:
    """Stands in for OpenCV's capture device."""

    plugged = True

    def isOpened(self):
        return self.plugged

    def read(self):
        time.sleep(0.03)
        return self.plugged, PICTURE

    def set(self, *_): ...
    def release(self): ...


def test_a_usb_camera_is_replugged(tmp_path, mosquitto, listener, monkeypatch):
    webcam = Webcam()
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: webcam)
    with running(table_config(tmp_path, mosquitto.broker, camera=CameraConfig(source=0))) as script:
        for webcam.plugged, status in [(True, "ok"), (False, "fault"), (True, "ok")]:
            wait_for(lambda status=status: health(listener, "camera") == [status])
    assert sensor_story(script, "camera") == [True, False, True]
    assert health(listener, "shoe") == ["absent"]


def test_a_command_is_journalled_and_obeyed_and_junk_is_not(config, listener):
    shuffle = {"version": 1, "table": "t1", "time": "2026-01-01T00:00:00Z", "type": "shuffle"}
    listener.publish("pitwatch/t1/commands", shuffle, retain=True)
    with running(config) as script:
        wait_for(lambda: listener.on("availability"))
        for payload in (b"{", shuffle | {"table": "t2"}, shuffle):
            listener.publish("pitwatch/t1/commands", payload)
        wait_for(lambda: any(isinstance(each, Shuffled) for each in script.observed))
    assert records(config, "command") == [shuffle]
