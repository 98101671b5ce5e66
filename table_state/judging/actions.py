"""Whether the rules allow a player's action. Each check gives the reason why not, or None.

A card that was never seen bars nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from table_state.cards import UNKNOWN, Card
from table_state.judging.standing import won_at_once
from table_state.moves import Move, write_money
from table_state.pay_tables import SIDE_BETS
from table_state.rules import UP_VALUES, Rules
from table_state.table import Hand, Table, find_card, partner
from table_state.totals import count, possible_totals, spoken

_NOT_ACE = tuple(range(2, 11))


@dataclass(slots=True)
class Moment:
    """An action, and the round as it stood just before."""

    move: Move
    hand: Hand
    rules: Rules
    table: Table
    final: Table  # for the faces of cards that were shown only later, and for stakes
    acted: set[int]  # the boxes that have begun to play
    deal_begun: bool
    deal_over: bool
    dealer_played: bool
    in_turn: bool
    camera: bool  # a fee or a double may have gone unseen

    @property
    def cards(self) -> list[Card]:
        return self.faces(self.hand)

    @property
    def split_ace(self) -> bool:
        return self.hand.split and not self.hand.unpaired and self.cards[0].rank == "A"

    def faces(self, hand: Hand) -> list[Card]:
        return [self.final.faces[number] for number in hand.dealt]

    def up_card_is(self, values: tuple[int, ...]) -> bool:
        return not self.final.dealer.cards or self.final.dealer.cards[0].value in (0, *values)


def _first(*reasons: tuple[object, str]) -> str | None:
    for holds, reason in reasons:
        if holds:
            return reason
    return None


def _in_play(at: Moment) -> str | None:
    if not at.deal_over:
        return "before the first deal was over"
    return "after the hand was settled" if at.hand.surrendered or at.hand.even_money else None


def _two_cards(at: Moment) -> str | None:
    return _in_play(at) or (None if len(at.hand.cards) == 2 else "without having exactly two cards")


def _before_play(at: Moment) -> str | None:
    return _first(
        (not at.deal_over or not at.hand.cards, "before the first deal was over"),
        (at.acted or at.dealer_played, "after play had begun"),
    )


def _split(at: Moment) -> str | None:
    rules, cards = at.rules, at.cards
    hands = len(at.table.boxes[at.move.box].hands)
    unpaired = len({card.value for card in cards} - {0}) > 1
    return (
        _two_cards(at)
        or (f"with {spoken(cards)}, which are not a pair" if unpaired else None)
        or _first(
            (hands >= rules.hands_per_box, f"past this table's limit of {rules.hands_per_box} hands"),
            (at.split_ace and not rules.resplit_aces, "again; aces split only once"),
        )
    )


def _double(at: Moment) -> str | None:
    rules, hand, cards = at.rules, at.hand, at.cards
    later = len(cards) > 2 and (rules.double_cards == "any" or (hand.doubled and rules.doubles_per_hand > 1))
    if reason := _in_play(at) if later else _two_cards(at):
        return reason
    stake = hand.wager(at.final.boxes[at.move.box].stake)
    amount = at.move.amount or stake
    total, soft = count(cards)
    barred_total = rules.double_totals and {total, total - 10 * soft}.isdisjoint(rules.double_totals)
    return _first(
        (len(hand.doubles) >= rules.doubles_per_hand, "once too often"),
        (total > 21, "on a hand that was bust"),
        (won_at_once(hand.cards, rules), "on a hand that had already won"),
        (at.split_ace and not rules.double_split_aces, "on a split ace"),
        (hand.split and not rules.double_after_split, "after a split, which this table bars"),
        (hand.original and total == 21 and not rules.double_natural, "on a blackjack, which this table bars"),
        (barred_total and UNKNOWN not in cards, f"on {total}, which this table bars"),
        (amount > stake, "for more than the stake"),
        (amount < stake and not rules.double_for_less, "for less than the stake, which this table bars"),
    )


def _surrender(at: Moment) -> str | None:
    if at.rules.surrender == "none":
        return "at a table that does not offer it"
    return _two_cards(at) or _first(
        (at.hand.split, "after a split"),
        (at.dealer_played, "after the dealer had played"),
        (not at.rules.surrender_against_ace and not at.up_card_is(_NOT_ACE), "against an ace"),
    )


def _rescue(at: Moment) -> str | None:
    if not at.rules.rescue:
        return "at a table that does not offer it"
    return _in_play(at) or _first(
        (not at.hand.doubled and not at.camera, "that had not doubled"),
        (count(at.cards)[0] > 21, "that was bust"),
        (at.dealer_played, "after the dealer had played"),
    )


def _insure(at: Moment) -> str | None:
    rules, box = at.rules, at.move.box
    if rules.insurance == "none":
        return "at a table that does not offer it"
    if not at.up_card_is((1,)):
        return "without an ace up"
    boxes = [n for n in ([box, partner(box)] if rules.switch else [box]) if n in at.table.boxes]
    half = {n: Fraction(at.final.boxes[n].stake, 2) for n in boxes}
    before = sum(amount or half[n] for n in boxes for amount in at.table.boxes[n].insurance)
    now = before + (at.move.amount or half[box])
    in_all = sum(amount or half[n] for n in boxes for amount in at.final.boxes[n].insurance)
    least = Fraction(rules.table_minimum or 0) if rules.insurance == "minimum-to-half" else 0
    limit = sum(half.values())
    if before <= limit < now:
        return f"for {write_money(now)}, above the limit of {write_money(limit)}"
    if now == in_all < least:
        return f"for {write_money(now)}, below the table minimum"
    return _before_play(at) or _first((at.hand.even_money, "as well as even money"))


def _even(at: Moment) -> str | None:
    if at.rules.even_money == "none":
        return "at a table that does not offer it"
    return _before_play(at) or _first(
        (not at.hand.original or 21 not in possible_totals(at.cards), "without a blackjack"),
        (not at.up_card_is(UP_VALUES[at.rules.even_money]), "against an up card that does not allow it"),
        (at.table.boxes[at.move.box].insurance, "as well as insurance"),
    )


def _switch(at: Moment) -> str | None:
    if not at.rules.switch:
        return "at a table that does not offer it"
    box, other = at.move.box, at.table.boxes.get(partner(at.move.box))
    if other is None:
        return "with no partner box"
    values = [card.value for card in at.cards]
    alike = 0 not in values and values == [card.value for card in at.faces(other.hands[0])]
    return _first(
        (at.hand.switched, "a second time"),
        (at.acted & {box, partner(box)} or at.dealer_played, "after play had begun"),
        (alike, "with both bottom cards alike and both top cards too"),
    ) or _two_cards(at)


def _discard(at: Moment) -> str | None:
    cards = at.cards
    reason = _first(
        (not at.rules.magic, "at a table that does not offer it"),
        (not at.table.boxes[at.move.box].fee and not at.camera, "without paying the fee"),
        (at.hand.discarded, "a second time"),
        (at.hand.split, "from a split hand"),
        (not at.in_turn, "out of turn"),
    ) or _two_cards(at)
    if reason:
        return reason
    if at.table.blackjack_turned:
        kept = cards[0 if find_card(cards, at.move.card) else 1]
        return None if kept.value in (0, 1, 10) else "against a blackjack without keeping a ten or an ace"
    total, soft = count(cards)
    return _first(
        (at.dealer_played, "after the dealer had played"),
        (soft or total > 16, f"from {spoken(cards)}, which is not a hard 16 or less"),
    )


def _side_bet(at: Moment) -> str | None:
    rules = at.rules
    named = at.move.name in (SIDE_BETS if rules.side_bets is None else rules.side_bets)
    if not {"fee": rules.magic, "match": rules.super_match, "side": named}[at.move.action]:
        return "at a table that does not offer it"
    return "after the deal had begun" if at.deal_begun else None


# For each action: its finding code, how a message says it, and its check.
CHECKS: dict[str, tuple[str, str, Callable[[Moment], str | None]]] = {
    "split": ("illegal_split", "split", _split),
    "double": ("illegal_double", "double", _double),
    "surrender": ("illegal_surrender", "surrender", _surrender),
    "rescue": ("illegal_surrender", "rescue a hand", _rescue),
    "insure": ("illegal_insurance", "take insurance", _insure),
    "even": ("illegal_even_money", "take even money", _even),
    "switch": ("illegal_switch", "switch", _switch),
    "discard": ("illegal_discard", "discard", _discard),
    "fee": ("illegal_bet", "post the Magic fee", _side_bet),
    "match": ("illegal_bet", "bet on Super Match", _side_bet),
    "side": ("illegal_bet", "place the side bet", _side_bet),
}
