"""`pitwatch replay`: find rounds in journals, show them move by move, and judge them again."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.service import progress_bar
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from pitwatch.records.archive import Archive
    from pitwatch.records.replay import Round
    from table_state.rules import Rules

Since = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Only rounds that ended from then on, as 2026-03-01T21:00 (UTC)."),
]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Only rounds that ended by then.")]


def replay(
    journals: Annotated[list[Path], typer.Argument(help="Journals, or folders that hold them.")],
    table: Annotated[str | None, typer.Option(metavar="ID", help="Only this table.")] = None,
    number: Annotated[
        int | None, typer.Option("--round", metavar="N", min=1, max=2**31 - 1, help="Only this round.")
    ] = None,
    since: Since = None,
    until: Until = None,
    finding: Annotated[
        str | None, typer.Option(metavar="CODE", help="Only rounds with this finding, or with 'any'.")
    ] = None,
    rejudge: Annotated[bool, typer.Option("--rejudge", help="Judge again, and show what differs.")] = False,
    rules: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="Judge again under these rules.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show recorded rounds move by move, or judge them again from what the sensors reported."""
    from pitwatch.profiles import load_rules
    from pitwatch.records.replay import rounds
    from pitwatch.records.round_text import account

    window, other_rules = (_time(since), _time(until)), load_rules(rules) if rules else None
    code, shown = _code(finding), 0
    for archive in _archives(journals):
        if table and table.lower() != archive.table.lower():
            continue
        try:
            found = (each for each in rounds(archive, number, *window) if not code or _has(each, code))
            if rejudge or other_rules:
                is_whole = not (number or since or until or code)
                shown += _judge_again(archive, found, other_rules, is_whole, as_json)
                continue
            for each in found:
                shown += 1
                show(each.as_json(), "\n".join(account(each)), as_json)
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{archive.path}: a record is malformed; `pitwatch verify` names it") from None
    if not shown:
        note("No round matches.")


def _judge_again(
    archive: "Archive", found: Iterator["Round"], rules: "Rules | None", is_whole: bool, as_json: bool
) -> int:
    from pitwatch.records.rejudge import compare

    tally = {"same": 0, "differs": 0, "expired": 0, "new": 0}
    runs, last = groupby(found, lambda each: each.span.run), archive.last_round()
    with progress_bar("Judging again") as advance:
        for outcome in (
            each for run, live in runs for each in compare(archive, run, list(live), rules, to_end=is_whole)
        ):
            if outcome["round"]:
                advance(outcome["round"], last)
            if is_whole or outcome["result"] != "new":
                tally[outcome["result"]] += 1
                show(outcome, _told(outcome), as_json)
    note(f"{archive.path}: " + ", ".join(f"{count} {result}" for result, count in tally.items()))
    return sum(tally.values())


def _told(outcome: dict[str, Any]) -> str:
    words = {
        "same": "the same",
        "differs": "DIFFERS",
        "expired": "some or all of its inputs have expired",
        "new": "NOT SEEN LIVE",
    }
    lines = [f"Table {outcome['table']}, round {outcome['round'] or '?'}: {words[outcome['result']]}"]
    for name, values in outcome["differences"].items():
        for when, value in values.items():
            briefly = [each["message"] for each in value] if name == "findings" and value else value
            lines.append(f"{name} {when}: {json.dumps(briefly, ensure_ascii=False)}")
    if outcome["differences"] and not outcome["exact"]:
        lines.append("What the tracker knew from earlier rounds is not on record, which may be why.")
    return "\n  ".join(lines)


def _archives(paths: list[Path]) -> Iterator["Archive"]:
    from pitwatch.records.archive import Archive

    for path in paths:
        files = sorted(path.glob("*.journal")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: it holds no file named *.journal")
        for file in files:
            with Archive(file) as archive:
                yield archive
                if archive.damaged:
                    note(f"{file}: part of it is damaged, so rounds may be missing ({archive.damaged}).")


def _has(found: "Round", code: str) -> bool:
    return any(code in ("any", each.code) for each in found.ended.report.findings)


def _code(text: str | None) -> str | None:
    from table_state.findings import KINDS

    code = text and text.strip().lower()
    if code and code not in (*KINDS, "any"):
        raise InputError(f"--finding {text}: no finding has this code; choose from any, {', '.join(KINDS)}")
    return code


def _time(text: str | None) -> datetime | None:
    try:
        time = None if text is None else datetime.fromisoformat(text.strip().upper())
        return time and time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"{text!r} is not a time; write it as 2026-03-01T21:00") from None
