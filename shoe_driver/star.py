"""The star protocol: `*0D`, a suit, a rank and their sum, as in `*0D21D7` for the ace of clubs."""

import re

from shoe_driver.messages import CardDrawn, Message, Notice
from table_state.cards import RANKS, Card

MESSAGE = re.compile(rb"\*0D[0-9A-F]{4}")
_LENGTH = 7


def _frame(suit: int, rank: int) -> bytes:
    body = b"0D%d%X" % (suit, rank)
    return b"*%s%02X" % (body, sum(body))


_CARDS: dict[bytes, Message] = {
    _frame(suit_code, rank_code): CardDrawn(Card(rank, suit))
    for suit_code, suit in enumerate("HDCS")
    for rank_code, rank in enumerate(RANKS, 1)
}
_DAMAGED = Notice("lost", "a message arrived damaged")


class Star:
    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        data = self._unfinished + data
        self._unfinished = data[1 - _LENGTH :]  # too short to hold a frame that was already counted
        return [_CARDS.get(frame, _DAMAGED) for frame in MESSAGE.findall(data)]

    def finish(self) -> list[Message]:
        return []
