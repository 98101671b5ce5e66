"""The serial loop: listens to one port, and outlives its being unplugged."""

import errno
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import serial
from serial.tools.list_ports import comports

if sys.platform == "win32":
    _LOSSES: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    _LOSSES = (OSError, termios.error)  # SerialException is an OSError

_POLL = 0.1  # seconds; how soon a stop is noticed
_RETRIES = (0.1, 2.0)  # the first wait before reopening, and the longest
_LARGEST_READ = 4096
_HINTS = {
    errno.ENOENT: "no such port; `pitwatch shoe ports` lists them",
    errno.EACCES: "permission denied; add this user to the dialout group and log in again",
    errno.EAGAIN: "another program has it open",
    errno.EBUSY: "another program has it open",
    errno.ENOTTY: "not a serial port",
}


class PortError(Exception):
    """A port cannot be opened. The message names it and the cause."""


class ShoePort:
    """Reads a port on a thread of its own between `start` and `stop`, or inside `with`.

    `on_bytes` gets each read. `on_status(ok, reason)` is called when the port comes up and when it goes
    down; what the shoe sent in between is lost. Both run on the port's thread. Nothing is ever written.
    """

    def __init__(
        self,
        address: str,
        baud: int,
        on_bytes: Callable[[bytes], None],
        on_status: Callable[[bool, str], None],
    ) -> None:
        self._address, self._baud = address, baud
        self._on_bytes, self._on_status = on_bytes, on_status
        self._ok: bool | None = None
        self._port: serial.SerialBase | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="shoe", daemon=True)

    def open(self) -> None:
        """Raise PortError now if the port is not there. Without this, `start` waits for it to appear."""
        try:
            self._port = serial.serial_for_url(self._address, self._baud, timeout=_POLL, exclusive=True)
        except (*_LOSSES, ValueError) as error:
            raise PortError(f"{self._address}: {_cause(error)}") from None
        _keep_alive(self._port)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(1)  # a connection attempt can take longer, and then ends by itself
        else:
            self._close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _run(self) -> None:
        wait, longest = _RETRIES
        while not self._stopping.is_set():
            try:
                if self._port is None:
                    self.open()
                wait = _RETRIES[0]
                self._report(True, "")
                self._listen()
            except PortError as error:
                self._report(False, str(error))
            finally:
                self._close()
            self._stopping.wait(wait)
            wait = min(2 * wait, longest)

    def _listen(self) -> None:
        port = self._port
        while port and not self._stopping.is_set():
            data = bytearray()
            try:
                data += port.read(1)
                while len(data) < _LARGEST_READ and (waiting := port.in_waiting):  # type: ignore[attr-defined]
                    data += port.read(waiting)
            except _LOSSES:
                raise PortError(f"{self._address}: unplugged or disconnected") from None
            finally:
                if data:  # also the last bytes before a loss
                    self._on_bytes(bytes(data))

    def _report(self, ok: bool, reason: str) -> None:
        if ok != self._ok:
            self._ok = ok
            self._on_status(ok, reason)

    def _close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(*_LOSSES):
                port.close()


class PortInfo(NamedTuple):
    device: str
    stable: str  # a name that survives replugging, where the system has one
    description: str


def list_ports(links: Path = Path("/dev/serial")) -> list[PortInfo]:
    """This machine's serial ports."""
    # Adapters with no serial number have only a name by path; the one by id wins.
    names = {link.resolve(): str(link) for kind in ("by-path", "by-id") for link in links.glob(f"{kind}/*")}
    return [
        PortInfo(port.device, names.get(Path(port.device), port.device), port.description)
        for port in sorted(comports())
    ]


def _cause(error: BaseException) -> str:
    inner = error.__context__ or error  # pyserial wraps what the system said
    if inner.args and inner.args[0] in _HINTS:
        return _HINTS[inner.args[0]]
    if isinstance(inner, TypeError | KeyError):  # how pyserial fails on a URL without a port
        return "not a port's address; write it as in socket://192.0.2.7:4001"
    return getattr(inner, "strerror", None) or str(inner)


def _keep_alive(port: serial.SerialBase) -> None:
    """A shoe may be silent for hours, so only TCP's probes can tell that a device server has gone."""
    link = getattr(port, "_socket", None)
    if isinstance(link, socket.socket):
        link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in {"TCP_KEEPIDLE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}.items():
            if hasattr(socket, name):
                link.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
