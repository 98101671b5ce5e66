"""Where the shipped weights are: inside this package in a wheel, beside it in a checkout."""

from pathlib import Path

_HERE = Path(__file__).parent
SHIPPED = _HERE / "models" if (_HERE / "models").is_dir() else _HERE.parent / "models"
