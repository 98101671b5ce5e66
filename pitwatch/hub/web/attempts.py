"""Limiting guesses at passwords."""

import threading
from collections.abc import Callable
from time import monotonic

from pitwatch.hub.access.accounts import User

WINDOW = 300.0  # seconds
FOR_A_NAME = 5
FOR_AN_ADDRESS = 20


class TooManyAttemptsError(Exception):
    """The password was not looked at."""


class Attempts:
    """Passwords are checked one at a time, so a flood of guesses gains nothing and starves no display."""

    def __init__(self) -> None:
        self._failed: list[tuple[float, str, str]] = []
        self._turn = threading.Lock()

    def make(self, name: str, address: str, check: Callable[[], User | None]) -> User | None:
        self._refuse_if_spent(name, address)  # without waiting for a turn
        with self._turn:
            self._refuse_if_spent(name, address)
            if user := check():
                self._failed = [attempt for attempt in self._recent() if attempt[1:] != (name, address)]
            else:
                self._failed = [*self._recent(), (monotonic(), name, address)]
            return user

    def _refuse_if_spent(self, name: str, address: str) -> None:
        recent = self._recent()
        on_name = sum(tried == name for _, tried, _ in recent)
        if on_name >= FOR_A_NAME or sum(source == address for _, _, source in recent) >= FOR_AN_ADDRESS:
            raise TooManyAttemptsError

    def _recent(self) -> list[tuple[float, str, str]]:
        return [attempt for attempt in self._failed if monotonic() - attempt[0] < WINDOW]
