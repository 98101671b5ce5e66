"""Barcode scanners and RFID readers: one code a line, whose meaning belongs to the deck."""

import csv
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from shoe_driver.messages import CardDrawn, Message, Notice
from table_state.cards import UNKNOWN, Card, parse_card

CODES_VERSION = 1
LONGEST_CODE = 128

_PADDING = "".join(map(chr, range(33))) + "\ufeff"  # readers frame a code with STX, ETX and the like
_Split = Callable[[str], tuple[str, str]]  # a line of a code table into its code and card


class Scanner:
    """Bytes in, codes out, in upper case."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        # One byte too many is kept, so that an overlong line still matches no code.
        lines = [line[: LONGEST_CODE + 1] for line in re.split(rb"[\r\n]", self._unfinished + data)]
        self._unfinished = lines.pop()
        codes = ("\ufffd" if len(line) > LONGEST_CODE else line.decode(errors="replace") for line in lines)
        return [code for line in codes if (code := line.strip(_PADDING).upper())]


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
        try:
            return [CardDrawn(parse_card(code) if self._codes is None else self._codes[code])]
        except (KeyError, ValueError):
            # The code stays out of the text, since it may identify a face-down card.
            return [Notice("alarm", "a code that means no card"), CardDrawn(UNKNOWN)]


def parse_codes(lines: Iterable[str]) -> dict[str, Card]:
    """Read a code table: a code and a card a line. Raises ValueError with the line and the cause."""
    codes: dict[str, Card] = {}
    split: _Split = _code_then_card
    for number, line in enumerate(lines, 1):
        if not line.strip(" \t,;") or line.lstrip().startswith(("#", "sep=")):
            continue
        try:
            if columns := _heading(line):
                split = columns
            else:
                _add_code(codes, *split(line))
        except (ValueError, csv.Error) as error:
            raise ValueError(f"line {number}: {error}") from None
    if not codes:
        raise ValueError("line 1: the table holds no codes")
    return codes


def write_codes(codes: Mapping[str, Card]) -> str:
    """A code table as `parse_codes` reads it."""
    return f"version {CODES_VERSION}\n" + "".join(f'"{code}" {card}\n' for code, card in codes.items())


def _heading(line: str) -> _Split | None:
    """If this is a spreadsheet's heading, how to split the rows below it."""
    for delimiter in ",;\t":
        if {"code", "card"} <= set(names := _cells(line.lower(), delimiter)):
            return _code_then_card if names == ["code", "card"] else partial(_by_heading, names, delimiter)
    return None


def _by_heading(names: list[str], delimiter: str, line: str) -> tuple[str, str]:
    named = dict(zip(names, _cells(line, delimiter), strict=False))
    return named.get("code", ""), named.get("card", "")


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _code_then_card(line: str) -> tuple[str, str]:
    line = line.strip().rstrip(" \t,;")
    name = re.split(r"[\s,;=]", line)[-1]
    code = line.removesuffix(name).rstrip(" \t,;=")
    if re.search(r"[,;\t]", re.sub(r'"[^"]*"', "", code)):  # or a deck's number would pass for a rank
        raise ValueError("more than two columns need a heading that names `code` and `card`")
    return code.removeprefix('"').removesuffix('"'), name.strip('"')


def _add_code(codes: dict[str, Card], code: str, name: str) -> None:
    code = code.upper()
    if code == "VERSION":
        if name != str(CODES_VERSION):
            raise ValueError(f"version {name} needs a newer Pitwatch; this one reads version {CODES_VERSION}")
    elif not code:
        raise ValueError("write a code and then its card, as in: 1010 AS")
    elif (code, name.upper()) != ("CODE", "CARD"):  # a heading with a space in it
        card = parse_card(name)
        if codes.setdefault(code, card) != card:
            raise ValueError(f"{code!r} already stands for {codes[code]}")
