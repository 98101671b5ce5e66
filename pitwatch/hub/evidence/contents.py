"""What an export holds, to tell whether a later one, or the hub's own records, have more to say."""

import zipfile
from pathlib import Path
from typing import NamedTuple

from pitwatch.records.bundle import read_records


class Contents(NamedTuple):
    records: frozenset[bytes]  # the place in the chain of each whose body is there
    files: frozenset[str]
    alerts: frozenset[str]  # as they were published
    has_reads: bool

    def adds_to(self, earlier: "Contents") -> bool:
        """Whether it has the whole of the same history, and more."""
        return self.records > earlier.records and self.files >= earlier.files


def contents(path: Path) -> Contents:
    """Of an export that has been verified."""
    with zipfile.ZipFile(path) as bundle:
        rows = [row for row in read_records(bundle) if row.body]
        return Contents(
            frozenset(row.chain for row in rows),
            frozenset(bundle.namelist()),
            frozenset(row.record.body for row in rows if row.kind == "alerts"),
            any(row.kind == "dealt" for row in rows),
        )
