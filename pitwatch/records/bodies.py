"""The bodies of those records that the product itself reads back."""

from pydantic import BaseModel, Field

from pitwatch.messaging.payloads import Time


class Span(BaseModel):
    """A `round`: where it lies in its run. `start` and `end` are its clip's, on that run's clock."""

    run: int  # the number of the `run` record
    first: int  # no input to this round has a lower number
    start: float
    end: float
    utc: Time  # of `start`
    memory: str = ""  # what the tracker took on to the next round, so that judging again can begin there


class Media(BaseModel):
    """A `video` segment or a `still`, which lies in the journal's video folder."""

    file: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")
    sha256: str
    size: int
    run: int
    start: float
    end: float
    alert: str | None = None
    torn: bool = False


class Request(BaseModel):
    """A round's evidence is to go to the hub."""

    flagged: bool = False


class Expiry(BaseModel):
    """The note left for records whose bodies, and `files`, are gone. Each range includes its ends."""

    reason: str
    records: list[tuple[int, int]]
    files: dict[str, str] = {}  # the SHA-256 of each
