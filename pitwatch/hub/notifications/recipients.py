"""Who is told of trouble, and sending to them through Apprise."""

import hashlib
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, SecretStr, model_validator

from pitwatch.errors import InputError
from pitwatch.files import read_text
from pitwatch.messaging.settings import ConfigPath, Settings

Event = Literal["escalation", "blind"]
Send = Callable[[str, str], bool]  # takes a title and a body, and says whether they were delivered


class Recipient(Settings):
    """An Apprise URL often holds a password, so no message repeats it."""

    url: SecretStr | None = None
    url_file: ConfigPath | None = None
    events: list[Event] = Field(default=["escalation", "blind"], min_length=1)
    pits: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_address(self) -> Self:
        if bool(self.url) == bool(self.url_file):
            raise ValueError("give either url or url_file")
        return self

    def wants(self, event: Event, pit: str | None) -> bool:
        """A table in no pit is everybody's."""
        return event in self.events and (not self.pits or pit is None or pit in self.pits)

    def connect(self, number: int) -> tuple[str, Send]:
        """A name for this recipient that outlasts a restart, and how to send to it. Raises InputError."""
        try:
            from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType
        except ImportError:
            raise InputError("[[notify]] needs the Python package pitwatch[notify]") from None
        secret = self.url.get_secret_value() if self.url else ""
        url = (read_text(self.url_file, 4096) if self.url_file else secret).strip()
        # Left alone, Apprise would have chat services fetch its logo from the internet.
        brand: dict[str, Any] = {"app_id": "Pitwatch", "app_desc": "Pitwatch", "app_url": ""}
        service = Apprise(asset=AppriseAsset(**brand, image_url_mask="", image_url_logo=""))
        if not service.add(url):
            raise InputError(f"notify[{number}]: Apprise cannot use this URL")

        def send(title: str, body: str) -> bool:
            return bool(service.notify(body, title, NotifyType.WARNING, body_format=NotifyFormat.TEXT))

        return hashlib.sha256(f"{url} {self.events} {self.pits}".encode()).hexdigest(), send
