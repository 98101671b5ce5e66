"""Kills, outages and mishaps, with a real station, broker and hub, each a process of its own.

    python -m benchmarks.faults [--kills 200] [--events 50000] [--seed 0] [--broker rabbitmq]

The game is simulated: hand-written looks at the felt go to the real tracker. Any loss fails an assertion.
"""

import argparse
import itertools
import logging
import multiprocessing
import os
import random
import resource
import signal
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import time_machine

from benchmarks.harness.broker import Listener, Mosquitto, free_port
from benchmarks.harness.played import LAYOUT, Game, Player
from benchmarks.harness.rabbitmq import RabbitMQ
from benchmarks.harness.scripted import Script, blank_frames, table_config
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.evidence import ages, cleanup
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.evidence.schema import files
from pitwatch.hub.server import Hub
from pitwatch.hub.storage.database import open_database
from pitwatch.hub.surveillance.search import Search, find
from pitwatch.messaging.settings import Broker
from pitwatch.records.ages import Ages
from pitwatch.records.archive import Archive, media
from pitwatch.records.journal import Journal
from pitwatch.records.message_builder import CUT_SHORT
from pitwatch.records.rejudge import compare
from pitwatch.records.replay import rounds
from pitwatch.records.signing import Checkpoint
from pitwatch.records.verify import verify_journal
from pitwatch.station import expiry
from pitwatch.station.config import HubLink
from pitwatch.station.live import Station
from table_state.events import ShoeShuffled

# Forking a server that has done the imports lets a victim come back at once, so kills land on work.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["pitwatch.hub", "benchmarks.harness.played"])
PATIENCE = 600
BROKERS = {"mosquitto": Mosquitto, "rabbitmq": RabbitMQ}
FAR = 400 * 86400  # seconds: past every time for which evidence is kept


def follow(clock_error):
    """Keep this whole process's clock wrong by the shared number of seconds. Its timers run true."""

    def keep_in_step(error):
        while True:
            if error != (error := clock_error.value):
                traveller.move_to(time_machine.escape_hatch.time.time() + error)
            time.time()  # the moved clock only starts to run once it is read
            time.sleep(0.05)

    traveller = time_machine.travel(time.time() + (error := clock_error.value)).start()
    threading.Thread(target=keep_in_step, args=(error,), daemon=True).start()


def run_station(folder, broker_port, hub_port, clock_error, flood):
    """Plays rounds at about ten times life; or, with `flood`, makes that many events and then idles."""
    logging.disable()
    follow(clock_error)
    expiry.AGE_EVERY = 2  # so that expiry has its chance under every clock
    hub = HubLink(url=f"http://127.0.0.1:{hub_port}", password_file=folder / "password")
    config = table_config(folder, Broker(port=broker_port), layout=LAYOUT, hub=hub)
    if flood is None:
        game = Game()
        for _ in range(40):
            game.soft_17().clean().never_shown().clean().shuffle()
        station = Player(game, pause=0.01).station(config)
    else:
        script = Script()
        for made in range(0, flood, 500):
            script.say(*itertools.repeat(ShoeShuffled(0), min(500, flood - made)))
        station = Station(config, frames=blank_frames(), **script.parts())
    signal.signal(signal.SIGTERM, lambda *_: station.stop())
    station.run()


def run_hub(folder, broker_port, hub_port, clock_error):
    logging.disable()
    follow(clock_error)
    cleanup.EVERY = 1
    with Hub(Broker(port=broker_port), folder / "hub.db", port=hub_port):
        threading.Event().wait()


class Floor:
    """One table, a broker and a hub."""

    def __init__(self, folder, broker):
        self.folder, self.journal = folder, folder / "t1.journal"
        self.broker, self.hub_port = BROKERS[broker](folder), free_port()
        self.clock_errors, self.running = (
            {name: PROCESSES.RawValue("d", 0) for name in ("station", "hub")},
            {},
        )
        self.evidence = Evidence(open_database(folder / "hub.db"), folder / "evidence", print)
        (folder / "password").write_text(self.evidence.enrol("t1"))

    def start(self, name, flood=None):
        if name == "broker":
            return self.broker.start()
        where = (self.folder, self.broker.port, self.hub_port, self.clock_errors[name])
        job = (run_hub, where) if name == "hub" else (run_station, (*where, flood))
        self.running[name] = PROCESSES.Process(target=job[0], args=job[1])
        return self.running[name].start()

    def kill(self, name):
        if name == "broker":
            self.broker.stop()
        elif process := self.running.pop(name, None):
            process.kill()
            process.join()
            assert process.exitcode == -signal.SIGKILL, f"the {name} had died by itself"

    def journalled(self, path=None):
        with Archive(path or self.journal) as archive:
            rows = sorted(archive.rows("events", "alerts"), key=lambda row: row.kind)
            return archive.id, [row.body for row in rows]

    def at_hub(self, journal, what="payload"):
        with closing(sqlite3.connect(self.folder / "hub.db", 30)) as db:
            sql = f"SELECT {what} FROM messages WHERE journal = ? ORDER BY topic, seq"
            return [value for [value] in db.execute(sql, (journal,))]

    def hub_has(self, count):
        with closing(sqlite3.connect(self.folder / "hub.db", 30)) as db:
            time.sleep(0.1)
            return db.execute("SELECT count(*) FROM messages").fetchone()[0] >= count

    def settle(self):
        """Let an idle station deliver, then check everything. Gives the number of messages."""
        with Listener(self.broker.port) as listener:
            self.kill("station")
            wait_for(lambda: listener.on("availability")[-1:] != ["online"])
            self.start("station", flood=0)
            wait_for(lambda: listener.on("availability")[-1:] == ["online"])
            listener.messages.clear()
            wait_for(lambda: listener.on("health"))
        journal, messages = self.journalled()
        wait_for(lambda: len(self.at_hub(journal, "seq")) >= len(messages) or time.sleep(0.2), PATIENCE)
        assert self.at_hub(journal) == messages, "the hub's messages are not the journal's, once and in order"
        self.verify()
        return len(messages)

    def verify(self):
        hubs = [Checkpoint.model_validate_json(line) for line in self.evidence.checkpoints("t1").splitlines()]
        with Archive(self.journal) as archive:
            return verify_journal(self.journal, [each for each in hubs if each.journal == archive.id])


@contextmanager
def floor(broker, *parts):
    with tempfile.TemporaryDirectory(prefix="pitwatch-faults-") as folder:
        made = Floor(Path(folder), broker)
        try:
            for name in parts:
                made.start(name)
            yield made
        finally:
            made.broker.stop()
            for process in made.running.values():
                process.kill()
                process.join()
            made.evidence.engine.dispose()


def kills(count, seed=0, broker="mosquitto"):
    """SIGKILL each part in turn, in random order, a random time after the last."""
    chance, victims = random.Random(seed), [("station", "broker", "hub")[n % 3] for n in range(count)]
    chance.shuffle(victims)
    with floor(broker, "broker", "hub", "station") as site:
        wait_for(lambda: site.hub_has(1))
        for name in victims:
            time.sleep(chance.uniform(0, 1.5))
            site.kill(name)
            if name == "station":
                verify_journal(site.journal, video=False)
            time.sleep(chance.uniform(0, 0.2))
            site.start(name)
        messages = site.settle()
        with Archive(site.journal) as archive:
            played = list(rounds(archive))
            assert [each.ended.round for each in played] == list(range(1, archive.last_round() + 1))
            runs = itertools.groupby(played, lambda each: each.span.run)
            again = Counter(
                each["result"] for run, live in runs for each in compare(archive, run, list(live), None)
            )
            assert again == {"same": len(played)}, again
            flagged = [each.ended.round for each in played if each.ended.report.findings]
            wait_for(lambda: all(site.evidence.export("t1", archive.id, n) for n in flagged), PATIENCE)
        cut = sum(each.ended.report.reason == CUT_SHORT for each in played)
        return {
            "kills": count,
            "messages": messages,
            "rounds": len(played),
            "cut short": cut,
            "exports": len(flagged),
        }


def backlog(events, broker="mosquitto"):
    """Make events with the broker down, hand them over with the hub down, and only then start the hub."""
    with floor(broker) as site:
        site.start("station", flood=events)
        wait_for(lambda: _outbox(site) >= events, PATIENCE)
        site.start("broker")
        wait_for(lambda: _outbox(site) == 0, PATIENCE)
        site.start("hub")
        wait_for(lambda: site.hub_has(events), PATIENCE)
        return {"events": events, "messages": site.settle()}


def _outbox(site):
    time.sleep(0.1)
    if not site.journal.with_name("t1.journal.reserve").exists():  # the journal is still being made
        return -1
    with Archive(site.journal) as archive:
        return archive.highest("SELECT count(*) FROM outbox WHERE waiting")


def clock_steps(broker="mosquitto"):
    """Step the table's clock, the hub's and both, forward and back, and restart them under wrong clocks."""
    steps = [(FAR, 0), (FAR, FAR), (-FAR, FAR), (0, -FAR), (-3600, 0), (FAR, FAR)]
    with floor(broker, "broker", "hub", "station") as site:
        engine = site.evidence.engine

        def listed():
            return [each["round"] for each in find(engine, Search(limit=500))]

        def play_on():
            before = len(listed())
            wait_for(lambda: len(listed()) >= before + 2 or time.sleep(0.2), PATIENCE)

        play_on()
        for count, errors in enumerate(steps):
            site.clock_errors["station"].value, site.clock_errors["hub"].value = errors
            play_on()
            site.kill(name := ("station", "hub")[count % 2])
            site.start(name)
        play_on()
        messages = site.settle()
        with Archive(site.journal) as archive:
            assert not archive.latest("expiry"), "the table has let records expire"
            assert listed() == list(range(archive.last_round(), 0, -1)), (
                "the hub's rounds are out of sequence"
            )
            flagged = [each.ended.round for each in rounds(archive) if each.ended.report.findings]
            wait_for(lambda: all(site.evidence.export("t1", archive.id, n) for n in flagged), PATIENCE)
            assert not site.evidence.rows(files.select().where(files.c.expired.is_not(None)))
            _expire_when_confirmed(site, archive, flagged[0])
        return {
            "clock steps": len(steps),
            "messages": messages,
            "rounds": len(listed()),
            "exports": len(flagged),
        }


def _expire_when_confirmed(site, archive, first_flagged):
    """This shows that expiry was at work all along."""
    with time_machine.travel(time.time() + FAR), site.evidence.engine.begin() as db:
        ages.confirm(db)
    wait_for(lambda: site.evidence.status("t1", archive.id, first_flagged) == "expired" or time.sleep(0.2))
    with time_machine.travel(time.time() + 2 * FAR):  # its first run ended under the forward clock
        Ages(archive).confirm()
    wait_for(lambda: archive.latest("expiry") or time.sleep(0.2))


def mishaps(broker="mosquitto"):
    """A disk that takes nothing, a clock stepped back, a torn segment and a damaged journal, in one game."""
    with floor(broker, "broker", "hub") as site, Listener(site.broker.port) as listener:
        alarms = {}

        def alarm(name, part, words):
            def reasons():
                return [
                    each[part]["reason"] for each in listener.on("health") if words in each[part]["reason"]
                ]

            alarms[name] = wait_for(reasons)[0]

        def play_on():
            seen = len(listener.on("state"))
            wait_for(lambda: len(listener.on("state")) > seen + 6)

        site.start("station")
        play_on()
        # Any user may forbid their own process to write files, which is all that a full disk does.
        pid = site.running["station"].pid
        limit = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limit[1]))
        alarm("full disk, journal", "storage", "cannot be written")
        alarm("full disk, video", "recorder", "cannot be written")
        play_on()
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limit)
        wait_for(
            lambda: all(listener.on("health")[-1][part]["status"] == "ok" for part in ("storage", "recorder"))
        )

        site.clock_errors["station"].value = -3600
        alarm("clock", "clock", "stepped back by 360")
        play_on()

        part = _kill_mid_segment(site)
        part.write_bytes(part.read_bytes()[:-100])
        site.settle()
        alarm("torn segment", "recorder", "tore")
        with Archive(site.journal) as archive:
            [kept] = (media(row) for row in archive.rows("video") if media(row).file == part.stem)
            assert kept.torn and kept.end > kept.start
            first_run = [each for each in rounds(archive) if each.span.run == 1]
            assert {each["result"] for each in compare(archive, 1, first_run, None)} == {"same"}

        _damage(site, alarm)
        return alarms


def _kill_mid_segment(site):
    """A station that was frozen while entering its segment may prove to have entered it. Then try again."""
    while True:
        part = wait_for(lambda: _freeze_mid_segment(site))
        site.kill("station")
        with Journal(site.journal, "t1") as journal:
            if part.stem not in {media(row).file for row in journal.rows("video")}:
                return part
        site.start("station")


def _freeze_mid_segment(site):
    pid = site.running["station"].pid
    os.kill(pid, signal.SIGSTOP)
    time.sleep(0.05)
    with Archive(site.journal) as archive:
        entered = {media(row).file for row in archive.rows("video")}
        parts = [part for part in archive.video.glob("*.part") if part.stem not in entered]
    if parts and parts[0].stat().st_size > 8000:
        return parts[0]
    os.kill(pid, signal.SIGCONT)
    return time.sleep(0.1)


def _damage(site, alarm):
    """Spoil a page of a journal whose newest messages the hub has not yet had."""
    site.kill("broker")
    site.kill("station")
    site.start("station", flood=300)
    wait_for(lambda: _outbox(site) >= 300)
    site.running["station"].terminate()
    site.running.pop("station").join()
    journal, messages = site.journalled()
    data = bytearray(site.journal.read_bytes())
    start = data.index(messages[0].encode()) // 4096 * 4096  # a message that the hub has
    page, data[start : start + 4096] = data[start : start + 4096], bytes(4096)
    site.journal.write_bytes(data)
    site.start("broker")
    site.start("station", flood=0)
    alarm("damaged journal", "storage", "was damaged")
    # The old journal may gain a message or two before the damage is found.
    wait_for(lambda: set(site.at_hub(journal)) >= set(messages) or time.sleep(0.2))
    [aside] = site.folder.glob("*.damaged-*[0-9]")
    unreadable = set(messages) - set(site.journalled(aside)[1])
    assert unreadable == {message for message in messages if message.encode() in page}
    site.verify()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--events", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--broker", choices=BROKERS, default="mosquitto")
    options = parser.parse_args()
    for trial in (
        partial(kills, options.kills, options.seed),
        partial(backlog, options.events),
        clock_steps,
        mishaps,
    ):
        start = time.monotonic()
        print(trial(options.broker), f"in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
