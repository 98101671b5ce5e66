"""How chips move in a round: bets, payouts, and all that people innocently do with them."""

import cmath
import random
from collections import defaultdict

from pitwatch.simulator.chips import COLOURS
from pitwatch.simulator.dealer import Round
from pitwatch.simulator.motion import Place, Pose, Stack, Track, unit
from pitwatch.simulator.stage import ABOVE_CARDS, REACH, Stage
from pitwatch.simulator.style import Mess
from table_state.moves import DEALER, Move
from table_state.table import Table

# Each innocent move, and how often it is made when there is the chance. docs/chips.md describes them.
INNOCENT = {
    "paid again": 0.08,
    "coloured up": 0.05,
    "paid with a loser's chips": 0.25,
    "bridged": 0.5,
    "collected at once": 0.15,
    "next bet early": 0.2,
    "bet for the dealer": 0.08,
    "side bet": 0.15,
    "change made": 0.06,
    "buy-in": 0.1,
    "own chips": 0.25,
    "broken down": 0.06,
    "straightened": 0.06,
}

# Millimetres, as `Stage.pose` takes them.
SIDE_BET = 45 + 78j
_STAKES = {"fee": -48 - 30j, "insure": 215 - 95j}
_PLAYER, _TRAY, _WORK_AREA = -330, -150, 110 + 170j
_BESIDE = 41  # from one stack to the next
_GRIP = 22  # by which fingertips pass a stack that they hold

_TRAVEL, _SET_DOWN = 0.45, 0.15  # seconds


class Wagers:
    """The chips of one round. `made` lists its innocent moves, which need the `chips` mess."""

    def __init__(self, stage: Stage, round_: Round, rng: random.Random, mess: Mess, pace: float) -> None:
        self.made: list[str] = []
        self._stage, self._round, self._rng, self._pace = stage, round_, rng, pace
        self._is_messy, self._table = Mess.CHIPS in mess, Table(round_.moves)
        self._due = {(deed.box, deed.hand): deed.action for deed in round_.settlements}
        self._hands: dict[int, list[list[Track]]] = {}  # each hand's stacks
        self._lying: dict[int, list[Track]] = defaultdict(list)  # all that is at each box
        self._tips: dict[int, Track] = {}
        self._side_stakes: list[tuple[int, Track, bool]] = []  # with whether each wins
        self._in_hand: Track | None = None  # a loser's chips, which will pay the next winner
        self._touched = round_.touched

    def bet(self) -> None:
        stage, rng, boxes = self._stage, self._rng, list(self._table.boxes)
        if self._happens("buy-in"):
            self._hand_over(rng.choice(boxes), 3)
        for box in boxes:
            wait = rng.uniform(0, 0.8)
            self._hands[box] = [[self._put(box, self._about(9), wait)]]
            if self._happens("bet for the dealer"):
                self._tips[box] = self._put(box, self._beside(box, self._hands[box][0][0]), wait, chips=1)
            elif self._happens("side bet"):
                self._side_stakes.append((box, self._put(box, SIDE_BET, wait, chips=1), rng.random() < 0.3))
            for number in range(rng.randint(1, 3) * self._happens("own chips")):
                self._put(box, complex(-rng.uniform(88, 110), 45 * (number - 1)), wait, rng.randint(4, 16))
        stage.wait_for(*boxes)
        stage.now += 0.4

    def play(self, move: Move) -> None:
        """Before a move of the cards."""
        box, hands = move.box, self._hands.get(move.box, [])
        if move.action in _STAKES:
            wins = move.action == "insure" and self._table.dealer.natural
            self._side_stakes.append((box, self._put(box, _STAKES[move.action], chips=1), wins))
        elif move.action == "double":
            first = hands[move.hand][0]
            sides = (-1, 1) if len(hands) > 1 else (1j, -1j, -1)
            hands[move.hand].append(self._put(box, self._beside(box, first, sides), like=first))
        elif move.action == "split":
            last = hands[-1][0]
            hands.append([self._put(box, self._beside(box, last, (-1j,)), like=last)])

    def after_first_deal(self) -> None:
        if box := self._touched:
            self._touched, self._stage.now = None, self._stage.now + 0.5
            self._stage.player_reaches(box, self._offset(box, bet := self._hands[box][0][0]) + _GRIP, 0.3)
            self._stage.now += REACH + 0.15
            self._hands[box][0][0] = self._replace(box, bet, self._rng.choice((-1, 2)))
            self._stage.wait_for(box)
            self._stage.now += 0.4
        if self._happens("change made"):
            self._hand_over(self._rng.choice(list(self._hands)), 1)

    def settle(self, box: int, hand: int) -> None:
        """One hand, in mid-round."""
        self._settle(box, hand)
        self._to_tray()

    def swept(self, box: int) -> None:
        """A hand has been picked up in mid-round."""
        if not any(self._hands[box][0]) and len(self._hands[box]) == 1 and self._happens("next bet early"):
            self._put(box, self._about(9), self._rng.uniform(0, 0.6))

    def settle_all(self) -> None:
        """From the dealer's right to left. Some dealers take all the losers first."""
        order = sorted(self._due, reverse=True)
        if self._is_messy and self._rng.random() < 0.25:
            order.sort(key=lambda hand: self._due[hand] != "taken")
        for box, stake, wins in self._side_stakes:
            self._pay(box, [stake]) if wins else self._take(box, [stake])
            self._to_tray()
        for box, hand in order:
            self._settle(box, hand)
        self._to_tray()

    def clear(self) -> None:
        """The players take what is theirs, once the cards have gone."""
        for box, stacks in self._lying.items():
            self._collect(box, stacks[:], self._rng.uniform(0, 1))

    def _settle(self, box: int, hand: int) -> None:
        if not (deed := self._due.pop((box, hand), None)):
            return
        stacks, tip = self._hands[box][hand], [self._tips.pop(box)] if box in self._tips else []
        self._stage.wait_for(box)
        if self._happens("straightened"):
            self._handle(box, stacks, pieces=0)
        elif deed != "left" and self._happens("broken down"):
            self._handle(box, stacks, pieces=2)
        is_split = len(self._hands[box]) > 1
        if deed == "paid":
            won = self._pay_winner(box, hand, stacks)
            if tip:
                self._take(box, tip + self._pay(box, tip))
            if not is_split and self._happens("collected at once"):
                self._collect(box, won + stacks * self._rng.randint(0, 1), self._rng.uniform(0, 0.7))
        elif deed == "taken":
            self._take(box, stacks + tip)
            stacks.clear()
            if self._table.boxes[box].hands[hand].surrendered:  # half comes back
                self._bring(box, -55 + self._about(25), chips=1)
        else:
            self._reach(self._stage.pose(box, 60).place)  # a tap on the felt
            self._stage.now += _SET_DOWN
            if not is_split and box != self._round.wronged and self._happens("collected at once"):
                self._collect(box, stacks, self._rng.uniform(0, 0.7))

    def _pay_winner(self, box: int, hand: int, stacks: list[Track]) -> list[Track]:
        won = self._pay(box, stacks)
        if box != self._round.wronged and self._happens("paid again"):
            self._to_tray()
            self._take(box, won)
            self._to_tray()
            won = self._pay(box, stacks)
        elif box != self._round.wronged and len(self._hands[box]) == 1 and self._happens("coloured up"):
            self._to_tray()
            self._take(box, won + stacks)
            self._to_tray()
            stacks[:], won = [self._bring(box, self._about(20), chips=2)], []
        elif self._table.boxes[box].hands[hand].natural and self._happens("bridged"):
            across = (self._offset(box, stacks[0]) + self._offset(box, won[0])) / 2
            won.append(self._bring(box, across, chips=1, layer=1))
        return won

    def _pay(self, box: int, stacks: list[Track]) -> list[Track]:
        sides = (1, -1) if len(self._hands[box]) > 1 else None
        return [self._bring(box, self._beside(box, stack, sides), like=stack) for stack in stacks]

    def _take(self, box: int, stacks: list[Track]) -> None:
        self._to_tray(if_holding=True)
        self._reach(stacks[0].pose.place)
        self._stage.now += _SET_DOWN
        for stack in stacks:
            self._lying[box].remove(stack)
        if len(stacks) == 1 and "paid" in self._due.values() and self._happens("paid with a loser's chips"):
            self._in_hand = stacks[0]
        else:
            self._carry(stacks, self._tray)

    def _bring(
        self, box: int, offset: Place, chips: int = 0, like: Track | None = None, layer: int = 0
    ) -> Track:
        """The dealer sets a stack down."""
        stack, self._in_hand = self._in_hand, None
        if not stack:
            self._reach(self._tray.place)
            stack = self._stage.add(self._stack(chips, like), self._tray)
        self._carry([stack], self._pose(box, offset, layer))
        self._stage.now += _SET_DOWN
        self._lying[box].append(stack)
        return stack

    def _handle(self, box: int, stacks: list[Track], pieces: int) -> None:
        """The dealer squares a wager up, or cuts it into piles to count it, and stacks it again."""
        self._to_tray(if_holding=True)
        self._reach(stacks[0].pose.place)
        self._stage.now += _SET_DOWN
        stacks[0] = self._replace(box, stacks[0], 0)
        piles = []
        for _ in range(pieces):
            piles.append(self._stage.add(self._stack(1, stacks[0]), stacks[0].pose))
            self._carry(piles[-1:], self._pose(box, self._beside(box, stacks[0])), 0.25)
            self._lying[box].append(piles[-1])
        self._to_tray()
        self._stage.now += self._rng.uniform(0.3, 1.5)
        for pile in piles:
            self._reach(pile.pose.place)
            self._carry([pile], stacks[0].pose, 0.25)
            self._lying[box].remove(pile)

    def _hand_over(self, box: int, count: int) -> None:
        """Chips are cut out in front of the dealer, and pushed to a player past the bet circle."""
        stacks = []
        for number in range(count):
            self._reach(self._tray.place)
            stacks.append(self._stage.add(self._stack(5), self._tray))
            self._carry(stacks[-1:], self._pose(DEALER, _WORK_AREA + _BESIDE * 1j * number))
        self._to_tray()
        self._stage.now += 0.8
        self._reach(stacks[0].pose.place)
        self._carry(stacks, self._pose(box, -45 + self._rng.choice((-75j, 75j))))
        self._to_tray()
        self._lying[box] += stacks
        self._collect(box, stacks, self._rng.uniform(0, 0.8))

    def _put(
        self, box: int, offset: Place, wait: float = 0, chips: int = 0, like: Track | None = None
    ) -> Track:
        """A player sets a stack down."""
        stage = self._stage
        stack = Track(self._stack(chips, like), [(stage.now + wait, self._pose(box, _PLAYER - _GRIP))])
        stack.move(stage.now + wait, REACH, self._pose(box, offset))
        stage.player_reaches(box, offset + _GRIP, 0.2, wait)
        stage.tracks.append(stack)
        self._lying[box].append(stack)
        return stack

    def _collect(self, box: int, stacks: list[Track], wait: float) -> None:
        """A player takes stacks away."""
        if stacks:
            self._stage.player_reaches(box, self._offset(box, stacks[0]) + _GRIP, 0.2, wait)
        for stack in stacks:
            stack.move(self._stage.now + wait + REACH + 0.2, REACH, self._pose(box, _PLAYER - _GRIP))
            self._lying[box].remove(stack)

    def _replace(self, box: int, old: Track, more: int) -> Track:
        """Under a hand, a stack becomes another with this many more chips."""
        assert isinstance(old.thing, Stack)
        old.stay(self._stage.now)
        pose = old.pose._replace(place=old.pose.place + self._about(2))
        new = self._stage.add(self._stack(max(old.thing.chips + more, 1), old), pose)
        self._lying[box][self._lying[box].index(old)] = new
        return new

    def _beside(self, box: int, stack: Track, sides: tuple[Place, ...] | None = None) -> Place:
        """A free place that touches a stack, on the first of these sides that has one."""
        usual = [cmath.rect(1, self._rng.uniform(0.9, 1.7) * self._rng.choice((-1, 1))) for _ in range(4)]
        tries = [*(sides or usual), *(1j ** (turn / 3) for turn in range(12))]
        places = [self._offset(box, stack) + side * (_BESIDE + self._rng.uniform(-1, 3)) for side in tries]
        taken = [self._offset(box, other) for other in self._lying[box]]
        return next((at for at in places if all(abs(at - other) > 39 for other in taken)), places[0])

    def _carry(self, stacks: list[Track], to: Pose, seconds: float = _TRAVEL) -> None:
        shift = to.place - stacks[0].pose.place
        for stack in stacks:
            stack.move(self._stage.now, seconds * self._pace, to._replace(place=stack.pose.place + shift))
        self._reach(to.place, seconds)

    def _reach(self, place: Place, seconds: float = _TRAVEL) -> None:
        beyond = _GRIP * unit(place - self._stage.pose(DEALER, 3 * _TRAY).place)
        self._stage.reach(place + beyond, seconds * self._pace, always=True)

    def _to_tray(self, *, if_holding: bool = False) -> None:
        if held := self._in_hand:
            self._in_hand = None
            self._carry([held], self._tray)
        elif not if_holding:
            self._stage.withdraw(REACH * self._pace, always=True)

    @property
    def _tray(self) -> Pose:
        return self._pose(DEALER, _TRAY)

    def _pose(self, box: int, offset: Place, layer: int = 0) -> Pose:
        return Pose(self._stage.pose(box, offset).place, layer=ABOVE_CARDS + layer)

    def _offset(self, box: int, stack: Track) -> Place:
        origin, ahead = (self._stage.pose(box, along).place for along in (0, 1))
        return (stack.pose.place - origin) / (ahead - origin)

    def _stack(self, chips: int = 0, like: Track | None = None) -> Stack:
        rng = self._rng
        model = like.thing if like else Stack(rng.randrange(COLOURS), rng.choice((1, 1, 2, 2, 3, 4, 5, 8)), 0)
        assert isinstance(model, Stack)
        return Stack(model.colour, chips or model.chips, rng.getrandbits(32))

    def _happens(self, move: str) -> bool:
        if happens := self._is_messy and self._rng.random() < INNOCENT[move]:
            self.made.append(move)
        return happens

    def _about(self, reach: float) -> Place:
        return complex(self._rng.uniform(-reach, reach), self._rng.uniform(-reach, reach))
