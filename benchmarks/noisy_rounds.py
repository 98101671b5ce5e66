"""The tracker's accuracy on messy tables, with a noisy model in place of the camera, reader and watcher.

Run: python -m benchmarks.noisy_rounds 100000
"""

import argparse
import random
import textwrap
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks.model_watcher import ModelWatcher, Noise
from benchmarks.scoring import Score, grade, summed
from benchmarks.tables import (
    MODES,
    Plan,
    Watched,
    add_options,
    fit,
    lessons,
    plans,
    starting_parameters,
    track,
)
from pitwatch.simulator import shoe
from table_state.rules import PROFILES
from table_state.tracking.parameters import Parameters, Term

ROUNDS_A_TABLE = 50


def watch(noise: Noise, plan: Plan) -> Watched:
    simulation, played = plan.play()
    watcher = ModelWatcher(simulation.felt, noise, random.Random(plan.seed))
    camera = [news for _, scene in played for news in watcher.watch(scene, list(simulation.shutter(scene)))]
    return Watched.of(plan, simulation, played, camera)


def measure(noise: Noise, parameters: Parameters, plan: Plan) -> Score:
    """Each game's tables take turns at having a shoe."""
    mode = list(MODES)[plan.number // len(PROFILES) % len(MODES)]
    result, watched = Score(), watch(noise, plan)
    grade(result, watched, mode, *track(watched, MODES[mode], parameters))
    return result


def teach(noise: Noise, parameters: Parameters, plan: Plan) -> list[Term]:
    return lessons(watch(noise, plan), parameters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, rounds=100_000, errors=0.1)
    parser.add_argument("--noise", type=float, default=1, help="a multiple of the camera's usual noise")
    options = parser.parse_args()
    noise = Noise().scaled(options.noise)
    stated = (
        f"Simulated input, not rendered. {noise} Each table's shoe lags by up to {shoe.MOST_LAG:g} s, and "
        f"by up to {shoe.JITTER:g} s more for each card; in {shoe.FAULTS:.0%} of rounds it misreads a card, "
        "cannot read one, or loses a message."
    )
    print(textwrap.fill(stated, 110), flush=True)
    with ProcessPoolExecutor(options.jobs) as pool:
        tables, parameters = plans(options, ROUNDS_A_TABLE), starting_parameters(options)
        if options.fit:
            fit(options, pool.map(partial(teach, noise, parameters), tables))
        else:
            print(summed(pool.map(partial(measure, noise, parameters), tables), options.verbose))


if __name__ == "__main__":
    main()
