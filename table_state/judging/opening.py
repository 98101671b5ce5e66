"""The first deal and the hole card."""

from collections.abc import Sequence

from table_state.cards import UNKNOWN
from table_state.findings import Finding
from table_state.moves import DEALER, Move
from table_state.rules import Rules
from table_state.table import Table

NEVER = 1 << 30  # the number of a move that was not made


class Opening:
    """How the round began, worked out with hindsight. Every number here is a move's."""

    def __init__(
        self, moves: Sequence[Move], final: Table, rules: Rules, *, swept: bool, camera: bool
    ) -> None:
        self._moves, self._rules, self._camera, self._swept = moves, rules, camera, swept
        self._turned = final.turned
        self._dealer = sorted(final.dealer.dealt)
        self._first, self._second = [*self._dealer, NEVER, NEVER][:2]
        self._down = [number for number in self._dealer[:2] if moves[number].card == UNKNOWN]
        self._hole_shown = max([self._turned.get(number, NEVER) for number in self._down] or [-1])

        # The first deal, less the hole card.
        self.cards = sorted([n for box in final.boxes.values() for n in box.first_cards] + self._dealer[:1])
        self.last_card = self.cards[-1] if self.cards else -1
        self._hits = sorted(final.faces.keys() - {*self.cards, *self._dealer})
        self._first_hit = self._hits[0] if self._hits else NEVER
        boxes = sorted([n for n, box in final.boxes.items() if box.first_cards or not box.insurance])
        self._order = [*boxes, DEALER, *boxes]
        self.complete = len(self.cards) == len(self._order)

        self._exposed = rules.hole_card_face == "up"
        self.has_hole = rules.hole_card or self._took_hole()
        self.spare_holes = self._spare_holes()
        self.dealer_played = self._dealer_played()
        self.findings = list(filter(None, (self._order_fault(), self._hole_fault())))
        # The last move of the deal, which a faulty deal must not be blamed for twice.
        hole = self._second if self.has_hole and (self._down or self._exposed) and not camera else -1
        self.end = max(self.last_card, hole if hole < NEVER else -1)

    def _took_hole(self) -> bool:
        """In a game that has none. An unread card is written like one that is face down."""
        if self._second == NEVER:
            return False
        played_on = bool(self._hits) and self._hits[-1] > self._second
        turned = any(self._turned.get(number, -1) > self._second for number in self._down)
        before_play = self._second < self._first_hit
        if self._second not in self._down:
            return turned
        return played_on or ((turned and before_play) if self._camera else (turned or before_play))

    def _spare_holes(self) -> list[int]:
        if not self.has_hole or len(self._dealer) < 3:
            return []
        if self._hole_shown == NEVER and self._camera:
            return []
        return [n for n in self._dealer[2:] if n < self._hole_shown and self._moves[n].card == UNKNOWN]

    def _dealer_played(self) -> int:
        """When the dealer showed the hole card or drew."""
        draws = [n for n in self._dealer[2:] if n > self.last_card and self._moves[n].card != UNKNOWN]
        draw = draws[0] if draws else NEVER
        if self._exposed:
            return draw
        if self.has_hole and self._down:
            return min(self._hole_shown, draw)
        misdealt = self._second < self.last_card or self._second in self._down
        exposed = self.has_hole and not self._camera and self._second < self._first_hit
        return draw if misdealt or exposed else self._second

    def _order_fault(self) -> Finding | None:
        # Where the game has no hole card, taking one is that fault wherever it falls.
        second = self._second if self._rules.hole_card or not self.has_hole else NEVER
        intruder = min(second, self._first_hit)
        if intruder > self.last_card and [self._moves[n].box for n in self.cards] == self._order:
            return None
        for place, due in enumerate(self._order):
            number = min(intruder, self.cards[place] if place < len(self.cards) else NEVER)
            if number == NEVER:
                message = f"The first deal left {_who(due)} short of a card."
                return self._rules.finding("deal_out_of_order", message, box=due) if self._swept else None
            move = self._moves[number]
            if number == intruder or move.box != due:
                message = f"In the first deal a card went to {_who(move.box)} when {_who(due)} was due one."
                return self._rules.finding("deal_out_of_order", message, box=due or move.box, card=move.card)
        return None

    def _hole_fault(self) -> Finding | None:
        if not self._rules.hole_card:
            return self._fault("Dealer took a hole card; this game has none.") if self.has_hole else None
        if self.spare_holes:
            return self._fault("Dealer took more than one hole card.")
        if self._exposed and self._kept_down():
            return self._fault("Dealer dealt a card face down; this game shows both of the dealer's.")
        # A hole card slid under the up card may never be seen face down.
        if self._camera or self._second < self.last_card or self._first == NEVER:
            return None
        played = next((number for number in self._hits if number > self.last_card), NEVER)
        if self.complete and (played < self._second or (self._swept and self._second == NEVER)):
            return self._fault("Dealer took no hole card in the first deal.")
        if self._second < played and not self._down and not self._exposed:
            card = self._moves[self._second].card
            message = f"Dealer's hole card, {card.pretty}, was dealt face up."
            return self._rules.finding("hole_card_error", message, card=card, favoured="player")
        return None

    def _kept_down(self) -> bool:
        """A camera cannot tell a back from an unread card, or from one that is turned as it is dealt."""
        if not self._camera:
            return bool(self._down)
        return any(number < self._first_hit < self._turned.get(number, -1) for number in self._down)

    def _fault(self, message: str) -> Finding:
        return self._rules.finding("hole_card_error", message)


def _who(box: int) -> str:
    return f"box {box}" if box else "the dealer"
