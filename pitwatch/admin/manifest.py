"""backup.json: what a backup holds, and where each file belongs. It is written last."""

import json
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from pitwatch.errors import InputError
from pitwatch.files import file_errors

NAME = "backup.json"
DUMP = "database.dump"  # of PostgreSQL
INSIDE, OUTSIDE = "files", "elsewhere"  # the settings' folder, and the root of the file system


def _stored_name(name: str) -> str:
    parts = PurePosixPath(name).parts
    if name != DUMP and (
        len(parts) < 2 or parts[0] not in (INSIDE, OUTSIDE) or ".." in parts or "\0" in name
    ):
        raise ValueError("not a name in a backup")
    return name


Stored = Annotated[str, AfterValidator(_stored_name)]


class Manifest(BaseModel):
    version: Literal[1] = 1
    software: str
    time: datetime
    settings: Stored
    files: dict[Stored, str]  # each one's SHA-256


def read_manifest(backup: Path) -> Manifest:
    path = backup / NAME
    with file_errors(path):
        if not path.is_file():
            raise InputError(f"{backup}: not a backup, or an unfinished one; it has no {NAME}")
        text = path.read_bytes()
    try:
        if (data := json.loads(text))["version"] > 1:
            raise InputError(f"{path}: version {data['version']} needs a newer Pitwatch")
        return Manifest.model_validate(data)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: it is damaged") from None


def stored_name(path: Path, home: Path) -> str:
    """Both are absolute, and `home` is the settings' folder."""
    if path.is_relative_to(home):
        return f"{INSIDE}/{path.relative_to(home)}"
    return f"{OUTSIDE}{path}"


def place_of(name: str, home: Path) -> Path:
    area, _, rest = name.partition("/")
    return (home if area == INSIDE else Path("/")) / rest.lstrip("/")
