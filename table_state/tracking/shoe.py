"""Pairing the shoe's reads with an account's cards, without giving away one that may be face down."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import pairwise
from statistics import median

from table_state.cards import RANKS, SUITS, UNKNOWN, Card
from table_state.moves import DEALER
from table_state.tracking.evidence import Draw, Evidence
from table_state.tracking.faces import Face
from table_state.tracking.hands import PLAY
from table_state.tracking.order import Played
from table_state.tracking.parameters import GIVEN, OVERLAPPING, Term
from table_state.tracking.spots import NEVER

# Seconds.
_USUAL_LAG = 0.5  # from the read to the first look at the card; a slow line makes it negative
_SLACK = 1.0  # by which one card's lag may differ from the round's
IN_FLIGHT = 2.5  # for which a read or a card may still be waiting for the other
_SURE = 0.99  # of a face, for it to find its own read


class Pairing:
    """A sure face takes a read that equals it. The other cards take theirs by order and time alone."""

    def __init__(self, played: Sequence[Played], draws: Sequence[Draw], evidence: Evidence) -> None:
        self._evidence = evidence
        self.cards = [step for step in played if step.is_draw]
        self.reads: dict[int, Draw] = {}  # by place in `cards`
        dealers = [step for step in self.cards if step.box == DEALER]
        self._is_open = [self._may_open(step, dealers) for step in self.cards]
        self._lag = self._find_lag(draws)
        self.spare = self._pair_by_order(self._pair_by_face(draws))

    def opened(self) -> list[Draw]:
        """The reads, with every one blanked that is not of a card which has surely been face up."""
        known = [read if self._is_open[n] else read._replace(card=UNKNOWN) for n, read in self.reads.items()]
        return sorted([*known, *(read._replace(card=UNKNOWN) for read in self.spare)])

    @property
    def is_heard(self) -> bool:
        """A shoe that misses or misreads a third of the cards is out of order, which says nothing of them."""
        return len(self.reads) - len(self.mismatched()) >= max(0.66 * len(self.cards), 1)

    def unread(self) -> list[Played]:
        until = NEVER if self._evidence.swept else self._evidence.time - IN_FLIGHT
        unread = [step for n, step in enumerate(self.cards) if n not in self.reads and step.seen < until]
        return [step for step in unread if not _lay_there_already(step)]

    def unseen(self, until: float) -> list[Draw]:
        """Reads in the course of the round that have no card."""
        return [read for read in self.spare if self.start < read.time < until - self._lag]

    def mismatched(self) -> list[Played]:
        misread = self._evidence.model.parameters.chances["shoe"]["misread"]
        return [step for step, face, card in self._compared() if 52 * _chance(face, card) < misread]

    def terms(self, until: float) -> list[Term]:
        misread = self._evidence.model.parameters.chances["shoe"]["misread"]
        # Against a read that says nothing, so that a card costs the same whether or not its read is opened.
        agreement = [_chance(face, card) + misread / 52 for _, face, card in self._compared()]
        faults = [("shoe", "lost")] * len(self.unread()) + [("shoe", "extra")] * len(self.unseen(until))
        faults += [("shoe", "out of order")] * self._swaps()
        return [(GIVEN, -math.log(math.prod(agreement))), *faults]

    def faces(self) -> dict[int, Face]:
        """By `Laid.id`: what the cards are on the word of both the camera and the shoe."""
        mismatched = self.mismatched()
        odds = 52 / self._evidence.model.parameters.chances["shoe"]["misread"]
        return {
            step.laid.id: face.joined(_favouring(RANKS, card.rank, odds), _favouring(SUITS, card.suit, odds))
            for step, face, card in self._compared()
            if step.laid and step not in mismatched
        }

    def times(self) -> dict[int | None, float]:
        """By `Laid.id`: when cards were read, where no other read could be taken for theirs.

        The dealer's first two are left out, since either may have come first.
        """
        dealt = [step for step in self.cards if step.box == DEALER][:2]
        return {step.id: time for step, time in self._timed if step.box or step not in dealt}

    def drawn(self) -> dict[int | None, Draw]:
        """By `Laid.id`: each card's read, however it was paired."""
        return {self.cards[place].id: read for place, read in self.reads.items()}

    def began_with_a_player(self) -> bool:
        """Whether a player's card left the shoe before any that may have been the dealer's."""
        dealers = [read.time for n, read in self.reads.items() if self.cards[n].box == DEALER]
        return min(self.times().values(), default=NEVER) < min(dealers, default=-NEVER)

    @property
    def start(self) -> float:
        """When the round's first card was read."""
        return min((read.time for read in self.reads.values()), default=NEVER)

    @cached_property
    def _timed(self) -> list[tuple[Played, float]]:
        others: dict[Card, list[Draw]] = defaultdict(list)
        for read in (*self.spare, *self.reads.values()):
            others[read.card].append(read)
        return [
            (step, read.time)
            for n, read in sorted(self.reads.items())
            if (step := self.cards[n]).laid and read.card == step.laid.card != UNKNOWN
            if not step.is_face_down
            and not self._may_be_its_twins(step, read)
            and all(it is read or self._off(step, it) for it in (*others[read.card], *others[UNKNOWN]))
        ]

    def _may_be_its_twins(self, step: Played, read: Draw) -> bool:
        twins = (it for it in self.cards if it is not step and it.laid and it.laid.card == read.card)
        return any(self._off(twin, read) < _SLACK for twin in twins)

    def _swaps(self) -> int:
        """How many hits and draws were read before the card that they follow in their hand."""
        hits = sorted(
            (step.box, step.hand, n, time)
            for n, (step, time) in enumerate(self._timed)
            if step.due[0] >= PLAY
        )
        return sum(one[:2] == other[:2] and one[-1] > other[-1] for one, other in pairwise(hits))

    def _compared(self) -> list[tuple[Played, Face, Card]]:
        return [
            (step, step.laid.face, read.card)
            for n, read in self.reads.items()
            if (step := self.cards[n]).laid and step.laid.face and self._is_open[n] and read.card != UNKNOWN
        ]

    def _may_open(self, step: Played, dealers: list[Played]) -> bool:
        """Where cards lie face down, what the camera takes for a face may be a back."""
        laid, evidence = step.laid, self._evidence
        if not (laid and laid.face and laid.shown):
            return False
        is_dealers = evidence.rules.hole_card and step in dealers[:2]
        backs = (spot for spot in evidence.spots if spot.side == "down" and not spot.passing)
        on_back = any(abs(back.place - laid.shown.place) < OVERLAPPING / 2 for back in backs)
        if not (is_dealers or on_back or step.is_face_down or step.action == "double"):
            return True
        drew = is_dealers and any(each.laid and each.laid.face for each in dealers[2:])
        return evidence.swept and (
            drew or (laid.shown.sureness == "sure" and laid.shown.face.sureness > _SURE)
        )

    def _sure(self) -> list[tuple[int, Played, Card]]:
        return [
            (n, step, step.laid.card)
            for n, step in enumerate(self.cards)
            if self._is_open[n] and step.laid and step.laid.shown and step.laid.shown.face.sureness > _SURE
        ]

    def _find_lag(self, draws: Sequence[Draw]) -> float:
        """By the cards that have no twin dealt near them in time, if there are any."""
        choices = [
            [
                step.seen - time
                for time, read in draws
                if read == card and abs(step.seen - time) < 2 * IN_FLIGHT
            ]
            for _, step, card in self._sure()
            if not step.is_face_down
        ]
        plain = [lags for lags in choices if len(lags) == 1] or filter(None, choices)
        return median([min(lags, key=lambda lag: abs(lag - _USUAL_LAG)) for lags in plain] or [_USUAL_LAG])

    def _off(self, step: Played, read: Draw) -> float:
        """Seconds by which the read misses the time in which the card may have been dealt."""
        landed = read.time + self._lag
        return max(landed - step.seen - _SLACK / 2, step.since - landed, 0)

    def _pair_by_face(self, draws: Sequence[Draw]) -> list[Draw]:
        """A card that cannot be dated chooses last, since any earlier read would do for it."""
        fits = sorted(
            (is_undated, 0 if is_undated else off, abs(step.seen - read.time - self._lag), n, number)
            for n, step, card in self._sure()
            for number, read in enumerate(draws)
            if read.card == card and read.time + self._lag < step.seen + IN_FLIGHT
            # However long ago, for the dealer's: a hole card may have been tucked out of sight.
            if (off := self._off(step, read)) < IN_FLIGHT or step.box == DEALER
            for is_undated in [step.since == -NEVER or off > IN_FLIGHT]
        )
        free = dict(enumerate(draws))
        for *_, n, number in fits:
            if number in free and n not in self.reads:
                self.reads[n] = free.pop(number)
        return list(free.values())

    def _pair_by_order(self, free: list[Draw]) -> list[Draw]:
        left = [n for n in range(len(self.cards)) if n not in self.reads]
        start = min((step.seen for step in self.cards), default=0) - self._lag - _SLACK / 2
        start = max(start, self.reads[0].time) if 0 in self.reads else start  # what came sooner was burnt

        @cache
        def best(card: int, read: int) -> tuple[float, tuple[tuple[int, int], ...]]:
            """The seconds amiss, with a card or a read that is left out counting as `IN_FLIGHT`."""
            if card == len(left) or read == len(free):
                return IN_FLIGHT * (len(left) - card), ()
            (paired, pairs), (lost, others) = best(card + 1, read + 1), best(card + 1, read)
            off = self._off(self.cards[left[card]], free[read]) + _SLACK * (free[read].time < start)
            return min(
                (paired + off, ((card, read), *pairs)), (lost + IN_FLIGHT, others), best(card, read + 1)
            )

        pairs = best(0, 0)[1]
        self.reads |= {left[card]: free[read] for card, read in pairs}
        self._close_doubtful([left[card] for card, _ in pairs])
        return [read for number, read in enumerate(free) if all(number != each for _, each in pairs)]

    def _close_doubtful(self, by_order: list[int]) -> None:
        """Where a face-down card has no read, the one that a card beside it took may be its."""
        unread = [step for n, step in enumerate(self.cards) if n not in self.reads and not self._is_open[n]]
        for n in by_order:
            self._is_open[n] &= not any(self._off(step, self.reads[n]) < _SLACK for step in unread)


def _lay_there_already(step: Played) -> bool:
    """When watching began, so that it left the shoe before anything was heard."""
    return bool(step.box and step.laid and step.laid.shown and step.laid.shown.first.since == -NEVER)


def _chance(face: Face, card: Card) -> float:
    return face.ranks[RANKS.index(card.rank)] * (
        1 if card.suit == "?" else face.suits[SUITS.index(card.suit)]
    )


def _favouring(names: str, name: str, odds: float) -> list[float]:
    return [odds if each == name else 1 for each in names]
