"""Reading a camera's moves kindly: where a legal action that cards cannot show explains them, it happened."""

from collections.abc import Sequence

from table_state.cards import UNKNOWN
from table_state.judging.standing import won_at_once
from table_state.moves import DEALER, SHOE_ACTIONS, Move
from table_state.rules import UP_VALUES, Rules
from table_state.table import Hand, ImpossibleMove, Table
from table_state.totals import count


def explained(moves: Sequence[Move], rules: Rules, *, swept: bool) -> list[Move]:
    table = Table()
    result: list[Move] = []
    for place, move in enumerate(moves):
        try:
            if meant := move if move.action in SHOE_ACTIONS else _meant(move, table, rules):
                table.apply(len(result), meant)
                result.append(meant)
        except ImpossibleMove:
            return [*result, *moves[place:]]
    return _with_even_money(result, table, rules) if swept else result


def _meant(move: Move, table: Table, rules: Rules) -> Move | None:
    hand = table.hand(move)
    if move.box == DEALER:
        tucked = move.action == "show" and len(hand.cards) == 1 and UNKNOWN not in hand.cards
        return move._replace(action="deal") if tucked else move
    if move.action == "double" and len(hand.cards) < 2:
        return move._replace(action="deal")  # the card on a split ace is often laid sideways
    if move.action == "deal" and _only_as_double(hand, rules):
        return move._replace(action="double")
    if move.action == "surrender":
        if hand.natural or count(hand.cards)[0] > 21 or won_at_once(hand.cards, rules):
            return None  # paid or bust, and swept early
        if rules.rescue and len(hand.cards) > 2:
            return move._replace(action="rescue")
    return move


def _only_as_double(hand: Hand, rules: Rules) -> bool:
    """Whether the hand may take a card by doubling, though it may not hit."""
    if len(hand.cards) < 2 or hand.surrendered or count(hand.cards)[0] > 21 or won_at_once(hand.cards, rules):
        return False
    if hand.doubled:
        return len(hand.doubles) < rules.doubles_per_hand
    if hand.split_ace:
        return rules.double_split_aces and not rules.hit_split_aces
    return hand.natural and rules.double_natural and not rules.double_totals


def _with_even_money(moves: list[Move], table: Table, rules: Rules) -> list[Move]:
    """Naturals that the dealer settled on the up card alone took even money."""
    dealer = table.dealer.cards
    if rules.hole_card or len(dealer) != 1 or dealer[0].value not in UP_VALUES[rules.even_money]:
        return moves
    return moves + [Move("even", number) for number, box in table.boxes.items() if box.hands[0].natural]
