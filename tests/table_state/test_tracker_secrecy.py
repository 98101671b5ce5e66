"""Nothing public may depend on a card that is still face down, even when its back is taken for a face."""

import random

import pytest

from benchmarks.harness.felt_script import D, Script
from table_state.cards import DECK, RANKS, SUITS
from table_state.observations import Seen

SECRETS = [str(card) for card in DECK[::5]]


class Published(Script):
    """Keeps everything that a station would publish, probabilities included."""

    def __init__(self, *arguments, **options):
        self.public = []
        super().__init__(*arguments, **options)

    def say(self, observation):
        before = len(self.events)
        super().say(observation)
        self.public += [repr(event) + getattr(event, "memory", "") for event in self.events[before:]]
        self.public.append((self.tracker.view(), self.tracker.trouble))

    def misread(self, spot, rng):
        """The back there is read as a face, of which the reader is more or less unsure."""
        at, angle, since = self.lying[spot]
        self.lying[ghost := 1000 + spot] = self.lying[spot]
        sharpness, presence = rng.choice((0, 1, 3)), rng.choice((0.6, 0.9, 1))
        ranks, suits = ([rng.random() ** sharpness for _ in names] for names in (RANKS, SUITS))
        odds = [tuple(each / sum(weights) for each in weights) for weights in (ranks, suits)]
        for _ in range(rng.randint(1, 3)):
            self.say(Seen(self.time, ghost, (at.real, at.imag), angle, "up", *odds, presence, since))
            self.wait(0.1)


def played(seed, secret):
    """A round in which one card stays face down to the end: the hole card, or a double's."""
    rng, table = random.Random(seed), Published(shoe=True)
    cards = [card for card in map(str, rng.sample(DECK, 30)) if card not in SECRETS]
    is_double, hole_first, back_is_seen = (rng.random() < 0.4 for _ in range(3))

    def back(box, read, **how):
        spot = table.deal(box, "??", read=read, **how) if back_is_seen else unseen(box, read, **how)
        if read is secret and rng.random() < 0.8:
            table.wait(rng.choice((0, 2)))
            table.misread(spot, rng)

    def unseen(box, read, turn=0):
        table.draw(read)
        hand = table.hands.setdefault((box, 0), [])
        at, angle = table.place(box, len(hand))
        hand.append(spot := 500 + box)
        table.lying[spot] = at, (angle + turn) % 180, table.time
        return spot

    for is_hole in (hole_first, not hole_first):
        for box in (1, 2):
            table.deal(box, cards.pop(), rival="7", doubt=rng.choice((0, 0, 0.3)))
        back(D, cards.pop() if is_double else secret) if is_hole else table.deal(D, cards.pop())
    table.wait(2)
    if is_double:
        back(1, secret, turn=90)
    for _ in range(rng.randint(0, 2)):
        table.deal(2, cards.pop(), rival="4", doubt=rng.choice((0, 0.3)))
    table.sweep(after=4)
    table.wait(16)
    return table


@pytest.mark.parametrize("seed", range(16))
def test_rounds_that_differ_only_in_a_face_down_card_look_the_same(seed):
    first, *others = (played(seed, secret) for secret in random.Random(seed).sample(SECRETS, 4))
    assert first.rounds
    for other in others:
        assert other.public == first.public


def test_a_card_whose_read_was_lost_does_not_take_the_hole_cards():
    def published(hole):
        table = Published(shoe=True)
        for box, card in ((2, "TS"), (4, "9C"), (D, "TD"), (2, "4D")):
            table.deal(box, card)
        table.draw(None)
        table.deal(D, "??", read=hole)
        table.hands[4, 0].append(table.lay("6H", *table.place(4, 1), hidden_for=1.2, rival="8", doubt=0.3))
        table.wait(2)
        for box, card in ((2, "QD"), (4, "KD"), (4, "2S")):
            table.deal(box, card)
            table.wait(2)
        table.sweep()
        table.wait(16)
        return table.public

    assert published("8H") == published("3S")
