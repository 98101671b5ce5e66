"""Shoe procedure and deck integrity, which take more than one round to see."""

from collections import Counter, deque
from collections.abc import Sequence

from table_state.cards import RANKS, UNKNOWN, Card
from table_state.findings import Finding
from table_state.moves import SHOE_ACTIONS, Move
from table_state.public import public_moves
from table_state.rules import Rules
from table_state.table import Table
from table_state.totals import spoken

_FROM_SHOE = frozenset({"deal", "down", "double", "burn"})


class DeckWatch:
    """Follows a table from shoe to shoe. Give it each round's moves, with any `burn`, `cut` and `shuffle`.

    At a live table, cards never shown are left out, and only a shoe that staff started can hold too many
    copies or run past its cut card. A `transcript` is a written record: it names every shuffle, and its
    writer already knows the face-down cards in it, so those count.
    """

    def __init__(self, rules: Rules, *, transcript: bool = False) -> None:
        self._rules, self._transcript = rules, transcript
        self._findings: list[Finding] = []
        self._burns_due: int
        self._begin_shoe(trusted=transcript, burns=0)

    def shuffle(self, *, inferred: bool = False, burns_seen: bool = True) -> None:
        """A new shoe begins. Without a sensor that would show the burn, say `burns_seen=False`."""
        self._begin_shoe(trusted=not inferred, burns=self._rules.burn if burns_seen and not inferred else 0)

    def dealer_change(self) -> None:
        """Another dealer takes over, at a table whose burns can be seen."""
        self._burns_due = max(self._burns_due, int(self._rules.burn_at_dealer_change))

    def check(self, moves: Sequence[Move]) -> list[Finding]:
        """Take in one round, or the moves between two, and return what it proves. Feed each round once."""
        self._findings = []
        self._in_round = False
        faces = Table(moves).faces
        for number, move in enumerate(moves if self._transcript else public_moves(moves)):
            if move.action == "shuffle":
                self.shuffle()
            elif move.action == "cut" and self._rules.dealt_from != "continuous-shuffler":
                self._cut = True
                self._last_round = not self._in_round and self._rules.cut_card_first == "play"
            elif move.action in _FROM_SHOE:
                shown = faces.get(number, UNKNOWN)
                if move.action != "burn" and not self._in_round:
                    self._begin_round(shown)
                self._draw(move.card if shown == UNKNOWN else shown, shown)
                if self._burns_due:
                    self._burns_due -= 1
        if self._rules.dealt_from == "continuous-shuffler":
            self._copies.clear()
            self._excess.clear()
        return self._findings

    def _begin_shoe(self, *, trusted: bool, burns: int) -> None:
        self._trusted, self._burns_due = trusted, burns
        self._in_round = self._cut = self._last_round = self._past_cut = self._unshuffled = False
        self._copies: Counter[Card] = Counter()
        self._excess: set[Card] = set()
        self._run = _Run([rank for rank in RANKS if rank not in self._rules.removed_ranks])

    def _begin_round(self, card: Card) -> None:
        if self._cut and not self._last_round and not self._past_cut:
            if self._trusted:
                self._past_cut = True
                self._find("dealt_past_cut_card", "A new round was dealt after the cut card came out.", card)
            else:
                self.shuffle(inferred=True)
        if self._burns_due:
            cards = "1 more card" if self._burns_due == 1 else f"{self._burns_due} more cards"
            self._find("burn_missing", f"The deal began with {cards} still to be burned.", card)
        self._in_round, self._last_round, self._burns_due = True, False, 0

    def _draw(self, card: Card, shown: Card) -> None:
        """`shown` is the card if it was ever face up. A message names no other."""
        if self._run.extend(card, shown) and not self._unshuffled:
            self._unshuffled = True
            message = f"The cards came out in new-deck order: {spoken(self._run.shown)}."
            self._find("unshuffled_shoe", message, shown)
        if "?" in card:
            return
        self._copies[card] += 1
        if self._copies[card] <= self._rules.decks or card in self._excess:
            return
        if not self._trusted:
            self._copies = Counter([card])  # most likely a shuffle that nobody reported
            return
        self._excess.add(card)
        name = "a card that was never shown" if shown == UNKNOWN else card.pretty
        decks = self._rules.decks
        self._find("too_many_copies", f"Copy {decks + 1} of {name} came out of a {decks}-deck game.", shown)

    def _find(self, code: str, message: str, card: Card) -> None:
        if all(finding.code != code for finding in self._findings):
            self._findings.append(self._rules.finding(code, message, card=card))


def copies_in_round(moves: Sequence[Move], rules: Rules) -> list[Finding]:
    """Extra copies that the face-up cards of one written round prove by themselves."""
    named = [move.card for move in moves if move.action != "down" and move.card != UNKNOWN]
    if len(named) - len(set(named)) < rules.decks or max(Counter(named).values()) <= rules.decks:
        return []  # the usual case, at little cost
    dealt = [move for move in public_moves(moves) if move.action not in SHOE_ACTIONS]
    findings = DeckWatch(rules, transcript=True).check(dealt)
    return [finding for finding in findings if finding.code == "too_many_copies"]


class _Run:
    """The latest cards that follow one another as in a new deck, rising or falling."""

    # A step in rank and suit has a chance of 1 in 52 and scores 3; in rank alone, 1 in 13, and scores 2.
    PROOF = 21

    def __init__(self, ranks: list[str]) -> None:
        self._ranks = ranks
        self.shown: deque[Card] = deque(maxlen=8)
        self._last = UNKNOWN
        self._gap = self._step = self._score = 0

    def extend(self, card: Card, shown: Card) -> bool:
        """Take the next card out, and say whether the run is now too long for chance."""
        self._gap += 1
        self.shown.append(shown)
        if card.rank not in self._ranks:
            return False
        last, gap = self._last, self._gap
        self._last, self._gap = card, 0
        if last == UNKNOWN:
            return False
        ranks = self._ranks
        rise = (ranks.index(card.rank) - ranks.index(last.rank)) % len(ranks)
        step = 1 if rise == gap else -1 if rise == len(ranks) - gap else 0
        suited = "?" not in (card.suit, last.suit)
        if step and gap < 6 and (card.suit == last.suit or not suited):
            self._score = (self._score if self._step != -step else 0) + (3 if suited else 2)
            self._step = step
        elif self._step and {card.rank, last.rank} <= {"A", "2", "K"}:
            self._step = 0  # a new suit begins, perhaps the other way up
        else:
            self._score = self._step = 0
        return self._score >= self.PROOF
