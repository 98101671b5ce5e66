"""Finding a table's rules: a shipped game by name, or a house's own TOML file."""

import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pitwatch.errors import InputError
from pitwatch.files import file_errors, load_toml
from table_state.rules import PROFILES, Rules

MAX_DEPTH = 10
_VERBATIM = (
    "name", "extends", "table_minimum", "smallest_chip", "suited_sevens_prize", "call_surveillance_above",
)  # fmt: skip
_NAMES = ", ".join(PROFILES)


def load_rules(name_or_path: str, base: Path = Path()) -> Rules:
    """A shipped name wins over a file of that name. A relative path is taken from `base`."""
    try:
        return _load(name_or_path, base, 0)
    except ValueError as error:
        raise InputError(str(error)) from None


def _load(name_or_path: str, base: Path, depth: int) -> Rules:
    if shipped := PROFILES.get(_word(name_or_path)):
        return shipped
    path = base / name_or_path
    with file_errors(path):
        if not path.is_file():
            raise ValueError(f"{name_or_path!r} is neither a rules file nor one of {_NAMES}")
    return load_toml(path, lambda data: _extend(data, path, depth))


def _extend(data: dict[str, Any], path: Path, depth: int) -> Rules:
    settings = _tidy(data, _value)
    parent = settings.pop("extends", None)
    if not isinstance(parent, str):
        raise ValueError(f'say which game this changes, as in extends = "us-shoe"; there are {_NAMES}')
    if depth == MAX_DEPTH:
        raise ValueError(f"extends goes round in a circle, or through more than {MAX_DEPTH} files")
    return _load(parent, path.parent, depth + 1).extended(**{"name": path.stem[:100], **settings})


def _tidy(table: dict[str, Any], value: Callable[[str, Any], Any]) -> dict[str, Any]:
    """Keys in any letter case, with hyphens or underscores."""
    tidy: dict[str, Any] = {}
    for written, setting in table.items():
        key = _word(written).replace("-", "_")
        if key in tidy:
            raise ValueError(f"{key} is set twice")
        tidy[key] = value(key, setting)
    return tidy


def _value(key: str, setting: Any) -> Any:
    if isinstance(setting, dict):
        return _tidy(setting, _value if key == "findings" else _as_written)
    if not isinstance(setting, str) or key in _VERBATIM or key.endswith(("_pays", "_percent")):
        return setting
    return int(setting) if setting.isdecimal() and len(setting) < 10 else _word(setting)


def _as_written(_: str, setting: Any) -> Any:
    return _tidy(setting, _as_written) if isinstance(setting, dict) else setting


def _word(text: str) -> str:
    return "-".join(unicodedata.normalize("NFKC", text).lower().replace("_", " ").split())
