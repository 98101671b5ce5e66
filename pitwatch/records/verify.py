"""Checking that a journal is as its table signed it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from pitwatch.errors import InputError
from pitwatch.files import read_lines
from pitwatch.records.archive import Archive, media
from pitwatch.records.bodies import Expiry
from pitwatch.records.chain import FILES, Row, genesis
from pitwatch.records.signing import Checkpoint, file_digest


def one_line(text: str) -> str:
    """A name from a file that is being checked must not be able to add a line to the verdict."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class TamperError(Exception):
    """The first thing found wrong. `record` is its number, where it has one."""

    def __init__(self, problem: str, record: int | None = None) -> None:
        super().__init__(one_line(problem))
        self.record = record


class Intact(NamedTuple):
    table: str
    journal: str
    key: str
    first: int
    last: int
    witnessed: int  # the last of these records that a checkpoint from the hub covers, or 0
    hub_key: str = ""  # which signed an export's notes


def read_checkpoints(path: Path) -> list[Checkpoint]:
    """The hub's checkpoints for a table, one a line."""
    checkpoints = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                checkpoints.append(Checkpoint.model_validate_json(line))
            except ValidationError:
                raise InputError(f"{path}, line {number}: not a checkpoint") from None
            if not checkpoints[-1].is_genuine:
                raise InputError(f"{path}, line {number}: this checkpoint is not as it was signed")
    if not checkpoints:
        raise InputError(f"{path}: it holds no checkpoint")
    return checkpoints


def witnesses(hubs: Sequence[Checkpoint], table: str, journal: str, key: str) -> list[Checkpoint]:
    """Those of the hub's checkpoints that are for this journal."""
    own = [each for each in hubs if (each.table, each.journal) == (table, journal)]
    if hubs and not own:
        raise TamperError(f"The hub holds no checkpoint of journal {journal} from table {table}.")
    if any(each.key != key for each in own):
        raise TamperError("It is signed by another key than the one that the hub knows.")
    return own


def check_chain(
    rows: Iterable[Row], number: int, chain: bytes, checkpoints: Sequence[Checkpoint]
) -> Iterator[Row]:
    """Pass on the rows that follow record `number` and its `chain`, up to the first that is wrong."""
    signed: dict[int, list[Checkpoint]] = {}
    for checkpoint in checkpoints:
        signed.setdefault(checkpoint.record, []).append(checkpoint)
    sure = number
    for row in rows:
        number += 1
        if row.number != number:
            number = min(number, row.number)
            raise TamperError(f"Record {number} has been removed or moved, or cannot be read.", number)
        if not row.follows(chain):
            raise TamperError(f"Record {number} has been changed.", number)
        chain = row.chain
        for checkpoint in signed.get(number, ()):
            if checkpoint.chain != chain.hex() or not checkpoint.is_genuine:
                raise TamperError(f"Records {sure + 1} to {number} are not as they were signed.", sure + 1)
        sure = number if number in signed else sure
        yield row
    if (last := max(signed, default=0)) > number:
        raise TamperError(f"Records {number + 1} to {last} have been cut off or cannot be read.", number + 1)
    if sure < number:
        raise TamperError(f"Records {sure + 1} to {number} are not signed.", sure + 1)


def verify_journal(
    path: Path,
    hubs: Sequence[Checkpoint] = (),
    *,
    video: bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Intact:
    """Raises TamperError. Only the hub's checkpoints can show that the newest records are all there."""
    with Archive(path) as archive:
        archive.query("BEGIN")  # one view of a journal that may be growing
        theirs = witnesses(hubs, archive.table, archive.id, archive.key)
        try:
            checkpoints = archive.checkpoints()
        except ValueError:
            raise TamperError("A checkpoint, or the journal's identity, has been changed.") from None
        start = genesis(archive.table, archive.id, archive.key)
        last, noted, total = 0, _Noted(archive), max((each.record for each in checkpoints), default=0)
        for row in check_chain(archive.rows(), 0, start, [*checkpoints, *theirs]):
            last = row.number
            progress(last, total)
            if row.body is None and last not in noted:
                raise TamperError(f"Record {last} has been emptied, with no note of expiry.", last)
            if video and row.kind in FILES and row.body and (problem := file_problem(archive, row)):
                raise TamperError(f"{problem} Record {last} has its digest.", last)
        if not last:
            raise TamperError("It holds no records.", 1)
        # An index that disagrees with the records could hide a round from a search.
        if archive.query("PRAGMA integrity_check(1)") != [("ok",)] or archive.damaged:
            raise TamperError("Every record is intact, but the rest of the file is damaged.")
        witnessed = max((each.record for each in theirs), default=0)
        return Intact(archive.table, archive.id, archive.key, 1, last, witnessed)


def file_problem(archive: Archive, row: Row) -> str:
    """What is wrong with the file of a `video` or `still` record, if anything."""
    try:
        expected = media(row)
    except ValidationError:
        return f"Record {row.number} is malformed."
    try:
        if file_digest(archive.video / expected.file) != expected.sha256:
            return f"The file {expected.file} has been changed or torn."
    except OSError as error:
        return f"The file {expected.file} cannot be read ({error.strerror})."
    return ""


class _Noted:
    """The numbers that notes of expiry account for. A forged note fails its own check, further on."""

    def __init__(self, archive: Archive) -> None:
        ranges: list[tuple[int, int]] = []
        for row in archive.rows("expiry"):
            try:
                ranges += Expiry.model_validate_json(row.body or "").records
            except ValidationError:
                raise TamperError(f"Record {row.number} has been changed.", row.number) from None
        self._ranges = sorted(ranges)

    def __contains__(self, number: int) -> bool:
        place = bisect_right(self._ranges, number, key=lambda each: each[0])
        return place > 0 and number <= self._ranges[place - 1][1]
