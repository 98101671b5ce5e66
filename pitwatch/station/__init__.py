"""One table's station: camera and shoe in, a journal on disk, and messages out to the broker."""

from pitwatch.station.config import CameraConfig, ShoeConfig, TableConfig, load_config
from pitwatch.station.live import Station

__all__ = ["CameraConfig", "ShoeConfig", "Station", "TableConfig", "load_config"]
