"""What may expire. Nothing of a round that is held, or flagged and still within its time, ever does."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice, takewhile

from pitwatch.records.ages import Ages
from pitwatch.records.archive import END, Archive, media
from pitwatch.records.bodies import Expiry, Request
from pitwatch.records.chain import FILES, INPUTS, MESSAGES, Kind, Row

_ROUTINE: tuple[Kind, ...] = (*INPUTS, *FILES, "dealt")
_LOG: tuple[Kind, ...] = (*MESSAGES, "carried", "round", "request", "command")  # small, so kept for long
_AT_ONCE = 20_000  # records in one note, so that the station never waits long for the journal
_JUST_NOW = timedelta(minutes=10)  # a round that is still open may yet be flagged


class Retention:
    """Each answer is a note to append to the journal, or None when nothing is due.

    `held` are rounds that the hub holds, whether or not the journal has heard so.
    """

    def __init__(
        self, archive: Archive, routine_days: float, flagged_days: float, held: Iterable[int] = ()
    ) -> None:
        self._archive, self._age = archive, Ages(archive).of
        self._routine, self._flagged = timedelta(routine_days), timedelta(flagged_days)
        flagged = {
            row.round
            for row in archive.rows("request")
            if self._age(row) <= self._flagged and Request.model_validate_json(row.record.body).flagged
        }
        self._kept = {number for number in {*flagged, *archive.holds(), *held} if number}
        spans = [found for number in self._kept if (found := archive.span(number))]
        self._extents = sorted((span.first, row.number) for row, span in spans)
        self._footage = {row.number for _, span in spans for row, _ in archive.footage(span)}

    def by_age(self) -> Expiry | None:
        unsent = self._archive.highest("SELECT min(record) FROM outbox WHERE waiting") or END
        due = [row for kind in _ROUTINE for row in islice(self._older(kind, self._routine), _AT_ONCE)]
        for kind in _LOG:
            due += [row for row in islice(self._older(kind, self._flagged), _AT_ONCE) if row.number < unsent]
        return _note("age", sorted(due)[:_AT_ONCE])

    def by_size(self, excess: int) -> Expiry | None:
        """The oldest routine video, to free this many bytes."""
        due = []
        for row in islice(self._older("video", _JUST_NOW), _AT_ONCE):
            if excess <= 0:
                break
            due.append(row)
            excess -= media(row).size
        return _note("space", due)

    def _older(self, kind: Kind, limit: timedelta) -> Iterator[Row]:
        # Stopping at the first that is young spares later ones, which only a wrong clock can make look old.
        rows = takewhile(lambda row: self._age(row) > limit, self._unprotected(kind))
        return (row for row in rows if row.round not in self._kept)

    def _unprotected(self, kind: Kind) -> Iterator[Row]:
        if kind in FILES:  # which are entered when they are finished, so not in their round's stretch
            yield from (row for row in self._archive.rows(kind) if row.number not in self._footage)
            return
        first = 0
        for start, end in [*self._extents, (END, END)]:
            yield from self._archive.rows(kind, first=first, last=start - 1)
            first = max(first, end + 1)


def _note(reason: str, rows: list[Row]) -> Expiry | None:
    files = {each.file: each.sha256 for each in (media(row) for row in rows if row.kind in FILES)}
    return Expiry(reason=reason, records=_ranges(row.number for row in rows), files=files) if rows else None


def _ranges(numbers: Iterable[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for number in numbers:
        ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == number - 1 else number, number))
    return ranges
