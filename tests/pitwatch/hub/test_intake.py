"""What each message costs, counted and not timed, and what a batch does with one bad message."""

import threading

import pytest
import sqlalchemy as sa

from benchmarks.harness.console import Speaker
from pitwatch.hub.ingest.intake import Intake
from pitwatch.hub.pit import known_tables
from pitwatch.hub.pit.floor import Floor
from pitwatch.messaging.connection import Received
from pitwatch.messaging.payloads import RoundStarted
from pitwatch.messaging.settings import Broker
from pitwatch.messaging.topics import encode


class HandFed:
    """An intake whose inbox is filled by hand."""

    def __init__(self, store):
        self.floor, self.sent = Floor({}), []
        self.intake = Intake(Broker(), store, self.floor)
        self.asked = []
        self.intake.send = lambda request: self.asked.append((request.first, request.last))
        self.table = self.speaker("t1")

    def speaker(self, table):
        speaker = Speaker(lambda topic, message: self.post(topic, encode(message).encode(), table), table)
        speaker.round = 1
        return speaker

    def post(self, topic, data, table="t1"):
        self.sent.append(Received(table, topic, data, False, len(self.sent), int(topic == "events")))

    def take_in(self):
        stopping, acknowledged = threading.Event(), []

        def acknowledge(message):
            acknowledged.append(message)
            if len(acknowledged) == len(self.sent):
                stopping.set()

        self.intake.connection.acknowledge = acknowledge
        for message in self.sent:
            self.intake.connection.inbox.put(message)
        self.intake.run(stopping)
        assert acknowledged == self.sent
        self.sent = []


@pytest.fixture
def fed(store):
    return HandFed(store)


def statements_to(store):
    statements = []
    sa.event.listen(store.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    return statements


def test_a_floor_that_appears_at_once_costs_few_statements_at_a_time(fed, store):
    tables, statements = [fed.speaker(f"t{n}") for n in range(30)], statements_to(store)
    for turn in (1, 2, 3):
        for table in tables:
            table.seqs["events"], table.name = 5, f"{table.table} at turn {turn}"
            table.health()
        fed.take_in()
        assert sum(each.missing for each in fed.floor.all()) == 5 * turn
    assert sum("INTO tables" in statement for statement in statements) == 3
    assert known_tables.names(store.engine) == {table.table: table.name for table in tables}


def test_events_share_a_statement_and_a_heartbeat_needs_none(fed, store):
    fed.table.tell(RoundStarted)
    fed.table.health()
    fed.take_in()
    statements = statements_to(store)
    for _ in range(100):
        fed.table.tell(RoundStarted)
        fed.table.health()
    fed.take_in()
    assert sum("messages" in statement for statement in statements) == 1
    assert (store.runs("t1", "j", "events"), fed.floor.tables["t1"].missing) == ([(1, 101)], 0)


def test_a_bad_message_costs_the_rest_of_its_batch_nothing(fed, store):
    for _ in range(3):
        fed.table.tell(RoundStarted)
    first, _, third = (message.data for message in fed.sent)
    del fed.sent[1]
    for data in (first, third.replace(b'"round":1', b'"round":2'), b"{"):
        fed.post("events", data)
    fed.table.health()
    fed.take_in()
    assert (store.runs("t1", "j", "events"), store.count_aside()) == ([(1, 1), (3, 3)], 2)
    assert fed.floor.tables["t1"].missing == 1


def test_a_hub_that_is_behind_does_not_add_to_its_own_work(fed, store, monkeypatch):
    monkeypatch.setattr("pitwatch.hub.ingest.intake.BUSY_FOR", 3600)
    for _ in range(40):
        fed.table.tell(RoundStarted)
    fed.sent = fed.sent[:4] + fed.sent[6:30]  # two are lost, and health overtakes the last ten
    fed.table.health()
    fed.take_in()
    assert (fed.asked, fed.floor.tables["t1"].missing) == ([(5, 6)], 12)

    monkeypatch.delattr("pitwatch.hub.storage.store.Store.runs")
    monkeypatch.setattr("pitwatch.hub.ingest.gaps.ASK_EVERY", 0)
    monkeypatch.setattr(fed.intake, "_busy_until", 0)
    fed.table.health()
    fed.take_in()
    assert fed.asked[1:] == [(5, 6), (31, 40)]
