"""What is wrong between a client and its broker, in words that name the cause."""

import logging
import math
import ssl
from datetime import UTC, datetime
from time import monotonic

log = logging.getLogger(__name__)

TWIN = "keeps dropping this connection; a second device probably has the same id"
NO_RETAIN = "has retained messages turned off, so whoever connects later sees no felt and no last will"
BRIEF = 20.0  # seconds: a connection that is dropped sooner was not lost by chance

_DROPS = 3
_OUT_OF_DATE = {9: "is not valid yet", 10: "has expired"}  # by OpenSSL's codes


def unreachable(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        if state := _OUT_OF_DATE.get(error.verify_code):
            return f"has a certificate that {state}, going by this device's date of {datetime.now(UTC):%F}"
        return f"has a certificate that cannot be trusted ({error.verify_message})"
    return f"cannot be reached ({getattr(error, 'strerror', None) or error})"


class Faults:
    """`problem` is always the latest cause. Each is logged once, until the broker is back."""

    def __init__(self, host: str, port: int) -> None:
        self.name = f"The broker at {host}:{port}"
        self._cause, self._drops, self._twin_until = "", 0, -math.inf
        self._logged: set[str] = set()

    @property
    def problem(self) -> str:
        cause = TWIN if monotonic() < self._twin_until else self._cause
        return cause and f"{self.name} {cause}"

    def failed(self, cause: str) -> None:
        """An attempt to connect or to subscribe has."""
        self._drops, self._twin_until = 0, -math.inf
        self._note(cause)

    def dropped(self, reason: str, lasted: float, *, was_busy: bool) -> None:
        """Two clients with one id throw each other off in turn, and not every broker says so."""
        self._drops = 0 if lasted > BRIEF else self._drops + (not was_busy)
        if reason == "Session taken over" or self._drops >= _DROPS:
            self._twin_until = monotonic() + BRIEF
        self._note(f"ended the connection ({reason})" if reason else "went away")

    def recovered(self) -> None:
        self._cause = ""
        if self._logged and not self.problem:
            log.info("The broker is back.")
            self._logged.clear()

    def _note(self, cause: str) -> None:
        self._cause = cause
        if self.problem not in self._logged:
            self._logged.add(self.problem)
            log.warning("%s; still trying.", self.problem)
