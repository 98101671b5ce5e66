"""One account of a round, and the search for a kinder one."""

import heapq
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from table_state.cards import UNKNOWN
from table_state.findings import Finding
from table_state.referee import judge
from table_state.rules import Rules
from table_state.tracking.choices import PROOF, Choices
from table_state.tracking.draws import SHOE_WEIGHT, Draw, disagreement, match, name
from table_state.tracking.hands import Hands
from table_state.tracking.lanes import Lane
from table_state.tracking.order import as_move, in_order
from table_state.tracking.pieces import follow
from table_state.tracking.spots import NEVER, Spot
from table_state.tracking.steps import Dealt, Hand

# How much less likely an account is for each of these. Dealers err less often than this, but an account
# is only adopted on that ground when the camera nearly preferred it anyway.
FINDING, _DISCREPANCY, _LOOSE_END = 3.5, 5.0, 2.0
MOST_TRIES = 48
_IN_FLIGHT = 2.5  # seconds in which a read or a card may still be waiting for the other


@dataclass(frozen=True, slots=True)
class Evidence:
    rules: Rules
    lanes: Mapping[int, Lane]
    spots: Sequence[Spot]
    draws: Sequence[Draw]
    shoe_whole: bool  # the shoe was in service throughout, so a missing read means something
    time: float
    swept: bool


class Reading:
    def __init__(self, evidence: Evidence, forced: Mapping[Hashable, Hashable]) -> None:
        self.evidence, rules = evidence, evidence.rules
        self.choices = Choices(forced)
        self.pieces = follow(evidence.spots, rules, self.choices)
        self.hands = Hands(self.pieces, evidence.lanes, rules, self.choices)
        self.cards = self.hands.cards
        self.matching = match(self.cards, evidence.draws)
        for dealt in self.cards:
            if dealt.shown:
                name(dealt, self.matching.draws.get(dealt), self.choices)
        # A shoe that has missed or misread many cards is out of order, which says nothing about the cards.
        agreed = sum(not self._differs(dealt) for dealt in self.matching.draws)
        self.shoe_heard = evidence.shoe_whole and agreed >= max(len(self.cards) * 0.66, 1)
        self.vanished = [
            hand for hand in self.hands.players if self._left_early(hand) and not self._surrenders(hand)
        ]
        self.steps = in_order(self.hands.steps, self.hands.dealer, rules)
        self.moves = [as_move(step) for step in self.steps]
        self.report = judge(self.moves, rules, swept=evidence.swept, camera=True)
        self.discrepancies = self._discrepancies() if self.shoe_heard else []

    @property
    def trouble(self) -> float:
        loose_ends = len(self.vanished) + len(self.hands.strays)
        return (
            FINDING * len(self.report.findings)
            + _DISCREPANCY * len(self.discrepancies)
            + _LOOSE_END * loose_ends
        )

    @property
    def sweep_began(self) -> float:
        hands = [
            self.hands.dealer,
            *(hand for hand in self.hands.players if hand.live and not hand.face_down),
        ]
        return min(hand.gone for hand in hands)

    @property
    def unseen_draws(self) -> list[Draw]:
        """Reads in the course of the round whose cards the camera never saw."""
        if not self.matching.draws:
            return []
        start = min(draw.time for draw in self.matching.draws.values())
        end = min(
            self.sweep_began - self.matching.lag, self.evidence.time - _IN_FLIGHT * (not self.evidence.swept)
        )
        tucked = self.evidence.rules.hole_card and len(self.hands.dealer.cards) < 2
        return [draw for draw in self.matching.spare if start < draw.time < end][tucked:]

    def _differs(self, dealt: Dealt) -> bool:
        return dealt.shown and disagreement(dealt.latest, self.matching.draws[dealt].card) > SHOE_WEIGHT

    def _left_early(self, hand: Hand) -> bool:
        """Whether a hand that was still live was taken away before the dealer played."""
        if not hand.live or hand.face_down or hand.gone == NEVER:
            return False
        turn = self.hands.dealers_turn
        went_on = any(step.seen > hand.gone for step in self.hands.steps)
        never_played = self.evidence.swept and turn == NEVER and self.evidence.rules.hole_card
        hand.left_early = hand.gone < turn and (went_on or never_played)
        return hand.left_early

    def _surrenders(self, hand: Hand) -> bool:
        """Two cards that vanish are a surrender, unless a third, unseen, may have bust them."""
        unseen = any(hand.last_seen - 1 < draw.time < hand.gone for draw in self.unseen_draws)
        offered = self.evidence.rules.surrender != "none" and not (hand.split or hand.changed)
        if len(hand.cards) == 2 and not unseen and (offered or self.shoe_heard):
            self.hands.add_step("surrender", hand, None, -NEVER, hand.gone)
            return True
        return False

    def _discrepancies(self) -> list[Finding]:
        """They name only cards that lay face up: the shoe's read may be of one that never did."""
        finding, found = self.evidence.rules.finding, []
        for step in self.steps:
            dealt = step.dealt
            if not dealt or step.action not in ("deal", "double"):
                continue
            card = dealt.card.pretty if dealt.card != UNKNOWN else "A face-down card"
            where = f"at box {step.box}" if step.box else "in the dealer's hand"
            if dealt not in self.matching.draws:
                if self.evidence.swept or step.seen < self.evidence.time - _IN_FLIGHT:
                    message = f"{card} {where} was not read by the shoe."
                    found.append(finding("card_not_from_shoe", message, box=step.box, card=dealt.card))
            elif self._differs(dealt):
                message = f"{card} {where} is not the card that the shoe read."
                found.append(finding("shoe_mismatch", message, box=step.box, card=dealt.card))
        message = "A card left the shoe and never reached the felt."
        return found + [finding("card_unaccounted", message) for _ in self.unseen_draws]


def read_round(evidence: Evidence) -> tuple[Reading, list[Reading]]:
    """The likeliest account and, if it holds any trouble, the others that cannot be ruled out."""
    readings = [Reading(evidence, {})]
    waiting: list[tuple[float, int, dict[Hashable, Hashable]]] = []
    tried: set[frozenset[tuple[Hashable, Hashable]]] = set()
    order = count()
    while readings[-1].trouble and len(readings) < MOST_TRIES:
        last = readings[-1]
        for cost, question, answer in last.choices.alternatives:
            forced = {**last.choices.forced, question: answer}
            if last.choices.cost + cost < PROOF and (key := frozenset(forced.items())) not in tried:
                tried.add(key)
                # Every single change is tried before any pair, unless the first of the pair has helped.
                patience = PROOF * (bool(last.choices.forced) and last.trouble >= readings[0].trouble)
                heapq.heappush(waiting, (last.choices.cost + cost + patience, next(order), forced))
        if not waiting:
            break
        readings.append(Reading(evidence, heapq.heappop(waiting)[2]))
    return min(readings, key=lambda reading: reading.choices.cost + reading.trouble), readings
