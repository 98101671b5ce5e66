"""What a camera and a shoe would report, written by hand a card at a time."""

import cmath
import math
from itertools import count

from table_state.cards import RANKS, SUITS, parse_card
from table_state.events import Alert, RoundEnded, Withdrawal
from table_state.felt import Felt
from table_state.observations import Clear, Covered, Drawn, Gone, Seen, Sensor, Tick
from table_state.rules import PROFILES
from table_state.tracker import Tracker

D = 0
_HUB = 750 + 60j
_CIRCLES = {box: _HUB + cmath.rect(700, math.radians(10 + 20 * box)) for box in range(1, 8)}
FELT = Felt((750, 250), {box: (at.real, at.imag) for box, at in _CIRCLES.items()})


def odds(names, name, rival=None, doubt=0.0):
    return tuple(1 - doubt if n == name else doubt if n == rival else 1e-6 for n in names)


class Script:
    """Each call moves the clock on and feeds the tracker."""

    def __init__(self, rules="us-shoe", shoe=False, **options):
        self.tracker = Tracker(PROFILES[rules] if isinstance(rules, str) else rules, FELT, **options)
        self.events, self.time, self.shoe = [], 0.0, shoe
        self.lying, self.hidden, self.hands = {}, set(), {}
        self._numbers, self._faces = count(1), {}
        if shoe:
            self.say(Sensor(0, "shoe", True))
        self.wait(1)

    def say(self, observation):
        self.events += self.tracker.observe(observation)

    def wait(self, seconds):
        for _ in range(math.ceil(seconds / 0.1)):
            self.time += 0.1
            self.say(Tick(self.time))

    def place(self, box, depth, aside=0):
        if box == D:
            return complex(*FELT.dealer) - 72 * depth, 90
        ahead = (_HUB - _CIRCLES[box]) / 700
        at = _CIRCLES[box] + ahead * complex(100 + 30 * depth, aside + 15 * depth)
        return at, math.degrees(cmath.phase(ahead)) % 180

    def look(self, spot, card, rival=None, doubt=0.0, presence=1.0):
        at, angle, since = self.lying[spot]
        face, ranks, suits = "down", (), ()
        if card != "??":
            rank, suit = parse_card(card)
            face, ranks, suits = "up", odds(RANKS, rank, rival, doubt), odds(SUITS, suit)
        self.say(Seen(self.time, spot, (at.real, at.imag), angle, face, ranks, suits, presence, since))

    def lay(self, card, at, angle, hidden_for=0.3, **look):
        spot = next(self._numbers)
        self.lying[spot] = at, angle, None if hidden_for is None else self.time - hidden_for
        self._faces[spot] = card, look
        nearby = [other for other, (there, _, _) in self.lying.items() if abs(there - at) < 60]
        for _ in range(2):
            for other in nearby:  # the camera reads a whole hand at a time
                if other == spot or self._faces[other][0] != "??":
                    self.look(other, self._faces[other][0], **self._faces[other][1])
            self.wait(0.1)
        self.survey()
        return spot

    def survey(self):
        self.say(Clear(self.time, tuple(spot for spot in self.lying if spot not in self.hidden)))

    def draw(self, card):
        if self.shoe and card:
            self.say(Drawn(self.time, card))
        self.wait(0.6)

    def deal(self, box, card, read=..., aside=0, turn=0, **look):
        """`read` is what the shoe says, if not the card itself; None is a lost message."""
        self.draw(card if read is ... else read)
        hand = self.hands.setdefault((box, aside), [])
        at, angle = self.place(box, len(hand), aside)
        hand.append(self.lay(card, at, (angle + turn) % 180, **look))
        return hand[-1]

    def first_deal(self, up, hole=None, **boxes):
        """`first_deal("6D", "AS", b1="TS 8H")`"""
        hands = {int(name[1:]): cards.split() for name, cards in boxes.items()}
        for box, cards in hands.items():
            self.deal(box, cards[0])
        self.deal(D, up)
        for box, cards in hands.items():
            self.deal(box, cards[1])
        if hole:
            self.deal(D, "??", read=hole)
        self.wait(2)

    def remove(self, *spots):
        for spot in spots:
            del self.lying[spot]
            self.say(Gone(self.time, spot))

    def turn_up(self, card, box=D, depth=1):
        hand = self.hands[box, 0]
        at, angle, _ = self.lying[hand[depth]]
        self.say(Covered(self.time, hand[depth]))
        self.wait(0.2)
        hand.append(hand[depth])  # it goes when the card that covers it does
        hand[depth] = self.lay(card, at, angle, hidden_for=5)
        self.hands.setdefault((box, "under"), []).append(hand.pop())
        self.wait(0.3)

    def move(self, spot, card, box, aside=0, depth=0):
        self.remove(spot)
        self.wait(0.3)
        return self.lay(card, *self.place(box, depth, aside))

    def split(self, box, first, second):
        spots = self.hands.pop((box, 0))
        for spot, card, aside in zip(spots, (first, second), (-45, 45), strict=True):
            self.hands[box, aside] = [self.move(spot, card, box, aside)]

    def collect(self, box, aside=0):
        self.wait(1)
        self.remove(*self.hands.pop((box, aside)))
        self.wait(1)

    def sweep(self, after=1):
        """Pick everything up, and give the round's report."""
        self.wait(after)
        for _, hand in sorted(self.hands.items(), key=lambda item: -item[0][0]):
            self.remove(*hand)
            self.wait(0.2)
        self.remove(*list(self.lying))
        self.hands, self.hidden = {}, set()
        self.wait(2)
        return self.rounds[-1].report if self.rounds else None

    @property
    def rounds(self):
        return [event for event in self.events if isinstance(event, RoundEnded)]

    @property
    def alerts(self):
        """`code`, `code?` for a warning, and `withdrawn`."""
        return [
            "withdrawn" if isinstance(event, Withdrawal) else event.finding.code + "?" * event.provisional
            for event in self.events
            if isinstance(event, Alert | Withdrawal)
        ]


def hands(report):
    named = {box.box: [" ".join(map(str, hand.cards)) for hand in box.hands] for box in report.boxes}
    return named | {D: " ".join(map(str, report.dealer))}


def codes(report):
    return [finding.code for finding in report.findings]
