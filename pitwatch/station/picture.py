"""Sending the hub a picture of the table as it is now. It is not evidence, so it is tried only once."""

import logging
import threading
from datetime import datetime
from http.client import HTTPException

from pitwatch.station.uploader import HubClient, RefusedError
from pitwatch.video.pictures import still
from vision.camera.frames import Frame

log = logging.getLogger(__name__)

RECENT = 5.0  # seconds


class PictureSender:
    def __init__(self, hub: HubClient | None, table: str, journal: str) -> None:
        self._hub, self._table, self._journal = hub, table, journal
        self._sending = threading.Lock()

    def obstacle(self, age: float) -> str:
        """Why none can be sent, when the latest frame is this old."""
        if not self._hub:
            return "This table's settings name no hub to send a picture to."
        return "The camera is giving no picture." if age > RECENT else ""

    def send(self, frame: Frame, utc: datetime) -> None:
        """On a thread, so that watching never waits. One that is on its way serves for all who ask."""
        if self._hub and self._sending.acquire(blocking=False):
            threading.Thread(target=self._put, args=(self._hub, frame, utc), daemon=True).start()

    def _put(self, hub: HubClient, frame: Frame, utc: datetime) -> None:
        try:
            picture = still(frame, self._table, utc)
            hub.put(f"{self._journal}/picture", picture, len(picture))
        except (OSError, HTTPException, RefusedError) as error:
            log.warning("A picture did not reach the hub: %s", error)
        finally:
            self._sending.release()
