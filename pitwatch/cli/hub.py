"""`pitwatch hub`: store what the tables publish, and serve the pit display."""

import gc
import re
import socket
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, show
from pitwatch.cli.service import log_to_stderr, on_stop_signal


def hub(
    config: Annotated[
        Path | None,
        typer.Argument(
            metavar="[HUB.TOML]", help="The hub's settings. Without them, all is on this machine."
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve the page on this port; 0 is any free one.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Store every table's rounds and alerts, and serve the pit display."""
    from pitwatch.hub.config import load_config
    from pitwatch.hub.supervised import SupervisedHub
    from pitwatch.watchdog import Watchdog

    log_to_stderr()
    settings = load_config(config)
    signals: SimpleQueue[None] = SimpleQueue()  # unlike an Event, it is safe in a signal handler
    on_stop_signal(lambda: signals.put(None))
    port = settings.port if port is None else port
    hub = SupervisedHub(settings.broker, settings.database, settings.host, port, site=settings)
    with Watchdog() as watchdog, hub:
        gc.freeze()  # or alerts wait while the collector looks through every module
        url = re.sub(r"0\.0\.0\.0|\[::\]", socket.gethostname(), hub.url)  # which no browser could open
        show({"url": url}, f"The pit display is at {url}", as_json)
        watchdog.feed()
        while True:
            try:
                return signals.get(timeout=watchdog.interval)
            except Empty:
                if hub.is_working():
                    watchdog.feed()
