"""What a station tells the hub over HTTP about its journal, and what the hub answers."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from pitwatch.messaging.payloads import Serial, ShoeRead
from pitwatch.records.signing import Checkpoint, Hex32

ROUTE = "/uploads/v1"
BATCH = 200  # checkpoints, and rounds of shoe reads, at a time


class Sync(BaseModel):
    version: Literal[1] = 1
    key: Hex32
    checkpoints: list[Checkpoint] = Field(default=[], max_length=BATCH)
    holds: list[Serial] = Field(default=[], max_length=100_000)
    unsealed: dict[Serial, Annotated[list[ShoeRead], Field(max_length=1000)]] = Field(
        default={}, max_length=BATCH
    )


class Held(BaseModel):
    """The last checkpoint's record, and the last round of shoe reads, that the hub has."""

    checkpoint: int
    unsealed: int
    holds: dict[str, list[int]] | None = Field(
        default=None, description="The table's rounds that are on hold, by journal."
    )
