"""UTC for the station's own clock, and an alarm when the system's time jumps."""

from collections.abc import Callable
from datetime import UTC, datetime
from time import monotonic, time

STEP = 2.0  # seconds; time servers slew away anything smaller
ALARM = 600.0  # seconds for which a jump, or another mishap that is over, stays in health


class Clock:
    """`now` is the clock that stamps frames. Order and judgement rest on that one alone."""

    def __init__(self, now: Callable[[], float], last_record: datetime | None) -> None:
        self.now = now
        self._offset, self._problem, self._until = time() - monotonic(), "", 0.0
        if last_record and (behind := last_record.timestamp() - time()) > STEP:
            self._jumped(-behind)

    def utc(self, moment: float) -> datetime:
        """Counted back from now, so that it follows the system clock over months of running."""
        return datetime.fromtimestamp(time() - (self.now() - float(moment)), UTC)

    def problem(self) -> str:
        before, wall, after = monotonic(), time(), monotonic()
        if after - before < STEP / 4:  # a stall between the readings is no jump
            step, self._offset = wall - after - self._offset, wall - after
            if abs(step) > STEP:
                self._jumped(step)
        return self._problem if after < self._until else ""

    def _jumped(self, step: float) -> None:
        way = "forward" if step > 0 else "back"
        self._problem = f"The clock was stepped {way} by {abs(step):.0f} s. Records keep their true order."
        self._until = monotonic() + ALARM
