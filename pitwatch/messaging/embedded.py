"""A broker on loopback for a machine that has none. It keeps nothing on disk."""

import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import iotcore

from pitwatch.errors import InputError
from pitwatch.messaging.settings import Broker
from pitwatch.messaging.topics import MAX_PAYLOAD

# Left to its defaults, iotcore listens on every interface, speaks only MQTT 3 and drops payloads over 20 kB.
_CONFIG = """
id = 0

[router]
max_connections = 1000
max_outgoing_packet_count = 200
max_segment_size = 10485760
max_segment_count = 10

[v5.1]
name = "v5"
listen = "127.0.0.1:{port}"
next_connection_delay_ms = 1

[v5.1.connections]
connection_timeout_ms = 60000
max_payload_size = {max_payload}
max_inflight_count = 100
dynamic_filters = true
"""


@contextmanager
def embedded_broker(port: int = 0) -> Iterator[Broker]:
    """Run a broker on `port`, or on any free one, and give the settings that reach it."""
    with tempfile.TemporaryDirectory(prefix="pitwatch-broker-") as folder:
        config = Path(folder, "broker.toml")
        try:
            with socket.create_server(("127.0.0.1", port)) as probe:
                port = probe.getsockname()[1]
            config.write_text(_CONFIG.format(port=port, max_payload=4 * MAX_PAYLOAD))
            process = _start(config)
        except (OSError, OverflowError, RuntimeError) as error:
            raise InputError(f"cannot start a broker on 127.0.0.1:{port}: {error}") from None
        try:
            yield Broker(port=port)
        finally:
            process.stop()


def _start(config: Path) -> iotcore.Broker:
    # The child inherits this mask, so Ctrl-C leaves it running until its clients have said goodbye.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return iotcore.Broker(config_path=str(config)).start(timeout=30)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
