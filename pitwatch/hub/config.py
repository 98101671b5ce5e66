"""hub.toml: where the hub keeps its records, serves its page and finds the broker."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from pitwatch.files import load_toml
from pitwatch.messaging.settings import Broker, Settings, beside_config


class HubConfig(Settings):
    version: Literal[1]
    database: str = Field(default="hub.sqlite", min_length=1, validate_default=True)
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8021, ge=0, le=65535)
    broker: Broker = Broker()

    @field_validator("database")
    @classmethod
    def _url_or_path(cls, database: str, info: ValidationInfo) -> str:
        return database if "://" in database else str(beside_config(Path(database), info))


def load_config(path: Path) -> HubConfig:
    return load_toml(path, lambda data: HubConfig.model_validate(data, context={"base": path.parent}))
