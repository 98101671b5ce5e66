"""The serial loop: listens to one port, and outlives its being unplugged."""

import errno
import re
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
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
_GREETING = 0.3  # seconds that a serial server has to turn us away, before its port counts as open
_IN_USE = re.compile(rb"(port|device|line)[ -~]{0,40}(in use|busy)|already in use", re.IGNORECASE)
_NO_DEVICE = re.compile(rb"device open failure|(unable|failed) to open|could not open", re.IGNORECASE)
_HINTS = {
    errno.ENOENT: "no such port; `pitwatch shoe ports` lists them",
    errno.EACCES: "permission denied; add this user to the dialout group and log in again",
    errno.EAGAIN: "another program has it open",
    errno.EBUSY: "another program has it open",
    errno.ENOTTY: "not a serial port",
}


class PortError(Exception):
    """A port cannot be opened. The message names it and the cause."""


class _TurnedAwayError(PortError):
    """A serial server took the connection, but does not pass the shoe on."""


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
        self._refusal = ""
        self._port: serial.SerialBase | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="shoe", daemon=True)

    def open(self) -> None:
        """Raise PortError now if the port is not there. Without this, `start` waits for it to appear."""
        try:
            port = serial.serial_for_url(
                self._address, self._baud, timeout=_POLL, exclusive=True, do_not_open=True
            )
            if self._is_remote:  # opening would throw away a quick server's first words
                port.reset_input_buffer = lambda: None  # type: ignore[method-assign]
            port.open()
        except (*_LOSSES, ValueError) as error:
            raise PortError(f"{self._address}: {_cause(error)}") from None
        self._port = port
        _keep_alive(port)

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

    @property
    def _is_remote(self) -> bool:
        return self._address.lower().startswith(("socket://", "rfc2217://"))

    def _run(self) -> None:
        wait, longest = _RETRIES
        while not self._stopping.is_set():
            try:
                if self._port is None:
                    self.open()
                # One that has turned us away gets longer, so that it does not look well between attempts.
                self._listen(longest if self._refusal else _GREETING)
            except _TurnedAwayError as error:
                if str(error) != self._refusal:
                    self._ok, self._refusal = None, str(error)  # news even after an absence
                self._report(False, str(error))
            except PortError as error:
                wait = _RETRIES[0] if self._ok else wait
                self._report(False, str(error))
            finally:
                self._close()
            self._stopping.wait(wait)
            wait = min(2 * wait, longest)

    def _listen(self, patience: float) -> None:
        is_first = self._is_remote
        trusted = monotonic() + (patience if is_first else 0)
        while not self._stopping.is_set():
            if monotonic() >= trusted:
                self._report(True, "")
            data, is_lost = self._read(linger=is_first)
            if is_first and (cause := _refusal(data, is_lost and not self._ok)):
                raise _TurnedAwayError(f"{self._address}: {cause}")
            if data:  # also the last bytes before a loss
                is_first = False
                self._report(True, "")
                self._on_bytes(data)
            if is_lost:
                raise PortError(f"{self._address}: unplugged or disconnected")

    def _read(self, *, linger: bool) -> tuple[bytes, bool]:
        """What has come, and whether the port is lost. To `linger` is to wait for the rest of a sentence."""
        data, port = bytearray(), self._port
        assert port
        try:
            data += port.read(1)
            while len(data) < _LARGEST_READ and (waiting := port.in_waiting):  # type: ignore[attr-defined]
                data += port.read(waiting)
            for _ in range(200 if linger and data else 0):
                if not (more := port.read(1)):
                    break
                data += more
        except _LOSSES:
            return bytes(data), True
        return bytes(data), False

    def _report(self, ok: bool, reason: str) -> None:
        if ok != self._ok:
            self._ok, self._refusal = ok, "" if ok else self._refusal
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


def _refusal(first_words: bytes, has_hung_up: bool) -> str:
    """Why a serial server turns us away, if it does. Its words are not quoted: a card could be among them."""
    if _IN_USE.search(first_words):
        return "the serial server says that its port is in use; another program is connected to it"
    if _NO_DEVICE.search(first_words):
        return "the serial server cannot open its own port; check its cable and settings"
    if has_hung_up and not first_words:
        return "the serial server hangs up at once; its port is probably in use by another program"
    return ""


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
