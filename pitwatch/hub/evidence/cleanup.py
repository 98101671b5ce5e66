"""The hub's thread that counts the time it has run, and lets evidence expire by that."""

import logging
import threading
from time import monotonic

from sqlalchemy.exc import SQLAlchemyError

from pitwatch.hub.evidence import ages
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.storage.database import writing

log = logging.getLogger(__name__)

EVERY = 60.0  # seconds


def clean_up(evidence: Evidence, stopping: threading.Event) -> None:
    counted = monotonic()
    while not stopping.wait(EVERY):
        try:
            with writing(evidence.engine, flush=False) as db:
                ages.add_run_time(db, seconds := int(monotonic() - counted))
            counted += seconds
            evidence.expire()
        except SQLAlchemyError:
            pass  # the intake reports a database that is away
        except OSError as error:
            log.warning("Expired evidence cannot be deleted (%s).", error)
