"""One account of a round, and the search for a kinder one."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from table_state.cards import UNKNOWN
from table_state.findings import Finding
from table_state.public import View
from table_state.referee import judge
from table_state.report import Report
from table_state.rules import Rules
from table_state.tracking.choices import Choices
from table_state.tracking.dealers_row import hole_fault
from table_state.tracking.draws import SHOE_WEIGHT, Draw, disagreement, match, name
from table_state.tracking.hands import Dealt, Hand
from table_state.tracking.lanes import Lane
from table_state.tracking.laying import lay_out
from table_state.tracking.order import as_move, in_order
from table_state.tracking.pieces import follow
from table_state.tracking.spots import NEVER, Spot

# How much less likely an account is for each of these. Dealers err less often than this, but an account
# is only adopted on that ground when the camera nearly preferred it anyway.
FINDING, _DISCREPANCY, _LOOSE_END = 3.5, 5.0, 2.0
MOST_TRIES = 40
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
        self.pieces = follow(evidence.spots, evidence.time, rules, self.choices)
        self.hands = lay_out(self.pieces, evidence.lanes, rules, self.choices)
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
        self.steps = in_order(self.hands.steps, self.hands.dealer, self.matching, rules)
        self.moves = [as_move(step) for step in self.steps]
        self.report = judge(self.moves, rules, swept=evidence.swept, camera=True)
        if fault := hole_fault(self.hands, self.matching, rules):
            self.report = _with_hole_fault(self.report, fault)
        self.discrepancies = self._discrepancies() if self.shoe_heard else []

    @cached_property
    def trouble(self) -> float:
        unshown = sum(len(hand.face_down) > 1 for hand in self.hands.players) * self.evidence.swept
        missing = sum(hand.missing(self.evidence.time) for hand in (self.hands.dealer, *self.hands.players))
        loose_ends = len(self.vanished) + len(self.hands.strays) + 2 * unshown + 1.5 * missing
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
        first = min(self.matching.draws.values())
        # The first card's twin may have been burned just before it.
        twins = [draw.time for draw in self.matching.spare if draw.card == first.card]
        start = next((time for time in twins if 0 < time - first.time < 2), first.time)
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


def _with_hole_fault(report: Report, fault: Finding) -> Report:
    others = [
        finding for finding in report.findings if finding.code not in (fault.code, "dealer_played_early")
    ]
    return Report.of(View(report.dealer, report.boxes), [fault, *others], report.reason)


def weigh(first: Reading) -> tuple[Reading, list[Reading]]:
    """The likeliest account and, if `first` holds any trouble, the others that cannot be ruled out.

    Each of its guesses is changed in turn, cheapest first. A change that lessens the trouble is built on.
    """
    readings = [first]
    waiting = _changes(first) if first.trouble else []
    tried = set()
    while waiting and len(readings) < MOST_TRIES:
        _, forced, parent = waiting.pop()
        if (key := frozenset(forced.items())) not in tried:
            tried.add(key)
            readings.append(reading := Reading(first.evidence, forced))
            if 0 < reading.trouble < parent.trouble:
                waiting[:0] = _changes(reading)
    return min(readings, key=lambda reading: reading.choices.cost + reading.trouble), readings


def _changes(reading: Reading) -> list[tuple[float, dict[Hashable, Hashable], Reading]]:
    """Dearest first."""
    choices = reading.choices
    changes = [
        (choices.cost + cost, {**choices.forced, question: answer}, reading)
        for cost, question, answer in set(choices.alternatives)
    ]
    return sorted(changes, key=lambda change: (-change[0], str(change[1])))
