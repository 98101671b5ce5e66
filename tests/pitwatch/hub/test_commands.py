"""Commands from the hub to a real station and back, through Mosquitto."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.harness.console import Speaker, client, get, staffed_hub
from benchmarks.harness.scripted import CLEAN, SOFT_17, deal, running, sweep, table_config, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.pit import commands
from pitwatch.messaging.payloads import Answer
from pitwatch.records.archive import Archive
from table_state.events import ShoeShuffled
from table_state.observations import DealerChanged, Shuffled
from table_state.rules import PROFILES


@pytest.fixture(autouse=True)
def quick_heartbeats(monkeypatch):
    monkeypatch.setattr("pitwatch.station.status.HEARTBEAT", 0.2)
    monkeypatch.setattr(commands, "REPEAT_AFTER", 0.1)


@pytest.fixture
def hub(mosquitto, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        yield hub


@pytest.fixture
def config(mosquitto, tmp_path):
    return table_config(tmp_path, mosquitto.broker)


def tile(api):
    return next(iter(get(api, "tables")), {})


def await_table(api):
    wait_for(lambda: tile(api).get("status") == "watching")


def tell(api, what, **body):
    return (
        api.post(f"tables/t1/{what}", json=body)
        .raise_for_status()
        .headers["Location"]
        .removeprefix("/api/v1/")
    )


def outcome(api, command):
    wait_for(lambda: get(api, command)["status"] != "pending")
    return tuple(get(api, command)[key] for key in ("status", "reason"))


def dealers(api, count):
    """Of each round, oldest first, once there are so many."""
    found = wait_for(lambda: len(rounds := get(api, "rounds")) == count and rounds)
    return [each["dealer_name"] for each in reversed(found)]


def play(table, events):
    """Until the station has taken them."""
    table.say(*events)
    looks = len(table.observed)
    wait_for(lambda: len(table.observed) > looks + 1)


def test_a_dealer_change_outlasts_the_broker_and_counts_from_when_it_was_given(hub, config, mosquitto):
    api = client(hub, "surveillance")
    with running(config) as table:
        await_table(api)
        assert outcome(api, tell(api, "dealer", name="Ann")) == ("done", "")
        wait_for(lambda: (tile(api)["state"] or {}).get("dealer_name") == "Ann")
        play(table, deal(1, SOFT_17))
        wait_for(lambda: tile(api)["state"]["round"] == 1)
        mosquitto.stop()
        wait_for(lambda: get(api, "status")["problem"])
        assert api.post("tables/t1/dealer", json={"name": "Ben"}).status_code == 409
        change = tell(api, "dealer", name="Ben", queue=True)
        play(table, sweep(1, SOFT_17))
        play(table, whole_round(2, SOFT_17))
        assert (get(api, change)["status"], tile(api)["dealer_name"]) == ("pending", "Ben")
        mosquitto.start()
        assert outcome(api, change) == ("done", "")
        wait_for(lambda: (tile(api)["state"] or {}).get("dealer_name") == "Ben")
        play(table, whole_round(3, CLEAN))
        assert dealers(api, 3) == ["Ann", "Ben", "Ben"]
    assert [each.get("recorded_dealer") for each in get(api, "rounds")] == [None, "Ann", None]
    wait_for(lambda: [each["dealer_name"] for each in get(api, "alerts")] == ["Ben", "Ann"])
    assert [each.dealer for each in table.observed if isinstance(each, DealerChanged)] == ["Ann", "Ben"]


def test_a_dealer_change_outlasts_the_station_and_the_hub(mosquitto, config, database):
    with staffed_hub(mosquitto.broker, database) as hub:
        api = client(hub, "surveillance")
        with running(config):
            await_table(api)
            assert outcome(api, tell(api, "dealer", name="Ann")) == ("done", "")
        wait_for(lambda: tile(api)["status"] == "stopped")
        mistake, change = (tell(api, "dealer", name=name, queue=True) for name in ("Bem", "Ben"))
    with running(config) as table:
        play(table, whole_round(1, SOFT_17))
        with staffed_hub(mosquitto.broker, database) as hub:
            api = client(hub, "surveillance")
            assert [outcome(api, each)[0] for each in (mistake, change)] == ["replaced", "done"]
            assert dealers(api, 1) == ["Ben"]
            assert get(api, "rounds")[0]["recorded_dealer"] == "Ann"


def test_a_repeat_is_answered_and_not_obeyed_even_after_a_restart(config, listener):
    shuffle = {"table": "t1", "time": "2026-01-01T00:00:00Z", "type": "shuffle", "id": "once"}
    obeyed = []
    for _ in range(2):
        listener.messages.clear()
        with running(config) as table:
            wait_for(lambda: "online" in listener.on("availability"))
            for payload in (
                shuffle,
                shuffle,
                shuffle | {"type": "dealer_change", "dealer_name": "Ann", "id": None},
            ):
                listener.publish("pitwatch/t1/commands", payload)
            wait_for(lambda: any(isinstance(each, DealerChanged) for each in table.observed))
            wait_for(
                lambda: any(
                    {"id": "once", "refusal": ""} in each["answers"] for each in listener.on("health")
                )
            )
        obeyed.append(sum(isinstance(each, Shuffled) for each in table.observed))
    assert obeyed == [1, 0]


def test_a_shuffle_that_arrives_a_round_late_is_refused(config, listener):
    shuffle = {"table": "t1", "type": "shuffle", "id": "late"}
    with running(config) as table:
        given = (datetime.now(UTC) - timedelta(seconds=5)).isoformat()
        table.say(*whole_round(1, CLEAN))
        wait_for(lambda: any(each["type"] == "round_ended" for each in listener.on("events")))
        listener.publish("pitwatch/t1/commands", shuffle | {"time": given, "table_time": given})
        [answer] = wait_for(
            lambda: next((each["answers"] for each in listener.on("health") if each["answers"]), None)
        )
    assert "after a round of the new shoe" in answer["refusal"]
    assert not any(isinstance(each, Shuffled) for each in table.observed)


def test_the_game_changes_between_shoes_and_stays_until_the_settings_name_another(hub, config):
    api = client(hub, "surveillance")
    with running(config) as table:
        await_table(api)
        play(table, deal(1, CLEAN))
        assert outcome(api, tell(api, "game", game="monte-carlo")) == ("failed", "A round is in play.")
        play(table, sweep(1, CLEAN))
        assert "Mark the shuffle first" in outcome(api, tell(api, "game", game="monte-carlo"))[1]
        play(table, [ShoeShuffled(0)])
        assert outcome(api, tell(api, "game", game="monte-carlo")) == ("done", "")
        play(table, whole_round(2, CLEAN))
        dealers(api, 2)
        assert [each["game"] for each in get(api, "rounds")] == ["monte-carlo", "us-shoe"]
        assert api.post("tables/t1/game", json={"game": "poker"}).status_code == 422
    for rules, expected in [("us-shoe", "monte-carlo"), ("ocean-downs", "ocean-downs")]:
        with running(config.model_copy(update={"rules": PROFILES[rules]})):
            pass
        with Archive(config.journal) as archive:
            assert json.loads(archive.latest("run").body)["rules"]["name"] == expected


def test_a_change_goes_by_the_tables_clock_and_when_it_fails_nobody_is_charged(hub, listener, monkeypatch):
    api, table = client(hub, "surveillance"), Speaker.on(listener, dealer="Ann")
    table.answers, start = [], datetime(2020, 1, 1, tzinfo=UTC)

    def at(minute):
        table.time = start + timedelta(minutes=minute)
        table.health()
        wait_for(lambda: (tile(api).get("health") or {}).get("time") == f"{table.time:%FT%TZ}")

    at(0)
    change = tell(api, "dealer", name="Ben")
    table.play(CLEAN)  # which began a few seconds ago
    at(10)
    table.play(CLEAN)
    assert dealers(api, 2) == ["Ann", "Ben"]
    monkeypatch.setitem(commands.PATIENCE, "dealer_change", timedelta(0))
    assert outcome(api, change) == ("failed", "The table did not answer.")
    at(20)
    table.play(SOFT_17)
    assert (dealers(api, 3)[-1], get(api, "alerts")[0]["dealer_name"]) == (None, None)

    table.answers, table.dealer = [Answer(id=change.split("/")[1])], "Ben"
    at(21)
    wait_for(lambda: get(api, change)["status"] == "done")
    at(30)
    table.play(CLEAN)
    assert dealers(api, 4) == ["Ann", "Ben", None, "Ben"]


def test_a_table_that_answers_no_command_is_sent_each_only_once(hub, listener):
    api, table = client(hub, "pit"), Speaker.on(listener)
    table.health()
    await_table(api)
    assert get(api, tell(api, "shuffle"))["status"] == "sent"
    assert "must be upgraded" in api.post("tables/t1/game", json={"game": "us-shoe"}).json()["detail"]
    table.health()
    tell(api, "dealer", name="Ann")
    wait_for(lambda: [each["type"] for each in listener.on("commands")] == ["shuffle", "dealer_change"])
