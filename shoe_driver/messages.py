"""What a shoe can say, whatever its protocol."""

from dataclasses import dataclass
from typing import Protocol

from table_state.cards import Card


@dataclass(frozen=True, slots=True)
class CardDrawn:
    """A card left the shoe; `??` if it was not read. Secret until the camera sees it face up."""

    card: Card


@dataclass(frozen=True, slots=True)
class Notice:
    """Anything else. The text never names a card, so it is safe to log."""

    kind: str  # alarm, cleared, warning, cut, status or lost
    text: str


Message = CardDrawn | Notice


class Decoder(Protocol):
    """Bytes in, messages out. The messages do not depend on how the bytes were split into reads."""

    def feed(self, data: bytes) -> list[Message]:
        """The messages that these bytes complete."""

    def finish(self) -> list[Message]:
        """At the end of a capture, the messages still held back."""
