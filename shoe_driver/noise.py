"""Telling a shoe's messages from the noise that a wrong speed, protocol or code table makes of them."""

import re
from collections.abc import Mapping

from shoe_driver import angel_eye, bee_tek, star
from shoe_driver.lines import Scanner, card_of
from table_state.cards import Card

# Bytes since the last message that make a fault. Each is above what the longest real frame holds.
_MOST_BYTES, _MOST_UNPRINTABLE = 160, 16
_UNPRINTABLE = re.compile(rb"[^ -~\r\n]")
_MESSAGES = {"bee-tek": bee_tek.MESSAGE, "angel-eye": angel_eye.MESSAGE, "star": star.MESSAGE}


class NoiseCheck:
    """Give it every read. `fault` has the likely cause from when noise is certain until the next message."""

    def __init__(self, protocol: str, baud: int, codes: Mapping[str, Card] | None = None) -> None:
        self.fault = ""
        self._protocol, self._baud, self._codes = protocol.lower(), baud, codes
        self._scanner, self._unexplained = Scanner(), b""
        if self._protocol in _MESSAGES:
            self._rest, self._most = self._after_frame, _MOST_BYTES
        else:  # about four lines
            self._rest, self._most = self._after_code, 32 + 4 * max(map(len, codes or [""]))

    def hear(self, data: bytes) -> None:
        if (rest := self._rest(data)) is not None:
            self.fault, self._unexplained, data = "", b"", rest
        self._unexplained = noise = (self._unexplained + data)[-self._most :]
        if not self.fault and (len(noise) == self._most or _unprintable(noise) >= _MOST_UNPRINTABLE):
            self.fault = self._cause(noise)

    def _after_frame(self, data: bytes) -> bytes | None:
        """What follows the last message that these bytes complete, or None if they complete none."""
        data = self._unexplained + data
        ends = [found.end() for found in _MESSAGES[self._protocol].finditer(data)]
        return data[ends[-1] :] if ends else None

    def _after_code(self, data: bytes) -> bytes | None:
        return b"" if any(card_of(code, self._codes) for code in self._scanner.feed(data)) else None

    def _cause(self, noise: bytes) -> str:
        for protocol, message in _MESSAGES.items():
            if message.search(noise):
                return f"The shoe seems to speak {protocol}, not {self._protocol}; check its protocol."
        if _unprintable(noise) >= _MOST_UNPRINTABLE:
            return f"The shoe's port gives only noise; its speed is probably not {self._baud} baud."
        if self._protocol == "lines":
            return "None of the shoe's codes means a card; check its code table and its speed."
        return f"The shoe's port gives no {self._protocol} message; check its protocol and its speed."


def _unprintable(data: bytes) -> int:
    return len(_UNPRINTABLE.findall(data))
