"""What stations and the hub say to each other. Readers ignore fields that they do not know."""

import operator
import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

MAX_RESEND = 500


def _in_utc(time: datetime) -> datetime:
    if not 1970 <= time.year <= 9000:
        raise ValueError("the year must be from 1970 to 9000")
    return time.astimezone(UTC)


# An identifier is safe inside a topic, a file name and a URL. What people call a table is its `name`.
IDENTIFIER = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
Identifier = Annotated[str, Field(pattern=IDENTIFIER)]
MessageId = Annotated[str, Field(pattern=r"^[!-~]+$", max_length=128)]
Time = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Serial = Annotated[int, Field(ge=1, lt=2**31)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
CardText = Annotated[str, Field(pattern=r"^[A2-9TJQK?][SHDC?]$")]
Cards = list[CardText]
Name = Annotated[str, Field(max_length=80)]
DealerName = Annotated[Name | None, Field(description="Who is dealing, once staff have said.")]
ClipTime = Annotated[float | None, Field(description="Seconds from the start of the round's clip.")]
InShadow = Annotated[
    bool, Field(exclude_if=operator.not_, description="The table is in shadow mode. Absent when false.")
]
Verdict = Literal["clean", "error", "unverified"]
Availability = Literal["online", "stopped", "offline"]
Stream = Literal["events", "alerts"]


def check_identifier(text: object) -> str:
    if not isinstance(text, str) or not re.fullmatch(IDENTIFIER, text):
        raise ValueError("a table's id is 1 to 64 letters, digits, - and _, in quotes")
    return text


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _OpenPart(_Part):
    """Carries on whatever else the referee reports."""

    model_config = ConfigDict(extra="allow")


class Hand(_OpenPart):
    cards: Cards


class Box(_OpenPart):
    box: Count
    hands: list[Hand]


class Finding(_OpenPart):
    code: Identifier
    message: str
    severity: str | None = None
    box: Count | None = None
    card: str | None = None
    favoured: str | None = None
    remedy: str | None = None
    against_dealer: bool | None = None


class View(_OpenPart):
    """Cards on the felt. One that is face down or unread is `??`."""

    dealer: Cards
    boxes: list[Box]


class Report(View):
    round: Serial
    verdict: Verdict
    reason: str | None = None
    findings: list[Finding]


class Step(_Part):
    """One move, in round notation, and when it was made."""

    move: str
    time: Time
    at: ClipTime = None


class ShoeRead(_Part):
    """A card left the shoe. On a topic `card` is always `??`. A burn before the clip has a negative `at`."""

    time: Time
    at: float
    card: CardText = "??"


class Gap(_Part):
    """A sensor was out of service from `start` to `end`, in seconds on the round's clip."""

    sensor: Literal["camera", "shoe"]
    start: float
    end: float
    reason: str


class Condition(_Part):
    """`absent` is a part that this table does not have."""

    status: Literal["ok", "fault", "absent"]
    reason: str = ""


class Rescued(_Part):
    """Messages of an earlier, damaged journal that the broker has accepted, and that can be asked for."""

    journal: Identifier
    topic: Stream
    first: Serial
    last: Serial


class Answer(_Part):
    """The table has obeyed and journalled the command with this `id`, unless it gives a `refusal`."""

    id: MessageId
    refusal: str = Field(default="", max_length=500)


class Message(_Part):
    version: Literal[1] = 1
    table: Identifier
    time: Time


class Health(Message):
    """Sent every two seconds, and at once when a part fails or recovers."""

    name: str
    rules: str
    camera: Condition
    shoe: Condition
    recorder: Condition
    calibration: Condition
    delivery: Condition
    storage: Condition = Field(default=Condition(status="absent"), description="The journal and its disk.")
    clock: Condition = Condition(status="absent")
    uploads: Condition = Field(default=Condition(status="absent"), description="Evidence, to the hub.")
    tracking: Condition = Field(
        default=Condition(status="absent"),
        description="Whether the cards that are seen make verified rounds.",
    )
    outbox: Count = Field(description="Events and alerts that the broker has not yet accepted.")
    journal: Identifier
    delivered: dict[Stream, Count] = Field(
        description="The broker has accepted every `seq` up to these, other than the `refused`."
    )
    refused: dict[Stream, Annotated[list[Serial], Field(max_length=100)]] = Field(
        default={}, exclude_if=operator.not_, description="The first that the broker will not take."
    )
    expired: dict[Stream, Count] = Field(default={}, description="No `seq` up to these can be asked for.")
    rescued: list[Rescued] = Field(default=[], max_length=100)
    answers: list[Answer] | None = Field(
        default=None, max_length=100, description="To recent commands. Null from a table that answers none."
    )
    shadow: InShadow = False

    @property
    def parts(self) -> dict[str, Condition]:
        return {name: part for name, part in self if isinstance(part, Condition)}


class State(Message, View):
    """What is face up on the felt now. `round` is null between rounds."""

    journal: Identifier
    round: Serial | None
    dealer_name: DealerName = None


class Sequenced(Message):
    id: MessageId
    journal: Identifier
    seq: Serial = Field(description="Counts from 1, without gaps, for this journal and topic.")
    shadow: InShadow = False


class RoundStarted(Sequenced):
    type: Literal["round_started"] = "round_started"
    round: Serial
    dealer_name: DealerName = None


class CardPlayed(Sequenced):
    """A move as first seen. `round_ended` holds the final, corrected moves."""

    type: Literal["card_played"] = "card_played"
    round: Serial
    move: str


class RoundEnded(Sequenced):
    type: Literal["round_ended"] = "round_ended"
    round: Serial
    report: Report
    moves: list[Step]
    dealer_name: DealerName = None
    duration: float | None = Field(default=None, description="Of the round's clip, which ends at `time`.")
    shoe_reads: list[ShoeRead] = []
    gaps: list[Gap] = []
    game: str | None = Field(default=None, description="The name of the rules that it was judged by.")


class ShoeShuffled(Sequenced):
    type: Literal["shoe_shuffled"] = "shoe_shuffled"


class DealerChanged(Sequenced):
    type: Literal["dealer_changed"] = "dealer_changed"
    dealer_name: Name


class Equipment(Sequenced):
    """A part that health reports on has failed or recovered."""

    type: Literal["equipment"] = "equipment"
    part: Identifier
    ok: bool
    reason: str


class Alert(Sequenced):
    """A proven `finding` or a provisional `warning`, with the felt as it then was."""

    type: Literal["finding", "warning"]
    round: Serial
    finding: Finding
    view: View
    replaces: MessageId | None = Field(default=None, description="The alert that this confirms or corrects.")
    dealer_name: DealerName = None
    at: ClipTime = None


class Withdrawal(Sequenced):
    type: Literal["withdrawal"] = "withdrawal"
    round: Serial
    replaces: MessageId = Field(description="The alert that no longer holds.")
    reason: str


def stream_of(message: Sequenced) -> Stream:
    """Which `seq` it is counted in, whatever topic carried it."""
    return "alerts" if isinstance(message, Alert | Withdrawal) else "events"


class Order(Message):
    """What all commands share. One with an `id` is obeyed once however often it comes, and is answered."""

    id: MessageId | None = Field(default=None, exclude_if=operator.not_)
    table_time: Time | None = Field(
        default=None, exclude_if=operator.not_, description="When it was given, on the table's own clock."
    )


class Resend(Order):
    """Asks for messages again, from `first` to `last` inclusive; at most 500 are sent."""

    type: Literal["resend"] = "resend"
    journal: Identifier
    topic: Stream
    first: Serial
    last: Serial


class Shuffle(Order):
    """Staff say that a fresh shoe has begun."""

    type: Literal["shuffle"] = "shuffle"


class DealerChange(Order):
    """Staff say who deals from now on. A round under way stays with the dealer who began it."""

    type: Literal["dealer_change"] = "dealer_change"
    dealer_name: Name = Field(min_length=1)


class Hold(Order):
    """Keep a round's records and video whatever their age, and send them to the hub; or stop keeping them."""

    type: Literal["hold"] = "hold"
    journal: Identifier
    round: Serial
    held: bool = True
    by: Name = ""
    reason: str = Field(default="", max_length=2000)


class SendClip(Order):
    """Send a round's evidence, with its clip, to the hub."""

    type: Literal["send_clip"] = "send_clip"
    journal: Identifier
    round: Serial


class GameChange(Order):
    """Deal another game from now on. It is refused unless the table is between shoes."""

    type: Literal["game_change"] = "game_change"
    rules: dict[str, Any] = Field(description="Every setting, as `pitwatch rules --json` gives them.")


class SendPicture(Order):
    """Send the hub what the camera sees now."""

    type: Literal["send_picture"] = "send_picture"


Command = Resend | Shuffle | DealerChange | Hold | SendClip | GameChange | SendPicture
Events = Annotated[
    RoundStarted | CardPlayed | RoundEnded | ShoeShuffled | DealerChanged | Equipment,
    Field(discriminator="type"),
]
Alerts = Annotated[Alert | Withdrawal, Field(discriminator="type")]
Shadow = Annotated[Events | Alerts, Field(discriminator="type")]
Commands = Annotated[Command, Field(discriminator="type")]
