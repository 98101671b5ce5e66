import random
from datetime import UTC, datetime

import pytest

from benchmarks.harness.scripted import CLEAN, RULES, sweep
from pitwatch.messaging import payloads
from pitwatch.records.chain import Record
from pitwatch.records.journal import Journal
from pitwatch.records.message_builder import MessageBuilder, read_message
from pitwatch.records.replay import any_day
from pitwatch.records.sealing import IDLE, Sealing
from table_state.cards import DECK
from table_state.events import RoundStarted, ShoeShuffled
from table_state.observations import Drawn, Sensor, Tick
from table_state.rules import PROFILES

DOUBT = "1:TS D:KD 1:9H D:??"


class Table:
    def __init__(self, rules=RULES):
        self.sealing, self.round, self.time, self.records = Sealing(rules), 0, 0.0, []
        self._builder = MessageBuilder("t1", "j", {"events": 1, "alerts": 1}, any_day)

    def do(self, word):
        self.round += word == "start"
        if word in ("wait", "idle"):
            self.sealing.hear(Tick(self.time))
            self.time += IDLE * (0.6 if word == "wait" else 1)
            self.sealing.hear(Tick(self.time))
        elif word in ("draw", "blind"):
            self.sealing.hear(
                Drawn(self.time, "AS") if word == "draw" else Sensor(self.time, "camera", False)
            )
        else:
            ended = sweep(self.round or 1, DOUBT if word == "doubt" else CLEAN)[-1]
            event = {"start": RoundStarted(0, self.round), "shuffle": ShoeShuffled(0)}.get(word, ended)
            self.records.append(self._builder.tell(event, {}))
            self.sealing.tell(read_message(self.records[-1]))
        return self.sealing.unsealed

    def deal(self, cards):
        self.round += 1
        report = {"round": self.round, "verdict": "clean", "findings": [], "boxes": [], "dealer": cards}
        who = {"table": "t1", "journal": "j", "id": "x", "seq": 1, "time": datetime.now(UTC)}
        self.sealing.tell(payloads.RoundEnded(**who, round=self.round, report=report, moves=[]))
        return self.sealing.unsealed


@pytest.mark.parametrize(
    ("story", "unsealed"),
    [
        ("start clean shuffle", 0),
        ("start clean shuffle start clean start clean", 0),
        ("start clean idle idle", 0),
        ("start clean shuffle wait wait", 1),
        ("start doubt shuffle idle", 1),
        ("start clean shuffle wait draw wait", 0),
        ("start clean shuffle blind idle", 0),
        ("start clean shuffle start idle", 0),
        ("start clean start shuffle clean idle", 0),
    ],
)
def test_a_marked_shuffle_unseals_only_once_the_table_has_been_seen_to_stand_idle(story, unsealed):
    table = Table()
    assert [table.do(word) for word in story.split()] == [0] * story.count(" ") + [unsealed]


def test_a_continuous_shuffler_unseals_each_round_unless_it_may_still_be_on_the_felt():
    table = Table(RULES.model_copy(update={"dealt_from": "continuous-shuffler"}))
    story = ["start", "clean", "start", "doubt", "start", "clean"]
    assert [table.do(word) for word in story][1::2] == [1, 0, 3]


@pytest.mark.parametrize("restart", [None, 15])
def test_a_shoe_has_ended_when_more_cards_have_come_than_it_holds(tmp_path, restart):
    table, unsealed = Table(rules := PROFILES["us-double-deck"]), []
    for number in range(29):
        if number == restart:
            with Journal(tmp_path / "t1.journal", "t1") as journal:
                journal.append(Record(0, any_day(0), "run"), *table.records)
                table.sealing = Sealing.resumed(rules, journal)
        unsealed.append([table.do("start"), table.do("clean")][1])
    assert unsealed == [0] * 27 + [1, 2]  # four cards a round, and 104 in the shoe


def test_a_shuffle_marked_before_a_restart_still_counts(tmp_path):
    table = Table()
    for word in ("start", "clean", "shuffle"):
        table.do(word)
    with Journal(tmp_path / "t1.journal", "t1") as journal:
        journal.append(*table.records)
        table.sealing = Sealing.resumed(RULES, journal)
    assert table.do("idle") == 1


@pytest.mark.parametrize("game", ["us-shoe", "us-double-deck"])
@pytest.mark.parametrize("mistakes", [0, 0.1])
def test_the_cards_soon_bear_out_a_real_shuffle_and_never_a_mistaken_one(game, mistakes):
    luck, table, waits = random.Random(3), Table(rules := PROFILES[game]), []
    for _ in range(25):
        shoe, over = luck.sample([str(card) for card in DECK] * rules.decks, 39 * rules.decks), table.round
        table.do("shuffle")
        unsealed = []
        for first in range(0, len(shoe), 13):
            if first and luck.random() < mistakes:
                table.do("shuffle")
            unsealed.append(table.deal(shoe[first : first + 13]))
        assert max(unsealed) <= over
        waits.append(sum(each < over for each in unsealed))
    assert mistakes or max(waits) <= 3
