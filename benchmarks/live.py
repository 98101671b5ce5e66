"""A station watching a simulated table in real time: how soon alerts reach the broker, and its memory.

From the repository's root:  python -m benchmarks.live [--minutes 60]

The frames are drawn in the station's own process, so both figures include that work. Linux only.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np

from benchmarks.harness.broker import Listener, Mosquitto
from pitwatch.simulator import errors
from pitwatch.simulator.live import LiveTable
from pitwatch.simulator.motion import Scene
from pitwatch.simulator.simulation import Simulation
from pitwatch.simulator.style import Mess
from pitwatch.station.config import ShoeConfig, TableConfig
from pitwatch.station.live import Station
from table_state.cards import parse_card
from table_state.rules import PROFILES

RULES = PROFILES["ocean-downs"]
# Those that a card proves. A stand is proved by the sweep.
ERRORS = [None, errors.OVERDREW, errors.ILLEGAL_DOUBLE, errors.FINISHED_HAND, errors.DREW_NEEDLESSLY]


def megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def came_to_rest(scene: Scene, card: str, before: float) -> float:
    """When the latest such card first lay still, face up."""
    rests = [
        next(
            (start for (start, pose), (_, then) in pairwise(track.keys) if pose == then and pose.turned),
            before,
        )
        for track in scene.tracks
        if track.thing == parse_card(card)
    ]
    return max(rest for rest in rests if rest < before)


class Run:
    def __init__(self, table: LiveTable) -> None:
        self.table, self.errors = table, 0
        self.delays: list[float] = []
        self.memory: list[tuple[float, float]] = []  # by minute

    def scenes(self, simulation: Simulation, minutes: float) -> Iterator[Scene]:
        for error in cycle(ERRORS):
            if self.table.clock() > 60 * minutes:
                return
            self.scene = simulation.next_round(error)[1]
            self.errors += bool(error)
            self.memory.append((self.table.clock() / 60, megabytes()))
            self.offset, self.alerted = self.table.clock() - self.scene.start, False
            yield self.scene

    def hear(self, payload: bytes) -> None:
        now, alert = self.table.clock() - self.offset, json.loads(payload)
        if alert["type"] == "finding" and not self.alerted:
            self.alerted = True
            self.delays.append(now - came_to_rest(self.scene, alert["finding"]["card"], now))

    def report(self) -> None:
        median, high = np.percentile(self.delays, [50, 95]) * 1000
        print(f"{len(self.delays)} of {self.errors} errors: median {median:.0f} ms, 95% {high:.0f} ms")
        for part in np.array_split(np.array(self.memory), min(6, len(self.memory))):
            print(f"minutes {part[0, 0]:.0f} to {part[-1, 0]:.0f}: {np.median(part[:, 1]):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    simulation = Simulation(RULES, 0, 3, Mess.ARMS)
    with tempfile.TemporaryDirectory() as folder, LiveTable(simulation) as table:
        run, mosquitto = Run(table), Mosquitto(Path(folder))
        config = TableConfig(
            table="live",
            rules=RULES,
            layout=simulation.layout,
            journal=Path(folder, "live.journal"),
            shoe=ShoeConfig(port=table.shoe_port, protocol="bee-tek"),
            broker=mosquitto.broker,
        )
        mosquitto.start()
        try:
            with Listener(mosquitto.port) as listener:
                listener.client.on_message = None  # which would keep every message
                listener.client.message_callback_add(
                    "pitwatch/+/alerts", lambda *got: run.hear(got[2].payload)
                )
                Station(config, frames=table.frames(run.scenes(simulation, minutes)), clock=table.clock).run()
        finally:
            mosquitto.stop()
    run.report()


if __name__ == "__main__":
    main()
