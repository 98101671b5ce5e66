"""How long the hub takes to answer a search over a million stored rounds.

From the repository's root:  python -m benchmarks.search [--rounds 1000000] [--postgresql]

A sample of simulated rounds goes through the hub's own store, and SQL copies it to other tables and times.
The database needs about 2.5 kB a round.
"""

import argparse
import random
import statistics
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import islice

import sqlalchemy as sa

from benchmarks.floor import ERROR, serving, set_up
from benchmarks.harness.console import Speaker, client, get
from benchmarks.harness.dealer import GAMES, legal_rounds
from pitwatch.hub.storage.database import open_database, rows, writing
from pitwatch.hub.storage.schema import incidents, messages, rounds
from pitwatch.hub.storage.store import Store

SAMPLE = 2000
START = datetime(2026, 1, 1, tzinfo=UTC)
KEYS = ("key", "message", "first", "ended")
NEVER = "AS AS AS 2H 2H 2H"

SEARCHES = {
    "newest": {},
    "table": {"table": "bj-7"},
    "dealer": {"dealer": "Dealer 7"},
    "an hour": {"since": START + timedelta(hours=5), "before": START + timedelta(hours=6)},
    "verdict": {"verdict": "error"},
    "finding and status": {"finding": "dealer_stood_on_soft_17", "status": "open"},
    "table and finding": {"table": "bj-7", "finding": "dealer_stood_on_soft_17"},
    "cards": {"cards": "AS KH 8 8"},
    "no such verdict": {"verdict": "unverified"},
    "no such finding": {"finding": "illegal_split"},
    "no such cards": {"cards": NEVER},
    "no such ranks": {"cards": "A A A A A 2 2 2 2 2 2 2"},
    "no such cards, clean": {"cards": NEVER, "verdict": "clean"},
    "no such cards, dealer": {"cards": NEVER, "dealer": "Dealer 7"},
}


def fill(database: str, count: int) -> int:
    engine, luck = open_database(database), random.Random(1)
    table = Speaker.into(Store(engine), "bj-0", dealer="Dealer 0")
    for line, _ in islice(legal_rounds(GAMES["us-shoe"], luck), SAMPLE):
        table.time = START + timedelta(minutes=table.round)
        table.play(ERROR if luck.random() < 0.01 else line)
    with writing(engine) as db:
        for copy in range(1, count // SAMPLE):
            for source in (messages, rounds, incidents):
                columns = [copied(column, copy, table.seqs.total()) for column in source.c]
                db.execute(
                    source.insert().from_select(
                        source.c.keys(), sa.select(*columns).where(source.c.table_id == "bj-0")
                    )
                )
    if engine.name == "postgresql":  # as its autovacuum would have by now
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            db.exec_driver_sql("VACUUM ANALYZE")
    stored = rows(engine, sa.select(sa.func.count()).select_from(rounds))[0][0]
    engine.dispose()
    return stored


def copied(column: sa.Column, copy: int, keys: int):
    names = {"table_id": f"bj-{copy}", "dealer": f"Dealer {copy}"}
    if column.name in names:
        return sa.literal(names[column.name])
    return column + copy * keys if column.name in KEYS else column


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1_000_000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder, database, broker = set_up(stack, options.postgresql)
        print(f"{fill(database, options.rounds):,} rounds", flush=True)
        api = client(stack.enter_context(serving(folder, database, broker.port)), "eye")
        asked = {name: ("rounds", query) for name, query in SEARCHES.items()} | {"dealers": ("dealers", {})}
        for name, (path, query) in asked.items():
            times = []
            for _ in range(5):
                start = time.perf_counter()
                found = get(api, path, **query)
                times.append(1000 * (time.perf_counter() - start))
            usual, worst = statistics.median(times), max(times)
            print(f"{name:24} {len(found):3} found  median {usual:4.0f} ms  worst {worst:4.0f} ms")


if __name__ == "__main__":
    main()
