"""Rounds as text: one a line, a token a move."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, partial
from typing import cast

from table_state.cards import UNKNOWN, parse_card
from table_state.moves import DEALER, LETTERS, SHOE_ACTIONS, Action, Money, Move
from table_state.pay_tables import SIDE_BETS, side_bet_name

MAX_MOVES = 1000
MAX_TOKEN = 60
MAX_BOX = 99

# What follows each action's name. Brackets mark what may be left out.
_FORMS = {
    "deal": "CARD", "down": "CARD", "show": "CARD", "discard": "CARD", "double": "CARD [N]",
    "split": "", "surrender": "", "rescue": "", "switch": "", "even": "", "fee": "",
    "bet": "N", "match": "N", "insure": "[N]", "side": "BET N",
    "paid": "[N]", "taken": "", "left": "",
    "shuffle": "", "cut": "", "burn": "[CARD]",
}  # fmt: skip
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}[mK]")  # as left in text saved from a terminal
_WHO = re.compile(r"([0-9]{1,2})([a-z]?)")
_BET = re.compile(r"[a-z0-9][a-z0-9+-]*")
_AMOUNT = re.compile(r"[0-9]{1,12}(\.[0-9]{1,6})?|\.[0-9]{1,6}")


class NotationError(ValueError):
    """A token that cannot be read. `column` counts from 1."""

    def __init__(self, cause: str, column: int) -> None:
        super().__init__(cause)
        self.column = column


def parse_round(line: str, *, boxes: int = MAX_BOX) -> list[Move]:
    """The moves on one line, at a table with that many boxes. A blank line or a comment has none."""
    text = (_COLOUR.sub("", line) if "\x1b" in line else line).partition("#")[0]
    tokens = text.split(None, MAX_MOVES)
    moves: list[Move] = []
    try:
        moves.extend(map(_parser(boxes), tokens[:MAX_MOVES]))  # which keeps the moves before a bad one
        if len(tokens) > MAX_MOVES:
            raise ValueError(f"a round has at most {MAX_MOVES} moves; write one round a line")
    except ValueError as error:
        bad = list(re.finditer(r"\S+", text))[len(moves)]
        raise NotationError(f"{bad[0][:40]!r}: {str(error)[:200]}", bad.start() + 1) from None
    return moves


def write_round(moves: Iterable[Move]) -> str:
    """The line that `parse_round` reads back as these moves."""
    tokens = []
    split: set[int] = set()
    for move in moves:
        tokens.append(move.token(lettered=move.box in split))
        if move.action == "split":
            split.add(move.box)
    return " ".join(tokens)


@lru_cache(maxsize=8)
def _parser(boxes: int) -> Callable[[str], Move]:
    return lru_cache(maxsize=16384)(partial(_parse_move, boxes=boxes))


def _parse_move(token: str, boxes: int) -> Move:
    if len(token) > MAX_TOKEN:
        raise ValueError("too long for a move; put spaces between moves")
    # Pasted text brings full-width signs and invisible marks.
    if not token.isascii():
        token = "".join(c for c in unicodedata.normalize("NFKC", token) if unicodedata.category(c) != "Cf")
    who, *words = token.lower().split(":")
    if who in SHOE_ACTIONS:
        return _with_details(Move(cast(Action, who)), words)
    if not words:
        raise ValueError("write who, a colon, and a card or an action, as in 1:AS or D:show:KH")
    box, hand = _parse_who(who, boxes)
    if len(words) == 1 and len(words[0]) < 3:
        return Move("deal", box, parse_card(words[0]), hand)
    action = words.pop(0) if words[0] in _FORMS and words[0] not in SHOE_ACTIONS else "deal"
    if action == "deal" and words and len(words[0]) > 3 and words[0].isalpha():
        known = ", ".join(sorted(_FORMS.keys() - SHOE_ACTIONS - {"deal"}))
        raise ValueError(f"no such card or action; the actions are {known}")
    if box == DEALER and action not in ("deal", "down", "show"):
        raise ValueError(f"{action} is for a box, not for the dealer")
    return _with_details(Move(cast(Action, action), box, hand=hand), words)


def _parse_who(who: str, boxes: int) -> tuple[int, int]:
    if who == "d":
        return DEALER, 0
    match = _WHO.fullmatch(who)
    if not match:
        raise ValueError("a move begins with D for the dealer, or with a box such as 1 or 1b")
    if not 1 <= int(match[1]) <= boxes:
        raise ValueError(f"this table's boxes are 1 to {boxes}")
    return int(match[1]), LETTERS.index(match[2] or "a")


def _with_details(move: Move, words: list[str]) -> Move:
    form = _FORMS[move.action].split()
    if not sum("[" not in part for part in form) <= len(words) <= len(form):
        wanted = " and ".join(form).replace("CARD", "a card").replace("N", "an amount")
        wanted = wanted.replace("BET", "the bet's name")
        wanted = wanted.replace("[", "perhaps ").replace("]", "")
        raise ValueError(f"{move.action} takes {wanted or 'nothing after it'}")
    details = dict(zip((part.strip("[]") for part in form), words, strict=False))
    return move._replace(
        card=parse_card(details["CARD"]) if "CARD" in details else UNKNOWN,
        amount=_parse_amount(details["N"]) if "N" in details else None,
        name=_parse_bet(details["BET"]) if "BET" in details else "",
    )


def _parse_bet(text: str) -> str:
    if not _BET.fullmatch(name := side_bet_name(text)):
        raise ValueError(f"write a side bet's name, such as {', '.join(SIDE_BETS)}")
    return name


def _parse_amount(text: str) -> Money:
    digits = text.strip("$€£")
    if not _AMOUNT.fullmatch(digits) or not (amount := Fraction(digits)):
        raise ValueError("write an amount above zero in plain digits, as in 1500 or 7.5")
    return amount.numerator if amount.denominator == 1 else amount
