"""Players' choices held against basic strategy and Magic's printed guidelines. Never a finding."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from table_state.cards import UNKNOWN, Card
from table_state.moves import SHOE_ACTIONS, Move
from table_state.public import public_moves
from table_state.rules import Rules
from table_state.table import Hand, Table, find_card
from table_state.totals import count

Guide = Literal["basic strategy", "Magic guidelines"]

# Each row names the up cards that a play is made against.
_ANY, _WEAK = "23456789TA", "23456"
_SPLIT = {1: _ANY, 2: "234567", 3: "234567", 4: "56", 6: _WEAK, 7: "234567", 8: _ANY, 9: "2345689"}
_DOUBLE_HARD = {9: "3456", 10: "23456789", 11: "23456789T"}
_DOUBLE_SOFT = {13: "56", 14: "56", 15: "456", 16: "456", 17: "3456", 18: "3456"}
_SURRENDER = {15: "T", 16: "9TA"}
_MAGIC_SPLIT = {8: "34567", 7: "6", 6: "6", 3: "456", 2: "3456"}
_PLAYS = {"deal": "hit", "double": "double", "split": "split", "surrender": "surrender"}
_SIDE_BETS = {"insure": "insure", "even": "take even money"}
_CHANGES_THE_CHARTS = (
    "removed_ranks", "hole_card_face", "dealer_22", "ties", "twenty_one_wins", "charlie", "bonuses", "switch",
    "double_cards", "doubles_per_hand", "double_totals", "double_split_aces", "rescue",
    "free_double_totals", "free_splits",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Decision:
    box: int
    cards: tuple[Card, ...]
    played: str
    advised: str
    guide: Guide
    move: int | None  # its place among the round's moves, from 0; a stand has none

    @property
    def followed(self) -> bool:
        return self.played == self.advised

    def as_json(self) -> dict[str, Any]:
        return {
            "box": self.box,
            "cards": [str(card) for card in self.cards],
            "played": self.played,
            "advised": self.advised,
            "guide": self.guide,
            "followed": self.followed,
            "move": self.move,
        }


@lru_cache(maxsize=64)
def covers(rules: Rules) -> bool:
    """Whether the charts here are right for this game."""
    decks = rules.decks >= 4 or (rules.decks == 2 and rules.surrender == "none")
    half_peek = rules.dealer_natural_takes == "every-stake" and rules.peek in ("ace", "optional")
    unusual = rules.surrender == "early" or any(
        getattr(rules, setting) != Rules.model_fields[setting].default for setting in _CHANGES_THE_CHARTS
    )
    return decks and not half_peek and not unusual and not (_loses_all(rules) and rules.surrender == "late")


def basic_play(cards: Sequence[Card], up: Card, rules: Rules, *, hands: int = 1) -> str:
    """`hit`, `stand`, `double`, `split` or `surrender`, for one of a box's `hands`."""
    total, soft = count(cards)
    against, two = _column(up), len(cards) == 2
    pair = two and cards[0].value == cards[1].value and hands < rules.hands_per_box
    if two and hands == 1 and not soft and against in _surrenders(total, pair, rules):
        return "surrender"
    if pair and against in _splits(cards[0].value, rules):
        return "split"
    if two and (hands == 1 or rules.double_after_split) and against in _doubles(total, soft, rules):
        return "double"
    if soft:
        return "stand" if total > 18 or (total == 18 and against not in "9TA") else "hit"
    return "stand" if total > 16 or against in ("456" if total == 12 else _WEAK * (total > 12)) else "hit"


def magic_play(cards: Sequence[Card], up: Card) -> str | None:
    """What the printed guidelines say of a two-card hand, if anything."""
    total, soft = count(cards)
    small, large = sorted(cards, key=lambda card: card.value)
    if small.value == large.value and _column(up) in _MAGIC_SPLIT.get(small.value, ""):
        return "split"
    if soft or not (total <= 7 or 12 <= total <= 16):
        return None
    return _discarding(large if total <= 7 else small)


def decisions(moves: Iterable[Move], rules: Rules) -> list[Decision]:
    """Each choice in a finished round whose cards were all seen, with what was advised."""
    seen = public_moves(moves)
    final, table = Table(seen), Table()
    if final.impossible or not final.dealer.cards or final.dealer.cards[0] == UNKNOWN:
        return []
    made = []
    for number, move in enumerate(seen):
        if move.box and move.action not in SHOE_ACTIONS and not table.dealer.natural:
            made.append(_decide(move.box, table.hand(move), move, number, table, final, rules))
        table.apply(number, move)
    # A blackjack that the dealer peeked at ends the round before anyone stands.
    if not (rules.hole_card and final.dealer.natural):
        hands = ((number, hand) for number, box in sorted(table.boxes.items()) for hand in box.hands)
        made += [_decide(number, hand, None, None, table, final, rules) for number, hand in hands]
    return sorted((decision for decision in made if decision), key=lambda decision: decision.box)


def _decide(
    box: int, hand: Hand, move: Move | None, number: int | None, table: Table, final: Table, rules: Rules
) -> Decision | None:
    cards, up = tuple(final.faces[dealt] for dealt in hand.dealt), final.dealer.cards[0]
    pair = len(cards) == 2 and cards[0].value == cards[1].value
    may_resplit = pair and rules.resplit_aces and len(table.boxes[box].hands) < rules.hands_per_box
    one_card_only = hand.split_ace and not (rules.hit_split_aces or may_resplit)
    over = hand.doubled or hand.surrendered or hand.even_money or one_card_only
    if over or len(cards) < 2 or UNKNOWN in cards or count(cards)[0] > (21 if move else 20):
        return None
    if move and move.action in _SIDE_BETS:
        return Decision(box, cards, _SIDE_BETS[move.action], "decline", "basic strategy", number)
    discards = move is not None and move.action == "discard"
    played = _played(move, cards)
    if played is None:
        return None
    if rules.magic and hand.original and (discards or table.boxes[box].fee):
        advised = magic_play(cards, up) or ("keep both" if discards else None)
        if advised:
            return Decision(box, cards, played, advised, "Magic guidelines", number)
    if discards or not covers(rules):
        return None
    house = rules.model_copy(update={"double_after_split": False}) if hand.split_ace and not pair else rules
    advised = basic_play(cards, up, house, hands=len(table.boxes[box].hands))
    return Decision(box, cards, played, advised, "basic strategy", number)


def _played(move: Move | None, cards: Sequence[Card]) -> str | None:
    if move is None:
        return "stand"
    if move.action == "discard":
        return _discarding(cards[find_card(list(cards), move.card) or 0])
    return _PLAYS.get(move.action)


def _discarding(card: Card) -> str:
    return f"discard the {'ace' if card.rank == 'A' else card.value}"


def _column(up: Card) -> str:
    return "T" if up.value == 10 else up.rank


def _loses_all(rules: Rules) -> bool:
    """Whether a dealer's blackjack can take doubles and splits too."""
    return rules.dealer_natural_takes == "every-stake" and rules.peek == "none"


def _surrenders(total: int, pair: bool, rules: Rules) -> str:
    if rules.surrender == "none":
        return ""
    ace = "A" if rules.soft_17 == "hit" and total in (15, 16, 17) else ""
    against = ace if pair else ace + _SURRENDER.get(total, "")
    return against if rules.surrender_against_ace else against.replace("A", "")


def _splits(value: int, rules: Rules) -> str:
    row = _SPLIT
    if not rules.double_after_split:
        row = row | {2: "4567", 3: "4567", 4: "", 6: _WEAK if rules.decks == 2 else "3456"}
    elif rules.decks == 2:
        row = row | {6: "234567", 7: "2345678"}
    if _loses_all(rules):
        row = row | {1: "23456789T", 8: "23456789"}
    return row.get(value, "")


def _doubles(total: int, soft: bool, rules: Rules) -> str:
    hits_17, two_decks = rules.soft_17 == "hit", rules.decks == 2
    if soft:
        changes = {14: "456" if two_decks else "56", 18: _WEAK, 19: "6"} if hits_17 else {}
        return (_DOUBLE_SOFT | changes).get(total, "")
    if total == 11 and _loses_all(rules):
        return "23456789"
    if total == 11 and (hits_17 or two_decks):
        return _ANY
    return _WEAK if total == 9 and two_decks else _DOUBLE_HARD.get(total, "")
