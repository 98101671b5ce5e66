import select
import socket
from contextlib import ExitStack
from queue import SimpleQueue

import pytest
from serial.tools.list_ports_common import ListPortInfo

from benchmarks.harness.cable import Cable
from shoe_driver.port import PortError, ShoePort, list_ports


class Listener:
    def __init__(self, address):
        self.reads, self.statuses = SimpleQueue(), SimpleQueue()
        self.port = ShoePort(str(address), 9600, self.reads.put, lambda *status: self.statuses.put(status))

    def status(self):
        return self.statuses.get(timeout=10)

    def heard(self, expected):
        data = b""
        while len(data) < len(expected):
            data += self.reads.get(timeout=10)
        return data == expected


def test_a_port_outlives_unplugging_and_is_never_written_to(tmp_path):
    cable, listener = Cable(tmp_path / "shoe"), Listener(tmp_path / "shoe")
    with listener.port:
        for data in (b"<Card:AS>", bytes(range(256))):
            assert listener.status() == (True, "")
            cable.send(data)
            assert listener.heard(data)
            assert select.select([cable.shoe_end], [], [], 0)[0] == []
            cable.unplug()
            assert listener.status() == (False, f"{cable.link}: unplugged or disconnected")
            cable.plug()
    cable.unplug()


def test_a_port_that_is_not_there_yet_is_waited_for(tmp_path):
    listener = Listener(tmp_path / "shoe")
    with listener.port:
        assert "no such port" in listener.status()[1]
        cable = Cable(tmp_path / "shoe")
        assert listener.status() == (True, "")
    cable.unplug()


def test_a_device_server_keeps_its_last_bytes_and_is_called_again():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(10)
        listener = Listener(f"socket://127.0.0.1:{server.getsockname()[1]}")
        with listener.port:
            with server.accept()[0] as link:
                assert listener.status()[0]
                link.sendall(b"<Card:AS>")
            assert listener.heard(b"<Card:AS>")
            assert [listener.status()[0], listener.status()[0]] == [False, True]


def test_a_port_that_cannot_be_opened_says_why(tmp_path):
    (tmp_path / "file").touch()
    cable, first = Cable(tmp_path / "shoe"), Listener(tmp_path / "shoe")
    first.port.open()
    causes = {
        tmp_path / "file": "not a serial port",
        cable.link: "another program has it open",
        "nonsense://x": "not known",
        "socket://127.0.0.1": "not a port's address",
    }
    for address, cause in causes.items():
        with pytest.raises(PortError, match=cause):
            Listener(address).port.open()
    first.port.stop()
    cable.unplug()


def test_ports_are_listed_by_their_stable_names(tmp_path, monkeypatch):
    devices = [str(tmp_path / f"ttyUSB{number}") for number in range(3)]
    monkeypatch.setattr("shoe_driver.port.comports", lambda: map(ListPortInfo, devices))
    for name, device in {"by-path/a": devices[0], "by-id/ftdi": devices[0], "by-path/b": devices[1]}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(device)
    expected = [f"{tmp_path}/by-id/ftdi", f"{tmp_path}/by-path/b", devices[2]]
    assert [port.stable for port in list_ports(tmp_path)] == expected


@pytest.mark.parametrize(
    ("words", "hangs_up", "cause"),
    [
        (b"Port already in use\r\n", True, "says that its port is in use"),
        (b"Port's device already in use\r\n", False, "says that its port is in use"),
        (b"Device open failure: No such file\r\n", True, "cannot open its own port"),
        (b"", True, "probably in use"),
    ],
)
def test_a_serial_server_that_turns_us_away_is_never_taken_for_a_shoe(words, hangs_up, cause, monkeypatch):
    monkeypatch.setattr("shoe_driver.port._GREETING", 30)
    monkeypatch.setattr("shoe_driver.port._RETRIES", (0.01, 30))
    with socket.create_server(("127.0.0.1", 0)) as server, ExitStack() as links:
        server.settimeout(10)
        listener = Listener(f"socket://127.0.0.1:{server.getsockname()[1]}")
        with listener.port:
            for _ in range(2):
                (link := links.enter_context(server.accept()[0])).sendall(words)
                if hangs_up:
                    link.close()
            links.enter_context(server.accept()[0]).sendall(b"<Card:AS>")
            assert listener.reads.get(timeout=10) == b"<Card:AS>"
            (ok, reason), back = listener.status(), listener.status()
    assert (ok, cause in reason, back) == (False, True, (True, ""))
