"""What moves around the cards: arms, chips and furniture, on one clock."""

import random

from pitwatch.simulator.motion import Place, Pose, Thing, Track, angle_of, unit
from pitwatch.simulator.style import Mess
from table_state.cards import DECK, UNKNOWN
from table_state.felt import Felt
from table_state.moves import DEALER

# Millimetres from the up card, in the dealer's own terms: toward the players, and to the dealer's right.
SHOE = -130 - 500j
DECK_IN_HAND = -190 - 170j
RACK = -130 + 500j
SHOULDER = -400
AT_EASE = -200
ARC_CENTRE = -150  # of the bet circles

ABOVE_CARDS = 1000  # a layer
REACH = 0.35  # seconds


class Stage:
    def __init__(
        self, felt: Felt, start: float, rng: random.Random, mess: Mess, hand_held: bool, lean: float = 0
    ) -> None:
        self.now = start
        self.tracks: list[Track] = []
        self._rng, self._arms = rng, Mess.ARMS in mess
        self._origins = {box: complex(*place) for box, place in felt.boxes.items()}
        dealer = complex(*felt.dealer)
        facing = unit(sum(self._origins.values()) / len(self._origins) - dealer)
        aim = dealer + lean * ARC_CENTRE * facing
        self._axes = {box: unit(aim - bet) for box, bet in self._origins.items()} | {DEALER: facing}
        self._origins[DEALER] = dealer
        self._staying: list[Track] = []
        self._busy: dict[int, float] = {}  # until when each box's player has an arm on the felt
        self.shoe = self.pose(DEALER, DECK_IN_HAND if hand_held else SHOE)
        self.rack = self.pose(DEALER, RACK)
        self.put(UNKNOWN if hand_held else "shoe", self.shoe._replace(layer=ABOVE_CARDS))
        self.put("rack", self.rack._replace(layer=ABOVE_CARDS))
        if hand_held:
            self.put("dealer", self._pointing(self.shoe.place))
        self._arm = self.put("dealer", self._pointing(self.pose(DEALER, AT_EASE).place))

    def pose(self, box: int, offset: Place, turn: float = 0) -> Pose:
        """Upright to the players. From a bet, offsets are toward the dealer and to the player's right."""
        axis = self._axes[box]
        return Pose(self._origins[box] + axis * offset, angle_of(axis if box else -axis) + turn)

    def add(self, thing: Thing, pose: Pose) -> Track:
        """A thing that appears now, and goes when its last movement ends."""
        self.tracks.append(track := Track(thing, [(self.now, pose)]))
        return track

    def put(self, thing: Thing, pose: Pose) -> Track:
        """A thing that appears now, and stays to the end."""
        self._staying.append(track := self.add(thing, pose))
        return track

    def close(self) -> None:
        for track in self._staying:
            track.stay(self.now)

    def reach(self, place: Place, seconds: float, *, always: bool = False) -> None:
        """The dealer's hand goes there. At a tidy table only the time passes, unless `always`."""
        if self._arms or always:
            self._arm.move(self.now, seconds, self._pointing(place))
        self.now += seconds

    def withdraw(self, seconds: float = REACH, *, always: bool = False) -> None:
        self.reach(self.pose(DEALER, AT_EASE).place, seconds, always=always)

    def player_reaches(self, box: int, offset: Place, seconds: float, wait: float = 0) -> None:
        """After `wait`, a player's arm comes in and rests there, while play goes on."""
        turn = self._rng.uniform(-15, 15)
        away, there = (self.pose(box, at, turn)._replace(layer=3 * ABOVE_CARDS) for at in (-330, offset))
        self.tracks.append(arm := Track("player", [(self.now + wait, away)]))
        arm.move(self.now + wait, REACH, there)
        arm.move(self.now + wait + REACH + seconds, REACH, away)
        self._busy[box] = max(self._busy.get(box, self.now), arm.keys[-1][0])

    def wait_for(self, *boxes: int) -> None:
        """A dealer does not work under a player's arm."""
        self.now = max([self.now, *(self._busy.get(box, self.now) for box in boxes)])

    def chip(self, box: int, offset: Place) -> None:
        """A player puts a chip down."""
        chip = self.put("chip", self.pose(box, -330)._replace(layer=ABOVE_CARDS))
        chip.move(self.now, REACH, self.pose(box, offset)._replace(layer=ABOVE_CARDS))
        if self._arms:
            self.player_reaches(box, offset + 10, 0.2)

    def spread_deck(self) -> None:
        """A deck is fanned face up across the felt for inspection, and gathered again."""
        radius, seconds = self._rng.uniform(260, 400), self._rng.uniform(4, 8)
        cards = []
        for number, card in enumerate(DECK):
            bearing = 1j ** ((number - 25.5) * 12 / radius)
            pose = self.pose(DEALER, radius * bearing, angle_of(bearing / 1j))._replace(
                turned=1, layer=number
            )
            self.reach(pose.place, 0.03 if number else REACH, always=True)
            cards.append(self.add(card, pose))
        self.withdraw(always=True)
        self.now += seconds
        for track in cards:
            self.reach(track.pose.place, REACH if track is cards[0] else 0.03, always=True)
            track.stay(self.now)
        self.withdraw(always=True)
        self.now += 3

    def _pointing(self, place: Place) -> Pose:
        return Pose(place, angle_of(place - self.pose(DEALER, SHOULDER).place), layer=2 * ABOVE_CARDS)
