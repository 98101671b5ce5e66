"""Playing cards and how they are written."""

from typing import NamedTuple

RANKS = "A23456789TJQK"
SUITS = "SHDC"
PIPS = dict(zip(SUITS, "♠♥♦♣", strict=True))
VALUES = {rank: min(place, 10) for place, rank in enumerate(RANKS, 1)} | {"?": 0}


class Card(NamedTuple):
    """A rank and a suit, either of which is `?` when unknown."""

    rank: str
    suit: str

    def __str__(self) -> str:
        return self.rank + self.suit

    @property
    def value(self) -> int:
        """Points, with an ace as 1 and an unknown rank as 0."""
        return VALUES[self.rank]

    @property
    def pretty(self) -> str:
        """As a pit boss reads it: `10♥`."""
        return self.rank.replace("T", "10") + PIPS.get(self.suit, "")


UNKNOWN = Card("?", "?")
DECK = tuple(Card(rank, suit) for suit in SUITS for rank in RANKS)

_SUIT_SPELLINGS = {"": "?", "?": "?"} | {
    spelling: suit
    for suit, hollow in zip(SUITS, "♤♡♢♧", strict=True)
    for spelling in (suit, PIPS[suit], hollow)
}
_SPELLINGS = {"??": UNKNOWN} | {
    rank + spelling: Card(rank.replace("10", "T"), suit)
    for rank in (*RANKS, "10")
    for spelling, suit in _SUIT_SPELLINGS.items()
}


def parse_card(text: str) -> Card:
    """Read `AS`, `10h`, `A♠`, `8` or `??`."""
    try:
        # Phones put an emoji variation selector after a suit sign.
        return _SPELLINGS[text.upper().rstrip("\ufe0e\ufe0f")]
    except KeyError:
        raise ValueError(f"{text!r} is not a card; write a rank and a suit, as in AS or 10h") from None
