"""A simulated table played in real time: a camera's frames, and a shoe behind a serial device server."""

import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from time import monotonic, sleep
from typing import Self

from pitwatch.simulator.motion import Scene
from pitwatch.simulator.shoe import shoe_reads
from pitwatch.simulator.simulation import FPS, Simulation
from vision.camera.frames import Frame

_PATIENCE = 10.0  # seconds for the shoe's port to be opened


class LiveTable:
    """Open `shoe_port` with pyserial, then read `frames`, which are stamped by `clock`."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._sockets = ExitStack()
        self._server = self._sockets.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._server.settimeout(_PATIENCE)
        self.shoe_port = f"socket://127.0.0.1:{self._server.getsockname()[1]}"
        self._closed = threading.Event()
        self._epoch = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._sockets.close()

    def clock(self) -> float:
        return monotonic() - self._epoch

    def frames(self, scenes: Iterable[Scene]) -> Iterator[Frame]:
        """As with a real camera, play does not wait for a slow reader, which misses frames."""
        cable = self._sockets.enter_context(self._server.accept()[0])  # plugged in until the table closes
        for number, scene in enumerate(scenes):
            for _ in range(0 if number else FPS):  # the dealer waits until somebody is watching
                yield replace(self._simulation.frame(scene, scene.start), time=self._next_shutter())
            offset = self.clock() - scene.start
            shoe = threading.Thread(target=self._send, args=(cable, scene, offset), daemon=True)
            shoe.start()
            while (now := self._next_shutter()) < scene.end + offset:
                yield replace(self._simulation.frame(scene, now - offset), time=now)
            shoe.join()

    def _next_shutter(self) -> float:
        sleep(-self.clock() % (1 / FPS))
        return self.clock()

    def _send(self, cable: socket.socket, scene: Scene, offset: float) -> None:
        with suppress(OSError):  # a shoe does not care whether anyone listens
            for time, data in shoe_reads(scene):
                if self._closed.wait(time + offset - self.clock()):
                    return
                cable.sendall(data)
