"""Starting and stopping a hub."""

import ipaddress
import logging
import os
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Self

import uvicorn
from fastapi import FastAPI

from pitwatch.errors import InputError
from pitwatch.files import file_errors
from pitwatch.hub.access.accounts import Accounts
from pitwatch.hub.config import Site, Tls
from pitwatch.hub.evidence.cleanup import clean_up
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.ingest.intake import Intake
from pitwatch.hub.notifications.notifier import Notifier
from pitwatch.hub.notifications.troubles import Troubles
from pitwatch.hub.pit import known_tables
from pitwatch.hub.pit.broadcast import Broadcast
from pitwatch.hub.pit.feed import Feed
from pitwatch.hub.pit.floor import Floor
from pitwatch.hub.shoes.index import ShoeIndex
from pitwatch.hub.storage.database import open_database
from pitwatch.hub.storage.store import Store
from pitwatch.hub.web.app import create_app
from pitwatch.hub.web.attempts import Attempts
from pitwatch.hub.web.console import Console
from pitwatch.messaging.settings import Broker

log = logging.getLogger(__name__)

_BROKER_WAIT = 5.0


class Hub:
    """`with Hub(broker, database) as hub:` serves `hub.url` from background threads. Port 0 is any free one.

    By then the hub has subscribed, unless the broker is away. A `demo` takes every visitor for surveillance.
    """

    url: str
    evidence: Evidence
    intake: Intake

    def __init__(
        self,
        broker: Broker,
        database: str | Path,
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        site: Site | None = None,
        demo: bool = False,
    ) -> None:
        self._broker, self._database, self._address = broker, database, (host, port)
        self._site, self._demo = site or Site(), demo

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            listener = stack.enter_context(_listen(*self._address))
            hosts = self._hosts(listener)
            stopping = threading.Event()
            console = self._assemble(stack, stopping)
            connection = stack.enter_context(console.intake.connection)
            _in_thread(stack, lambda: console.intake.run(stopping), stopping.set)
            _in_thread(stack, console.broadcast.run, stopping.set)
            _in_thread(stack, lambda: clean_up(self.evidence, stopping), stopping.set)
            _in_thread(stack, lambda: console.shoes.run(stopping), stopping.set)
            self._serve(stack, listener, create_app(console, hosts), stopping)
            if not self._demo and not console.accounts.all():
                log.warning("Nobody can sign in yet. Add a login with `pitwatch users add`.")
            for _ in range(round(_BROKER_WAIT / 0.05)):
                if connection.ready.wait(0.05) or connection.problem:
                    break
            _notify(stack, console, stopping)
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _hosts(self, listener: socket.socket) -> list[str]:
        """The names that the page may answer to. Beyond loopback, its certificate sees to that."""
        address, port = listener.getsockname()[:2]
        host = f"[{address}]" if ":" in address else address
        is_local, tls = ipaddress.ip_address(address).is_loopback, self._site.tls
        if self._demo and not is_local:
            raise InputError("the demo has no login, so it is served on loopback only")
        if not tls and not is_local:
            raise InputError(
                f"to serve on {host}, set [tls] certificate and key: passwords cross the network"
            )
        if tls:
            _check_certificate(tls)
        self.url = f"{'https' if tls else 'http'}://{host}:{port}/"
        return ["*"] if tls else [host, "localhost", self._address[0]]

    def _assemble(self, stack: ExitStack, stopping: threading.Event) -> Console:
        site, engine = self._site, open_database(self._database)
        stack.callback(engine.dispose)
        floor = Floor(known_tables.names(engine), site.pit_of)
        floor.retire_only(known_tables.retired(engine))
        floor.put_in_shadow(known_tables.in_shadow(engine))
        store = Store(engine, floor.game_at)
        self.intake = intake = Intake(self._broker, store, floor)
        feed = Feed(store, floor, intake, site.escalate_after)
        beside = Path() if "://" in str(self._database) else Path(self._database).parent
        self.evidence = Evidence(
            engine,
            site.evidence or beside / "evidence",
            intake.send,
            site.keep_evidence_days,
            intake.commands.give,
        )
        broadcast = Broadcast(feed, floor, stopping)
        return Console(
            site,
            self._demo,
            store,
            floor,
            intake,
            feed,
            broadcast,
            Accounts(engine),
            Attempts(),
            self.evidence,
            ShoeIndex(engine, site.games),
        )

    def _serve(
        self, stack: ExitStack, listener: socket.socket, app: FastAPI, stopping: threading.Event
    ) -> None:
        tls = self._site.tls
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            timeout_graceful_shutdown=2,
            proxy_headers=False,  # or a caller could choose the address that is logged and limited
            ssl_certfile=tls.certificate if tls else None,
            ssl_keyfile=tls.key if tls else None,
        )
        server = uvicorn.Server(config)

        def stop() -> None:
            stopping.set()  # which ends the displays' streams
            server.should_exit = True

        _in_thread(stack, lambda: server.run([listener]), stop)


def _notify(stack: ExitStack, console: Console, stopping: threading.Event) -> None:
    site, notifiers = console.site, []
    for number, recipient in enumerate(site.notify, 1):
        troubles = Troubles(console.feed, console.floor, site.zone, site.notify_blind_after)
        notifiers.append(notifier := Notifier(console.store.engine, recipient, number, troubles))
        _in_thread(stack, partial(notifier.run, stopping), stopping.set)
    console.feed.notify_problem = lambda: next((each.problem for each in notifiers if each.problem), "")


def _check_certificate(tls: Tls) -> None:
    for path in (tls.certificate, tls.key):
        with file_errors(path):
            path.open("rb").close()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(tls.certificate, tls.key, password="")
    except ssl.SSLError:
        cause = "not a PEM certificate with its own key, which must have no passphrase"
        raise InputError(f"{tls.certificate} and {tls.key}: {cause}") from None


def _in_thread(stack: ExitStack, run: Callable[[], None], stop: Callable[[], None]) -> None:
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    stack.callback(thread.join)
    stack.callback(stop)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "no such address on this machine"
        raise InputError(f"cannot serve on {host}:{port}: {cause}") from None
