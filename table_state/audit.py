"""Judging a stream of written rounds, in flat memory."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from table_state.findings import Finding
from table_state.integrity import DeckWatch, copies_in_round
from table_state.moves import SHOE_ACTIONS
from table_state.notation import NotationError, parse_round
from table_state.referee import judge
from table_state.report import Report
from table_state.rules import Rules
from table_state.strategy import Decision, decisions


class Audited(NamedTuple):
    round: int
    line: int
    report: Report
    decisions: list[Decision] | None

    def as_json(self) -> dict[str, Any]:
        record = self.report.as_json(self.round)
        record["line"] = self.line
        if self.decisions is not None:
            record["decisions"] = [decision.as_json() for decision in self.decisions]
        return record


class Unreadable(NamedTuple):
    line: int
    column: int
    cause: str


def audit_lines(
    lines: Iterable[str], rules: Rules, *, same_shoe: bool = False, strategy: bool = False
) -> Iterator[Audited | Unreadable]:
    """A result for each round. An unreadable one keeps its number, so that the others' do not shift."""
    watch = DeckWatch(rules, transcript=True)
    shoe_findings: dict[str, Finding] = {}  # those made between rounds wait for the next
    rounds = 0
    for number, line in enumerate(lines, 1):
        try:
            moves = parse_round(line, boxes=rules.boxes)
        except NotationError as error:
            rounds += 1
            watch.shuffle(inferred=True)  # for all we know, the line held one
            yield Unreadable(number, error.column, str(error))
            continue
        for finding in watch.check(moves) if same_shoe else copies_in_round(moves, rules):
            shoe_findings[finding.code] = finding
        if all(move.action in SHOE_ACTIONS for move in moves):
            continue
        rounds += 1
        report = judge(moves, rules)
        if shoe_findings:
            report, shoe_findings = report.amended(shoe_findings.values()), {}
        yield Audited(rounds, number, report, decisions(moves, rules) if strategy else None)
