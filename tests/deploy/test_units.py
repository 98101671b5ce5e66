"""The systemd units, and the readiness and watchdog on which they rely."""

import socket
import subprocess
import sys
import threading
from tempfile import TemporaryDirectory

import pytest

from benchmarks.harness.broker import free_port, is_listening, program
from benchmarks.harness.scripted import running, table_config
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.ingest.intake import Intake
from pitwatch.hub.supervised import SupervisedHub
from pitwatch.messaging.settings import Broker
from pitwatch.watchdog import Watchdog
from tests.fixtures.site import DEPLOY

UNITS = sorted(DEPLOY.glob("*/*.service"))


class Systemd:
    """The socket to which a service reports."""

    def __init__(self, line):
        self._line, self._heard = line, []

    def heard(self):
        try:
            while True:
                self._heard.append(self._line.recv(100, socket.MSG_DONTWAIT).decode())
        except BlockingIOError:
            return self._heard

    def next_beat(self, timeout=60):
        count = len(self.heard())
        wait_for(lambda: "WATCHDOG=1" in self.heard()[count:], timeout)


@pytest.fixture
def systemd(monkeypatch):
    # Not in tmp_path, which may be longer than a socket's name can be.
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
        line.bind(f"{folder}/notify")
        monkeypatch.setenv("NOTIFY_SOCKET", f"{folder}/notify")
        monkeypatch.setenv("WATCHDOG_USEC", "200000")
        yield Systemd(line)


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.stem)
def test_systemd_finds_no_fault_and_little_exposure(unit, tmp_path):
    analyze, copy = program("systemd-analyze"), tmp_path / unit.name
    program("mosquitto")
    copy.write_text(unit.read_text().replace("/opt/pitwatch/current/bin/pitwatch", sys.executable))
    verdict = subprocess.run([analyze, "verify", copy], capture_output=True, text=True, timeout=60)
    assert verdict.returncode == 0 and unit.name not in verdict.stderr, verdict.stderr
    line = [analyze, "security", "--offline=yes", "--threshold=25", copy]
    exposure = subprocess.run(line, capture_output=True, text=True, timeout=60)
    assert exposure.returncode == 0, exposure.stdout


def test_the_scripts_pass_shellcheck():
    scripts = [*DEPLOY.rglob("*.sh"), DEPLOY.parent / ".ci/run"]
    done = subprocess.run([program("shellcheck"), *scripts], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout


def test_a_station_feeds_the_watchdog_only_while_its_loop_turns(systemd, tmp_path):
    stuck, freed = threading.Event(), threading.Event()

    def hang(frame):
        stuck.set()
        freed.wait(60)
        return []

    config = table_config(tmp_path, Broker(port=free_port()))  # a broker that is away is no reason to restart
    with Watchdog() as watchdog, running(config, on_turn=watchdog.feed) as script:
        systemd.next_beat()
        script.see = hang
        assert stuck.wait(30)
        with pytest.raises(AssertionError):
            systemd.next_beat(0.5)
        freed.set()
        systemd.next_beat()
    assert (systemd.heard()[0], systemd.heard().count("READY=1")) == ("READY=1", 1)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_thread_that_dies_starves_the_watchdog(systemd):
    with Watchdog() as watchdog:
        (thread := threading.Thread(target=lambda: 1 / 0)).start()
        thread.join()
        watchdog.feed()
    assert systemd.heard() == ["READY=1"]


def test_the_hub_is_ready_once_it_serves_and_then_feeds_the_watchdog(mosquitto, systemd, command, tmp_path):
    """Mosquitto starts first, or it too would report to the socket."""
    port = free_port()
    (tmp_path / "hub.toml").write_text(f"version = 1\nport = {port}\nbroker.port = {mosquitto.port}")
    with subprocess.Popen([*command, "hub", tmp_path / "hub.toml"]) as hub:
        try:
            assert wait_for(systemd.heard)[0] == "READY=1" and is_listening(port)
            systemd.next_beat()
            systemd.next_beat()
        finally:
            hub.terminate()
    assert hub.returncode == 0


def test_a_hub_whose_intake_hangs_is_not_working(tmp_path, mosquitto, listener, monkeypatch):
    freed = threading.Event()
    monkeypatch.setattr(Intake, "_take", lambda *_: freed.wait(60))
    with SupervisedHub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        assert hub.is_working()
        listener.publish("pitwatch/t1/availability", "online")
        wait_for(lambda: not hub.is_working() and not freed.wait(0.5) and not hub.is_working())
        freed.set()
        wait_for(hub.is_working)
    assert not hub.is_working()
