"""The simulated tables that the accuracy benchmarks play, and the tracker's run at each."""

import argparse
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

from pitwatch.fitting import Lessons
from pitwatch.parameters import load_parameters, write_parameters
from pitwatch.profiles import load_rules
from pitwatch.simulator.dealer import Round
from pitwatch.simulator.errors import possible_errors
from pitwatch.simulator.faces import Faces
from pitwatch.simulator.look import PLAIN, Look
from pitwatch.simulator.motion import Scene
from pitwatch.simulator.shoe import shoe_reads
from pitwatch.simulator.simulation import MOST_BOXES, Simulation
from pitwatch.simulator.style import ALL, Mess, Style
from pitwatch.station.pipeline import TICK
from shoe_driver import CardDrawn, decoder
from shoe_driver.log import Read
from table_state.events import Event
from table_state.felt import Felt
from table_state.observations import Drawn, Observation, Sensor, Tick
from table_state.rules import PROFILES, Rules
from table_state.tracker import Tracker
from table_state.tracking.fitting import refit
from table_state.tracking.parameters import SHIPPED, Parameters, Term

Json = dict[str, Any]
MODES = {"with the shoe": True, "camera alone": False}


class Plan(NamedTuple):
    """One table: a game, a dealer, a felt and a camera."""

    number: int
    rules: Rules
    seed: int
    rounds: int
    errors: float  # the share of rounds that have one
    mess: Mess

    def play(
        self, faces: Faces | None = None, look: Look = PLAIN
    ) -> tuple[Simulation, list[tuple[Round, Scene]]]:
        rng = random.Random(f"plan {self.seed}")
        mess = self.mess if rng.random() < 1 / 3 else self.mess & ~Mess.MID_ROUND
        simulation = Simulation(self.rules, self.seed, rng.choice((3, 5, 7, MOST_BOXES)), mess, faces, look)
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
    style: Style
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
        return cls(plan, simulation.felt, camera, shoe, simulation.truth(played), simulation.style, note)


def add_options(parser: argparse.ArgumentParser, rounds: int, errors: float) -> None:
    parser.add_argument("rounds", nargs="?", type=int, default=rounds)
    parser.add_argument("--rules", action="append", help="a profile, instead of all; may be repeated")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--errors", type=float, default=errors, help="the share of rounds with an error")
    parser.add_argument("--without", action="append", default=[], type=Mess.named, help="a mess to leave out")
    parser.add_argument("--table", type=int, action="append", help="only this table of the run")
    parser.add_argument("--parameters", type=Path, help="others than the shipped ones")
    parser.add_argument("--fit", type=Path, help="refit the parameters into this file, instead of scoring")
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


def observations(watched: Watched, with_shoe: bool) -> list[Observation]:
    story = [
        Sensor(0, "camera", True),
        *(_heard(watched.shoe) if with_shoe and watched.shoe else ()),
        *watched.camera,
    ]
    story += [Tick(number * TICK) for number in range(int(watched.truth["seconds"] / TICK) + 1)]
    return sorted(story, key=attrgetter("time"))


def track(watched: Watched, with_shoe: bool, parameters: Parameters = SHIPPED) -> tuple[list[Event], float]:
    """The events, and the tracker's seconds of CPU."""
    story, events = observations(watched, with_shoe), []
    start, tracker = process_time(), Tracker(watched.plan.rules, watched.felt, parameters=parameters)
    for observation in story:
        events += tracker.observe(observation)
    events += tracker.finish(watched.truth["seconds"])
    return events, process_time() - start


def lessons(watched: Watched, parameters: Parameters) -> list[Term]:
    """The terms of each round's true account, unless this dealer is held out of the fit."""
    if watched.style.is_held_out:
        return []
    taught = Lessons(watched.truth["rounds"])
    tracker = Tracker(watched.plan.rules, watched.felt, parameters=parameters, on_round=taught.learn)
    for observation in observations(watched, False):
        tracker.observe(observation)
    return taught.terms


def starting_parameters(options: argparse.Namespace) -> Parameters:
    return load_parameters(options.parameters) if options.parameters else SHIPPED


def fit(options: argparse.Namespace, taught: Iterable[list[Term]]) -> None:
    fitted = refit(starting_parameters(options), chain.from_iterable(taught))
    options.fit.write_text(write_parameters(fitted), encoding="utf-8")


def _heard(reads: list[Read]) -> Iterator[Observation]:
    yield Sensor(0, "shoe", True)
    shoe = decoder("bee-tek")
    for time, data in reads:
        yield from (Drawn(time, str(each.card)) for each in shoe.feed(data) if isinstance(each, CardDrawn))
