"""Where the broker is and how to log in."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator


def beside_config(path: Path, info: ValidationInfo) -> Path:
    if "\0" in str(path):
        raise ValueError("a path cannot hold a NUL character")
    base: Path = (info.context or {}).get("base", Path())
    try:
        return base / path.expanduser()
    except RuntimeError:
        raise ValueError("it names a home folder that does not exist") from None


def check_host(text: str) -> str:
    if not text or any(mark in text for mark in "/@ ") or text.count(":") == 1:
        raise ValueError("give a host name or address alone, without a scheme or port")
    text.encode("idna")  # raises a ValueError now for a name that could never be looked up
    return text


Host = Annotated[str, AfterValidator(check_host)]
# In a settings file, a path is relative to that file: validate with `context={"base": folder}`.
ConfigPath = Annotated[Path, AfterValidator(beside_config)]


class Settings(BaseModel):
    """A part of a settings file, which refuses keys that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Broker(Settings):
    host: Host = "127.0.0.1"
    port: int | None = Field(default=None, ge=1, le=65535)
    prefix: str = Field(default="pitwatch", pattern=r"^[A-Za-z0-9_.-]+(/[A-Za-z0-9_.-]+)*$", max_length=200)
    username: str | None = None
    password_file: ConfigPath | None = None
    tls: bool = False
    ca_file: ConfigPath | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.password_file and not self.username:
            raise ValueError("a password file needs a username")
        if self.ca_file and not self.tls:
            raise ValueError("a CA file needs TLS to be on")
        return self

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (8883 if self.tls else 1883)
