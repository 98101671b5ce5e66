"""The live station: one loop that takes a frame, judges, records and publishes."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from time import monotonic

from pitwatch.errors import InputError
from pitwatch.messaging.connection import Connection
from pitwatch.records.journal import Journal
from pitwatch.records.signing import file_digest
from pitwatch.shoes import load_decoder
from pitwatch.station.camera import Camera, fit
from pitwatch.station.clock import Clock
from pitwatch.station.commands import game_in_force
from pitwatch.station.config import TableConfig
from pitwatch.station.dispatcher import Dispatcher
from pitwatch.station.monitor import Vitals, serving
from pitwatch.station.pipeline import CardWatchers, MakeTracker, MakeWatcher, Pipeline
from pitwatch.station.shoe_link import ShoeLink
from pitwatch.station.uploader import HubClient
from shoe_driver.port import PortError, ShoePort
from table_state.alerting import Alerting
from table_state.events import Event, RoundEnded
from table_state.felt import Felt
from table_state.tracker import Tracker
from vision.camera.frames import Frame

log = logging.getLogger(__name__)

_WAIT = 0.1  # seconds for a frame, before attending to everything else


class Station:
    """Watches one table from `run` until `stop`, or until its frames end.

    `frames` takes the place of the configured camera. Their times are then the station's clock, unless
    `clock` gives the one that stamps them. The shoe's port is open before the first frame is asked for.
    `on_event` gets each event once it is in the journal. `on_turn` is called on each turn of the loop.
    """

    _pipeline: Pipeline
    _latest: Frame

    def __init__(
        self,
        config: TableConfig,
        *,
        frames: Iterable[Frame] | None = None,
        clock: Callable[[], float] | None = None,
        on_event: Callable[[Event], object] = lambda event: None,
        on_turn: Callable[[], object] = lambda: None,
        make_watcher: MakeWatcher | None = None,
        make_tracker: MakeTracker | None = None,
    ) -> None:
        source = config.camera if frames is None else frames
        if source is None:
            raise ValueError("a station needs a camera or frames")
        start = monotonic()
        self._clock: Callable[[], float] = clock or (
            (lambda: monotonic() - start) if frames is None else (lambda: self._camera.newest)
        )
        self._camera: Camera = Camera(source, config.layout.image_size, self._clock)
        self._config, self._on_event, self._on_turn = config, on_event, on_turn
        self._vitals, self._rules = Vitals(), config.rules
        self._make_watcher = make_watcher
        self._make_tracker = make_tracker or partial(Tracker, parameters=config.parameters)
        self._decoder = load_decoder(config.shoe.protocol, config.shoe.codes) if config.shoe else None
        self._stopping = False
        self._shoe = config.shoe and ShoeLink(
            config.shoe, self._clock, lambda news: self._pipeline.hear(news)
        )

    def stop(self) -> None:
        """Ask `run` to return. Safe from any thread and from a signal handler."""
        self._stopping = True

    def run(self) -> None:
        """Raises InputError for anything missing or broken at the start. A broker may be away."""
        config, table = self._config, self._config.table
        with ExitStack() as stack:
            connection = Connection(
                config.broker, f"pitwatch-table-{table}", {(table, "commands"): 1}, will=table
            )
            hub = HubClient(config.hub, table) if config.hub else None
            make_watcher = self._make_watcher or CardWatchers(config.models, chips=config.chips)
            journal = stack.enter_context(Journal(config.journal, table))
            port = self._shoe and self._open_shoe(self._shoe, stack)
            stack.enter_context(self._camera)
            if not (frame := self._first_frame()):
                return
            if config.monitor:
                stack.enter_context(serving(self._vitals, config.monitor))
            self._rules = game_in_force(journal, config.rules)
            self._assemble(journal, connection, hub, make_watcher, frame)
            if port:
                port.start()
            stack.enter_context(connection)
            log.info("Watching table %s; its journal is %s.", table, journal.path)
            try:
                while self._watch(journal):
                    if journal.damaged:
                        journal.start_afresh()
                    self._assemble(journal, connection, hub, make_watcher, self._latest)
            finally:
                self._say_goodbye()

    def _open_shoe(self, shoe: ShoeLink, stack: ExitStack) -> ShoePort:
        try:
            shoe.port.open()
        except PortError as error:
            raise InputError(f"shoe {error}") from None
        stack.callback(shoe.port.stop)
        return shoe.port

    def _first_frame(self) -> Frame | None:
        while not self._stopping and not self._camera.ended:
            if frame := self._camera.take(_WAIT):
                return frame
        return None

    def _assemble(
        self,
        journal: Journal,
        connection: Connection,
        hub: HubClient | None,
        watchers: MakeWatcher,
        first: Frame,
    ) -> None:
        config, last = self._config.model_copy(update={"rules": self._rules}), journal.latest("observations")
        layout, self._latest = fit(config.layout, first, "camera"), first
        models = {path.name: file_digest(path) for path in getattr(watchers, "files", ())}
        clock = Clock(self._clock, last and last.record.utc)
        self._dispatcher = dispatcher = Dispatcher(
            config, journal, connection, hub, clock, (first.time, layout, models, self._config.rules.name)
        )
        self._camera.on_packet = dispatcher.recorder.add_packet if dispatcher.recorder else None
        tracker = self._make_tracker(
            config.rules, Felt(layout.dealer, layout.boxes), dispatcher.journal_writer.first_round
        )
        pipeline = Pipeline(watchers(layout), tracker, self._decoder, dispatcher.journal_writer.hear)
        if self._shoe:
            pipeline.hear(replace(self._shoe.sensor, time=first.time))
        self._pipeline, self._alerting = pipeline, Alerting(config.rules)

    def _watch(self, journal: Journal) -> bool:
        """Until the end. True if another run must follow, for a new game or in place of a damaged journal."""
        frame: Frame | None = self._latest
        commands = self._dispatcher.commands
        self._dispatcher.await_uploads(self._has_time_to_finish)
        with self._dispatcher:
            try:
                while not (self._stopping or self._camera.ended or journal.damaged or commands.next_game):
                    self._step(frame)
                    frame = self._camera.take(_WAIT)
            finally:
                self._conclude(self._pipeline.drain())
                end = max(self._pipeline.time, self._latest.time)  # it may not have seen even one frame
                self._dispatcher.journal_writer.stop(end)
                self._conclude(self._pipeline.tracker.finish(end))
            if not journal.damaged:
                self._dispatcher.broker_link.flush()  # now, since the last uploads may take a while
        self._rules = commands.next_game or self._rules
        return bool(journal.damaged or commands.next_game)

    def _has_time_to_finish(self) -> bool:
        """A station whose frames have ended will not be started again, so it leaves no upload behind."""
        self._on_turn()
        return self._camera.ended and not self._stopping

    def _step(self, frame: Frame | None) -> None:
        if frame:
            self._see(frame)
        elif self._camera.fault:
            delay = self._config.camera.delay if self._config.camera else 0
            self._conclude(self._pipeline.blind(self._clock() - delay, self._camera.fault))
        for news in self._dispatcher.obey():
            self._pipeline.hear(news)
        self._dispatcher.report(self._pipeline.sensors, self._pipeline.trouble)
        self._vitals.turn(self._dispatcher.status.health)
        self._on_turn()

    def _see(self, frame: Frame) -> None:
        vitals, start = self._vitals, monotonic()
        self._latest, vitals.picture, vitals.stretch = frame, frame.size, frame.stretch
        self._dispatcher.film(frame)
        self._conclude(self._pipeline.see(frame))
        vitals.frames += 1
        vitals.frame_seconds += monotonic() - start

    def _conclude(self, events: Sequence[Event]) -> None:
        events = self._alerting.sift(events)
        self._dispatcher.conclude(events, self._pipeline.tracker.view().as_json())
        for event in events:
            if isinstance(event, RoundEnded):
                self._vitals.verdicts[event.report.verdict] += 1
            self._on_event(event)

    def _say_goodbye(self) -> None:
        """Nothing else would: a clean disconnect sends no will."""
        broker_link = self._dispatcher.broker_link
        try:
            self._dispatcher.report(self._pipeline.sensors, self._pipeline.trouble, now=True)
        finally:
            broker_link.post("availability", "stopped" if self._stopping or self._camera.ended else "offline")
            broker_link.flush()
