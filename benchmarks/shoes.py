"""How soon missing cards are noticed, how often whole decks are, and how well a counter stands out.

From the repository's root:  python -m benchmarks.shoes [--trials 200]
"""

import argparse
import random
from collections import Counter

from benchmarks.harness.shoe_play import RULES, Player, Table
from table_state.cards import Card
from table_state.shoe_history.composition import Tally, suspicions
from table_state.shoe_history.counting import stays
from table_state.shoe_history.shoes import shoes

TEN_VALUES = [Card(rank, suit) for rank in "TJQK" for suit in "SHDC"]
READERS = {
    "every card read, shuffles marked": {},
    "2% unread, 0.3% misread, shuffles marked": {"unread": lambda card: 0.02, "misread": 0.003},
    "the same, no shuffle marked": {"unread": lambda card: 0.02, "misread": 0.003, "marks": 0},
    "courts 6% unread, others 1%, half marked": {
        "unread": lambda card: 0.06 if card.rank in "JQK" else 0.01,
        "marks": 0.5,
    },
}
OTHERS = {
    "basic strategy": Player,
    "one choice in ten at random": lambda: Player(slips=0.1),
    "never hits 14 or more": lambda: Player(timid=True, slips=0.02),
    "takes breaks": lambda: Player(breaks=0.06, slips=0.05),
}
COUNTERS = {
    "plays by indices": lambda: Player(indices=True),
    "leaves below -1": lambda: Player(leaves_below=-1),
    "does both": lambda: Player(indices=True, leaves_below=-1),
}


def first_notice(rng, count, **table):
    """After how many of `count` shoes from one set of decks the first notice comes, if one does."""
    dealt = Table(rng, {box: Player() for box in range(1, 5)}, **table)
    rounds = [played for _ in range(count) for played in dealt.shoe()]
    last = rounds[-1].number
    rounds += dealt.shoe()  # without a mark, only the next shoe shows that one is over
    ended = [shoe for shoe in shoes(rounds) if shoe.end and shoe.rounds[-1].number <= last]
    tallies = [Tally.of(shoe) for shoe in ended]
    for known in range(1, len(tallies) + 1):
        if any(not each.could_be_unread for each in suspicions(tallies[:known], RULES)):
            return known
    return None


def counter_at_table(rng, counter, count):
    """The stays at a table of five, with each box's kind of player."""
    kinds = [counter, *OTHERS]
    rng.shuffle(kinds)
    table = Table(rng, {box: (COUNTERS | OTHERS)[kind]() for box, kind in enumerate(kinds, 1)})
    found = stays(shoes(played for _ in range(count) for played in table.shoe()))
    return [(kinds[stay.box - 1], stay) for stay in found]


def decks(trials):
    for name, reader in READERS.items():
        rng = random.Random(name)
        short = [first_notice(rng, 10, missing=TEN_VALUES, **reader) for _ in range(trials)]
        median = sorted(each or 99 for each in short)[trials // 2]
        whole = [first_notice(rng, 25, **reader) for _ in range(trials)]
        print(
            f"{name}: 16 ten-values short noticed within 10 shoes in {sum(map(bool, short))}/{trials},"
            f" median {median}; whole decks: {sum(map(bool, whole))} notices in"
            f" {sum(each or 25 for each in whole):,} shoes",
            flush=True,
        )


def counting(trials):
    others, flagged = Counter(), Counter()
    for counter in COUNTERS:
        for count in (12, 30):
            rng, tally = random.Random(f"{counter} {count}"), Counter()
            for _ in range(trials // 2):
                found = counter_at_table(rng, counter, count)
                tally["first"] += found[0][0] == counter
                for kind, stay in found:
                    tally["lead"] += kind == counter and stay.is_lead
                    tally["rounds"] += len(stay.rounds) * (kind == "basic strategy")
                    others[kind] += kind != counter
                    flagged[kind] += kind != counter and stay.is_lead
            print(
                f"{counter}, {count} shoes ({tally['rounds'] // (trials // 2)} rounds):"
                f" first in {tally['first']}/{trials // 2}, a lead in {tally['lead']}",
                flush=True,
            )
    for kind in OTHERS:
        print(f"{kind}: a lead in {flagged[kind]} of {others[kind]} stays")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--only", choices=["decks", "counting"])
    options = parser.parse_args()
    for part in (decks, counting):
        if options.only in (None, part.__name__):
            part(options.trials)


if __name__ == "__main__":
    main()
