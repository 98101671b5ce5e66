"""What each message costs, counted and not timed, and what a batch does with one bad message."""

import threading

import pytest
import sqlalchemy as sa

from pitwatch.hub.floor import Floor
from pitwatch.hub.intake import Intake
from pitwatch.messaging import Broker
from pitwatch.messaging.connection import Received
from pitwatch.messaging.payloads import RoundStarted
from pitwatch.messaging.topics import encode
from tests.fixtures.console import Speaker


class Desk:
    """An intake whose inbox is filled by hand."""

    def __init__(self, store):
        self.floor, self.sent = Floor({}), []
        self.intake = Intake(Broker(), store, self.floor)
        self.table = Speaker(lambda topic, message: self.post(topic, encode(message).encode()), "t1")
        self.table.round = 1

    def post(self, topic, data):
        self.sent.append(Received("t1", topic, data, False, len(self.sent), int(topic == "events")))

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
def desk(store):
    return Desk(store)


def test_events_share_a_statement_and_a_heartbeat_needs_none(desk, store):
    desk.table.tell(RoundStarted)
    desk.table.health()
    desk.take_in()
    statements = []
    sa.event.listen(store.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    for _ in range(100):
        desk.table.tell(RoundStarted)
        desk.table.health()
    desk.take_in()
    assert sum("messages" in statement for statement in statements) == 1
    assert (store.seqs("t1", "j", "events", 0), desk.floor.tables["t1"].missing) == ([*range(1, 102)], 0)


def test_a_bad_message_costs_the_rest_of_its_batch_nothing(desk, store):
    for _ in range(3):
        desk.table.tell(RoundStarted)
    first, _, third = (message.data for message in desk.sent)
    del desk.sent[1]
    for data in (first, third.replace(b'"round":1', b'"round":2'), b"{"):
        desk.post("events", data)
    desk.table.health()
    desk.take_in()
    assert (store.seqs("t1", "j", "events", 0), store.count_aside()) == ([1, 3], 2)
    assert desk.floor.tables["t1"].missing == 1
