"""Reading a roster as a spreadsheet saves it: a workbook, or text with any usual separator."""

import csv
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pitwatch.errors import InputError
from pitwatch.files import file_errors, read_text
from pitwatch.hub.dealers.roster import MAX_BADGE, MAX_NAME, Dealer, badge_key, folded

MAX_BYTES = 5_000_000
MAX_ROWS = 20_000
_MAX_UNPACKED = 50_000_000  # bytes in a workbook
_MAX_COLUMNS = 100
_TITLE_ROWS = 30

_NUMBER = "(no|nr|num|number|id|code)"
# For each column, the headings that it goes by, the surest first.
_BADGE = (f"badge{_NUMBER}?", f"(employee|emp|staff|dealer|payroll){_NUMBER}", _NUMBER)
_NAME = ("(dealer|dealers|full|employee|staff)name", "name", "dealer|employee")
_FIRST, _LAST = ("firstname|first|givenname|forename",), ("lastname|last|surname|familyname",)

_NO_VALUE = ("n/a", "na", "nan", "none", "null", "-", "?", "tbd")

Rows = list[list[str]]


class _Heading(NamedTuple):
    row: int  # -1 where there is none
    badge: int
    names: tuple[int, ...]


def read_roster(path: Path, called: str | None = None) -> list[Dealer]:
    """Every dealer in the file, or an InputError that names the row. `called` is its name in messages."""
    try:
        sheets = _sheets(path)
        found = [(sheet, heading) for sheet in sheets if (heading := _heading(sheet))]
        found = found or [(sheet, heading) for sheet in sheets if (heading := _two_columns(sheet))]
        if not found:
            raise InputError(f"{path}: it needs a column headed Badge and one headed Name")
        dealers: dict[str, Dealer] = {}
        for sheet, heading in found:
            _read(path, sheet, heading, dealers)
        if not dealers:
            raise InputError(f"{path}: it lists no dealer")
    except InputError as error:
        raise InputError(str(error).replace(str(path), called or str(path))) from None
    return list(dealers.values())


def _sheets(path: Path) -> list[Rows]:
    """A workbook's sheets. Text is one sheet, split by the separator that fits it."""
    with file_errors(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError(f"{path}: save it as .xlsx or CSV")
        if zipfile.is_zipfile(path):
            return _workbook(path)
    lines = read_text(path, MAX_BYTES).split("\n")[:-1]

    def split(mark: str, limit: int | None = None) -> Rows:
        return _tidy(
            path, csv.reader((f"{line}\n" for line in lines[:limit]), delimiter=mark, skipinitialspace=True)
        )

    try:
        tops = {mark: split(mark, _TITLE_ROWS) for mark in "\t;,|"}
        fits = (mark for find in (_heading, _two_columns) for mark, top in tops.items() if find(top))
        return [split(next(fits, ","))]
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None


def _workbook(path: Path) -> list[Rows]:
    from openpyxl import load_workbook  # slow to import, and seldom needed

    try:
        with zipfile.ZipFile(path) as packed:
            if sum(part.file_size for part in packed.infolist()) > _MAX_UNPACKED:
                raise InputError(f"{path}: it unpacks to more than the limit of {_MAX_UNPACKED:,} bytes")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            return [
                _tidy(path, sheet.iter_rows(max_row=MAX_ROWS + 1, max_col=_MAX_COLUMNS, values_only=True))
                for sheet in sheets
                if sheet.sheet_state == "visible"
            ]
    except InputError:
        raise
    except Exception:  # a damaged workbook can raise nearly anything
        raise InputError(f"{path}: not a workbook that can be read; save it as .xlsx or CSV") from None


def _tidy(path: Path, rows: Iterable[Iterable[object]]) -> Rows:
    sheet = [[_text(cell) for cell in row] for row in islice(rows, MAX_ROWS + 1)]
    if any(any(row) for row in sheet[MAX_ROWS:]):
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows")
    return sheet


def _text(cell: object) -> str:
    text = " ".join(unicodedata.normalize("NFC", "" if cell is None else str(cell)).split())
    return re.sub("[\x00-\x1f\u200b\u200e\u200f\ufeff]", "", text)


def _heading(sheet: Rows) -> _Heading | None:
    for number, row in enumerate(sheet[:_TITLE_ROWS]):
        words = [re.sub(r"[\W_]", "", folded(cell).replace("#", "no")) for cell in row]
        badge, name, first, last = (_column(words, headings) for headings in (_BADGE, _NAME, _FIRST, _LAST))
        first = name if first is None else first  # as in `Name, Surname`
        last = name if last is None else last
        if badge is not None and first is not None and last is not None:
            return _Heading(number, badge, tuple(dict.fromkeys((first, last))))
    return None


def _column(words: list[str], headings: tuple[str, ...]) -> int | None:
    return next((at for each in headings for at, word in enumerate(words) if re.fullmatch(each, word)), None)


def _two_columns(sheet: Rows) -> _Heading | None:
    """With no heading, badges are the column of the two that always has digits."""
    filled = [row for row in sheet if any(row)]
    if not filled or not all(len(row) >= 2 and not any(row[2:]) for row in filled):
        return None
    numbered = [at for at in (0, 1) if all(re.search(r"\d", row[at]) for row in filled)]
    return _Heading(-1, numbered[0], (1 - numbered[0],)) if len(numbered) == 1 else None


def _read(path: Path, sheet: Rows, heading: _Heading, dealers: dict[str, Dealer]) -> None:
    for number, row in enumerate(sheet[heading.row + 1 :], heading.row + 2):
        if not any(row) or (heading.row >= 0 and row == sheet[heading.row]):
            continue
        badge, *names = (row[at] if at < len(row) else "" for at in (heading.badge, *heading.names))
        try:
            if heading.row >= 0 and any(row[len(sheet[heading.row]) :]):
                raise ValueError("it has more cells than the heading; put a name with a comma in quotes")
            dealer = checked(badge, " ".join(filter(None, names)))
            if (earlier := dealers.setdefault(badge_key(dealer.badge), dealer)).name != dealer.name:
                raise ValueError(f"badge {dealer.badge} is already given to {earlier.name}")
        except ValueError as error:
            raise InputError(f"{path}, row {number}: {error}") from None


def checked(badge: str, name: str) -> Dealer:
    """Raises ValueError."""
    # A spreadsheet may dress a number up as text, or as an amount.
    badge = re.sub(r"""^'|^="(.*)"$""", r"\1", unicodedata.normalize("NFKC", _text(badge)))
    badge, name = re.sub(r"^(\d+)[.,]00?$", r"\1", badge), _text(name)
    if re.fullmatch(r"\d{1,3}([,.' ]\d{3})+", badge):
        badge = re.sub(r"\D", "", badge)
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", badge, re.IGNORECASE):
        raise ValueError(f"the spreadsheet has rounded the badge to {badge}; format that column as text")
    if folded(badge) in _NO_VALUE or re.fullmatch(r"#\D*", badge):  # as in #REF!
        badge = ""
    if not badge or not name:
        raise ValueError(f"badge {badge} has no name" if badge else f"{name or 'it'} has no badge")
    if len(badge) > MAX_BADGE or len(name) > MAX_NAME:
        raise ValueError(f"a badge has at most {MAX_BADGE} characters, and a name {MAX_NAME}")
    return Dealer(badge, name)
