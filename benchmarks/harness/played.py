"""Whole games through a real station and the real tracker, from hand-written looks at the felt."""

import threading
import time
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks.harness import felt_script
from benchmarks.harness.broker import free_port
from benchmarks.harness.cable import Cable
from benchmarks.harness.scripted import DEPLOY, table_config
from pitwatch.layouts import load_layout
from pitwatch.messaging.settings import Broker
from pitwatch.records import sealing
from pitwatch.station.config import ShoeConfig
from pitwatch.station.live import Station
from table_state.observations import Drawn, Sensor, Shuffled, Tick
from vision.camera.frames import Frame

IDLE = 4.0  # seconds, so that a `shuffle` and a `rest` stand for a table that has closed
LAYOUT = replace(
    load_layout(DEPLOY / "layout.toml"), dealer=felt_script.FELT.dealer, boxes=felt_script.FELT.boxes
)


class Game(felt_script.Script):
    """Keeps what the sensors would report, instead of judging it."""

    def __init__(self):
        self.said = []
        super().__init__(shoe=True)

    def say(self, observation):
        if not isinstance(observation, Tick):
            self.said.append(observation)

    def clean(self, hole="8S"):
        self.first_deal("KD", hole, b1="TS 9H")
        self.turn_up(hole)
        self.sweep()
        return self

    def soft_17(self):
        self.first_deal("6D", "AS", b1="TS 8H")
        self.turn_up("AS")
        self.sweep(after=4)
        return self

    def never_shown(self, hole="QH"):
        """The only player busts, and the hole card goes to the rack face down."""
        self.first_deal("7D", hole, b1="TS 6H")
        self.deal(1, "KC")
        self.collect(1)
        self.sweep()
        self.wait(1)  # until it is clear that the dealer has not just picked the cards up to peek
        return self

    def rest(self):
        self.wait(5)
        return self

    def shuffle(self):
        self.say(Shuffled(self.time))
        self.wait(1)
        return self


def picture(moment):
    """A frame whose brightness tells its time, in tenths of a second, to within 20 seconds."""
    grey = np.full((45, 80), 128, np.uint8)
    return Frame(moment, np.full((90, 160), 20 + round(moment * 10) % 200, np.uint8), grey, grey)


class Player:
    """A game as frames, the watcher of those frames, and a shoe's bytes, as fast as they are taken."""

    def __init__(self, game, cable=None, pause=0.002):
        self.game, self.cable, self.pause, self.now = game, cable, pause, 0.0
        self._looks = [each for each in game.said if not (cable and isinstance(each, Drawn))]
        self._heard = threading.Event()

    def clock(self):
        if threading.current_thread().name.startswith("shoe"):
            self._heard.set()
        return self.now

    def frames(self):
        draws = [each for each in self.game.said if self.cable and isinstance(each, Drawn)]
        for tenth in range(round(self.game.time * 10) + 1):
            self.now = tenth / 10
            while draws and draws[0].time <= self.now:
                self._heard.clear()
                self.cable.send(f"<Card:{draws.pop(0).card}>".encode())
                assert self._heard.wait(30)
                time.sleep(0.01)
            yield picture(self.now)
            time.sleep(self.pause)

    def see(self, frame):
        due = sum(each.time <= frame.time + 1e-6 for each in self._looks)
        looks, self._looks = self._looks[:due], self._looks[due:]
        return [
            each for each in looks if not (self.cable and isinstance(each, Sensor) and each.sensor == "shoe")
        ]

    def station(self, config, frames=None):
        return Station(config, frames=frames or self.frames(), clock=self.clock, make_watcher=lambda _: self)


def play(game, folder, broker=None, **more):
    """Run a station through the game, its shoe on a real pseudo-terminal, and give its settings."""
    cable = Cable(folder / "shoe")
    try:
        shoe = ShoeConfig(port=str(cable.link), protocol="bee-tek")
        config = table_config(folder, broker or Broker(port=free_port()), layout=LAYOUT, shoe=shoe, **more)
        with patch.object(sealing, "IDLE", IDLE):
            Player(game, cable).station(config).run()
    finally:
        cable.unplug()
    return config
