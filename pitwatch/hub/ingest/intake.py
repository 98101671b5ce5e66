"""From the broker into the store and the floor. A message is acknowledged only once it is safe."""

import logging
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from queue import Empty
from time import monotonic

from sqlalchemy.exc import DataError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from pitwatch.hub.access.audit_log import THE_HUB
from pitwatch.hub.evidence import devices
from pitwatch.hub.ingest.gaps import Gaps
from pitwatch.hub.pit import known_tables
from pitwatch.hub.pit.commands import Commands
from pitwatch.hub.pit.floor import Floor
from pitwatch.hub.storage.store import Letter, Store
from pitwatch.messaging.connection import Connection, Received
from pitwatch.messaging.payloads import Command, Health, Sequenced, State, check_identifier, stream_of
from pitwatch.messaging.settings import Broker
from pitwatch.messaging.topics import MalformedError, Payload, decode, encode

log = logging.getLogger(__name__)

MAX_TABLES = 5000
ROSTER_EVERY = 1.0  # seconds
GATHER = 0.05  # seconds
MAX_BATCH = 500
IN_FLIGHT = 20  # Mosquitto sends no more than this until we acknowledge some
BUSY_FOR = 1.0  # seconds after a full batch

_OUTAGES = (DBAPIError, PoolTimeoutError)

# At QoS 0, retained topics take no room in the queue that the broker keeps for us while we are away.
_QOS = {"availability": 0, "health": 0, "state": 0, "events": 1, "alerts": 1, "shadow": 1}


class Intake:
    def __init__(self, broker: Broker, store: Store, floor: Floor) -> None:
        subscriptions = {("+", topic): qos for topic, qos in _QOS.items()}
        self.connection = Connection(broker, f"pitwatch-hub-{store.hub_id()}", subscriptions, durable=True)
        self.problem, self._roster_due, self._busy_until = "", 0.0, 0.0
        self._refusal = ""
        self._store, self._floor, self._gaps = store, floor, Gaps(store)
        self.commands = Commands(store.engine, floor, self.send, self.connection.ready)

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._follow_roster()
            waiting = deque(self._gather())
            while not self._secure(waiting) and not stopping.wait(1):
                pass

    def send(self, command: Command) -> None:
        """Publish a command to its table, from any thread. A table that is away does not get it."""
        self.connection.publish(command.table, "commands", encode(command))

    def _follow_roster(self) -> None:
        if monotonic() >= self._roster_due:
            self._roster_due = monotonic() + ROSTER_EVERY
            with suppress(*_OUTAGES):
                self._floor.retire_only(known_tables.retired(self._store.engine))
                self._floor.put_in_shadow(known_tables.in_shadow(self._store.engine))
                self._floor.show_key_faults(devices.alarmed(self._store.engine), devices.ALARM)
                self.commands.expire()

    def _gather(self) -> list[Received]:
        """A transaction costs far more than a row, so messages wait a moment for company. Alerts do not."""
        batch: list[Received] = []
        deadline, unacknowledged = monotonic() + GATHER, 0
        with suppress(Empty):
            while len(batch) < MAX_BATCH:
                message = self.connection.inbox.get(timeout=max(deadline - monotonic(), 0))
                if isinstance(message, Received):
                    batch.append(message)
                    unacknowledged += message.qos
                    if message.topic == "alerts" or unacknowledged >= IN_FLIGHT:
                        deadline = 0
                else:
                    self._note_receipt(message.refusal)
        if unacknowledged >= IN_FLIGHT or len(batch) == MAX_BATCH:
            self._busy_until = monotonic() + BUSY_FOR
        return batch

    def _note_receipt(self, refusal: str) -> None:
        if refusal and refusal != self._refusal:
            log.warning("The broker refuses a command for a table (%s).", refusal)
        self._refusal = refusal

    def _secure(self, waiting: deque[Received]) -> bool:
        """Take these in and acknowledge them. False while the database cannot take those that are left."""
        try:
            are_taken = not self._try(waiting)
            while waiting:
                if not are_taken and (reason := self._try([waiting[0]])):
                    self._put_aside(waiting[0], reason)
                self.connection.acknowledge(waiting.popleft())
        except _OUTAGES as error:
            if not self.problem:
                log.warning("Cannot write to the database (%s); still trying.", getattr(error, "orig", error))
            self.problem = "The hub cannot write to its database"
            self._gaps.forget()
            return False
        self.problem = ""
        return True

    def _try(self, batch: Iterable[Received]) -> str:
        """What is wrong with one of these, if anything. It does no harm to take a message twice."""
        try:
            self._take(batch)
        except Exception as error:  # whatever one message does, the next must still be read
            if isinstance(error, _OUTAGES) and not isinstance(error, DataError | IntegrityError):
                raise  # the fault is the database's, not the message's
            return ascii(str(error) or repr(error))[1:-1][:300]
        return ""

    def _put_aside(self, message: Received, reason: str) -> None:
        topic = f"{message.table[:100]}/{message.topic}"
        count = self._store.put_aside(topic, reason, message.data)
        if count <= 10 or count % 1000 == 0:
            log.warning("Set aside a message on %a (%d so far): %s", topic, count, reason)

    def _take(self, batch: Iterable[Received]) -> None:
        read = [
            (message, decode(check_identifier(message.table), message.topic, message.data))
            for message in batch
            if message.data or _QOS[message.topic]  # else it clears a retained message
        ]
        self._register(read)
        for message, payload in read:
            self._hear(message, payload)
        letters = [
            Letter(stream_of(told), told, m.data.decode()) for m, told in read if isinstance(told, Sequenced)
        ]
        self._store.add(*letters)
        for letter in letters:
            self._gaps.note(letter.topic, letter.message)
        # Only now, or a stored message would seem missing, and a warning lapsed that has been settled.
        for message, payload in read:
            if isinstance(payload, State):
                self._floor.update(message.table, state=payload)
        for health in self._gaps.affordable([told for _, told in read if isinstance(told, Health)]):
            self._fill_gaps(health)

    def _hear(self, message: Received, payload: Payload) -> None:
        table = message.table
        if isinstance(payload, str):
            self._floor.update(table, availability=payload)
        elif isinstance(payload, Health):
            if payload.shadow != self._floor.tables[table].is_in_shadow:
                known_tables.set_shadow(self._store.engine, THE_HUB, table, payload.shadow)
                self._floor.update(table, is_in_shadow=payload.shadow)
            self._floor.hear(payload, message.retained)
            self.commands.hear(payload, message.retained)
            if self._floor.tables[table].is_retired and not message.retained:
                known_tables.reinstate(self._store.engine, THE_HUB, table)
                self._floor.update(table, is_retired=False)

    def _register(self, read: list[tuple[Received, Payload]]) -> None:
        known = self._floor.tables
        new = {message.table: message.table for message, _ in read if message.table not in known}
        if new and len(known) + len(new) > MAX_TABLES:
            raise MalformedError(f"the hub already has its limit of {MAX_TABLES} tables")
        for message, payload in read:
            if isinstance(payload, Health) and (
                message.table in new or payload.name != known[message.table].name
            ):
                new[message.table] = payload.name
        if new:
            known_tables.name(self._store.engine, new)
        for table, name in new.items():
            self._floor.update(table, name=name)

    def _fill_gaps(self, health: Health) -> None:
        requests = self._gaps.find(health)
        missing = sum(gap.last - gap.first + 1 for gap in requests)
        missing += sum(map(len, health.refused.values()))
        if missing != self._floor.tables[health.table].missing:
            self._floor.update(health.table, missing=missing)
        if monotonic() < self._busy_until:  # asking for what is only queued would make the queue longer
            requests = [gap for gap in requests if not self._gaps.may_be_queued(gap)]
        for request in self._gaps.due(health.table, requests):
            self.send(request)
