"""Following the players move by move: who may get a card, in what turn, and which hands are live."""

from collections.abc import Sequence

from table_state.cards import UNKNOWN, Card
from table_state.findings import Finding, Side
from table_state.judging.actions import CHECKS, Moment
from table_state.judging.opening import Opening
from table_state.judging.standing import finished, live
from table_state.moves import DEALER, SETTLEMENTS, SHOE_ACTIONS, Move
from table_state.rules import Rules
from table_state.table import Hand, Table
from table_state.totals import spoken

_UNJUDGED = SHOE_ACTIONS | SETTLEMENTS | {"bet"}
_WAGERS = ("insure", "even", "fee", "match", "side")
_GIVING_UP = ("surrender", "rescue")


class Play:
    """The players' part of a round, judged. The moves must all be possible."""

    def __init__(
        self, moves: Sequence[Move], final: Table, opening: Opening, rules: Rules, *, camera: bool
    ) -> None:
        self.table = Table()
        self.findings: list[Finding] = []
        self.doubt: str | None = None
        self.excused: set[int] = set()  # the dealer's cards that a hand may have been live for
        self.spoiled: dict[Hand, bool | None] = {}  # hands past settling, and whether they were live before
        self.finished_with: dict[Hand, int] = {}  # and how many cards they held then
        self.super_draws: set[Hand] = set()
        self.went_on = False  # someone played before the dealer did
        self._final, self._opening, self._rules, self._camera = final, opening, rules, camera
        self._acted: set[int] = set()
        self._turn: tuple[int, int] = (0, 0)
        self._barred: Hand | None = None  # its next card came with a barred action
        self._played_early = False
        first_deal, apply = set(opening.cards), self.table.apply
        for number, move in enumerate(moves):
            action = move.action
            if not (action == "deal" and number in first_deal) and action not in _UNJUDGED:
                self._follow(number, move)
            apply(number, move)

    def hands(self) -> list[tuple[int, Hand]]:
        return [(number, hand) for number, box in self.table.boxes.items() for hand in box.hands]

    def live(self, hand: Hand) -> bool | None:
        """Whether the dealer's total can change the hand's result; None when the cards leave it open."""
        now = live(hand, self._rules)
        return now if self.spoiled.get(hand, now) == now else None

    def sweep(self) -> None:
        """Note the hands that were left waiting for a card."""
        if self._opening.has_hole and self.table.dealer.natural:
            return  # the blackjack ended the round where it stood
        for box, hand in self.hands():
            if len(hand.cards) == 1 and (hand.split or hand.discarded):
                name = self.table.name(box, hand).capitalize()
                self._find("card_out_of_turn", f"{name} was left with one card.", box, hand.cards[0])
                return

    def _follow(self, number: int, move: Move) -> None:
        if move.box != DEALER:
            if move.action != "show":
                self._player_move(number, move)
        elif move.action == "deal":
            if len(self.table.dealer.cards) > self._opening.has_hole:  # a draw, not the hole card
                self._dealer_card(number)
        elif number == self._opening.dealer_played:
            self._turn = (0, 0)  # Magic's draws against a blackjack start again from the left

    def _dealer_card(self, number: int) -> None:
        for _, hand in self.hands():
            if self.live(hand) is not False or (UNKNOWN in hand.cards and not hand.surrendered):
                self.excused.add(number)
                return

    def _player_move(self, number: int, move: Move) -> None:
        hand, action = self.table.hand(move), move.action
        if action == "deal":
            misplaced = self._hit(number, move, hand)
        else:
            misplaced = False
            if self._allowed(number, move, hand) and action == "double":
                self._check_turn(number, move, hand)
        if action not in _WAGERS and number > self._opening.end and not misplaced:
            self._note_play(number, move, hand)

    def _note_play(self, number: int, move: Move, hand: Hand) -> None:
        self._acted.add(move.box)
        surrender = move.action in _GIVING_UP
        if number < self._opening.dealer_played and not (
            surrender and (self._camera or self._rules.surrender == "early")
        ):
            self.went_on = True
        if move.action == "discard" and self.table.blackjack_turned:
            self.super_draws.add(hand)
        # A card moves the turn back as well as on, so that one slip makes one finding.
        if move.action in ("deal", "double"):
            self._turn = (move.box, move.hand)
        elif move.action != "switch" and not (surrender and self._camera):
            self._turn = max(self._turn, (move.box, move.hand))

    def _allowed(self, number: int, move: Move, hand: Hand) -> bool:
        opening = self._opening
        code, verb, check = CHECKS[move.action]
        reason = check(
            Moment(
                move,
                hand,
                self._rules,
                self.table,
                self._final,
                self._acted,
                deal_begun=bool(self.table.faces),
                deal_over=number > opening.end or bool(opening.findings),
                dealer_played=number > opening.dealer_played,
                in_turn=(move.box, move.hand) >= self._turn,
                camera=self._camera,
            )
        )
        if reason is None:
            return True
        name = self.table.name(move.box, hand)
        if not (self._camera and move.action in (*_WAGERS, *_GIVING_UP)):
            verb = f"{verb} {move.name}" if move.name else verb
            self._find(code, f"Dealer let {name} {verb} {reason}.", move.box, move.card)
            self._barred = hand if move.action == "discard" else None
        elif move.action in _GIVING_UP:
            self.doubt = f"The cards of {name} left the felt, and no surrender explains it."
            self.spoiled[hand] = None
        return False

    def _hit(self, number: int, move: Move, hand: Hand) -> bool:
        """Judge a plain card, and say whether it went to a finished hand."""
        barred, self._barred = self._barred, None
        if hand is barred or hand in self.spoiled:
            return hand in self.spoiled
        if number < self._opening.last_card or (number < self._opening.end and not self._opening.complete):
            if finished(hand, self._rules):
                self._spoil(hand)
            return False  # part of a misordered deal
        if state := finished(hand, self._rules):
            name = self.table.name(move.box, hand)
            message = f"Dealer gave {_a_card(move.card)} to {name} ({spoken(hand.cards)}), {state}."
            self._find("card_to_finished_hand", message, move.box, move.card)
            self._spoil(hand)
            return True
        self._check_turn(number, move, hand)
        return False

    def _spoil(self, hand: Hand) -> None:
        self.spoiled[hand], self.finished_with[hand] = live(hand, self._rules), len(hand.cards)

    def _check_turn(self, number: int, move: Move, hand: Hand) -> None:
        if number > self._opening.dealer_played:
            if not self._played_early and not (hand in self.super_draws and len(hand.cards) == 1):
                self._played_early = True
                message = f"{self._got(move, hand)} after the dealer had begun to play."
                self._find("dealer_played_early", message, move.box, move.card, "player")
        elif (move.box, move.hand) < self._turn:
            message = f"{self._got(move, hand)} after a later hand had been played."
            self._find("card_out_of_turn", message, move.box, move.card)

    def _got(self, move: Move, hand: Hand) -> str:
        return f"{self.table.name(move.box, hand).capitalize()} got {_a_card(move.card)}"

    def _find(self, code: str, message: str, box: int, card: Card, favoured: Side | None = None) -> None:
        self.findings.append(self._rules.finding(code, message, box=box, card=card, favoured=favoured))


def _a_card(card: Card) -> str:
    return "a card" if card == UNKNOWN else card.pretty
