"""Settlement on rendered, messy tables, through the real watcher and tracker, with and without the shoe.

The chips are drawn by code that the stack detector was not trained on, and people make every innocent move.
Run: python -m benchmarks.settlements 200 --save FOLDER
"""

import argparse
import pickle
import random
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2

from benchmarks.tables import MODES, Json, Plan, Watched, track
from pitwatch.simulator.look import Look
from pitwatch.simulator.settling import TOUCHED, WRONG_DEEDS
from pitwatch.simulator.simulation import Simulation
from pitwatch.simulator.style import ALL, Mess
from table_state.events import Alert, RoundEnded
from table_state.rules import PROFILES
from vision.reader import Reader
from vision.reading.stacks import StackFinder
from vision.watching.watcher import Watcher

ROUNDS_A_TABLE = 5
MESS = ALL & ~(Mess.MID_ROUND | Mess.SPREAD)  # neither has a settlement to judge
WRONG, TOUCHES = 0.5, 0.1  # of rounds


def plans(options: argparse.Namespace) -> list[Plan]:
    games = list(PROFILES.values())
    return [
        Plan(
            number, games[number % len(games)], options.seed * 1_000_000 + number, ROUNDS_A_TABLE, WRONG, MESS
        )
        for number in options.table or range(options.rounds // ROUNDS_A_TABLE)
    ]


def watch(save: Path | None, plan: Plan) -> Watched:
    if save and (path := save / f"{plan.seed}.pickle").exists():
        return pickle.loads(path.read_bytes())
    cv2.setNumThreads(1)
    simulation, played = play(plan)
    watcher = Watcher(Reader(threads=1), simulation.layout, stacks=StackFinder(threads=1))
    frames = (frame for _, scene in played for frame in simulation.frames(scene))
    watched = Watched.of(plan, simulation, played, [news for frame in frames for news in watcher.see(frame)])
    if save:
        path.write_bytes(pickle.dumps(watched))
    return watched


def play(plan: Plan):
    rng, look = random.Random(f"plan {plan.seed}"), Look.varied(plan.seed)
    simulation = Simulation(plan.rules, plan.seed, rng.choice((2, 3, 5)), plan.mess, look=look, chips=True)
    weights = [*[plan.errors / len(WRONG_DEEDS)] * len(WRONG_DEEDS), TOUCHES, 1 - plan.errors - TOUCHES]
    errors = rng.choices([*WRONG_DEEDS, TOUCHED, None], weights, k=plan.rounds)
    return simulation, [simulation.next_round(error) for error in errors]


def outcomes(watched: Watched, with_shoe: bool) -> Iterator[tuple[str, str]]:
    """Each thing to count, and where it was."""
    events, _ = track(watched, with_shoe)
    ends = [event for event in events if isinstance(event, RoundEnded)]
    for truth in watched.truth["rounds"]:
        own = [end for end in ends if truth["start"] <= min(end.times, default=end.time) < truth["end"]]
        numbers = {end.round for end in own}
        warned = {_mistake(it.finding.as_json()) for it in events if _is_warning(it) and it.round in numbers}
        for name, detail in _compared(truth, own, warned):
            yield name, f"table {watched.plan.number} round {truth['round']} {detail}"


def _compared(truth: Json, ends: list[RoundEnded], warned: set) -> Iterator[tuple[str, object]]:
    reports = [end.report.as_json(end.round) for end in ends]
    found = {_mistake(it) for report in reports for it in report["findings"] if it["code"] in WRONG_DEEDS}
    noticed = {_mistake(notice.as_json()) for end in ends for notice in end.notices}
    errors, touches = (set(map(_mistake, truth[name])) for name in ("findings", "notices"))
    groups = {
        "rounds": [""],
        "innocent moves": truth["innocent"],
        "wrong settlements": errors,
        "caught": errors & found,
        "missed": errors - found,
        "warned of first": errors & warned,
        "invented": found - errors,
        "false warnings": warned - errors,
        "touches": touches,
        "noticed": touches & noticed,
        "false notices": noticed - touches,
    }
    yield from ((name, each) for name, group in groups.items() for each in group)
    seen = {box["box"]: box["hands"] for report in reports for box in report["boxes"]}
    for box in truth["boxes"]:
        hands = seen.get(box["box"], [])
        for place, hand in enumerate(box["hands"]):
            settled = hands[place]["settled"] if len(hands) == len(box["hands"]) else None
            kind = "null" if settled is None else "right" if settled == hand["settled"] else "misreported"
            yield from ((name, f"box {box['box']} {hand['settled']}") for name in ("hands", kind))


def _is_warning(event: object) -> bool:
    return isinstance(event, Alert) and event.provisional and event.finding.code in WRONG_DEEDS


def _mistake(finding: Json) -> tuple[str, int]:
    return finding["code"], finding["box"]


LINES = (
    ("rounds", "innocent moves"),
    ("wrong settlements", "caught", "missed", "warned of first", "invented", "false warnings"),
    ("hands", "right", "null", "misreported"),
    ("touches", "noticed", "false notices"),
)
MISSES = ("missed", "invented", "false warnings", "null", "misreported", "false notices")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", nargs="?", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--table", type=int, action="append", help="only this table of the run")
    parser.add_argument("--save", type=Path, help="keep observations here (pickles), and reuse those it has")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("-v", "--verbose", action="store_true", help="show each miss")
    options = parser.parse_args()
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(options.jobs) as pool:
        tables = list(pool.map(partial(watch, options.save), plans(options)))
    for mode, with_shoe in MODES.items():
        results = [outcome for watched in tables for outcome in outcomes(watched, with_shoe)]
        counts = Counter(name for name, _ in results)
        print(f"Simulated input, {mode}")
        for line in LINES:
            print("  " + ", ".join(f"{counts[name]} {name}" for name in line))
        for name, where in sorted(results) if options.verbose else ():
            if name in MISSES:
                print(f"    {name}: {where}")


if __name__ == "__main__":
    main()
