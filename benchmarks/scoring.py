"""Holding the tracker's reports against a simulated table's truth."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median

from benchmarks.tables import MODES, Json, Watched, track
from pitwatch.simulator.style import Style
from table_state.events import Alert, Event, RoundEnded
from table_state.notation import parse_round, write_round
from table_state.public import HandView
from table_state.referee import judge
from table_state.report import Report
from table_state.rules import Rules
from table_state.tracking.parameters import SHIPPED, Parameters

LEGEND = """\
exact: every hand has its true cards in their order, its box, its double and its surrender, each box has its
  true net, and the verdict and findings are the true ones. Wagers that no card shows are left out of the net.
  The order of a player's two face-down cards, and of a box's split hands, does not count.
wrong: rounds called `clean` that had an error, or had other cards, doubles or nets than those reported.
aside: rounds that cannot be exact: joined in mid-round, with an error that no sensor can see or, with the
  shoe, with an injected shoe fault. They are left out of `exact` and `unverified`. Their false findings and
  warnings count, except that a discrepancy is the right answer to a shoe fault.
false: findings beyond the injected error, in any round; `on clean` counts the clean rounds that had one.
warned: clean rounds with a provisional warning. withdrawn: clean rounds with a finding that was taken back.
invented: reports that match no round. held out: dealers with a habit that the parameters were not fitted on.
The hand-held game has no shoe in either run."""
HELD_OUT = "held out"
CLAIMS = (0.999, 0.99, 0.9, 0.5, 0)  # the lower edges of the bands in which claims are checked


@dataclass
class Score:
    """Counts by run and game."""

    counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    details: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # by run and heading
    claims: Counter[tuple[str, float, str]] = field(default_factory=Counter)  # by kind and band
    misses: list[str] = field(default_factory=list)

    def add(self, other: "Score") -> None:
        self.counts.update(other.counts)
        self.details.update(other.details)
        self.claims.update(other.claims)

    def claim(self, kind: str, probability: float | None, is_true: bool) -> None:
        if probability is not None:
            band = next(edge for edge in CLAIMS if probability >= edge)
            for key, amount in (("made", 1), ("claimed", probability), ("true", is_true)):
                self.claims[kind, band, key] += amount

    def _calibration(self) -> Iterator[str]:
        yield f"\n{'claim':10}{'at least':>9}{'made':>9}{'claimed':>9}{'observed':>9}"
        for kind, band in sorted({key[:2] for key in self.claims}, reverse=True):
            made, claimed, true = (self.claims[kind, band, key] for key in ("made", "claimed", "true"))
            yield f"{kind:10}{band:9}{made:9}{claimed / made:9.4f}{true / made:9.4f}"

    def __str__(self) -> str:
        lines = []
        for mode in MODES:
            lines += ["", f"{mode:17}" + "".join(f"{title:>{width}}" for title, width in _COLUMNS)]
            games = sorted({game for _, game, _ in self.counts} - {HELD_OUT})
            for name, chosen in [*((game, [game]) for game in games), ("all", games), (HELD_OUT, [HELD_OUT])]:
                count: Counter[str] = Counter()
                for (run, game, key), number in self.counts.items():
                    count[key] += number if run == mode and game in chosen else 0
                cells = zip(_cells(count), _COLUMNS, strict=True)
                lines.append(f"{name:17}" + "".join(f"{cell:>{width}}" for cell, (_, width) in cells))
            for heading in ("missed", "false", "wrong", "warned", "withdrawn", "unverified", "aside"):
                lines += [
                    f"  {heading} {number}: {text}"
                    for (run, kind, text), number in self.details.most_common()
                    if (run, kind) == (mode, heading)
                ]
        return "\n".join([*lines, *self._calibration(), "", LEGEND])


_COLUMNS = (
    ("rounds", 7), ("aside", 6), ("exact", 20), ("caught", 18), ("false", 6), ("on clean", 11), ("wrong", 6),
    ("unverified", 14), ("warned", 7), ("withdrawn", 10), ("invented", 9), ("CPU ms", 7),
)  # fmt: skip


def _cells(count: Counter[str]) -> list[object]:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.1%}" if whole else "-"

    counted = count["rounds"] - count["aside"]
    return [
        count["rounds"],
        count["aside"],
        f"{count['exact']}/{counted} {share(count['exact'], counted)}",
        f"{count['caught']}/{count['errors']} {share(count['caught'], count['errors'])}",
        count["false"],
        f"{count['on clean']}/{count['clean']}",
        count["wrong"],
        f"{count['unverified']} {share(count['unverified'], counted)}",
        *(count[key] for key in ("warned", "withdrawn", "invented")),
        f"{count['microseconds'] / 1000 / max(count['rounds'], 1):.1f}",
    ]


def score(watched: Watched, parameters: Parameters = SHIPPED) -> Score:
    result = Score()
    alone = track(watched, False, parameters)
    for mode, with_shoe in MODES.items():
        grade(
            result,
            watched,
            mode,
            *(track(watched, True, parameters) if with_shoe and watched.shoe else alone),
        )
    return result


def grade(result: Score, watched: Watched, mode: str, events: list[Event], seconds: float = 0) -> None:
    """Hold each round against the reports whose cards fell in its time."""
    rounds, groups = (
        watched.truth["rounds"],
        [watched.plan.rules.name, *[HELD_OUT] * watched.style.is_held_out],
    )
    reports: dict[int, list[RoundEnded]] = defaultdict(list)
    all_alerts = [event for event in events if isinstance(event, Alert)]
    for event in events:
        if isinstance(event, RoundEnded):
            time = median(event.times or [event.time])
            reports[next((real for real in rounds if time < real["end"]), rounds[-1])["round"]].append(event)
    result.counts.update({(mode, group, "microseconds"): round(seconds * 1e6) for group in groups})
    for real in rounds:
        found = sorted(reports[real["round"]], key=lambda ended: -len(ended.moves))
        alerts = [alert for alert in all_alerts if any(alert.round == ended.round for ended in found)]
        counts, details = _marks(result, watched, real, found, alerts, MODES[mode])
        result.counts.update({(mode, group, key): int(n) for key, n in counts.items() for group in groups})
        result.details.update((mode, heading, text) for heading, text in details)
        faults = [f"{heading}: {text}" for heading, text in details if heading != "aside"]
        if faults or counts["invented"] or not (counts["exact"] or counts["aside"]):
            result.misses.append(_miss(watched, mode, real, found, faults))


def _marks(
    score: Score, watched: Watched, real: Json, found: list[RoundEnded], alerts: list[Alert], with_shoe: bool
) -> tuple[dict[str, int], list[tuple[str, str]]]:
    rules, fault = watched.plan.rules, real["shoe_fault"] if with_shoe else None
    errors = Counter(finding["code"] for finding in real["findings"])
    unseeable = _is_unseeable(watched, errors, with_shoe)
    aside = "joined in mid-round" if real["joined_late"] else "an error out of sight" if unseeable else None
    aside = aside or (fault and f"shoe message {fault}")
    report = found[0].report if found else None
    verdict = report.verdict if report else "no report"
    raised = [
        each
        for ended in found
        for each in ended.report.findings
        if not (fault and each.severity == "discrepancy")
    ]
    findings = Counter(finding.code for finding in raised)
    truth = _as_cards_show(real["notation"], rules)
    nets = not errors and verdict == "clean"
    is_same = report is not None and _record(report, rules, nets) == _record(truth, rules, nets)
    is_open = report is not None and not is_same and _leaves_suits_open(report, truth, rules)
    wrong = verdict == "clean" and not unseeable and (bool(errors) or not (is_same or is_open))
    if report and verdict != "error" and not (unseeable or is_open):
        score.claim("record", report.probability, is_same)
    for finding in raised:
        score.claim("finding", finding.probability, finding.code in errors)
    warned = {alert.finding.code for alert in alerts if alert.provisional and not errors}
    accused = {
        a.finding.code
        for a in alerts
        if not (a.provisional or errors) and a.finding.severity != "discrepancy"
    }
    withdrawn = accused - findings.keys()
    unverified = verdict in ("unverified", "no report") and not aside
    errors_seen = Counter() if unseeable else errors
    details = [("missed", code) for code in errors_seen - findings]
    details += [("false", code) for code in (findings - errors).elements()]
    details += [("wrong", "an error" if errors else "the cards")] * wrong
    details += [("warned", code) for code in warned] + [("withdrawn", code) for code in withdrawn]
    if unverified:
        details.append(("unverified", _general(report.reason or "") if report else "(no report at all)"))
    if aside:
        details.append(("aside", f"{aside}: {verdict}, {'all' if is_same else 'not all'} cards right"))
    counts = {
        "rounds": 1,
        "clean": not errors,
        "aside": bool(aside),
        "exact": not aside and is_same and findings == errors and verdict == ("error" if errors else "clean"),
        "errors": errors_seen.total(),
        "caught": (errors_seen & findings).total(),
        "false": (findings - errors).total(),
        "on clean": bool(findings and not errors),
        "wrong": wrong,
        "unverified": unverified,
        "warned": bool(warned),
        "withdrawn": bool(withdrawn),
        "invented": len(found[1:]),
    }
    return counts, details


def _is_unseeable(watched: Watched, errors: Counter[str], with_shoe: bool) -> bool:
    """The order of backs that nothing tells apart, or a back under the up card with no shoe to count it."""
    rules = watched.plan.rules
    if "deal_out_of_order" in errors:
        return rules.first_cards == "down"
    return "hole_card_error" in errors and not rules.hole_card and watched.style.tucks_hole and not with_shoe


def _as_cards_show(notation: str, rules: Rules) -> Report:
    moves = [
        move
        for move in parse_round(notation)
        if move.action not in ("insure", "even", "fee", "match", "side")
    ]
    return judge(moves, rules, camera=True)


def _record(report: Report, rules: Rules, nets: bool, length: int = 2) -> object:
    """What `exact` compares, with this many letters of each card."""
    held = 2 * (rules.first_cards == "down")

    def cards(hand: HandView) -> list[str]:
        names = [str(card)[:length] for card in hand.cards]
        return sorted(names[:held]) + names[held:]

    boxes = [
        (
            box.box,
            box.net if nets else None,
            sorted((cards(hand), hand.doubled, hand.surrendered) for hand in box.hands),
        )
        for box in report.boxes
    ]
    return [str(card)[:length] for card in report.dealer], boxes


def _leaves_suits_open(report: Report, truth: Report, rules: Rules) -> bool:
    """Whether it is right as far as it goes, which is not exact, but is not wrong."""
    ours, true = (
        Counter([*each.dealer, *(card for box in each.boxes for hand in box.hands for card in hand.cards)])
        for each in (report, truth)
    )
    return (
        all(card.suit == "?" for card in ours - true)
        and bool(ours - true)
        and _record(report, rules, False, 1) == _record(truth, rules, False, 1)
    )


def _general(reason: str) -> str:
    """Without its boxes and cards, so that like reasons add up."""
    words = [
        "_" if any(sign.isdigit() or sign in "♠♥♦♣" for sign in word) else word for word in reason.split()
    ]
    return " ".join(
        word for before, word in zip(["", *words], words, strict=False) if not before == word == "_"
    )


def _miss(watched: Watched, mode: str, real: Json, found: list[RoundEnded], faults: list[str]) -> str:
    plan, errors = watched.plan, [finding["code"] for finding in real["findings"]]
    lines = [
        f"table {plan.number} ({plan.rules.name}) round {real['round']}, {real['start']} to {real['end']} s, "
        f"{mode}: {'; '.join(faults) or 'not exact'}",
        f"  table {watched.note}{_described(watched.style)}",
        f"  truth {real['notation']}  # {errors or 'clean'}, shoe fault: {real['shoe_fault']}",
    ]
    for ended in found:
        report = ended.report
        said = [
            report.verdict,
            str(report.probability),
            report.reason or "",
            *(f"{f.code}: {f.message}" for f in report.findings),
        ]
        lines.append(f"  got   {write_round(ended.moves)}  # {' '.join(said)}")
    return "\n".join(lines)


def summed(scores: Iterable[Score], verbose: bool) -> Score:
    total = Score()
    for each in scores:
        total.add(each)
        if verbose and each.misses:
            print("\n".join(each.misses), flush=True)
    return total


def _described(style: Style) -> str:
    values = vars(style).items()
    return "".join(f" {name}" if value is True else f" {name}={value:.3g}" for name, value in values if value)
