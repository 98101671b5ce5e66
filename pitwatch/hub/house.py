"""The house's calendar: its time zone, its gaming day and its shifts."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from itertools import pairwise
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BeforeValidator, Field, field_validator

from pitwatch.messaging.settings import Settings

_DAY = timedelta(days=1)


def _zone(name: object) -> ZoneInfo:
    if isinstance(name, ZoneInfo):
        return name
    wanted = str(name).strip().replace(" ", "_").casefold()
    if not (known := next((each for each in _zones() if each.casefold() == wanted), None)):
        raise ValueError("should be a time zone's name, such as America/Los_Angeles")
    return ZoneInfo(known)


def _time_of_day(written: object) -> time:
    """`6:00`, `06:00`, `6:00 pm` or TOML's own `06:00:00`."""
    text = str(written).replace(" ", "").upper()
    for form in ("%H:%M", "%H:%M:00", "%I:%M%p", "%I%p"):
        with suppress(ValueError):
            return datetime.strptime(text, form).time()
    raise ValueError('should be a time of day, such as "06:00"')


_zones = cache(available_timezones)
Zone = Annotated[ZoneInfo, BeforeValidator(_zone)]
TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]


class Period(NamedTuple):
    """A gaming day, or a shift in it. A shift belongs to the day in which it begins."""

    day: date
    shift: str | None
    since: datetime
    before: datetime


class House(Settings):
    time_zone: Zone | None = None
    gaming_day_starts: TimeOfDay = time(0)
    shifts: dict[Annotated[str, Field(min_length=1, max_length=40)], TimeOfDay] = Field(
        default={}, max_length=8
    )

    @field_validator("shifts")
    @classmethod
    def _apart(cls, shifts: dict[str, time]) -> dict[str, time]:
        if len(set(shifts.values())) < len(shifts):
            raise ValueError("two shifts begin at the same time")
        return shifts

    @property
    def zone(self) -> tzinfo:
        return self.time_zone or UTC

    def calendar(self) -> dict[str, object]:
        shifts = [{"name": name, "starts": f"{start:%H:%M}"} for name, start in self._in_order()]
        zone = self.time_zone and self.time_zone.key
        return {"time_zone": zone, "gaming_day_starts": f"{self.gaming_day_starts:%H:%M}", "shifts": shifts}

    def days_in(self, since: datetime, before: datetime) -> list[Period]:
        """The gaming days that this stretch touches. One has 23 or 25 hours when the clocks change."""
        return self._periods([(None, self.gaming_day_starts)], since, before)

    def shifts_in(self, since: datetime, before: datetime) -> list[Period]:
        return self._periods([*self._in_order()], since, before)

    def _in_order(self) -> list[tuple[str, time]]:
        return sorted(self.shifts.items(), key=lambda shift: (shift[1] < self.gaming_day_starts, shift[1]))

    def _periods(
        self, starts: list[tuple[str | None, time]], since: datetime, before: datetime
    ) -> list[Period]:
        edges = [
            (day, name, self._moment(day, start)) for day in _days(since, before) for name, start in starts
        ]
        periods = (Period(*edge, following[2]) for edge, following in pairwise(edges))
        return [each for each in periods if max(each.since, since) < min(each.before, before)]

    def _moment(self, day: date, start: time) -> datetime:
        on = day + _DAY if start < self.gaming_day_starts else day
        return datetime.combine(on, start, self.zone).astimezone(UTC)


def _days(since: datetime, before: datetime) -> Iterator[date]:
    """With room to spare at each end, for any zone and hour."""
    return (since.date() + number * _DAY for number in range(-3, (before - since).days + 5))
