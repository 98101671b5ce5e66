"""Seeded rounds under a house's rules, from shoe to shoe, dealt rightly or with a chosen error."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from pitwatch.simulator.errors import possible_errors
from pitwatch.simulator.play import EmptyShoe, Play, Step
from pitwatch.simulator.settling import TOUCHED, WRONG_DEEDS, settlements, with_error
from pitwatch.simulator.style import NEAT, TIDY, Mess, Style
from table_state.cards import Card
from table_state.moves import Move
from table_state.rules import Rules

_CARDS_A_BOX = 4  # behind the cut card: more than a round uses on average
_STRAY_BURNS = 0.04  # of rounds, as at a change of dealer
_TRIES = 3000


@dataclass(frozen=True)
class Round:
    """All that happened, with face-down cards named."""

    steps: tuple[Step, ...]
    error: str | None
    settlements: tuple[Move, ...] = ()  # what the dealer does with each hand's wagers, if there are any
    wronged: int | None = None  # the box that is settled wrongly
    touched: int | None = None  # and the one whose player adds to a wager, or pinches it

    @property
    def moves(self) -> list[Move]:
        return [step for step in self.steps if isinstance(step, Move)]


class Dealer:
    """Deals to between one and `players` of `boxes` each round."""

    def __init__(
        self,
        rules: Rules,
        boxes: Sequence[int],
        seed: int = 0,
        players: int = 5,
        style: Style = NEAT,
        mess: Mess = TIDY,
        chips: bool = False,
    ) -> None:
        self._chips = chips
        self._rules, self._rng, self._style, self._mess = rules, random.Random(seed), style, mess
        boxes = [box for box in boxes if box <= rules.boxes]
        pairs = [(box, box + 1) for box in boxes if box % 2 and box + 1 in boxes]
        self._seats: Sequence[tuple[int, ...]] = pairs if rules.switch else [(box,) for box in boxes]
        self._players = min((players + 1) // 2 if rules.switch else players, len(self._seats))
        self._fresh = rules.deck * rules.decks
        self._continuous = rules.dealt_from == "continuous-shuffler"
        behind = max(len(self._fresh) // 4, _CARDS_A_BOX * (min(players, len(boxes)) + 1))
        self._cut = 0 if self._continuous else min(behind, len(self._fresh) * 3 // 4)
        self._shoe: list[Card] = []

    def deal(self, error: str | None = None) -> Round:
        """The next round. For an error, the cards left in the shoe are tried until they allow it."""
        of_chips = (*WRONG_DEEDS, TOUCHED) if self._chips else ()
        if error is not None and error not in (errors := (*possible_errors(self._rules), *of_chips)):
            raise ValueError(f"{error} cannot happen at {self._rules.name}; choose from {', '.join(errors)}")
        spent = not self._shoe or len(self._shoe) < self._cut + (self._rules.cut_card_first == "shuffle")
        stray = Mess.BURNS in self._mess and self._rng.random() < _STRAY_BURNS
        for attempt in range(2 * _TRIES):
            shuffle = spent or attempt > _TRIES  # the cards that are left may not allow the error at all
            cards = list(self._fresh if shuffle or self._continuous else self._shoe)
            play = Play(self._rules, self._style, self._rng, cards, self._cut, error)
            try:
                play.run(self._boxes(), shuffle, self._rules.burn if shuffle else int(stray))
            except EmptyShoe:
                continue
            is_made = play.made == error or (error in of_chips and not play.made)
            if is_made and (round_ := self._settled(Round(tuple(play.steps), error))):
                self._shoe = cards
                return round_
        raise ValueError(f"no round of {self._rules.name} at this table allows {error or 'a clean deal'}")

    def _settled(self, round_: Round) -> Round | None:
        """None if these cards give no chance of its error."""
        if not self._chips:
            return round_
        deeds, error = settlements(round_.moves, self._rules), round_.error
        if error == TOUCHED:
            return Round(round_.steps, None, tuple(deeds), touched=self._rng.choice(deeds).box)
        if error is None or error not in WRONG_DEEDS:
            return Round(round_.steps, error, tuple(deeds))
        wrong = with_error(round_.moves, deeds, error, self._rules, self._rng)
        return wrong and Round(round_.steps, error, tuple(wrong[0]), wrong[1])

    def _boxes(self) -> list[int]:
        count = round(self._rng.triangular(1, self._players, 0.8 * self._players))
        if Mess.CROWDED in self._mess and self._rng.random() < 0.5:
            first = self._rng.randint(0, len(self._seats) - count)
            seats = self._seats[first : first + count]
        else:
            seats = self._rng.sample(self._seats, count)
        return sorted(box for seat in seats for box in seat)
