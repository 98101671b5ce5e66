"""A hub that can say whether it is still working, for a watchdog."""

import ssl
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from pitwatch.hub.server import Hub

_PATIENCE = 15.0  # seconds


class SupervisedHub(Hub):
    _polls = -1

    def is_working(self) -> bool:
        """Whether the intake has turned since the last call, and the web server answers.

        A hub that waits for its database or broker is working: a restart would mend neither.
        """
        before, self._polls = self._polls, self.intake.connection.inbox.polls
        return (self._polls != before or bool(self.intake.problem)) and self._answers()

    def _answers(self) -> bool:
        url = urlsplit(self.url)
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(url.hostname or "", url.hostname or "")
        # The listener is our own and nothing secret is sent, so its certificate need not name this address.
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
        line = (
            HTTPSConnection(host, url.port, timeout=_PATIENCE, context=trusting)
            if url.scheme == "https"
            else HTTPConnection(host, url.port, _PATIENCE)
        )
        try:
            with closing(line):
                line.request("GET", "/health")
                line.getresponse().read()
        except (OSError, HTTPException):
            return False
        return True
