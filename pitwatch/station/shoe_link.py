"""A table's shoe: its bytes, and whether they can be relied on."""

from collections.abc import Callable

from pitwatch.shoes import load_codes
from pitwatch.station.config import ShoeConfig
from shoe_driver import baud_rate
from shoe_driver.log import Read
from shoe_driver.noise import NoiseCheck
from shoe_driver.port import ShoePort
from table_state.observations import Sensor


class ShoeLink:
    """Once `port` has been started, `hear` gets each read and each change of `sensor`, on its thread."""

    def __init__(
        self, config: ShoeConfig, clock: Callable[[], float], hear: Callable[[Read | Sensor], object]
    ) -> None:
        baud = config.baud or baud_rate(config.protocol)
        self.sensor = Sensor(0, "shoe", True)
        self.port = ShoePort(config.port, baud, self._on_bytes, self._on_status)
        self._noise = NoiseCheck(config.protocol, baud, load_codes(config.codes) if config.codes else None)
        self._clock, self._hear = clock, hear

    def _on_bytes(self, data: bytes) -> None:
        self._noise.hear(data)
        self._on_status(True, "")  # first, so that the card which ends the noise counts
        self._hear(Read(self._clock(), data))

    def _on_status(self, ok: bool, reason: str) -> None:
        fault = self._noise.fault if ok else reason
        if fault != self.sensor.reason:
            self.sensor = Sensor(self._clock(), "shoe", not fault, fault)
            self._hear(self.sensor)
