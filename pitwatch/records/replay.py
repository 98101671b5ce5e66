"""Finding a journal's rounds, as they were published."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import TypeAdapter

from pitwatch.messaging.payloads import Alert, RoundEnded, ShoeRead, Withdrawal
from pitwatch.records.archive import Archive
from pitwatch.records.bodies import Span
from pitwatch.records.chain import MESSAGES, stamp
from pitwatch.records.message_builder import felt_views, read_message

READS = TypeAdapter(list[ShoeRead])


@dataclass(frozen=True)
class Round:
    """A round as it was published. `reads` has the shoe's cards only once that shoe has ended."""

    span: Span
    last: int  # the number of its `round` record
    ended: RoundEnded
    alerts: list[Alert | Withdrawal]
    reads: list[ShoeRead] | None
    held: bool

    def as_json(self) -> dict[str, Any]:
        ended = self.ended.model_dump(mode="json")
        views = felt_views(step.move for step in self.ended.moves)[1:]
        return {
            **{key: ended[key] for key in ("table", "journal", "time", "dealer_name", "gaps")},
            **ended["report"],
            "moves": [step | {"view": view} for step, view in zip(ended["moves"], views, strict=True)],
            "alerts": [alert.model_dump(mode="json") for alert in self.alerts],
            "shoe_reads": READS.dump_python(self.reads or self.ended.shoe_reads, mode="json"),
            "sealed": self.reads is None,
            "held": self.held,
        }


def rounds(
    archive: Archive, number: int | None = None, since: datetime | None = None, until: datetime | None = None
) -> Iterator[Round]:
    """Those that ended within these times, oldest first."""
    unsealed, holds = archive.unsealed(), archive.holds()
    for row in archive.rows("round", round=number):
        if (since and row.utc < stamp(since)) or (until and row.utc > stamp(until)) or not row.round:
            continue
        story = [each.record for each in archive.rows(*MESSAGES, "dealt", round=row.round)]
        messages = [read_message(record) for record in story if record.kind != "dealt"]
        dealt = next((each.body for each in story if each.kind == "dealt"), "[]")
        for ended in (message for message in messages if isinstance(message, RoundEnded)):
            yield Round(
                Span.model_validate_json(row.record.body),
                row.number,
                ended,
                [message for message in messages if isinstance(message, Alert | Withdrawal)],
                READS.validate_json(dealt) if row.round <= unsealed else None,
                row.round in holds,
            )


def any_day(time: float) -> datetime:
    return datetime(2000, 1, 1, tzinfo=UTC) + timedelta(seconds=time)
