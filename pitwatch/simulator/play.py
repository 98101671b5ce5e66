"""One try at a round. The dealer makes the chosen error if the cards give the chance.

The dealer has a drawing rule of its own and never asks the referee, so that each can check the other.
"""

import random
from typing import Literal, NamedTuple

from pitwatch.simulator import errors, players
from pitwatch.simulator.style import Style
from table_state.cards import Card
from table_state.moves import DEALER, Action, Move
from table_state.rules import UP_VALUES, Rules
from table_state.table import Hand, Table
from table_state.totals import count


class Gesture(NamedTuple):
    """A movement that the round notation leaves out. To `collect` is to sweep a hand in mid-round."""

    name: Literal["collect", "peek", "pick up", "stand", "settle"]
    box: int = DEALER
    hand: int = 0


Step = Move | Gesture


class EmptyShoe(Exception):
    pass


class Play:
    """Draws from `shoe` at random. The cut card comes out when `cut` cards are left."""

    def __init__(
        self, rules: Rules, style: Style, rng: random.Random, shoe: list[Card], cut: int, error: str | None
    ) -> None:
        self.steps: list[Step] = []
        self.made: str | None = None
        self._rules, self._style, self._rng, self._error = rules, style, rng, error
        self._shoe, self._cut = shoe, cut
        self._table = Table()  # with every card face up
        self._dealer = self._table.dealer
        self._down: dict[int, list[Card]] = {}
        self._up = 0
        self._no_blackjack = False  # as far as anyone knows
        self._hits: list[int] = []  # the box of each card after the first deal
        self._spoiled: Hand | None = None

    def run(self, boxes: list[int], shuffle: bool, burns: int) -> None:
        self.steps += [Move("shuffle")] if shuffle else []
        for _ in range(burns):
            self._draw("burn", DEALER)
        for box in boxes:
            if self._rules.magic and self._rng.random() < 0.7:
                self._do(Move("fee", box))
        self._first_deal(boxes)
        self._offer_insurance(boxes)
        if self._peek():
            self._show(DEALER)
            for box in boxes:
                self._draw_against_blackjack(box)
        else:
            for box in boxes:
                self._play_box(box, last=box == boxes[-1])
            self._play_dealer()
        self.steps.append(Gesture("settle"))
        for box in reversed(boxes):
            self._show(box)
        if not self._is_plain():
            self.made = None

    def _first_deal(self, boxes: list[int]) -> None:
        passes = [boxes[:], boxes[:]]
        if self._errs(errors.OUT_OF_ORDER, len(boxes) > 1):
            order, place = self._rng.choice(passes), self._rng.randrange(len(boxes) - 1)
            order[place], order[place + 1] = order[place + 1], order[place]
        own: list[Action] = ["deal", "down"] if self._rules.hole_card else ["deal"]
        if self._rules.hole_card_face == "up":
            own = ["deal", "down" if self._errs(errors.HOLE_CARD, True) else "deal"]
        elif self._errs(errors.HOLE_CARD, True):  # one too many, or dealt face up
            own = ["deal", "deal"] if len(own) == 2 and self._rng.random() < 0.5 else [*own, "down"]
        elif self._style.hole_first:
            own.reverse()
        for order, actions in zip(passes, (own[:1], own[1:]), strict=True):
            for box in order:
                self._draw("down" if self._rules.first_cards == "down" else "deal", box)
            for action in actions:
                self._draw(action, DEALER)
        self._up = self._dealer.cards[own.index("deal")].value
        if len(own) == 3:  # the spare is never turned
            self._dealer.cards.pop()
            self._down[DEALER].pop()
        self.steps += [Gesture("pick up", box) for box in boxes if box in self._down]

    def _offer_insurance(self, boxes: list[int]) -> None:
        for box in boxes:
            if self._rng.random() > 0.35:
                continue
            if self._first_hand(box).natural and self._up in UP_VALUES[self._rules.even_money]:
                self._show(box)
                self._do(Move("even", box))
                self.steps.append(Gesture("collect", box))
            elif self._up == 1 and self._rules.insurance != "none":
                self._do(Move("insure", box))

    def _peek(self) -> bool:
        """Whether the dealer looks, and finds a blackjack."""
        by_choice = self._rules.peek == "optional" and self._style.peeks_by_choice
        looks = self._up in ((1, 10) if by_choice else UP_VALUES[self._rules.peek])
        self._no_blackjack = looks or self._up not in (1, 10)
        if not looks or self._errs(errors.MISSED_BLACKJACK, self._dealer.natural):
            return False
        self.steps += [Gesture("peek")] if DEALER in self._down else []
        return self._dealer.natural

    def _draw_against_blackjack(self, box: int) -> None:
        hand = self._first_hand(box)
        spare, kept = sorted(hand.cards, key=lambda card: card.value in (1, 10))
        if self._table.boxes[box].fee and kept.value in (1, 10) and not hand.natural:
            self._discard(box, spare)
        elif box in self._down:
            self.steps.append(Gesture("stand", box))

    def _play_box(self, box: int, last: bool) -> None:
        if self._rules.switch and box % 2:
            self._offer_switch(box)
        hands = self._table.boxes[box].hands
        if hands[0].natural:
            self._show(box)
            paid_now = (self._no_blackjack or self._rules.natural_always_wins) and not hands[0].even_money
            self.steps += [Gesture("collect", box)] if paid_now else []
            return
        if self._surrenders(box):
            return
        self._offer_discard(box)
        wants_card = players.choose(hands[0], 1, self._up, self._rules) == "deal"
        can_begin = self._rules.hole_card_face == "down" or count(self._dealer.cards)[0] < 17
        if self._errs(errors.PLAYED_EARLY, last and wants_card and bool(self._hits) and can_begin):
            self._begin_playing()
        for place, hand in enumerate(hands):  # which grows with each split
            self._play_hand(box, place, hand)
        self._go_back(box)

    def _offer_switch(self, box: int) -> None:
        one, other = (self._first_hand(number).cards for number in (box, box + 1))
        alike = [card.value for card in one] == [card.value for card in other]
        if players.would_switch(one, other) or self._errs(
            errors.ILLEGAL_SWITCH, alike and one[1] != other[1]
        ):
            self._do(Move("switch", box))

    def _surrenders(self, box: int) -> bool:
        offered = self._rules.surrender == "early" or (self._rules.surrender == "late" and self._no_blackjack)
        offered = offered and (self._up != 1 or self._rules.surrender_against_ace)
        tempted = players.would_surrender(self._first_hand(box).cards, self._up)
        if not (offered and tempted and self._rng.random() < 0.5):
            return False
        self._show(box)
        self._do(Move("surrender", box))
        self.steps.append(Gesture("collect", box))
        return True

    def _offer_discard(self, box: int) -> None:
        if not self._table.boxes[box].fee:
            return
        cards = self._first_hand(box).cards
        total, soft = count(cards)
        if (not soft and 12 <= total <= 16) or self._errs(errors.ILLEGAL_DISCARD, total in (17, 18)):
            self._discard(box, min(cards, key=lambda card: card.value))

    def _discard(self, box: int, card: Card) -> None:
        self._show(box)
        self._do(Move("discard", box, card))
        self._hit("deal", box, 0)

    def _play_hand(self, box: int, place: int, hand: Hand) -> None:
        while action := self._choose(box, hand):
            if action != "deal":
                self._show(box)
            if action == "split":
                self._do(Move("split", box, hand=place))
            else:
                self._hit(action, box, place)
        total, soft = count(hand.cards)
        if total > 21:
            self._show(box)
        finished = total > 21 or (total == 21 and not soft) or self._takes_no_more(hand)
        if self._errs(errors.FINISHED_HAND, finished and box not in self._down):
            self._hit("deal", box, place)
            self._spoiled = hand
        elif self._rules.rescue and players.would_rescue(hand, self._up):
            self._do(Move("rescue", box, hand=place))
        self._leave(box, place, hand)

    def _takes_no_more(self, hand: Hand) -> bool:
        rules = self._rules
        one_card_only = hand.split_ace and not (rules.hit_split_aces or rules.double_split_aces)
        return len(hand.doubles) == rules.doubles_per_hand or one_card_only or players.has_won(hand, rules)

    def _choose(self, box: int, hand: Hand) -> Action | None:
        values, total = {card.value for card in hand.cards}, count(hand.cards)[0]
        if self._errs(errors.ILLEGAL_SPLIT, hand.original and values in ({9, 10}, {7, 8}, {8, 9}, {6, 7})):
            return "split"
        barred = hand.doubled if self._rules.double_cards == "any" else not hand.doubled
        if self._errs(
            errors.ILLEGAL_DOUBLE, len(hand.cards) == 3 and total < 12 + 3 * hand.doubled and barred
        ):
            return "double"
        return players.choose(hand, len(self._table.boxes[box].hands), self._up, self._rules)

    def _leave(self, box: int, place: int, hand: Hand) -> None:
        over = count(hand.cards)[0] > 21 or hand.rescued or players.has_won(hand, self._rules)
        if over:
            self._show(box)
        self.steps.append(Gesture("collect" if over else "stand", box, place))

    def _go_back(self, box: int) -> None:
        """A player who stood has second thoughts."""
        if self._error != errors.OUT_OF_TURN or box not in self._hits:
            return
        for earlier in range(1, box):
            hand = self._first_hand(earlier) if earlier in self._table.boxes else None
            unsure = hand and hand.original and not hand.surrendered and count(hand.cards)[0] < 17
            if hand and self._errs(errors.OUT_OF_TURN, bool(unsure)):
                self._hit("deal", earlier, 0)
                self._leave(earlier, 0, hand)

    def _begin_playing(self) -> None:
        if len(self._dealer.cards) == 1 or self._rules.hole_card_face == "up":
            self._draw("deal", DEALER)
        self._show(DEALER)

    def _play_dealer(self) -> None:
        self._show(DEALER)
        plays_out = self._rules.dealer_plays_out
        if self._live() or plays_out == "always" or (plays_out == "may" and self._rng.random() < 0.5):
            self._draw_out()
            return
        # Without a hole card, one card drawn to an ace or a ten settles a natural or insurance.
        undecided = len(self._dealer.cards) == 1 and self._up in (1, 10)
        waiting = any(
            box.insurance
            or (box.hands[0].natural and not (box.hands[0].even_money or self._rules.natural_always_wins))
            for box in self._table.boxes.values()
        )
        tempted = not undecided and count(self._dealer.cards)[0] < 17
        if (undecided and waiting) or self._errs(errors.DREW_NEEDLESSLY, tempted):
            self._draw("deal", DEALER)

    def _draw_out(self) -> None:
        while True:
            total, soft = count(self._dealer.cards)
            soft_17 = soft and total == 17
            must_draw = total < 17 or (soft_17 and self._rules.soft_17 == "hit")
            if soft_17:
                slip = errors.STOOD_ON_SOFT_17 if must_draw else errors.HIT_SOFT_17
            else:
                slip = errors.STOOD_SHORT if must_draw else errors.OVERDREW
            if self._errs(slip, 14 <= total <= 18 and self._live()):  # the totals that people misadd
                must_draw = not must_draw
            if not must_draw:
                return
            self._draw("deal", DEALER)

    def _live(self) -> bool:
        hands = (hand for box in self._table.boxes.values() for hand in box.hands)
        return any(
            count(hand.cards)[0] <= 21
            and not (hand.natural or hand.surrendered or hand is self._spoiled)
            and not players.has_won(hand, self._rules)
            for hand in hands
        )

    def _is_plain(self) -> bool:
        """Whether the cards show the error, and leave no doubt which it was."""
        if self.made in (errors.MISSED_BLACKJACK, errors.HOLE_CARD):
            return bool(self._hits) and self._live()
        return self.made not in (errors.FINISHED_HAND, errors.PLAYED_EARLY) or self._live()

    def _errs(self, error: str, has_chance: bool) -> bool:
        if has_chance and error == self._error and not self.made:
            self.made = error
            return True
        return False

    def _first_hand(self, box: int) -> Hand:
        return self._table.boxes[box].hands[0]

    def _show(self, box: int) -> None:
        self.steps += [Move("show", box, card) for card in self._down.pop(box, ())]

    def _hit(self, action: Action, box: int, hand: int) -> None:
        self._hits.append(box)
        self._draw(action, box, hand)

    def _draw(self, action: Action, box: int, hand: int = 0) -> None:
        if not self._shoe:
            raise EmptyShoe
        if len(self._shoe) == self._cut:
            self.steps.append(Move("cut"))
        card = self._shoe.pop(self._rng.randrange(len(self._shoe)))
        if action == "down":
            self._down.setdefault(box, []).append(card)
        self._do(Move(action, box, card, hand))

    def _do(self, move: Move) -> None:
        self._table.apply(len(self.steps), move._replace(action="deal") if move.action == "down" else move)
        self.steps.append(move)
