"""Layout files on disk."""

from pathlib import Path

from calibration.layout import Layout, parse_layout
from pitwatch.files import load_toml


def load_layout(path: Path) -> Layout:
    """Read a layout file. Raises InputError with the line and the cause."""
    return load_toml(path, parse_layout)
