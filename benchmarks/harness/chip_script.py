"""The scripted felt with its chips watched. A stack's place is millimetres toward the dealer, and aside."""

from benchmarks.harness.felt_script import FELT, Script
from table_state.observations import Reached, Stack, Stacks
from table_state.tracking.lanes import lanes

DEALER, PLAYER, BOTH, NOBODY = ("dealer",), ("player",), ("dealer", "player"), ()
_LANES = lanes(FELT)


class ChipScript(Script):
    def __init__(self, *rules, **options):
        super().__init__(*rules, **options)
        self.stacks = {box: [] for box in FELT.boxes}
        for box in FELT.boxes:
            self.say(Stacks(self.time, box, self.time, BOTH, ()))

    def reach(self, box, arms, put=(), take=(), handle=(), unsure=(), overlooked=(), faint=(), seconds=0.6):
        """Arms come to a circle and go. An `overlooked` stack was there before, but is found only now."""
        since = self.time
        self.say(Reached(self.time, box))
        self.wait(seconds)
        self.stacks[box] = [*(at for at in self.stacks[box] if at not in take), *put, *overlooked]
        stacks = tuple(Stack(_on_felt(box, at), at in (*put, *handle)) for at in self.stacks[box])
        doubts = (tuple(_on_felt(box, at) for at in places) for places in (unsure, faint))
        self.say(Stacks(self.time, box, since, arms, stacks, *doubts))
        self.wait(0.3)

    def bet(self, *boxes):
        for box in boxes:
            self.reach(box, PLAYER, put=[0])

    def pay(self, box, at=41j):
        self.reach(box, DEALER, put=[at])

    def take(self, box):
        self.reach(box, DEALER, take=self.stacks[box])

    def finish(self):
        """Sweep the cards, let the players clear their circles, and give the round's report."""
        self.sweep()
        for box in (box for box, stacks in self.stacks.items() if stacks):
            self.reach(box, PLAYER, take=self.stacks[box], seconds=0.2)
        self.wait(2)
        return self.rounds[-1].report if self.rounds else None


def settled(report):
    return {box.box: " ".join(str(hand.settled) for hand in box.hands) for box in report.boxes}


def _on_felt(box, offset):
    place = _LANES[box].origin + _LANES[box].ahead * offset
    return place.real, place.imag
