"""When a round's shoe has ended, so that surveillance may see the cards that were never shown.

Staff can be wrong about a shuffle, so their word alone unseals nothing. The cards that follow must bear it
out, or the table must then stand idle.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from pitwatch.messaging.payloads import RoundEnded, RoundStarted, Sequenced, ShoeShuffled
from pitwatch.messaging.topics import TOPICS
from pitwatch.records.archive import Archive
from table_state.observations import Drawn, Observation, Sensor
from table_state.rules import Rules

IDLE = 1800.0  # seconds without a card after a shuffle, by when no shoe is still in play
_SURPLUS = 3  # copies too many that prove a shuffle; fewer could be misreads
_RECALLED = 250  # rounds: two shoes of eight decks, dealt to one player


class _Round(NamedTuple):
    number: int
    cards: list[str]
    follows_shuffle: bool


class Sealing:
    """Give it the observations and the `events` messages, in order, and ask `unsealed` after them."""

    def __init__(self, rules: Rules) -> None:
        self._continuous, self._decks = rules.dealt_from == "continuous-shuffler", rules.decks
        self._rounds: list[_Round] = []  # the latest
        self._finished = self._idled = 0  # the last round of a finished shoe: by the cards, and by idleness
        self._is_bare = self._is_playing = self._is_shuffled = self._is_blind = False
        self._quiet_since: float | None = None

    @classmethod
    def resumed(cls, rules: Rules, archive: Archive) -> Self:
        """As it stood when the journal's last run ended, so that a shoe can end across a restart."""
        sealing = cls(rules)
        first = archive.highest(
            "SELECT min(number) FROM records WHERE round = ?", archive.last_round() - _RECALLED
        )
        for row in archive.rows("events", first=first):
            if row.is_whole and row.body and '"type":"card_played"' not in row.body:
                sealing.tell(TOPICS["events"].payload.validate_json(row.body))
        return sealing

    @property
    def unsealed(self) -> int:
        """The last round that may be unsealed now. The cards unseal none until the felt has been swept."""
        return max(self._idled, self._finished if self._is_bare else 0)

    def hear(self, observation: Observation) -> None:
        if isinstance(observation, Sensor) and observation.sensor == "camera":
            self._is_blind = not observation.ok
        if self._is_blind or self._is_playing or not self._is_shuffled or isinstance(observation, Drawn):
            self._quiet_since = None
        elif self._quiet_since is None:
            self._quiet_since = observation.time
        elif self._rounds and observation.time - self._quiet_since >= IDLE:
            self._idled = self._rounds[-1].number

    def tell(self, message: Sequenced) -> None:
        match message:
            case RoundStarted():
                self._is_bare, self._is_playing = False, True
            case ShoeShuffled():
                self._is_shuffled, self._quiet_since = True, None
            case RoundEnded(round=number, report=report):
                hands = [report.dealer, *(hand.cards for box in report.boxes for hand in box.hands)]
                # A round that ended in doubt may hold cards twice, and may still be lying there.
                cards = [] if report.reason else [card for hand in hands for card in hand]
                self._rounds = [*self._rounds[-_RECALLED:], _Round(number, cards, self._is_shuffled)]
                self._is_bare, self._is_playing, self._is_shuffled = not report.reason, False, False
                over = number if self._continuous else max(self._outrun(), self._borne_out())
                self._finished = max(self._finished, over)

    def _outrun(self) -> int:
        """Reported or not, there has been a shuffle once more cards have come than a shoe holds."""
        since = 0
        for each in reversed(self._rounds):
            if since > 52 * self._decks:
                return each.number
            since += len(each.cards)
        return 0

    def _borne_out(self) -> int:
        """The rounds between two shuffles are over, if one shoe could hold them but not also those since."""
        starts = [place for place, each in enumerate(self._rounds) if each.follows_shuffle][-2:]
        if len(starts) < 2:
            return 0
        shoe, and_since = self._rounds[starts[0] : starts[1]], self._rounds[starts[0] :]
        surplus = self._surplus(shoe)
        is_proved = surplus < _SURPLUS and self._surplus(and_since) - surplus >= _SURPLUS
        return shoe[-1].number if is_proved else 0

    def _surplus(self, rounds: Sequence[_Round]) -> int:
        """How many of their cards one shoe could not have held."""
        cards: Iterable[str] = (card for each in rounds for card in each.cards if "?" not in card)
        return sum(max(copies - self._decks, 0) for copies in Counter(cards).values())
