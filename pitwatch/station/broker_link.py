"""Carries a table's messages to the broker, and the hub's commands back."""

import json
import logging
from collections.abc import Iterator
from time import monotonic, sleep
from typing import cast

from pitwatch.messaging.connection import Connection, Receipt, Received
from pitwatch.messaging.payloads import Command
from pitwatch.messaging.sending import HANGS_UP
from pitwatch.messaging.topics import MalformedError, Payload, decode, encode
from pitwatch.records.outbox import Outbox

log = logging.getLogger(__name__)

WINDOW = 100  # the connection's queue is in memory, so it gets only this many at once
RETRY = 5.0  # seconds after a refusal
RETRY_HANG_UP = 120.0  # for a message that costs the connection each time
FAREWELL = 3.0  # seconds that a stop may wait for the broker

_RETAINED = ("state", "health", "availability")  # in this order, so that `stopped` is the last word


class BrokerLink:
    """Call `deliver` often. A message leaves the outbox only when the broker has accepted it.

    One that is refused stays there, and those behind it go ahead. The refused are then tried one at a time.
    """

    def __init__(self, table: str, outbox: Outbox, connection: Connection) -> None:
        self._table, self._outbox, self._connection = table, outbox, connection
        self._letters: dict[int, tuple[str, int | None]] = {}  # topic and record, by receipt number
        self._retained: dict[str, Payload] = {"availability": "online"}
        self._unsent = set(self._retained)
        self._refusals: dict[str, str] = {}  # by topic
        self._retry: dict[str, float] = {}  # when a refused topic is next tried
        self._commands: list[Received] = []
        self._connects = 0
        self._reached, self._resends = 0, 0  # the last record that has had its turn

    @property
    def problem(self) -> str:
        refusal = next(iter(self._refusals.values()), "")
        return self._connection.problem or refusal or self._connection.shortcoming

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
        self._send_waiting()
        self._retry_refused()
        for topic in _RETAINED:
            is_due = topic in self._unsent and monotonic() >= self._retry.get(topic, 0)
            if is_due and len(self._letters) < 2 * WINDOW:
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

    def _send_waiting(self) -> None:
        if self._resends != self._outbox.resends:
            self._reached, self._resends = 0, self._outbox.resends
        travelling = {record for _, record in self._letters.values()}
        while (room := WINDOW - len(self._letters)) > 0 and (
            letters := self._outbox.waiting(room, self._reached)
        ):
            for record, topic, text in letters:
                if record not in travelling and record not in self._outbox.refused:
                    self._send(topic, text, record)
            self._reached = letters[-1].record

    def _retry_refused(self) -> None:
        for topic, due in list(self._retry.items()):
            if topic not in _RETAINED and monotonic() >= due:
                del self._retry[topic]  # until the answer comes
                first = next((n for n, each in self._outbox.refused.items() if each == topic), 0)
                for letter in self._outbox.waiting(1, first - 1)[:1]:
                    self._send(letter.topic, letter.text, letter.record)

    def _send(self, topic: str, text: str, record: int | None = None) -> None:
        # The message says so, not the settings: one sent again after the table goes live must stay quiet.
        route = "shadow" if record and json.loads(text).get("shadow") else topic
        self._letters[self._connection.publish(self._table, route, text)] = topic, record

    def _collect(self) -> None:
        accepted = []
        while not self._connection.inbox.empty():
            news = self._connection.inbox.get()
            if not isinstance(news, Receipt):
                self._commands.append(news)
            elif news.number in self._letters:
                topic, record = self._letters.pop(news.number)
                if news.refusal:
                    self._note_refusal(topic, record, news.refusal)
                    continue
                if record:
                    accepted.append(record)
                if not record or record in self._outbox.refused:
                    self._forget_refusals(topic)
        self._outbox.mark_delivered(accepted)

    def _note_refusal(self, topic: str, record: int | None, refusal: str) -> None:
        problem = f"The broker refuses some of this table's {topic} ({refusal})"
        if topic not in self._refusals:
            log.warning("%s; check its access rules and limits. Nothing is lost.", problem)
        self._refusals[topic] = problem
        if record:
            self._outbox.refused.pop(record, None)  # to the back, so that each gets its turn
            self._outbox.refused[record] = topic
            self._retry.setdefault(topic, monotonic() + RETRY)
        if refusal.startswith(HANGS_UP):
            self._retry[topic] = monotonic() + RETRY_HANG_UP

    def _forget_refusals(self, topic: str) -> None:
        """The broker takes what it would not, so all that it refused on this topic goes again."""
        if self._refusals.pop(topic, None):
            self._retry.pop(topic, None)
            self._outbox.refused = {n: each for n, each in self._outbox.refused.items() if each != topic}
            self._reached = 0
