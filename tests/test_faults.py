"""The fault run of benchmarks/faults.py, in short. Its own assertions are the test."""

from benchmarks import faults


def test_nothing_is_lost_or_doubled_when_station_broker_and_hub_are_killed():
    assert faults.kills(6)["rounds"] > 0


def test_a_backlog_past_the_brokers_queue_arrives():
    assert faults.backlog(1200)["messages"] >= 1200


def test_each_mishap_gives_an_alarm_and_loses_nothing():
    assert len(faults.mishaps()) == 5
