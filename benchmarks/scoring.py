"""What the two accuracy benchmarks share: the tables to play, the tracker's run, and the score."""

import argparse
import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import Any, NamedTuple

from pitwatch.profiles import load_rules
from pitwatch.simulator.dealer import Round
from pitwatch.simulator.errors import possible_errors
from pitwatch.simulator.faces import Faces
from pitwatch.simulator.motion import Scene
from pitwatch.simulator.shoe import shoe_reads
from pitwatch.simulator.simulation import MOST_BOXES, Simulation
from pitwatch.simulator.style import ALL, Mess, Style
from pitwatch.station.pipeline import TICK
from shoe_driver import CardDrawn, decoder
from shoe_driver.log import Read
from table_state.events import Alert, Event, RoundEnded, Withdrawal
from table_state.felt import Felt
from table_state.notation import write_round
from table_state.observations import Drawn, Observation, Sensor, Tick
from table_state.rules import PROFILES, Rules
from table_state.tracker import Tracker

Json = dict[str, Any]
MODES = {"with the shoe": True, "camera alone": False}
LEGEND = """\
exact: every hand has its true cards and box, and the verdict is the true one.
aside: rounds that cannot be exact: joined in mid-round or, with the shoe, with an injected shoe fault.
  They are left out of `exact` and `unverified`. Their false findings and warnings count, except that
  a discrepancy is the right answer to a shoe fault. Rounds joined late have no injected error.
false: findings beyond the injected error, in any round; `on clean` counts the clean rounds that had one.
warned: clean rounds with a provisional warning. withdrawn: clean rounds with a finding that was taken back.
invented: reports that match no round. The hand-held game has no shoe in either run."""


class Plan(NamedTuple):
    """One table: a game, a dealer, a felt and a camera."""

    number: int
    rules: Rules
    seed: int
    rounds: int
    errors: float  # the share of rounds that have one
    mess: Mess

    def play(self, faces: Faces | None = None) -> tuple[Simulation, list[tuple[Round, Scene]]]:
        rng = random.Random(f"plan {self.seed}")
        mess = self.mess if rng.random() < 1 / 3 else self.mess & ~Mess.MID_ROUND
        simulation = Simulation(self.rules, self.seed, rng.choice((3, 5, 7, MOST_BOXES)), mess, faces)
        errors = [
            rng.choice(possible_errors(self.rules)) if rng.random() < self.errors else None
            for _ in range(self.rounds)
        ]
        if Mess.MID_ROUND in mess:
            errors[0] = None
        return simulation, [simulation.next_round(error) for error in errors]


@dataclass
class Watched:
    """What the sensors made of a table, and beside it the truth, which only the score reads."""

    plan: Plan
    felt: Felt
    camera: list[Observation]
    shoe: list[Read]
    truth: Json
    note: str

    @classmethod
    def of(
        cls,
        plan: Plan,
        simulation: Simulation,
        played: list[tuple[Round, Scene]],
        camera: list[Observation],
        note: str = "",
    ) -> "Watched":
        shoe = [read for _, scene in played for read in shoe_reads(scene)]
        return cls(
            plan, simulation.felt, camera, shoe, simulation.truth(played), note + _described(simulation.style)
        )


def _described(style: Style) -> str:
    values = vars(style).items()
    return "".join(f" {name}" if value is True else f" {name}={value:.3g}" for name, value in values if value)


def add_options(parser: argparse.ArgumentParser, rounds: int, errors: float) -> None:
    parser.add_argument("rounds", nargs="?", type=int, default=rounds)
    parser.add_argument("--rules", action="append", help="a profile, instead of all six; may be repeated")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--errors", type=float, default=errors, help="the share of rounds with an error")
    parser.add_argument("--without", action="append", default=[], type=Mess.named, help="a mess to leave out")
    parser.add_argument("--table", type=int, action="append", help="only this table of the run")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("-v", "--verbose", action="store_true", help="show each miss")


def plans(options: argparse.Namespace, most_rounds: int) -> list[Plan]:
    """Tables of each game in turn, which share the rounds evenly."""
    games = [load_rules(name) for name in options.rules or PROFILES]
    count = len(games) * -(-options.rounds // (most_rounds * len(games)))
    mess = ALL
    for kind in options.without:
        mess &= ~kind
    return [
        Plan(
            number,
            games[number % len(games)],
            options.seed * 1_000_000 + number,
            rounds,
            options.errors,
            mess,
        )
        for number in options.table or range(count)
        if (rounds := len(range(number, options.rounds, count)))
    ]


def track(watched: Watched, with_shoe: bool) -> list[Event]:
    end = watched.truth["seconds"]
    stories: list[Iterable[Observation]] = [[Sensor(0, "camera", True)], watched.camera]
    if with_shoe and watched.shoe:
        stories.insert(1, _heard(watched.shoe))
    stories.append(Tick(number * TICK) for number in range(int(end / TICK) + 1))
    tracker, events = Tracker(watched.plan.rules, watched.felt), []
    for observation in heapq.merge(*stories, key=lambda observation: observation.time):
        events += tracker.observe(observation)
    return events + tracker.finish(end)


def _heard(reads: list[Read]) -> Iterator[Observation]:
    yield Sensor(0, "shoe", True)
    shoe = decoder("bee-tek")
    for time, data in reads:
        yield from (Drawn(time, str(each.card)) for each in shoe.feed(data) if isinstance(each, CardDrawn))


@dataclass
class Score:
    """Counts by run and game."""

    counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    details: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # by run and heading
    misses: list[str] = field(default_factory=list)

    def add(self, other: "Score") -> None:
        self.counts.update(other.counts)
        self.details.update(other.details)

    def __str__(self) -> str:
        lines = []
        for mode in MODES:
            lines += ["", f"{mode:17}" + "".join(f"{title:>{width}}" for title, width in _COLUMNS)]
            games = sorted({game for _, game, _ in self.counts})
            for name, chosen in [*((game, [game]) for game in games), ("all", games)]:
                count: Counter[str] = Counter()
                for (run, game, key), number in self.counts.items():
                    count[key] += number if run == mode and game in chosen else 0
                cells = zip(_cells(count), _COLUMNS, strict=True)
                lines.append(f"{name:17}" + "".join(f"{cell:>{width}}" for cell, (_, width) in cells))
            for heading in ("missed", "false", "warned", "withdrawn", "unverified", "aside"):
                lines += [
                    f"  {heading} {number}: {text}"
                    for (run, kind, text), number in self.details.most_common()
                    if (run, kind) == (mode, heading)
                ]
        return "\n".join([*lines, "", LEGEND])


_COLUMNS = (
    ("rounds", 7), ("aside", 6), ("exact", 20), ("caught", 18), ("false", 6), ("on clean", 11),
    ("unverified", 14), ("warned", 7), ("withdrawn", 10), ("invented", 9),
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
        f"{count['on clean']}/{count['rounds'] - count['errors']}",
        f"{count['unverified']} {share(count['unverified'], counted)}",
        *(count[key] for key in ("warned", "withdrawn", "invented")),
    ]


def score(watched: Watched) -> Score:
    result = Score()
    events = track(watched, with_shoe=False)
    for mode, with_shoe in MODES.items():
        grade(result, watched, mode, track(watched, True) if with_shoe and watched.shoe else events)
    return result


def grade(result: Score, watched: Watched, mode: str, events: list[Event]) -> None:
    """Hold each round against the reports whose cards fell in its time."""
    rounds = watched.truth["rounds"]
    reports: dict[int, list[RoundEnded]] = defaultdict(list)
    for event in events:
        if isinstance(event, RoundEnded):
            time = median(event.times or [event.time])
            reports[next((real for real in rounds if time < real["end"]), rounds[-1])["round"]].append(event)
    for real in rounds:
        found = sorted(reports[real["round"]], key=lambda ended: -len(ended.moves))
        numbers = {ended.round for ended in found}
        alerts = [e for e in events if isinstance(e, Alert | Withdrawal) and e.round in numbers]
        counts, details = _marks(real, found, alerts, MODES[mode])
        result.counts.update({(mode, watched.plan.rules.name, key): int(n) for key, n in counts.items()})
        result.details.update((mode, heading, text) for heading, text in details)
        faults = [f"{heading}: {text}" for heading, text in details if heading != "aside"]
        if faults or counts["invented"] or not (counts["exact"] or counts["aside"]):
            result.misses.append(_miss(watched, mode, real, found, faults))


def _marks(
    real: Json, found: list[RoundEnded], alerts: list[Alert | Withdrawal], with_shoe: bool
) -> tuple[dict[str, int], list[tuple[str, str]]]:
    fault = real["shoe_fault"] if with_shoe else None
    aside = "joined in mid-round" if real["joined_late"] else fault and f"shoe message {fault}"
    report = found[0].report.as_json(0) if found else None
    verdict = report["verdict"] if report else "no report"
    errors = Counter(finding["code"] for finding in real["findings"])
    findings = Counter(
        finding.code
        for ended in found
        for finding in ended.report.findings
        if not (fault and finding.severity == "discrepancy")
    )
    same_cards = report is not None and _placed(report) == _placed(real)
    raised = [] if errors else [alert for alert in alerts if isinstance(alert, Alert)]
    warned = {alert.finding.code for alert in raised if alert.provisional}
    accused = {a.finding.code for a in raised if not a.provisional and a.finding.severity != "discrepancy"}
    withdrawn = accused - findings.keys()
    unverified = verdict in ("unverified", "no report") and not aside
    details = [("missed", code) for code in errors - findings]
    details += [("false", code) for code in (findings - errors).elements()]
    details += [("warned", code) for code in warned] + [("withdrawn", code) for code in withdrawn]
    if unverified:
        details.append(("unverified", _general(report["reason"]) if report else "(no report at all)"))
    if aside:
        details.append(("aside", f"{aside}: {verdict}, {'all' if same_cards else 'not all'} cards right"))
    counts = {
        "rounds": 1,
        "aside": bool(aside),
        "exact": not aside and same_cards and verdict == ("error" if errors else "clean"),
        "errors": errors.total(),
        "caught": (errors & findings).total(),
        "false": (findings - errors).total(),
        "on clean": bool(findings and not errors),
        "unverified": unverified,
        "warned": bool(warned),
        "withdrawn": bool(withdrawn),
        "invented": len(found[1:]),
    }
    return counts, details


def _placed(report: Json) -> Counter[tuple[object, ...]]:
    """Each hand with its owner. The order of cards in a hand, and of hands in a box, does not count."""
    hands = [(box["box"], *sorted(hand["cards"])) for box in report["boxes"] for hand in box["hands"]]
    return Counter([*(hand for hand in hands if len(hand) > 1), ("D", *sorted(report["dealer"]))])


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
        f"  table {watched.note.strip()}",
        f"  truth {real['notation']}  # {errors or 'clean'}, shoe fault: {real['shoe_fault']}",
    ]
    for ended in found:
        report = ended.report
        said = [report.verdict, report.reason or "", *(f"{f.code}: {f.message}" for f in report.findings)]
        lines.append(f"  got   {write_round(ended.moves)}  # {' '.join(said)}")
    return "\n".join(lines)


def summed(scores: Iterable[Score], verbose: bool) -> Score:
    total = Score()
    for each in scores:
        total.add(each)
        if verbose and each.misses:
            print("\n".join(each.misses), flush=True)
    return total
