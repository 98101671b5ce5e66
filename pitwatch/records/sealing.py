"""When a round's shoe has ended, so that surveillance may see the cards that were never shown."""

from collections import deque

from table_state.events import Event, RoundEnded, RoundStarted, ShoeShuffled
from table_state.rules import Rules


class Sealing:
    """Staff can be wrong about a shuffle, so nothing is unsealed until the felt has been seen swept."""

    def __init__(self, rules: Rules) -> None:
        self._continuous, self._cards = rules.dealt_from == "continuous-shuffler", 52 * rules.decks
        self._ended = self._finished = 0  # the last round; the last that is of a finished shoe
        self._is_bare = False
        self._sealed: deque[tuple[int, int]] = deque()  # each round, with the number of cards in it

    def unseals(self, event: Event) -> int:
        """The last round that may be unsealed at this event, or 0."""
        match event:
            case RoundStarted():
                self._is_bare = False
            case ShoeShuffled():
                self._finished = self._ended
            case RoundEnded():
                # A round that ended in doubt may still be lying there, hole card and all.
                self._ended, self._is_bare = event.round, not event.report.reason
                self._finished = max(self._finished, event.round if self._continuous else self._outrun(event))
        return self._finished if self._is_bare else 0

    def _outrun(self, end: RoundEnded) -> int:
        """Reported or not, there has been a shuffle once more cards have come than a shoe holds."""
        hands = [end.report.dealer, *(hand.cards for box in end.report.boxes for hand in box.hands)]
        self._sealed.append((end.round, 0 if end.report.reason else sum(map(len, hands))))
        over = 0
        while sum(cards for _, cards in self._sealed) - self._sealed[0][1] > self._cards:
            over, _ = self._sealed.popleft()
        return over
