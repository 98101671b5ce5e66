"""Limiting guesses at passwords."""

import threading
from collections import deque
from time import monotonic

WINDOW = 300.0  # seconds
FOR_A_NAME = 5
FOR_AN_ADDRESS = 20


class Attempts:
    """An attempt counts as failed until it is forgiven, so that many at once gain nothing."""

    def __init__(self) -> None:
        self._failed: deque[tuple[float, str, str]] = deque()
        self._lock = threading.Lock()

    def allow(self, name: str, address: str) -> bool:
        with self._lock:
            while self._failed and monotonic() - self._failed[0][0] > WINDOW:
                self._failed.popleft()
            on_name = sum(tried == name for _, tried, _ in self._failed)
            from_address = sum(source == address for _, _, source in self._failed)
            if on_name >= FOR_A_NAME or from_address >= FOR_AN_ADDRESS:
                return False
            self._failed.append((monotonic(), name, address))
            return True

    def forgive(self, name: str, address: str) -> None:
        with self._lock:
            self._failed = deque(attempt for attempt in self._failed if attempt[1:] != (name, address))
