"""The protocols by name. All are 8N1 and only listened to: nothing is ever written to a shoe."""

from collections.abc import Callable, Mapping

from shoe_driver.angel_eye import AngelEye
from shoe_driver.bee_tek import BeeTek
from shoe_driver.lines import Lines
from shoe_driver.messages import Decoder
from shoe_driver.star import Star
from table_state.cards import Card

_PROTOCOLS: dict[str, tuple[Callable[[], Decoder], int]] = {
    "bee-tek": (BeeTek, 9600),
    "angel-eye": (AngelEye, 4800),
    "star": (Star, 9600),
    "lines": (Lines, 9600),
}
PROTOCOLS = tuple(_PROTOCOLS)


def decoder(protocol: str, codes: Mapping[str, Card] | None = None) -> Decoder:
    """A fresh decoder; `codes` is a code table for `lines`. Raises ValueError for an unknown protocol."""
    make, _ = _find(protocol)
    if codes is None:
        return make()
    if make is not Lines:
        raise ValueError(f"a code table goes with the lines protocol, not with {protocol}")
    return Lines(codes)


def baud_rate(protocol: str) -> int:
    """The speed at which such a shoe usually talks."""
    return _find(protocol)[1]


def _find(protocol: str) -> tuple[Callable[[], Decoder], int]:
    try:
        return _PROTOCOLS[protocol.lower()]
    except KeyError:
        raise ValueError(f"{protocol!r} is not a shoe protocol; choose from {', '.join(PROTOCOLS)}") from None
