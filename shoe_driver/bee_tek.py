"""USPC Bee-Tek: text tokens such as `[Game]<Card:4S>`, with no checksum and no known line ending."""

import re

from shoe_driver.messages import CardDrawn, Message, Notice
from table_state.cards import UNKNOWN, parse_card

_LONGEST = 80
# The mode before a token is left aside: even `Manual Burn Cards` only means free dealing.
_TOKEN = re.compile(rb"<([^<>\[\]]{1,%d})>" % _LONGEST)
MESSAGE = re.compile(rb"<(Card:\w{2,3}|Alarm:[ -=?-~]+|Game|W0x\w\w)>")  # which noise never makes
_CARD = re.compile(r"Card:((?:[A2-9TJQK]|10)[CDHS])")
_ALARM = re.compile(r"Alarm:([ -~]+)")
_WARNING = re.compile(r"W0x[0-9A-Fa-f]{2}")


class BeeTek:
    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        data = self._unfinished + data
        tokens = list(_TOKEN.finditer(data))
        self._unfinished = data[tokens[-1].end() if tokens else 0 :][-_LONGEST - 1 :]
        return [message for token in tokens for message in _messages(token[1].decode("latin-1"))]

    def finish(self) -> list[Message]:
        return []


def _messages(token: str) -> list[Message]:
    if card := _CARD.fullmatch(token):
        return [CardDrawn(parse_card(card[1]))]
    if token == "Game" or token.startswith("Card:"):
        return [CardDrawn(UNKNOWN)]
    # An alarm that ran into a card's token could name that card.
    if (alarm := _ALARM.fullmatch(token)) and "Card:" not in token:
        notice = Notice("alarm", alarm[1])
        return [notice, CardDrawn(UNKNOWN)] if alarm[1].split()[:1] == ["E3"] else [notice]
    return [Notice("warning", token)] if _WARNING.fullmatch(token) else []
