"""All that a station does with a conclusion or a command, for as long as one journal lasts."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from time import monotonic
from typing import Any, Self

from calibration.layout import Layout
from pitwatch.messaging.connection import Connection
from pitwatch.messaging.payloads import MAX_RESEND, DealerChange, Hold, Resend, SendClip, SendPicture, Shuffle
from pitwatch.messaging.topics import encode
from pitwatch.records.bodies import Request
from pitwatch.records.journal import Journal
from pitwatch.records.outbox import Outbox
from pitwatch.station.broker_link import BrokerLink
from pitwatch.station.clock import ALARM, Clock
from pitwatch.station.commands import Commands
from pitwatch.station.config import TableConfig
from pitwatch.station.disk_cleanup import DiskCleanup
from pitwatch.station.journal_writer import JournalWriter
from pitwatch.station.picture import PictureSender
from pitwatch.station.status import Status
from pitwatch.station.uploader import HubClient, Uploader
from pitwatch.video.recorder import Recorder, recover
from table_state.events import Alert, CardPlayed, Event, RoundEnded, RoundStarted
from table_state.observations import DealerChanged, Observation, Sensor, SensorName, Shuffled
from vision.camera.frames import Frame

SETTLED = 60.0  # seconds of connection, by when a command that was waiting has come


class Dispatcher:
    """Begins a run in the journal. Entering it starts the threads for video, housekeeping and uploads."""

    def __init__(
        self,
        config: TableConfig,
        journal: Journal,
        connection: Connection,
        hub: HubClient | None,
        clock: Clock,
        first: tuple[float, Layout, Mapping[str, str], str],
    ) -> None:
        self._journal, self._connection, self._clock = journal, connection, clock
        self._outbox, self._torn = Outbox(journal), recover(journal)
        self.journal_writer = JournalWriter(config, journal, clock)
        self.journal_writer.begin(*first)
        self.broker_link = BrokerLink(config.table, self._outbox, connection)
        self.status = Status(
            config, journal.id, self._outbox, self.broker_link, self.journal_writer.equipment
        )
        storage = config.storage
        self.recorder = (
            Recorder(journal, self.journal_writer.run, clock.utc, storage.min_free) if storage.video else None
        )
        self._disk_cleanup = DiskCleanup(journal, storage, clock, self._hub_holds)
        self._uploader = Uploader(journal, hub, has_video=storage.video) if hub else None
        self.commands = Commands(journal, config.rules)
        self._picture_sender = PictureSender(hub, config.table, journal.id)
        self._began, self._connects = monotonic(), 0
        self._round: int | None = None
        self._picture: Frame | None = None
        self._last_card: Frame | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for worker in (
                self._uploader,
                self._disk_cleanup,
                self.recorder,
            ):  # so the uploader is the last to stop
                if worker:
                    stack.enter_context(worker)
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def await_uploads(self, is_awaited: Callable[[], bool]) -> None:
        """On leaving, wait for the last uploads for as long as this says so."""
        if self._uploader:
            self._uploader.is_awaited = is_awaited

    def film(self, frame: Frame) -> None:
        self._picture = frame
        if self.recorder:
            self.recorder.add_frame(frame)

    def conclude(self, events: Sequence[Event], view: dict[str, Any]) -> None:
        self.journal_writer.announce(events, view)
        is_swept = any(isinstance(event, RoundEnded) for event in events)
        for event in events:
            self.commands.follow(event)
            if isinstance(event, RoundStarted | RoundEnded):
                self._round = event.round if isinstance(event, RoundStarted) else None
            elif isinstance(event, CardPlayed):
                self._last_card = self._picture
            # Once the felt is bare, the picture to show is the one with the last card.
            elif (
                isinstance(event, Alert)
                and self.recorder
                and (frame := (is_swept and self._last_card) or self._picture)
            ):
                self.recorder.add_still(
                    frame,
                    event.round,
                    self.journal_writer.message_builder.alert_id(event.round, event.number),
                )
        if is_swept and self.recorder:
            self.recorder.cut()
        self.status.show_felt(
            self._round, view | {"dealer_name": self.journal_writer.message_builder.dealer_now}
        )

    def obey(self) -> list[Observation]:
        """Journal and carry out the hub's commands. Those that bear on the game come back as observations."""
        news: list[Observation] = []
        for command in self.broker_link.commands():
            if isinstance(command, SendPicture):
                self._send_picture(command)
                continue
            if not self.commands.admits(command):
                continue
            is_ours = getattr(command, "journal", None) == self._journal.id
            if isinstance(command, Hold) and is_ours:
                self.journal_writer.note("hold", encode(command), command.round)
            else:
                self.journal_writer.note("command", encode(command))
            match command:
                case Shuffle():
                    news.append(Shuffled(self._clock.now()))
                case DealerChange():
                    news.append(DealerChanged(self._clock.now(), command.dealer_name))
                case Resend(first=first):
                    stream = command.topic if is_ours else f"{command.journal}/{command.topic}"
                    self._outbox.resend(stream, first, min(command.last, first + MAX_RESEND - 1))
                case SendClip() | Hold(held=True) if is_ours:
                    self._request(command.round)
        return news

    def report(
        self, sensors: Mapping[SensorName, Sensor], tracking: str | None = None, *, now: bool = False
    ) -> None:
        """Attend to the journal, health and the broker. Call it often."""
        self._journal.flush()
        if self._uploader and self._connects != self._connection.connects:
            self._connects = self._connection.connects
            self._uploader.nudge()
        torn, mishap = (self._torn, self._journal.mishap) if monotonic() < self._began + ALARM else ("", "")
        problems = {
            "recorder": (self.recorder.problem or torn) if self.recorder else None,
            "storage": self._journal.problem or mishap or self._disk_cleanup.problem,
            "clock": self._clock.problem(),
            "uploads": self._uploader.problem if self._uploader else None,
            "tracking": tracking,
            "delivery": self.broker_link.problem,
        }
        self.status.show_answers(self.commands.answers())
        self.status.show_health(sensors, problems, now=now)
        self.broker_link.deliver()

    def _hub_holds(self) -> Mapping[str, list[int]] | None:
        """A hub that does not list its holds repeats them through the broker, so that must be given time."""
        if self._uploader and ((answer := self._uploader.recent_answer) is None or answer.holds is not None):
            return answer.holds if answer else None
        return {} if self._connection.connected_for > SETTLED else None

    def _send_picture(self, command: SendPicture) -> None:
        frame = self._picture
        obstacle = self._picture_sender.obstacle(self._clock.now() - frame.time if frame else float("inf"))
        if self.commands.admits(command, obstacle) and frame:
            self._picture_sender.send(frame, self._clock.utc(frame.time))

    def _request(self, number: int) -> None:
        sql = "SELECT 1 FROM uploads JOIN records ON number = record WHERE round = ? AND kind = 'request'"
        if (number == self._round or self._journal.span(number)) and not self._journal.query(sql, number):
            self.journal_writer.note("request", Request().model_dump_json(), number)
