"""Seeded rounds under a house's rules, dealt rightly or with a chosen error.

The dealer has a drawing rule of its own and never asks the referee, so that each can check the other.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from table_state.cards import DECK, UNKNOWN, Card
from table_state.moves import DEALER, Action, Move
from table_state.rules import Rules
from table_state.table import Hand, Table
from table_state.totals import count

STOOD_ON_SOFT_17 = "dealer_stood_on_soft_17"
HIT_SOFT_17 = "dealer_hit_soft_17"
STOOD_SHORT = "dealer_stood_short"
OVERDREW = "dealer_overdrew"
DREW_NEEDLESSLY = "dealer_drew_needlessly"

_MOST_HANDS = 3  # a fourth would lie on the next box's cards
_CARDS_A_BOX = 6  # more than a round uses on average


class Collect(NamedTuple):
    """A bust or a paid natural is picked up in mid-round."""

    box: int
    hand: int


@dataclass(frozen=True)
class Round:
    """All that happened, with face-down cards named."""

    steps: tuple[Move | Collect, ...]
    error: str | None

    @property
    def moves(self) -> list[Move]:
        return [step for step in self.steps if isinstance(step, Move)]


def possible_errors(rules: Rules) -> tuple[str, ...]:
    """The finding codes that a dealer can be told to earn at such a table."""
    on_soft_17 = STOOD_ON_SOFT_17 if rules.soft_17 == "hit" else HIT_SOFT_17
    return on_soft_17, STOOD_SHORT, OVERDREW, DREW_NEEDLESSLY


class Dealer:
    """Deals to between one and `players` of `boxes` each round."""

    def __init__(self, rules: Rules, boxes: Sequence[int], seed: int = 0, players: int = 5) -> None:
        if rules.switch or rules.first_cards == "down":
            raise ValueError(f"the simulator cannot deal {rules.name}: it knows no Switch or face-down game")
        self._rules, self._rng = rules, random.Random(seed)
        self._boxes = [box for box in boxes if box <= rules.boxes]
        self._players = min(players, len(self._boxes))
        self._shoe: list[Card] = []

    def deal(self, error: str | None = None) -> Round:
        """The next round. For an error, the cards left in the shoe are reordered until they allow it."""
        if error is not None and error not in (errors := possible_errors(self._rules)):
            raise ValueError(f"{error} cannot happen at {self._rules.name}; choose from {', '.join(errors)}")
        fresh = DECK * self._rules.decks
        shuffle = len(self._shoe) < max(len(fresh) // 4, _CARDS_A_BOX * (self._players + 1))
        attempts = 0
        while True:
            attempts += 1
            shuffle = shuffle or attempts > 5000  # these cards may not allow the error at all
            cards = list(fresh if shuffle else self._shoe)
            self._rng.shuffle(cards)
            players = round(self._rng.triangular(1, self._players, 0.8 * self._players))
            play = _Play(self._rules, cards, error)
            try:
                play.run(sorted(self._rng.sample(self._boxes, players)), shuffle)
            except _EmptyShoe:
                continue
            if play.made == error:
                self._shoe = cards
                return Round(tuple(play.steps), error)


class _EmptyShoe(Exception):
    pass


class _Play:
    """One try at a round. The dealer makes the error if the cards give the chance."""

    def __init__(self, rules: Rules, shoe: list[Card], error: str | None) -> None:
        self.steps: list[Move | Collect] = []
        self.made: str | None = None
        self._rules, self._shoe, self._error = rules, shoe, error
        self._table = Table()
        self._dealer = self._table.dealer

    def run(self, boxes: list[int], shuffle: bool) -> None:
        if shuffle:
            self._do(Move("shuffle"))
            for _ in range(self._rules.burn):
                self._draw("burn", DEALER)
        for box in (*boxes, DEALER, *boxes):
            self._draw("deal", box)
        up = self._dealer.cards[0]
        hole = self._draw("down", DEALER) if self._rules.hole_card else UNKNOWN
        peeked = {"none": (), "ace": (1,)}.get(self._rules.peek, (1, 10))
        if not (up.value in peeked and count([up, hole])[0] == 21):
            for box in boxes:
                self._play_box(box, natural_is_safe=up.value in peeked or up.value not in (1, 10))
        if self._rules.hole_card:
            self._do(Move("show", DEALER, hole))
        hands = [hand for box in self._table.boxes.values() for hand in box.hands]
        if any(count(hand.cards)[0] <= 21 and not hand.natural for hand in hands):
            self._draw_out()
        else:
            self._finish_dead_round(any(hand.natural for hand in hands))

    def _play_box(self, box: int, natural_is_safe: bool) -> None:
        hands = self._table.boxes[box].hands
        if hands[0].natural:
            self.steps += [Collect(box, 0)] if natural_is_safe else []
            return
        for place, hand in enumerate(hands):  # which grows with each split
            while action := self._choose(hand, len(hands)):
                if action == "split":
                    self._do(Move("split", box, hand=place))
                else:
                    self._draw(action, box, place)
            if count(hand.cards)[0] > 21:
                self.steps.append(Collect(box, place))

    def _choose(self, hand: Hand, hands: int) -> Action | None:
        """Something near basic strategy; None is to stand."""
        rules, cards, up = self._rules, hand.cards, self._dealer.cards[0].value
        if len(cards) == 1:
            return "deal"
        if hand.doubled or hand.split_ace:
            return None
        total, soft = count(cards)
        if len(cards) == 2:
            pair = cards[0].value if cards[0].value == cards[1].value else None
            worth_splitting = pair in (1, 8) or (pair in (2, 3, 6, 7, 9) and 2 <= up <= 7)
            if worth_splitting and hands < min(rules.hands_per_box, _MOST_HANDS):
                return "split"
            allowed = total in (rules.double_totals or (total,)) and (
                rules.double_after_split or not hand.split
            )
            if allowed and total in (9, 10, 11) and 2 <= up < total - 1:
                return "double"
        stands_on = 18 if soft else 13 if 2 <= up <= 6 else 17
        return "deal" if total < stands_on else None

    def _draw_out(self) -> None:
        while True:
            total, soft = count(self._dealer.cards)
            soft_17 = soft and total == 17
            must_draw = total < 17 or (soft_17 and self._rules.soft_17 == "hit")
            if soft_17:
                slip = STOOD_ON_SOFT_17 if must_draw else HIT_SOFT_17
            else:
                slip = STOOD_SHORT if must_draw else OVERDREW
            if self._errs(slip, 14 <= total <= 18):  # the totals that people misadd
                must_draw = not must_draw
            if not must_draw:
                return
            self._draw("deal", DEALER)

    def _finish_dead_round(self, natural_waits: bool) -> None:
        # Without a hole card, a card drawn to an ace or a ten may be settling a natural or insurance.
        undecided = not self._rules.hole_card and self._dealer.cards[0].value in (1, 10)
        tempted = not undecided and count(self._dealer.cards)[0] < 17
        if (undecided and natural_waits) or self._errs(DREW_NEEDLESSLY, tempted):
            self._draw("deal", DEALER)

    def _errs(self, error: str, has_chance: bool) -> bool:
        if has_chance and error == self._error and not self.made:
            self.made = error
            return True
        return False

    def _draw(self, action: Action, box: int, hand: int = 0) -> Card:
        if not self._shoe:
            raise _EmptyShoe
        card = self._shoe.pop()
        self._do(Move(action, box, card, hand))
        return card

    def _do(self, move: Move) -> None:
        self._table.apply(len(self.steps), move)
        self.steps.append(move)
