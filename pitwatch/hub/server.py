"""Starting and stopping the hub."""

import ipaddress
import os
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import uvicorn

from pitwatch.errors import InputError
from pitwatch.hub.database import open_database
from pitwatch.hub.feed import Feed
from pitwatch.hub.floor import Floor
from pitwatch.hub.intake import Intake
from pitwatch.hub.store import Store
from pitwatch.hub.web import create_app
from pitwatch.messaging.settings import Broker

_BROKER_WAIT = 5.0


class Hub:
    """`with Hub(broker, database) as hub:` serves `hub.url` from background threads. Port 0 is any free one.

    By then the hub has subscribed, unless the broker is away.
    """

    url: str

    def __init__(self, broker: Broker, database: str | Path, host: str = "127.0.0.1", port: int = 0) -> None:
        self._broker, self._database, self._address = broker, database, (host, port)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            listener = stack.enter_context(_listen(*self._address))
            engine = open_database(self._database)
            stack.callback(engine.dispose)
            store, stopping = Store(engine), threading.Event()
            floor = Floor(store.table_names())
            intake = Intake(self._broker, store, floor)
            connection = stack.enter_context(intake.connection)
            _in_thread(stack, lambda: intake.run(stopping), stopping.set)
            self._serve(stack, listener, Feed(store, floor, intake, stopping))
            for _ in range(round(_BROKER_WAIT / 0.05)):
                if connection.ready.wait(0.05) or connection.problem:
                    break
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _serve(self, stack: ExitStack, listener: socket.socket, feed: Feed) -> None:
        address, port = listener.getsockname()[:2]
        host = f"[{address}]" if ":" in address else address
        self.url = f"http://{host}:{port}/"
        is_local = ipaddress.ip_address(address).is_loopback
        app = create_app(feed, [host, "localhost", self._address[0]] if is_local else ["*"])
        server = uvicorn.Server(
            uvicorn.Config(
                app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2
            )
        )

        def stop() -> None:
            feed.stopping.set()  # which ends the displays' streams
            server.should_exit = True

        _in_thread(stack, lambda: server.run([listener]), stop)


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
