"""A whole floor on loopback: is anything lost, and how long does it take from the broker to a display?

From the repository's root:  python -m benchmarks.floor [--tables 500] [--postgresql] [--browser]

The hub is the real command and the broker is Mosquitto. The tables are just messages, on one connection.
Each display is signed in and reads the page's stream. `--browser` makes one of them a real page in Chromium.
"""

import argparse
import heapq
import json
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import sqlalchemy as sa
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5

from benchmarks.harness.broker import Mosquitto
from benchmarks.harness.console import PASSWORD, Speaker, client, felt, sign_in, verdict_on
from benchmarks.harness.dealer import GAMES, legal_rounds
from benchmarks.harness.postgres import running_postgres
from pitwatch.hub.access.accounts import Accounts
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.storage.database import open_database, rows
from pitwatch.hub.storage.schema import messages
from pitwatch.messaging.payloads import CardPlayed, RoundStarted
from pitwatch.messaging.topics import TOPICS, encode

PITWATCH = [sys.executable, "-c", "from pitwatch.cli import main; main()"]
ROUND = 60.0  # seconds
ERROR = "1:TS 2:9C 3:8D 4:KH D:6D 1:8H 2:KD 3:QS 4:7C D:?? D:show:AS"
ERROR_RATE = 0.1  # far above any real floor's, so that there are alerts enough to time

WATCH_THE_FEED = """() => {
  window.delays = [];
  new MutationObserver((changes) => {
    for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
      const sent = new Date(node.querySelector("time").dateTime);
      requestAnimationFrame(() => setTimeout(() => delays.push([+sent, (Date.now() - sent) / 1000])));
    }
  }).observe(document.getElementById("alerts"), { childList: true });
}"""


def sample_rounds(count: int) -> list[str]:
    """Judged beforehand, so that the run times the hub and not the referee."""
    lines = [line for line, _ in islice(legal_rounds(GAMES["us-shoe"], random.Random(1)), count)]
    for line in [*lines, ERROR]:
        verdict_on(line, "us-shoe")
        for length in range(len(tokens := line.split()) + 1):
            felt(" ".join(tokens[:length]))
    return lines


def deal(table: Speaker, lines: list[str], luck: random.Random):
    """Plays for ever, yielding the seconds to wait. It begins in mid-round, so the load is even at once."""
    begun = luck.random()
    while True:
        line = ERROR if luck.random() < ERROR_RATE else luck.choice(lines)
        tokens, table.round = line.split(), table.round + 1
        pause = ROUND / (len(tokens) + 1)
        yield pause * luck.random() if begun else pause
        table.tell(RoundStarted)
        for count, move in islice(enumerate(tokens, 1), int(begun * len(tokens)), None):
            table.tell(CardPlayed, move=move)
            table.show(" ".join(tokens[:count]))
            yield pause
        if line is ERROR:
            table.alert(line)
        table.end(line)
        table.show("")
        begun = 0


def beat(table: Speaker, luck: random.Random):
    table.answers = []
    yield 2 * luck.random()
    while True:
        table.health()
        yield 2


def run_for(seconds: float, actors: list) -> None:
    start = time.monotonic()
    queue = [(start, number) for number in range(len(actors))]
    while queue[0][0] < start + seconds:
        due, number = queue[0]
        if (early := due - time.monotonic()) > 0:
            time.sleep(early)
        heapq.heapreplace(queue, (due + next(actors[number]), number))


class Display(threading.Thread):
    """Notes when each line of the stream came, and reads them afterwards."""

    def __init__(self, hub: SimpleNamespace) -> None:
        super().__init__(daemon=True)
        self.api, self.lines = client(hub, "wall"), []
        self.start()

    def run(self) -> None:
        with self.api.stream("GET", "stream") as stream:
            for line in stream.iter_lines():
                self.lines.append((time.time(), line))

    def arrivals(self, since: float) -> tuple[dict, dict]:
        """The delay of each state of a felt, and of each alert, by its table and time."""
        states, alerts = {}, {}
        for came, line in self.lines:
            news = json.loads(line.removeprefix("data:")) if line.startswith("data:") else {}
            felts = [table["state"] for table in news.get("tables", []) if table["state"]]
            for seen, items in ((states, felts), (alerts, news.get("alerts", []))):
                for item in items:
                    if (sent := datetime.fromisoformat(item["time"]).timestamp()) >= since:
                        seen.setdefault((item["table"], sent), came - sent)
        return states, alerts


@contextmanager
def serving(folder: Path, database: str, broker_port: int):
    """`pitwatch hub`, with a display's login and one for surveillance."""
    engine = open_database(database)
    for name, role in (("wall", "display"), ("eye", "surveillance")):
        Accounts(engine).add(Actor("benchmark", ""), name, role, PASSWORD)
    config = folder / "hub.toml"
    config.write_text(f'version = 1\nport = 0\ndatabase = "{database}"\n[broker]\nport = {broker_port}\n')
    with subprocess.Popen([*PITWATCH, "hub", config, "--json"], stdout=subprocess.PIPE) as process:
        try:
            yield SimpleNamespace(
                url=json.loads(process.stdout.readline())["url"], engine=engine, pid=process.pid
            )
        finally:
            process.terminate()
            engine.dispose()


def set_up(stack: ExitStack, postgresql: bool) -> tuple[Path, str, Mosquitto]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    database = stack.enter_context(running_postgres())() if postgresql else str(folder / "hub.sqlite")
    broker = Mosquitto(folder)
    stack.callback(broker.stop)
    broker.start()
    return folder, database, broker


def publisher(stack: ExitStack, port: int):
    mqtt = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
    mqtt.connect("127.0.0.1", port)
    mqtt.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    mqtt.loop_start()
    stack.callback(mqtt.loop_stop)
    stack.callback(mqtt.disconnect)
    return lambda topic, message: mqtt.publish(
        f"pitwatch/{message.table}/{topic}", encode(message), 1, TOPICS[topic].retained
    )


def open_page(stack: ExitStack, hub: SimpleNamespace):
    from playwright.sync_api import sync_playwright

    browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=shutil.which("chromium"))
    page = sign_in(browser.new_page(viewport={"width": 1920, "height": 1080}), hub, "wall")
    page.evaluate(WATCH_THE_FEED)
    return page


def cpu_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / 100


def spread(delays: list[float]) -> str:
    if len(delays) < 2:
        return "too few arrived to say"
    cuts = statistics.quantiles(delays, n=20, method="inclusive")
    return f"median {cuts[9] * 1000:.0f} ms, 95% {cuts[18] * 1000:.0f} ms, worst {max(delays) * 1000:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("tables", 500), ("displays", 20), ("seconds", 75)):
        parser.add_argument(f"--{name}", type=int, default=default)
    for name in ("postgresql", "browser"):
        parser.add_argument(f"--{name}", action="store_true")
    options, luck, lines = parser.parse_args(), random.Random(7), sample_rounds(100)
    with ExitStack() as stack:
        folder, database, broker = set_up(stack, options.postgresql)
        hub = stack.enter_context(serving(folder, database, broker.port))
        send = publisher(stack, broker.port)
        tables = [Speaker(send, f"bj-{n}", dealer=f"Dealer {n}") for n in range(options.tables)]
        displays = [Display(hub) for _ in range(options.displays - options.browser)]
        page = options.browser and open_page(stack, hub)
        run_for(4, [beat(table, luck) for table in tables])  # the hub learns of the tables
        start, cpu = time.time(), cpu_seconds(hub.pid)
        run_for(options.seconds, [actor for t in tables for actor in (beat(t, luck), deal(t, lines, luck))])
        took, cpu = time.time() - start, cpu_seconds(hub.pid) - cpu
        time.sleep(3)
        stored = rows(hub.engine, sa.select(sa.func.count()).select_from(messages))[0][0]
        drawn = page and dict(reversed(page.evaluate("delays")))
    sent = sum((table.seqs for table in tables), Counter())
    states, alerts = zip(*(display.arrivals(start) for display in displays), strict=True)
    print(f"{len(tables)} tables for {took:.0f} s; the hub used {cpu / took:.0%} of a core")
    print(f"Stored {stored} of {sent.total()} events and alerts")
    print(f"Every display had at least {min(map(len, alerts))} of {sent['alerts']} alerts")
    for name, seen in (("Cards", states), ("Alerts", alerts)):
        print(f"{name}: {spread([delay for display in seen for delay in display.values()])}")
    if drawn:
        print(f"{len(drawn)} alerts drawn in Chromium: {spread(list(drawn.values()))}")
    sys.exit(stored != sent.total() or min(map(len, alerts)) != sent["alerts"])


if __name__ == "__main__":
    main()
