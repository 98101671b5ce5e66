"""`pitwatch analyze` on a recording, against merely decoding it.

From the repository's root:  python -m benchmarks.analyze_speed [FOLDER]

The folder holds table.mp4, layout.toml, shoe.log and truth.json. Without one, `pitwatch simulate` makes it.
The chips are watched too if truth.json says `"chips": true`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PITWATCH = "from pitwatch.cli import main; main()"
DECODE = """
import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_type = "AUTO"
    for _ in file.decode(video=0):
        pass
"""


def run(code: str, *arguments: object) -> tuple[float, float]:
    """Seconds on the clock, start-up included, and the peak MB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the run failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(folder: Path) -> None:
    video, truth = folder / "table.mp4", json.loads((folder / "truth.json").read_text())
    options = ["--layout", folder / "layout.toml", "--rules", truth["rules"]]
    options += ["--chips"] * truth.get("chips", False)
    options += ["--shoe-log", folder / "shoe.log", "--shoe-protocol", "bee-tek"]
    decoding, _ = run(DECODE, video)
    analyzing, peak = run(PITWATCH, "analyze", video, *options)
    print(f"decode {decoding:.1f} s; analyze {analyzing:.1f} s ({analyzing / decoding:.2f}x), {peak:.0f} MB")


def main() -> None:
    if len(sys.argv) > 1:
        return measure(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as folder:
        run(PITWATCH, "simulate", folder, "--rounds", 4, "--mess", "arms")
        return measure(Path(folder))


if __name__ == "__main__":
    main()
