"""Accuracy on rendered, messy tables, through the real watcher and tracker, with and without the shoe.

Unless --faces is given, the cards are decks that were never trained on, which need Pillow and the Debian
packages in models/README.md. Run: python -m benchmarks.rendered_rounds 300 --save FOLDER
"""

import argparse
import pickle
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import cv2

from benchmarks.scoring import score, summed
from benchmarks.tables import Plan, Watched, add_options, fit, lessons, plans, starting_parameters
from pitwatch.simulator.faces import Faces, load_faces
from pitwatch.simulator.look import Look
from table_state.cards import DECK
from table_state.rules import PROFILES
from vision.reader import Reader
from vision.reading.models_folder import SHIPPED
from vision.watching.watcher import Watcher

ROUNDS_A_TABLE = 5


@cache
def faces_of(deck: Path | str) -> Faces:
    if isinstance(deck, Path):
        return load_faces(deck)
    from benchmarks.reader_accuracy import face

    return {card: face(deck, card, 250) for card in DECK}


def decks(options: argparse.Namespace) -> list[Path | str]:
    if options.faces or options.deck:
        return [*options.faces, *options.deck]
    from benchmarks.reader_accuracy import DECKS

    return list(DECKS)


def watch(options: argparse.Namespace, plan: Plan) -> Watched:
    cv2.setNumThreads(1)
    choices = decks(options)
    deck = choices[sum(divmod(plan.number, len(options.rules or PROFILES))) % len(choices)]
    simulation, played = plan.play(faces_of(deck), Look.varied(plan.seed))
    watcher = Watcher(Reader(options.models, threads=1), simulation.layout)
    camera = [
        news for _, scene in played for frame in simulation.frames(scene) for news in watcher.see(frame)
    ]
    watched = Watched.of(plan, simulation, played, camera, str(deck))
    if options.save:
        (options.save / f"{plan.number:04}.pickle").write_bytes(pickle.dumps(watched))
    return watched


def saved(options: argparse.Namespace) -> Iterator[Watched]:
    for path in sorted(options.replay.glob("*.pickle")):
        watched = pickle.loads(path.read_bytes())
        plan = watched.plan
        if plan.number in (options.table or [plan.number]) and plan.rules.name in (
            options.rules or [plan.rules.name]
        ):
            yield watched


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, rounds=300, errors=1 / 3)
    parser.add_argument("--faces", type=Path, action="append", default=[], help="a folder of card faces")
    parser.add_argument("--deck", action="append", default=[], help="one of the Debian decks, by name")
    parser.add_argument("--models", type=Path, default=SHIPPED)
    parser.add_argument("--save", type=Path, help="keep each table's observations in this folder")
    parser.add_argument(
        "--replay", type=Path, help="run only the tracker, on a folder that you saved (pickles)"
    )
    options = parser.parse_args()
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(options.jobs) as pool:
        if options.replay:
            print(f"Simulated input, as saved in {options.replay}")
            tables = saved(options)
        else:
            print(f"Simulated input, with the faces of {', '.join(map(str, decks(options)))}", flush=True)
            tables = pool.map(partial(watch, options), plans(options, ROUNDS_A_TABLE))
        parameters = starting_parameters(options)
        if options.fit:
            fit(options, (lessons(watched, parameters) for watched in tables))
        else:
            print(summed((score(watched, parameters) for watched in tables), options.verbose))


if __name__ == "__main__":
    main()
