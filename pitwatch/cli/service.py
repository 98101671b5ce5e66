"""What the long-running commands share: a log and progress on stderr, and a clean stop on a signal."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pitwatch.cli.output import note


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


def log_to_stderr() -> None:
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "  # systemd's journal has its own
    logging.basicConfig(handlers=[_Notes()], format=f"{stamp}%(message)s", datefmt="%H:%M:%S")
    logging.getLogger("pitwatch").setLevel(logging.INFO)


def on_stop_signal(stop: Callable[[], None]) -> None:
    """Call `stop` on Ctrl-C or SIGTERM. It interrupts the main thread, so it must not block."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float, float | None], None]]:
    """Gives a function that takes how much is done, and of what total. Only a terminal is shown the bar."""
    from rich.console import Console
    from rich.progress import Progress

    # Results that go to the same terminal are printed above the bar; those that are piped stay on stdout.
    with Progress(
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        refresh_per_second=2,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
