"""An account written out as moves, with the costs that only the whole round shows, and judged."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from table_state.cards import UNKNOWN, Card
from table_state.felt import turn_between
from table_state.findings import Finding
from table_state.judging.standing import won_at_once
from table_state.moves import DEALER, Move
from table_state.public import View
from table_state.referee import judge
from table_state.report import Report
from table_state.tracking.evidence import Draw, Evidence
from table_state.tracking.faces import ALIKE, Face
from table_state.tracking.hands import Hand, Laid
from table_state.tracking.order import Played, merged
from table_state.tracking.parameters import BRIEF, OVERLAPPING, Term, Terms
from table_state.tracking.placing import shape
from table_state.tracking.rhythm import BOX_UNSEEN, pauses_for_a_box
from table_state.tracking.search import Account
from table_state.tracking.shoe import IN_FLIGHT, Pairing
from table_state.tracking.spots import NEVER, Spot
from table_state.tracking.steps import Hole, box_steps, dealer_steps, has_hole

# What the referee makes of a second face that the dealer has while players still play.
_OF_AN_EARLY_FACE = ("hole_card_error", "dealer_played_early", "illegal_discard", "illegal_surrender")

_LEFT_EARLY, _BURIED = ("seldom", "card left early"), ("seldom", "card buried")
_MISHAPS = [_LEFT_EARLY, _BURIED, ("seldom", "hand scattered"), ("seldom", "read on its way")]


class Doubt(NamedTuple):
    reason: str
    box: int


class Interpretation:
    def __init__(
        self,
        account: Account,
        evidence: Evidence,
        draws: Sequence[Draw] | None = None,
        hole: Hole = "proper",
        terms: Terms = (),
    ) -> None:
        self.account, self.evidence, self.hole = account, evidence, hole
        self.dealer, self.players = account.dealer, account.players
        self._draws, self.given, self._rules = draws, terms, evidence.rules
        is_face_up = hole == "up" or (
            hole == "proper" and self._rules.hole_card and not has_hole(self._rules)
        )
        plays = 1 + is_face_up  # the first of the dealer's faces that is not part of the deal
        self.dealers_turn = self.dealer.steps[plays].seen if len(self.dealer.steps) > plays else NEVER
        self.left_early = [hand for hand in self.players if self._has_left_early(hand)]

    @cached_property
    def terms(self) -> list[Term]:
        """Beyond the account's own."""
        terms = [*self.given, *(term for hand in (self.dealer, *self.players) for term in self.ending(hand))]
        return terms + (self.pairing.terms(self.reads_end) if self.pairing else [])

    @cached_property
    def cost(self) -> float:
        """The search has paid for the errors that it could see coming, and the referee finds the others."""
        slips = self.account.slips + sum(hand.slips for hand in (self.dealer, *self.players))
        unpaid = max(len(self.report.findings) - slips, 0)
        return self.account.cost + self.evidence.model.cost(
            [*self.terms, *[self.evidence.model.slip] * unpaid]
        )

    @property
    def surprise(self) -> float:
        """The cost of the rare endings of its hands, which the search could not see coming."""
        usual = None if self._rules.magic else "card buried"  # in Magic it may have been discarded
        rare = [it for it in self.terms if it[0] in ("seldom", "shoe") and it[1] != usual]
        return self.evidence.model.cost(rare)

    def oddity(self, box: int) -> float:
        """The cost of the rarest thing, other than an error, that it must suppose of this box's cards."""
        hands = self.account.boxes.get(box, ())
        terms = [term for hand in hands for term in (*hand.terms, *self.ending(hand))]
        odd = [term for term in terms if term[0] == "twin" or term in _MISHAPS]
        return max([self.evidence.model.cost([term]) for term in odd], default=0)

    @property
    def has_lost_a_card(self) -> bool:
        """Whether one left its hand and was not found again, so that it may have gone to any box."""
        return any(
            _left_early(spot, min(hand.gone, self.evidence.time), self.dealers_turn if hand.box else NEVER)
            for hand in (self.dealer, *self.players)
            for spot in hand.spots
        )

    def has_unread_twin(self, box: int) -> bool:
        """Whether a face shows twice at this box, and the shoe read it only once."""
        cards = [step.laid.card for step in self.steps if step.box == box and step.is_draw and step.laid]
        unread = [it.laid for it in self.pairing.unread() if it.box == box] if self.pairing else []
        return any(laid and laid.face and cards.count(laid.card) > 1 for laid in unread)

    @cached_property
    def pairing(self) -> Pairing | None:
        return None if self._draws is None else Pairing(self._by_camera, self._draws, self.evidence)

    @cached_property
    def played(self) -> list[Played]:
        times = self.pairing.times() if self.pairing else {}
        drawn = [times[step.id] for step in self._by_camera if step.is_draw and step.id in times]
        if self.pairing and self.up_card_came_first and self.pairing.began_with_a_player():
            undated = [[step._replace(since=-NEVER) for step in queue] for queue in self._queues]
            return merged(undated, times)
        return self._by_camera if drawn == sorted(drawn) else merged(self._queues, times)

    @cached_property
    def faces(self) -> dict[int, Face]:
        return {
            step.laid.id: step.laid.face for step in self.steps if step.laid and step.laid.face
        } | self._by_shoe

    @cached_property
    def steps(self) -> list[Played]:
        """In no order."""
        return [step for queue in self._queues for step in queue]

    @cached_property
    def _by_shoe(self) -> dict[int, Face]:
        return self.pairing.faces() if self.pairing else {}

    @cached_property
    def moves(self) -> list[Move]:
        """Where the second card's half of a split was played first, the two are written as each other."""
        swapped: dict[int | None, Laid | None] = {}
        for queue in self._queues:
            for split in (step for step in queue if step.action == "split" and step.laid):
                swapped |= {queue[0].id: split.laid, split.id: queue[0].laid}
        return [
            step.move(UNKNOWN if step.action == "split" else self.card(swapped.get(step.id, step.laid)))
            for step in self.played
        ]

    @cached_property
    def report(self) -> Report:
        report = judge(self.moves, self._rules, swept=self.evidence.swept, camera=True)
        if self.hole != "up":
            return report
        # The moves alone cannot show this, since a hole card may lie out of sight; only the timing can.
        card = self.card(self.dealer.cards[1])
        message = f"Dealer's hole card, {card.pretty}, was dealt face up."
        fault = self._rules.finding("hole_card_error", message, card=card, favoured="player")
        others = [each for each in report.findings if each.code not in _OF_AN_EARLY_FACE]
        return Report.of(View(report.dealer, report.boxes), [fault, *others], report.reason)

    @cached_property
    def doubts(self) -> list[Doubt]:
        """What keeps this account from being a whole round, whatever the referee makes of it."""
        hands = [self.dealer, *self.players]
        if self.account.slips and _is_backed_up(hands, self.evidence):
            return [Doubt("These are the last round's cards, laid out again.", hand.box) for hand in hands]
        doubts = [
            Doubt("A card lay where no hand was.", min(hands, key=lambda hand: distance(hand, stray)).box)
            for stray in self.account.strays
            if stray.seen < self.sweep_began and not stray.passing
        ]
        doubts += [
            Doubt(f"The hand at box {hand.box} was taken away before its last card was seen.", hand.box)
            for hand in self.left_early
            if not self.may_surrender(hand)
        ]
        doubts += [
            Doubt(f"The hand at box {hand.box} was taken away before all its cards were seen.", hand.box)
            for hand in self.players
            if hand.hidden and hand.gone < self.dealers_turn < NEVER and hand.was_held
        ]
        if self.evidence.swept and self._draws is None and pauses_for_a_box(self.steps, self.evidence) > 1:
            doubts.append(Doubt(BOX_UNSEEN, DEALER))
        if ("seldom", "dealt after sweep") in self.account.terms:
            doubts += [Doubt("A card came while the round was being swept.", hand.box) for hand in hands]
        return doubts + [
            Doubt(f"Only one card was seen in a hand at box {hand.box}.", hand.box)
            for hand in self.players
            if len(hand.cards) == 1 and self.evidence.swept
        ]

    @property
    def up_card_came_first(self) -> bool:
        """Whether it was seen before any card of a player's."""
        seen = [hand.steps[0].seen for hand in self.players if hand.steps]
        return any(step.seen < min(seen, default=-NEVER) for step in self.dealer.steps[:1])

    @property
    def has_missed(self) -> bool:
        return any(step.action == "deal" and not (step.laid and step.laid.spot) for step in self.steps)

    @cached_property
    def sweep_began(self) -> float:
        staying = [hand for hand in self.players if self.is_live(hand) and hand not in self.left_early]
        return min(hand.gone for hand in (self.dealer, *staying))

    @property
    def reads_end(self) -> float:
        """After which a read is not expected to have a card in this round, or not yet."""
        return min(self.sweep_began, self.evidence.time - IN_FLIGHT * (not self.evidence.swept))

    @cached_property
    def discrepancies(self) -> list[Finding]:
        """They name only cards that lay face up: the shoe's read may be of one that never did."""
        if not self.pairing:
            return []
        finding, found = self._rules.finding, []
        for code, steps, fault in (
            ("card_not_from_shoe", self.pairing.unread(), "was not read by the shoe"),
            ("shoe_mismatch", self.pairing.mismatched(), "is not the card that the shoe read"),
        ):
            for step in steps[:1]:
                card = self.card(step.laid)
                where = f"at box {step.box}" if step.box else "in the dealer's hand"
                name = "A face-down card" if card == UNKNOWN else card.pretty
                found.append(finding(code, f"{name} {where} {fault}.", box=step.box, card=card))
        message = "A card left the shoe and never reached the felt."
        return found + [finding("card_unaccounted", message) for _ in self.pairing.unseen(self.reads_end)[:1]]

    def card(self, laid: Laid | None) -> Card:
        if not (laid and (face := self._by_shoe.get(laid.id, laid.face))):
            return UNKNOWN
        is_sure = max(face.suits) >= self.evidence.model.parameters.record
        return face.card if is_sure else Card(face.card.rank, "?")

    def is_live(self, hand: Hand) -> bool:
        cards = [card.card for card in hand.cards]
        return not (hand.hidden or hand.natural or hand.total[0] > 21 or won_at_once(cards, self._rules))

    def ending(self, hand: Hand) -> Iterator[Term]:
        """What became of a hand after its last card."""
        yield from _lost_cards(hand, self.evidence, self.dealers_turn if hand.box else NEVER)
        if hand.doubled and _was_straightened(hand) and not self.evidence.second_stacks.get(hand.box):
            yield "seldom", "double put straight"
        if not (hand.box and self.evidence.swept):
            return
        if len(hand.cards) == 1:
            yield "seldom", "one card"
        if len(hand.cards) > 2 and shape(hand, self.evidence.lanes[hand.box]) == "parted":
            yield "seldom", "hand scattered"
        if hand.was_held:
            yield from self._held_ending(hand)
        elif any(card.spot and not card.face for card in hand.cards) and self.dealers_turn < NEVER:
            yield "seldom", "never shown"
        has_choice = len(hand.cards) > 1 and not (hand.split and hand.cards[0].card.rank == "A")
        if hand in self.left_early and self.may_surrender(hand):
            yield "surrender", "of a poor hand" if hand.doubled or self.is_poor(hand) else "of another"
        elif hand in self.left_early:
            yield "seldom", "hand vanished"
        elif has_choice and hand.kind != "finished" and not self.dealer.natural:
            yield hand.kind, "stand"

    def _held_ending(self, hand: Hand) -> Iterator[Term]:
        """With the player's own cards known, so are the totals that were hit."""
        shown = [step.seen for step in hand.steps if step.action == "show"]
        if len(shown) < 2:
            yield from [("seldom", "never shown")] * (2 - len(shown))
            return
        hits = [step.seen for step in hand.steps if step.action == "deal"]
        yield from [("seldom", "hit once shown")] * (not hand.split and any(shown[1] <= hit for hit in hits))
        blind = sum(hit < shown[1] for hit in hits)
        for held in range(2, min(2 + blind, len(hand.cards))):
            kind = Hand(hand.box, hand.cards[:held]).kind
            yield ("seldom", "hit when finished") if kind == "finished" else (kind, "deal")
        has_cause = hand.split or hand.doubled or not self.is_live(hand) or hand in self.left_early
        if shown[0] < self.dealers_turn < NEVER and not has_cause:
            yield "seldom", "shown for nothing"

    def _has_left_early(self, hand: Hand) -> bool:
        """Whether a hand that was still live was taken away before the dealer played."""
        gone = hand.gone
        if gone >= self.dealers_turn or gone == NEVER or not self.is_live(hand):
            return False
        went_on = any(other.last_dealt > gone for other in (self.dealer, *self.players))
        never_played = len(self.dealer.cards) < 2
        return went_on or (self.evidence.swept and never_played)

    def is_poor(self, hand: Hand) -> bool:
        """Whether it is a hand that players often surrender."""
        total, soft = hand.total
        up = self.dealer.cards[0].card.value if self.dealer.cards else 0
        return up in (9, 10, 1) and 12 <= total <= 16 + (up == 1) and not soft

    def may_surrender(self, hand: Hand) -> bool:
        if hand.doubled:
            return self._rules.rescue
        return len(hand.cards) == 2 and self._rules.surrender != "none" and not (hand.split or hand.changed)

    @cached_property
    def _by_camera(self) -> list[Played]:
        return merged(self._queues, {})

    @cached_property
    def _queues(self) -> list[list[Played]]:
        cards: dict[int | None, Laid] = {
            card.id: card for hand in self.players for card in (*hand.cards, *hand.discards)
        }
        surrendered = list(filter(self.may_surrender, self.left_early))
        boxes = [hands for box, hands in self.account.boxes.items() if box and hands[0].cards]
        queues = [list(box_steps(hands, cards, self.dealers_turn, surrendered)) for hands in boxes]
        others = [step for queue in queues for step in queue]
        return [list(dealer_steps(self.dealer, others, self.hole, self.dealers_turn, self.evidence)), *queues]


def _is_backed_up(hands: list[Hand], evidence: Evidence) -> bool:
    """A dispute is settled by laying the last round out again from the discards, a hand at a time."""
    faces = [(hand.box, card.card) for hand in hands for card in hand.cards if card.face]
    return len(faces) > 3 and all(str(card) in evidence.last_round.get(box, ()) for box, card in faces)


def _lost_cards(hand: Hand, evidence: Evidence, dealers_turn: float) -> Iterator[Term]:
    """A card stays in view until its hand goes. One that does not was likely moved, or was never a card."""
    spots = hand.spots
    # Chips can keep a card's place from showing felt, so the hand is known to stay only while a card shows.
    gone = min(max([min(spot.covered, spot.gone) for spot in spots], default=NEVER), evidence.time)
    latest = max([spot.seen for spot in spots], default=NEVER)
    for spot in spots:
        lost = min(spot.covered, spot.gone)
        if _left_early(spot, gone, dealers_turn):
            yield _LEFT_EARLY
        elif spot.looks == 1:
            yield from [_BURIED] * (lost < gone - 2 * BRIEF)
        elif lost < gone - BRIEF / 2 and _was_displaced(spot, spots, latest):
            yield from [_BURIED] * (spot.gone < latest + BRIEF or _may_have_moved(spot, evidence))


def _left_early(spot: Spot, hand_gone: float, dealers_turn: float) -> bool:
    is_being_gathered = spot.seen < dealers_turn < spot.gone - 2 * BRIEF
    return spot.gone < hand_gone - 2 * BRIEF and not is_being_gathered


def _may_have_moved(spot: Spot, evidence: Evidence) -> bool:
    """A card that was plainly read, and that never shows again, simply lies under the next."""
    later = (it for it in evidence.spots if it.side == "up" and it.seen > spot.seen and not it.passing)
    is_like = (it.face.likeness(spot.face, 0) > ALIKE for it in later)
    return evidence.rules.magic or spot.sureness != "sure" or any(is_like)


def _was_straightened(hand: Hand) -> bool:
    """Whether its double's card came to lie along its first card after all."""
    doubles = {step.card for step in hand.steps if step.action == "double"}
    first, *others = [
        card.spot.angle for card in hand.cards if card.spot and (card is hand.cards[0] or card.id in doubles)
    ] or [0]
    return any(turn_between(first, angle) < 30 for angle in others)


def _was_displaced(spot: Spot, hand: list[Spot], latest: float) -> bool:
    """Whether it was lost from view as the hand's latest spot came, for more than a passing arm."""
    if spot.last_seen >= latest or min(spot.covered, spot.gone) > latest + BRIEF / 2:
        return False
    return spot.gone < latest + BRIEF or any(0 < abs(it.place - spot.place) < OVERLAPPING for it in hand)


def distance(hand: Hand, spot: Spot) -> float:
    return min((abs(each.place - spot.place) for each in hand.spots), default=math.inf)
