"""Messages on their way to the broker, kept within its limits.

paho knows neither a broker's Receive Maximum nor its Maximum Packet Size, and after each reconnection would
send again the very message that the broker hung up on. So it is given only what may go out now.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

MOST_IN_FLIGHT = 100
HANGS_UP = "it hangs up on it"
_STRIKES = 3  # lost connections after which a message is taken for their cause


class Receipt(NamedTuple):
    """The broker's answer to the `publish` that returned `number`."""

    number: int
    refusal: str  # empty when the broker accepted the message


class Limits(NamedTuple):
    """What a broker says of itself as it accepts a connection."""

    in_flight: int = MOST_IN_FLIGHT
    packet: int = 2**28
    retains: bool = True


@dataclass
class Outgoing:
    number: int
    topic: str
    data: bytes
    retain: bool
    strikes: int = 0  # connections that were lost while it was in flight

    @property
    def size(self) -> int:
        """Of its PUBLISH packet, at QoS 1 and with no properties."""
        rest = 2 + len(self.topic.encode()) + 2 + 1 + len(self.data)
        return 1 + -(-rest.bit_length() // 7) + rest


class SendQueue:
    """Every message ends in one call of `answer`. It is for one thread at a time."""

    def __init__(self, answer: Callable[[Receipt], object]) -> None:
        self._answer = answer
        self._waiting: deque[Outgoing] = deque()
        self._in_flight: dict[int, Outgoing] = {}  # by packet id

    def add(self, message: Outgoing) -> None:
        self._waiting.append(message)

    def send(self, limits: Limits, publish: Callable[[Outgoing], int]) -> None:
        """`publish` puts one on the wire, and gives its packet id."""
        while self._waiting and self._has_room(self._waiting[0], limits):
            message = self._waiting.popleft()
            if message.size > limits.packet:
                cause = f"{message.size:,} bytes is over its maximum packet size of {limits.packet:,}"
                self._answer(Receipt(message.number, cause))
            else:
                self._in_flight[publish(message)] = message

    def settle(self, packet_id: int, refusal: str) -> None:
        if message := self._in_flight.pop(packet_id, None):
            self._answer(Receipt(message.number, refusal))

    def interrupt(self, reason: str) -> bool:
        """The connection is lost. Says whether any message was in flight, and so might be the cause."""
        cut_off, self._in_flight = list(self._in_flight.values()), {}
        for message in reversed(cut_off):
            message.strikes += 1
            if message.strikes >= _STRIKES:
                self._answer(Receipt(message.number, f"{HANGS_UP}: {reason}" if reason else HANGS_UP))
            else:
                self._waiting.appendleft(message)
        return bool(cut_off)

    def _has_room(self, message: Outgoing, limits: Limits) -> bool:
        """One that has been cut off travels alone, so that no other takes the blame for it."""
        first = next(iter(self._in_flight.values()), None)
        return not first or (
            not first.strikes and not message.strikes and len(self._in_flight) < limits.in_flight
        )
