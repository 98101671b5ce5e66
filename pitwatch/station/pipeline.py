"""Frames and shoe bytes in, events out. A live table and a recording both go through here."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Protocol

from calibration.layout import Layout
from pitwatch.errors import InputError
from shoe_driver import CardDrawn, Decoder, Message
from shoe_driver.log import Read
from table_state.events import Event
from table_state.felt import Felt
from table_state.observations import Drawn, Observation, Sensor, SensorName, Tick
from table_state.public import View
from table_state.rules import Rules
from vision.camera.frames import Frame

TICK = 0.25  # seconds

Input = Observation | Read


class Watcher(Protocol):
    def see(self, frame: Frame) -> Sequence[Observation]: ...


class Tracker(Protocol):
    def observe(self, observation: Observation) -> Sequence[Event]: ...
    def finish(self, time: float) -> Sequence[Event]: ...
    def view(self) -> View: ...


MakeWatcher = Callable[[Layout], Watcher]
MakeTracker = Callable[[Rules, Felt, int], Tracker]


class CardWatchers:
    """Makes the real watcher, with the reader in `models` or the shipped one. Raises InputError.

    With `chips` it watches the wagers too, and the tracker then judges their settlement.
    """

    def __init__(self, models: Path | None = None, *, chips: bool = False) -> None:
        # The reader loads ONNX Runtime, which a station with another watcher need not wait for.
        from vision.reader import Reader
        from vision.reading.models_folder import FELT_NETWORK, SHIPPED, STACK_DETECTOR
        from vision.reading.runtime import ModelError
        from vision.reading.stacks import StackFinder
        from vision.watching.felt_network import FeltNetwork

        try:
            self._reader = Reader(models or SHIPPED, threads=1)  # the other cores are decoding
            self._cover = FeltNetwork()
            self._stacks = StackFinder(threads=1) if chips else None
        except ModelError as error:
            raise InputError(str(error)) from None
        self.files = [path for path in self._reader.files if path] + [FELT_NETWORK] + [STACK_DETECTOR] * chips

    def __call__(self, layout: Layout) -> Watcher:
        from vision.camera.guard import GuardedWatcher
        from vision.watching.watcher import Watcher

        return GuardedWatcher(partial(Watcher, self._reader, cover=self._cover, stacks=self._stacks), layout)


def card_watcher(layout: Layout) -> Watcher:
    return CardWatchers()(layout)


class Pipeline:
    """Merges the sensors into one story in order of time, which `record` gets before the tracker does.

    The camera sets the pace: what the shoe says waits in `hear` until the pictures have caught up with it.
    """

    def __init__(
        self,
        watcher: Watcher,
        tracker: Tracker,
        decoder: Decoder | None = None,
        record: Callable[[Sequence[Input]], None] = lambda inputs: None,
    ) -> None:
        self.time = -math.inf
        self.sensors: dict[SensorName, Sensor] = {}
        self.tracker = tracker
        self._watcher, self._record = watcher, record
        self._decoder, self._fresh_decoder = deepcopy(decoder), decoder
        self._heard: deque[Input] = deque()
        self._ticked = -math.inf
        self._has_frames = False
        self._picture = Sensor(0, "camera", ok=True)  # the watcher's opinion, which outlasts a lost link

    @property
    def trouble(self) -> str | None:
        """Why the game is not being followed. Empty if it is, and None if the tracker cannot tell."""
        return getattr(self._watcher, "trouble", "") or getattr(self.tracker, "trouble", None)

    def hear(self, news: Input) -> None:
        """Queue shoe bytes, or an observation from anywhere but the camera. Any thread may call this."""
        self._heard.append(news)

    def see(self, frame: Frame) -> list[Event]:
        inputs = self._catch_up(frame.time)
        if not self._has_frames:
            self._has_frames = True
            inputs.append(Sensor(self.time, "camera", self._picture.ok, self._picture.reason))
        for observation in self._watcher.see(frame):
            inputs.append(observation)
            if isinstance(observation, Sensor):
                self._picture = observation
        return self._judge(inputs + self._tick())

    def blind(self, time: float, reason: str) -> list[Event]:
        """Time passes without a picture. The gap began at the last one that came."""
        lost: list[Input] = [Sensor(self.time, "camera", False, reason)] if self._has_frames else []
        self._has_frames = False
        return self._judge(lost + self._catch_up(time) + self._tick())

    def drain(self) -> list[Event]:
        """Judge whatever is still waiting for the camera."""
        inputs = self._catch_up(max((news.time for news in list(self._heard)), default=self.time))
        return self._judge(inputs + _observed(self.time, self._decoder.finish() if self._decoder else []))

    def _catch_up(self, time: float) -> list[Input]:
        inputs: list[Input] = []
        while self._heard and self._heard[0].time <= time:
            inputs.append(news := self._heard.popleft())
            self.time = max(self.time, news.time)
            if isinstance(news, Read) and self._decoder:
                inputs += _observed(self.time, self._decoder.feed(news.data))
            elif isinstance(news, Sensor) and not news.ok:
                # Half a message from before the gap must not join half of one from after it.
                self._decoder = deepcopy(self._fresh_decoder)
        self.time = max(self.time, time)
        return inputs

    def _tick(self) -> list[Input]:
        if self.time < self._ticked + TICK:
            return []
        self._ticked = self.time
        return [Tick(self.time)]

    def _judge(self, inputs: list[Input]) -> list[Event]:
        if inputs:
            self._record(inputs)
        events: list[Event] = []
        for observation in inputs:
            if isinstance(observation, Sensor):
                self.sensors[observation.sensor] = observation
            if not isinstance(observation, Read):
                events += self.tracker.observe(observation)
        return events


def _observed(time: float, messages: list[Message]) -> list[Input]:
    observations: list[Input] = []
    for message in messages:
        if isinstance(message, CardDrawn):
            observations.append(Drawn(time, str(message.card)))
        elif message.kind == "lost":  # a gap in the shoe's record, however brief
            observations += [Sensor(time, "shoe", False, message.text), Sensor(time, "shoe", True)]
    return observations
