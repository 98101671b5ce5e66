"""Which findings are proved. Whatever the sensors leave open becomes a reason, never an accusation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from table_state.findings import Finding
from table_state.tracking.choices import PROOF
from table_state.tracking.hands import Hand
from table_state.tracking.reading import FINDING, MOST_TRIES, Reading

STOPPED_SHORT = frozenset({"dealer_stood_on_soft_17", "dealer_stood_short"})
# These say that a card is missing, which only a clear view can show.
BY_ABSENCE = STOPPED_SHORT | {"deal_out_of_order", "card_out_of_turn", "illegal_discard"}
_REACH_IN = 2.0  # seconds for which the dealer's own arm may hide the row before the sweep


@dataclass(frozen=True, slots=True)
class Proof:
    findings: list[Finding]
    reason: str | None


def prove(reading: Reading, rivals: Sequence[Reading]) -> Proof:
    if reason := _unsound(reading):
        return Proof([], reason)
    findings, reason = [], _loose_end(reading)
    for finding in reading.report.findings:
        if objection := _objection(finding, reading, rivals):
            reason = reason or objection
        else:
            findings.append(finding)
    if reading.evidence.swept and reading.discrepancies:
        if _seen_whole(reading) and all(rival.discrepancies for rival in rivals):
            findings += {finding.code: finding for finding in reversed(reading.discrepancies)}.values()
        else:
            reason = reason or "The shoe and the camera disagree, and the camera's view was not sure."
    return Proof(findings, reason)


def _unsound(reading: Reading) -> str | None:
    """Why nothing at all can be concluded."""
    if any(dealt.first.since == -math.inf for dealt in reading.cards):
        return "Watching began in the middle of the round."
    if reading.hands.strays:
        return "A card lay where no hand was."
    if reading.vanished:
        return f"The hand at box {reading.vanished[0].box} was taken away before its last card was seen."
    if reading.shoe_heard and any(
        card.doubtful and card not in reading.matching.draws for card in reading.cards
    ):
        return "Something that the shoe did not deal may have been taken for a card."
    lone = [hand for hand in reading.hands.players if len(hand.cards) == 1]
    if lone and reading.evidence.swept:
        return f"Only one card was seen in a hand at box {lone[0].box}."
    if reading.shoe_heard and reading.unseen_draws and not _seen_whole(reading):
        return "The shoe dealt a card that the camera did not see."
    return None


def _loose_end(reading: Reading) -> str | None:
    return "A card could not be read for sure." if any(dealt.doubtful for dealt in reading.cards) else None


def _objection(finding: Finding, reading: Reading, rivals: Sequence[Reading]) -> str | None:
    untried = len(set(rivals[0].choices.alternatives)) >= MOST_TRIES
    if untried or any(_clears(rival, finding, reading) for rival in rivals):
        return "The cards can be read in more than one way."
    if reading.shoe_heard and _has_unread_twin(reading, finding.box or 0):
        return "One card may have been counted twice."
    if finding.box and _thread_lost(reading):
        return "The players' cards could not be followed."
    hands = reading.hands.boxes[finding.box or 0]
    if finding.code in STOPPED_SHORT:
        seen = _stop_was_seen(reading)
    elif finding.code in BY_ABSENCE:
        proved = max(
            (step.seen for step in reading.steps if step.dealt and step.dealt.card == finding.card), default=0
        )
        counted = reading.evidence.swept and _shoe_agrees(reading)
        seen = counted or all(hand.last_clear > max(proved, hand.last_seen) for hand in hands)
    else:
        seen = all(_checked(hand) or _uncovered(hand) for hand in hands)
    return None if seen else "Part of the felt was hidden when it mattered."


def _has_unread_twin(reading: Reading, box: int) -> bool:
    """Whether two like cards lie there, and the shoe read only one."""
    cards = [dealt for hand in reading.hands.boxes[box] for dealt in hand.cards if dealt.shown]
    faces = [dealt.card for dealt in cards]
    return any(faces.count(dealt.card) > 1 and dealt not in reading.matching.draws for dealt in cards)


def _thread_lost(reading: Reading) -> bool:
    """Two slips among the players in one round are likelier to be ours than the dealer's."""
    slips = sum(bool(finding.box) for finding in reading.report.findings)
    unseen = reading.shoe_heard and bool(reading.unseen_draws)
    return slips > 1 or unseen or any(hand.scattered for hand in reading.hands.players)


def _clears(rival: Reading, finding: Finding, reading: Reading) -> bool:
    """Whether this other account lacks the finding, and is not far-fetched for troubles of its own."""
    if any(other.code == finding.code for other in rival.report.findings):
        return False
    new_trouble = max(rival.trouble - (reading.trouble - FINDING), 0)
    return rival.choices.cost - reading.choices.cost + new_trouble < PROOF


def _stop_was_seen(reading: Reading) -> bool:
    """The dealer's row was in plain view to the end, and so was a hand that was waiting on it."""
    if reading.shoe_heard and reading.unseen_draws:
        return False
    if _shoe_agrees(reading):
        return True
    dealer, players = reading.hands.dealer, reading.hands.players
    end = min(reading.sweep_began - _REACH_IN, reading.evidence.time)
    waiting = [hand for hand in players if hand.live] or players
    return _checked(dealer) and dealer.last_clear >= end and any(map(_checked, waiting))


def _shoe_agrees(reading: Reading) -> bool:
    """Card for card, with no read left over since the deal began, however recent."""
    if not reading.shoe_heard or reading.discrepancies:
        return False
    start = min(draw.time for draw in reading.matching.draws.values())
    return not any(start < draw.time < reading.hands.dealer.gone for draw in reading.matching.spare)


def _checked(hand: Hand) -> bool:
    """Seen with nothing in the way since its last card came."""
    return hand.last_clear > hand.last_seen


def _uncovered(hand: Hand) -> bool:
    return all(dealt.latest.ended > hand.last_seen for dealt in hand.cards)


def _seen_whole(reading: Reading) -> bool:
    return all(_checked(hand) for hand in (reading.hands.dealer, *reading.hands.players))
