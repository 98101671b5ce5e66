"""Code tables: which card each barcode or RFID tag stands for.

A misread line would pass for a wrong card at the table, so one that can be read in two ways is refused.
"""

import csv
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from table_state.cards import Card, parse_card

CODES_VERSION = 1

# What word processors and web pages make of spaces and quotes.
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " ")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033", '"')
    | dict.fromkeys("\u2018\u2019\u201a", "'")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
)
_QUOTED = re.compile(r"""(["'])(?P<code>.*?)\1(?P<gap>[\s,;=:]+)["']?(?P<card>[^\s,;="']+)["']?""")
_BARE = re.compile(r"""(?P<code>.*?)(?P<gap>\s*[,;\t][\s,;]*|\s*=\s*|:?\s+)["']?(?P<card>[^\s,;="']+)["']?""")
_COMMENT = re.compile(r"""^(\s*(?:".*?"|'.*?')(?=[\s,;=:]))|"[^"]*"|(?<=[\s,;])(#.*)""")
_HEX_BYTES = re.compile(r"[0-9A-F]{2}( [0-9A-F]{2}){2,}", re.IGNORECASE)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
_COLUMNS = "more than two columns need a heading that names `code` and `card`, with commas between them"

_Split = Callable[[str], tuple[str, str]]  # a line into its code and card


def plain_code(code: str) -> str:
    """The one spelling under which a code is looked up."""
    return code.translate(_TYPOGRAPHY).strip().upper()


def parse_codes(lines: Iterable[str]) -> dict[str, Card]:
    """Read a code table: a code and a card a line. Raises ValueError with the line and the cause."""
    codes: dict[str, Card] = {}
    split: _Split = _code_then_card
    for number, typed in enumerate(lines, 1):
        line = typed.translate(_TYPOGRAPHY)
        if not line.strip(' \t,;"') or line.lstrip().startswith(("#", "sep=")):
            continue
        try:
            if columns := _heading(_without_comment(line)):
                split = columns
            else:
                _add_code(codes, *split(line))
        except (ValueError, csv.Error) as error:
            raise ValueError(f"line {number}: {error}") from None
    if not codes:
        raise ValueError("line 1: the table holds no codes")
    return codes


def write_codes(codes: Mapping[str, Card]) -> str:
    """A code table as `parse_codes` reads it."""
    return f"version {CODES_VERSION}\n" + "".join(f'"{code}" {card}\n' for code, card in codes.items())


def _without_comment(line: str) -> str:
    """A `#` after a space or a delimiter begins a comment, unless it is in quotes."""
    return _COMMENT.sub(lambda found: "" if found[2] else found[0], line)


def _heading(line: str) -> _Split | None:
    """If this is a spreadsheet's heading, how to split the rows below it."""
    for delimiter in ",;\t":
        if {"code", "card"} <= set(names := _cells(line.lower(), delimiter)):
            return _code_then_card if names == ["code", "card"] else partial(_by_heading, names, delimiter)
    return None


def _by_heading(names: list[str], delimiter: str, line: str) -> tuple[str, str]:
    # In a spreadsheet a cell may well begin with `#`, so only a space before it makes a comment.
    cells = [re.sub(r"\s+#.*", "", cell) for cell in _cells(line, delimiter)]
    if any(cells[len(names) :]) and "#" not in line:
        raise ValueError("it has more columns than the heading")
    named = dict(zip(names, cells, strict=False))
    return named.get("code", ""), named.get("card", "")


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _code_then_card(line: str) -> tuple[str, str]:
    line = _without_comment(line).strip(" \t\r\n,;")
    if found := _QUOTED.fullmatch(line):
        if re.search(r"""["'][\s,;]+["']""", found["code"]):
            raise ValueError(_COLUMNS)
    elif found := _BARE.fullmatch(line):
        _check_bare(found["code"], found["gap"])
    return (found["code"], found["card"]) if found else ("", line)


def _check_bare(code: str, gap: str) -> None:
    """A deck's number in a third column would pass for a rank, and the card for part of the code."""
    if re.search(r"""[,;\t]|^["']""", code):
        raise ValueError(_COLUMNS if code[0] not in "\"'" else f"check its quotes; {_COLUMNS}")
    words = re.split(r"[ =]+", code.rstrip("="))
    is_one_code = len(words) == 1 or _HEX_BYTES.fullmatch(code)
    if not is_one_code and (not gap.strip(" ") or _is_whole_card(words[-1])):
        raise ValueError(f"put a code that has spaces in quotes; {_COLUMNS}")


def _is_whole_card(word: str) -> bool:
    try:
        return parse_card(word).suit != "?"
    except ValueError:
        return False


def _add_code(codes: dict[str, Card], code: str, name: str) -> None:
    code = plain_code(code)
    if code == "VERSION":
        if name != str(CODES_VERSION):
            raise ValueError(f"version {name} needs a newer Pitwatch; this one reads version {CODES_VERSION}")
    elif not code:
        raise ValueError("write a code and then its card, as in: 1010 AS")
    elif _ROUNDED.fullmatch(code):
        raise ValueError(f"a spreadsheet has rounded this code to {code}; format its column as text")
    elif (code, name.upper()) != ("CODE", "CARD"):  # a heading with a space in it
        card = parse_card(name)
        if codes.setdefault(code, card) != card:
            raise ValueError(f"{code!r} already stands for {codes[code]}")
