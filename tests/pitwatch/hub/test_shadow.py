"""A table in shadow mode is recorded and judged, and by no route does the pit or a scorecard hear of it."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.harness.console import client, get, staffed_hub
from benchmarks.harness.scripted import CLEAN, SOFT_17, deal, running, table_config, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.notifications.troubles import Troubles
from pitwatch.hub.pit.feed import Feed
from pitwatch.records.message_builder import MessageBuilder, read_message
from pitwatch.records.replay import any_day
from pitwatch.station.config import HubLink


@pytest.fixture
def hub(mosquitto, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite", escalate_after=0.001) as hub:
        yield hub


def first_news(api):
    with api.stream("GET", "stream") as stream:
        return json.loads(next(line for line in stream.iter_lines() if line.startswith("data:"))[5:])


def troubles(hub):
    store, floor = hub.intake._store, hub.intake._floor
    return Troubles(Feed(store, floor, hub.intake, 0.001), floor, UTC, 0).now()


def test_only_surveillance_hears_of_a_table_in_shadow_even_after_it_goes_live(
    hub, mosquitto, listener, tmp_path
):
    (password := tmp_path / "password").write_text(hub.evidence.enrol("t1"))
    link = HubLink(url=hub.url, password_file=password)
    config = table_config(tmp_path, mosquitto.broker, shadow=True, hub=link)
    pit, eye = client(hub, "pit"), client(hub, "surveillance")
    since = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    with running(config) as script:
        script.say(*deal(1, SOFT_17))
        script.say(*whole_round(1, SOFT_17)[-2:])
        [found] = wait_for(lambda: get(eye, "rounds"))
        path = f"rounds/t1/{found['journal']}/1"
        [alert] = get(eye, f"{path}/replay")["alerts"]
        wait_for(lambda: eye.get(f"alerts/{alert['key']}/still").status_code == 200)
        [table] = wait_for(lambda: [each for each in get(pit, "tables") if each["status"] == "shadow"])
        assert table["state"] is None
        assert pit.post("tables/t1/picture").status_code == 403
    wait_for(lambda: get(eye, "tables")[0]["status_in_shadow"] == "stopped")
    assert troubles(hub) == {}
    assert pit.get("tables/t1/last-round").status_code == 404

    with running(config.model_copy(update={"shadow": False})) as script:
        script.say(*whole_round(2, CLEAN))
        wait_for(lambda: len(get(eye, "rounds")) == 2 and get(pit, "tables")[0]["status"] != "shadow")
        again = {"type": "resend", "journal": found["journal"], "topic": "alerts", "first": 1, "last": 1}
        listener.publish("pitwatch/t1/commands", {"table": "t1", "time": since} | again)
        wait_for(lambda: sum(each["type"] == "finding" for each in listener.on("shadow")) == 2)
        assert troubles(hub) == {}
    assert listener.on("alerts") == []
    assert {each.get("round") for each in listener.on("events") + listener.on("state")} <= {None, 2}
    assert not any("6D" in each["dealer"] for each in listener.on("state"))
    for api in (pit, eye):
        assert (get(api, "alerts"), first_news(api)["alerts"], get(api, "status")["waiting"]) == ([], [], 0)
        assert api.post(f"alerts/{alert['key']}/answer", json={"answer": "confirmed"}).status_code == 409
    assert [pit.get(each).status_code for each in (path, f"alerts/{alert['key']}/still")] == [404, 404]
    assert get(pit, "tables/t1/last-round")["round"] == 2
    floor = get(eye, "report", since=since)["floor"]
    assert (floor["rounds"], floor["waiting"], floor["confirmed"]) == (1, 0, 0)
    assert {"begin shadow mode", "go live"} <= {line["action"] for line in get(eye, "audit")}


def test_a_round_in_shadow_that_a_crash_cut_off_is_closed_in_shadow():
    before, after = (MessageBuilder("t1", "j", {"events": 1, "alerts": 1}, any_day) for _ in range(2))
    before.shadow = True
    story = [before.tell(event, {}) for event in deal(1, SOFT_17)]
    assert [read_message(record).shadow for record in after.cut_short(story, 9)] == [True]
