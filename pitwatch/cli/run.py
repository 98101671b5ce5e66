"""`pitwatch run`: watch one table."""

from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption
from pitwatch.cli.service import log_to_stderr, on_stop_signal


def run(
    config: Annotated[Path, typer.Argument(metavar="TABLE.TOML", help="The table's settings.")],
    as_json: JsonOption = False,
) -> None:
    """Watch one table: record its rounds, publish them, and print each round as it ends."""
    from pitwatch.cli.analyze import show_round
    from pitwatch.station.config import load_config
    from pitwatch.station.live import Station
    from pitwatch.watchdog import Watchdog

    log_to_stderr()
    with Watchdog() as watchdog:
        station = Station(
            load_config(config), on_event=lambda event: show_round(event, as_json), on_turn=watchdog.feed
        )
        on_stop_signal(station.stop)
        station.run()
