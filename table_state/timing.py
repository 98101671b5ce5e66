"""When a finished round began, and when each of its findings happened."""

from table_state.events import RoundEnded
from table_state.findings import SETTLED_WRONGLY, Finding
from table_state.moves import DEALER, SETTLEMENTS


def start_of(ended: RoundEnded) -> float:
    return min(ended.times, default=ended.time)


def finding_time(ended: RoundEnded, finding: Finding) -> float:
    """When the card that proves it was seen. With no such card, the time of the last move in its hand."""
    timed = [
        (move, time)
        for move, time in zip(ended.moves, ended.times, strict=True)
        if (move.action in SETTLEMENTS) == (finding.code in SETTLED_WRONGLY)
    ]
    own = [(move, time) for move, time in timed if move.box == (finding.box or DEALER)]
    proofs = [time for move, time in own if move.card == finding.card]
    return max(proofs or [time for _, time in own or timed], default=ended.time)


def clock_time(seconds: float) -> str:
    """As a player shows it: `4:07` or `1:04:07`."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
