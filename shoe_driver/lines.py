"""Barcode scanners and RFID readers: one code a line, whose meaning belongs to the deck."""

import re
from collections.abc import Mapping

from shoe_driver.code_table import CODES_VERSION, parse_codes, plain_code, write_codes
from shoe_driver.messages import CardDrawn, Message, Notice
from table_state.cards import UNKNOWN, Card, parse_card

__all__ = ["CODES_VERSION", "LONGEST_CODE", "Lines", "Scanner", "parse_codes", "write_codes"]

LONGEST_CODE = 128

_PADDING = "".join(map(chr, range(33)))  # readers frame a code with STX, ETX and the like


class Scanner:
    """Bytes in, codes out, in upper case."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        # One byte too many is kept, so that an overlong line still matches no code.
        lines = [line[: LONGEST_CODE + 1] for line in re.split(rb"[\r\n]", self._unfinished + data)]
        self._unfinished = lines.pop()
        codes = ("\ufffd" if len(line) > LONGEST_CODE else line.decode(errors="replace") for line in lines)
        return [code for line in codes if (code := plain_code(line).strip(_PADDING))]


class Lines:
    """Without a code table, a line is a card's name."""

    def __init__(self, codes: Mapping[str, Card] | None = None) -> None:
        self._codes = codes
        self._scanner = Scanner()

    def feed(self, data: bytes) -> list[Message]:
        return [message for code in self._scanner.feed(data) for message in self._messages(code)]

    def finish(self) -> list[Message]:
        return self.feed(b"\n")

    def _messages(self, code: str) -> list[Message]:
        if card := card_of(code, self._codes):
            return [CardDrawn(card)]
        # The code stays out of the text, since it may identify a face-down card.
        return [Notice("alarm", "a code that means no card"), CardDrawn(UNKNOWN)]


def card_of(code: str, codes: Mapping[str, Card] | None) -> Card | None:
    try:
        return parse_card(code) if codes is None else codes.get(code)
    except ValueError:
        return None
