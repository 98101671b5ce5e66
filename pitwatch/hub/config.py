"""hub.toml: where the hub keeps its records, serves its page and finds the broker."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, InstanceOf, ValidationInfo, field_validator, model_validator

from pitwatch.files import load_toml
from pitwatch.hub.house import House
from pitwatch.hub.notifications.recipients import Recipient
from pitwatch.messaging.settings import Broker, ConfigPath, Settings, beside_config
from pitwatch.profiles import load_rules
from table_state.rules import PROFILES, Rules


class Tls(Settings):
    certificate: ConfigPath
    key: ConfigPath


class Site(House):
    """What differs from one casino's console to another's."""

    tls: Tls | None = None
    escalate_after: float = Field(default=120, gt=0, le=86_400)
    separate_duties: bool = False  # the shipped settings turn it on; an upgrade changes nobody's rights
    notify: list[Recipient] = Field(default=[], max_length=20)
    notify_blind_after: float = Field(default=60, gt=0, le=86_400)
    pits: dict[Annotated[str, Field(min_length=1, max_length=100)], list[str]] = Field(default_factory=dict)
    evidence: ConfigPath | None = None
    keep_evidence_days: float = Field(default=365, ge=1, le=36_500)
    review_days: float = Field(default=6, gt=0, le=36_500)  # within the week for which tables keep video
    rules: tuple[InstanceOf[Rules], ...] = ()

    @field_validator("rules", mode="before")
    @classmethod
    def _load_rules(cls, files: object, info: ValidationInfo) -> object:
        if not isinstance(files, list):
            return files
        base = beside_config(Path(), info)
        return [load_rules(file, base) if isinstance(file, str) else file for file in files]

    @field_validator("evidence", mode="before")
    @classmethod
    def _not_blank(cls, folder: object) -> object:
        if isinstance(folder, str) and not folder.strip():
            raise ValueError("name a folder")
        return folder

    @model_validator(mode="after")
    def _known_pits(self) -> Self:
        if unknown := {pit for recipient in self.notify for pit in recipient.pits} - set(self.pits):
            raise ValueError(f"notify names the pit {min(unknown)!r}, which is not under [pits]")
        return self

    @property
    def games(self) -> dict[str, Rules]:
        return PROFILES | {rules.name: rules for rules in self.rules}

    def pit_of(self, table: str) -> str | None:
        for pit, patterns in self.pits.items():
            if any(fnmatchcase(table.lower(), pattern.strip().lower()) for pattern in patterns):
                return pit
        return None


class HubConfig(Site):
    version: Literal[1]
    database: str = Field(default="hub.sqlite", min_length=1, validate_default=True)
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8021, ge=0, le=65535)
    broker: Broker = Broker()

    @field_validator("database")
    @classmethod
    def _url_or_path(cls, database: str, info: ValidationInfo) -> str:
        return database if "://" in database else str(beside_config(Path(database), info))

    @model_validator(mode="before")
    @classmethod
    def _evidence_beside_config(cls, data: dict[str, object]) -> dict[str, object]:
        return {"evidence": "evidence"} | data


def load_config(path: Path | None) -> HubConfig:
    """Without a file, the defaults."""
    if path is None:
        return HubConfig(version=1)
    return load_toml(path, lambda data: HubConfig.model_validate(data, context={"base": path.parent}))
