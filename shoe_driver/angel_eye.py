"""Angel Eye II-EX: numbered binary frames with a checksum, each sent three times.

Some shoes announce a draw without its face and name the face in a later frame. Such a draw is held back,
along with those after it, so that every card is reported once and in the order drawn. An overdrawn card
comes the same way: `d` without a face, which the `i` that withdraws it then gives.
"""

import re
from collections import deque
from dataclasses import dataclass
from functools import reduce
from operator import xor

from shoe_driver.messages import CardDrawn, Message, Notice
from table_state.cards import RANKS, UNKNOWN, Card

MESSAGE = re.compile(rb"\x05([0-9][A-Za-z][^\x03\x05]{0,6}\x03)([0-9A-F]{2})")
_LONGEST_FRAME = 12
_MOST_HELD = 12  # a burn of ten and its indicator
_NO_FACE = 0x80
_FACES = {
    0x80 | suit_code << 4 | rank_code: Card(rank, suit)
    for suit_code, suit in enumerate("DCSH", 1)
    for rank_code, rank in enumerate(RANKS, 1)
}
_ERRORS = {
    1: "card unreadable",
    2: "overdraw",
    3: "button misuse",
    4: "card pushed back",
    5: "card pushed back",
    6: "wrong card code",
    7: "draw timed out",
}
_NOTICES = {
    "S": Notice("status", "power on"),
    "P": Notice("status", "standby"),
    "C": Notice("cut", "cut card"),
    "G": Notice("status", "baccarat result"),
    "i": Notice("status", "overdrawn card withdrawn"),
    "R": Notice("status", "overdrawn card carried into the next round"),
    "L": Notice("status", "key lock changed"),
    "M": Notice("status", "preset changed"),
}
_STRAY_FACE = Notice("lost", "the shoe gave a face for no draw that was awaiting one")
_MALFORMED = Notice("lost", "a message about a card had the wrong length")


@dataclass
class _Draw:
    position: int
    card: Card | None  # None while its face is awaited
    is_overdrawn: bool = False


class AngelEye:
    def __init__(self) -> None:
        self._unfinished = b""
        self._last = b""
        self._held: list[_Draw] = []
        self._recent: deque[_Draw] = deque(maxlen=2 * _MOST_HELD)  # whose faces the shoe may repeat

    def feed(self, data: bytes) -> list[Message]:
        data = self._unfinished + data
        frames = list(MESSAGE.finditer(data))
        self._unfinished = data[frames[-1].end() if frames else 0 :][-_LONGEST_FRAME:]
        messages: list[Message] = []
        for body, checksum in (frame.groups() for frame in frames):
            if reduce(xor, body) == int(checksum, 16) and body != self._last:
                messages += self._lost_before(body)
                messages += self._interpret(chr(body[1]), body[2:-1])
                self._last = body
        return messages

    def finish(self) -> list[Message]:
        held, self._held = self._held, []
        return [CardDrawn(draw.card or UNKNOWN) for draw in held]

    def _lost_before(self, body: bytes) -> list[Message]:
        number = int(body[:1])
        lost = (number - int(self._last[:1]) - 1) % 9 if self._last and number else 0
        return [Notice("lost", f"at least {lost} of the shoe's messages never arrived")] if lost else []

    def _interpret(self, kind: str, payload: bytes) -> list[Message]:
        if kind in "Ee" and payload:
            code = payload[0] & 0x3F
            return [Notice("alarm" if kind == "E" else "cleared", _ERRORS.get(code, f"error {code}"))]
        if kind in "iR" and len(payload) == 2:
            return [*self._name(*payload, is_overdrawn=True), _NOTICES[kind]]
        messages = self._give_up_overdrawn()
        if kind in "DdI" and len(payload) != 2:
            return [*messages, _MALFORMED]
        if kind in "Dd":
            return messages + self._draw(*payload, is_overdrawn=kind == "d")
        if kind == "I":
            return messages + self._name(*payload, is_overdrawn=False)
        given_up = self.finish() if kind in "SPG" else []  # no face comes once the game is over
        return [*messages, *given_up, _NOTICES[kind]] if kind in _NOTICES else messages

    def _draw(self, position: int, face: int, *, is_overdrawn: bool) -> list[Message]:
        stale = len(self._held) >= _MOST_HELD or any(draw.position == position for draw in self._held)
        given_up = self.finish() if stale else []
        draw = _Draw(position, None if face == _NO_FACE else _FACES.get(face, UNKNOWN), is_overdrawn)
        self._held.append(draw)
        self._recent.append(draw)
        return given_up + self._release()

    def _name(self, position: int, face: int, *, is_overdrawn: bool) -> list[Message]:
        """An overdrawn card is withdrawn under another position than it was drawn with."""
        card = _FACES.get(face, UNKNOWN)
        for draw in reversed(self._held):
            if draw.card is None and (draw.position == position or (is_overdrawn and draw.is_overdrawn)):
                draw.card = card
                return self._release()
        is_repeat = any(
            draw.card == card and (is_overdrawn or draw.position == position) for draw in self._recent
        )
        return [] if is_repeat or face == _NO_FACE else [_STRAY_FACE]

    def _give_up_overdrawn(self) -> list[Message]:
        """Its face comes in the next frame, errors aside, or not at all."""
        for draw in self._held:
            if draw.is_overdrawn:
                draw.card = draw.card or UNKNOWN
        return self._release()

    def _release(self) -> list[Message]:
        messages: list[Message] = []
        while self._held and (card := self._held[0].card):
            messages.append(CardDrawn(card))
            del self._held[0]
        return messages
