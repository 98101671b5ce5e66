"""From all the interpretations of a round to what can be claimed, and how surely."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial

from table_state.findings import Finding
from table_state.moves import DEALER
from table_state.tracking.evidence import Draw, Evidence
from table_state.tracking.interpretation import Interpretation
from table_state.tracking.misreading import Mistake, odds_of_misreading
from table_state.tracking.rivals import interpretations, missed_cards
from table_state.tracking.search import USUAL, WIDE, Width, search
from table_state.tracking.shoe import IN_FLIGHT
from table_state.tracking.spots import NEVER
from table_state.tracking.vetoes import HIDDEN, OF_ONE_HAND, UNSEEN, veto

_UNREAD = "A card could not be read for sure."
_NEGLIGIBLE = 9.0  # a cost beyond the best interpretation's: odds of 8,000 to 1


def weigh(evidence: Evidence, settled: Collection[Finding] = ()) -> "Weighing":
    """Before an accusation the search is widened, since an innocent account may be far-fetched.

    So it is before a round is given up as doubtful. `settled` findings have been through that already.
    """
    usual = Weighing(evidence, USUAL)
    best = usual.best
    findings = best.report.findings if evidence.swept else usual.findings()
    is_doubtful = evidence.swept and (best.doubts or best.surprise > USUAL.margin / 2 or best.has_missed)
    return Weighing(evidence, WIDE) if is_doubtful or any(it not in settled for it in findings) else usual


class Weighing:
    def __init__(self, evidence: Evidence, width: Width) -> None:
        self._evidence, self._parameters = evidence, evidence.model.parameters
        self.accounts = search(evidence, width)
        self._draws = self._opened_draws()
        self.interpretations: list[Interpretation] = []
        self._least = NEVER
        self._missed: list[float] = []  # the costs of those with a missed card, not worth writing out
        for account in self.accounts:
            for round_ in interpretations(Interpretation(account, evidence, self._draws), self._draws):
                self._add(round_)
        for round_ in sorted(self.interpretations, key=lambda round_: round_.cost):
            self._add_missed(round_, 2)
        self.interpretations.sort(key=lambda round_: round_.cost)
        self.best = self.interpretations[0]
        self._total = sum(
            map(self._weight, [*self._missed, *(round_.cost for round_ in self.interpretations)])
        )

    def findings(self) -> list[Finding]:
        """Those that are proved, each with its probability."""
        found = []
        for finding in self.best.report.findings:
            itself, any_error = self._chances(finding)
            if (
                any_error >= self._parameters.proof
                and itself >= self._parameters.record
                and not veto(finding, self.best)
            ):
                found.append(replace(finding, probability=rounded(itself)))
        return found

    def discrepancies(self) -> list[Finding]:
        if self.best.doubts or not self.best.discrepancies or not self._was_seen_whole():
            return []
        unseen = self.best.pairing.unseen(self.best.reads_end) if self.best.pairing else []
        if any(self.best.left_early or read.time > self.best.sweep_began - IN_FLIGHT for read in unseen):
            return []  # a hand that seemed surrendered or swept may have gone with the card that bust it
        if len(codes := {it.code for it in self.best.discrepancies}) > 1 and "card_unaccounted" in codes:
            return []  # it is likelier that the card and the read are one, and were not paired
        if self.best.has_lost_a_card or any(map(self.best.has_unread_twin, self.best.account.boxes)):
            return []
        foreseen = 1 / (1 + self._parameters.unforeseen / self._parameters.slip)
        chances = [
            (it, foreseen * self._share(partial(_disagrees, it.code))) for it in self.best.discrepancies
        ]
        return [
            replace(it, probability=rounded(chance))
            for it, chance in chances
            if chance >= self._parameters.proof
        ]

    def record(self) -> float:
        """The probability that the best interpretation has every card right and in its place."""
        best = self.best
        faces = best.faces.values()
        named = math.prod(max(face.suits) for face in faces if max(face.suits) >= self._parameters.record)
        return self._same_ranks() * named

    def reason(self) -> str | None:
        """What the evidence leaves open."""
        best, proved = self.best, self.findings()
        if best.doubts:
            return best.doubts[0].reason
        if best.has_missed:
            return UNSEEN if best.pairing else HIDDEN
        for finding in best.report.findings:
            if finding not in proved:
                return veto(finding, self.best) or self._what_else()
        if best.discrepancies and not self.discrepancies():
            return "The shoe and the camera disagree, and the camera's view was not sure."
        more_errors = self._share(lambda round_: len(round_.report.findings) > len(proved))
        if 1 - more_errors < self._parameters.proof or self._same_ranks() < self._parameters.record:
            return self._what_else()
        return None

    def _opened_draws(self) -> list[Draw] | None:
        """Which reads may be looked at is settled once, so that no rival can look at others."""
        if self._evidence.draws is None:
            return None
        by_camera = min(
            (Interpretation(account, self._evidence) for account in self.accounts[:3]),
            key=lambda round_: round_.account.cost + self._evidence.model.cost(round_.terms),
        )
        pairing = Interpretation(by_camera.account, self._evidence, self._evidence.draws).pairing
        return pairing.opened() if pairing and pairing.is_heard else None

    def _add(self, round_: Interpretation) -> None:
        if round_.account.cost + self._evidence.model.cost(round_.terms) < self._least + _NEGLIGIBLE:
            self.interpretations.append(round_)
            self._least = min(self._least, round_.cost)

    def _add_missed(self, round_: Interpretation, cards: int) -> None:
        if round_.cost > self._least + _NEGLIGIBLE:
            return
        errors = self._evidence.model.slip[1] * len(round_.report.findings)
        for added, account in missed_cards(round_) if errors or self._evidence.swept else ():
            if round_.cost + added - errors > self._least + _NEGLIGIBLE:
                continue
            if errors or added < 0:
                self._add(
                    other := Interpretation(account, self._evidence, self._draws, round_.hole, round_.given)
                )
                if cards > 1 and other.cost < self._least + 3:
                    self._add_missed(other, cards - 1)
            else:
                self._missed.append(round_.cost + added)

    def _weight(self, cost: float) -> float:
        return math.exp(self._least - cost)

    def _share(self, holds: Callable[[Interpretation], object]) -> float:
        return (
            sum(self._weight(round_.cost) for round_ in self.interpretations if holds(round_)) / self._total
        )

    def _same_ranks(self) -> float:
        record = _record(self.best)
        ranks = math.prod(max(face.ranks) for face in self.best.faces.values())
        return ranks * self._share(lambda round_: not round_.doubts and _record(round_) == record)

    def _chances(self, finding: Finding) -> tuple[float, float]:
        """Of this very finding, and of it or another error in its place."""

        def has_it(round_: Interpretation) -> bool:
            return any(
                (each.code, each.box) == (finding.code, finding.box) for each in round_.report.findings
            )

        def errs(round_: Interpretation) -> bool:
            return has_it(round_) or len(round_.report.findings) >= len(self.best.report.findings)

        def is_sound(round_: Interpretation) -> bool:
            boxes = {doubt.box for doubt in round_.doubts}
            return (finding.box or 0) not in boxes if finding.code in OF_ONE_HAND else not boxes

        # The odder the guilty account, the likelier that something happened which no account has.
        oddity = self.best.oddity(finding.box or DEALER)
        foreseen = 1 / (1 + self._parameters.unforeseen / self._parameters.slip * math.exp(oddity))
        read_right = 1 / (1 + self._misreadings.get((finding.code, finding.box), 0))
        if finding.code == "foreign_card":  # cards of one value share an account, so the rank is still open
            foreseen *= max(
                max(face.ranks)
                for face in self.best.faces.values()
                if face.card.rank in self._evidence.rules.removed_ranks
            )
        return (
            foreseen * min(read_right, self._share(lambda it: has_it(it) and is_sound(it))),
            foreseen * min(read_right, self._share(lambda it: errs(it) and is_sound(it))),
        )

    @cached_property
    def _misreadings(self) -> dict[Mistake, float]:
        # A hole card that was dealt face up is an error whatever it is.
        return {} if self.best.hole == "up" else odds_of_misreading(self.best)

    def _what_else(self) -> str:
        """Why the best interpretation is in doubt, going by its chief rival."""
        record = _record(self.best)
        rival = next(
            (round_ for round_ in self.interpretations if _record(round_) != record or round_.doubts), None
        )
        if any(max(face.ranks) < self._parameters.record for face in self.best.faces.values()):
            return _UNREAD
        if not rival or rival.has_missed or min(self._missed, default=NEVER) < rival.cost:
            return HIDDEN
        if rival.faces.keys() == self.best.faces.keys() and any(
            face.card != rival.faces[card].card for card, face in self.best.faces.items()
        ):
            return _UNREAD
        return "The cards can be read in more than one way."

    def _was_seen_whole(self) -> bool:
        return all(hand.view(hand.last_dealt) == "clear" for hand in (self.best.dealer, *self.best.players))


def rounded(probability: float) -> float:
    """Downward, so that nothing is ever called certain."""
    return min(math.floor(probability * 10_000), 9_999) / 10_000


def _disagrees(code: str, round_: Interpretation) -> bool:
    return any(finding.code == code for finding in round_.discrepancies)


def _record(round_: Interpretation) -> object:
    """All that a report says, but for suits. Nobody can tell which of a player's own two cards came first."""
    report, held = round_.report, 2 * (round_.evidence.rules.first_cards == "down")
    hands = [
        (box.box, sorted(values[:held]), values[held:], hand.doubled, hand.surrendered)
        for box in report.boxes
        for hand in box.hands
        if (values := [card.rank for card in hand.cards])
    ]
    return [card.rank for card in report.dealer], hands, [finding.code for finding in report.findings]
