"""One table's station: camera and shoe in, a journal on disk, and messages out to the broker."""

from typing import TYPE_CHECKING

from pitwatch.station.config import (
    CameraConfig,
    HubLink,
    MonitorConfig,
    ShoeConfig,
    StorageConfig,
    TableConfig,
    load_config,
)

if TYPE_CHECKING:
    from pitwatch.station.live import Station

__all__ = [
    "CameraConfig",
    "HubLink",
    "MonitorConfig",
    "ShoeConfig",
    "Station",
    "StorageConfig",
    "TableConfig",
    "load_config",
]


def __getattr__(name: str) -> "type[Station]":
    """A live station's parts are loaded only for a live station, so that `analyze` stays small."""
    if name != "Station":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pitwatch.station.live import Station

    return Station
