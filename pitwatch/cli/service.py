"""What the long-running commands share: a log on stderr, and a clean stop on a signal."""

import logging
import signal
from collections.abc import Callable

from pitwatch.cli.output import note


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


def log_to_stderr() -> None:
    logging.basicConfig(handlers=[_Notes()], format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("pitwatch").setLevel(logging.INFO)


def on_stop_signal(stop: Callable[[], None]) -> None:
    """Call `stop` on Ctrl-C or SIGTERM. It interrupts the main thread, so it must not block."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
