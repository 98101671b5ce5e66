"""Noticing cards that come up too seldom or too often, across shoes dealt from the same decks.

For each subject (the ten-values, a rank, a card) and each of a few ways in which it could be wrong, a CUSUM
adds up how much better that explains each shoe than whole decks do. Only cards that were read enter it, as a
sample of the shoe, so those never dealt and those unread need no guess.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from table_state.cards import SUITS, Card
from table_state.rules import Rules
from table_state.shoe_history.shoes import Shoe, size

# A CUSUM that must reach log(n) is wrong at most once in n shoes. The subjects share this allowance.
SHOES_A_FALSE_NOTICE = 1000

# How often a shoe's tally is taken to be no true sample of one shoe, through misreads or a misplaced shuffle.
_DOUBT = {"marked": 0.03, "inferred": 0.2, "unknown": 1.0}


class Tally(NamedTuple):
    """What one shoe showed."""

    seen: Counter[Card]
    unread: int
    doubt: float

    @classmethod
    def of(cls, shoe: Shoe) -> "Tally":
        return cls(shoe.seen, shoe.unread, doubt(shoe.start, shoe.end))


def doubt(start: str, end: str | None) -> float:
    return max(_DOUBT[start], _DOUBT[end or "unknown"])


class Subject(NamedTuple):
    ranks: str
    suit: str = ""  # of a single card

    @property
    def name(self) -> str:
        if self.suit:
            return Card(self.ranks, self.suit).pretty
        plurals = {"A": "Aces", "T": "10s", "J": "Jacks", "Q": "Queens", "K": "Kings"}
        return "Ten-values" if len(self.ranks) > 1 else plurals.get(self.ranks, f"{self.ranks}s")

    def overlaps(self, other: "Subject") -> bool:
        suits_meet = self.suit == other.suit or not (self.suit and other.suit)
        return suits_meet and not set(self.ranks).isdisjoint(other.ranks)


class Sample(NamedTuple):
    """One shoe, as far as one subject goes."""

    found: int
    among: int
    unread: int  # cards that might have been the subject
    doubt: float


class Suspicion(NamedTuple):
    subject: Subject
    shoes: int  # the latest, which the figures cover
    seen: int
    expected: float
    unread: int
    could_be_unread: bool  # whether those that went unread could account for it
    strength: float  # how far past the threshold, as a log of the likelihood ratio

    @property
    def too_seldom(self) -> bool:
        return self.seen < self.expected

    @property
    def message(self) -> str:
        way = "seldom" if self.too_seldom else "often"
        shoes = "1 shoe" if self.shoes == 1 else f"{self.shoes} shoes"
        figures = f"{self.seen} in {shoes}, where whole decks give about {self.expected:.0f}"
        return f"{self.subject.name} came up too {way}: {figures}."


def suspicions(tallies: Sequence[Tally], rules: Rules) -> list[Suspicion]:
    """What stands out as of the last of these shoes, strongest first, with one of any that overlap."""
    found = sorted(_all_suspicions(tallies, rules), key=lambda each: (each.could_be_unread, -each.strength))
    kept: list[Suspicion] = []
    for each in found:
        if not any(each.subject.overlaps(other.subject) for other in kept):
            kept.append(each)
    return kept


def _all_suspicions(tallies: Sequence[Tally], rules: Rules) -> Iterator[Suspicion]:
    cards, ranks = size(rules), "".join(dict.fromkeys(card.rank for card in rules.deck))
    families = [
        ([Subject("".join(rank for rank in ranks if rank in "TJQK"))], (-6, -12, 12, 6)),
        ([Subject(rank) for rank in ranks], (-3, -6, 6, 3)),
        ([Subject(rank, suit) for rank in ranks for suit in SUITS], (-2, -6, 6)),
    ]
    sums = [_sums(tally) for tally in tallies]
    for subjects, parts in families:  # a part of -6 is a sixth of them missing
        threshold = math.log(SHOES_A_FALSE_NOTICE * len(families) * len(subjects) * len(parts))
        for subject in subjects:
            copies = rules.decks * len(subject.ranks) * (1 if subject.suit else 4)
            samples = [_sample(subject, *each) for each in zip(tallies, sums, strict=True)]
            changes = {math.ceil(copies / abs(part)) * (1 if part > 0 else -1) for part in parts}
            score, shoes = max(_cusum(samples, copies, cards, change) for change in changes)
            if score > threshold:
                yield _suspicion(subject, samples[-shoes:], copies / cards, cards, score - threshold)


def _sums(tally: Tally) -> Counter[str]:
    """By rank, with `all` for every rank and `suited` for the cards whose suit is known too."""
    sums: Counter[str] = Counter()
    for card, copies in tally.seen.items():
        sums[card.rank] += copies
        sums["all"] += copies
        sums["suited"] += copies * (card.suit != "?")
    return sums


def _sample(subject: Subject, tally: Tally, sums: Counter[str]) -> Sample:
    ranks, suit = subject
    if not suit:
        return Sample(sum(sums[rank] for rank in ranks), sums["all"], tally.unread, tally.doubt)
    unread = tally.unread + tally.seen[Card(ranks, "?")]
    return Sample(tally.seen[Card(ranks, suit)], sums["suited"], unread, tally.doubt)


def _cusum(samples: Sequence[Sample], copies: int, cards: int, change: int) -> tuple[float, int]:
    """The evidence for so many copies more or fewer, and how many of the latest shoes built it up."""
    score, shoes = 0.0, 0
    for found, among, _, doubt in samples:
        score, shoes = score + _log_ratio(found, among, doubt, copies, cards, change), shoes + 1
        if score <= 0:
            score, shoes = 0.0, 0
    return score, shoes


@lru_cache(maxsize=65536)
def _log_ratio(found: int, among: int, doubt: float, copies: int, cards: int, change: int) -> float:
    whole, changed = (_chance(found, among, doubt, copies + by, cards + by) for by in (0, change))
    return math.log(changed / whole)


def _chance(found: int, among: int, doubt: float, copies: int, cards: int) -> float:
    """Of finding so many in one shoe; or, as far as that is in doubt, in cards each from a fresh shoe."""
    ways = math.comb(copies, found) * math.comb(cards - copies, among - found)
    one_shoe = ways / math.comb(cards, among) if ways else 0
    share = max(copies, 0.02) / cards  # a card that is not there can still be misread
    log_ways = math.lgamma(among + 1) - math.lgamma(found + 1) - math.lgamma(among - found + 1)
    fresh = math.exp(log_ways + found * math.log(share) + (among - found) * math.log1p(-share))
    return max((1 - doubt) * one_shoe + doubt * fresh, 1e-300)


def expected_of(rank: str, tallies: Sequence[Tally], rules: Rules) -> tuple[float, float]:
    """How many of a rank whole decks would have shown in these shoes, and the standard deviation."""
    samples = [_sample(Subject(rank), tally, _sums(tally)) for tally in tallies]
    return _expected(samples, 4 * (rank not in rules.removed_ranks) / len(rules.deck), size(rules))


def _expected(samples: Sequence[Sample], share: float, cards: int) -> tuple[float, float]:
    # The more of one shoe is seen, the less room is left for chance.
    room = sum(n * (1 if doubt == 1 else max(1 - n / cards, 0)) for _, n, _, doubt in samples)
    return share * sum(each.among for each in samples), math.sqrt(share * (1 - share) * room)


def _suspicion(
    subject: Subject, samples: Sequence[Sample], share: float, cards: int, strength: float
) -> Suspicion:
    seen, unread = sum(each.found for each in samples), sum(each.unread for each in samples)
    expected, spread = _expected(samples, share, cards)
    # At worst the reader fails on just these cards, or on just the others, and chance adds a little.
    at_worst = unread * (1 - share if seen < expected else share)
    explained = abs(seen - expected) <= at_worst + min(at_worst, 2 * spread)
    return Suspicion(subject, len(samples), seen, expected, unread, explained, strength)
