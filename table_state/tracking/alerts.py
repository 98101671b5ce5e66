"""Keeping the alerts that are out in step with what is now believed."""

from collections.abc import Sequence

from table_state.events import Alert, Event, Withdrawal
from table_state.findings import Finding
from table_state.tracking.vetoes import STOPPED_SHORT

_Mistake = tuple[str, int | None]
_STOP: _Mistake = ("stopped short", None)


class Alerts:
    """One round's alerts."""

    def __init__(self, round_number: int, numbered_after: int = 0) -> None:
        self._round = round_number
        self._raised = numbered_after
        self._out: dict[_Mistake, Alert] = {}

    @property
    def confirmed(self) -> list[Finding]:
        return [alert.finding for alert in self._out.values() if not alert.provisional]

    @property
    def pause_warning(self) -> Finding | None:
        alert = self._out.get(_STOP)
        return alert.finding if alert else None

    def update(
        self, time: float, findings: Sequence[Finding], warnings: Sequence[Finding], why: str
    ) -> list[Event]:
        """Raise, correct or withdraw until just these are out. `why` explains a withdrawal."""
        wanted = {_mistake(warning): (warning, True) for warning in warnings}
        wanted |= {_mistake(finding): (finding, False) for finding in findings}
        events: list[Event] = [
            Withdrawal(time, self._round, self._out.pop(mistake).number, why)
            for mistake in list(self._out)
            if mistake not in wanted
        ]
        for mistake, (finding, provisional) in wanted.items():
            earlier = self._out.get(mistake)
            if not earlier or (earlier.finding, earlier.provisional) != (finding, provisional):
                self._raised += 1
                replaces = earlier.number if earlier else None
                self._out[mistake] = Alert(time, self._round, self._raised, finding, provisional, replaces)
                events.append(self._out[mistake])
        return events


def _mistake(finding: Finding) -> _Mistake:
    return _STOP if finding.code in STOPPED_SHORT else (finding.code, finding.box)
