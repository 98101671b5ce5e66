"""Shoe logs and code tables on disk."""

from collections.abc import Iterator
from pathlib import Path

from pitwatch.errors import InputError
from pitwatch.files import read_lines
from shoe_driver import Decoder, decoder
from shoe_driver.lines import parse_codes
from shoe_driver.log import Read, parse_log
from table_state.cards import Card


def load_decoder(protocol: str, codes: Path | None = None) -> Decoder:
    """A fresh decoder, with the code table in the file `codes` if there is one."""
    try:
        return decoder(protocol, load_codes(codes) if codes else None)
    except ValueError as error:
        raise InputError(str(error)) from None


def load_codes(path: Path) -> dict[str, Card]:
    try:
        return parse_codes(read_lines(path))
    except ValueError as error:
        raise InputError(f"{path}, {error}") from None


def read_shoe_log(path: Path) -> Iterator[Read]:
    try:
        yield from parse_log(read_lines(path))
    except ValueError as error:
        raise InputError(f"{path}, {error}") from None
