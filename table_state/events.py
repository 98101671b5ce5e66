"""What the tracker concludes. Events hold only what is public."""

from dataclasses import dataclass, field

from table_state.moves import Move
from table_state.report import Finding, Report


@dataclass(frozen=True, slots=True)
class RoundStarted:
    time: float
    round: int


@dataclass(frozen=True, slots=True)
class CardPlayed:
    time: float
    round: int
    move: Move


@dataclass(frozen=True, slots=True)
class RoundEnded:
    """The verdict, with the final, corrected moves and when each happened."""

    time: float
    round: int
    report: Report
    moves: tuple[Move, ...]
    times: tuple[float, ...]
    memory: str = field(default="", compare=False, repr=False)  # for `Tracker.recall`
    notices: tuple[Finding, ...] = ()  # for surveillance alone, so they are no part of the report


@dataclass(frozen=True, slots=True)
class ShoeShuffled:
    time: float


@dataclass(frozen=True, slots=True)
class Alert:
    """A finding or a provisional warning. `number` is unique in its round; `replaces` is an earlier one."""

    time: float
    round: int
    number: int
    finding: Finding
    provisional: bool
    replaces: int | None


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """The alert numbered `replaces` in this round no longer holds."""

    time: float
    round: int
    replaces: int
    reason: str


Event = RoundStarted | CardPlayed | RoundEnded | ShoeShuffled | Alert | Withdrawal
