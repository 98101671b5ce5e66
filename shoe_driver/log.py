"""The shoe log: one serial read a line, as seconds, a space and the bytes in hex."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Read(NamedTuple):
    time: float
    data: bytes


def format_read(time: float, data: bytes) -> str:
    """One line of a log, with its ending."""
    return f"{time:.3f} {data.hex()}\n"


def parse_log(lines: Iterable[str]) -> Iterator[Read]:
    """The reads in a log. Raises ValueError, which starts with `line N:`, and never quotes the bytes."""
    last = -math.inf
    for number, line in enumerate(lines, 1):
        fields = line.partition("#")[0].split()
        if not fields:
            continue
        try:
            read = Read(_seconds(fields[0], last), _bytes(fields[1:]))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        last = read.time
        yield read


def _seconds(text: str, last: float) -> float:
    try:
        time = float(text.replace(",", "."))
    except ValueError:
        time = math.nan
    if not math.isfinite(time):
        raise ValueError("a line starts with seconds, as in: 2.667 3c436172643a37433e")
    if time < last:
        raise ValueError(f"time runs backwards, from {last:g} s to {time:g} s")
    return time


def _bytes(fields: list[str]) -> bytes:
    try:
        if data := bytes.fromhex(" ".join(fields)):
            return data
    except ValueError:
        pass
    raise ValueError("the seconds must be followed by whole bytes in hex")
