"""A beam search over the accounts of a round, one spot at a time."""

import math
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from table_state.moves import DEALER
from table_state.table import partner
from table_state.tracking.evidence import Evidence
from table_state.tracking.hands import HOLE, PLAY, UP, Hand, Hands, Option, Turn
from table_state.tracking.laying import Laying
from table_state.tracking.moving import Moving
from table_state.tracking.parameters import TOGETHER, Terms
from table_state.tracking.spots import NEVER, Spot

_COST = attrgetter("cost")


class Width(NamedTuple):
    margin: float  # the most that an account may cost beyond the cheapest
    accounts: int
    least_chance: float  # of a card's value


# To follow the cards as they come; to stand by a round; and to find the innocent account, if there is one.
NARROW, USUAL, WIDE = Width(3, 3, 0.05), Width(8, 8, 0.001), Width(14, 30, 0.0001)


class Account(NamedTuple):
    """One explanation of every spot so far."""

    boxes: dict[int, Hands]  # the dealer's too
    cost: float = 0.0
    terms: Terms = ()  # those that belong to no hand
    slips: int = 0  # cards out of turn
    latest: tuple[tuple[float, Turn], ...] = ()  # when each later turn was first seen to have come
    strays: tuple[Spot, ...] = ()
    key: int = 0  # the same for accounts that differ only in what they take for a moved card or clutter

    @property
    def dealer(self) -> Hand:
        return self.boxes[DEALER][0]

    @property
    def players(self) -> list[Hand]:
        return [hand for box, hands in self.boxes.items() if box for hand in hands if hand.cards]


def bare_felt(evidence: Evidence) -> list[Account]:
    return [Account({box: (Hand(box),) for box in evidence.lanes})]


def in_order(evidence: Evidence) -> list[Spot]:
    """As they came into view. Of those that came at once, faces that were seen before are tried first, and
    then the ones nearest to a bet circle or the dealer's mark. A back that was only passing says nothing."""
    known: dict[object, float] = {}
    keys, start = {}, -NEVER
    for spot in sorted(evidence.spots, key=lambda spot: spot.first.seen):
        if spot.side == "up" or (spot.side == "down" and not spot.passing):
            start = start if spot.first.seen <= start + TOGETHER else spot.first.seen
            is_new = spot.side == "up" and known.setdefault(spot.face.card, start) == start
            keys[spot] = start, is_new, spot.from_marks
    return sorted(keys, key=keys.__getitem__)


def search(evidence: Evidence, width: Width) -> list[Account]:
    """The likeliest accounts of all the evidence, cheapest first."""
    accounts = bare_felt(evidence)
    for spot in in_order(evidence):
        accounts = extended(accounts, spot, evidence, width)
    return accounts


def extended(accounts: list[Account], spot: Spot, evidence: Evidence, width: Width) -> list[Account]:
    return _Step(spot, evidence, width).take(accounts)


class _Step:
    """Each account, with each thing that one more spot may be."""

    def __init__(self, spot: Spot, evidence: Evidence, width: Width) -> None:
        self._spot, self._evidence, self._width, self._model = spot, evidence, width, evidence.model
        self._laying = Laying(spot, evidence, width.least_chance)
        self._moving = Moving(spot, evidence, self._laying.cards)
        # By a box's hands, which accounts share.
        self._known: dict[int, list[tuple[float, Option]]] = {}
        self._least: dict[int, float] = {}
        self._new: dict[int, list[tuple[float, Option]]] = {}
        self._found: dict[int, Account] = {}
        self._limit = NEVER

    def take(self, accounts: list[Account]) -> list[Account]:
        nobodys, stray = self._laying.as_nobodys(), self._laying.as_stray()
        nobodys_cost, stray_cost = self._model.cost(nobodys), self._model.cost(stray)
        for account in accounts:
            self._try_known(account)
            self._try_new(account)
            if (cost := account.cost + nobodys_cost) < self._limit:
                self._keep(account._replace(cost=cost, terms=account.terms + nobodys))
            if (cost := account.cost + stray_cost) < self._limit and self._spot.side == "up":
                strays, key = (*account.strays, self._spot), account.key ^ hash((self._spot.number,))
                self._keep(account._replace(cost=cost, terms=account.terms + stray, strays=strays, key=key))
        kept = [account for account in self._found.values() if account.cost < self._limit]
        is_held = self._evidence.rules.first_cards == "down"
        kept.sort(key=self._outlook if is_held else _COST)
        return _varied(kept, self._width.accounts)

    def _outlook(self, account: Account) -> float:
        """With what the account will have to pay for hands that were collected with their cards unshown."""
        unshown = sum([hand.hidden for hand in account.players if hand.gone < self._spot.seen])
        return account.cost + self._model.cost([("seldom", "never shown")] * unshown)

    def _try_known(self, account: Account) -> None:
        for box, hands in account.boxes.items() if self._laying.cards else ():
            if hands[0].cards:
                if id(hands) not in self._known:
                    self._known[id(hands)] = _costed(self._moving.options(hands), hands)
                for added, option in self._known[id(hands)]:
                    self._try(account, box, added, option)
        # Once the dealer plays, a card that comes to lie on the next hand is on its way to the discards.
        may_switch = self._evidence.rules.switch and len(account.dealer.cards) < 2
        for switched in self._switches(account) if may_switch else ():
            self._keep(switched)

    def _try_new(self, account: Account) -> None:
        for box in self._laying.boxes:
            if id(hands := account.boxes[box]) not in self._least:
                self._least[id(hands)] = self._laying.least_cost(hands)
            if account.cost + self._least[id(hands)] >= self._limit:
                continue
            if id(hands) not in self._new:
                self._new[id(hands)] = _costed(self._laying.options(hands), hands)
            overdue = [self._try(account, box, added, option) for added, option in self._new[id(hands)]]
            if any(overdue):
                self._try_missed(account, box)

    def _try(self, account: Account, box: int, added: float, option: Option) -> bool:
        """Keep the account with this option, if it is likely enough. Say if it is a first card, overdue."""
        if account.cost + added >= self._limit:
            return False
        terms, latest, is_slip = (
            self._in_turn(account, option.turn) if option.turn else ((), account.latest, False)
        )
        cost = account.cost + added + self._model.cost(terms)
        if cost < self._limit:
            key = account.key if option.is_same else _rekeyed(account, box, option.hands)
            boxes, slips = {**account.boxes, box: option.hands}, account.slips + is_slip
            self._keep(Account(boxes, cost, account.terms + terms, slips, latest, account.strays, key))
        return is_slip and option.turn is not None and option.turn[0] < PLAY

    def _try_missed(self, account: Account, box: int) -> None:
        hands = account.boxes[box]
        for card in self._laying.cards:
            for option in self._laying.after_missed(hands, card):
                self._try(account, box, option.hands[0].cost - hands[0].cost, option)

    def _in_turn(self, account: Account, turn: Turn) -> tuple[Terms, tuple[tuple[float, Turn], ...], bool]:
        """A card is out of turn only if one that was due later was seen while its place was still bare."""
        spot, rules, latest = self._spot.first, self._evidence.rules, account.latest
        due = (HOLE, DEALER) if turn[0] == UP and rules.hole_card else turn  # the hole card may come first
        overtaken = next((seen for seen, later in latest if later > due), NEVER)
        terms: Terms = ()
        if _is_being_swept(account, turn[1], spot.seen, 1 + (rules.hole_card_face == "up")):
            terms = (("seldom", "dealt after sweep"),)
        if overtaken == NEVER or (rules.magic and account.dealer.natural):
            return terms, latest if latest and latest[-1][1] >= turn else (*latest, (spot.seen, turn)), False
        if overtaken < spot.since:
            return (
                (*terms, self._model.slip),
                (*(each for each in latest if each[1] < turn), (spot.seen, turn)),
                True,
            )
        late = self._model.likelier((self._model.unread(spot.seen - overtaken),), (("seldom", "read late"),))
        return terms + late, latest, False

    def _switches(self, account: Account) -> Iterator[Account]:
        for box, (ours, *_) in account.boxes.items():
            if box and ours.cards and partner(box) in account.boxes:
                for one, other in filter(None, [self._moving.switch(ours, account.boxes[partner(box)][0])]):
                    boxes = {**account.boxes, box: (one,), partner(box): (other,)}
                    cost, key = (
                        account.cost + one.cost - ours.cost,
                        account.key ^ hash((box, self._spot.number)),
                    )
                    yield account._replace(boxes=boxes, cost=cost, key=key)

    def _keep(self, account: Account) -> None:
        if like := self._found.get(account.key):
            account, other = (account, like) if account.cost < like.cost else (like, account)
            account = account._replace(cost=account.cost - math.log1p(math.exp(account.cost - other.cost)))
        self._found[account.key] = account
        self._limit = min(self._limit, account.cost + self._width.margin)


def _varied(accounts: list[Account], most: int) -> list[Account]:
    """Doubts at different boxes multiply, and would crowd out a dearer account that has something new.

    So half the places go first to accounts that have a box as no cheaper one has it.
    """
    if len(accounts) <= most:
        return accounts
    held: set[int] = set()
    is_spare = []
    for place, account in enumerate(accounts):
        boxes = set(map(id, account.boxes.values()))
        is_spare.append(place > most // 2 and boxes <= held)
        held |= boxes
    return [
        accounts[place] for place in sorted(sorted(range(len(accounts)), key=is_spare.__getitem__)[:most])
    ]


def _costed(options: Iterator[Option], hands: Hands) -> list[tuple[float, Option]]:
    return [(sum(map(_COST, option.hands)) - sum(map(_COST, hands)), option) for option in options]


def _rekeyed(account: Account, box: int, hands: Hands) -> int:
    """The key depends on what each box holds, and not on the order in which it came to hold that."""
    return account.key ^ _shape(account.boxes[box]) ^ _shape(hands)


def _shape(hands: Hands) -> int:
    cards = [(card.id, card.face and card.face.card.value) for hand in hands for card in hand.cards]
    return hash((*cards, *[(hand.box, len(hand.cards), len(hand.steps), hand.doubled) for hand in hands]))


def _is_being_swept(account: Account, box: int, time: float, dealt: int) -> bool:
    """Whether the row, or a hand that waited for it, has been taken away since the dealer began to play.

    `dealt` is how many faces the dealer has before that. Before a draw, the row may only be slid.
    """
    if len(account.dealer.cards) <= dealt:
        return False
    if box != DEALER and account.dealer.gone < time:
        return True
    began = account.dealer.steps[dealt].seen
    if any(hand.last_dealt > began and not hand.was_held for hand in account.players):
        return False  # play has gone on regardless
    return any(began < hand.gone < time and not hand.is_bust and not hand.hidden for hand in account.players)
