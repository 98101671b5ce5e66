"""What is worth telling somebody who is not looking, in words that may leave the building.

So they name no card and no dealer, and repeat none of a table's own sentences.
"""

from datetime import datetime, tzinfo
from time import monotonic
from typing import NamedTuple

from pitwatch.hub.notifications.recipients import Event
from pitwatch.hub.pit.feed import Feed
from pitwatch.hub.pit.floor import Floor, Table

_UNWATCHED = {
    "blind": "its camera is out of service",
    "silent": "its station has stopped reporting",
    "offline": "its station has lost power or network",
    "stopped": "its station was shut down while the table is open",
}


class Trouble(NamedTuple):
    event: Event
    pit: str | None
    text: str  # empty while it is too early to speak


class Troubles:
    def __init__(self, feed: Feed, floor: Floor, zone: tzinfo, blind_after: float) -> None:
        self._feed, self._floor, self._zone, self._patience = feed, floor, zone, blind_after
        self._since: dict[str, float] = {}

    def now(self) -> dict[str, Trouble]:
        """By subject."""
        found = self._unwatched()
        self._since = {subject: self._since.get(subject, monotonic()) for subject in found}
        is_early = {subject: monotonic() - since < self._patience for subject, since in self._since.items()}
        troubles = {key: each._replace(text="") if is_early[key] else each for key, each in found.items()}
        return troubles | self._escalations()

    def ending(self, subject: str) -> str:
        """What to say once this trouble is over, if anything."""
        kind, _, id = subject.partition(" ")
        if kind == "table" and (table := self._floor.tables.get(id)):
            status = "in shadow mode" if table.is_in_shadow else "being watched again"
            return f"{_called(table)} is {table.status if table.is_resting else status}."
        return "The hub is hearing the tables again." if kind == "hub" else ""

    def _unwatched(self) -> dict[str, Trouble]:
        tables = {
            f"table {table.id}": Trouble("blind", table.pit, f"{_called(table)} is not being watched: {why}.")
            for table in self._floor.all()
            if (why := _UNWATCHED.get(table.status))
        }
        if not self._feed.problem():
            return tables
        # Every table then seems silent, which is one trouble and not hundreds.
        hub = Trouble("blind", None, "No table is being heard: the hub has lost its broker or its database.")
        self._since = {subject: since for subject, since in self._since.items() if subject == "hub"}
        return {subject: each._replace(text="") for subject, each in tables.items()} | {"hub": hub}

    def _escalations(self) -> dict[str, Trouble]:
        found = {}
        for alert in self._feed.last_known_alerts():
            if alert["escalated"] and (table := self._floor.tables.get(alert["table"])):
                time = datetime.fromisoformat(alert["time"]).astimezone(self._zone)
                what = f"{alert['finding']['code'].replace('_', ' ')}, round {alert['round']}"
                text = (
                    f"{_called(table)} has a finding that nobody has answered: {what}, {time:%d %b %H:%M %Z}."
                )
                found[f"finding {alert['key']}"] = Trouble("escalation", table.pit, text)
        return found


def _called(table: Table) -> str:
    name = " ".join(table.name.replace("@", " at ").split())[:80]  # in a chat, `@` would call somebody
    return f"{name} ({table.pit})" if table.pit else name
