"""What every command prints: readable text, or one JSON object a line."""

import json
import re
import sys
from collections.abc import Mapping
from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line instead of text.")]

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def show(record: Mapping[str, object], text: str, as_json: bool) -> None:
    """Print one result on stdout, at once, in the form that was asked for."""
    print(json.dumps(record) if as_json else printable(text), flush=True)


def note(text: str) -> None:
    """Tell the user something on stderr, where it stays out of the results."""
    print(printable(text), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Spell out control characters, so that a file's contents cannot drive the terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
