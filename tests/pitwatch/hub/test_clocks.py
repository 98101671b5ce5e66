"""A hub whose tables have the wrong time."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.harness.console import Speaker, client, get, staffed_hub
from benchmarks.harness.scripted import CLEAN, SOFT_17
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.pit import floor
from pitwatch.hub.storage.store import Letter
from pitwatch.hub.surveillance.search import Search, find
from pitwatch.messaging.topics import encode

NOW = datetime.now(UTC)
MINUTES = [-50, -49, -110, -109, 400 * 1440, 400 * 1440 + 1, -45, -45, -(10**7), -40]


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_rounds_are_listed_in_sequence_in_whatever_order_they_arrive(store, seed):
    letters = []
    for name in ("t1", "t2"):
        table = Speaker(lambda topic, message: letters.append(Letter(topic, message, encode(message))), name)
        for minutes in MINUTES if name == "t1" else range(-60, -50):
            table.time = NOW + timedelta(minutes=minutes)
            table.play(CLEAN)
    for letter in random.Random(seed).sample(letters, len(letters)) if seed else letters:
        store.add(letter)
    listed = []
    while page := find(store.engine, Search(limit=3, after=listed[-1]["key"] if listed else None)):
        listed += page
    for name in ("t1", "t2"):
        assert [each["round"] for each in listed if each["table"] == name] == list(range(10, 0, -1))
    assert all(datetime.fromisoformat(each["received"]) >= NOW for each in listed)


def test_the_last_round_and_the_newest_alert_outlast_a_clock_set_back(mosquitto, listener, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        table, api = Speaker.on(listener), client(hub, "surveillance")
        for table.time in (NOW, NOW - timedelta(hours=1)):
            table.play(SOFT_17)
        wait_for(lambda: len(get(api, "rounds")) == 2)
        assert get(api, "tables/t1/last-round")["round"] == 2
        assert [alert["round"] for alert in get(api, "alerts")] == [2, 1]


def test_a_clock_that_disagrees_is_shown_but_a_health_that_was_held_up_is_not(monkeypatch):
    tables, elapsed = floor.Floor({}), [0]
    monkeypatch.setattr(floor, "monotonic", lambda: elapsed[0])
    table = Speaker(lambda _, health: tables.hear(health, retained=False))

    def clock_after(*errors):
        for error in errors:
            elapsed[0], table.time = elapsed[0] + 2, datetime.now(UTC) + timedelta(seconds=error)
            table.health()
        shown = tables.tables["t1"].glance()
        return shown["status"], shown["parts"]["clock"]["reason"]

    assert clock_after(0, -90, -60, -30) == ("watching", "")
    assert clock_after(-10_800, -10_800) == ("degraded", "Its clock is 3 hours behind the hub's.")
    assert clock_after(1) == ("watching", "")
