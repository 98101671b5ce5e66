"""An MQTT 5 connection that keeps coming back, and says once what is wrong with it."""

import logging
import socket
import ssl
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, Self

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from pitwatch.errors import InputError
from pitwatch.files import read_text
from pitwatch.messaging.settings import Broker
from pitwatch.messaging.topics import TOPICS

log = logging.getLogger(__name__)

KEEPALIVE = 10
MAX_BACKLOG = 20_000
SESSION_EXPIRY = 7 * 24 * 3600


class Received(NamedTuple):
    table: str
    topic: str
    data: bytes
    retained: bool
    number: int
    qos: int


class Receipt(NamedTuple):
    """The broker's answer to the `publish` that returned `number`."""

    number: int
    refusal: str  # empty when the broker accepted the message


class Inbox(SimpleQueue[Received | Receipt]):
    polls = 0  # rises for as long as its reader is alive

    def get(self, block: bool = True, timeout: float | None = None) -> Received | Receipt:
        self.polls += 1
        return super().get(block, timeout)


class Connection:
    """Network callbacks only fill `inbox`, since an exception in one would kill paho's thread unseen.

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
        self.connects = 0
        self.problem = ""
        self._broker, self._durable, self._closing = broker, durable, False
        self._filters = [(self._path(*key), qos) for key, qos in subscriptions.items()]
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5, manual_ack=True
        )
        client.connect_timeout = 2
        client.reconnect_delay_set(1, 4)
        if will:
            client.will_set(self._path(will, "availability"), "offline", qos=1, retain=True)
        _secure(client, broker)
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_subscribe = self._on_disconnect, self._on_subscribe
        client.on_message, client.on_publish = self._on_message, self._on_publish

    def __enter__(self) -> Self:
        properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        properties.SessionExpiryInterval = SESSION_EXPIRY if self._durable else 0
        self._client.connect_async(
            *self._broker.address, KEEPALIVE, clean_start=not self._durable, properties=properties
        )
        self._client.loop_start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._client.disconnect()
        # paho's thread may be waiting on a broker that has stopped answering; do not wait with it.
        stopper = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopper.start()
        stopper.join(2)

    def publish(self, table: str, topic: str, text: str) -> int:
        """Queue a message and return the number that its receipt will bear."""
        return self._client.publish(self._path(table, topic), text, qos=1, retain=TOPICS[topic].retained).mid

    def acknowledge(self, message: Received) -> None:
        """Tell the broker that the message is safe with us."""
        self._client.ack(message.number, message.qos)

    def _path(self, table: str, topic: str) -> str:
        return f"{self._broker.prefix}/{table}/{topic}"

    def _complain(self, problem: str) -> None:
        if not self.problem and not self._closing:
            host, port = self._broker.address
            self.problem = f"The broker at {host}:{port} {problem}"
            log.warning("%s; still trying.", self.problem)

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any) -> None:
        if reason.is_failure:
            if "refused the connection" not in self.problem:
                self.problem = ""  # a refusal is news even after an absence
            self._complain(f"refused the connection ({reason})")
            return
        if isinstance(line := client.socket(), socket.socket):
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.subscribe(self._filters)

    def _on_subscribe(
        self, _client: Any, _data: Any, _id: int, reasons: list[ReasonCode], _more: Any
    ) -> None:
        if self.problem:
            log.info("The broker is back.")
        self.problem = ""
        for (path, _), reason in zip(self._filters, reasons, strict=False):
            if reason.is_failure:
                self._complain(f"refused a subscription to {path} ({reason})")
        self.connects += 1
        self.ready.set()

    def _on_connect_fail(self, *_: Any) -> None:
        error = sys.exception()  # paho calls this while handling the error, but does not pass it
        cause = getattr(error, "verify_message", None) or getattr(error, "strerror", None) or error
        self._complain(f"cannot be reached ({cause})")

    def _on_disconnect(self, *_: Any) -> None:
        self._complain(
            "went away" if self.ready.is_set() else "does not answer in MQTT 5; check port and TLS"
        )
        self.ready.clear()

    def _on_message(self, _client: Any, _data: Any, message: MQTTMessage) -> None:
        if message.qos == 0 and self.inbox.qsize() > MAX_BACKLOG:
            return  # the broker holds back the rest until we acknowledge
        *_, table, topic = ("", *message.topic.split("/"))
        self.inbox.put(
            Received(table, topic, bytes(message.payload), bool(message.retain), message.mid, message.qos)
        )

    def _on_publish(self, _client: Any, _data: Any, number: int, reason: ReasonCode, _more: Any) -> None:
        self.inbox.put(Receipt(number, str(reason) if reason.is_failure else ""))


def _secure(client: Client, broker: Broker) -> None:
    if broker.username:
        password = read_text(broker.password_file, 4096).strip("\r\n") if broker.password_file else None
        client.username_pw_set(broker.username, password)
    if broker.tls:
        client.tls_set_context(tls_context(broker.ca_file))


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Checks the other side's certificate and name, against this authority or the system's."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except ssl.SSLError:
        raise InputError(f"{ca_file}: not a certificate in PEM form") from None
    except OSError as error:
        raise InputError(f"{ca_file}: {error.strerror}") from None
