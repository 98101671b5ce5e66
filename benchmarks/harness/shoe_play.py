"""Shoe after shoe of six-deck blackjack, with players of several kinds and a reader that can fail.

The players keep their own count and their own indices. Only basic strategy is the product's.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from pitwatch.messaging import payloads
from table_state.cards import DECK, UNKNOWN
from table_state.moves import DEALER, Move
from table_state.notation import write_round
from table_state.referee import judge
from table_state.rules import PROFILES
from table_state.shoe_history.shoes import Played
from table_state.strategy import basic_play
from table_state.totals import count

RULES = PROFILES["us-shoe"]
_WITH_PAIRS = RULES.extended(hands_per_box=2)

# Hi-Lo indices by hard total and up card: from this true count up, a counter stands, or doubles.
STAND = {(16, 10): 0, (15, 10): 4, (16, 9): 5, (12, 2): 3, (12, 3): 2, (12, 4): 0, (12, 5): -2, (12, 6): -1}
STAND |= {(13, 2): -1, (13, 3): -2}
DOUBLE = {(10, 10): 4, (10, 1): 4, (11, 1): -1, (9, 2): 1, (9, 7): 3}


@dataclass
class Player:
    indices: bool = False  # departs from basic strategy by the count
    leaves_below: float | None = None  # and comes back for the next shoe
    slips: float = 0  # the share of choices made at random
    timid: bool = False  # always stands on a hard 14 or more
    breaks: float = 0  # the chance, each round, of getting up for a while
    away: bool = False

    def plays(self, true_count, is_fresh, rng):
        if self.leaves_below is not None:
            self.away = not is_fresh and (self.away or true_count < self.leaves_below)
        elif self.breaks and rng.random() < (0.25 if self.away else self.breaks):
            self.away = not self.away
        return not self.away

    def choose(self, cards, up, hands, true_count, rng):
        total, soft = count(cards)
        play = basic_play(cards, up, _WITH_PAIRS, hands=hands)
        if total < 19 and rng.random() < self.slips:
            return rng.choice(
                ["hit", "stand" if total > 11 else "hit", "double" if len(cards) == 2 else "hit"]
            )
        if soft or play == "split":
            return play
        if self.timid and total > 13:
            return "stand"
        if self.indices and play != "surrender" and (total, up.value) in STAND:
            return "stand" if true_count >= STAND[total, up.value] else "hit"
        if self.indices and len(cards) == 2 and (total, up.value) in DOUBLE:
            return "double" if true_count >= DOUBLE[total, up.value] else "hit"
        return play


class Table:
    """`marks` is the share of shuffles that staff mark. `unread(card)` is the chance that it goes unread."""

    def __init__(self, rng, players, missing=(), marks=1.0, unread=lambda card: 0, misread=0.0):
        self.rng, self.players, self.marks, self.unread, self.misread = rng, players, marks, unread, misread
        self.cards = list(DECK * RULES.decks)
        for card in missing:
            self.cards.remove(card)
        self.number, self.time = 0, 0.0

    def shoe(self):
        """The rounds of one shoe, three quarters of which is dealt."""
        rng = self.rng
        self.left, self.running = rng.sample(self.cards, len(self.cards) - 1), 0
        self.time += rng.uniform(40, 150)
        rounds, marked = [], rng.random() < self.marks
        while len(self.left) > 78:
            boxes = [box for box, who in self.players.items() if who.plays(self.true_count, not rounds, rng)]
            moves = [self._as_read(move) for move in self._round(boxes)]
            began = self.time + (
                rng.uniform(15, 90) if rng.random() < 0.04 else rng.uniform(4, 12)
            )  # a buy-in
            self.number, self.time = self.number + 1, began + 2.5 * len(moves)
            rounds.append(Played(self.number, began, self.time, moves, RULES, shuffled=marked and not rounds))
        return rounds

    @property
    def true_count(self):
        return 52 * self.running / len(self.left)

    def _as_read(self, move):
        if move.card != UNKNOWN and self.rng.random() < self.unread(move.card):
            return move._replace(card=UNKNOWN)
        if move.card != UNKNOWN and self.rng.random() < self.misread:
            return move._replace(card=self.rng.choice(DECK))
        return move

    def _show(self, action, box, cards, hand=0, card=None):
        cards.append(card := card or self.left.pop())
        self.running += 1 if 2 <= card.value <= 6 else -1 if card.value in (1, 10) else 0
        self.moves.append(Move(action, box, card, hand))

    def _round(self, boxes):
        self.moves, dealer, hands = [], [], {box: [[]] for box in boxes}
        for box in [*boxes, DEALER, *boxes]:
            self._show("deal", box, hands[box][0] if box else dealer)
        hole = self.left.pop()
        self.moves.append(Move("deal", DEALER))
        live = []
        for box in boxes if count([*dealer, hole])[0] != 21 else ():
            live += [self._play(box, hands[box], place, dealer[0]) for place, _ in enumerate(hands[box])]
        self._show("show", DEALER, dealer, card=hole)
        while any(live) and (count(dealer)[0] < 17 or count(dealer) == (17, True)):
            self._show("deal", DEALER, dealer)
        return self.moves

    def _play(self, box, hands, place, up):
        """Whether the hand is left live."""
        cards, play = hands[place], "hit"
        while count(cards)[0] < 21 and play != "double":
            if len(cards) == 1:
                self._show("deal", box, cards, place)
                play = "double" if cards[0].rank == "A" else "hit"  # a split ace gets no more
                continue
            play = self.players[box].choose(cards, up, len(hands), self.true_count, self.rng)
            if play == "stand":
                break
            if play in ("split", "surrender"):
                self.moves.append(Move(play, box))
                if play == "surrender":
                    return False
                hands.append([cards.pop()])
            else:
                self._show("deal" if play == "hit" else "double", box, cards, place)
        return count(cards)[0] < (21 if len(cards) == 2 and len(hands) == 1 else 22)


def speak(speaker, rounds, late_by=0):
    """Have a `Speaker` publish these rounds as ending now, with staff's marks so many rounds late."""
    marks = {played.number + late_by for played in rounds if played.shuffled}
    offset = datetime.now(UTC).timestamp() - rounds[-1].ended - 1
    for played in rounds:
        began, speaker.time = (
            datetime.fromtimestamp(offset + time, UTC) for time in (played.began, played.ended)
        )
        if played.number in marks:
            speaker.tell(payloads.ShoeShuffled)
        speaker.round = played.number
        moves = [payloads.Step(move=move, time=began) for move in write_round(played.moves).split()]
        speaker.tell(
            payloads.RoundEnded, report=judge(played.moves, RULES).as_json(played.number), moves=moves
        )
    speaker.time = None
