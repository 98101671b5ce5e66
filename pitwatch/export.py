"""One round's evidence as one file: report, clip, stills, the original video, records and signatures."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pydantic import ValidationError

from pitwatch.errors import InputError
from pitwatch.records.archive import Archive, media
from pitwatch.records.bundle import CLIP, About, write_bundle
from pitwatch.records.chain import SEALED, Row, genesis
from pitwatch.records.replay import Round, rounds
from pitwatch.records.round_text import account, as_text, moment
from pitwatch.records.signing import Key
from pitwatch.records.verify import TamperError, check_chain, file_problem
from pitwatch.video.clip import make_clip

_HOW_TO_CHECK = """
What is in this file
  clip.mp4      The round, with date and time. The seconds above are on its clock.
  stills/       The picture at each warning or finding.
  video/        The segments that the clip was made from, exactly as they were recorded.
  records.txt   The table's journal for this stretch. A line that ends in "-" is only a digest: it
                holds what the shoe read, or has expired.
  run.json      The rules, layout, models and software in use.
  notes.txt     If it is here: staff's notes, corrections and decisions, which the casino's hub added
                and signed. Read it too, since staff may have dismissed a finding.

How to check it
  Run "pitwatch verify FILE". Or unzip it and run "sh check.sh", which needs only sha256sum and OpenSSL 3.
  Either names the key that signed it. Ask the casino for this table's key, and see that they are the same.
"""
_IMPORTED = "This round was imported from a recording. It has no clip.mp4; its video is under video/."


class Exported(NamedTuple):
    has_clip: bool
    problems: list[str]  # files that had to be left out


def export(archive: Archive, key: Key, number: int, path: Path, *, with_clip: bool = True) -> Exported:
    """Raises TamperError rather than sign for records that have been changed."""
    try:
        return _export(archive, key, number, path, with_clip)
    except ValidationError:
        raise TamperError(f"A record of round {number} is malformed.") from None


def _export(archive: Archive, key: Key, number: int, path: Path, with_clip: bool) -> Exported:
    found, place = next(rounds(archive, number), None), archive.span(number)
    if not found or not place:
        raise InputError(f"{archive.path}: it has no finished round {number}")
    if key.public != archive.key:
        raise InputError(f"{archive.path}: the key beside it is not the one that signed it")
    about, rows = _records(archive, number, *archive.extent(*place))
    if not (run := next(archive.rows(first=found.span.run))).is_whole:
        raise TamperError(f"Record {run.number} has been changed.", run.number)
    files = [row for row, _ in archive.footage(found.span)] + list(archive.rows("still", round=number))
    problems = {row: problem for row in files if (problem := file_problem(archive, row))}
    intact = [media(row) for row in files if row not in problems]
    with TemporaryDirectory(prefix=".export-", dir=path.parent) as folder:
        segments = [(archive.video / each.file, each.start) for each in intact if not each.alert]
        label = f"{archive.table}  round {number}"
        clip = Path(folder, CLIP)
        has_clip = with_clip and make_clip(segments, found.span, label, clip)
        lack = "There is no video of this round." if with_clip else _IMPORTED
        notes = [*problems.values(), *([] if has_clip else [lack])]
        parts: dict[str, Path | bytes] = {
            "report.txt": _report(archive, found, about, notes).encode(),
            **({CLIP: clip} if has_clip else {}),
            **{
                f"{'stills' if each.alert else 'video'}/{each.file}": archive.video / each.file
                for each in intact
            },
            "run.json": f"{run.body}\n".encode(),
        }
        write_bundle(draft := Path(folder, "export.zip"), key, about, rows, parts)
        draft.replace(path)
    return Exported(has_clip, list(problems.values()))


def _records(archive: Archive, number: int, first: int, last: int) -> tuple[About, list[Row]]:
    before = next(archive.rows(first=first - 1, last=first - 1), None)
    chain = before.chain if before else genesis(archive.table, archive.id, archive.key)
    if not (checkpoints := archive.checkpoints(last, limit=1)):
        raise TamperError(f"Record {last} is not signed.", last)
    stretch = archive.rows(first=first, last=checkpoints[0].record)
    is_open = number <= archive.unsealed()
    rows = [
        row
        if row.kind not in SEALED or (is_open and (row.kind, row.round) == ("dealt", number))
        else row._replace(salt=None, body=None)
        for row in check_chain(stretch, first - 1, chain, checkpoints)
    ]
    return About(round=number, first=first, chain=chain.hex(), checkpoint=checkpoints[0]), rows


def _report(archive: Archive, found: Round, about: About, notes: list[str]) -> str:
    lines = [
        "Pitwatch record of a round of blackjack",
        "",
        *account(found),
        *(f"  {note}" for note in notes),
        "",
        "Cards are rank and suit: TS is the ten of spades. ?? was never seen face up.",
        f"Exported {moment(datetime.now(UTC))} from journal {archive.id},",
        f"records {about.first} to {about.checkpoint.record}, signed by key",
        archive.key,
    ]
    return as_text(lines) + _HOW_TO_CHECK
