"""Carries a table's messages to the broker, and the hub's commands back."""

import logging
from collections.abc import Iterator
from time import monotonic, sleep
from typing import cast

from pitwatch.messaging.connection import Connection, Receipt, Received
from pitwatch.messaging.payloads import Command
from pitwatch.messaging.topics import MalformedError, Payload, decode, encode
from pitwatch.records.outbox import Outbox

log = logging.getLogger(__name__)

WINDOW = 100  # paho's own queue is in memory and has no bound, so it gets only this many at once
RETRY = 5.0  # seconds after a refusal
FAREWELL = 3.0  # seconds that a stop may wait for the broker

_RETAINED = ("state", "health", "availability")  # in this order, so that `stopped` is the last word


class BrokerLink:
    """Call `deliver` often. A message leaves the outbox only when the broker has accepted it."""

    def __init__(self, table: str, outbox: Outbox, connection: Connection) -> None:
        self._table, self._outbox, self._connection = table, outbox, connection
        self._letters: dict[int, tuple[str, int | None]] = {}  # topic and record, by receipt number
        self._retained: dict[str, Payload] = {"availability": "online"}
        self._unsent = set(self._retained)
        self._refused: dict[str, str] = {}
        self._commands: list[Received] = []
        self._connects = 0
        self._resume = 0.0

    @property
    def problem(self) -> str:
        return self._connection.problem or next(iter(self._refused.values()), "")

    def post(self, topic: str, payload: Payload) -> None:
        """Set a retained topic. Only its latest value matters, so it skips the outbox."""
        self._retained[topic] = payload
        self._unsent.add(topic)

    def deliver(self) -> None:
        self._collect()
        if not self._connection.ready.is_set():
            return
        if self._connects != self._connection.connects:  # the broker has told of our death, or forgotten us
            self._connects, self._unsent = self._connection.connects, set(self._retained)
        if monotonic() >= self._resume:
            travelling = {record for _, record in self._letters.values()}
            for letter in self._outbox.waiting(WINDOW):
                if letter.record not in travelling:
                    self._send(letter.topic, letter.text, letter.record)
        while self._unsent and len(self._letters) < 2 * WINDOW:
            topic = next(topic for topic in _RETAINED if topic in self._unsent)
            self._unsent.remove(topic)
            self._send(topic, encode(self._retained[topic]))

    def commands(self) -> Iterator[Command]:
        while self._commands:
            message = self._commands.pop(0)
            try:
                if not message.retained:  # it would be obeyed again at every start
                    yield cast(Command, decode(self._table, "commands", message.data))
            except MalformedError as error:
                log.warning("Ignored a command: %a", str(error)[:200])
            self._connection.acknowledge(message)

    def flush(self) -> None:
        """Give the broker a moment to take what is left."""
        deadline = monotonic() + FAREWELL
        while monotonic() < deadline and (self._connection.ready.is_set() or not self._connection.problem):
            self.deliver()
            if self._connects and not self._letters:
                return
            sleep(0.01)

    def _send(self, topic: str, text: str, record: int | None = None) -> None:
        self._letters[self._connection.publish(self._table, topic, text)] = topic, record

    def _collect(self) -> None:
        accepted = []
        while not self._connection.inbox.empty():
            news = self._connection.inbox.get()
            if not isinstance(news, Receipt):
                self._commands.append(news)
            elif news.number in self._letters:
                topic, record = self._letters.pop(news.number)
                self._note(topic, news.refusal)
                if record and news.refusal:
                    self._resume = monotonic() + RETRY
                elif record:
                    accepted.append(record)
        self._outbox.mark_delivered(accepted)

    def _note(self, topic: str, refusal: str) -> None:
        if not refusal:
            self._refused.pop(topic, None)
            return
        problem = f"The broker refuses this table's {topic} ({refusal})"
        if not self._refused:
            log.warning("%s; check its access rules. Nothing is lost.", problem)
        self._refused[topic] = problem
