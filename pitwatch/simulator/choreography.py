"""How a dealer lays a round on the felt: where each card goes, and when."""

import cmath
import math
import random

from pitwatch.simulator.dealer import Collect, Round
from pitwatch.simulator.motion import Place, Pose, Scene, Thing, Track
from table_state.cards import Card
from table_state.felt import Felt
from table_state.moves import DEALER, Move

# Millimetres. From a bet, the real part is toward the dealer and the imaginary to the player's right.
FIRST_CARD = 100
STEP = 25 + 16j  # leaves both indices of the card beneath showing
SPLIT = 45j
# From the up card, in the dealer's own terms: toward the players, and to the dealer's right.
ROW = 72j
SHOE = -130 - 500j
RACK = -130 + 500j
ARM_LENGTH = 900

# Seconds.
TRAVEL = 0.4
TURN = 0.25
BETWEEN_CARDS = 0.15
THINKING = (0.5, 1.2)
SETTLING = 3.0
BEFORE_ROUND = 0.5
AFTER_ROUND = 2.5


def choreograph(round_: Round, felt: Felt, start: float, rng: random.Random) -> Scene:
    """Set a round in motion from `start`. The felt is bare at both ends."""
    dance = _Dance(felt, start, rng)
    for step in round_.steps:
        if isinstance(step, Collect):
            dance.collect(step)
        else:
            dance.play(step)
    return dance.finish()


def _angle(direction: Place) -> float:
    """Of a thing whose top points this way."""
    return math.degrees(cmath.phase(direction * 1j))


def _unit(direction: Place) -> Place:
    return direction / abs(direction)


class _Dance:
    def __init__(self, felt: Felt, start: float, rng: random.Random) -> None:
        self._rng, self._start, self._now = rng, start, start + BEFORE_ROUND
        self._dealer = complex(*felt.dealer)
        self._bets = {box: complex(*place) for box, place in felt.boxes.items()}
        self._ahead = _unit(sum(self._bets.values()) / len(self._bets) - self._dealer)
        self._shoe, self._rack = (
            Pose(self._dealer + self._ahead * offset, _angle(-self._ahead)) for offset in (SHOE, RACK)
        )
        self._hands: dict[int, list[list[Track]]] = {}
        self._cards: list[Track] = []
        self._arms: list[Track] = []
        self._draws: list[tuple[float, Card]] = []

    def play(self, move: Move) -> None:
        if move.action == "burn":
            self._draw(move.card, self._rack)
            self._now += TRAVEL
        elif move.action == "show":
            self._think()
            self._turn(next(card for card in self._hand(move) if not card.pose.turned))
        elif move.action == "split":
            self._think()
            self._split(move)
        elif move.action in ("deal", "down", "double"):
            self._deal(move)
        elif move.action != "shuffle":  # which happens out of view
            raise ValueError(f"no movement is known for {move}")

    def collect(self, hand: Collect) -> None:
        self._now += SETTLING / 2
        self._sweep(self._hands[hand.box][hand.hand])

    def finish(self) -> Scene:
        self._now += SETTLING / 2
        self._pass_arm()
        for box in sorted(self._hands, reverse=True):  # right to left, and the dealer's own last
            for hand in reversed(self._hands[box]):
                self._sweep(hand)
        end = self._now + AFTER_ROUND

        def still(thing: Thing, pose: Pose) -> Track:
            return Track(thing, [(self._start, pose), (end, pose)])

        chips = [still("chip", Pose(self._bets[box])) for box in self._hands if box != DEALER]
        tracks = (*chips, *self._cards, still("shoe", self._shoe), still("rack", self._rack), *self._arms)
        return Scene(self._start, end, tracks, tuple(self._draws))

    def _hand(self, move: Move) -> list[Track]:
        return self._hands.setdefault(move.box, [[]])[move.hand]

    def _deal(self, move: Move) -> None:
        hand = self._hand(move)
        if len(hand) >= 2:
            self._think()
        pose = self._spot(move.box, move.hand, len(hand))
        if move.action == "double":
            pose = pose._replace(angle=pose.angle + 90)
        hand.append(self._draw(move.card, pose))
        if move.action != "down":
            self._turn(hand[-1])
        self._now += BETWEEN_CARDS

    def _spot(self, box: int, hand: int, card: int) -> Pose:
        """Where a hand's card lies, give or take what a person's hand does."""
        if box == DEALER:
            facing = -self._ahead
            place = self._dealer + self._ahead * ROW * card
        else:
            facing = _unit(self._dealer - self._bets[box])
            aside = SPLIT * (len(self._hands[box]) - 1 - 2 * hand)
            place = self._bets[box] + facing * (FIRST_CARD + aside + STEP * card)
        slip = complex(self._rng.uniform(-2, 2), self._rng.uniform(-2, 2))
        return Pose(place + slip, _angle(facing) + self._rng.uniform(-3, 3))

    def _draw(self, card: Card, to: Pose) -> Track:
        track = Track(card, [(self._now, self._shoe), (self._now + TRAVEL, to)])
        self._cards.append(track)
        self._draws.append((self._now, card))
        self._now += TRAVEL
        return track

    def _turn(self, card: Track) -> None:
        card.move(self._now, TURN, card.pose._replace(turned=1))
        self._now += TURN

    def _split(self, move: Move) -> None:
        hands = self._hands[move.box]
        hands.insert(move.hand + 1, [hands[move.hand].pop()])
        for number, hand in enumerate(hands):
            for place, card in enumerate(hand):
                card.move(
                    self._now, TRAVEL, card.pose._replace(place=self._spot(move.box, number, place).place)
                )
        self._now += 2 * TRAVEL

    def _sweep(self, hand: list[Track]) -> None:
        for card in hand:
            card.move(self._now, TRAVEL, self._rack._replace(turned=card.pose.turned))
        self._now += TRAVEL if hand else 0
        hand.clear()

    def _pass_arm(self) -> None:
        """Reach over each bet in turn, as if paying or taking it."""
        shoulder = self._dealer - 400 * self._ahead
        bets = [self._bets[box] for box in sorted(self._hands, reverse=True) if box != DEALER]
        arm = Track("arm")
        for number, hand in enumerate([shoulder + self._ahead, *bets, shoulder + self._ahead]):
            reach = _unit(hand - shoulder)
            angle = _angle(self._ahead) + math.degrees(cmath.phase(reach / self._ahead))
            self._now += TRAVEL if number else 0
            arm.keys.append((self._now, Pose(hand - reach * ARM_LENGTH / 2, angle)))
        self._arms.append(arm)

    def _think(self) -> None:
        self._now += self._rng.uniform(*THINKING)
