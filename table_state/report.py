"""The referee's word on a round."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from table_state.cards import Card
from table_state.findings import ERRORS, Finding
from table_state.public import BoxView, View, WagerView

__all__ = ["Finding", "Report", "Verdict"]

Verdict = Literal["clean", "error", "unverified"]


@dataclass(frozen=True, slots=True)
class Report:
    verdict: Verdict
    reason: str | None  # what the evidence leaves open, if anything
    dealer: tuple[Card, ...]
    boxes: tuple[BoxView, ...]
    findings: tuple[Finding, ...]
    # Where sensors are the evidence: of the likeliest finding if there was an error, else of these cards.
    probability: float | None = field(default=None, compare=False)
    wagers: tuple[WagerView, ...] | None = None  # as they lay before settlement, where chips are watched

    @classmethod
    def of(cls, view: View, findings: Iterable[Finding] = (), reason: str | None = None) -> "Report":
        """A report whose verdict follows from its findings and its doubt."""
        found = tuple(findings)
        if not found:
            return cls("unverified" if reason else "clean", reason, view.dealer, view.boxes, found)
        if any(finding.severity in ERRORS for finding in found):
            return cls("error", reason, view.dealer, view.boxes, found)
        if not reason and any(finding.severity == "discrepancy" for finding in found):
            reason = "The shoe and the felt disagree."
        return cls("unverified" if reason else "clean", reason, view.dealer, view.boxes, found)

    def amended(self, findings: Iterable[Finding] = (), reason: str | None = None) -> "Report":
        """This report with more findings, or with a reason for doubt."""
        return self.of(View(self.dealer, self.boxes), (*self.findings, *findings), reason or self.reason)

    def as_json(self, round_number: int) -> dict[str, Any]:
        record = {
            "round": round_number,
            "verdict": self.verdict,
            "reason": self.reason,
            **View(self.dealer, self.boxes, self.wagers).as_json(),
            "findings": [finding.as_json() for finding in self.findings],
        }
        if self.probability is not None:
            record["probability"] = self.probability
        return record
