"""What happens from round to round: shuffles, burns and the cut card."""

from table_state.findings import Finding
from table_state.integrity import DeckWatch
from table_state.moves import Move
from table_state.rules import Rules
from table_state.tracking.choices import PROOF
from table_state.tracking.reading import Reading
from table_state.tracking.spots import NEVER

_SHUFFLE_TAKES = 15.0  # seconds at least, even to swap in cards from a machine


class BetweenRounds:
    """Gives each round to the deck watch, with only what is sure of it."""

    def __init__(self, rules: Rules) -> None:
        self._deck = DeckWatch(rules)
        self._last_round = -NEVER
        self._shuffled: float | None = None

    def shuffled(self, time: float) -> None:
        self._shuffled = time

    def check(self, reading: Reading, *, sure: bool) -> list[Finding]:
        start = min(step.seen for step in reading.steps)
        paused = start - self._last_round > _SHUFFLE_TAKES
        self._last_round = reading.evidence.time
        burns = [Move("burn") for draw in reading.matching.spare if draw.time < start]
        if self._shuffled is not None and self._shuffled < start:
            # Staff may press the button rounds late; the burn is only owed after a pause for the shuffle.
            self._deck.shuffle(burns_seen=paused and sure and reading.shoe_heard)
            self._shuffled = None
        elif paused or burns:
            self._deck.shuffle(inferred=True)  # there may have been one that nobody reported
        if not sure:
            self._deck.shuffle(inferred=True)
            return []
        cut = any(
            piece.face == "cut" and piece.reality > PROOF and piece.seen > start for piece in reading.pieces
        )
        return self._deck.check([*burns, *reading.moves, *[Move("cut")] * cut])
