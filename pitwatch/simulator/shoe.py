"""What a card-reading shoe makes of the cards drawn from it."""

import random
from dataclasses import replace

from pitwatch.simulator.motion import Scene
from pitwatch.simulator.style import Mess
from shoe_driver.log import Read
from table_state.cards import DECK, UNKNOWN

MOST_LAG = 1.2  # seconds, steady at each table
JITTER = 0.08
FAULTS = 0.04  # of rounds


class Shoe:
    def __init__(self, rng: random.Random, mess: Mess) -> None:
        self._rng, self._mess = rng, mess
        self._lag = rng.uniform(0, MOST_LAG)

    def reporting(self, scene: Scene) -> Scene:
        """The scene with its draws as this shoe sends them: perhaps late, and perhaps one amiss."""
        rng, draws, fault = self._rng, list(scene.draws), None
        if Mess.LAG in self._mess:
            draws = [(time + self._lag + rng.uniform(0, JITTER), card) for time, card in draws]
        if Mess.SHOE_FAULTS in self._mess and draws and rng.random() < FAULTS:
            fault = rng.choice(("misread", "unread", "lost"))
            time, card = draws.pop(place := rng.randrange(len(draws)))
            if fault != "lost":
                wrong = rng.choice([other for other in DECK if other != card])
                draws.insert(place, (time, wrong if fault == "misread" else UNKNOWN))
        return replace(scene, draws=tuple(draws), shoe_fault=fault)


def shoe_reads(scene: Scene) -> list[Read]:
    """What a Bee-Tek shoe in its free-dealing mode sends during a scene."""
    return [Read(time, f" [Manual Burn Cards]<Card:{card}> ".encode()) for time, card in scene.draws]
