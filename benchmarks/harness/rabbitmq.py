"""A real RabbitMQ with its MQTT plugin. Its listeners, Erlang's and epmd's are all on loopback."""

import os
import random
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.harness.broker import free_port, is_listening, program
from benchmarks.harness.waiting import wait_for

_SETTINGS = """
listeners.tcp = none
mqtt.listeners.tcp.1 = 127.0.0.1:{port}
mqtt.prefetch = 100
# A kill can tear its usual file of retained messages, and then it will not start.
mqtt.retained_message_store = rabbit_mqtt_retained_msg_store_ets
distribution.listener.interface = 127.0.0.1
"""
_ERLANG = "-kernel inet_dist_use_interface {127,0,0,1} +S 1 +sbwt none +sbwtdcpu none +sbwtdio none"


def _quiet_port():
    """Erlang binds its port late, so take one from below the range that the system hands out meanwhile."""
    return next(port for port in random.sample(range(20_000, 32_000), 100) if not is_listening(port))


class RabbitMQ:
    """Like `Mosquitto`, it can be killed and started again. It keeps its queues in `folder`."""

    def __init__(self, folder):
        # It starts slowly, so its port is kept bound: or some connection could take it meanwhile.
        self._reserved = socket.socket()
        self._reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reserved.bind(("127.0.0.1", 0))
        self.folder, self.port, self._processes = folder / "rabbitmq", self._reserved.getsockname()[1], []
        self.folder.mkdir()
        (self.folder / "rabbitmq.conf").write_text(_SETTINGS.format(port=self.port))
        (self.folder / "plugins").write_text("[rabbitmq_mqtt].\n")

    def start(self):
        epmd = free_port()
        environment = os.environ | {
            "HOME": str(self.folder),
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(epmd),
            "ERL_FLAGS": _ERLANG,
            "RABBITMQ_NODENAME": "pitwatch@localhost",
            "RABBITMQ_DIST_PORT": str(_quiet_port()),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "ERL_CRASH_DUMP": str(self.folder / "crash.dump"),
            "RABBITMQ_LOG_BASE": str(self.folder / "logs"),
        }
        # With an epmd of ours already there, Erlang leaves no daemon behind.
        for name, port in (("epmd", epmd), ("rabbitmq-server", self.port)):
            with Path(self.folder, f"{name}.log").open("ab") as log:
                process = subprocess.Popen(
                    [program(name)], env=environment, stdout=log, stderr=log, start_new_session=True
                )
            self._processes.append(process)
            wait_for(
                lambda port=port, process=process: is_listening(port) or process.poll() or time.sleep(0.2),
                300,
            )
            assert process.poll() is None, Path(log.name).read_text()[-2000:]

    def stop(self):
        while self._processes:
            with suppress(ProcessLookupError):
                os.killpg((process := self._processes.pop()).pid, signal.SIGKILL)
            process.wait()
        wait_for(lambda: not is_listening(self.port))
