"""A whole simulated table: a dealer, the choreography and a camera put together."""

import math
import random
import tomllib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

import numpy as np

from calibration.layout import parse_layout
from pitwatch.simulator.choreography import choreograph
from pitwatch.simulator.dealer import Dealer, Round, possible_errors
from pitwatch.simulator.motion import Scene
from pitwatch.simulator.renderer import Renderer
from shoe_driver.log import Read
from table_state.felt import Felt
from table_state.rules import Rules
from table_state.table import Table
from vision.frames import Frame

FPS = 15
LAYOUT_TOML = files(__package__).joinpath("layout.toml").read_text(encoding="utf-8")


def usual_errors(rules: Rules) -> Iterator[str | None]:
    """An endless plan: each error in turn, the one on soft 17 first, with two clean rounds after each."""
    while True:
        for error in possible_errors(rules):
            yield from (error, None, None)


class Simulation:
    """Raises ValueError for a game that it cannot deal. The same seed gives the same table."""

    def __init__(self, rules: Rules, seed: int = 0, players: int = 5) -> None:
        self.layout = parse_layout(tomllib.loads(LAYOUT_TOML))
        self._rules, self._rng = rules, random.Random(seed)
        self._dealer = Dealer(rules, list(self.layout.boxes), seed, players)
        self._renderer = Renderer(self.layout, np.random.default_rng(seed))
        self._time = 0.0

    def next_round(self, error: str | None = None) -> tuple[Round, Scene]:
        """Deal a round, with this error in it, to follow the last."""
        round_ = self._dealer.deal(error)
        scene = choreograph(round_, Felt(self.layout.dealer, self.layout.boxes), self._time, self._rng)
        self._time = scene.end
        return round_, scene

    def frame(self, scene: Scene, time: float) -> Frame:
        """The camera's picture at one moment of a scene."""
        return self._renderer.frame(time, scene.at(time))

    def frames(self, scene: Scene) -> Iterator[Frame]:
        """Every frame of a scene, as fast as they can be drawn."""
        for number in range(math.ceil(scene.start * FPS), math.ceil(scene.end * FPS)):
            yield self.frame(scene, number / FPS)

    def truth(self, rounds: Iterable[tuple[Round, Scene]]) -> dict[str, Any]:
        """What really happened, for scoring. It must never reach a station."""
        reports = [_report(number, *played) for number, played in enumerate(rounds, 1)]
        return {"version": 1, "rules": self._rules.name, "seconds": round(self._time, 1), "rounds": reports}


def shoe_reads(scene: Scene) -> list[Read]:
    """What a Bee-Tek shoe in its free-dealing mode sends during a scene."""
    return [Read(time, f" [Manual Burn Cards]<Card:{card}> ".encode()) for time, card in scene.draws]


def _report(number: int, round_: Round, scene: Scene) -> dict[str, Any]:
    table = Table(round_.moves)
    return {
        "round": number,
        "start": round(scene.start, 1),
        "end": round(scene.end, 1),
        "dealer": list(map(str, table.dealer.cards)),
        "boxes": [
            {"box": name, "hands": [{"cards": list(map(str, hand.cards))} for hand in box.hands]}
            for name, box in table.boxes.items()
        ],
        "findings": [{"code": round_.error}] if round_.error else [],
    }
