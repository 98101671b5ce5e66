"""A real station whose watcher and tracker say what a test tells them to."""

import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from pitwatch.layouts import load_layout
from pitwatch.station.config import StorageConfig, TableConfig
from pitwatch.station.live import Station
from table_state.events import Alert, CardPlayed, RoundEnded, RoundStarted
from table_state.notation import parse_round
from table_state.public import public_view
from table_state.referee import judge
from table_state.rules import PROFILES
from vision.camera.frames import Frame

DEPLOY = Path(__file__).parents[2] / "deploy"
RULES = PROFILES["us-shoe"]
SOFT_17 = "1:TS D:6D 1:8H D:?? D:show:AS"
CLEAN = "1:TS D:KD 1:9H D:?? D:show:8S"
PICTURE = np.zeros((90, 160, 3), np.uint8)


def deal(number, line):
    """The events of a round that is still going."""
    return [RoundStarted(0, number), *(CardPlayed(0, number, move) for move in parse_round(line))]


def warning(number, line):
    return Alert(0, number, 1, judge(parse_round(line), RULES).findings[0], True, None)


def sweep(number, line, replaces=None):
    moves = parse_round(line)
    report = judge(moves, RULES)
    alerts = [Alert(0, number, n, each, False, replaces) for n, each in enumerate(report.findings, 2)]
    return [*alerts, RoundEnded(0, number, report, tuple(moves), (0,) * len(moves))]


def whole_round(number, line):
    return deal(number, line) + sweep(number, line)


class Script:
    """Both watcher and tracker. What is put in `sights` is seen, and what is passed to `say` is concluded."""

    def __init__(self):
        self.sights, self.observed, self.at_finish = deque(), [], []
        self.first_round = None
        self._events, self._moves = deque(), []

    def parts(self):
        return {"make_watcher": lambda layout: self, "make_tracker": self._as_tracker}

    def _as_tracker(self, rules, felt, first_round):
        self.first_round = first_round
        return self

    def say(self, *events):
        self._events.append(events)

    def see(self, frame):
        return [replace(self.sights.popleft(), time=frame.time) for _ in range(len(self.sights))]

    def observe(self, observation):
        self.observed.append(observation)
        return self._stamped(self._events.popleft() if self._events else [], observation.time)

    def finish(self, time):
        return self._stamped(self.at_finish, time)

    def view(self):
        return public_view(self._moves)

    def _stamped(self, events, time):
        stamped = []
        for event in events:
            if isinstance(event, CardPlayed):
                self._moves.append(event.move)
            elif isinstance(event, RoundEnded):
                self._moves = []
                event = replace(event, times=(time,) * len(event.moves))
            stamped.append(replace(event, time=time))
        return stamped


def blank_frames():
    start = time.monotonic()
    while True:
        yield Frame.from_bgr(time.monotonic() - start, PICTURE)
        time.sleep(0.04)


def table_config(folder, broker, table="t1", **more):
    layout = load_layout(DEPLOY / "layout.toml")
    journal = folder / f"{table}.journal"
    more = {"rules": RULES, "layout": layout, "storage": StorageConfig(reserve_gb=0.001)} | more
    return TableConfig(table=table, journal=journal, broker=broker, **more)


@contextmanager
def running(config, **options):
    """Run a station on a thread, with blank frames unless it has a camera, and give its Script."""
    script = Script()
    station = Station(config, frames=None if config.camera else blank_frames(), **script.parts(), **options)
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(station.run)
        try:
            while not script.observed and not run.done():
                time.sleep(0.01)
            yield script
        finally:
            station.stop()
            run.result(60)
