"""table.toml: everything that one station needs to know."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, InstanceOf, ValidationInfo, field_validator, model_validator

from calibration.layout import Layout
from pitwatch.errors import InputError
from pitwatch.files import load_toml
from pitwatch.layouts import load_layout
from pitwatch.messaging.payloads import check_identifier
from pitwatch.messaging.settings import Broker, ConfigPath, Host, Settings, beside_config
from pitwatch.parameters import load_parameters
from pitwatch.profiles import load_rules
from shoe_driver import PROTOCOLS
from table_state.rules import Rules
from table_state.tracking.parameters import SHIPPED, Parameters

VERSION = 1


def _loaded(load: Callable[[str, Path], object]) -> BeforeValidator:
    """In a file the value is a name, to be loaded; from code it may be the thing itself."""

    def validate(value: object, info: ValidationInfo) -> object:
        if isinstance(value, Rules | Layout | Parameters):
            return value
        if not isinstance(value, str) or "\0" in value:
            raise ValueError("should be a name in quotes")
        try:
            return load(value, beside_config(Path(), info))
        except InputError as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(validate)


def _parameters(name: str, base: Path) -> Parameters:
    return load_parameters(base / name)


def _calibrated(name: str, base: Path) -> Layout:
    try:
        return load_layout(base / name)
    except InputError as error:
        raise InputError(f"{error}; `pitwatch calibrate` makes a layout") from None


class CameraConfig(Settings):
    """A `source` that is a path is a video file; anything else is a live camera."""

    source: int | str | Path = Field(repr=False)  # an address may hold a password
    delay: float = Field(default=0, ge=0, le=5)

    @field_validator("source", mode="plain")
    @classmethod
    def _camera_or_file(cls, source: object, info: ValidationInfo) -> int | str | Path:
        if type(source) is int and source >= 0:
            return source
        if not isinstance(source, str | Path) or not (text := str(source).strip()):
            raise ValueError("should be a USB camera's number or device, an rtsp:// address or a video file")
        is_camera = text.isdecimal() or "://" in text or text.startswith("/dev/")
        return text if is_camera else beside_config(Path(text), info)


class ShoeConfig(Settings):
    port: str = Field(min_length=1)
    protocol: str
    baud: int | None = Field(default=None, ge=50, le=4_000_000)
    codes: ConfigPath | None = None

    @field_validator("port")
    @classmethod
    def _address_or_path(cls, port: str, info: ValidationInfo) -> str:
        return port if "://" in port else str(beside_config(Path(port), info))

    @field_validator("protocol")
    @classmethod
    def _known(cls, protocol: str) -> str:
        if protocol.lower() not in PROTOCOLS:
            raise ValueError(f"should be one of {', '.join(PROTOCOLS)}")
        return protocol.lower()


class StorageConfig(Settings):
    video: bool = True
    routine_days: float = Field(default=7, gt=0, le=36500)
    flagged_days: float = Field(default=365, gt=0, le=36500)
    max_video_gb: float = Field(default=400, gt=0, le=1e6)
    min_free_gb: float = Field(default=0.5, ge=0, le=1e6)
    reserve_gb: float = Field(default=0.1, ge=0, le=1000)

    @model_validator(mode="after")
    def _flagged_last(self) -> Self:
        if self.flagged_days < self.routine_days:
            raise ValueError("flagged_days cannot be less than routine_days")
        return self

    @property
    def max_video(self) -> int:
        return round(self.max_video_gb * 1e9)

    @property
    def min_free(self) -> int:
        return round(self.min_free_gb * 1e9)

    @property
    def reserve(self) -> int:
        return round(self.reserve_gb * 1e9)


class HubLink(Settings):
    """Where evidence goes. The login is the table's id."""

    url: str
    password_file: ConfigPath
    ca_file: ConfigPath | None = None

    @field_validator("url")
    @classmethod
    def _private(cls, url: str) -> str:
        address = urlsplit(url.strip())
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            raise ValueError("should be an address such as https://hub.example:8021")
        if address.scheme == "http" and address.hostname not in ("127.0.0.1", "::1", "localhost"):
            raise ValueError("a password and shoe reads go this way, so a hub on another machine needs https")
        return address.geturl()


class MonitorConfig(Settings):
    """Where health and metrics are served."""

    host: Host = "127.0.0.1"
    port: int = Field(default=8022, ge=1, le=65535)


class TableSettings(Settings):
    """All but the layout."""

    version: Literal[1] = 1
    table: Annotated[str, BeforeValidator(check_identifier)]
    name: str = Field(default="", max_length=80)
    rules: Annotated[InstanceOf[Rules], _loaded(load_rules)]
    journal: ConfigPath
    shadow: bool = False
    camera: CameraConfig | None = None  # only a station that is handed its frames has none
    shoe: ShoeConfig | None = None
    chips: bool = False  # whether wagers are watched, and their settlement judged
    models: ConfigPath | None = None
    parameters: Annotated[InstanceOf[Parameters], _loaded(_parameters)] = SHIPPED
    storage: StorageConfig = StorageConfig()
    broker: Broker = Broker()
    hub: HubLink | None = None
    monitor: MonitorConfig | None = None


class TableConfig(TableSettings):
    layout: Annotated[InstanceOf[Layout], _loaded(_calibrated)]


class TableDraft(TableSettings):
    """The settings of a table that may not have been calibrated yet."""

    layout: ConfigPath
    camera: CameraConfig


_Table = TypeVar("_Table", bound=TableSettings)


def load_config(path: Path) -> TableConfig:
    """Read a table.toml, with the rules and layout that it names. Raises InputError."""
    return _load(path, TableConfig)


def load_draft(path: Path) -> TableDraft:
    return _load(path, TableDraft)


def _load(path: Path, model: type[_Table]) -> _Table:
    def parse(data: dict[str, Any]) -> _Table:
        version = data.get("version")
        if isinstance(version, int) and version > VERSION:  # first, since its keys may be unknown here
            raise ValueError(f"version {version} needs a newer Pitwatch; this one reads version {VERSION}")
        defaults = {"journal": f"{data.get('table')}.journal", "monitor": {}}
        config = model.model_validate(defaults | data, context={"base": path.parent})
        for key in ("version", "camera"):
            if key not in data:
                raise ValueError(f"{key} is missing")
        return config

    return load_toml(path, parse)
