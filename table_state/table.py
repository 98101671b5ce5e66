"""Where the cards lie after each move. It knows no rules, so it can hold an illegal round."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from table_state.cards import UNKNOWN, Card
from table_state.moves import DEALER, LETTERS, SETTLEMENTS, SHOE_ACTIONS, Money, Move
from table_state.totals import count, possible_totals


class ImpossibleMove(Exception):
    """The move is about a hand or a card that is not there, so the record is at fault."""


Settled = Literal["paid", "taken", "left"]


class Double(NamedTuple):
    cards: int  # that the hand held
    amount: Money | None  # None is as much again as the hand had on it


@dataclass(slots=True, eq=False)
class Hand:
    cards: list[Card]  # as they show: face down is UNKNOWN
    dealt: list[int]  # the number of the move that dealt each
    split: bool = False
    split_off: bool = False  # the new hand of a split, with a wager of its own
    unpaired: bool = False  # split, though the cards were plainly no pair
    switched: bool = False
    discarded: bool = False
    doubles: tuple[Double, ...] = ()
    surrendered: bool = False
    rescued: bool = False  # a kind of surrender
    even_money: bool = False
    settled: Settled | None = None  # what the dealer last did with its wagers
    payments: tuple[Money, ...] = ()  # the winnings paid since then, where they are known

    @property
    def doubled(self) -> bool:
        return bool(self.doubles)

    def wager(self, stake: Money) -> Money:
        """The stake with the doubles."""
        for double in self.doubles:
            stake += double.amount or stake
        return stake

    @property
    def original(self) -> bool:
        """Just the two cards of the first deal."""
        return len(self.cards) == 2 and not (self.split or self.switched or self.discarded)

    @property
    def natural(self) -> bool:
        return self.original and count(self.cards)[0] == 21

    @property
    def split_ace(self) -> bool:
        return self.split and not self.unpaired and bool(self.cards) and self.cards[0].rank == "A"


@dataclass(slots=True, eq=False)
class Box:
    hands: list[Hand]
    first_cards: list[int]  # the moves that dealt its first two
    insurance: list[Money | None]  # None is half the stake
    side_stakes: dict[str, Money]
    stake: Money = 1
    match: Money = 0
    fee: bool = False


def partner(box: int) -> int:
    """The other box of a Switch pair."""
    return box + 1 if box % 2 else box - 1


class Table:
    def __init__(self, moves: Iterable[Move] = ()) -> None:
        """The table after these moves, passing over any that are impossible."""
        self.dealer = Hand([], [])
        self.boxes: dict[int, Box] = {}
        self.faces: dict[int, Card] = {}  # by the move that dealt it: each card as last seen
        self.turned: dict[int, int] = {}  # by the same: the move that turned it up
        self.side_bets: set[str] = set()  # those that any box has staked
        self.settlements = False  # whether any hand's is known
        self.impossible: tuple[int, str] | None = None  # the first such move, and why
        for number, move in enumerate(moves):
            try:
                self.apply(number, move)
            except ImpossibleMove as error:
                self.impossible = self.impossible or (number, f"{move} cannot be followed: {error}.")

    @property
    def blackjack_turned(self) -> bool:
        """Whether the dealer shows a blackjack, or may do so but for an unread card."""
        dealer = self.dealer
        turned = not self.turned.keys().isdisjoint(dealer.dealt)
        return dealer.natural or (turned and dealer.original and 21 in possible_totals(dealer.cards))

    def hand(self, move: Move) -> Hand:
        """The hand that a move is about."""
        box = move.box
        if box == DEALER:
            return self.dealer
        if box not in self.boxes:
            self.boxes[box] = Box([Hand([], [])], [], [], {})
        try:
            return self.boxes[box].hands[move.hand]
        except IndexError:
            raise ImpossibleMove(f"box {box} has no such hand") from None

    def name(self, box: int, hand: Hand) -> str:
        """`box 1`, or `hand 1b` after a split."""
        hands = self.boxes[box].hands
        return f"hand {box}{LETTERS[hands.index(hand) % len(LETTERS)]}" if len(hands) > 1 else f"box {box}"

    def apply(self, number: int, move: Move) -> None:
        action, box, card, place, _, _ = move
        if action == "deal" and box and not place:  # most moves are this, so it is spelt out for speed
            if (own := self.boxes.get(box)) is None:
                self.boxes[box] = Box([Hand([card], [number])], [number], [], {})
            else:
                hand = own.hands[0]
                hand.cards.append(card)
                hand.dealt.append(number)
                if len(hand.cards) < 3 and len(own.first_cards) < 2:
                    own.first_cards.append(number)
            self.faces[number] = card
        elif box == DEALER and (action == "deal" or action == "down"):
            self._deal(number, box, self.dealer, card if action == "deal" else UNKNOWN)
        elif box == DEALER and action == "show":
            self._show(number, self.dealer, card)
        elif action not in SHOE_ACTIONS:
            self._apply_to_hand(number, move)

    def _apply_to_hand(self, number: int, move: Move) -> None:
        action, box, card, _, _, _ = move
        if action in SETTLEMENTS and box not in self.boxes:
            raise ImpossibleMove("nobody is playing there")
        hand = self.hand(move)
        if action == "deal":
            self._deal(number, box, hand, card)
        elif action == "down":
            self._deal(number, box, hand, UNKNOWN)
        elif action == "show":
            self._show(number, hand, card)
        elif box == DEALER:
            raise ImpossibleMove("only a box can do that")
        elif action in ("bet", "insure", "match", "fee", "side"):
            self._wager(self.boxes[box], move)
        elif action == "paid" or action == "taken" or action == "left":
            hand.settled, hand.payments = action, (*hand.payments, move.amount) if move.amount else ()
            self.settlements = True
        else:
            self._play(number, hand, move)

    def _deal(self, number: int, box: int, hand: Hand, card: Card) -> None:
        cards = hand.cards
        cards.append(card)
        hand.dealt.append(number)
        self.faces[number] = card
        if box == DEALER:
            if cards[0] == UNKNOWN != card and len(cards) == 2:
                cards.reverse()  # the hole card was taken first; the up card still leads
                hand.dealt.reverse()
        elif len(cards) < 3 and len(first := self.boxes[box].first_cards) < 2:
            first.append(number)

    def _show(self, number: int, hand: Hand, card: Card) -> None:
        for place, dealt in enumerate(hand.dealt):
            if hand.cards[place] == UNKNOWN and dealt not in self.turned:
                hand.cards[place] = self.faces[dealt] = card
                self.turned[dealt] = number
                return
        raise ImpossibleMove("that hand has no face-down card")

    def _wager(self, box: Box, move: Move) -> None:
        if move.action == "bet":
            box.stake = move.amount or 1
        elif move.action == "insure":
            box.insurance.append(move.amount)
        elif move.action == "match":
            box.match += move.amount or 1
        elif move.action == "side":
            box.side_stakes[move.name] = box.side_stakes.get(move.name, 0) + (move.amount or 1)
            self.side_bets.add(move.name)
        else:
            box.fee = True

    def _play(self, number: int, hand: Hand, move: Move) -> None:
        # The latest choice stands, since a barred action is followed as if it had been allowed.
        if move.action != "switch":
            hand.rescued, hand.even_money = move.action == "rescue", move.action == "even"
            hand.surrendered = hand.rescued or move.action == "surrender"
        if move.action == "double":
            hand.doubles += (Double(len(hand.cards), move.amount),)
            self._deal(number, move.box, hand, move.card)
        elif move.action == "split" and len(hand.cards) > 1:
            hand.split, hand.doubles = True, ()
            hand.unpaired = len({card.value for card in hand.cards} - {0}) > 1
            new = Hand([hand.cards.pop(1)], [hand.dealt.pop(1)], split=True, split_off=True)
            new.unpaired = hand.unpaired
            self.boxes[move.box].hands.insert(move.hand + 1, new)
        elif move.action == "switch" and partner(move.box) in self.boxes:
            _switch(hand, self.boxes[partner(move.box)].hands[0])
        elif move.action == "discard":
            self._discard(hand, move.card)

    def _discard(self, hand: Hand, card: Card) -> None:
        place = find_card(hand.cards, card)
        if place is None:
            raise ImpossibleMove("that hand does not hold the card")
        if hand.cards.pop(place) == UNKNOWN:
            self.faces[hand.dealt[place]] = card
        del hand.dealt[place]
        hand.discarded, hand.doubles = True, ()


def find_card(cards: list[Card], card: Card) -> int | None:
    """Where the card lies among these: the card itself, else one that might be it."""
    if card in cards:
        return cards.index(card)
    for place, held in enumerate(cards):
        if held.rank == card.rank and "?" in (held.suit, card.suit):
            return place
    return cards.index(UNKNOWN) if UNKNOWN in cards else None


def _switch(one: Hand, other: Hand) -> None:
    if len(one.cards) > 1 and len(other.cards) > 1:
        one.cards[1], other.cards[1] = other.cards[1], one.cards[1]
        one.dealt[1], other.dealt[1] = other.dealt[1], one.dealt[1]
        one.switched = other.switched = True
