"""From the broker into the store and the floor. A message is acknowledged only once it is safe."""

import logging
import threading
from contextlib import suppress
from queue import Empty
from time import monotonic

from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from pitwatch.hub import roster
from pitwatch.hub.audit import THE_HUB
from pitwatch.hub.floor import Floor
from pitwatch.hub.gaps import Gaps
from pitwatch.hub.store import Store
from pitwatch.messaging.connection import Connection, Received
from pitwatch.messaging.payloads import Command, Health, Sequenced, State, check_identifier
from pitwatch.messaging.settings import Broker
from pitwatch.messaging.topics import MalformedError, decode, encode

log = logging.getLogger(__name__)

MAX_TABLES = 5000
ROSTER_EVERY = 1.0  # seconds

# At QoS 0, retained topics take no room in the queue that the broker keeps for us while we are away.
_QOS = {"availability": 0, "health": 0, "state": 0, "events": 1, "alerts": 1}


class Intake:
    def __init__(self, broker: Broker, store: Store, floor: Floor) -> None:
        subscriptions = {("+", topic): qos for topic, qos in _QOS.items()}
        self.connection = Connection(broker, f"pitwatch-hub-{store.hub_id()}", subscriptions, durable=True)
        self.problem = ""
        self._store, self._floor, self._gaps = store, floor, Gaps(store)

    def run(self, stopping: threading.Event) -> None:
        due = 0.0
        while not stopping.is_set():
            if monotonic() >= due:
                due = monotonic() + ROSTER_EVERY
                with suppress(DBAPIError):
                    self._floor.retire_only(roster.retired(self._store.engine))
            try:
                message = self.connection.inbox.get(timeout=0.1)
            except Empty:
                continue
            if isinstance(message, Received):
                while not self._secure(message) and not stopping.wait(1):
                    pass

    def send(self, command: Command) -> None:
        """Publish a command to its table, from any thread. A table that is away does not get it."""
        self.connection.publish(command.table, "commands", encode(command))

    def _secure(self, message: Received) -> bool:
        """False while the database cannot take the message."""
        try:
            self._take_or_put_aside(message)
        except DBAPIError as error:
            if not self.problem:
                log.warning("Cannot write to the database (%s); still trying.", error.orig)
            self.problem = "The hub cannot write to its database"
            return False
        self.problem = ""
        self.connection.acknowledge(message)
        return True

    def _take_or_put_aside(self, message: Received) -> None:
        try:
            self._take(message)
        except Exception as error:  # whatever one message does, the next must still be read
            if isinstance(error, DBAPIError) and not isinstance(error, DataError | IntegrityError):
                raise  # the fault is the database's, not the message's
            reason = ascii(str(error))[1:-1][:300]
            topic = f"{message.table[:100]}/{message.topic}"
            self._store.put_aside(topic, reason, message.data)
            if (count := self._store.count_aside()) <= 10 or count % 1000 == 0:
                log.warning("Set aside a message on %a (%d so far): %s", topic, count, reason)

    def _take(self, message: Received) -> None:
        table = check_identifier(message.table)
        if not message.data and message.topic not in ("events", "alerts"):
            return  # how a retained message is cleared
        payload = decode(table, message.topic, message.data)
        self._register(table, payload.name if isinstance(payload, Health) else None)
        match payload:
            case Sequenced():
                self._store.add(message.topic, payload, message.data.decode())
            case Health():
                self._floor.hear(payload, message.retained)
                self._fill_gaps(payload)
                if self._floor.tables[table].is_retired and not message.retained:
                    roster.reinstate(self._store.engine, THE_HUB, table)
                    self._floor.update(table, is_retired=False)
            case State():
                self._floor.update(table, state=payload)
            case _:
                self._floor.update(table, availability=payload)

    def _register(self, table: str, name: str | None) -> None:
        known = self._floor.tables.get(table)
        if not known and len(self._floor.tables) >= MAX_TABLES:
            raise MalformedError(f"the hub already has its limit of {MAX_TABLES} tables")
        if not known or (name and name != known.name):
            roster.name(self._store.engine, table, name or table)
            self._floor.update(table, name=name or table)

    def _fill_gaps(self, health: Health) -> None:
        requests = self._gaps.find(health)
        self._floor.update(health.table, missing=sum(gap.last - gap.first + 1 for gap in requests))
        for request in self._gaps.due(health.table, requests):
            self.send(request)
