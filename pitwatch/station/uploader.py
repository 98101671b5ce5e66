"""Takes checkpoints, stills, exports and unsealed shoe reads to the hub, on a thread of its own."""

import base64
import logging
import shutil
import ssl
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from time import monotonic
from typing import BinaryIO, NamedTuple, Self
from urllib.parse import urlsplit

import av

from pitwatch.errors import InputError
from pitwatch.export import export
from pitwatch.files import read_text
from pitwatch.messaging.connection import tls_context
from pitwatch.records.archive import Archive, media
from pitwatch.records.chain import Row
from pitwatch.records.journal import Journal
from pitwatch.records.replay import READS
from pitwatch.records.sync import BATCH, ROUTE, Held, Sync
from pitwatch.records.verify import TamperError, file_problem
from pitwatch.station.config import HubLink

log = logging.getLogger(__name__)

SYNC_EVERY = 30.0  # seconds
RETRY, RETRY_ITEM = 3.0, 120.0
VIDEO_WAIT = 15.0  # seconds for the last segment of a round to be closed
FAREWELL = 15.0


class RefusedError(Exception):
    """The hub will not take this one thing."""


class Greeting(NamedTuple):
    status: int  # 422 for a good login, since nothing was sent with it
    time: datetime | None  # by the hub's clock, to the second
    certified_until: datetime | None


class HubClient:
    """Speaks to the configured address alone: it knows no proxy and follows no redirect."""

    def __init__(self, link: HubLink, table: str) -> None:
        self._address, self._table = urlsplit(link.url), table
        self._tls = tls_context(link.ca_file) if self._address.scheme == "https" else None
        login = f"{table}:{read_text(link.password_file, 4096).strip()}"
        self._headers = {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}

    def put(self, path: str, body: bytes | BinaryIO, size: int) -> bytes:
        with closing(self._line(60)) as line:
            self._request(line, path, body, size)
            response = line.getresponse()
            text = response.read(4096)
        if response.status in (409, 413, 422):
            raise RefusedError(f"the hub refuses it: {text.decode(errors='replace')[:200]}")
        if response.status != 200:
            raise OSError(
                "it refuses this table's login" if response.status == 401 else f"HTTP {response.status}"
            )
        return text

    def greet(self, timeout: float) -> Greeting:
        """Try the login with an empty upload, which changes nothing."""
        with closing(self._line(timeout)) as line:
            self._request(line, "greeting", b"", 0)
            certificate = line.sock.getpeercert() if isinstance(line.sock, ssl.SSLSocket) else None
            response = line.getresponse()
        date, end = response.getheader("Date"), (certificate or {}).get("notAfter")
        return Greeting(
            response.status,
            parsedate_to_datetime(date) if date else None,
            datetime.fromtimestamp(ssl.cert_time_to_seconds(str(end)), UTC) if end else None,
        )

    def _line(self, timeout: float) -> HTTPConnection:
        host, port = self._address.hostname or "", self._address.port
        if self._tls:
            return HTTPSConnection(host, port, timeout=timeout, context=self._tls)
        return HTTPConnection(host, port, timeout)

    def _request(self, line: HTTPConnection, path: str, body: bytes | BinaryIO, size: int) -> None:
        route = f"{self._address.path.rstrip('/')}{ROUTE}/{self._table}/{path}"
        line.request("PUT", route, body, self._headers | {"Content-Length": str(size)})


class Uploader:
    """What is to go is listed in the journal's `uploads`, and leaves that list only once the hub has it."""

    def __init__(self, journal: Journal, client: HubClient, *, has_video: bool) -> None:
        self._journal, self._client, self._has_video = journal, client, has_video
        self.is_awaited: Callable[[], bool] = lambda: False  # whether a stop should go on waiting for it
        self._held: Held | None = None
        self._sync_due, self._answered, self._absence = 0.0, 0.0, ""
        self._first_tried: dict[int, float] = {}
        self._failures: dict[
            int, tuple[float, str]
        ] = {}  # when to try a record again, and why; 0 is the sync
        self._damage = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="uploader", daemon=True)

    def __enter__(self) -> Self:
        for leftover in self._journal.video.glob(".export-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        deadline = monotonic() + (1 if self._absence else FAREWELL)
        while self._thread.is_alive() and (self.is_awaited() or monotonic() < deadline):
            self._thread.join(0.1)
        if left := self._journal.highest("SELECT count(*) FROM uploads"):
            log.warning(
                "%d uploads have not gone to the hub; they go at the next start. %s", left, self.problem
            )

    @property
    def problem(self) -> str:
        return self._absence or next((why for _, why in list(self._failures.values())), self._damage)

    @property
    def recent_answer(self) -> Held | None:
        """The hub's last word, unless it has been out of reach since."""
        return self._held if monotonic() - self._answered < 2 * SYNC_EVERY else None

    def nudge(self) -> None:
        """Speak to the hub soon, which then repeats any command that this table has missed."""
        self._sync_due = 0.0

    def _work(self) -> None:
        while True:
            is_last = self._stopping.is_set()
            try:
                with Archive(self._journal.path) as archive:
                    self._sync(archive, is_last)
                    while self._upload_next(archive, is_last):
                        self._sync(archive, is_last=False)
                self._absence = ""
            except (OSError, HTTPException, InputError, ValueError) as error:
                cause = (
                    type(error).__name__
                    if isinstance(error, ValueError) and not isinstance(error, OSError)
                    else error
                )
                self._absence = (
                    f"Evidence cannot go to the hub ({getattr(error, 'strerror', None) or cause})."
                )
                self._held = None
            if is_last:
                return
            self._stopping.wait(RETRY if self._absence else 0.25)

    def _sync(self, archive: Archive, is_last: bool) -> None:
        if self._failures.get(0, (0.0,))[0] > monotonic():
            return
        sync = Sync(key=archive.key, holds=sorted(archive.holds()))
        if not self._held and not self._tell(archive, sync):
            return
        while self._held:
            # The newest checkpoint gives way to the next write, so it goes only when a word is due anyway.
            is_due = is_last or monotonic() >= self._sync_due
            sync.checkpoints = archive.checkpoints(self._held.checkpoint + 1, BATCH)[: None if is_due else -1]
            rounds = archive.query(
                "SELECT round, body FROM records INDEXED BY records_by_round WHERE round > ? AND round <= ?"
                " AND kind = 'dealt' AND body IS NOT NULL ORDER BY round LIMIT ?",
                *(self._held.unsealed, archive.unsealed(), BATCH),
            )
            sync.unsealed = {number: READS.validate_json(body) for number, body in rounds}
            if not (is_due or sync.checkpoints or sync.unsealed) or not self._tell(archive, sync):
                return
            self._sync_due, is_last = monotonic() + SYNC_EVERY, False

    def _tell(self, archive: Archive, sync: Sync) -> bool:
        body = sync.model_dump_json().encode()
        try:
            self._held = Held.model_validate_json(self._client.put(archive.id, body, len(body)))
            self._answered = monotonic()
        except RefusedError as error:
            self._failures[0] = monotonic() + RETRY_ITEM, f"A checkpoint has not gone: {error}"
            return False
        self._failures.pop(0, None)
        if self._held.checkpoint > archive.highest("SELECT max(number) FROM records"):
            self._damage = (
                f"The journal has been cut off: the hub has seen it reach record {self._held.checkpoint}."
            )
        return True

    def _upload_next(self, archive: Archive, is_last: bool) -> bool:
        sql = "SELECT record FROM uploads JOIN records ON number = record ORDER BY kind != 'still', record"
        for [number] in archive.query(sql):
            row = next(archive.rows(first=number, last=number), None)
            if not row or self._failures.get(number, (0.0,))[0] > monotonic():
                continue
            if row.kind == "request" and row.body and not self._is_ready(archive, row, is_last):
                continue
            try:
                self._upload(archive, row)
            except (RefusedError, TamperError, InputError, av.FFmpegError) as error:
                self._failures[number] = monotonic() + RETRY_ITEM, f"Round {row.round} has not gone: {error}"
                return True
            self._failures.pop(number, None)
            self._first_tried.pop(number, None)
            if not self._tick_off(number):
                self._failures[number] = monotonic() + RETRY_ITEM, self._journal.problem
            return True
        return False

    def _tick_off(self, record: int) -> bool:
        sql = "DELETE FROM uploads WHERE record = ?"
        return self._journal.write(lambda: self._journal.db.execute(sql, (record,)), durable=False)

    def _is_ready(self, archive: Archive, row: Row, is_last: bool) -> bool:
        if not (place := archive.span(row.round or 0)):
            return False  # it is still being played
        last, span = archive.latest("video"), place[1]
        is_filmed = last and (media(last).run, media(last).end) >= (span.run, span.end - 0.5)
        waited = monotonic() - self._first_tried.setdefault(row.number, monotonic())
        return bool(is_filmed or is_last or not self._has_video or waited > VIDEO_WAIT)

    def _upload(self, archive: Archive, row: Row) -> None:
        place = f"{archive.id}/{row.round}"
        if row.body and row.kind == "request":
            archive.video.mkdir(mode=0o700, exist_ok=True)
            path = archive.video / ".export.zip"
            try:
                problems = export(archive, self._journal.signer, row.round or 0, path).problems
                self._damage = next(iter(problems), self._damage)
                self._send(f"{place}/export", path)
            finally:
                with suppress(OSError):
                    path.unlink()
        elif row.body and not (problem := file_problem(archive, row)):
            alert = str(media(row).alert).rpartition("-")[2]
            self._send(f"{place}/stills/{alert}", archive.video / media(row).file)
        elif row.body:
            self._damage = problem

    def _send(self, route: str, path: Path) -> None:
        with path.open("rb") as file:
            self._client.put(route, file, path.stat().st_size)
