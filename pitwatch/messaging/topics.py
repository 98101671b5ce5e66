"""The one map from topic to payload."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pitwatch.messaging.payloads import Alerts, Availability, Commands, Events, Health, Message, Shadow, State

MAX_PAYLOAD = 256 * 1024

Payload = Message | Availability


class MalformedError(ValueError):
    """A message is not what its topic carries."""


@dataclass(frozen=True)
class Topic:
    payload: TypeAdapter[Any]
    retained: bool


TOPICS = {
    "availability": Topic(TypeAdapter(Availability), retained=True),
    "health": Topic(TypeAdapter(Health), retained=True),
    "state": Topic(TypeAdapter(State), retained=True),
    "events": Topic(TypeAdapter(Events), retained=False),
    "alerts": Topic(TypeAdapter(Alerts), retained=False),
    "shadow": Topic(TypeAdapter(Shadow), retained=False),
    "commands": Topic(TypeAdapter(Commands), retained=False),
}


def encode(payload: Payload) -> str:
    return payload if isinstance(payload, str) else payload.model_dump_json()


def decode(table: str, topic: str, data: bytes) -> Payload:
    """Read what arrived on `PREFIX/table/topic`."""
    if len(data) > MAX_PAYLOAD:
        raise MalformedError(f"{len(data)} bytes is over the limit of {MAX_PAYLOAD}")
    adapter = TOPICS[topic].payload
    try:
        payload: Payload = (
            adapter.validate_python(data.decode(errors="replace"))
            if topic == "availability"
            else adapter.validate_json(data)
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise MalformedError(f"{'.'.join(map(str, first['loc'])) or 'payload'}: {first['msg']}") from None
    # A broker's access rules guard topics, so a table may speak only for itself.
    if isinstance(payload, Message) and payload.table != table:
        raise MalformedError(f"the payload names table {payload.table}, but its topic does not")
    if getattr(payload, "shadow", True) is False and topic == "shadow":
        raise MalformedError("shadow: it must be true on this topic")
    return payload
