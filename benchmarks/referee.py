"""Audit legal rounds from the simulated dealer: no finding, the right nets, and how fast in what memory.

From the repository's root:  python -m benchmarks.referee [--rounds 1000000]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.harness.dealer import GAMES, legal_rounds

PITWATCH = [sys.executable, "-c", "from pitwatch.cli import main; main()"]


def write_rounds(name: str, count: int, path: Path) -> None:
    """Each round, with the dealer's own nets as its comment."""
    with path.open("w") as file:
        for line, nets in islice(legal_rounds(GAMES[name], random.Random(name)), count):
            print(line, "#", [float(net) for net in nets.values()], file=file)


def audit(name: str, path: Path, *options: str) -> tuple[Counter[str], float, float]:
    """What the real command made of the file, its CPU seconds with start-up, and its peak MB."""
    tally: Counter[str] = Counter()
    command = [*PITWATCH, "audit", str(path), "--rules", name, "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process, path.open() as rounds:
        assert process.stdout
        for line, printed in zip(rounds, process.stdout, strict=True):
            report = json.loads(printed)
            nets = [box["net"] for box in report["boxes"]]
            tally["rounds"] += 1
            tally["boxes"] += len(nets)
            tally["not clean"] += report["verdict"] != "clean"
            tally["wrong net"] += nets != json.loads(line.partition("#")[2])
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return tally, usage.ru_utime + usage.ru_stime, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1_000_000, help="in all, over the nine games")
    parser.add_argument("--same-shoe", action="store_true", help="check the shoes too")
    arguments = parser.parse_args()
    options = ["--same-shoe"] * arguments.same_shoe
    each = -(-arguments.rounds // len(GAMES))
    total: Counter[str] = Counter()
    seconds = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rounds.txt")
        for name in GAMES:
            write_rounds(name, max(each // 10, 1), path)
            tenth = audit(name, path, *options)[2]
            write_rounds(name, each, path)
            tally, cpu, peak = audit(name, path, *options)
            total.update(tally)
            seconds += cpu
            print(
                f"{name:<17}{each / cpu:7,.0f} rounds/s  {peak:.0f} MB ({tenth:.0f} on a tenth)", flush=True
            )
    print(f"{dict(total)}, {total['rounds'] / seconds:,.0f} rounds a CPU second")
    return int(bool(total["not clean"] or total["wrong net"]))


if __name__ == "__main__":
    sys.exit(main())
