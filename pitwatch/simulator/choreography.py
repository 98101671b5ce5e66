"""How a round is laid on the felt: where each card goes, and when."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

from pitwatch.simulator.dealer import Round
from pitwatch.simulator.motion import Place, Pose, Scene, Track, unit
from pitwatch.simulator.play import Gesture, Step
from pitwatch.simulator.stage import ABOVE_CARDS, Stage
from pitwatch.simulator.style import NEAT, TIDY, Mess, Style
from pitwatch.simulator.wagers import Wagers
from table_state.cards import Card
from table_state.felt import Felt
from table_state.moves import DEALER, SHOE_ACTIONS, Move

# Millimetres, as `Stage.pose` takes them.
SHORT = 85  # of its place, where a card rests
IDLE = -10 + 125j  # from the up card, on the side where the row will grow
CUT_CARD = -100 - 340j
HELD = -115
TUCKED = 5 + 4j  # how much of a hole card shows from under the up card
CHIPS = {"fee": -48 - 30j, "insure": 30 - 72j, "double": 44j, "split": -44j}

# Seconds, at the usual pace.
TRAVEL = 0.4
TURN = 0.25
RETURN = 0.3
THINKING = (0.5, 1.4)
SETTLING = 1.2
BEFORE_ROUND = 0.3
AFTER_ROUND = 2.5
QUICK = 0.62  # of the usual time


def choreograph(
    round_: Round,
    felt: Felt,
    start: float,
    rng: random.Random,
    style: Style = NEAT,
    mess: Mess = TIDY,
    hand_held: bool = False,
) -> Scene:
    """Set a round in motion from `start`. The felt is bare at both ends."""
    stage = Stage(felt, start, rng, mess, hand_held, style.lean)
    wagers = Wagers(stage, round_, rng, mess, style.pace) if round_.settlements else None
    dance = _Dance(stage, round_.moves, rng, style, mess, wagers)
    first_deal = _first_deal(round_.steps)
    for number, step in enumerate(round_.steps):
        if wagers and number == first_deal:
            stage.withdraw()
            wagers.after_first_deal()
        if isinstance(step, Gesture):
            dance.gesture(step)
            continue
        if wagers:
            wagers.play(step)
        elif step.action in CHIPS:
            stage.chip(step.box, CHIPS[step.action])
        dance.play(step)
    dance.finish()
    innocent = tuple(wagers.made if wagers else ())
    return Scene(start, stage.now, tuple(stage.tracks), tuple(dance.draws), innocent=innocent)


def _first_deal(steps: Sequence[Step]) -> int:
    """How many steps it takes: up to the first that is no card, or a box's third."""
    cards: Counter[int] = Counter()
    for number, step in enumerate(steps):
        if isinstance(step, Gesture) or step.action not in ("deal", "down", "fee", *SHOE_ACTIONS):
            return number
        cards[step.box] += step.box != DEALER and step.action != "fee"
        if cards[step.box] > 2:
            return number
    return len(steps)


class _Dance:
    """Without `wagers`, chips are mere clutter."""

    def __init__(
        self,
        stage: Stage,
        moves: list[Move],
        rng: random.Random,
        style: Style,
        mess: Mess,
        wagers: Wagers | None,
    ) -> None:
        self._wagers = wagers
        self._moves, boxes = moves, sorted({move.box for move in moves} - {DEALER})
        self.draws: list[tuple[float, Card]] = []
        self._stage, self._boxes, self._rng, self._style, self._mess = stage, boxes, rng, style, mess
        self._pace = style.pace * (QUICK if self._happens(Mess.QUICK, 0.35) else 1)
        self._hands: dict[int, list[list[Track]]] = defaultdict(lambda: [[]])  # cards in their places
        self._down: dict[int, list[Track]] = defaultdict(list)  # and those still face down
        stray = 18 if Mess.CROWDED in mess else style.slip
        self._shifts = {box: self._about(stray) + 1j * style.aside for box in boxes} | {DEALER: style.row_at}
        self._doubles: list[Track] = []  # those that lie face down
        self._layers = count(1)
        self._holders: dict[int, Track] = {}  # the arms of players who hold their cards
        self._settling = False
        if wagers:
            wagers.bet()
        for box in () if wagers else boxes:
            stage.put("chip", stage.pose(box, 0)._replace(layer=ABOVE_CARDS))
        stage.now += BEFORE_ROUND

    def play(self, move: Move) -> None:
        stage = self._stage
        match move.action:
            case "deal" | "down" | "double":
                self._deal(move)
            case "show":
                self._show(move.box)
            case "split":
                self._split(move)
            case "switch":
                self._switch(move.box)
            case "discard":
                self._discard(move)
            case "burn":
                self._draw(move.card, stage.rack)
            case "cut":
                stage.reach(stage.shoe.place, RETURN)
                self._carry([(stage.put("cut", stage.shoe), stage.pose(DEALER, CUT_CARD))])
            case "shuffle" if self._happens(Mess.SPREAD, 0.3):  # the shuffle itself is out of view
                stage.spread_deck()
            case "insure" | "even" | "surrender":
                self._think(move.box)

    def gesture(self, gesture: Gesture) -> None:
        box = gesture.box
        match gesture.name:
            case "collect":
                self._collect(box, gesture.hand)
            case "peek":
                self._peek()
            case "pick up":
                self._pick_up(box)
            case "stand" if box in self._holders:
                self._think(box)
                self._tuck(box)
            case "stand":
                self._stage.now += 0.3
            case "settle":
                self._stage.withdraw(RETURN * self._pace)
                self._stage.wait_for(*self._boxes)
                self._turn_doubles(self._doubles[:])
                self._stage.now += SETTLING
                self._settling = True

    def finish(self) -> None:
        stage = self._stage
        stage.withdraw(RETURN * self._pace)
        if self._wagers:
            self._wagers.settle_all()
        else:
            self._mime_settling()
        stage.withdraw(always=True)
        pile: list[Track] = []
        for box in (*reversed(self._boxes), DEALER):
            cards = [card for hand in self._hands[box] for card in hand]
            if self._style.piles:
                pile = self._gather(pile, cards)
            else:
                self._sweep(box, cards)
        self._sweep(DEALER, pile)
        stage.withdraw()
        if self._wagers:
            self._wagers.clear()
        stage.now += AFTER_ROUND - 0.35 + (self._rng.uniform(0, 2) if self._mess else 0)
        stage.close()

    def _mime_settling(self) -> None:
        stage = self._stage
        for box in reversed(self._boxes):
            if any(self._hands[box]):
                stage.reach(stage.pose(box, 0).place, 1.3 * TRAVEL * self._pace, always=True)
                if self._happens(Mess.CHIPS, 0.4):
                    stage.put("chip", stage.pose(box, 15 + 42j)._replace(layer=ABOVE_CARDS))

    def _collect(self, box: int, hand: int) -> None:
        self._turn_doubles(self._hands[box][hand])
        self._stage.withdraw(RETURN * self._pace)
        self._stage.now += SETTLING * self._rng.uniform(0.6, 1.2) / (2 if self._wagers else 1)
        if self._wagers:
            self._wagers.settle(box, hand)
        self._sweep(box, self._hands[box][hand])
        if self._wagers:
            self._wagers.swept(box)

    def _deal(self, move: Move) -> None:
        box, hand = move.box, self._hands[move.box][move.hand]
        if box != DEALER and (len(hand) >= 2 or box in self._holders):
            self._think(box)
        elif box == DEALER and len(hand) >= 2:
            self._stage.withdraw(RETURN * self._pace)
            self._stage.now += self._rng.uniform(0.1, 0.7) * self._pace  # adding up
        self._stage.wait_for(box)
        if move.action == "down":
            self._deal_down(move, hand)
            return
        to = self._landing(move, hand)
        if move.action == "double" and self._style.doubles_down and not self._stays_in_play(move):
            hand.append(card := self._draw(move.card, to))
            self._doubles.append(card)
            return
        hole_first = box == DEALER and len(hand) == 1 and bool(self._down[DEALER])
        if hole_first:
            to = self._place_of(DEALER, 0, 0)
        card = self._draw(move.card, to._replace(turned=self._style.turns_in_flight))
        if not self._style.turns_in_flight:
            self._carry([(card, card.pose._replace(turned=1))], TURN)
        if hand and self._happens(Mess.NUDGES, 0.12):
            self._nudge(hand[-1], 8, self._stage.now - 0.1)
        hand.insert(0 if hole_first else len(hand), card)
        if box == DEALER and self._style.slides_row and not self._down[DEALER] and len(hand) > 1:
            self._slide_row()

    def _landing(self, move: Move, hand: list[Track]) -> Pose:
        to, rng = self._place_of(move.box, move.hand, len(hand)), self._rng
        on_split_ace = len(self._hands[move.box]) > 1 and len(hand) == 1 and _is_ace(hand[0])
        if move.action == "double" or (on_split_ace and self._style.split_aces_sideways):
            return to._replace(angle=to.angle + 90)
        if move.box != DEALER and len(hand) >= 2 and rng.random() < self._style.crooked:
            return to._replace(angle=hand[0].pose.angle + rng.choice((-1, 1)) * rng.uniform(25, 75))
        return to

    def _stays_in_play(self, double: Move) -> bool:
        """Whether the hand goes on to another card or a rescue, for which its double must be seen."""
        later = self._moves[next(n for n, move in enumerate(self._moves) if move is double) + 1 :]
        return any((move.box, move.hand) == (double.box, double.hand) for move in later)

    def _turn_doubles(self, cards: list[Track]) -> None:
        for card in [card for card in cards if card in self._doubles]:
            self._doubles.remove(card)
            self._stage.reach(card.pose.place, RETURN * self._pace)
            self._carry([(card, card.pose._replace(place=card.pose.place + self._about(8), turned=1))])
            self._stage.withdraw(RETURN * self._pace)

    def _slide_row(self) -> None:
        self._shifts[DEALER] -= 0.5j * self._style.row
        self._stage.now += self._rng.uniform(0, 0.4)
        self._arrange(DEALER)

    def _gather(self, pile: list[Track], cards: list[Track]) -> list[Track]:
        """The pile is laid on a box's cards, and squared up with them."""
        if not cards:
            return pile
        stage, at = self._stage, cards[0].pose
        stage.reach(at.place, RETURN * self._pace / 2)
        pile = [*cards, *pile]
        self._carry(
            [
                (
                    card,
                    at._replace(
                        place=at.place + self._about(7), turned=card.pose.turned, layer=next(self._layers)
                    ),
                )
                for card in pile
            ]
        )
        stage.reach(at.place + (stage.pose(DEALER, 0).place - at.place) / 8, 0.1)
        stage.now += self._rng.uniform(0.1, 0.5)
        return pile

    def _deal_down(self, move: Move, hand: list[Track]) -> None:
        stage, down = self._stage, self._down[move.box]
        if move.box != DEALER:  # pitched
            to = stage.pose(move.box, 70 + self._about(22), self._rng.uniform(-35, 35))
            down.append(self._draw(move.card, to, carried=False))
            return
        if self._style.tucks_hole and not down:
            shows = 0 if self._style.hides_hole else TUCKED * self._rng.uniform(0.3, 2)
            to = stage.pose(DEALER, self._shifts[DEALER] + shows, self._rng.uniform(-3, 3))
            card = self._draw(move.card, to, layer=0.5)
        else:
            card = self._draw(move.card, self._place_of(DEALER, 0, max(len(hand), 1)))
        down.append(card)
        hand.append(card)

    def _show(self, box: int) -> None:
        stage, hand = self._stage, self._hands[box][0]
        if box == DEALER:
            self._think(box)
        elif box in self._holders:  # thrown in
            self._think(box)
            self._let_go(box)
        card = self._down[box].pop(0)
        if box != DEALER:
            hand.append(card)
        elif self._style.flips_with_up_card and hand.index(card) == 1:
            self._flip_hole(hand)
            return
        to = self._place_of(box, 0, hand.index(card))._replace(turned=1, layer=next(self._layers))
        if box == DEALER or self._settling:
            stage.reach(card.pose.place, RETURN * self._pace)
            self._carry([(card, to)])
        else:
            card.move(stage.now, TRAVEL, to._replace(angle=to.angle + self._rng.uniform(-12, 12)))
            stage.now += 0.1 if self._down[box] else 2 * TRAVEL
        if self._settling and not self._down[box]:
            stage.withdraw(RETURN * self._pace)
            stage.now += self._rng.uniform(0.3, 0.8)  # adding up

    def _flip_hole(self, row: list[Track]) -> None:
        """The up card is lifted, turns the hole card over, and is laid down beside it."""
        up, hole = row[:2]
        row[:2] = hole, up
        self._stage.reach(up.pose.place, RETURN * self._pace)
        lifted = self._stage.pose(DEALER, self._shifts[DEALER] - 30 + 1j * self._style.row, 30)
        self._carry([(up, lifted._replace(turned=0.8, layer=ABOVE_CARDS))], TURN)
        for place, card in enumerate(row[:2]):
            self._carry(
                [(card, self._place_of(DEALER, 0, place)._replace(turned=1, layer=next(self._layers)))], TURN
            )

    def _split(self, move: Move) -> None:
        self._think(move.box)
        self._stage.wait_for(move.box)
        hands = self._hands[move.box]
        hands.insert(move.hand + 1, [hands[move.hand].pop()])
        for side in (-1, 1):  # neighbours make room, once there are four hands between two boxes
            if (other := move.box + side) in self._boxes and len(hands) + len(self._hands[other]) > 3:
                self._shift(other, -side * 0.35j * self._style.split)
        self._arrange(move.box)

    def _switch(self, box: int) -> None:
        self._think(box)
        self._stage.wait_for(box, box + 1)
        one, other = self._hands[box][0], self._hands[box + 1][0]
        self._stage.reach(one[1].pose.place, RETURN * self._pace)
        one[1], other[1] = other[1], one[1]
        crossing = [(other[1], self._place_of(box + 1, 0, 1)), (one[1], self._place_of(box, 0, 1))]
        self._carry([(card, to._replace(turned=1, layer=next(self._layers))) for card, to in crossing], 0.6)

    def _discard(self, move: Move) -> None:
        self._think(move.box)
        hand = self._hands[move.box][0]
        place = [card.thing for card in hand].index(move.card)
        self._sweep(move.box, [hand.pop(place)])
        if place == 0:
            self._arrange(move.box)

    def _peek(self) -> None:
        stage, cards = self._stage, self._hands[DEALER][0]
        stage.withdraw(RETURN * self._pace)
        stage.now += 0.6
        stage.reach(cards[0].pose.place, RETURN * self._pace)
        turn = 90 if self._style.peeks_sideways and _is_ace(cards[0]) else 0
        if not (turn or Mess.STYLE in self._mess):
            return
        poses = [card.pose for card in cards]
        shows, tray = TUCKED * (not self._style.hides_hole), -self._rng.uniform(45, 90)
        at_mirror = [stage.pose(DEALER, tray + shows * number, turn) for number in range(len(cards))]
        self._carry(
            [
                (c, c.pose._replace(place=to.place, angle=to.angle))
                for c, to in zip(cards, at_mirror, strict=True)
            ]
        )
        stage.now += self._rng.uniform(0.4, 1)
        self._carry(
            [(c, p._replace(place=p.place + self._about(3))) for c, p in zip(cards, poses, strict=True)]
        )

    def _pick_up(self, box: int) -> None:
        stage = self._stage
        lifted = stage.now + self._rng.uniform(0.4, 0.8)
        arm = self._holders[box] = stage.add("player", stage.pose(box, -330)._replace(layer=3 * ABOVE_CARDS))
        arm.move(lifted - TRAVEL, TRAVEL, arm.pose._replace(place=stage.pose(box, 70).place))
        arm.move(lifted, TRAVEL, arm.pose._replace(place=stage.pose(box, HELD - 5).place))
        for number, card in enumerate(self._down[box]):  # tilted, with their backs to the camera
            to = stage.pose(box, HELD + 14j * number, 15 * number)
            card.move(lifted, TRAVEL, to._replace(turned=0.2, layer=ABOVE_CARDS + 1 + number))
        stage.now += 1.2 if box == self._boxes[-1] else 0.1

    def _tuck(self, box: int) -> None:
        stage, turn = self._stage, self._rng.uniform(-30, 30) + self._rng.choice((0, 90))
        for number, card in enumerate(self._down[box]):
            to = stage.pose(box, -18 + number * 6j + self._about(5), turn + self._rng.uniform(-6, 6))
            card.move(stage.now, TRAVEL, to._replace(layer=next(self._layers)))
        arm = self._holders[box]
        arm.move(stage.now, TRAVEL, arm.pose._replace(place=stage.pose(box, -25).place))
        stage.now += TRAVEL
        self._let_go(box)

    def _let_go(self, box: int) -> None:
        arm = self._holders.pop(box)
        arm.move(self._stage.now, TRAVEL, arm.pose._replace(place=self._stage.pose(box, -330).place))

    def _place_of(self, box: int, hand: int, card: int) -> Pose:
        """Where a hand's card lies, give or take what a person's hand does."""
        style, hands = self._style, len(self._hands[box])
        if box == DEALER:
            offset = 1j * style.row * card
        else:
            offset = (
                style.first_card + 0.5j * style.split * (hands - 1 - 2 * hand) + self._stride(card, hands > 1)
            )
        offset += self._shifts[box] + self._about(style.slip)
        return self._stage.pose(box, offset, 1.5 * self._rng.uniform(-style.slip, style.slip))

    def _stride(self, card: int, is_split: bool) -> Place:
        """From a hand's first card. A split hand or a long one is kept small, to stay off its neighbours."""
        step, fewer = self._style.step, min(card, 2 + 0.3 * card)
        if is_split:
            aside = min(0.75 * abs(step.imag), 0.17 * self._style.split)
            return complex(min(max(step.real, 22), 32) * card, math.copysign(aside, step.imag) * fewer)
        if step.real < 12:
            return step * card
        return complex(min(step.real * card, 70 + 25 * card), step.imag * fewer)

    def _draw(self, card: Card, to: Pose, *, carried: bool = True, layer: float = 0) -> Track:
        stage = self._stage
        stage.reach(stage.shoe.place, RETURN * self._pace)
        self.draws.append((stage.now, card))
        track, to = stage.add(card, stage.shoe), to._replace(layer=layer or next(self._layers))
        if carried:
            if self._style.rests_short and to.place != stage.rack.place:
                short = to.place + unit(stage.shoe.place - to.place) * SHORT * self._rng.uniform(0.6, 1.3)
                self._carry([(track, to._replace(place=short, angle=to.angle - 12))])
                stage.withdraw(self._rng.uniform(0.2, 0.5))
            self._carry([(track, to)])
        else:
            track.move(stage.now, TRAVEL * self._pace, to)
            stage.now += TRAVEL * self._pace
        return track

    def _carry(self, cards: list[tuple[Track, Pose]], seconds: float = TRAVEL) -> None:
        """Move these cards together, the dealer's hand going with the first."""
        for card, to in cards:
            card.move(self._stage.now, seconds * self._pace, to)
        self._stage.reach(cards[0][1].place, seconds * self._pace)

    def _arrange(self, box: int) -> None:
        """Slide a box's cards to where they now belong."""
        cards = [
            (card, card.pose._replace(place=self._place_of(box, number, place).place))
            for number, hand in enumerate(self._hands[box])
            for place, card in enumerate(hand)
        ]
        if cards:
            self._stage.reach(cards[-1][0].pose.place, RETURN * self._pace)
            self._carry(cards[::-1])

    def _shift(self, box: int, by: Place) -> None:
        self._shifts[box] += by
        self._stage.wait_for(box)
        self._arrange(box)

    def _nudge(self, card: Track, reach: float, time: float) -> None:
        place, angle = card.pose.place + self._about(reach), card.pose.angle + self._rng.uniform(-6, 6)
        card.move(time, 0.1, card.pose._replace(place=place, angle=angle))

    def _sweep(self, box: int, cards: list[Track]) -> None:
        if cards:
            self._stage.wait_for(box)
            self._stage.reach(cards[0].pose.place, RETURN * self._pace / 2)
            self._carry([(card, card.pose._replace(place=self._stage.rack.place)) for card in cards])
            cards.clear()

    def _think(self, box: int) -> None:
        """The table waits for a decision, which is when people fidget."""
        stage, rng = self._stage, self._rng
        if self._style.idles_by_row:
            beside = IDLE if self._style.row > 0 else IDLE.conjugate()
            stage.reach(stage.pose(DEALER, self._shifts[DEALER] + beside).place, RETURN * self._pace)
        else:
            stage.withdraw(RETURN * self._pace)
        stage.now += rng.uniform(*THINKING) * self._pace - RETURN * self._pace
        other = rng.choice(self._boxes)
        if other == box or other in self._holders or not (cards := self._hands[other][0]):
            return
        if self._happens(Mess.RESTING, 0.12):
            stage.player_reaches(other, self._style.first_card + rng.uniform(40, 130), rng.uniform(2, 6))
        elif box != DEALER and self._happens(Mess.RESTING, 0.12):
            stage.reach(
                rng.choice((cards[-1], self._hands[DEALER][0][0])).pose.place + self._about(30), TRAVEL
            )
            stage.now += rng.uniform(1.5, 4)
        elif self._happens(Mess.NUDGES, 0.1):
            self._shift(other, self._about(18))
        elif self._wagers:
            return
        elif self._happens(Mess.CHIPS, 0.12):
            stage.chip(other, self._style.first_card - 35 + rng.choice((-1, 1)) * rng.uniform(42, 62) * 1j)
        elif self._happens(Mess.CHIPS, 0.03):  # change is made in front of the dealer
            at = stage.pose(DEALER, self._shifts[DEALER] + 60 + rng.choice((-130j, 130j)))
            stage.reach(at.place, TRAVEL)
            stage.add("chip", at._replace(layer=ABOVE_CARDS)).stay(stage.now + 2)
            stage.withdraw()
            stage.now += 2

    def _happens(self, mess: Mess, chance: float) -> bool:
        return self._rng.random() < chance and mess in self._mess

    def _about(self, reach: float) -> Place:
        return complex(self._rng.uniform(-reach, reach), self._rng.uniform(-reach, reach))


def _is_ace(card: Track) -> bool:
    return isinstance(card.thing, Card) and card.thing.rank == "A"
