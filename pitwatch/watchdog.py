"""Telling systemd that a service is ready, and that it is still working. Without systemd it does nothing."""

import os
import socket
import threading
from contextlib import suppress
from time import monotonic
from typing import Self


class Watchdog:
    """Call `feed` from the loop whose life it stands for. The first call says that the service is ready.

    Once any thread has died of an exception it can no longer be fed, so that the service is restarted.
    """

    def __init__(self) -> None:
        address, limit = os.environ.get("NOTIFY_SOCKET", ""), os.environ.get("WATCHDOG_USEC", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self.interval = int(limit) / 4e6 if address and limit.isdecimal() and int(limit) else None  # seconds
        self._is_ready = self._is_maimed = False
        self._due = 0.0

    def __enter__(self) -> Self:
        self._report_death, threading.excepthook = threading.excepthook, self._on_death
        return self

    def __exit__(self, *_: object) -> None:
        threading.excepthook = self._report_death

    def feed(self) -> None:
        if not self._is_ready:
            self._is_ready = self._tell("READY=1")
        if self.interval and not self._is_maimed and monotonic() >= self._due:
            self._due = monotonic() + self.interval
            self._tell("WATCHDOG=1")

    def _on_death(self, death: threading.ExceptHookArgs) -> None:
        self._is_maimed = True
        self._report_death(death)

    def _tell(self, news: str) -> bool:
        if not self._address:
            return True
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.sendto(news.encode(), socket.MSG_DONTWAIT, self._address)
            return True
        return False
