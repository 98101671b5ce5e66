"""A round in plain words, for `pitwatch replay` and for the report in an export."""

from collections.abc import Iterable
from datetime import datetime

from pitwatch.messaging.payloads import Alert, Report
from pitwatch.records.replay import Round


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


def as_text(lines: Iterable[str]) -> str:
    """What staff have typed must not be able to add lines, or drive a terminal."""
    return "".join("".join(c if c.isprintable() else " " for c in line) + "\n" for line in lines)


def account(found: Round) -> list[str]:
    """A heading, then indented lines: all that happened, by seconds on the clip, and the result."""
    ended = found.ended
    dealer = f", dealt by {ended.dealer_name}" if ended.dealer_name else ""
    heading = f"Table {ended.table}, round {ended.round}{dealer}, {moment(found.span.utc)}"
    lines = [f"{at:6.1f} s  {text}" for at, text in sorted(_timeline(found), key=lambda line: line[0])]
    lines += result(ended.report)
    if found.reads is None and ended.shoe_reads:
        lines.append("What the shoe read stays sealed until this shoe has ended.")
    if found.held:
        lines.append("This round is on hold, and does not expire.")
    return [f"{heading}: {ended.report.verdict}", *(f"  {line}" for line in lines)]


def result(report: Report) -> list[str]:
    lines = [f"Dealer: {' '.join(report.dealer)}"]
    for box in report.boxes:
        net = (box.model_extra or {}).get("net")
        hands = " | ".join(" ".join(hand.cards) for hand in box.hands)
        lines.append(f"Box {box.box}: {hands}" + ("" if net is None else f"  (net {net:+g})"))
    for finding in report.findings:
        lines.append(f"Finding: {finding.message} [{finding.code}]")
        lines += [f"Remedy: {finding.remedy}"] if finding.remedy else []
    return lines + ([f"In doubt: {report.reason}"] if report.reason else [])


def _timeline(found: Round) -> list[tuple[float, str]]:
    lines = [(step.at or 0, _move(step.move)) for step in found.ended.moves]
    lines += [(read.at, f"The shoe read {read.card}") for read in found.reads or ()]
    lines += [
        (gap.start, f"No {gap.sensor} for {gap.end - gap.start:.1f} s: {gap.reason}")
        for gap in found.ended.gaps
    ]
    for alert in found.alerts:
        at = (alert.time - found.span.utc).total_seconds()
        if isinstance(alert, Alert):
            lines.append(
                (at if alert.at is None else alert.at, f"{alert.type.title()}: {alert.finding.message}")
            )
        else:
            lines.append((at, f"Withdrawn: {alert.reason}"))
    return lines


def _move(move: str) -> str:
    who, *rest = move.split(":")
    name = "Dealer" if who == "D" else f"Box {who}" if who[:1].isdigit() else who.title()
    verbs = {"show": "turns up", "split": "splits", "double": "doubles on", "??": "gets a card face down"}
    if len(rest) == 1 and len(rest[0]) == 2 and rest[0] != "??":
        return f"{name} gets {rest[0]}"
    return " ".join([name, *(verbs.get(word, word) for word in rest[:1]), *rest[1:]])
