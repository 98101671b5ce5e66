"""A whole simulated table: a dealer, the choreography, a shoe and a camera put together."""

import math
import random
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np

from calibration.layout import parse_layout
from pitwatch.simulator.choreography import choreograph
from pitwatch.simulator.dealer import Dealer, Round
from pitwatch.simulator.errors import dealer_play_errors, possible_errors
from pitwatch.simulator.extras import with_extras
from pitwatch.simulator.faces import Faces
from pitwatch.simulator.look import FELTS, PLAIN, Look
from pitwatch.simulator.motion import Scene
from pitwatch.simulator.renderer import Renderer
from pitwatch.simulator.settling import TOUCHED, WRONG_DEEDS
from pitwatch.simulator.shoe import Shoe
from pitwatch.simulator.style import NEAT, TIDY, Mess, Style
from pitwatch.simulator.tables import LAYOUT_TOML, random_layout
from table_state.felt import Felt
from table_state.notation import write_round
from table_state.rules import Rules
from table_state.table import Hand, Table
from vision.camera.frames import Frame

FPS = 15
MOST_BOXES = 9
_DROPS, _LONGEST_DROP = 0.01, 6  # of frames begin a gap, of up to this many
_LIGHT_STEP = 23  # seconds between sudden changes


def usual_errors(
    rules: Rules, *, dealer_play_only: bool = False, chips: bool = False
) -> Iterator[str | None]:
    """An endless plan: each error in turn, the one on soft 17 first, with two clean rounds after each.

    With `chips`, the first of those two is settled wrongly instead, a loser being paid first.
    """
    settlements = cycle(WRONG_DEEDS if chips else [None])
    for error in cycle(dealer_play_errors(rules) if dealer_play_only else possible_errors(rules)):
        yield from (error, next(settlements), None)


class Simulation:
    """The same seed gives the same table. `players` is the most boxes in play. `chips` brings wagers."""

    def __init__(
        self,
        rules: Rules,
        seed: int = 0,
        players: int = 5,
        mess: Mess = TIDY,
        faces: Faces | None = None,
        look: Look = PLAIN,
        chips: bool = False,
    ) -> None:
        self._chips = chips
        self._rules, self._seed, self._mess, self._faces = rules, seed, mess, faces
        self._rng = rng = random.Random(f"table {seed}")
        other_table = Mess.TABLE in mess or players > 7 or look.tilt is not None
        self.layout_toml = (
            random_layout(min(rules.boxes, MOST_BOXES), rng, look.tilt) if other_table else LAYOUT_TOML
        )
        self.layout = parse_layout(tomllib.loads(self.layout_toml))
        self.felt = Felt(self.layout.dealer, self.layout.boxes)
        self.style = Style.random(rng) if Mess.STYLE in mess else NEAT
        cloth = rng.choice(FELTS[:6]) if Mess.TABLE in mess else FELTS[0]
        self.look = replace(look, felt=look.felt or cloth)
        self._lights = [rng.uniform(0.75, 1.05) for _ in range(17)]
        self._dealer = Dealer(rules, list(self.layout.boxes), seed, players, self.style, mess, chips)
        self._shoe = Shoe(rng, mess)
        self._time = 0.0

    def next_round(self, error: str | None = None) -> tuple[Round, Scene]:
        """Deal a round, with this error in it, to follow the last. Raises ValueError if it cannot be."""
        round_, seed = self._dealer.deal(error), self._rng.random()
        hand_held = self._rules.dealt_from == "hand"

        def danced(start: float) -> Scene:
            return choreograph(
                round_, self.felt, start, random.Random(seed), self.style, self._mess, hand_held
            )

        scene = danced(self._time)
        if Mess.MID_ROUND in self._mess and not self._time:
            scene = danced(-self._rng.choice(scene.draws[-len(scene.draws) // 2 :])[0])
            heard = tuple(draw for draw in scene.draws if draw[0] >= 0)
            scene = replace(scene, start=0, draws=heard, joined_late=True)
        scene = with_extras(scene, self.felt, self.look, random.Random(seed))
        self._time = scene.end
        return round_, replace(scene, draws=()) if hand_held else self._shoe.reporting(scene)

    def frame(self, scene: Scene, time: float) -> Frame:
        """The camera's picture at one moment of a scene."""
        light = 1.0
        if Mess.LIGHT in self._mess:
            light = self._lights[int(time / _LIGHT_STEP) % len(self._lights)] + 0.06 * math.sin(time / 5)
        return self._renderer.frame(time, scene.at(time), light)

    def shutter(self, scene: Scene) -> Iterator[float]:
        """When each frame of a scene is taken, less those that are dropped."""
        rng, drops = random.Random(scene.end), _DROPS if Mess.DROPS in self._mess else 0
        number, end = math.ceil(scene.start * FPS), math.ceil(scene.end * FPS)
        while number < end:
            yield number / FPS
            number += 1 + (rng.randint(1, _LONGEST_DROP) if rng.random() < drops else 0)

    def frames(self, scene: Scene) -> Iterator[Frame]:
        """Every frame of a scene, as fast as they can be drawn."""
        return (self.frame(scene, time) for time in self.shutter(scene))

    def truth(self, rounds: Iterable[tuple[Round, Scene]]) -> dict[str, Any]:
        """What really happened, for scoring. It must never reach a station."""
        reports = [_report(number, *played) for number, played in enumerate(rounds, 1)]
        facts = {"version": 1, "rules": self._rules.name, "seconds": round(self._time, 1), "rounds": reports}
        return facts | ({"chips": True} if self._chips else {})

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.layout, np.random.default_rng(self._seed), self._faces, self.look)


def _report(number: int, round_: Round, scene: Scene) -> dict[str, Any]:
    moves = [*round_.moves, *round_.settlements]
    table, where = Table(moves), {"box": round_.wronged} if round_.wronged else {}
    of_chips = {
        "notices": [{"code": TOUCHED, "box": round_.touched}] if round_.touched else [],
        "innocent": list(scene.innocent),
    }
    return {
        "round": number,
        "start": round(scene.start, 1),
        "end": round(scene.end, 1),
        "dealer": list(map(str, table.dealer.cards)),
        "boxes": [{"box": name, "hands": list(map(_hand, box.hands))} for name, box in table.boxes.items()],
        "findings": [{"code": round_.error} | where] if round_.error else [],
        "notation": write_round(moves),
        "joined_late": scene.joined_late,
        "shoe_fault": scene.shoe_fault,
    } | (of_chips if round_.settlements else {})


def _hand(hand: Hand) -> dict[str, Any]:
    return {"cards": list(map(str, hand.cards))} | ({"settled": hand.settled} if hand.settled else {})
