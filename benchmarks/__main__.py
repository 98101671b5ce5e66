"""Every benchmark in turn, or those named. In full they take some hours on two cores; --quick takes minutes.

From the repository's root:  python -m benchmarks [NAME ...] [--quick]
"""

import argparse
import platform
import subprocess
import sys

# The arguments that shorten each.
QUICK = {
    "referee": "--rounds 12000",
    "reader_accuracy": "--decks 1",
    "reader_speed": "",
    "analyze_speed": "",
    "rendered_rounds": "12",
    "settlements": "10",
    "noisy_rounds": "240",
    "live": "--minutes 1",
    "faults": "--kills 10 --events 2000",
    "floor": "--tables 50 --seconds 20",
    "search": "--rounds 10000",
    "shoes": "--trials 4",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(QUICK))
    parser.add_argument("--quick", action="store_true", help="small runs, which only show that each works")
    options = parser.parse_args()
    if unknown := set(options.names) - set(QUICK):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    print(platform.platform(), "Python", platform.python_version())
    failed = []
    for name in options.names or QUICK:
        command = ["-m", f"benchmarks.{name}", *(QUICK[name].split() if options.quick else [])]
        print("\n$ python", *command, flush=True)
        if subprocess.call([sys.executable, *command]):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
