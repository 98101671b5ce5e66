"""Telling one recipient of each trouble once, and trying again until that has worked."""

import logging
import threading
from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from pitwatch.hub.access import audit_log
from pitwatch.hub.notifications.recipients import Recipient
from pitwatch.hub.notifications.troubles import Troubles
from pitwatch.hub.storage.database import rows, writing
from pitwatch.hub.storage.schema import notified

log = logging.getLogger(__name__)

LOOK_EVERY = 1.0  # seconds
PAUSE = 15.0  # seconds after each attempt, in which further news gathers into one message
MAX_LINES = 20


class Notifier:
    """Each has a thread of its own, so that one slow service holds up no other."""

    def __init__(self, engine: sa.Engine, recipient: Recipient, number: int, troubles: Troubles) -> None:
        self.problem = ""
        self._engine, self._recipient, self._number, self._troubles = engine, recipient, number, troubles
        self._id, self._send = recipient.connect(number)
        self._told = {row.subject for row in rows(engine, sa.select(notified).filter_by(recipient=self._id))}

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(LOOK_EVERY):
            if self._look():
                stopping.wait(PAUSE)

    def _look(self) -> bool:
        """Whether there was anything to send."""
        now = {key: each for key, each in self._troubles.now().items() if self._recipient.wants(*each[:2])}
        new = {subject: each.text for subject, each in now.items() if each.text and subject not in self._told}
        over = self._told - set(now)
        lines = [*new.values(), *filter(None, map(self._troubles.ending, sorted(over)))]
        if lines and not self._deliver(lines):
            return True
        if new or over:
            self._told = (self._told | set(new)) - over
            with suppress(SQLAlchemyError):  # the news may be that the database is away
                self._record(lines)
        self.problem = ""
        return bool(lines)

    def _deliver(self, lines: list[str]) -> bool:
        title = f"Pitwatch: {lines[0].partition(':')[0] if len(lines) == 1 else f'{len(lines)} notices'}"
        rest = [f"And {len(lines) - MAX_LINES} more."] if len(lines) > MAX_LINES else []
        if self._send(title, "\n".join(lines[:MAX_LINES] + rest)):
            return True
        if not self.problem:
            log.warning("notify[%d] cannot be reached; still trying.", self._number)
        self.problem = f"Notifications are not reaching recipient {self._number}"
        return False

    def _record(self, lines: list[str]) -> None:
        with writing(self._engine) as db:
            db.execute(notified.delete().filter_by(recipient=self._id))
            if self._told:
                db.execute(
                    notified.insert(), [{"recipient": self._id, "subject": each} for each in self._told]
                )
            if lines:
                detail = " ".join(lines[:MAX_LINES])
                audit_log.record(db, audit_log.THE_HUB, "notify", f"recipient {self._number}", detail)
