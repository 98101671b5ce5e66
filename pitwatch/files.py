"""Reading the text files that people write, however their editor saved them."""

import io
import os
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import chardet
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pitwatch.errors import InputError
from vision.camera.addresses import may_be_address

Parsed = TypeVar("Parsed")
Key = tuple[str | int, ...]

MAX_CHARACTERS = 1_000_000
MAX_LINE = 100_000

_SAMPLE = 5_000_000  # bytes by which a file's encoding is known
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_TABLE = re.compile(r"\s*(\[\[?)([^\[\]=,]+)\]\]?\s*(#.*)?$")
_ASSIGNMENT = re.compile(r"\s*([\w.\"' -]+?)\s*=")


@contextmanager
def file_errors(path: Path, verb: str = "read") -> Iterator[None]:
    """Turn the system's refusal into a message that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot {verb} it: {error.strerror or error}") from None


def read_lines(path: Path) -> Iterator[str]:
    """Stream a text file's lines, without their endings."""
    with file_errors(path), io.BufferedReader(io.FileIO(path), _SAMPLE) as raw:
        found = chardet.detect(raw.peek(), max_bytes=_SAMPLE, include_encodings=_ENCODINGS)
        encoding = (found["encoding"] or "utf-8").replace("ascii", "utf-8")  # accents may follow the sample
        text = io.TextIOWrapper(raw, encoding, errors="replace")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            line = line.removesuffix("\n")
            if "\0" in line:
                raise InputError(f"{path}, line {number}: this is not a text file")
            if len(line) > MAX_LINE:
                raise InputError(f"{path}, line {number}: longer than the limit of {MAX_LINE:,} characters")
            # Files joined end to end keep their marks, and DOS ends a file with Ctrl-Z.
            yield line.lstrip("\ufeff").rstrip("\x1a")


def read_text(path: Path, limit: int = MAX_CHARACTERS) -> str:
    """A whole text file of at most `limit` characters, each line ended by a line feed."""
    lines, size = [], 0
    for line in read_lines(path):
        if size + len(line) > limit:
            raise InputError(f"{path}: larger than the limit of {limit:,} characters")
        size += len(line) + 1
        lines.append(line + "\n")
    return "".join(lines)


def load_toml(path: Path, parse: Callable[[dict[str, Any]], Parsed]) -> Parsed:
    """Read a TOML file through `parse`, which raises ValueError or pydantic's ValidationError."""
    text = read_text(path)
    try:
        return parse(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the news.
        problem = min(error.errors(), key=lambda problem: not _is_unknown_key(problem))
        line = _line_of(problem["loc"], text)
        raise InputError(f"{path}{f', line {line}' if line else ''}: {_describe(problem)}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _is_unknown_key(problem: ErrorDetails) -> bool:
    return problem["type"] in ("extra_forbidden", "unexpected_keyword_argument")


def _describe(problem: ErrorDetails) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])[1:]
    if _is_unknown_key(problem):
        return f"unknown key {key!r}"
    if problem["type"] == "missing":
        return f"{key} is missing"
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if not key:
        return cause
    value = problem["input"]
    if isinstance(value, dict) or len(repr(value)) > 60 or may_be_address(repr(value)):
        return f"{key}: {cause}"
    return f"{key} = {value!r}: {cause}"


def _line_of(key: Key, text: str) -> int | None:
    """Where `key` is set, or else the nearest table around it; tomllib keeps no positions."""
    lines: dict[Key, int] = {}
    repeats: Counter[Key] = Counter()
    table: Key = ()
    for number, line in enumerate(text.split("\n"), 1):
        if header := _TABLE.match(line):
            table = _split_key(header[2])
            lines.setdefault(table, number)
            if header[1] == "[[":
                repeats[table] += 1
                table = (*table, repeats[table] - 1)
                lines[table] = number
        elif assignment := _ASSIGNMENT.match(line[:200]):
            lines.setdefault((*table, *_split_key(assignment[1])), number)
    around: Sequence[Key] = [key[:length] for length in range(len(key), 0, -1)]
    return next((lines[part] for part in around if part in lines), None)


def _split_key(dotted: str) -> Key:
    return tuple(part.strip(" \t\"'") for part in dotted.split("."))


def sync(path: Path) -> None:
    """Wait until a file or folder is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_safely(path: Path, data: bytes) -> None:
    """Only this user may read it, and a power cut leaves either the whole file or what was there before."""
    draft = path.with_name(f"{path.name}.part")
    draft.touch(0o600)
    draft.write_bytes(data)
    sync(draft)
    draft.replace(path)
