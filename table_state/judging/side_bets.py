"""What the side bets at a box win, whether a stake was written or the table only offers them."""

from collections.abc import Sequence
from fractions import Fraction

from table_state.cards import UNKNOWN, Card
from table_state.judging.dealer_play import NATURAL, Dealer
from table_state.moves import Money
from table_state.pay_tables import SIDE_BETS, Prize, fillings, odds, super_match
from table_state.public import SideBetView
from table_state.rules import Rules
from table_state.table import Box, Table, partner

# Stand-ins for the dealer's first two cards, where all that counts is whether they are a blackjack.
_BLACKJACK, _NO_BLACKJACK = (Card("A", "S"), Card("K", "S")), (Card("K", "S"), Card("K", "S"))


def side_bets(box: Box, table: Table, dealer: Dealer, rules: Rules, suits: str) -> tuple[SideBetView, ...]:
    """`suits` are those that a card of unknown suit might have."""
    own = [table.faces[dealt] for dealt in box.first_cards]
    views = []
    for name in dict.fromkeys([*(rules.side_bets or ()), *box.side_stakes]):
        prizes = _prizes(name, own, dealer, rules, suits)
        pays = {prize.pays for prize in prizes}
        tiers = prizes.pop().tiers if len(prizes) == 1 else ()
        views.append(
            SideBetView(name, box.side_stakes.get(name), pays.pop() if len(pays) == 1 else None, tiers)
        )
    return tuple(views)


def _prizes(name: str, own: Sequence[Card], dealer: Dealer, rules: Rules, suits: str) -> set[Prize]:
    """Every prize that the cards allow, or none if too little is known."""
    bet = SIDE_BETS.get(name)
    if bet is None or len(own) < bet.own_cards:
        return set()
    pay_table, own = rules.pay_tables.get(name, bet.common), own[: bet.own_cards]
    if bet.dealer_cards is None:
        return {bet.prize(pay_table, dealer.cards)} if dealer.finished else set()
    theirs: set[tuple[Card, ...]] = {(*dealer.cards, UNKNOWN)[: bet.dealer_cards]}
    if bet.dealer_cards == 2:
        theirs = {_BLACKJACK if result == NATURAL else _NO_BLACKJACK for result in dealer.results}
    hands = [(*own, *cards) for cards in theirs]
    if hands[0].count(UNKNOWN) > 1:
        return set()
    return {bet.prize(pay_table, cards) for hand in hands for cards in fillings(hand, suits)}


def super_match_net(number: int, table: Table, rules: Rules) -> Money | None:
    pair = [table.boxes[n] for n in (number, partner(number)) if n in table.boxes]
    cards = [table.faces[dealt] for box in pair for dealt in box.first_cards]
    if len(cards) < 4 or UNKNOWN in cards or not rules.super_match:
        return None
    match, stake = super_match(cards), table.boxes[number].match
    return stake * (odds(rules.super_match[match]) if match and match in rules.super_match else Fraction(-1))
