"""Writing CSV that a spreadsheet shows as it was meant."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime, tzinfo

BOM = "\ufeff"  # without it, Excel misreads accents

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_MISREAD = re.compile(
    r"\s*[=+@'-].*"  # a formula
    r"|.*[;\t\r\n]\s*[=+@-].*"  # or one where the cell would be split
    rf"|(?=.*\d)([\W\d]|{_MONTH}|[ap]m|(?<=\d)e(?=[+-]?\d))*"  # a number, date or time
    r"|true|false",
    re.IGNORECASE | re.DOTALL,
)
_KEPT = re.compile(r"[1-9]\d{0,10}|(\d{1,3}\.){3}\d{1,3}")  # a small whole number, or an address


def lines(rows: Iterable[Iterable[object]], zone: tzinfo) -> str:
    """Times are given in this zone, with its offset."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_cell(each, zone) for each in row] for row in rows
    )
    return text.getvalue()


def _cell(value: object, zone: tzinfo) -> object:
    """A spreadsheet would run `=...`, and make a number or a date of `007` or `MAR-1`."""
    if isinstance(value, datetime):
        return value.astimezone(zone).isoformat(" ", "seconds")
    if isinstance(value, str) and _MISREAD.fullmatch(value) and not _KEPT.fullmatch(value):
        return f"'{value}"
    return value
