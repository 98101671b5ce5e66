"""A simulated dealer that shares no code or data with the referee.

It deals from its own copy of the rules, writes the notation as text, and does its own sums.
Asked to make a mistake, it makes that one at the first chance and is otherwise faultless.
"""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction


@dataclass(frozen=True)
class Game:
    decks: int = 6
    boxes: int = 9
    face_down: bool = False
    hole: bool = True
    must_peek: bool = True
    hits_17: bool = True
    natural: Fraction = Fraction(3, 2)
    double_natural: bool = True
    hands: int = 4
    even_money: tuple = (1,)
    surrender: bool = True
    magic: bool = False
    switch: bool = False
    spanish: bool = False
    free_bet: bool = False
    exposed: bool = False


_EUROPE = Game(boxes=7, hole=False, must_peek=False, hits_17=False, hands=3, surrender=False)
GAMES = {
    "ocean-downs": Game(
        boxes=7, must_peek=False, natural=Fraction(6, 5), double_natural=False, even_money=()
    ),
    "us-shoe": Game(),
    "us-double-deck": Game(decks=2, face_down=True, surrender=False),
    "monte-carlo": replace(_EUROPE, even_money=(1, 10)),
    "blackjack-magic": Game(magic=True),
    "blackjack-switch": replace(
        _EUROPE, boxes=8, natural=1, double_natural=False, hands=2, even_money=(), switch=True
    ),
    "spanish-21": Game(spanish=True, even_money=(), double_natural=False),
    "free-bet": Game(free_bet=True, surrender=False),
    "double-exposure": Game(decks=8, exposed=True, natural=1, hands=2, even_money=(), surrender=False),
}
POINTS = dict(zip("A23456789TJQK", [*range(1, 11), 10, 10, 10], strict=True))
SUPER_MATCH = {(2, 1, 1): 1, (3, 1): 5, (2, 2): 7, (4,): 100}


def hard(cards):
    return sum(POINTS[card[0]] for card in cards)


def best(cards):
    points = hard(cards)
    return points + 10 if points <= 11 and any(card[0] == "A" for card in cards) else points


def spanish_bonus(cards):
    if sorted(card[0] for card in cards) in (list("678"), list("777")):
        suits = {card[1] for card in cards}
        return 3 if suits == {"S"} else 2 if len(suits) == 1 else Fraction(3, 2)
    return {5: Fraction(3, 2), 6: 2}.get(len(cards), 3 if len(cards) > 6 else 1)


def shuffled(game, rng):
    ranks = [rank for rank in POINTS if rank != "T" or not game.spanish]
    cards = [rank + suit for rank in ranks for suit in "SHDC"] * game.decks
    rng.shuffle(cards)
    return cards


def legal_rounds(game, rng):
    """Endless legal rounds as (line, nets), shoe after shoe, with burns and cut cards."""
    while True:
        cards = shuffled(game, rng)
        start = f"shuffle burn:{cards.pop()} "
        while start is not None:
            played = Round(game, cards, rng)
            last = len(cards) < 75
            yield start + played.line + " cut" * last, played.nets
            start = None if last else ""


class Hand:
    def __init__(self, box, stake, cards=()):
        self.box, self.stake, self.cards = box, stake, list(cards)
        self.hidden = []
        self.dealt_so = not cards  # not split, switched or discarded from
        self.fixed = None  # what it is paid, whatever the dealer makes
        self.gave_up = self.doubled = False
        self.free = 0  # how much of its stake is the house's

    @property
    def natural(self):
        return self.dealt_so and len(self.cards) == 2 and best(self.cards) == 21

    @property
    def live(self):
        return not (self.natural or self.gave_up or self.fixed or hard(self.cards) > 21)


class Round:
    def __init__(self, game, shoe, rng, mistake=None):
        self.game, self.shoe, self.rng, self.mistake = game, shoe, rng, mistake
        self.made = False
        self.tokens, self.dealer = [], []
        self.fees, self.matches, self.insured = set(), {}, {}
        self.take_bets()
        self.first_deal()
        self.offer_insurance()
        self.play()
        self.line = " ".join(self.tokens)

    def errs(self, code):
        now = self.mistake == code and not self.made
        self.made |= now
        return now

    def chance(self, share):
        return self.rng.random() < share

    def say(self, hand, *words):
        hands = self.boxes[hand.box]
        letter = "abcdefghij"[hands.index(hand)] if len(hands) > 1 else ""
        self.tokens.append(":".join([f"{hand.box}{letter}", *map(str, words)]))

    def give(self, hand, *words, amount=()):
        hand.cards.append(self.shoe.pop())
        self.say(hand, *words, hand.cards[-1], *amount)

    def turn_up(self, hand):
        while hand.hidden:
            self.say(hand, "show", hand.hidden.pop(0))

    def draw(self):
        self.dealer.append(self.shoe.pop())
        self.tokens.append(f"D:{self.dealer[-1]}")

    def hands(self):
        return [hand for hands in self.boxes.values() for hand in hands]

    def take_bets(self):
        game, rng = self.game, self.rng
        width = 2 if game.switch else 1
        seats = range(1, game.boxes + 1, width)
        self.stakes = {}
        for seat in sorted(rng.sample(seats, rng.choice([1, 1, 2, 3, 3, 4] if game.switch else range(1, 6)))):
            self.stakes |= dict.fromkeys(range(seat, seat + width), rng.choice([1, 1, 10, 25]))
        self.boxes = {box: [Hand(box, stake)] for box, stake in self.stakes.items()}
        for hand in self.hands():
            if hand.stake != 1:
                self.say(hand, "bet", hand.stake)
            if game.magic and self.chance(0.6):
                self.fees.add(hand.box)
                self.say(hand, "fee")
            if game.switch and hand.box % 2 and self.chance(0.4):
                self.matches[hand.box] = 2
                self.say(hand, "match", 2)

    def first_deal(self):
        order = self.hands()
        for lap in range(2):
            backwards = len(order) > 1 and self.chance(0.5) and self.errs("deal_out_of_order")
            for hand in order[::-1] if backwards else order:
                self.give(hand)
                if self.game.face_down:
                    hand.hidden.append(hand.cards[-1])
                    self.tokens[-1] = f"{hand.box}:down:{hand.cards[-1]}"
            if not lap:
                self.draw()
        self.four = {hand.box: list(hand.cards) for hand in order}
        self.hole_down = (self.game.hole and not self.game.exposed) != self.errs("hole_card_error")
        if self.hole_down or self.game.hole:
            self.draw()
        if self.hole_down:
            self.tokens[-1] = f"D:down:{self.dealer[-1]}"
        if self.errs("illegal_bet"):
            self.say(order[0], "match", 1)

    def offer_insurance(self):
        up = hard(self.dealer[:1])
        for hand in self.hands():
            may = hand.natural and up in self.game.even_money
            if (may and self.chance(0.5)) or (hand.natural and not may and self.errs("illegal_even_money")):
                self.turn_up(hand)
                self.say(hand, "even")
                hand.fixed = 1
            elif (up == 1 and not self.game.exposed and self.chance(0.3)) or (
                up in range(2, 10) and self.errs("illegal_insurance")
            ):
                less = self.chance(0.3)
                self.insured[hand.box] = Fraction(hand.stake, 4 if less else 2)
                self.say(hand, "insure", *[hand.stake / 4] * less)

    def play(self):
        blackjack = len(self.dealer) == 2 and best(self.dealer) == 21
        forgets = self.mistake == "missed_dealer_blackjack"
        if blackjack and not forgets and (self.game.must_peek or self.chance(0.5)):
            self.show_hole()
            for hand in self.hands():
                self.super_blackjack(hand)
        else:
            before = len(self.tokens)
            for box, hands in self.boxes.items():
                self.offer_switch(box)
                for hand in hands:  # a split adds to the list as it goes
                    self.play_hand(hand)
            if blackjack and any(":show:" not in token for token in self.tokens[before:]):
                self.errs("missed_dealer_blackjack")
            self.late_card()
            self.finish_dealer()
        for hand in self.hands():
            self.turn_up(hand)
        self.nets = {box: self.settle(box) for box in self.boxes}

    def show_hole(self):
        if self.hole_down:
            self.hole_down = False
            self.tokens.append(f"D:show:{self.dealer[1]}")

    def super_blackjack(self, hand):
        kept = [card for card in hand.cards if card[0] in "ATJQK"]
        if hand.box in self.fees and kept and not hand.fixed and self.chance(0.8):
            self.discard(hand, hand.cards[1 - hand.cards.index(kept[0])])
            hand.fixed = Fraction(3, 2) if best(hand.cards) == 21 else -1

    def discard(self, hand, card):
        self.say(hand, "discard", card)
        hand.cards.remove(card)
        hand.dealt_so = False
        self.give(hand)

    def offer_switch(self, box):
        if not box % 2 or box + 1 not in self.boxes or self.game.face_down:
            return
        one, other = self.boxes[box][0], self.boxes[box + 1][0]
        alike = all(POINTS[a[0]] == POINTS[b[0]] for a, b in zip(one.cards, other.cards, strict=False))
        may = self.game.switch and not alike and not (one.fixed or other.fixed)
        if (may and self.chance(0.4)) or (
            not may and one.live and other.live and self.errs("illegal_switch")
        ):
            self.say(one, "switch")
            one.cards[1], other.cards[1] = other.cards[1], one.cards[1]
            one.dealt_so = other.dealt_so = False

    def play_hand(self, hand):
        if len(hand.cards) == 1:
            self.give(hand)
        elif hand.fixed:
            return
        else:
            self.offer_discard(hand)
        split = len(self.boxes[hand.box]) > 1
        if split and hand.cards[0][0] == "A" and not self.game.spanish:
            if self.game.free_bet and hand.cards[1][0] == "A" and self.offer_split(hand):
                self.play_hand(hand)
            return
        if self.paid_at_once(hand):
            return
        if self.offer_split(hand):
            self.play_hand(hand)
        elif not self.offer_surrender(hand, split) and not self.offer_double(hand):
            while best(hand.cards) < self.rng.choice([12, 14, 17, 18]):
                self.give(hand)
                if self.paid_at_once(hand) or (self.game.spanish and self.offer_double(hand)):
                    return
            self.after_hits(hand)

    def paid_at_once(self, hand):
        if self.game.spanish and best(hand.cards) == 21 and not hand.natural:
            hand.fixed = 1 if hand.doubled else spanish_bonus(hand.cards)
        return hand.fixed

    def offer_discard(self, hand):
        may = hand.box in self.fees and hard(hand.cards) == best(hand.cards) <= 16
        if (may and self.chance(0.7)) or (not may and hand.live and self.errs("illegal_discard")):
            self.turn_up(hand)
            self.discard(hand, self.rng.choice(hand.cards))

    def offer_split(self, hand):
        hands = self.boxes[hand.box]
        may = hard(hand.cards[:1]) == hard(hand.cards[1:]) and len(hands) < self.game.hands
        no_ace = hard(hand.cards) == best(hand.cards)
        if not ((may and self.chance(0.7)) or (not may and no_ace and self.errs("illegal_split"))):
            return False
        self.turn_up(hand)
        self.say(hand, "split")
        hand.dealt_so = False
        hands.insert(hands.index(hand) + 1, new := Hand(hand.box, hand.stake, [hand.cards.pop()]))
        if self.game.free_bet and hard(new.cards) != 10:
            new.free = new.stake
        return True

    def offer_surrender(self, hand, split):
        may = self.game.surrender and not split
        if hand.live and ((may and self.chance(0.06)) or (not may and self.errs("illegal_surrender"))):
            self.turn_up(hand)
            self.say(hand, "surrender")
            hand.gave_up = True
        return hand.gave_up

    def offer_double(self, hand):
        if (hand.natural and not self.game.double_natural) or hard(hand.cards) > 21 or not self.chance(0.12):
            return False
        free = self.game.free_bet and hard(hand.cards) == best(hand.cards) in (9, 10, 11)
        less = self.game.hole and self.chance(0.3)
        self.turn_up(hand)
        self.give(hand, "double", amount=[f"{hand.stake / 2:g}"] * less)
        added = Fraction(hand.stake, 2) if less else hand.stake
        hand.stake, hand.free, hand.doubled = hand.stake + added, hand.free + added * free, True
        if self.game.spanish and not self.paid_at_once(hand) and hand.live:
            self.after_spanish_double(hand)
        return True

    def after_spanish_double(self, hand):
        if self.errs("illegal_double"):
            self.give(hand, "double")
            self.paid_at_once(hand)
        elif self.chance(0.3):
            self.say(hand, "rescue")
            hand.stake, hand.fixed = self.stakes[hand.box], -1

    def after_hits(self, hand):
        if hand.natural or (hard(hand.cards) > 21 and self.chance(0.8)):
            self.turn_up(hand)  # thrown in, though a player may tuck a bust
        if hard(hand.cards) > 21 and not hand.hidden and self.errs("card_to_finished_hand"):
            self.give(hand)
        elif len(hand.cards) > 2 and hand.live and not self.game.spanish and self.errs("illegal_double"):
            self.give(hand, "double")

    def late_card(self):
        first, *later = self.hands()
        open_hand = len(first.cards) == 2 and first.live and first.dealt_so
        if open_hand and any(len(hand.cards) > 2 for hand in later) and self.errs("card_out_of_turn"):
            self.give(first)
        elif open_hand and (self.must_draw() or not self.game.exposed) and self.errs("dealer_played_early"):
            self.show_hole() if self.game.hole and not self.game.exposed else self.draw()
            self.give(first)
        else:
            return
        self.paid_at_once(first)

    def finish_dealer(self):
        self.show_hole()
        hands = self.hands()
        if not any(hand.live or hand.hidden for hand in hands):
            waiting = self.insured or any(hand.natural and not hand.fixed for hand in hands)
            if len(self.dealer) == 1 and hard(self.dealer) in (1, 10) and waiting:
                self.draw()
            if self.errs("dealer_drew_needlessly"):
                self.draw()
            return
        live = any(hand.live for hand in hands)
        while self.must_draw():
            if live and self.errs(
                "dealer_stood_short" if best(self.dealer) < 17 else "dealer_stood_on_soft_17"
            ):
                return
            self.draw()
        soft_17 = hard(self.dealer) == 7
        if live and self.errs("dealer_hit_soft_17" if soft_17 else "dealer_overdrew"):
            self.tokens += [f"D:{self.shoe.pop()}" for _ in range(self.rng.choice([1, 2]))]

    def must_draw(self):
        return best(self.dealer) < 17 or (
            self.game.hits_17 and (hard(self.dealer), best(self.dealer)) == (7, 17)
        )

    def settle(self, box):
        blackjack = len(self.dealer) == 2 and best(self.dealer) == 21
        hands, stake = self.boxes[box], self.stakes[box]
        rates = [(hand, self.rate(hand, blackjack)) for hand in hands]
        net = sum((hand.stake - hand.free * (rate < 0)) * rate for hand, rate in rates)
        if blackjack and self.game.hole and net < 0:
            net = -stake
        net += self.insured.get(box, 0) * (2 if blackjack else -1)
        if box in self.matches:
            ranks = Counter(card[0] for card in self.four[box] + self.four[box + 1])
            net += self.matches[box] * SUPER_MATCH.get(tuple(n for _, n in ranks.most_common()), -1)
        return net - Fraction(stake, 5) if box in self.fees else net

    def rate(self, hand, blackjack):
        mine, theirs = best(hand.cards), best(self.dealer)
        if hand.fixed:
            return hand.fixed
        if hand.natural:
            return 0 if blackjack and not (self.game.spanish or self.game.exposed) else self.game.natural
        if blackjack or mine > 21:
            return -1
        if hand.gave_up:
            return Fraction(-1, 2)
        if theirs > 21:
            return 0 if theirs == 22 and (self.game.switch or self.game.free_bet) else 1
        if mine == theirs and self.game.exposed:
            return -1
        return (mine > theirs) - (mine < theirs)
