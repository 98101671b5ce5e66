"""The whole product on one machine, watching a simulated table. Only pixels and serial bytes reach it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from pitwatch.hub.server import Hub
from pitwatch.messaging.settings import Broker
from pitwatch.simulator.live import LiveTable
from pitwatch.simulator.simulation import Simulation, usual_errors
from pitwatch.station.config import HubLink, ShoeConfig, StorageConfig, TableConfig
from pitwatch.station.live import Station
from table_state.events import Event
from table_state.rules import PROFILES

RULES = PROFILES["us-shoe"].extended(side_bets=["21+3", "perfect-pairs"])
PLAYERS = 3  # few enough that the first round, with its stand on soft 17, is over in half a minute
SEED = 3


@contextmanager
def simulated_floor(
    broker: Broker, on_event: Callable[[Event], None], rounds: int | None = None, port: int = 0
) -> Iterator[tuple[Hub, Station]]:
    """A hub that is serving, and a station ready to `run` for that many rounds. No record is kept."""
    simulation = Simulation(RULES, SEED, PLAYERS, chips=True)
    plan = islice(usual_errors(RULES, dealer_play_only=True, chips=True), rounds)
    scenes = (simulation.next_round(error)[1] for error in plan)
    with (
        TemporaryDirectory(prefix="pitwatch-demo-") as folder,
        Hub(broker, Path(folder, "hub.db"), port=port, demo=True) as hub,
        LiveTable(simulation) as table,
    ):
        password = Path(folder, "demo.password")
        password.write_text(hub.evidence.enrol("demo"))
        config = TableConfig(
            table="demo",
            name="Simulated table",
            rules=RULES,
            chips=True,
            layout=simulation.layout,
            journal=Path(folder, "demo.journal"),
            shoe=ShoeConfig(port=table.shoe_port, protocol="bee-tek"),
            storage=StorageConfig(max_video_gb=1, reserve_gb=0.01),
            broker=broker,
            hub=HubLink(url=hub.url, password_file=password),
        )
        yield hub, Station(config, frames=table.frames(scenes), clock=table.clock, on_event=on_event)
