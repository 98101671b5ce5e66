"""When a round's shoe has ended, so that surveillance may see the cards that were never shown."""

from collections import deque

from table_state.events import Event, RoundEnded, ShoeShuffled
from table_state.rules import Rules


class Sealing:
    def __init__(self, rules: Rules) -> None:
        self._continuous, self._cards = rules.dealt_from == "continuous-shuffler", 52 * rules.decks
        self._swept = self._ended = 0
        self._sealed: deque[tuple[int, int]] = deque()  # each round, with the number of cards in it

    def unseals(self, event: Event) -> int:
        """The last round that this event shows to be of a finished shoe, or 0."""
        if isinstance(event, ShoeShuffled):
            return self._swept
        if not isinstance(event, RoundEnded):
            return 0
        # A round that ended in doubt may still be lying there, hole card and all, until another has ended.
        self._swept, self._ended = self._ended if event.report.reason else event.round, event.round
        if self._continuous:
            return self._swept
        # Nobody may report the shuffle, but there has been one once more cards have come than a shoe holds.
        hands = [event.report.dealer, *(hand.cards for box in event.report.boxes for hand in box.hands)]
        self._sealed.append((event.round, 0 if event.report.reason else sum(map(len, hands))))
        over = 0
        while sum(cards for _, cards in self._sealed) - self._sealed[0][1] > self._cards:
            over, _ = self._sealed.popleft()
        return over
