"""The dealer's own hand: when to draw, when to stop, and the peek."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from table_state.cards import UNKNOWN, Card
from table_state.findings import Finding
from table_state.judging.opening import Opening
from table_state.judging.play import Play
from table_state.pay_tables import BUSTER
from table_state.rules import UP_VALUES, Rules
from table_state.totals import count, possible_totals, spoken

# A dealer's result is a total from 17 to 22, or one of these.
BUST = 23
NATURAL = 0
_ANY_TOTAL = frozenset(range(17, BUST + 1))


def must_draw(cards: Sequence[Card], rules: Rules) -> bool:
    """The house's drawing rule, for as long as a hand is live."""
    total, soft = count(cards)
    return total < 17 or (total == 17 and soft and rules.soft_17 == "hit")


def result_of(cards: Sequence[Card]) -> int:
    total = count(cards)[0]
    return NATURAL if total == 21 and len(cards) == 2 else min(total, BUST)


class Dealer(NamedTuple):
    """The dealer's hand, as the boxes are settled against it."""

    cards: Sequence[Card]
    results: Collection[int]  # every result that it could stand for
    finished: bool  # every card is known, and none is due

    @property
    def up(self) -> Card:
        return self.cards[0] if self.cards else UNKNOWN


class DealerPlay:
    """The dealer's part of a round, judged."""

    def __init__(self, opening: Opening, play: Play, rules: Rules, *, swept: bool, camera: bool) -> None:
        self._opening, self._play, self._rules, self._camera = opening, play, rules, camera
        dealer = play.table.dealer
        self._dealt = [number for number in dealer.dealt if number not in opening.spare_holes]
        self.cards = [play.table.faces[number] for number in self._dealt]
        self.counted = self.cards  # without any extra cards
        self._up = self.cards[0].value if self.cards else 0
        self._buster = BUSTER in play.table.side_bets
        # With a second hole card turned up, nobody can say which of the two was the dealer's.
        self.muddled = not play.table.turned.keys().isdisjoint(opening.spare_holes)
        self.finding = None if self.muddled else self._extra_card() or (self._short() if swept else None)
        self.missed_blackjack = self._missed_blackjack()

    def dealer(self) -> Dealer:
        """The hand that the boxes are owed, without any extra cards."""
        cards = self.counted
        if UNKNOWN not in cards and not must_draw(cards, self._rules):
            return Dealer(cards, (result_of(cards),), True)
        return Dealer(cards, self._open_results(cards), False)

    def as_it_lies(self) -> Dealer:
        """With every result that the dealer may have settled against, though the cards were in error."""
        dealer = self.dealer()
        if UNKNOWN in self.cards:
            return dealer._replace(results={*dealer.results, *_ANY_TOTAL})
        if not (self.finding or self.missed_blackjack):
            return dealer
        results = {result_of(self.cards), *(dealer.results if dealer.finished else ())}
        return Dealer(self.cards, results | {21} if self.missed_blackjack else results, True)

    def _open_results(self, cards: Sequence[Card]) -> frozenset[int]:
        # With no live hand one total is as good as another.
        live = any(self._play.live(hand) is not False for _, hand in self._play.hands())
        totals = _ANY_TOTAL if live else frozenset({17})
        if len(cards) > 2 or self._peeked() or 21 not in possible_totals([*cards, UNKNOWN, UNKNOWN][:2]):
            return totals
        if len(cards) == 1 and not self._opening.has_hole and not self._waiting() and not self.finding:
            return totals  # no second card was due
        return totals | {NATURAL}

    def _peeked(self) -> bool:
        """Whether play went on where the dealer must first rule out a blackjack."""
        return self._play.went_on and self._up in UP_VALUES[self._rules.peek]

    def _missed_blackjack(self) -> Finding | None:
        if not self._peeked() or count(self.cards[:2])[0] != 21:
            return None
        if any(finding.code == "hole_card_error" for finding in self._opening.findings):
            return None
        message = f"Play went on over the dealer's blackjack, {spoken(self.cards[:2])}; this table peeks."
        return self._rules.finding("missed_dealer_blackjack", message, card=self.cards[1])

    def _waiting(self) -> bool:
        """Whether a natural or an insurance bet needs the dealer's second card."""
        if self._up not in (1, 10):
            return False
        naturals = any(hand.natural and not hand.even_money for _, hand in self._play.hands())
        insured = any(box.insurance for box in self._play.table.boxes.values())
        return insured or (naturals and not self._rules.natural_always_wins)

    def _may_play_out(self, cards: Sequence[Card]) -> bool:
        """Whether these may be drawn to with no live hand. A camera cannot see a Buster stake."""
        rules = self._rules
        allowed = rules.dealer_plays_out != "never" or (self._camera and BUSTER in (rules.side_bets or ()))
        return allowed and (UNKNOWN in cards or must_draw(cards, rules))

    def _extra_card(self) -> Finding | None:
        for place in range(2 if self._opening.has_hole else 1, len(self.cards)):
            number, before, card = self._dealt[place], self.cards[:place], self.cards[place]
            if number < self._opening.last_card:
                continue
            settles = place == 1 and (self._waiting() or not self._up or (self._camera and self._up == 1))
            if not (number in self._play.excused or settles or self._buster or self._may_play_out(before)):
                code, why = "dealer_drew_needlessly", " with no live hand left"
            elif UNKNOWN in before or must_draw(before, self._rules):
                continue
            elif count(before) == (17, True):
                code, why = "dealer_hit_soft_17", "; this table stands on soft 17"
            else:
                code, why = "dealer_overdrew", f", a total of {count(before)[0]}"
            self.counted = before
            message = f"Dealer drew {spoken([card])} to {spoken(before)}{why}."
            return self._rules.finding(code, message, card=card)
        return None

    def _short(self) -> Finding | None:
        cards, play = self.cards, self._play
        unfinished_deal = len(cards) < 2 and (self._opening.has_hole or not self._opening.complete)
        if unfinished_deal or UNKNOWN in cards or not must_draw(cards, self._rules):
            return None
        total = count(cards)[0]
        plays_out = self._buster or self._rules.dealer_plays_out == "always"
        if plays_out or any(play.live(hand) for _, hand in play.hands()):
            if total == 17:
                code, why = "dealer_stood_on_soft_17", "; this table hits soft 17"
            else:
                code, why = "dealer_stood_short", f", a total of {total}"
        elif len(cards) == 1 and self._waiting():
            code, why = "dealer_stood_short", " without the card that settles a blackjack or insurance"
        else:
            return None
        return self._rules.finding(code, f"Dealer stood on {spoken(cards)}{why}.", card=cards[-1])
