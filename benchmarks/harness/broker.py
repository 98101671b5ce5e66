"""A real Mosquitto on loopback, and a plain client that hears everything on it."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5

from benchmarks.harness.waiting import wait_for
from pitwatch.messaging.settings import Broker


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    """The path of a system program; the test is skipped without it."""
    path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))
    return path or pytest.skip(f"{name} is not installed")


class Mosquitto:
    """`broker` is the settings that reach it. It can be stopped, and started again with other options."""

    def __init__(self, folder):
        self.folder, self.port, self._process = folder, free_port(), None
        self.broker = Broker(port=self.port)

    def start(self, *options):
        config = self.folder / "mosquitto.conf"
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1", "allow_anonymous true"]
        config.write_text("\n".join([*lines, "set_tcp_nodelay true", *options, ""]))
        self._process = subprocess.Popen([program("mosquitto"), "-c", config], stderr=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port) or self._process.poll() is not None)
        assert self._process.poll() is None, "Mosquitto did not start"

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def restart(self, *options):
        self.stop()
        self.start(*options)


class Listener:
    """Keeps every message as (topic, bytes), and can publish anything."""

    def __init__(self, port):
        self.messages = []
        subscribed = threading.Event()
        self.client = client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
        client.on_connect = lambda *_: client.subscribe("#", 1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self.messages.append((message.topic, message.payload))
        client.reconnect_delay_set(1, 1)
        client.connect("127.0.0.1", port)
        client.loop_start()
        assert subscribed.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()

    def on(self, topic):
        """The payloads so far on topics that end this way."""
        read = bytes.decode if topic.endswith("availability") else json.loads
        return [read(data) for path, data in list(self.messages) if path.endswith(f"/{topic}")]

    def publish(self, topic, payload, retain=False):
        data = json.dumps(payload) if isinstance(payload, dict) else payload
        self.client.publish(topic, data, qos=1, retain=retain).wait_for_publish(30)


@pytest.fixture
def mosquitto(tmp_path_factory):
    server = Mosquitto(tmp_path_factory.mktemp("mosquitto"))
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def listener(mosquitto):
    with Listener(mosquitto.port) as client:
        yield client
