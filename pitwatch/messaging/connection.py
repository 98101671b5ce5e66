"""An MQTT 5 connection that keeps coming back, and says what is wrong with it."""

import itertools
import socket
import ssl
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import Any, NamedTuple, Self

from paho.mqtt.client import Client, DisconnectFlags, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from pitwatch.errors import InputError
from pitwatch.files import read_text
from pitwatch.messaging.faults import NO_RETAIN, Faults, unreachable
from pitwatch.messaging.sending import MOST_IN_FLIGHT, Limits, Outgoing, Receipt, SendQueue
from pitwatch.messaging.settings import Broker
from pitwatch.messaging.topics import TOPICS

__all__ = ["Connection", "Inbox", "Receipt", "Received", "tls_context"]

KEEPALIVE = 10
MAX_BACKLOG = 20_000
SESSION_EXPIRY = 7 * 24 * 3600
RETRIES = (1.0, 4.0)  # the first wait before connecting again, and the longest


class Received(NamedTuple):
    table: str
    topic: str
    data: bytes
    retained: bool
    number: int
    qos: int
    attempt: int = 0  # which connection it came on


class Inbox(SimpleQueue[Received | Receipt]):
    polls = 0  # rises for as long as its reader is alive

    def get(self, block: bool = True, timeout: float | None = None) -> Received | Receipt:
        self.polls += 1
        return super().get(block, timeout)


class Connection:
    """What arrives goes into `inbox`. Each attempt has a fresh paho client, which remembers no message.

    `subscriptions` maps (table or `+`, topic) to a QoS. A `durable` session gathers messages while we are
    away. `will` names the table that the broker should declare offline if we vanish.
    """

    def __init__(
        self,
        broker: Broker,
        client_id: str,
        subscriptions: Mapping[tuple[str, str], int],
        *,
        durable: bool = False,
        will: str | None = None,
    ) -> None:
        self.inbox = Inbox()
        self.ready = threading.Event()  # connected, with the subscriptions answered
        self.connects, self._since = 0, 0.0
        self._broker, self._id, self._durable, self._will = broker, client_id, durable, will
        self._filters = [(self._path(*key), qos) for key, qos in subscriptions.items()]
        self._password = read_text(broker.password_file, 4096).strip("\r\n") if broker.password_file else None
        self._tls = tls_context(broker.ca_file) if broker.tls else None
        self._faults, self._limits = Faults(*broker.address), Limits()
        self._queue, self._numbers = SendQueue(self.inbox.put), itertools.count(1)
        self._lock = threading.Lock()  # never taken in a callback, where paho holds locks of its own
        self._answers: list[tuple[int, str]] = []
        self._client: Client | None = None
        self._attempt, self._refusal, self._farewell = 0, "", ""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="broker", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        if client := self._client:
            client.disconnect()
        self._thread.join(2)  # it may be waiting on a broker that has stopped answering

    @property
    def problem(self) -> str:
        """Why messages cannot be relied on to pass."""
        return self._faults.problem

    @property
    def connected_for(self) -> float:
        """Seconds without a break."""
        return monotonic() - self._since if self.ready.is_set() else 0.0

    @property
    def shortcoming(self) -> str:
        """What is amiss with a broker that does pass them."""
        return "" if self._limits.retains else f"{self._faults.name} {NO_RETAIN}"

    def publish(self, table: str, topic: str, text: str) -> int:
        """Queue a message and return the number that its receipt will bear."""
        with self._lock:
            number = next(self._numbers)
            self._queue.add(Outgoing(number, self._path(table, topic), text.encode(), TOPICS[topic].retained))
            self._send()
        return number

    def acknowledge(self, message: Received) -> None:
        """Tell the broker that the message is safe with us. One from a lost connection will come again."""
        if (client := self._client) and message.attempt == self._attempt:
            client.ack(message.number, message.qos)

    def _path(self, table: str, topic: str) -> str:
        return f"{self._broker.prefix}/{table}/{topic}"

    def _run(self) -> None:
        wait = RETRIES[0]
        while not self._closing.is_set():
            connects = self.connects
            self._try_once()
            wait = RETRIES[0] if self.connects > connects else wait
            self._closing.wait(wait)
            wait = min(2 * wait, RETRIES[1])

    def _try_once(self) -> None:
        self._attempt, self._refusal, self._farewell = self._attempt + 1, "", ""
        client, began = self._new_client(), monotonic()
        properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        properties.SessionExpiryInterval = SESSION_EXPIRY if self._durable else 0
        try:
            client.connect(
                *self._broker.address, KEEPALIVE, clean_start=not self._durable, properties=properties
            )
        except OSError as error:
            return self._faults.failed(unreachable(error))
        self._client = client
        if self._closing.is_set():
            client.disconnect()
        self._converse(client)
        with self._lock:
            was_ready, self._client = self.ready.is_set(), None
            self.ready.clear()
            was_busy = self._queue.interrupt(self._farewell)
        if self._closing.is_set():
            return None
        if was_ready:
            return self._faults.dropped(self._farewell, monotonic() - began, was_busy=was_busy)
        refusal = self._refusal or self._farewell
        return self._faults.failed(
            f"refused the connection ({refusal})"
            if refusal
            else "does not answer in MQTT 5; check port and TLS"
        )

    def _converse(self, client: Client) -> None:
        is_over = False
        while not is_over:
            try:
                is_over = bool(client.loop(1)) or not client.socket()
            except Exception as error:  # paho raises all sorts on a packet that breaks the standard
                is_over, self._farewell = True, f"it sent what cannot be read: {error!r}"
            with self._lock:
                while self._answers:
                    self._queue.settle(*self._answers.pop(0))
                if not is_over:
                    self._send()
        if line := client.socket():
            with suppress(OSError):
                line.close()

    def _send(self) -> None:
        if (client := self._client) and self.ready.is_set():
            retains = self._limits.retains
            self._queue.send(
                self._limits,
                lambda each: client.publish(each.topic, each.data, 1, each.retain and retains).mid,
            )

    def _new_client(self) -> Client:
        client = Client(CallbackAPIVersion.VERSION2, self._id, protocol=MQTTv5, manual_ack=True)
        client.connect_timeout, client.max_inflight_messages = 2, 0
        if self._will:
            client.will_set(self._path(self._will, "availability"), "offline", 1, self._limits.retains)
        if self._broker.username:
            client.username_pw_set(self._broker.username, self._password)
        if self._tls:
            client.tls_set_context(self._tls)
        client.on_socket_register_write = lambda *_: None  # so that only the thread in `loop` writes
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_subscribe, client.on_message = self._on_subscribe, self._on_message
        client.on_publish = self._on_publish
        return client

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, told: Any) -> None:
        if reason.is_failure:
            self._refusal = str(reason)
            if self._refusal == "Retain not supported":  # of our will, so the next goes without
                self._limits = self._limits._replace(retains=False)
        elif getattr(told, "MaximumQoS", 1) < 1:
            self._refusal = "it allows only QoS 0, and Pitwatch needs QoS 1"
            client.disconnect()
        else:
            self._limits = Limits(
                min(getattr(told, "ReceiveMaximum", MOST_IN_FLIGHT), MOST_IN_FLIGHT),
                getattr(told, "MaximumPacketSize", Limits().packet),
                bool(getattr(told, "RetainAvailable", True)),
            )
            if isinstance(line := client.socket(), socket.socket):
                line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.subscribe(self._filters)

    def _on_subscribe(
        self, _client: Any, _data: Any, _id: int, reasons: list[ReasonCode], _more: Any
    ) -> None:
        self._faults.recovered()
        for (path, _), reason in zip(self._filters, reasons, strict=False):
            if reason.is_failure:
                self._faults.failed(f"refused a subscription to {path} ({reason})")
        self.connects, self._since = self.connects + 1, monotonic()
        self.ready.set()

    def _on_disconnect(self, _client: Any, _data: Any, flags: DisconnectFlags, reason: Any, _: Any) -> None:
        if flags.is_disconnect_packet_from_server and reason.is_failure:
            self._farewell = str(reason)

    def _on_message(self, _client: Any, _data: Any, message: MQTTMessage) -> None:
        if message.qos == 0 and self.inbox.qsize() > MAX_BACKLOG:
            return  # the broker holds back the rest until we acknowledge
        *_, table, topic = ("", *message.topic.split("/"))
        data, retained = bytes(message.payload), bool(message.retain)
        self.inbox.put(Received(table, topic, data, retained, message.mid, message.qos, self._attempt))

    def _on_publish(self, _client: Any, _data: Any, packet_id: int, reason: ReasonCode, _more: Any) -> None:
        self._answers.append((packet_id, str(reason) if reason.is_failure else ""))


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Checks the other side's certificate and name, against this authority or the system's."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except ssl.SSLError:
        raise InputError(f"{ca_file}: not a certificate in PEM form") from None
    except OSError as error:
        raise InputError(f"{ca_file}: {error.strerror}") from None
