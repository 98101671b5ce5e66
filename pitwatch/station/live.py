"""The live station: one loop that takes a frame, judges, records and publishes."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from time import monotonic

from pitwatch.errors import InputError
from pitwatch.messaging.connection import Connection
from pitwatch.messaging.payloads import MAX_RESEND, Resend, Shuffle
from pitwatch.messaging.topics import encode
from pitwatch.records.journal import Journal
from pitwatch.records.outbox import Outbox
from pitwatch.shoes import load_decoder
from pitwatch.station.camera import Camera, fit
from pitwatch.station.config import ShoeConfig, TableConfig
from pitwatch.station.courier import Courier
from pitwatch.station.pipeline import MakeTracker, MakeWatcher, Pipeline, card_watcher
from pitwatch.station.scribe import Scribe
from pitwatch.station.status import Status
from shoe_driver import baud_rate
from shoe_driver.log import Read
from shoe_driver.port import PortError, ShoePort
from table_state.events import Event, RoundEnded, RoundStarted
from table_state.felt import Felt
from table_state.observations import Sensor, Shuffled
from table_state.tracker import Tracker
from vision.frames import Frame

log = logging.getLogger(__name__)

_WAIT = 0.1  # seconds for a frame, before attending to everything else


class Station:
    """Watches one table from `run` until `stop`, or until its frames end.

    `frames` takes the place of the configured camera. Their times are then the station's clock, unless
    `clock` gives the one that stamps them. The shoe's port is open before the first frame is asked for.
    `on_event` gets each event once it is in the journal.
    """

    def __init__(
        self,
        config: TableConfig,
        *,
        frames: Iterable[Frame] | None = None,
        clock: Callable[[], float] | None = None,
        on_event: Callable[[Event], object] = lambda event: None,
        make_watcher: MakeWatcher = card_watcher,
        make_tracker: MakeTracker = Tracker,
    ) -> None:
        source = config.camera if frames is None else frames
        if source is None:
            raise ValueError("a station needs a camera or frames")
        start = monotonic()
        self._clock: Callable[[], float] = clock or (
            (lambda: monotonic() - start) if frames is None else (lambda: self._camera.newest)
        )
        self._camera: Camera = Camera(source, config.layout.image_size, self._clock)
        self._config, self._on_event = config, on_event
        self._make_watcher, self._make_tracker = make_watcher, make_tracker
        self._decoder = load_decoder(config.shoe.protocol, config.shoe.codes) if config.shoe else None
        self._stopping = False
        self._round: int | None = None

    def stop(self) -> None:
        """Ask `run` to return. Safe from any thread and from a signal handler."""
        self._stopping = True

    def run(self) -> None:
        """Raises InputError for anything missing or broken at the start. A broker may be away."""
        table = self._config.table
        with ExitStack() as stack:
            connection = Connection(
                self._config.broker, f"pitwatch-table-{table}", {(table, "commands"): 1}, will=table
            )
            journal = stack.enter_context(Journal(self._config.journal, table))
            port = self._config.shoe and self._open_shoe(self._config.shoe, stack)
            stack.enter_context(self._camera)
            if not (first := self._first_frame()):
                return
            self._assemble(journal, connection, first)
            if port:
                self._pipeline.hear(Sensor(first.time, "shoe", True))
                port.start()
            stack.enter_context(connection)
            log.info("Watching table %s; its journal is %s.", table, journal.path)
            try:
                self._watch(first)
            finally:
                if port:
                    port.stop()
                self._finish()

    def _open_shoe(self, shoe: ShoeConfig, stack: ExitStack) -> ShoePort:
        in_service = True  # `run` says so itself, ahead of the first frame

        def on_bytes(data: bytes) -> None:
            self._pipeline.hear(Read(self._clock(), data))

        def on_status(ok: bool, reason: str) -> None:
            nonlocal in_service
            if ok != in_service:
                in_service = ok
                self._pipeline.hear(Sensor(self._clock(), "shoe", ok, reason))

        port = ShoePort(shoe.port, shoe.baud or baud_rate(shoe.protocol), on_bytes, on_status)
        try:
            port.open()
        except PortError as error:
            raise InputError(f"shoe {error}") from None
        stack.callback(port.stop)
        return port

    def _first_frame(self) -> Frame | None:
        while not self._stopping and not self._camera.ended:
            if frame := self._camera.take(_WAIT):
                return frame
        return None

    def _assemble(self, journal: Journal, connection: Connection, first: Frame) -> None:
        config, first_round = self._config, journal.next_round()
        layout = fit(config.layout, first, "camera")
        self._journal_id, self._outbox = journal.id, Outbox(journal)
        self._scribe = Scribe(config.table, journal, self._clock)
        self._courier = Courier(config.table, self._outbox, connection)
        self._status = Status(config, journal.id, self._outbox, self._courier)
        self._pipeline: Pipeline = Pipeline(
            self._make_watcher(layout),
            self._make_tracker(config.rules, Felt(layout.dealer, layout.boxes), first_round),
            self._decoder,
            self._scribe.record,
        )
        self._scribe.begin(first.time, config, layout, first_round)

    def _watch(self, frame: Frame | None) -> None:
        while not self._stopping and not self._camera.ended:
            if frame:
                self._conclude(self._pipeline.see(frame))
            elif self._camera.fault:
                delay = self._config.camera.delay if self._config.camera else 0
                self._conclude(self._pipeline.blind(self._clock() - delay, self._camera.fault))
            self._obey()
            self._status.show_health(self._pipeline.sensors)
            self._courier.deliver()
            frame = self._camera.take(_WAIT)

    def _conclude(self, events: Sequence[Event]) -> None:
        view = self._pipeline.tracker.view().as_json()
        if events:
            self._scribe.announce(events, view)
        for event in events:
            if isinstance(event, RoundStarted | RoundEnded):
                self._round = event.round if isinstance(event, RoundStarted) else None
            self._on_event(event)
        self._status.show_felt(self._round, view)

    def _obey(self) -> None:
        for command in self._courier.commands():
            self._scribe.note(self._clock(), "command", encode(command))
            if isinstance(command, Shuffle):
                self._pipeline.hear(Shuffled(self._clock()))
            elif isinstance(command, Resend) and command.journal == self._journal_id:
                last = min(command.last, command.first + MAX_RESEND - 1)
                self._outbox.resend(command.topic, command.first, last)

    def _finish(self) -> None:
        """Close the open round and say goodbye. Nothing else would: a clean disconnect sends no will."""
        try:
            self._conclude(self._pipeline.drain())
            self._scribe.note(self._pipeline.time, "stop")
            self._conclude(self._pipeline.tracker.finish(self._pipeline.time))
            self._courier.flush()
            self._status.show_health(self._pipeline.sensors, now=True)
        finally:
            self._courier.post(
                "availability", "stopped" if self._stopping or self._camera.ended else "offline"
            )
            self._courier.flush()
